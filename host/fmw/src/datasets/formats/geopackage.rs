//! GeoPackage.

use serde_json::Value;

use super::tables::{retype, set_operation, set_where};
use crate::datasets::feature_type::FeatureType;
use crate::datasets::format::{Format, Reading, Set, Side, Writing};
use crate::datasets::options::Options;
use crate::gap::Outcome;

pub(super) const FORMATS: &[Format] = &[Format {
    names: "OGCGEOPACKAGE GEOPACKAGE",
    ours: "OGCGEOPACKAGE",
    reader: Some(Side {
        no_effect: "ENFORCE_FOREIGN_KEY_INTEGRITY OPEN_SINGLE_RASTER_AS_SUBDATASET",
        only: "READER_REPLACE_INVALID_CHARS=no|yes",
        translate: read,
    }),
    writer: Some(Side {
        no_effect: "TRANSACTION_SIZE VERSION EXPOSE_PRIMARY_KEY_ATTRIBUTE ENFORCE_GEOMETRY_COLUMN_CONSTRAINTS WRITE_NULLS",
        only: "",
        translate: write,
    }),
}];

fn read(options: &Options<'_>, own: &FeatureType<'_>, reading: &mut Reading) -> Outcome<()> {
    (reading.has_own_sql, reading.geometry_attribute) = (true, "geopackage_type");
    reading
        .attributes
        .set("key", if options.flag("EXPOSE_PRIMARY_KEY_ATTRIBUTE", false)? { "plain" } else { "dropped" });
    reading.attributes.set("yes_no", options.flag("READ_BOOLEANS_AS_YES_NO", false)?.then_some(true));
    reading.attributes.set("nulls", (!options.flag("READ_NULLS", true)?).then_some("missing"));
    set_where(["", own.options.raw("geopackage_where_clause")], options, reading)
}

fn write(options: &Options<'_>, own: &FeatureType<'_>, writing: &mut Writing) -> Outcome<()> {
    set_operation(own, writing, options.flag("OVERWRITE_DATASET", false)?, true)?;
    writing.node.set("fit", "uncut");
    retype(own, writing, |column| match column.base().as_str() {
        "int" => Some("int64"),
        "float" => Some("real32"),
        _ => None,
    });
    set_primary_key(own, writing)?;
    let is_spatial = own.options.flag("geopackage_create_spatial_table", true)?;
    if !is_spatial {
        writing.layer.set("geometry", vec!["no_geom"]);
    }
    let is_multi = matches!(&own.geometries[..], [only] if only.contains("_multi"));
    writing.layer.set("multi", is_multi.then_some(true));
    let capabilities = [("", None), ("OPTIONAL", None), ("NOT_ALLOWED", Some(false)), ("REQUIRED", Some(true))];
    writing.layer.set("z", own.options.choice("geopackage_z_capability", &capabilities)?);
    writing.layer.set("m", own.options.choice("geopackage_m_capability", &capabilities)?);
    let named = own.options.fixed("geopackage_geometry_column")?;
    let name = [&named, &own.geometry_name].into_iter().find(|name| !name.is_empty());
    writing.settings.set("GEOMETRY_NAME", name.map_or("geom", String::as_str));
    writing.settings.set("TIMESTAMPS", "utc");
    writing.settings.set("PROMOTE_TO_MULTI", "no");
    writing
        .settings
        .set("SPATIAL_INDEX", (!own.options.flag("geopackage_create_spatial_index", true)?).then_some("no"));
    writing.accepts = "geopackage_type";
    Ok(())
}

fn set_primary_key(own: &FeatureType<'_>, writing: &mut Writing) -> Outcome<()> {
    let named = own.options.fixed("geopackage_primary_index_column")?;
    if let Some(column) = own.columns.iter().find(|column| column.index() == "Unique") {
        return Err(own.options.gap("a unique index").with(&column.name));
    }
    let marked = own.columns.iter().find(|column| column.index() == "PrimaryKey").map(|column| column.name.clone());
    if marked.is_some() || named.is_empty() {
        writing.layer.set("primary_key", marked.unwrap_or("fid".into()));
        return Ok(());
    }
    // SQLite takes a column of that name, in any letter case, for the key.
    if let Some(column) =
        own.columns.iter().find(|column| column.name.eq_ignore_ascii_case(&named) && column.name != named)
    {
        writing.layer.table("values")[&named] = format!("@Value({})", column.name).into();
        writing.layer.table("attributes").as_object_mut().and_then(|all| all.shift_remove(&column.name));
    }
    writing.layer.table("attributes")[&named] = Value::from("int64");
    writing.layer.set("primary_key", named);
    Ok(())
}
