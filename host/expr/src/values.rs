//! A column together with its type.

use std::fmt;
use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array, Int64Array};
use arrow_schema::{DataType, TimeUnit};
use geoferry_data::{Attribute, Cells, Column, ColumnBuilder, Encoding, Error, Mixed, Result, Table, TypeGuess, Value};
use geoferry_formats::RowOrigin;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::fme::{self, TextColumn};

/// JSON that is nested more deeply stays text, so that code may recurse over a value.
const MOST_JSON_LEVELS: usize = 64;

/// A value for each row of a table. Cloning shares the column.
#[derive(Clone, Debug)]
pub struct Values {
    /// Its name is empty unless the values are those of an attribute.
    pub attribute: Attribute,
    pub column: Column,
}

impl Values {
    pub fn cells(&self) -> Result<Cells<'_>> {
        Cells::new(&self.attribute, &self.column)
    }

    /// The type is guessed from the values. Those with no type in common become text.
    pub fn collect(values: &[Value<'_>]) -> Result<Self> {
        let mut guess = TypeGuess::default();
        values.iter().for_each(|value| guess.observe(value));
        Self::of_type(guess.attribute("", Mixed::Text), values.iter())
    }

    /// The same value in each row. An integer is int64 whatever its size.
    pub fn constant(value: &Value<'_>, rows: usize) -> Result<Self> {
        match value {
            Value::Integer(integer) => Ok(Self::of_array(Arc::new(Int64Array::from_value(*integer, rows)))),
            Value::Real(real) => Ok(Self::of_array(Arc::new(Float64Array::from_value(*real, rows)))),
            Value::Text(text) => Ok(Self::of_array(Arc::new(TextColumn::repeating(text, rows)?))),
            Value::Missing => Ok(Self::all_missing(type_of(value), rows)),
            _ => Self::of_type(type_of(value), std::iter::repeat_n(value, rows)),
        }
    }

    /// These values of `table` in the type of `attribute`, with text read as numbers, dates and booleans. A value that
    /// would change is an error. Empty text becomes null in a column that is not text.
    pub fn converted(self, attribute: Attribute, table: &Table) -> Result<Self> {
        if self.attribute.data_type == attribute.data_type && self.attribute.encoding == attribute.encoding {
            return Ok(Self { attribute, column: self.column });
        }
        self.filled_from(&self, attribute, table)
    }

    /// As [`Values::converted`], with those of `others` where these are missing.
    pub fn filled_from(&self, others: &Self, attribute: Attribute, table: &Table) -> Result<Self> {
        let (own, others) = (self.cells()?, others.cells()?);
        let (mut builder, mut scratch) = (ColumnBuilder::new(&attribute, table.rows())?, Vec::new());
        for row in 0..table.rows() {
            let value = Some(own.get(row)).filter(|own| *own != Value::Missing).unwrap_or_else(|| others.get(row));
            if fme::push_as(&mut builder, &attribute, &value, &mut scratch).is_err() {
                let message =
                    format!("\"{:.60}\" does not fit the type {}", fme::as_text(&value), attribute.type_name());
                return Err(RowOrigin::place_in(table, Error::data(message).in_column(&attribute.name), Some(row)));
            }
        }
        Ok(Self { attribute, column: builder.finish()? })
    }

    pub(crate) fn of_array(array: ArrayRef) -> Self {
        Self { attribute: Attribute::new("", array.data_type().clone()), column: array.into() }
    }

    pub(crate) fn all_missing(attribute: Attribute, rows: usize) -> Self {
        Self { column: Column::all_missing(&attribute, rows), attribute }
    }

    fn of_type<'a>(attribute: Attribute, mut values: impl ExactSizeIterator<Item = &'a Value<'a>>) -> Result<Self> {
        let mut builder = ColumnBuilder::new(&attribute, values.len())?;
        values.try_for_each(|value| builder.push(value))?;
        Ok(Self { attribute, column: builder.finish()? })
    }
}

/// The type of a column of this constant.
pub fn type_of(value: &Value<'_>) -> Attribute {
    if matches!(value, Value::Integer(_)) {
        return Attribute::new("", DataType::Int64);
    }
    let mut guess = TypeGuess::default();
    guess.observe(value);
    guess.attribute("", Mixed::Text)
}

/// The type for values of both types, found without a look at any.
pub fn common_type(left: &Attribute, right: &Attribute) -> Attribute {
    let (both, types) = ([left, right], [&left.data_type, &right.data_type]);
    let plain = |data_type| Attribute::new("", data_type);
    if types[0] == types[1] && left.encoding == right.encoding {
        plain(left.data_type.clone()).with_encoding(left.encoding.clone())
    } else if both.iter().any(|one| one.encoding == Encoding::Json || one.data_type.is_nested()) {
        Attribute::json("")
    } else if types.iter().all(|one| one.is_integer()) {
        plain(if types.contains(&&DataType::UInt64) { DataType::Decimal128(20, 0) } else { DataType::Int64 })
    } else if types.iter().all(|one| one.is_numeric()) {
        plain(DataType::Float64)
    } else if types.iter().all(|one| matches!(one, DataType::Timestamp(..))) {
        let has_nanos = types.iter().any(|one| matches!(one, DataType::Timestamp(TimeUnit::Nanosecond, _)));
        Attribute::timestamps_with_offsets("", if has_nanos { TimeUnit::Nanosecond } else { TimeUnit::Microsecond })
    } else {
        plain(DataType::Utf8)
    }
}

/// The value with its JSON arrays and objects as lists and records.
pub fn expanded(value: Value<'_>) -> Value<'_> {
    if let Value::Json(text) = &value { expand(text, MOST_JSON_LEVELS).unwrap_or(value) } else { value }
}

fn expand(text: &str, levels: usize) -> Option<Value<'static>> {
    let inner = |raw: &RawValue| expand(raw.get(), levels - 1);
    match text.trim_ascii_start().as_bytes().first()? {
        b'[' if levels > 0 => {
            let items: Vec<&RawValue> = serde_json::from_str(text).ok()?;
            items.into_iter().map(inner).collect::<Option<_>>().map(Value::List)
        }
        b'{' if levels > 0 => {
            let members = serde_json::Deserializer::from_str(text).deserialize_map(Members).ok()?;
            let members = members.into_iter().map(|(name, raw)| Some((name.into(), inner(raw)?)));
            members.collect::<Option<_>>().map(Value::Record)
        }
        _ => Value::from_json(text).ok().map(Value::into_owned),
    }
}

/// Reads an object's members in their order, and leaves their values unread so that no number is rounded.
struct Members;

impl<'de> Visitor<'de> for Members {
    type Value = Vec<(String, &'de RawValue)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<Self::Value, M::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}
