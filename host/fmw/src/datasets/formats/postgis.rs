//! PostgreSQL, with and without PostGIS.

use serde_json::{Value, json};

use super::tables::{leave_out, retype, set_operation, set_where};
use crate::datasets::connection;
use crate::datasets::feature_type::FeatureType;
use crate::datasets::format::{Format, Reading, Set, Side, Writing};
use crate::datasets::options::Options;
use crate::gap::Outcome;
use crate::values;

pub(super) const FORMATS: &[Format] = &[Format {
    names: "POSTGIS POSTGRES",
    ours: "POSTGIS",
    reader: Some(Side {
        no_effect: "FEATURES_PER_FETCH SCHEMAS_FOR_TABLE_LISTING READ_TIME_WITH_TIMEZONE USE_TRUE_POSTGIS_TYPES",
        only: "DISABLE_COLLECTION_SPLITTING=yes SEARCH_METHOD=MBR_OVERLAPS",
        translate: read,
    }),
    writer: Some(Side {
        // The whole job is one transaction.
        no_effect: "BULK_COPY TRANSACTION_INTERVAL STRICT_TEMPORAL_TYPE_HANDLING SCHEMAS_FOR_TABLE_LISTING \
            LOWERCASE_ATTRIBUTE_NAMES postgis_vacuum_analyze postgres_vacuum_analyze",
        only: "START_TRANSACTION=0 GENERIC_GEOMETRY=yes|no INSERT_TEXT_GEOMETRY=no SPLIT_MULTIGEOMETRIES=no \
            MISSING_ATTRIBUTE_BEHAVIOUR=null postgis_allow_serial_writing=no postgres_allow_serial_writing=no \
            postgis_create_with_oids=no postgres_create_with_oids=no postgis_clustering=no",
        translate: write,
    }),
}];

/// `dataset` is what the node has come with.
fn url(options: &Options<'_>, dataset: Option<&Value>) -> Outcome<String> {
    let name = options.macros.resolve(dataset.and_then(Value::as_str).unwrap_or_default())?;
    connection::postgresql(&crate::words::decode(&name), &|option| options.fixed(option))
}

/// The feature type's option, under the prefix of either format.
fn option<'o>(own: &'o FeatureType<'_>, name: &str) -> &'o str {
    let values = ["postgis", "postgres"].map(|prefix| own.options.raw(&format!("{prefix}_{name}")));
    values.into_iter().find(|value| !value.is_empty()).unwrap_or_default()
}

fn read(options: &Options<'_>, own: &FeatureType<'_>, reading: &mut Reading) -> Outcome<()> {
    reading.node.set("dataset", url(options, reading.node.get("dataset"))?);
    (reading.has_own_sql, reading.geometry_attribute) = (true, "postgis_type");
    reading.attributes.set("key", "plain");
    reading.unlike.extend(own.column_of("raster").map(|column| column.name.clone()));
    let (schema, table) = match own.name.split_once('.') {
        Some((schema, table)) if own.qualifier.is_empty() => (schema, table),
        _ => (own.qualifier.as_str(), own.name.as_str()),
    };
    if own.is_merging {
        return Err(options.gap("a merge filter"));
    }
    reading.settings.set("SCHEMA", Some(schema).filter(|schema| !schema.is_empty()));
    if !schema.is_empty() && own.exposed.iter().any(|name| name == "fme_feature_type") {
        reading.attributes.table("constants")["fme_feature_type"] = format!("{schema}.{table}").into();
    }
    reading.own.set("layer", Some(table).filter(|table| !table.is_empty()));
    set_where([options.raw("WHERE_CLAUSE"), option(own, "sql_where_clause")], options, reading)
}

fn write(options: &Options<'_>, own: &FeatureType<'_>, writing: &mut Writing) -> Outcome<()> {
    writing.node.set("dataset", url(options, writing.node.get("dataset"))?);
    set_operation(own, writing, false, true)?;
    (writing.is_shareable, writing.accepts) = (true, "postgis_type postgres_type");
    match own.name.split_once('.') {
        Some((schema, table)) if own.qualifier.is_empty() && own.fan_out.is_empty() => {
            writing.settings.set("SCHEMA", schema);
            writing.layer.set("layer", json!({ "text": table }));
        }
        _ => writing.settings.set("SCHEMA", Some(values::text(&own.qualifier)).filter(|schema| !schema.is_empty())),
    }
    retype(own, writing, |column| match column.base().as_str() {
        "int8" => Some("int64"),
        "json" | "jsonb" => Some("json"),
        _ => None,
    });
    // The server numbers a serial column.
    let serial = own.columns.iter().find(|column| column.base().ends_with("serial")).map(|column| column.name.as_str());
    if !writing.node.contains_key("key") {
        leave_out(own, writing, |column| Some(column.name.as_str()) == serial);
        writing.settings.set("KEY_NAME", serial.unwrap_or_default());
    }
    let mut keys =
        own.columns.iter().filter(|column| column.index() == "PrimaryKey" && Some(column.name.as_str()) != serial);
    writing.layer.set("primary_key", keys.next().map(|column| column.name.clone()));
    let may_create = ["", "CREATE_IF_MISSING", "DROP_CREATE"].contains(&own.options.raw("fme_table_handling"));
    if may_create && (keys.next().is_some() || own.columns.iter().any(|column| column.index() == "Unique")) {
        return Err(options.gap("a unique column, or a primary key of several"));
    }
    if options.owner().starts_with("POSTGRES ") {
        writing.layer.set("geometry", vec!["no_geom"]);
        return Ok(());
    }
    let first_given = |all: &[&str]| all.iter().find(|own| !own.is_empty()).map(|own| values::text(own));
    let names = [option(own, "spatial_column"), &own.geometry_name, options.raw("SPATIAL_COLUMN_NAME")];
    writing.settings.set("GEOMETRY_NAME", first_given(&names));
    writing
        .settings
        .set("SPATIAL_TYPE", first_given(&[option(own, "spatial_column_type"), options.raw("SPATIAL_COLUMN_TYPE")]));
    writing.settings.set("PROMOTE_TO_MULTI", "no");
    let has_index =
        own.options.choice("postgis_create_spatial_index", &[("", true), ("GiST", true), ("none", false)])?;
    writing
        .settings
        .set("SPATIAL_INDEX", (!(own.options.flag("postgis_create_gist_index", true)? && has_index)).then_some("no"));
    let srid = own.options.number("postgis_srid")?.filter(|srid| *srid > 0);
    writing.node.set("crs", srid.map(|srid| format!("EPSG:{srid}")));
    Ok(())
}
