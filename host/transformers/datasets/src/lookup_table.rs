//! A small table that steers a node, read whole.

use geoferry_catalogue::did_you_mean;
use geoferry_data::{Error, Result, Table};
use geoferry_engine::{Query, find_column, listed};
use geoferry_formats::RowOrigin;
use geoferry_graph::Context;
use geoferry_tables::{as_one, concatenated};

use crate::Source;

pub struct LookupTable(Table);

impl LookupTable {
    pub fn read(source: &Source<'_>, layer: Option<&String>, context: &Context) -> Result<Self> {
        let query = Query { layers: layer.into_iter().cloned().collect(), ..Query::default() };
        let mut tables = Vec::new();
        source.open_at_start(context, query, Vec::new())?.read_here(|table| {
            tables.push(table);
            Ok(())
        })?;
        if tables.iter().any(|table| table.rows() > 0) {
            tables.retain(|table| table.rows() > 0);
        }
        let mut names = Vec::from_iter(tables.iter().map(|table| &table.layer().name));
        names.dedup();
        if names.len() != 1 {
            let message = format!("it has the layers {}; choose the table with the setting layer", listed(&names));
            return Err(
                Error::data(message).in_file(geoferry_formats::path_without_password(source.datasets[0].as_ref()))
            );
        }
        concatenated(&as_one(&context.session, tables)?).map(Self)
    }

    pub fn rows(&self) -> usize {
        self.0.rows()
    }

    pub fn has(&self, column: &str) -> bool {
        find_column(self.0.layer(), column).is_some()
    }

    /// The cells as text, without blanks around them. The name may have another letter case.
    pub fn column(&self, name: &str) -> Result<Vec<String>> {
        let Some(index) = find_column(self.0.layer(), name) else {
            let names = Vec::from_iter(self.0.layer().attributes.iter().map(|attribute| attribute.name.as_str()));
            let hint = did_you_mean(name, names.iter().copied());
            let message = format!("there is no column \"{name}\"{hint}; the columns are: {}", listed(&names));
            return Err(RowOrigin::place_in(&self.0, Error::data(message), None));
        };
        let cells = &self.0.cells()?[index];
        Ok((0..self.rows()).map(|row| cells.get(row).to_string().trim().to_owned()).collect())
    }

    pub fn error(&self, row: usize, column: &str, message: impl std::fmt::Display) -> Error {
        RowOrigin::place_in(&self.0, Error::data(message).in_column(column), Some(row))
    }
}
