//! The Generic reader and writer, which take another format with its usual options.

use serde_json::Value;

use crate::datasets::feature_type::FeatureType;
use crate::datasets::format::{Format, Reading, Set, Side, Writing};
use crate::datasets::options::Options;
use crate::gap::Outcome;
use crate::values;

pub(super) const FORMATS: &[Format] = &[Format {
    names: "GENERIC",
    ours: "GENERIC",
    reader: Some(Side { no_effect: "EXTENSION", only: "", translate: read }),
    writer: Some(Side { no_effect: "READER_SCHEMAS_TO_SKIP", only: "", translate: write }),
}];

/// The extension of the one file that each of these formats is written to.
const FILES: [(&str, &str); 9] = [
    ("OGCGEOPACKAGE", "gpkg"),
    ("XLSX", "xlsx"),
    ("GEOJSON", "json"),
    ("GML", "gml"),
    ("OGCKML", "kml"),
    ("FILEGDB", "gdb"),
    ("SPATIALITE", "sqlite"),
    ("SQLITE3", "sqlite"),
    ("JSON", "json"),
];

fn read(options: &Options<'_>, own: &FeatureType<'_>, reading: &mut Reading) -> Outcome<()> {
    let name = options.fixed("REAL_FORMAT")?;
    if ["", "GUESS_FROM_EXTENSION", "GENERIC"].contains(&name.as_str()) {
        reading.node.set("format", Value::Null);
        reading.attributes.set("key", "plain");
        return Ok(());
    }
    let (ours, side) = Format::reading(&name)?;
    reading.node.set("format", ours);
    (side.translate)(&Options::new(format!("{name} reader"), Vec::new(), options.macros), own, reading)
}

fn write(options: &Options<'_>, own: &FeatureType<'_>, writing: &mut Writing) -> Outcome<()> {
    let name = options.fixed("FORMAT")?;
    if name.is_empty() || name == "GENERIC" {
        return Err(options.refused("FORMAT"));
    }
    let (ours, side) = Format::writing(&name)?;
    writing.node.set("format", ours);
    let base = match options.raw("BASE_NAME") {
        "" => values::text(&options.macros.resolve("$(WORKSPACE_NAME)")?),
        own => values::text(own),
    };
    if let Some((_, extension)) = FILES.iter().find(|(format, _)| *format == ours) {
        let folder = writing.node.get("dataset").and_then(Value::as_str).unwrap_or_default();
        writing.node.set("dataset", format!("{folder}/{base}.{extension}"));
    }
    (side.translate)(&Options::new(format!("{name} writer"), Vec::new(), options.macros), own, writing)
}
