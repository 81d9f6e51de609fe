//! Finds features that are alike, for the ChangeDetector and the Matcher.

use geoferry_data::{Attribute, Error, Result, Table};
use geoferry_expr::{AttributePath, Values};
use geoferry_geometry::{Dimensions, GeometryType, with_dimensions};
use geoferry_tables::{KeySort, Keys, has_value, is_row_counter};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum GeometryMatch {
    None,
    Xy,
    Xyz,
    #[default]
    Full,
}

/// What two features must have in common.
pub(crate) struct Likeness<'a> {
    /// `None` for all.
    pub attributes: Option<&'a [AttributePath]>,
    pub except: &'a [AttributePath],
    pub geometry: GeometryMatch,
    pub blanks_differ: bool,
}

impl Likeness<'_> {
    /// The attributes that count, by name, as their order in a table does not.
    pub fn values(&self, table: &Table) -> Result<Vec<(String, Values)>> {
        let is_listed = |own: &Attribute, paths: &[AttributePath]| paths.iter().any(|path| path.covers(&own.name));
        let columns = table.layer().attributes.iter().zip(table.columns());
        let mut values = match self.attributes {
            Some(paths) => paths.iter().map(|path| Ok((path.to_string(), path.get(table)?))).collect::<Result<_>>()?,
            None => Vec::from_iter(
                columns
                    .filter(|(own, _)| !is_row_counter(own) && !is_listed(own, self.except))
                    .map(|(own, column)| (own.name.clone(), Values { attribute: own.clone(), column: column.clone() })),
            ),
        };
        values.sort_by(|one, other| one.0.cmp(&other.0));
        Ok(values)
    }

    /// For each row its value as a key, which is empty if the attribute counts as absent.
    pub fn keys_of_values(&self, values: &Values) -> Result<Keys> {
        let (cells, rows) = ([values.cells()?], values.column.values.len());
        let is_absent = |row| match cells[0].get(row) {
            geoferry_data::Value::Missing => true,
            value => !self.blanks_differ && !has_value(&value),
        };
        let keys = Keys::for_matching(&cells, rows);
        Ok(keys.iter().enumerate().map(|(row, key)| if is_absent(row) { &[][..] } else { key }).collect())
    }

    /// Appends what counts of the row's geometry.
    pub fn push_geometry(&self, table: &Table, row: usize, out: &mut Vec<u8>) -> Result<()> {
        let Some(wkb) = table.wkb(row).filter(|_| self.geometry != GeometryMatch::None) else { return Ok(()) };
        let own = GeometryType::of(wkb).map_err(Error::data)?.dimensions;
        let dimensions = match self.geometry {
            GeometryMatch::Full => own,
            GeometryMatch::Xyz => Dimensions { m: false, ..own },
            _ => Dimensions::XY,
        };
        with_dimensions(wkb, dimensions, 0.0, out).map(drop).map_err(Error::data)
    }

    /// Keys that are equal for features that are alike. None is the beginning of another.
    pub fn keys(&self, table: &Table) -> Result<Keys> {
        let of_column = |(name, values): (String, Values)| Ok((name, self.keys_of_values(&values)?));
        let columns = self.values(table)?.into_iter().map(of_column).collect::<Result<Vec<_>>>()?;
        let (mut keys, mut geometry) = (Keys::default(), Vec::new());
        for row in 0..table.rows() {
            geometry.clear();
            self.push_geometry(table, row, &mut geometry)?;
            keys.push_with(|key| {
                for (name, values) in columns.iter().filter(|(_, values)| !values.get(row).is_empty()) {
                    // No name has the byte 255.
                    key.extend([&[1], name.as_bytes(), &[255], values.get(row)].into_iter().flatten());
                }
                key.push(0);
                key.extend(geometry.len().to_be_bytes().iter().chain(&geometry));
            });
        }
        Ok(keys)
    }
}

/// Sorts the numbers of rows by their keys.
pub(crate) struct Sets(pub KeySort);

impl Sets {
    pub fn push<'a>(&mut self, rows: impl Iterator<Item = (usize, [&'a [u8]; 2])>) -> Result<()> {
        let mut keys = Keys::default();
        for (number, parts) in rows {
            keys.push_with(|key| key.extend(parts.into_iter().flatten().chain(&number.to_be_bytes())));
        }
        self.0.push(keys)
    }

    /// Gives the numbers that share each key, in ascending order.
    pub fn for_each(self, mut visit: impl FnMut(&[usize])) -> Result<()> {
        let (mut cursor, mut shared, mut numbers) = (self.0.finish()?, Vec::new(), Vec::new());
        while let Some((key, number)) = cursor.key().and_then(<[u8]>::split_last_chunk) {
            if key != shared && !numbers.is_empty() {
                visit(&numbers);
                numbers.clear();
            }
            key.clone_into(&mut shared);
            numbers.push(usize::from_be_bytes(*number));
            cursor.advance()?;
        }
        if !numbers.is_empty() {
            visit(&numbers);
        }
        Ok(())
    }
}

/// Keys for a [`Join`](crate::join::Join) of rows that have been given numbers.
pub(crate) fn numbered(numbers: impl Iterator<Item = usize>) -> Keys {
    numbers.map(usize::to_be_bytes).collect()
}
