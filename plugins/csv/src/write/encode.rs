//! Rows as text.

use std::ops::Range;

use geoferry_plugin::geometry::wkt;
use geoferry_plugin::{Cells, Result, Table, Value};
use geoferry_tabular::{DISAGREES, Decimal, Slot, point_of, stated_ordinate};

use super::layout::{Layout, Quotes};
use crate::settings::USUAL_SEPARATORS;

/// A row that was written without all of its geometry, or of its characters.
pub struct Lost {
    pub row: usize,
    /// The row's place in the text.
    pub text: Range<usize>,
    pub what: String,
    /// `None` for the geometry.
    pub attribute: Option<usize>,
}

/// Some lines of the file, and what was adapted in them.
#[derive(Default)]
pub struct Encoded {
    pub text: Vec<u8>,
    pub losses: Vec<Lost>,
    pub byte_values: u64,
    pub nested_values: u64,
    pub guarded_values: u64,
    pub empty_rows: u64,
}

pub fn header(layout: &Layout, names: &[String]) -> Encoded {
    let mut encoder = Encoder::new(layout, Vec::new(), true);
    for (index, name) in names.iter().enumerate() {
        encoder.separate(index);
        encoder.text(name.as_bytes());
    }
    encoder.out.text.extend_from_slice(layout.line_end);
    encoder.out
}

pub fn rows(layout: &Layout, table: &Table, rows: Range<usize>, buffer: Vec<u8>) -> Result<Encoded> {
    let cells = table.cells()?;
    let mut encoder = Encoder::new(layout, buffer, layout.slots.len() == 1);
    let has_ordinates = layout.slots.iter().any(|slot| matches!(slot, Slot::Ordinate { .. }));
    let null_column = layout.slots.iter().position(|slot| slot.has_no_empty_text(table.layer()));
    for row in rows {
        let start = encoder.out.text.len();
        let (point, mut lost) = if has_ordinates { point_of(table.wkb(row))? } else { (None, None) };
        for (index, slot) in layout.slots.iter().enumerate() {
            encoder.separate(index);
            match *slot {
                Slot::Attribute(attribute) => encoder.value(&cells[attribute].get(row)),
                Slot::WktAttribute(attribute) => match cells[attribute].get(row) {
                    Value::Bytes(wkb) => encoder.wkt(Some(&wkb))?,
                    other => encoder.value(&other),
                },
                Slot::Wkt => encoder.wkt(table.wkb(row))?,
                Slot::Ordinate { axis, attribute } => {
                    let ordinate = point.map(|point| point[axis]);
                    lost = lost.or(encoder.ordinate(ordinate, attribute.map(|attribute| &cells[attribute]), row));
                }
                Slot::Null => {}
            }
        }
        let Encoded { text, empty_rows, losses, .. } = &mut encoder.out;
        // Readers skip a row of bare separators.
        if text.len() - start < layout.slots.len().max(1) {
            match null_column.filter(|_| layout.quotes == Quotes::Usual) {
                Some(column) => drop(text.splice(start + column..start + column, *b"\"\"")),
                None => *empty_rows += 1,
            }
        }
        text.extend_from_slice(layout.line_end);
        let lacking = layout.charset.lack_in(&text[start..]).map(|what| {
            let has_it = |cells: &Cells<'_>| layout.charset.lack_in(cells.get(row).to_string().as_bytes()).is_some();
            (what, cells.iter().position(has_it))
        });
        let lost = lost.map(|what| (what.to_owned(), None)).into_iter().chain(lacking);
        losses.extend(lost.map(|(what, attribute)| Lost { row, text: start..text.len(), what, attribute }));
    }
    Ok(encoder.out)
}

struct Encoder<'a> {
    layout: &'a Layout,
    needs_quotes: [bool; 256],
    out: Encoded,
}

impl<'a> Encoder<'a> {
    /// In the header, or in a lone column, any usual separator `could_mislead` a reader that has to guess the real one.
    fn new(layout: &'a Layout, mut text: Vec<u8>, could_mislead: bool) -> Self {
        let mut needs_quotes = [false; 256];
        let misleading = USUAL_SEPARATORS.into_iter().filter(|_| could_mislead && layout.quotes == Quotes::Usual);
        for byte in [layout.separator, b'"', b'\n', b'\r'].into_iter().chain(misleading) {
            needs_quotes[usize::from(byte)] = true;
        }
        text.clear();
        Self { layout, needs_quotes, out: Encoded { text, ..Encoded::default() } }
    }

    #[inline]
    fn separate(&mut self, column: usize) {
        if column > 0 {
            self.out.text.push(self.layout.separator);
        }
    }

    #[inline(always)]
    fn value(&mut self, value: &Value<'_>) {
        let start = self.out.text.len();
        match value {
            Value::Text(text) => self.text(text.as_bytes()),
            Value::Real(_) | Value::Real32(_) | Value::Decimal { .. } if self.layout.decimal == Decimal::Comma => {
                value.write_text(&mut self.out.text);
                self.out.text[start..].iter_mut().filter(|byte| **byte == b'.').for_each(|point| *point = b',');
                self.quote_from(start);
            }
            Value::Integer(_) | Value::Real(_) | Value::Date(_) if self.layout.quotes == Quotes::All => {
                value.write_text(&mut self.out.text);
                self.quote_from(start);
            }
            // No separator occurs in these.
            Value::Missing | Value::Null | Value::Integer(_) | Value::Real(_) | Value::Date(_) => {
                value.write_text(&mut self.out.text);
            }
            _ => {
                self.out.byte_values += u64::from(matches!(value, Value::Bytes(_)));
                self.out.nested_values += u64::from(matches!(value, Value::List(_) | Value::Record(_)));
                value.write_text(&mut self.out.text);
                self.quote_from(start);
            }
        }
    }

    #[inline]
    fn text(&mut self, text: &[u8]) {
        let start = self.out.text.len();
        if self.layout.guards_formulas && text.first().is_some_and(|first| b"=+-@\t\r".contains(first)) {
            self.out.guarded_values += 1;
            self.out.text.push(b'\'');
        }
        self.out.text.extend_from_slice(text);
        self.quote_from(start);
    }

    /// Quotes the field that begins at `start` if it needs that. Quotes also tell empty text from null, and keep spaces
    /// at either end from being trimmed.
    #[inline]
    fn quote_from(&mut self, start: usize) {
        let text = &mut self.out.text;
        let field = &text[start..];
        let is_bare = match self.layout.quotes {
            Quotes::Usual => !field.is_empty() && field.trim_ascii().len() == field.len(),
            quotes => quotes == Quotes::Fewest,
        };
        if is_bare && !field.iter().any(|&byte| self.needs_quotes[usize::from(byte)]) {
            return;
        }
        let end = text.len();
        text.push(b'"');
        let mut copied = start;
        while let Some(length) = memchr::memchr(b'"', &text[copied..end]) {
            text.extend_from_within(copied..=copied + length);
            text.push(b'"');
            copied += length + 1;
        }
        text.extend_from_within(copied..end);
        text.push(b'"');
        text.drain(start..end);
    }

    fn wkt(&mut self, wkb: Option<&[u8]>) -> Result<()> {
        if let Some(wkb) = wkb {
            self.out.text.push(b'"');
            wkt::write(wkb, &mut self.out.text)?;
            self.out.text.push(b'"');
        }
        Ok(())
    }

    /// Returns what is lost.
    fn ordinate(&mut self, ordinate: Option<f64>, attribute: Option<&Cells<'_>>, row: usize) -> Option<&'static str> {
        let Some(value) = attribute.map(|cells| cells.get(row)) else {
            self.value(&ordinate.map_or(Value::Null, Value::Real));
            return None;
        };
        self.value(&value);
        (stated_ordinate(&value) != ordinate).then_some(DISAGREES)
    }
}
