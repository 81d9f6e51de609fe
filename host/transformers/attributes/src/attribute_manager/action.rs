//! One row of an AttributeManager's table.

use arrow_schema::{DECIMAL128_MAX_PRECISION, DataType, TimeUnit};
use geoferry_data::Attribute;
use geoferry_expr::{AttributePath, Expression};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::edits::IfMissing;

#[derive(Deserialize, JsonSchema)]
#[serde(try_from = "Written")]
#[schemars(with = "Written")]
pub enum Action {
    Set { target: AttributePath, value: Expression },
    Convert { target: AttributePath, value: Option<Expression>, as_type: Attribute },
    Rename { old: AttributePath, new: AttributePath, if_missing: IfMissing },
    Copy { old: AttributePath, new: AttributePath, if_missing: IfMissing },
    Default { target: AttributePath, value: Expression },
    SetNamed { name: Expression, value: Expression },
    Remove(AttributePath),
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Written {
    /// The attribute to give a `value`, a type or both.
    set: Option<AttributePath>,
    /// As `set`, for an attribute whose name is worked out for each feature.
    set_named: Option<Expression>,
    /// The attribute to give a `value` in the features that lack it.
    default: Option<AttributePath>,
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
    /// The attribute to copy.
    copy: Option<AttributePath>,
    /// The new name, or that of the copy.
    to: Option<AttributePath>,
    /// What becomes of `to` in a feature that has nothing to rename or copy. The default is `keep`.
    if_missing: Option<IfMissing>,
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
        const SHAPES: &str =
            "an action has set with value or as, set_named or default with value, rename or copy with to, or remove";
        let Written { set, set_named, default, value, as_type, width, decimals, rename, copy, to, if_missing, remove } =
            written;
        if as_type.is_none() && width.or(decimals).is_some() {
            return Err("width and decimals go with as");
        }
        let verbs = [&set, &default, &rename, &copy, &remove].into_iter().flatten().count() + set_named.iter().count();
        if verbs != 1 || as_type.is_some() && set.is_none() || if_missing.is_some() && to.is_none() {
            return Err(SHAPES);
        }
        let if_missing = if_missing.unwrap_or_default();
        match (value, to) {
            (value, None) if let (Some(target), Some(as_type)) = (set.clone(), as_type) => {
                Ok(Self::Convert { as_type: as_type.attribute(target.as_str(), width, decimals)?, target, value })
            }
            (Some(value), None) => match (set, default, set_named) {
                (Some(target), ..) => Ok(Self::Set { target, value }),
                (_, Some(target), _) => Ok(Self::Default { target, value }),
                (.., name) => name.map(|name| Self::SetNamed { name, value }).ok_or(SHAPES),
            },
            (None, Some(new)) => match (rename, copy) {
                (Some(old), _) => Ok(Self::Rename { old, new, if_missing }),
                (_, old) => old.map(|old| Self::Copy { old, new, if_missing }).ok_or(SHAPES),
            },
            (None, None) => remove.map(Self::Remove).ok_or(SHAPES),
            (Some(_), Some(_)) => Err(SHAPES),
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
