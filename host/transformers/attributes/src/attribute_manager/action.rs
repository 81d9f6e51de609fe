//! One row of an AttributeManager's table.

use arrow_schema::{DECIMAL128_MAX_PRECISION, DataType, TimeUnit};
use geoferry_data::Attribute;
use geoferry_expr::{AttributePath, Expression};
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Deserialize, JsonSchema)]
#[serde(try_from = "Written")]
#[schemars(with = "Written")]
pub enum Action {
    Set { target: AttributePath, value: Expression },
    Convert { target: AttributePath, value: Option<Expression>, as_type: Attribute },
    Rename { old: AttributePath, new: AttributePath },
    Remove(AttributePath),
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Written {
    /// The attribute to give a `value`, a type or both.
    set: Option<AttributePath>,
    /// Its new value.
    value: Option<Expression>,
    /// Its new type. Text is read as a number, a date or a boolean, and empty text becomes null. A value that does not
    /// fit fails the job.
    #[serde(rename = "as")]
    as_type: Option<Type>,
    /// The declared width of text, or the number of digits in a decimal.
    width: Option<u32>,
    /// How many of a decimal's digits follow the point.
    decimals: Option<u32>,
    /// The attribute to give another name, as in AttributeRenamer.
    rename: Option<AttributePath>,
    /// That name.
    to: Option<AttributePath>,
    /// The attribute to remove.
    remove: Option<AttributePath>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Type {
    Text,
    Boolean,
    Int8,
    Int16,
    Int32,
    Int64,
    Uint8,
    Uint16,
    Uint32,
    Uint64,
    Real32,
    Real64,
    Decimal,
    Date,
    Time,
    Datetime,
    DatetimeWithOffsets,
    Json,
}

impl TryFrom<Written> for Action {
    type Error = &'static str;

    fn try_from(written: Written) -> Result<Self, Self::Error> {
        let Written { set, value, as_type, width, decimals, rename, to, remove } = written;
        if as_type.is_none() && width.or(decimals).is_some() {
            return Err("width and decimals go with as");
        }
        match (set, value, as_type, rename, to, remove) {
            (Some(target), Some(value), None, None, None, None) => Ok(Self::Set { target, value }),
            (Some(target), value, Some(as_type), None, None, None) => {
                Ok(Self::Convert { as_type: as_type.attribute(target.as_str(), width, decimals)?, target, value })
            }
            (None, None, None, Some(old), Some(new), None) => Ok(Self::Rename { old, new }),
            (None, None, None, None, None, Some(target)) => Ok(Self::Remove(target)),
            _ => Err("an action has set with value or as, or rename with to, or remove"),
        }
    }
}

impl Type {
    fn attribute(self, name: &str, width: Option<u32>, decimals: Option<u32>) -> Result<Attribute, &'static str> {
        let data_type = match (self, width, decimals.unwrap_or(0)) {
            (Self::Decimal, Some(digits), places)
                if (places.max(1)..=DECIMAL128_MAX_PRECISION.into()).contains(&digits) =>
            {
                return Ok(Attribute::new(name, DataType::Decimal128(digits as u8, places as i8)));
            }
            (Self::Decimal, ..) => return Err("a decimal needs a width from 1 to 38, and no more decimals than that"),
            (Self::Text, _, 0) => return Ok(Attribute::new(name, DataType::Utf8).with_size(width, None)),
            _ if width.or(decimals).is_some() => return Err("only text has a width, and a decimal width and decimals"),
            (Self::Json, ..) => return Ok(Attribute::json(name)),
            (Self::DatetimeWithOffsets, ..) => {
                return Ok(Attribute::timestamps_with_offsets(name, TimeUnit::Microsecond));
            }
            (Self::Text, ..) => DataType::Utf8,
            (Self::Boolean, ..) => DataType::Boolean,
            (Self::Int8, ..) => DataType::Int8,
            (Self::Int16, ..) => DataType::Int16,
            (Self::Int32, ..) => DataType::Int32,
            (Self::Int64, ..) => DataType::Int64,
            (Self::Uint8, ..) => DataType::UInt8,
            (Self::Uint16, ..) => DataType::UInt16,
            (Self::Uint32, ..) => DataType::UInt32,
            (Self::Uint64, ..) => DataType::UInt64,
            (Self::Real32, ..) => DataType::Float32,
            (Self::Real64, ..) => DataType::Float64,
            (Self::Date, ..) => DataType::Date32,
            (Self::Time, ..) => DataType::Time64(TimeUnit::Microsecond),
            (Self::Datetime, ..) => DataType::Timestamp(TimeUnit::Microsecond, None),
        };
        Ok(Attribute::new(name, data_type))
    }
}
