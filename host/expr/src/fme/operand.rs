//! What a node of FME's language comes to. Unlike a vector it owns its column, which can go into a table as it is.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, BooleanArray};
use arrow_buffer::NullBuffer;
use arrow_schema::DataType;
use geoferry_data::{Attribute, Encoding, Result, Table, Value};

use super::on_demand::{as_text, write_text};
use super::text_column::{TextColumn, Texts};
use crate::number::Number;
use crate::path::AttributePath;
use crate::values::{Values, type_of};
use crate::vector::{Truths, Vector, borrowed};

#[derive(Clone)]
pub enum Operand {
    Constant(Value<'static>),
    Column(Box<Values>),
}

impl Operand {
    pub fn of_array(array: impl Array + 'static) -> Self {
        Values::of_array(Arc::new(array)).into()
    }

    pub fn of_attribute(path: &AttributePath, table: &Table) -> Result<Self> {
        Ok(if path.exists_in(table.layer()) { path.get(table)?.into() } else { Self::Constant(Value::Missing) })
    }

    pub fn of_truths(Truths { yes, no }: Truths) -> Self {
        let known = NullBuffer::new(&yes | &no);
        Self::of_array(BooleanArray::new(yes, Some(known)))
    }

    pub fn into_values(self, rows: usize) -> Result<Values> {
        match self {
            Self::Constant(value) => Values::constant(&value, rows),
            Self::Column(values) => Ok(*values),
        }
    }

    pub fn vector(&self) -> Result<Vector<'_>> {
        Ok(match self {
            Self::Constant(value) => Vector::Constant(borrowed(value)),
            Self::Column(values) => Vector::Column { cells: values.cells()?, plain: self.plain() },
        })
    }

    /// The array, unless it holds JSON.
    pub fn plain(&self) -> Option<&dyn Array> {
        match self {
            Self::Column(values) if values.attribute.encoding != Encoding::Json => Some(values.column.values.as_ref()),
            _ => None,
        }
    }

    /// `None` for a constant null or missing, which goes with any type.
    pub fn column_type(&self) -> Option<Attribute> {
        match self {
            Self::Constant(value) => value.is_present().then(|| type_of(value)),
            Self::Column(values) => Some(values.attribute.clone()),
        }
    }

    /// Whether arithmetic takes it for an integer. A column of text is never one, whatever it holds.
    pub fn is_integer(&self) -> bool {
        match self {
            Self::Constant(value) => !value.is_present() || matches!(Number::of(value), Some(Number::Integer(_))),
            Self::Column(values) => {
                values.attribute.data_type.is_integer() || values.attribute.data_type == DataType::Boolean
            }
        }
    }

    pub fn texts(&self) -> Result<Texts> {
        let values = match self {
            Self::Constant(value) => {
                return Ok(Texts::Constant(value.is_present().then(|| as_text(value).into_owned())));
            }
            Self::Column(values) => values,
        };
        if let Some(texts) = self.plain().and_then(|array| array.as_string_opt()) {
            return Ok(Texts::Column(texts.clone()));
        }
        let (cells, array) = (values.cells()?, &values.column.values);
        let mut texts = TextColumn::new(array.len());
        for row in 0..array.len() {
            write_text(&cells.get(row), &mut texts.bytes);
            texts.end_row()?;
        }
        texts.finish(array.nulls().cloned()).map(Texts::Column)
    }
}

impl From<Values> for Operand {
    fn from(values: Values) -> Self {
        Self::Column(Box::new(values))
    }
}
