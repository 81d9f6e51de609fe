//! A pair of correlation lines: which features it takes, and what it makes of them.

use std::sync::Arc;

use arrow_buffer::BooleanBuffer;
use arrow_schema::DataType;
use geoferry_data::{Attribute, Cells, Column, ColumnBuilder, Layer, Result, Table, Value};
use geoferry_formats::Session;
use geoferry_formats::fit::exactly_as;
use geoferry_geometry::GeometryType;

use crate::columns::{find_column, unused_columns};
use crate::layers::listed;

#[derive(Clone, Debug)]
pub struct Correlation {
    /// The index of the input whose features it takes.
    pub input: usize,
    /// `None` is any.
    pub source_type: Option<String>,
    pub requirements: Vec<Requirement>,
    /// The index of the output; `None` leaves the choice to `multi_writer_id` and the DEF lines.
    pub output: Option<usize>,
    /// `None` keeps the feature type.
    pub target_type: Option<String>,
    /// The attributes to write. If there are none, features keep their own.
    pub attributes: Vec<(String, Operand)>,
}

#[derive(Clone, Debug)]
pub enum Requirement {
    /// The attribute has this text, or this number.
    Equals {
        attribute: String,
        value: String,
    },
    /// The geometry is made of points (0), lines (1) or areas (2).
    Dimension(u8),
    NoGeometry,
}

#[derive(Clone, Debug)]
pub enum Operand {
    Constant(String),
    /// An attribute of the source, with what stands in where it is missing or null.
    Copy {
        attribute: String,
        default: Option<String>,
    },
}

impl Correlation {
    pub(super) fn concerns(&self, input: usize, layer: &Layer) -> bool {
        self.input == input
            && self.source_type.as_ref().is_none_or(|name| name.to_lowercase() == layer.name.to_lowercase())
    }

    pub(super) fn matches(&self, session: &Session, table: &Table) -> Result<BooleanBuffer> {
        let rows_where = |holds: &dyn Fn(usize) -> bool| BooleanBuffer::collect_bool(table.rows(), holds);
        let dimension = |row| GeometryType::of(table.wkb(row)?).ok()?.kind.dimension();
        self.requirements.iter().try_fold(BooleanBuffer::new_set(table.rows()), |so_far, requirement| {
            let meeting = match requirement {
                Requirement::Dimension(wanted) => rows_where(&|row| dimension(row) == Some(*wanted)),
                Requirement::NoGeometry => rows_where(&|row| table.wkb(row).is_none()),
                Requirement::Equals { attribute, value } => {
                    let index = source_column(session, table.layer(), attribute);
                    let cells =
                        index.map(|index| Cells::new(&table.layer().attributes[index], &table.columns()[index]));
                    let cells = cells.transpose()?;
                    let typed = index.and_then(|index| in_own_type(value, &table.layer().attributes[index]));
                    rows_where(&|row| cells.as_ref().is_some_and(|cells| typed.as_ref() == Some(&cells.get(row))))
                }
            };
            Ok(&so_far & &meeting)
        })
    }

    pub(super) fn apply(&self, session: &Session, table: Table) -> Result<Table> {
        let (old, mut layer) = (table.layer(), Layer::clone(table.layer()));
        layer.name = self.target_type.clone().unwrap_or(layer.name);
        if self.attributes.is_empty() {
            return table.described_as(Arc::new(layer));
        }
        let (mut used, mut columns) = (Vec::new(), Vec::new());
        layer.attributes.clear();
        for (name, operand) in &self.attributes {
            let (source, filler) = match operand {
                Operand::Constant(text) => (None, Some(text)),
                Operand::Copy { attribute, default } => (source_column(session, old, attribute), default.as_ref()),
            };
            used.extend(source);
            let (mut attribute, column) = source.map_or_else(
                || {
                    let text = Attribute::new(name, DataType::Utf8);
                    (text.clone(), Column::all_missing(&text, table.rows()))
                },
                |index| (old.attributes[index].clone().with_key(None), table.columns()[index].clone()),
            );
            attribute.name = name.clone();
            let (attribute, column) =
                filler.map_or(Ok((attribute.clone(), column.clone())), |text| filled(attribute, &column, text))?;
            layer.attributes.push(attribute);
            columns.push(column);
        }
        let unused = unused_columns(old, &used);
        if !unused.is_empty() {
            let (from, to) = (&old.name, &layer.name);
            session.warn(&format!("the correlation of \"{from}\" with \"{to}\" leaves out: {}", listed(&unused)), 0);
        }
        table.reshaped(Arc::new(layer), columns, table.geometry().cloned())
    }
}

fn source_column(session: &Session, layer: &Layer, name: &str) -> Option<usize> {
    let index = find_column(layer, name);
    if index.is_none() {
        session.warn(&format!("a correlation line names \"{name}\", which is no attribute of \"{}\"", layer.name), 0);
    }
    index
}

/// The text as a value of the column, if that can hold it.
fn in_own_type(text: &str, attribute: &Attribute) -> Option<Value<'static>> {
    let mut builder = ColumnBuilder::new(attribute, 1).ok()?;
    builder.push(&exactly_as(&text.into(), &attribute.clone().with_size(None, None))?).ok()?;
    let column = builder.finish().ok()?;
    Some(Cells::new(attribute, &column).ok()?.get(0).into_owned()).filter(Value::is_present)
}

/// The column with `text` wherever it has no value; as text if its own type cannot hold that.
fn filled(attribute: Attribute, column: &Column, text: &str) -> Result<(Attribute, Column)> {
    let (cells, rows) = (Cells::new(&attribute, column)?, column.values.len());
    let own_type = in_own_type(text, &attribute);
    let new = if own_type.is_some() { attribute.clone() } else { Attribute::new(&attribute.name, DataType::Utf8) };
    let (filler, mut builder) = (own_type.unwrap_or(text.into()), ColumnBuilder::new(&new, rows)?);
    for value in (0..rows).map(|row| cells.get(row)) {
        builder.push(if value.is_present() { &value } else { &filler })?;
    }
    Ok((new, builder.finish()?))
}
