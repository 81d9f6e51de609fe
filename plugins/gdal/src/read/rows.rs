//! Gathers features into tables.

use geoferry_plugin::geometry::{Dimensions, Envelope, envelope, with_dimensions};
use geoferry_plugin::{ColumnBuilder, Context, DateTime, Error, GeometryBuilder, Result, Table, Value};

use super::schema::{Origin, Schema, Style};
use super::styles::Styles;
use super::text::Decoder;
use crate::ffi::{Feature, FieldType, Scope};

pub const TABLE_ROWS: usize = 8192;
const TABLE_BYTES: usize = 2 << 20;

pub struct Rows {
    pub schema: Schema,
    decoder: Decoder,
    /// Most drivers leave a field unset where the format has a null.
    tells_missing: bool,
    /// The driver, unless what is read is only the writer's check of its own work.
    styled_by: Option<String>,
    within: Option<Envelope>,
    features_read: u64,
    has_ended: bool,
}

impl Rows {
    pub fn new(schema: Schema, style: &Style, within: Option<Envelope>) -> Self {
        let tells_missing = ["GML", "GeoJSON", "GeoJSONSeq", "JSONFG", "TopoJSON"].contains(&&*style.driver);
        let styled_by = style.key_format.is_some().then(|| style.driver.clone());
        Self { schema, decoder: style.decoder, tells_missing, styled_by, within, features_read: 0, has_ended: false }
    }

    /// A search may leave a table without rows.
    pub fn next(&mut self, scope: &Scope, context: &Context) -> Result<Option<Table>> {
        if self.has_ended {
            return Ok(None);
        }
        context.check_cancelled()?;
        let layer = &self.schema.layer;
        let mut builders = ColumnBuilder::for_all(&layer.attributes, 0)?;
        let mut geometries = GeometryBuilder::new(0, 0);
        let (mut wkb, mut bytes, mut styles) = (Vec::new(), 0, Styles::default());
        for _ in 0..TABLE_ROWS {
            let row = self.features_read + 1;
            let failed = |cause| Error::data(format!("GDAL: {cause}")).at_row(row);
            let Some(mut feature) = self.schema.source.next(scope).map_err(failed)? else {
                self.has_ended = true;
                break;
            };
            self.features_read = row;
            wkb.clear();
            if layer.geometry.is_some() {
                feature.write_wkb(0, &mut wkb).map_err(|cause| Error::data(cause).at_row(row))?;
                if self.misses_box(&wkb) {
                    continue;
                }
            }
            if let Some(driver) = &self.styled_by {
                styles.note(&feature, driver);
            }
            if self.schema.is_flat && !wkb.is_empty() {
                let flattened = geometries.push_with(|out| with_dimensions(&wkb, Dimensions::XY, 0.0, out));
                flattened.map_err(|error| Error::from(error).at_row(row))?;
            } else {
                geometries.push(Some(&wkb[..]).filter(|wkb| !wkb.is_empty()));
            }
            for ((origin, builder), attribute) in self.schema.origins.iter().zip(&mut builders).zip(&layer.attributes) {
                let pushed = self.push(&mut feature, *origin, builder);
                bytes += 8 + pushed.map_err(|error| error.at_row(row).in_column(&attribute.name))?;
            }
            if bytes + geometries.bytes() > TABLE_BYTES {
                break;
            }
        }
        styles.warn(context);
        let rows = geometries.rows();
        let geometry = layer.geometry.as_ref().map(|_| geometries.finish()).transpose()?;
        Table::new(layer.clone(), rows, ColumnBuilder::finish_all(builders)?, geometry).map(Some)
    }

    /// A faulty geometry is kept, for the host to report.
    fn misses_box(&self, wkb: &[u8]) -> bool {
        self.within.is_some_and(|within| {
            wkb.is_empty() || envelope(wkb).is_ok_and(|own| own.is_none_or(|own| !own.intersects(&within)))
        })
    }

    /// Returns about how many bytes the value takes, if it is not of a fixed size.
    #[inline]
    fn push(&self, feature: &mut Feature<'_>, origin: Origin, builder: &mut ColumnBuilder) -> Result<usize> {
        match origin {
            Origin::Id => builder.push_integer(feature.id())?,
            Origin::Geometry(column) => {
                let mut wkb = Vec::new();
                feature.write_wkb(column, &mut wkb).map_err(Error::data)?;
                builder.push(&if wkb.is_empty() { Value::Null } else { Value::Bytes(wkb[..].into()) })?;
                return Ok(wkb.len());
            }
            Origin::Field(field, _) | Origin::OnlyItem(field, _) if !feature.has_value(field) => {
                if self.tells_missing && !feature.is_set(field) { builder.push_missing() } else { builder.push_null() }
            }
            Origin::Field(field, FieldType::Int16 | FieldType::Int32 | FieldType::Int64) => {
                builder.push_integer(feature.integer(field))?;
            }
            Origin::OnlyItem(field, list_type) => {
                let item = match self.other_value(feature, field, list_type)? {
                    Value::List(mut items) => items.pop(),
                    other => Some(other),
                };
                builder.push(item.as_ref().unwrap_or(&Value::Null))?;
                return Ok(if let Some(Value::Text(text)) = item { text.len() } else { 0 });
            }
            Origin::Field(field, FieldType::Real) => builder.push_real(feature.real(field))?,
            Origin::Field(field, field_type @ (FieldType::Text | FieldType::Json)) => {
                let text = self.decoder.decode(feature.text(field))?;
                match (field_type == FieldType::Json).then(|| Value::from_json(&text)) {
                    Some(Ok(json)) => builder.push(&json)?,
                    _ => builder.push_text(&text)?,
                }
                return Ok(text.len());
            }
            Origin::Field(field, field_type) => {
                let value = self.other_value(feature, field, field_type)?;
                builder.push(&value)?;
                return Ok(match value {
                    Value::Bytes(bytes) => bytes.len(),
                    Value::List(items) => 16 * items.len(),
                    _ => 0,
                });
            }
        }
        Ok(0)
    }

    fn other_value<'a>(&self, feature: &'a Feature<'_>, field: usize, field_type: FieldType) -> Result<Value<'a>> {
        fn list<'a, T: Copy>(items: &[T], value: impl Fn(T) -> Value<'a>) -> Value<'a> {
            Value::List(items.iter().copied().map(value).collect())
        }
        let impossible = || Error::data("there is no such date or time");
        Ok(match field_type {
            FieldType::Boolean => Value::Boolean(feature.integer(field) != 0),
            FieldType::Real32 => Value::Real32(feature.real(field) as f32),
            FieldType::Date => Value::Date(feature.clock(field).date().ok_or_else(impossible)?),
            FieldType::Time => Value::Time(feature.clock(field).time().ok_or_else(impossible)?),
            FieldType::DateTime => {
                let clock = feature.clock(field);
                let (date, time) = clock.date().zip(clock.time()).ok_or_else(impossible)?;
                Value::DateTime(DateTime { date, time, offset_minutes: clock.offset_minutes() })
            }
            FieldType::BooleanList => list(feature.integers(field), |item| Value::Boolean(item != 0)),
            FieldType::Int32List => list(feature.integers(field), |item| Value::Integer(item.into())),
            FieldType::Int64List => list(feature.long_integers(field), Value::Integer),
            FieldType::RealList => list(feature.reals(field), Value::Real),
            FieldType::TextList => {
                let texts = feature.texts(field).into_iter().map(|text| self.decoder.decode(text).map(Value::Text));
                Value::List(texts.collect::<Result<_>>()?)
            }
            _ => Value::Bytes(feature.bytes(field).into()),
        })
    }
}
