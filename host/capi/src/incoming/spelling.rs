//! The ways in which a column may spell geometry, and WKB from each.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{ArrayRef, BinaryArray, new_empty_array};
use arrow_schema::DataType;
use geoferry_data::{Error, GeometryBuilder, Result};
use geoferry_geoarrow::{Native, native_kind};
use geoferry_geometry::{GeometryType, Kind, wkt};

#[derive(Clone, Copy, PartialEq)]
pub enum Spelling {
    Wkb,
    Wkt,
    Native(GeometryType),
}

impl Spelling {
    /// For a column that nothing marks.
    pub fn of_type(data_type: &DataType) -> Option<Self> {
        match data_type {
            DataType::Dictionary(_, values) => Self::of_type(values),
            DataType::Binary | DataType::LargeBinary | DataType::BinaryView => Some(Self::Wkb),
            DataType::Utf8 | DataType::LargeUtf8 | DataType::Utf8View => Some(Self::Wkt),
            _ => None,
        }
    }

    /// `None` if the encoding is not known, or the type is not that of the encoding.
    pub fn of_encoding(encoding: &str, data_type: &DataType) -> Option<Self> {
        match (encoding.to_ascii_lowercase().as_str(), Self::of_type(data_type)) {
            ("wkb", Some(Self::Wkb)) => Some(Self::Wkb),
            ("wkt", Some(Self::Wkt)) => Some(Self::Wkt),
            (name, _) => {
                let (kind, column) = (native_kind(name)?, new_empty_array(data_type));
                Native::new(&column, kind).map(|native| Self::Native(native.geometry_type))
            }
        }
    }

    /// An error's row counts from `first_row`.
    pub fn to_wkb(self, column: ArrayRef, first_row: u64) -> Result<ArrayRef> {
        Ok(match self {
            Self::Wkb => arrow_cast::cast(&column, &DataType::Binary)?,
            Self::Wkt => Arc::new(parsed(&column, first_row)?),
            Self::Native(geometry_type) => Arc::new(unnested(&column, geometry_type.kind, first_row)?),
        })
    }
}

fn parsed(column: &ArrayRef, first_row: u64) -> Result<BinaryArray> {
    let mut wkb = GeometryBuilder::new(column.len(), 0);
    for (text, row) in arrow_cast::cast(column, &DataType::Utf8)?.as_string::<i32>().iter().zip(first_row + 1..) {
        match text {
            Some(text) => _ = wkb.push_with(|out| wkt::parse(text, out)).map_err(|why| Error::data(why).at_row(row))?,
            None => wkb.push(None),
        }
    }
    wkb.finish()
}

fn unnested(column: &ArrayRef, kind: Kind, first_row: u64) -> Result<BinaryArray> {
    Native::new(column, kind).ok_or_else(|| Error::data("it does not have the schema's type"))?.to_wkb(first_row)
}
