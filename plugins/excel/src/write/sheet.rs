//! One layer's sheet: its header, its columns' formats and its rows.

use std::sync::Arc;

use geoferry_plugin::{Context, DataType, Error, Layer, Loss, Result, Table, Verdict};
use geoferry_tabular::{Slot, lay_out, writes_geometry};
use rust_xlsxwriter::{Format, Worksheet};

use super::encode::{Adaptation, Content, Encoded, LONGEST_TEXT, Note, first_units};
use super::failed;
use crate::{MOST_COLUMNS, MOST_ROWS};

const REMEDY: &str = "write a GeoPackage or CSV";

/// The built-in number format that makes Excel take whatever is typed for text.
const TEXT_FORMAT: u8 = 49;

/// The most XML that a cell, and a byte of its text, can need.
const BYTES_A_CELL: u64 = 128;
const BYTES_A_CHARACTER: u64 = 7;

/// A sheet that is being written.
pub struct Sheet {
    pub layer: String,
    pub names: Vec<String>,
    pub slots: Arc<[Slot]>,
    /// The header is one of them.
    rows: u32,
    most_bytes: u64,
}

impl Sheet {
    pub fn start(layer: &Layer, worksheet: &mut Worksheet, context: &Context) -> Result<Self> {
        let (slots, names) = lay_out(layer, context);
        if slots.len() > MOST_COLUMNS {
            let count = slots.len();
            return Err(Error::unsupported(format!(
                "a sheet holds 16,384 columns, and {count} are needed; choose some with --select"
            )));
        }
        let bold = Format::new().set_bold();
        for (column, (slot, name)) in (0..).zip(slots.iter().zip(&names)) {
            if first_units(name, LONGEST_TEXT).len() < name.len() {
                return Err(Error::unsupported(format!(
                    "the name of column {} is longer than a cell's 32,767 characters",
                    column + 1
                )));
            }
            let (format, width) = appearance(*slot, layer);
            worksheet.set_column_width(column, width.max(name.chars().count() + 2).min(40) as f64).map_err(failed)?;
            if let Some(format) = format {
                worksheet.set_column_format(column, &format).map_err(failed)?;
            }
            worksheet.write_string_with_format(0, column, name, &bold).map_err(failed)?;
        }
        worksheet.set_freeze_panes(1, 0).map_err(failed)?;
        if layer.crs().is_some() && writes_geometry(layer, context) {
            context.warn(
                "a workbook does not record the coordinate system; when reading the file, name it with --from-crs",
            );
        }
        Ok(Self { layer: layer.name.clone(), names, slots: slots.into(), rows: 1, most_bytes: 0 })
    }

    /// Losses are reported here rather than in the tasks, so that they come in the order of the rows.
    pub fn write(
        &mut self,
        table: &Table,
        encoded: &Encoded,
        worksheet: &mut Worksheet,
        context: &Context,
    ) -> Result<()> {
        let (width, mut notes, mut adapted) = (self.slots.len(), &encoded.notes[..], [0; Adaptation::WARNINGS.len()]);
        for (index, row) in encoded.rows.clone().enumerate() {
            let own;
            (own, notes) = notes.split_at(notes.iter().take_while(|(noted, _)| *noted == row).count());
            if !is_kept(table, own, context)? {
                continue;
            }
            for (_, note) in own {
                if let Note::Adapted(adaptation) = note {
                    adapted[*adaptation as usize] += 1;
                }
            }
            self.write_row(&encoded.cells[index * width..][..width], &encoded.text, worksheet)?;
        }
        Adaptation::WARNINGS.into_iter().zip(adapted).for_each(|(what, count)| context.adapted(what, count));
        self.most_bytes += encoded.cells.len() as u64 * BYTES_A_CELL + encoded.text.len() as u64 * BYTES_A_CHARACTER;
        Ok(())
    }

    /// Such a sheet needs ZIP64, which is otherwise avoided because older programs lack it.
    pub fn may_pass_4_gib(&self) -> bool {
        self.most_bytes > u32::MAX.into()
    }

    fn write_row(&mut self, cells: &[Content], text: &str, worksheet: &mut Worksheet) -> Result<()> {
        if self.rows == MOST_ROWS {
            let message =
                format!("a sheet holds 1,048,575 rows below its header; choose some with --where, or {REMEDY}");
            return Err(Error::unsupported(message).in_layer(&self.layer));
        }
        for (column, cell) in (0..).zip(cells) {
            let written = match cell {
                Content::Empty => continue,
                Content::Boolean(truth) => worksheet.write_boolean(self.rows, column, *truth),
                Content::Number(number) => worksheet.write_number(self.rows, column, *number),
                Content::Text(place) => worksheet.write_string(self.rows, column, &text[place.clone()]),
            };
            written.map_err(failed)?;
        }
        self.rows += 1;
        Ok(())
    }
}

/// Reports a row's losses, and tells whether it is still to be written.
fn is_kept(table: &Table, notes: &[(usize, Note)], context: &Context) -> Result<bool> {
    for (row, note) in notes {
        let Note::Loss { attribute, what } = *note else { continue };
        let loss = attribute
            .map_or(Loss::of_geometry(what), |index| Loss::of_value(&table.layer().attributes[index].name, what));
        if context.report_loss(table, *row, loss.with_remedy(REMEDY))? == Verdict::LeaveRowOut {
            return Ok(false);
        }
    }
    Ok(true)
}

/// A column's format, which its cells take, and the width in characters that it needs.
fn appearance(slot: Slot, layer: &Layer) -> (Option<Format>, usize) {
    let data_type = match slot {
        Slot::Attribute(index) | Slot::Ordinate { attribute: Some(index), .. } => &layer.attributes[index].data_type,
        Slot::Wkt | Slot::WktAttribute(_) => &DataType::Utf8,
        Slot::Ordinate { .. } | Slot::Null => &DataType::Float64,
    };
    let coded = |code: &str| (Some(Format::new().set_num_format(code)), code.len() + 2);
    match data_type {
        DataType::Date32 => coded("yyyy-mm-dd"),
        DataType::Time64(_) => coded("hh:mm:ss"),
        DataType::Timestamp(..) => coded("yyyy-mm-dd hh:mm:ss"),
        // The general format would show twelve digits as a power of ten.
        DataType::Int64 | DataType::UInt64 => (coded("0").0, 17),
        other if other.is_numeric() || *other == DataType::Boolean => (None, 12),
        _ => (Some(Format::new().set_num_format_index(TEXT_FORMAT)), 20),
    }
}
