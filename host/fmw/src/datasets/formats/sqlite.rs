//! SQLite, with and without SpatiaLite's geometry.

use super::tables::{retype, set_operation, set_where};
use crate::datasets::feature_type::FeatureType;
use crate::datasets::format::{Format, Reading, Set, Side, Writing};
use crate::datasets::options::Options;
use crate::gap::Outcome;

pub(super) const FORMATS: &[Format] = &[Format {
    names: "SQLITE3 SQLITE SQLITE3FDO SPATIALITE SPATIALITE_NATIVE",
    ours: "SPATIALITE",
    reader: Some(Side {
        no_effect: "SUPPORT_INTERNATIONALIZATION",
        only: "READ_ROW_ID=no IGNORE_METADATA_TABLES=yes",
        translate: read,
    }),
    writer: Some(Side {
        no_effect: "SUPPORT_INTERNATIONALIZATION TRANSACTION_INTERVAL TRANSACTION_SIZE COMPRESS_GEOMETRY CREATE_SPATIAL_INDEX \
            GENERIC_GEOMETRY spatialite_compress_geometry spatialite_create_spatial_index",
        only: "ENCODING=utf-8|system WRITER_MODE=INSERT INIT_TABLES=FIRSTFEATURE START_TRANSACTION=0 \
            sqlite3_table_writer_mode=INHERIT_FROM_WRITER|INSERT sqlite3_truncate_table=no",
        translate: write,
    }),
}];

fn is_plain(options: &Options<'_>) -> bool {
    !options.owner().starts_with("SPATIALITE")
}

fn read(options: &Options<'_>, own: &FeatureType<'_>, reading: &mut Reading) -> Outcome<()> {
    if options.owner().starts_with("SQLITE3FDO") {
        return Err(options.gap("FDO's geometry"));
    }
    reading.attributes.set("key", "plain");
    reading.attributes.set("yes_no", options.flag("READ_BOOLEANS_AS_YES_NO", false)?.then_some(true));
    reading.attributes.set("nulls", (!options.flag("READ_NULLS", true)?).then_some("missing"));
    reading.settings.set("OPEN_OPTIONS", is_plain(options).then_some("LIST_ALL_TABLES=YES"));
    let clauses =
        ["sqlite3_where_clause", "sqlite_where_clause", "spatialite_where_clause"].map(|name| own.options.raw(name));
    let clause = clauses.into_iter().find(|clause| !clause.is_empty()).unwrap_or_default();
    if clause.to_lowercase().contains("like") {
        return Err(options.gap("LIKE, which ignores letter case in SQLite"));
    }
    set_where(["", clause], options, reading)
}

fn write(options: &Options<'_>, own: &FeatureType<'_>, writing: &mut Writing) -> Outcome<()> {
    if options.owner().starts_with("SQLITE3FDO") {
        return Err(options.gap("FDO's geometry"));
    }
    let is_new = options.flag("OVERWRITE_FILE", false)? | options.flag("OVERWRITE_DATASET", false)?;
    set_operation(own, writing, is_new, false)?;
    let usual = options.flag("OVERWRITE_TABLES", false)?;
    let overwrites = own.options.choice(
        "spatialite_overwrite_tables",
        &[("", usual), ("Inherit_From_Writer", usual), ("yes", true), ("no", false)],
    )?;
    if (own.options.flag("sqlite3_drop_table", false)? || overwrites) && !is_new {
        writing.node.set("mode", "replace");
    }
    if let Some(column) = own.columns.iter().find(|column| !["", "Indexed"].contains(&column.index())) {
        return Err(options.gap("a unique column").with(&column.name));
    }
    writing.node.set("fit", "uncut");
    retype(own, writing, |column| (column.base() == "integer").then_some("int64"));
    if is_plain(options) {
        writing.layer.set("geometry", vec!["no_geom"]);
        writing.settings.set("DATASET_OPTIONS", "SPATIALITE=NO;METADATA=NO");
    }
    writing.settings.set("LAYER_OPTIONS", "LAUNDER=NO");
    writing.accepts = "db_type sqlite3_type spatialite_type";
    Ok(())
}
