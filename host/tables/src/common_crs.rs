//! Makes sure that geometries which meet are in one coordinate system.

use geoferry_data::{Error, Result, Table};
use geoferry_formats::{RowOrigin, parse_crs};

/// An unknown CRS is taken to be that of the others.
#[derive(Default)]
pub struct CommonCrs {
    /// The definitions so far, which all mean the same.
    spellings: Vec<String>,
}

impl CommonCrs {
    pub fn check(&mut self, table: &Table) -> Result<()> {
        let Some(own) = table.layer().crs().filter(|own| !self.spellings.iter().any(|known| known == own)) else {
            return Ok(());
        };
        let Some(row) = (0..table.rows()).find(|row| table.wkb(*row).is_some()) else { return Ok(()) };
        if let Some(first) = self.spellings.first() {
            let (first, other) = (parse_crs(first)?, parse_crs(own)?);
            if !first.is_equivalent(&other) {
                let (first, other) = (first.name(), other.name());
                let message = format!("features are in {first} and in {other}; bring them together with a Reprojector");
                return Err(RowOrigin::place_in(table, Error::data(message), Some(row)));
            }
        }
        self.spellings.push(own.to_owned());
        Ok(())
    }

    pub fn definition(&self) -> Option<&str> {
        self.spellings.first().map(String::as_str)
    }
}
