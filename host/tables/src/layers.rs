//! The layers of the tables that a sort is given, and the fewer ones in which it gives their rows back.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::BinaryArray;
use geoferry_data::{Attribute, Column, GeometryField, Layer, Result, Table};
use geoferry_geometry::TypeSet;

/// Rows of different layers cannot share a table, so sorting them into one another would give a table for each row.
/// Layers are therefore widened to a common one wherever that changes no feature: an absent column is a missing value.
#[derive(Default)]
pub(crate) struct Layers {
    given: Vec<Given>,
    common: Vec<Common>,
    given_by_name: HashMap<String, Vec<usize>>,
}

struct Given {
    layer: Arc<Layer>,
    common: usize,
}

pub(crate) struct Common {
    pub layer: Arc<Layer>,
    pub input: usize,
    pub has_rows: bool,
}

impl Layers {
    /// The number by which the table's layer is known. Layers of different inputs are kept apart.
    pub fn number(&mut self, input: usize, table: &Table) -> usize {
        let layer = table.layer();
        let namesakes = self.given_by_name.entry(layer.name.clone()).or_default();
        let of_input =
            || namesakes.iter().copied().filter(|known| self.common[self.given[*known].common].input == input);
        let number = match of_input().rfind(|known| self.given[*known].layer == *layer) {
            Some(known) => known,
            None => {
                let mut commons = of_input().map(|known| self.given[known].common);
                let fitting = commons.find_map(|common| Some((common, united(&self.common[common].layer, layer)?)));
                let common = if let Some((common, wider)) = fitting {
                    self.common[common].layer = Arc::new(wider);
                    common
                } else {
                    self.common.push(Common { layer: layer.clone(), input, has_rows: false });
                    self.common.len() - 1
                };
                namesakes.push(self.given.len());
                self.given.push(Given { layer: layer.clone(), common });
                self.given.len() - 1
            }
        };
        self.common[self.given[number].common].has_rows |= table.rows() > 0;
        number
    }

    pub fn given(&self, number: usize) -> &Arc<Layer> {
        &self.given[number].layer
    }

    /// An index in [`Layers::common`].
    pub fn common_of(&self, number: usize) -> usize {
        self.given[number].common
    }

    pub fn common(&self) -> &[Common] {
        &self.common
    }
}

/// The layer that holds the features of both unchanged, if there is one.
pub(crate) fn united(one: &Layer, other: &Layer) -> Option<Layer> {
    if one.name != other.name || one.metadata != other.metadata {
        return None;
    }
    let mut layer = one.clone();
    layer.geometry = match (&one.geometry, &other.geometry) {
        (Some(one), Some(other)) => Some(united_geometry(one, other)?),
        (one, other) => one.as_ref().or(other.as_ref()).cloned(),
    };
    for attribute in &other.attributes {
        match one.index_of(&attribute.name) {
            Some(index) => layer.attributes[index] = united_attribute(&one.attributes[index], attribute)?,
            None => layer.attributes.push(attribute.clone()),
        }
    }
    Some(layer)
}

fn united_geometry(one: &GeometryField, other: &GeometryField) -> Option<GeometryField> {
    let is_unknown = one.types.is_empty() || other.types.is_empty();
    let types = if is_unknown { TypeSet::EMPTY } else { one.types.union(other.types) };
    (one.crs == other.crs).then(|| one.clone().with_types(types))
}

fn united_attribute(one: &Attribute, other: &Attribute) -> Option<Attribute> {
    if one == other {
        return Some(one.clone());
    }
    let most = |size: fn(&Attribute) -> Option<u32>| Some(size(one)?.max(size(other)?));
    let sized = one.clone().with_key(None).with_size(most(|form| form.width), most(|form| form.precision));
    (one.data_type == other.data_type && one.encoding == other.encoding).then_some(sized)
}

/// The table as one of a layer that [`united`] made of its own.
pub(crate) fn widened(table: &Table, layer: &Arc<Layer>) -> Result<Table> {
    if Arc::ptr_eq(table.layer(), layer) {
        return Ok(table.clone());
    }
    let column = |attribute: &Attribute| match table.layer().index_of(&attribute.name) {
        Some(index) => table.columns()[index].clone(),
        None => Column::all_missing(attribute, table.rows()),
    };
    let wkb = || table.geometry().cloned().unwrap_or_else(|| BinaryArray::new_null(table.rows()));
    table.reshaped(layer.clone(), layer.attributes.iter().map(column).collect(), layer.geometry.as_ref().map(|_| wkb()))
}
