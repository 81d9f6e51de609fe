use geoferry_data::{Result, Table, Value};
use geoferry_expr::{AttributePath, Expression, as_text};
use geoferry_geometry::{TypeSet, is_empty, normalise, wkt};
use geoferry_graph::{Context, Outlet, REJECTED, Stateless, Transformer};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::geometry::geojson;
use crate::rewriting::{Failure, rewritten};

/// Makes the geometry from an attribute's text or bytes. The feature keeps its CRS.
///
/// An empty geometry, and GeoJSON's `null`, give a feature without one. A value that is missing or empty leaves the
/// geometry as it is, with a warning, and one that cannot be read is rejected.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct GeometryReplacer {
    /// The encoded geometry, such as `"@Value(wkt)"`.
    source: Expression,
    /// `wkt`, `wkb` and `hex_wkb` also take PostGIS's extended forms, and `geojson` a whole feature.
    #[serde(default)]
    encoding: Encoding,
    /// Removes the attributes that `source` reads.
    #[serde(default)]
    remove_source: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Encoding {
    #[default]
    Wkt,
    Wkb,
    HexWkb,
    Geojson,
}

fn from_hex(text: &str) -> Option<Vec<u8>> {
    let digit = |letter: u8| char::from(letter).to_digit(16);
    let (pairs, []) = text.as_bytes().as_chunks() else { return None };
    pairs.iter().map(|[high, low]| Some((digit(*high)? * 16 + digit(*low)?) as u8)).collect()
}

fn is_blank(value: &Value<'_>) -> bool {
    match value {
        Value::Bytes(bytes) => bytes.is_empty(),
        _ => as_text(value).trim().is_empty(),
    }
}

impl Encoding {
    fn read(self, value: &Value<'_>, out: &mut Vec<u8>) -> Result<(), String> {
        let text = || match value {
            Value::Bytes(bytes) => String::from_utf8_lossy(bytes),
            _ => as_text(value),
        };
        match (self, value) {
            (Self::Wkt, _) => wkt::parse(&text(), out).map(drop).map_err(|error| error.to_string()),
            (Self::Wkb, Value::Bytes(bytes)) => normalise(bytes, out).map_err(|error| error.to_string()),
            (Self::Wkb, _) => Err("the value is not bytes".into()),
            (Self::HexWkb, _) => {
                let bytes = from_hex(text().trim()).ok_or("the value is not pairs of hexadecimal digits")?;
                normalise(&bytes, out).map_err(|error| error.to_string())
            }
            (Self::Geojson, Value::Record(_)) => geojson::read(&value.to_string(), out),
            (Self::Geojson, _) => geojson::read(&text(), out),
        }
    }
}

impl Transformer for GeometryReplacer {
    const NAME: &str = "GeometryReplacer";
    const OUTPUTS: &[&str] = &["Output", REJECTED];

    fn attributes(&self) -> Vec<&AttributePath> {
        self.source.attributes()
    }

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for GeometryReplacer {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, context: &Context) -> Result<()> {
        let sources = self.source.evaluate(&table, &context.session)?;
        let (sources, mut blanks) = (sources.cells()?, 0);
        let (made, rejections) = rewritten(&table, TypeSet::EMPTY, |row, wkb| {
            let (source, start) = (sources.get(row), wkb.len());
            if is_blank(&source) {
                blanks += 1;
                wkb.extend_from_slice(table.wkb(row).unwrap_or_default());
                return Ok(());
            }
            self.encoding.read(&source, wkb).map_err(|reason| Failure::Rejected {
                code: "INVALID_PARAMETER_GEOMETRY_SOURCE",
                message: format!("the geometry cannot be read: {reason}").into(),
            })?;
            if wkb.len() > start && is_empty(&wkb[start..])? {
                wkb.truncate(start);
            }
            Ok(())
        })?;
        if blanks > 0 {
            context.warn("features have no value to make a geometry of, and keep what they had", blanks);
        }
        let mut used_up = self.source.attributes().into_iter().filter(|_| self.remove_source);
        rejections.send(&table, used_up.try_fold(made, |made, path| path.remove(&made))?, out)
    }
}
