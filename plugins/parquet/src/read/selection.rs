//! The columns, row groups and rows that a search wants.

use std::sync::Arc;

use arrow_select::filter::FilterBuilder;
use geoferry_plugin::arrow_array::cast::AsArray;
use geoferry_plugin::arrow_array::{ArrayRef, BooleanArray};
use geoferry_plugin::geometry::{Envelope, GeometryType};
use geoferry_plugin::{Condition, Error, GeometryField, Layer, Result, Search, SearchKind, Table};
use parquet::arrow::FieldLevels;
use serde_json::{Map, json};

use super::columns::{Column, Contents};
use super::group::levels_of;
use super::{NO_GEOMETRY, filter, prune};
use crate::notes::set_geometry_notes;

/// More would not be decoded at once on most machines, and each costs a pass over the schema.
const MOST_LANES: usize = 32;

#[derive(Clone, Copy)]
pub struct Group {
    pub index: usize,
    /// How many rows of the file come before it.
    pub first_row: u64,
    pub rows: u64,
    /// About how much the selected columns take once decoded.
    pub bytes: u64,
}

/// Columns that one task decodes together.
pub struct Lane {
    pub columns: Vec<usize>,
    pub levels: FieldLevels,
}

pub struct Selection {
    pub contents: Arc<Contents>,
    pub layer: Arc<Layer>,
    pub lanes: Vec<Lane>,
    /// The indexes of the columns that are read, in the file's order.
    columns: Vec<usize>,
    envelope: Option<Envelope>,
    tests: Vec<Condition>,
}

impl Selection {
    pub fn new(contents: Arc<Contents>, search: &Search) -> Result<Self> {
        let needs_geometry =
            search.others.iter().all(|(name, _)| name != NO_GEOMETRY) || search.kind != SearchKind::AllFeatures;
        let is_wanted = |index: &usize| {
            let name = &contents.columns[*index].attribute.name;
            (contents.primary == Some(*index) && needs_geometry)
                || search.needed_attributes.as_ref().is_none_or(|needed| needed.contains(name))
                || search.tests.iter().any(|test| test.attribute == *name)
        };
        let columns = Vec::from_iter((0..contents.columns.len()).filter(is_wanted));
        let lane = |columns: &[usize]| {
            let leaves = columns.iter().flat_map(|index| contents.columns[*index].leaves.clone());
            Ok(Lane { columns: columns.to_vec(), levels: levels_of(&contents.file, leaves)? })
        };
        let lanes = columns.chunks(columns.len().div_ceil(MOST_LANES).max(1)).map(lane).collect::<Result<_>>()?;
        let envelope = match search.kind {
            SearchKind::EnvelopeIntersects { envelope, .. } => Some(envelope),
            _ => None,
        };
        let layer = Arc::new(layer_of(&contents, &columns));
        Ok(Self { contents, layer, lanes, columns, envelope, tests: search.tests.clone() })
    }

    pub fn leaves(&self) -> impl Iterator<Item = usize> {
        self.columns.iter().flat_map(|index| self.contents.columns[*index].leaves.clone())
    }

    /// The row groups that may hold wanted rows.
    pub fn groups(&self) -> impl Iterator<Item = Group> {
        let (contents, mut next_row) = (&self.contents, 0);
        contents.file.metadata.row_groups().iter().enumerate().filter_map(move |(index, group)| {
            let (first_row, rows) = (next_row, group.num_rows() as u64);
            next_row += rows;
            let may_match = self.envelope.is_none_or(|envelope| prune::may_intersect(contents, group, &envelope))
                && self.tests.iter().all(|test| prune::may_pass(contents, group, test));
            let bytes = self.leaves().map(|leaf| prune::decoded_size(group.column(leaf))).fold(0, u64::saturating_add);
            (rows > 0 && may_match).then_some(Group { index, first_row, rows, bytes })
        })
    }

    /// The wanted ones among these rows, given the values of each selected column.
    pub fn table(&self, values: Vec<ArrayRef>, rows: usize, first_row: u64) -> Result<Table> {
        let table = self.assemble(values.clone(), rows)?;
        self.check_types(&table, first_row)?;
        if self.envelope.is_none() && self.tests.is_empty() {
            return Ok(table);
        }
        let wanted = BooleanArray::from(filter::wanted_rows(&table, self.envelope, &self.tests)?);
        let filter = FilterBuilder::new(&wanted).optimize().build();
        self.assemble(values.iter().map(|values| filter.filter(values)).collect::<Result<_, _>>()?, filter.count())
    }

    fn assemble(&self, mut values: Vec<ArrayRef>, rows: usize) -> Result<Table> {
        let primary = self.columns.iter().position(|index| self.contents.primary == Some(*index));
        let geometry = primary.map(|primary| values.remove(primary).as_binary().clone());
        Table::new(self.layer.clone(), rows, values.into_iter().map(Into::into).collect(), geometry)
    }

    fn check_types(&self, table: &Table, first_row: u64) -> Result<()> {
        let Some(field) = self.layer.geometry.as_ref().filter(|field| !field.types.is_empty()) else { return Ok(()) };
        let unlisted = |row| {
            let found = GeometryType::of(table.wkb(row)?).ok()?;
            (!field.types.contains(found)).then_some((row, found))
        };
        let Some((row, found)) = (0..table.rows()).find_map(unlisted) else { return Ok(()) };
        let remedy = "give -r TRUST_GEOMETRY_TYPES=no to read it all the same";
        let error = Error::data(format!("the file's list of geometry types lacks this {found}; {remedy}"));
        Err(error.at_row(first_row + row as u64 + 1).in_column(&field.name))
    }
}

fn layer_of(contents: &Contents, selected: &[usize]) -> Layer {
    let others = selected.iter().filter(|index| contents.primary != Some(**index));
    let attributes = others.map(|index| contents.columns[*index].attribute.clone()).collect();
    let field = |Column { attribute, geometry, .. }: &Column| {
        let geometry = geometry.as_ref()?;
        Some(GeometryField::new(geometry.crs.clone()).named(&attribute.name).with_types(geometry.types))
    };
    let name = contents.file.source.path().file_stem().unwrap_or_default().to_string_lossy();
    let mut layer = Layer::new(
        name,
        attributes,
        contents.primary.filter(|index| selected.contains(index)).and_then(|index| field(&contents.columns[index])),
    );
    let note = |Column { attribute, geometry, .. }: &Column| {
        let own = geometry.as_ref().filter(|own| own.edges.is_some() || own.epoch.is_some())?;
        Some((attribute.name.clone(), json!({ "crs": own.crs, "edges": own.edges, "epoch": own.epoch })))
    };
    set_geometry_notes(&mut layer, Map::from_iter(contents.columns.iter().filter_map(note)));
    layer
}
