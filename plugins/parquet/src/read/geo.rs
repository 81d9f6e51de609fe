//! What marks a column as geometry: GeoParquet's metadata, Parquet's logical types, or a GeoArrow extension type.

use geoferry_plugin::arrow_schema::Field;
use geoferry_plugin::geometry::{GeometryType, Kind, TypeSet};
use geoferry_plugin::{Error, Result};
use parquet::basic::LogicalType;
use serde_json::Value;

use super::footer::ParquetFile;

const DEFAULT_CRS: &str = "OGC:CRS84";

#[derive(Clone, Default)]
pub struct Geometry {
    /// The kind of a GeoArrow encoding. `None` is WKB.
    pub native: Option<Kind>,
    pub crs: Option<String>,
    pub types: TypeSet,
    /// How vertices are joined, unless by straight lines.
    pub edges: Option<String>,
    pub epoch: Option<f64>,
    /// The leaves that hold the least x, least y, greatest x and greatest y.
    pub bounds: Option<[usize; 4]>,
}

/// The file's `geo` metadata, or null if it has none.
pub struct GeoMetadata(Value);

impl GeoMetadata {
    pub fn of(file: &ParquetFile) -> Result<Self> {
        let Some(text) = file.noted("geo") else { return Ok(Self(Value::Null)) };
        let invalid = |what: String| {
            Error::data(format!("the GeoParquet metadata {what}; -r GEOMETRY_COLUMN=none reads the file without it"))
        };
        let geo: Value = serde_json::from_str(text).map_err(|error| invalid(format!("is not JSON ({error})")))?;
        if !geo["columns"].is_object() {
            return Err(invalid("lists no columns".into()));
        }
        Ok(Self(geo))
    }

    pub fn absent() -> Self {
        Self(Value::Null)
    }

    pub fn primary_column(&self) -> Option<&str> {
        self.0["primary_column"].as_str()
    }

    pub fn column(&self, name: &str, file: &ParquetFile) -> Result<Option<Geometry>> {
        let column = &self.0["columns"][name];
        if !column.is_object() {
            return Ok(None);
        }
        let encoding = column["encoding"].as_str().unwrap_or("WKB");
        let unknown = || Error::unsupported(format!("the geometry encoding \"{encoding}\" is not supported"));
        // Before version 1.0, writers left out the Z.
        let is_exact = self.0["version"].as_str().is_some_and(|version| version >= "1" && !version.contains("beta"));
        let names = column["geometry_types"].as_array().filter(|_| is_exact).into_iter().flatten();
        let types: Option<TypeSet> = names.map(|name| name.as_str()?.parse::<GeometryType>().ok()).collect();
        let leaf = |corner: &str| {
            let path = column["covering"]["bbox"][corner].as_array()?;
            file.schema().columns().iter().position(|leaf| path == leaf.path().parts())
        };
        Ok(Some(Geometry {
            native: native_kind(encoding).ok_or_else(unknown)?,
            crs: column.get("crs").map_or(Some(DEFAULT_CRS.into()), crs_text),
            types: types.unwrap_or_default(),
            edges: curved_edges(&column["edges"]),
            epoch: column["epoch"].as_f64(),
            bounds: (|| Some([leaf("xmin")?, leaf("ymin")?, leaf("xmax")?, leaf("ymax")?]))(),
        }))
    }
}

/// `Some(None)` for WKB.
fn native_kind(encoding: &str) -> Option<Option<Kind>> {
    let name = ["geoarrow.", "ogc."].iter().find_map(|prefix| encoding.strip_prefix(prefix)).unwrap_or(encoding);
    if name.eq_ignore_ascii_case("wkb") {
        return Some(None);
    }
    geoferry_geoarrow::native_kind(name).map(Some)
}

fn crs_text(crs: &Value) -> Option<String> {
    match crs {
        Value::Null => None,
        Value::String(text) => Some(text.clone()).filter(|text| !text.trim().is_empty()),
        projjson => Some(projjson.to_string()),
    }
}

fn curved_edges(edges: &Value) -> Option<String> {
    edges.as_str().filter(|edges| *edges != "planar").map(str::to_owned)
}

pub fn of_logical_type(logical: Option<&LogicalType>, file: &ParquetFile) -> Result<Option<Geometry>> {
    let (crs, edges) = match logical {
        Some(LogicalType::Geometry(geometry)) => (&geometry.crs, None),
        Some(LogicalType::Geography(geography)) => {
            (&geography.crs, Some(format!("{:?}", geography.algorithm().unwrap_or_default()).to_lowercase()))
        }
        _ => return Ok(None),
    };
    let crs = crs.as_deref().filter(|crs| !crs.is_empty()).unwrap_or(DEFAULT_CRS);
    let crs = match crs.split_once(':') {
        Some(("srid", "0")) => None,
        Some(("srid", code)) => Some(format!("EPSG:{code}")),
        Some(("projjson", key)) => {
            let absent = || Error::data(format!("the file lacks the metadata \"{key}\", which should hold its CRS"));
            Some(file.noted(key).ok_or_else(absent)?.to_owned())
        }
        _ => Some(crs.to_owned()),
    };
    Ok(Some(Geometry { crs, edges, ..Geometry::default() }))
}

pub fn extension_of(field: &Field) -> Option<&str> {
    field.metadata().get("ARROW:extension:name").map(String::as_str)
}

/// `field` is from the Arrow schema that the file's writer has left in it.
pub fn of_extension(field: &Field) -> Option<Geometry> {
    let native = native_kind(extension_of(field).filter(|name| name.contains('.'))?)?;
    let details = field.metadata().get("ARROW:extension:metadata");
    let details: Value = details.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default();
    let (crs, edges) = (crs_text(&details["crs"]), curved_edges(&details["edges"]));
    Some(Geometry { native, crs, edges, ..Geometry::default() })
}
