//! The first rows at a port, as short text that keeps no table alive.

use geoferry_data::{Cells, Encoding, Error, Position, Table, Value};
use geoferry_formats::{RowOrigin, path_without_password};
use geoferry_geometry::{GeometryType, for_each_sequence, wkt};
use geoferry_graph::{REJECTION_CODE, REJECTION_MESSAGE};

use crate::text::{count, shortened};

pub const MOST_COLUMNS: usize = 40;
const LONGEST_VALUE: usize = 120;
const LONGEST_REASON: usize = 400;
/// More would be cut off anyway, so such a geometry is described instead.
const LONGEST_WKB: usize = 256;

pub enum Cell {
    Missing,
    Null,
    Number(String),
    Text(String),
}

pub struct Row {
    serial: u64,
    pub feature_type: String,
    pub cells: Vec<(String, Cell)>,
    pub has_more_cells: bool,
    pub geometry: Option<String>,
    /// Its file and row, where they are known.
    pub source: String,
    pub rejection_code: String,
    pub rejection_message: String,
}

/// The same rows in whatever order the threads offer their tables.
#[derive(Default)]
pub struct Sample {
    pub rows: Vec<Row>,
}

impl Sample {
    pub fn offer(&mut self, serial: u64, table: &Table, most_rows: usize) {
        let earlier = self.rows.partition_point(|row| row.serial <= serial);
        let wanted = table.rows().min(most_rows - earlier);
        self.rows.splice(earlier..earlier, (0..wanted).map(|row| Row::of(serial, table, row)));
        self.rows.truncate(most_rows);
    }
}

impl Row {
    fn of(serial: u64, table: &Table, row: usize) -> Self {
        let layer = table.layer();
        let value = |index: usize| match Cells::new(&layer.attributes[index], &table.columns()[index]) {
            Ok(cells) => cells.get(row),
            Err(error) => error.to_string().into(),
        };
        let cell = |index: usize| match (&layer.attributes[index].encoding, value(index)) {
            (Encoding::Geometry { .. }, Value::Bytes(wkb)) => Cell::Text(describe_geometry(&wkb)),
            (_, value) => Cell::of(value),
        };
        let reason = |name| layer.index_of(name).map(|index| shortened(&value(index).to_string(), LONGEST_REASON));
        let name = |index: usize| layer.attributes[index].name.as_str();
        let mut own =
            (0..layer.attributes.len()).filter(|at| ![REJECTION_CODE, REJECTION_MESSAGE].contains(&name(*at)));
        Self {
            serial,
            feature_type: shortened(&layer.name, LONGEST_VALUE),
            cells: own.by_ref().take(MOST_COLUMNS).map(|at| (shortened(name(at), LONGEST_VALUE), cell(at))).collect(),
            has_more_cells: own.next().is_some(),
            geometry: table.wkb(row).map(describe_geometry),
            source: source_of(table, row),
            rejection_code: reason(REJECTION_CODE).unwrap_or_default(),
            rejection_message: reason(REJECTION_MESSAGE).unwrap_or_default(),
        }
    }
}

impl Cell {
    fn of(value: Value<'_>) -> Self {
        match value {
            Value::Missing => Self::Missing,
            Value::Null => Self::Null,
            Value::Integer(_) | Value::Unsigned(_) | Value::Real32(_) | Value::Real(_) | Value::Decimal { .. } => {
                Self::Number(value.to_string())
            }
            Value::Text(text) | Value::Json(text) => Self::Text(shortened(&text, LONGEST_VALUE)),
            Value::Bytes(bytes) => {
                let start = Value::Bytes(bytes[..bytes.len().min(LONGEST_VALUE)].into());
                Self::Text(shortened(&start.to_string(), LONGEST_VALUE))
            }
            other => Self::Text(shortened(&other.to_string(), LONGEST_VALUE)),
        }
    }
}

fn describe_geometry(wkb: &[u8]) -> String {
    let in_words = || {
        let mut vertices = 0;
        for_each_sequence(wkb, |sequence| vertices += sequence.len() as u64)?;
        Ok(format!("{} of {} vertices", GeometryType::of(wkb)?, count(vertices)))
    };
    let text = if wkb.len() <= LONGEST_WKB { wkt::from_wkb(wkb) } else { in_words() };
    shortened(&text.unwrap_or_else(|error| error.to_string()), LONGEST_VALUE)
}

fn source_of(table: &Table, row: usize) -> String {
    let traced = RowOrigin::place_in(table, Error::data(""), Some(row));
    let Position { file: Some(file), row, .. } = traced.position() else { return String::new() };
    let file = path_without_password(file);
    let name = shortened(&file.file_name().unwrap_or(file.as_os_str()).to_string_lossy(), LONGEST_VALUE);
    // The message says so where the number is not that of the file.
    match row.filter(|_| traced.message().is_empty()) {
        Some(row) => format!("{name}, row {row}"),
        None => name,
    }
}
