//! The table that features are joined to.

use geoferry_data::{Error, Result, Table};
use geoferry_engine::{Query, find_column, listed};
use geoferry_expr::{AttributePath, Values};
use geoferry_formats::path_without_password;
use geoferry_graph::Context;
use geoferry_tables::{Comparison, KeyColumn, KeyIndex, Keys, Unified, concatenated, keep_columns, with_geometry};

use super::DatabaseJoiner;
use crate::sql::read;

pub(super) struct Lookup {
    /// Those to add.
    pub columns: Table,
    comparisons: Vec<Comparison>,
    index: KeyIndex,
    /// For each key of the index.
    rows: Vec<Vec<usize>>,
}

impl Lookup {
    pub fn read(settings: &DatabaseJoiner, context: &Context) -> Result<Self> {
        let in_dataset =
            |message: String| Error::data(message).in_file(path_without_password(settings.dataset.0.as_ref()));
        let query =
            Query { layers: Vec::from_iter(settings.layer.clone()), needs_no_geometry: true, ..Query::default() };
        let spool = read(&settings.source(), query, context)?;
        let unified = Unified::of(&context.session, &spool)?;
        let [layer] = unified.layers()[..] else {
            let names = Vec::from_iter(unified.layers().into_iter().map(|layer| &layer.name));
            return Err(in_dataset(format!("it has the layers {}; choose one with the setting layer", listed(&names))));
        };
        let name_of = |name: &String| match find_column(layer, name) {
            Some(index) => Ok(&layer.attributes[index].name),
            None => Err(in_dataset(format!("there is no column \"{name}\""))),
        };
        let keys = settings.on.0.iter().map(|(_, column)| name_of(column)).collect::<Result<Vec<_>>>()?;
        let added = settings.columns.iter().flatten().map(name_of).collect::<Result<Vec<_>>>()?;
        let is_added = |name: &String| settings.columns.is_none() || added.contains(&name);
        let narrowed = |table: Result<Table>| {
            with_geometry(&keep_columns(&table?, |own| is_added(&own.name) || keys.contains(&&own.name))?, None)
        };
        let table = concatenated(&unified.tables().map(narrowed).collect::<Result<Vec<_>>>()?)?;

        let values = keys.iter().map(|name| AttributePath::parse(name).get(&table)).collect::<Result<Vec<_>>>()?;
        let comparison =
            |own: &Values| if own.attribute.data_type.is_numeric() { Comparison::Value } else { Comparison::Text };
        let (columns, comparisons) =
            (keep_columns(&table, |own| is_added(&own.name))?, values.iter().map(comparison).collect());
        let mut lookup = Self { columns, comparisons, index: KeyIndex::default(), rows: Vec::new() };
        let (keys, are_whole) = lookup.keys(&values, table.rows())?;
        for (row, key) in keys.iter().enumerate().filter(|(row, _)| are_whole[*row]) {
            let number = lookup.index.insert(key).0;
            lookup.rows.resize_with(lookup.index.len(), Vec::new);
            lookup.rows[number].push(row);
        }
        Ok(lookup)
    }

    /// For each feature, the rows that have its key.
    pub fn rows_for(&self, settings: &DatabaseJoiner, features: &Table) -> Result<Vec<&[usize]>> {
        let values = settings.on.0.iter().map(|(path, _)| path.get(features)).collect::<Result<Vec<_>>>()?;
        let (keys, _) = self.keys(&values, features.rows())?;
        Ok(keys.iter().map(|key| self.index.find(key).map_or(&[][..], |number| &self.rows[number])).collect())
    }

    /// The keys, and whether each has all its values.
    fn keys(&self, values: &[Values], rows: usize) -> Result<(Keys, Vec<bool>)> {
        let cells = values.iter().map(Values::cells).collect::<Result<Vec<_>>>()?;
        let column = |(cells, &comparison)| KeyColumn { cells, comparison, is_descending: false };
        let keys = Keys::of(&Vec::from_iter(cells.iter().zip(&self.comparisons).map(column)), rows);
        Ok((keys, (0..rows).map(|row| cells.iter().all(|cells| cells.get(row).is_present())).collect()))
    }
}
