use arrow_schema::DataType;
use geoferry_data::{Attribute, ColumnBuilder, Result, Table, Value};
use geoferry_expr::{AttributePath, Values};
use geoferry_formats::RowOrigin;
use geoferry_geometry::{Coordinate, Dimensions, wkt, write_point};
use geoferry_graph::{Context, Outlet, Stateless, Transformer};
use geoferry_tables::with_geometry;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::geometry::geojson;
use crate::geometry_replacer::Encoding;
use crate::rewriting::with_crs;

/// Writes the geometry into an attribute, from which a GeometryReplacer can make it again.
///
/// A feature without one gets an empty value. Numbers have the fewest digits that read back exactly.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct GeometryExtractor {
    /// The attribute for the geometry.
    #[serde(default = "attribute")]
    attribute: String,
    /// `geojson` has no arcs and no measures, and is not reprojected.
    #[serde(default)]
    encoding: Encoding,
    /// The most decimal places in GeoJSON.
    decimals: Option<i8>,
    /// A feature without geometry gets an empty point instead, for which a GeometryReplacer takes any geometry away.
    #[serde(default)]
    mark_absence: bool,
    /// Takes the geometry from the feature, which keeps its CRS.
    #[serde(default)]
    remove_geometry: bool,
}

fn attribute() -> String {
    "_geometry".into()
}

fn hex(bytes: &[u8]) -> String {
    let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits.map(|digit| char::from(b"0123456789ABCDEF"[usize::from(digit)])).collect()
}

impl Transformer for GeometryExtractor {
    const NAME: &str = "GeometryExtractor";
    const OUTPUTS: &[&str] = &["Output"];

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for GeometryExtractor {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, _: &Context) -> Result<()> {
        let mut nothing = Vec::new();
        write_point(&mut nothing, Coordinate::EMPTY, Dimensions::XY);
        let data_type = if self.encoding == Encoding::Wkb { DataType::Binary } else { DataType::Utf8 };
        let attribute = Attribute::new("", data_type);
        let mut builder = ColumnBuilder::new(&attribute, table.rows())?;
        for row in 0..table.rows() {
            let wkb = table.wkb(row).or(self.mark_absence.then_some(&nothing)).unwrap_or_default();
            builder.push(&match self.encoding {
                Encoding::Wkb => Value::Bytes(wkb.into()),
                _ if wkb.is_empty() => "".into(),
                Encoding::HexWkb => Value::Text(hex(wkb).into()),
                Encoding::Wkt => Value::Text(wkt::from_wkb(wkb)?.into()),
                Encoding::Geojson => {
                    let text = geojson::write(wkb, self.decimals);
                    Value::Text(text.map_err(|error| RowOrigin::place_in(&table, error, Some(row)))?.into())
                }
            })?;
        }
        let made =
            AttributePath::parse(&self.attribute).set(&table, Values { attribute, column: builder.finish()? })?;
        out.send(
            0,
            if self.remove_geometry { with_crs(&with_geometry(&made, None)?, made.layer().crs())? } else { made },
        )
    }
}
