//! Rows as the text of features.

use std::ops::Range;
use std::sync::Arc;

use geoferry_plugin::{Cells, Layer, Result, Table, Value, number, write_json_string};

use super::geometry::{GeometryCounts, Style, write_geometry};
use super::output::Framing;
use crate::json::write_compact;

const NOT_FINITE: &str = "JSON has no NaN or infinity, so the value would become null";

/// The attribute that was a feature's `id` where it was read.
pub fn id_attribute(layer: &Layer) -> Option<usize> {
    layer.attributes.iter().position(|attribute| attribute.is_key_of(crate::KEY_FORMAT))
}

/// A value that was written changed, on which the user has yet to decide.
pub struct Change {
    pub row: usize,
    /// `None` for the geometry.
    pub attribute: Option<usize>,
    pub what: &'static str,
    /// Where the whole feature is in the text.
    pub text: Range<usize>,
}

/// Some features, ready to be written.
#[derive(Default)]
pub struct Encoded {
    pub text: Vec<u8>,
    pub changes: Vec<Change>,
    pub geometries: GeometryCounts,
    pub byte_values: u64,
}

/// What all features of a layer share.
pub struct Encoder {
    pub layer: Arc<Layer>,
    framing: Framing,
    style: Style,
    id: Option<usize>,
    /// Each property's attribute, and its `"name":`.
    properties: Vec<(usize, Vec<u8>)>,
}

impl Encoder {
    pub fn new(layer: Arc<Layer>, framing: Framing, style: Style) -> Self {
        let id = id_attribute(&layer);
        let properties = (0..layer.attributes.len()).filter(|index| Some(*index) != id).map(|index| {
            let mut label = Vec::new();
            write_json_string(&layer.attributes[index].name, &mut label);
            label.push(b':');
            (index, label)
        });
        Self { properties: properties.collect(), layer, framing, style, id }
    }

    /// Encodes some rows, in place of what `buffer` holds.
    pub fn encode(&self, table: &Table, rows: Range<usize>, mut buffer: Vec<u8>) -> Result<Encoded> {
        buffer.clear();
        let mut out = Encoded { text: buffer, ..Encoded::default() };
        let (cells, (before, after)) = (table.cells()?, self.framing.before_and_after());
        let mut changes = Vec::new();
        for row in rows {
            Cells::prefetch(&cells, row);
            let start = out.text.len();
            out.text.extend_from_slice(before);
            out.text.extend_from_slice(br#"{"type":"Feature","#);
            if let Some(id) = self.id.map(|index| cells[index].get(row)).filter(Value::is_present) {
                out.text.extend_from_slice(br#""id":"#);
                if !out.write_value(&id) {
                    changes.push((self.id, NOT_FINITE));
                }
                out.text.push(b',');
            }
            out.text.extend_from_slice(br#""properties":{"#);
            for (index, label) in &self.properties {
                let value = cells[*index].get(row);
                if !matches!(value, Value::Missing) {
                    out.text.extend_from_slice(label);
                    if !out.write_value(&value) {
                        changes.push((Some(*index), NOT_FINITE));
                    }
                    out.text.push(b',');
                }
            }
            close(&mut out.text, b'}');
            out.text.extend_from_slice(br#","geometry":"#);
            if let Some(what) = write_geometry(table.wkb(row), self.style, &mut out.text, &mut out.geometries)? {
                changes.push((None, what));
            }
            out.text.push(b'}');
            out.text.extend_from_slice(after);
            for (attribute, what) in changes.drain(..) {
                out.changes.push(Change { row, attribute, what, text: start..out.text.len() });
            }
        }
        Ok(out)
    }
}

/// Ends an array or object whose elements were each written with a comma after them.
#[inline]
pub fn close(out: &mut Vec<u8>, bracket: u8) {
    match out.last_mut() {
        Some(last @ b',') => *last = bracket,
        _ => out.push(bracket),
    }
}

impl Encoded {
    /// Returns whether the value is unchanged. A number that JSON lacks is written as null.
    #[inline(always)]
    fn write_value(&mut self, value: &Value<'_>) -> bool {
        match value {
            Value::Integer(integer) => number::write_integer(*integer, &mut self.text),
            Value::Real(real) if real.is_finite() => number::write_real(*real, &mut self.text),
            Value::Text(text) => write_json_string(text, &mut self.text),
            _ => return self.write_rarer_value(value),
        }
        true
    }

    fn write_rarer_value(&mut self, value: &Value<'_>) -> bool {
        let mut is_unchanged = true;
        match value {
            Value::Real32(real) if real.is_finite() => value.write_json(&mut self.text),
            Value::Real(_) | Value::Real32(_) => {
                self.text.extend_from_slice(b"null");
                is_unchanged = false;
            }
            // Its line breaks would split a feature's line.
            Value::Json(json) => is_unchanged = write_compact(json.as_bytes(), &mut self.text) == 0,
            Value::List(items) => {
                self.text.push(b'[');
                for item in items {
                    is_unchanged &= self.write_value(item);
                    self.text.push(b',');
                }
                close(&mut self.text, b']');
            }
            Value::Record(members) => {
                self.text.push(b'{');
                for (name, member) in members {
                    write_json_string(name, &mut self.text);
                    self.text.push(b':');
                    is_unchanged &= self.write_value(member);
                    self.text.push(b',');
                }
                close(&mut self.text, b'}');
            }
            _ => {
                self.byte_values += u64::from(matches!(value, Value::Bytes(_)));
                value.write_json(&mut self.text);
            }
        }
        is_unchanged
    }
}
