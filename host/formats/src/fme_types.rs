//! Attributes in terms of FME's data types, for DEF lines and schema features.

use arrow_schema::{DataType, TimeUnit};
use geoferry_catalogue::{FmeType, Format};
use geoferry_data::{Attribute, Encoding, Layer, Subtype};

/// The most that an Arrow decimal holds.
const DECIMAL_DIGITS: u32 = 38;

/// Each attribute's name and its type in the format's own terms.
pub(crate) fn name_type_pairs(layer: &Layer, format: &Format) -> Vec<String> {
    let native = |fme: FmeType| format.metafile.type_map.from_fme(fme).unwrap_or_else(|| fme.to_string());
    layer.attributes.iter().flat_map(|attribute| [attribute.name.clone(), native(fme_type_of(attribute))]).collect()
}

/// The FME type that holds the attribute's values. For one from [`declared_attribute`] it is the type declared.
pub fn fme_type_of(attribute: &Attribute) -> FmeType {
    let is_fixed = attribute.subtype == Some(Subtype::Fixed);
    match &attribute.data_type {
        DataType::Utf8 if attribute.encoding == Encoding::Json => FmeType::Json,
        DataType::Utf8 if attribute.subtype == Some(Subtype::Xml) => FmeType::Xml,
        DataType::Boolean => FmeType::Boolean,
        DataType::Int8 => FmeType::Int8,
        DataType::Int16 => FmeType::Int16,
        DataType::Int32 => FmeType::Int32,
        DataType::Int64 => FmeType::Int64,
        DataType::UInt8 => FmeType::UInt8,
        DataType::UInt16 => FmeType::UInt16,
        DataType::UInt32 => FmeType::UInt32,
        DataType::UInt64 => FmeType::UInt64,
        DataType::Float32 => FmeType::Real32,
        DataType::Float64 => FmeType::Real64,
        &DataType::Decimal128(digits, scale) => {
            // The width counts a sign, a point, and the zeros that a negative scale stands for.
            let width = u32::from(digits) + 2 + u32::from(scale.min(0).unsigned_abs());
            let places = attribute.precision.unwrap_or(0).max(scale.max(0) as u32);
            FmeType::Decimal(attribute.width.unwrap_or(width), places)
        }
        DataType::Binary => {
            attribute.width.map_or(FmeType::BinaryBuffer, if is_fixed { FmeType::Binary } else { FmeType::Varbinary })
        }
        DataType::Date32 => FmeType::Date,
        DataType::Time64(_) => FmeType::Time,
        DataType::Timestamp(..) => FmeType::DateTime,
        DataType::List(_) | DataType::Struct(_) => FmeType::Json,
        _ => attribute.width.map_or(FmeType::Buffer, if is_fixed { FmeType::Char } else { FmeType::Varchar }),
    }
}

/// The attribute that a schema feature or a DEF line declares, or `None` if neither the format nor FME has such a type.
pub fn declared_attribute(name: &str, native: &str, format: &Format) -> Option<Attribute> {
    Some(attribute_of(name, format.metafile.type_map.to_fme(native).or_else(|| native.parse().ok())?))
}

/// The attribute that holds the values of an FME type.
pub fn attribute_of(name: &str, fme: FmeType) -> Attribute {
    let data_type = match fme {
        FmeType::Json => return Attribute::json(name),
        FmeType::Varchar(_) | FmeType::Char(_) | FmeType::Buffer | FmeType::Xml => DataType::Utf8,
        FmeType::Varbinary(_) | FmeType::Binary(_) | FmeType::BinaryBuffer => DataType::Binary,
        FmeType::Date => DataType::Date32,
        FmeType::Time => DataType::Time64(TimeUnit::Microsecond),
        FmeType::DateTime => DataType::Timestamp(TimeUnit::Microsecond, None),
        // Programs differ on whether the width counts the sign and the point, so all of it may be digits.
        FmeType::Decimal(width, places @ ..=DECIMAL_DIGITS) => {
            DataType::Decimal128(width.max(places).clamp(1, DECIMAL_DIGITS) as u8, places as i8)
        }
        FmeType::Decimal(..) => DataType::Utf8,
        FmeType::Int64 => DataType::Int64,
        FmeType::Real64 => DataType::Float64,
        FmeType::Real32 => DataType::Float32,
        FmeType::Int8 => DataType::Int8,
        FmeType::Int16 => DataType::Int16,
        FmeType::Int32 => DataType::Int32,
        FmeType::UInt8 => DataType::UInt8,
        FmeType::UInt16 => DataType::UInt16,
        FmeType::UInt32 => DataType::UInt32,
        FmeType::UInt64 => DataType::UInt64,
        FmeType::Boolean => DataType::Boolean,
    };
    let subtype = match fme {
        FmeType::Char(_) | FmeType::Binary(_) => Some(Subtype::Fixed),
        FmeType::Xml => Some(Subtype::Xml),
        _ => None,
    };
    Attribute::new(name, data_type).with_size(fme.width(), fme.decimals()).with_subtype(subtype)
}
