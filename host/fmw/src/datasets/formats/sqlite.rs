//! SQLite, with and without SpatiaLite's geometry.

use super::tables::{retype, set_operation, set_where};
use crate::datasets::feature_type::FeatureType;
use crate::datasets::format::{Format, Reading, Set, Side, Writing};
use crate::datasets::options::Options;
use crate::gap::Outcome;

pub(super) const FORMATS: &[Format] = &[
    Format {
        names: "SQLITE3 SQLITE",
        ours: "SQLITE3",
        reader: Some(Side { no_effect: "SUPPORT_INTERNATIONALIZATION", only: "READ_ROW_ID=no", translate: read_plain }),
        writer: Some(Side {
            no_effect: "SUPPORT_INTERNATIONALIZATION TRANSACTION_INTERVAL TRANSACTION_SIZE",
            only: "ENCODING=utf-8|system WRITER_MODE=INSERT INIT_TABLES=FIRSTFEATURE START_TRANSACTION=0 \
                sqlite3_table_writer_mode=INHERIT_FROM_WRITER|INSERT sqlite3_truncate_table=no",
            translate: write_plain,
        }),
    },
    Format {
        names: "SPATIALITE SPATIALITE_NATIVE",
        ours: "SPATIALITE",
        reader: Some(Side {
            no_effect: "SUPPORT_INTERNATIONALIZATION",
            only: "READ_ROW_ID=no IGNORE_METADATA_TABLES=yes",
            translate: read_spatial,
        }),
        writer: Some(Side {
            no_effect: "SUPPORT_INTERNATIONALIZATION TRANSACTION_INTERVAL TRANSACTION_SIZE COMPRESS_GEOMETRY GENERIC_GEOMETRY \
                CREATE_SPATIAL_INDEX spatialite_compress_geometry spatialite_create_spatial_index",
            only: "ENCODING=utf-8|system",
            translate: write_spatial,
        }),
    },
];

fn spell_values(options: &Options<'_>, reading: &mut Reading) -> Outcome<()> {
    reading.attributes.set("key", "plain");
    reading.attributes.set("yes_no", options.flag("READ_BOOLEANS_AS_YES_NO", false)?.then_some(true));
    reading.attributes.set("nulls", (!options.flag("READ_NULLS", true)?).then_some("missing"));
    Ok(())
}

fn read_plain(options: &Options<'_>, own: &FeatureType<'_>, reading: &mut Reading) -> Outcome<()> {
    reading.has_own_sql = true;
    spell_values(options, reading)?;
    set_where(["sqlite3_where_clause", "sqlite_where_clause"].map(|name| own.options.raw(name)), options, reading)
}

fn read_spatial(options: &Options<'_>, own: &FeatureType<'_>, reading: &mut Reading) -> Outcome<()> {
    spell_values(options, reading)?;
    let clause = own.options.raw("spatialite_where_clause");
    if clause.to_lowercase().contains("like") {
        return Err(options.gap("LIKE, which ignores letter case in SQLite"));
    }
    set_where(["", clause], options, reading)
}

/// `drops` if the feature type asks for its table to be made anew.
fn write_table(options: &Options<'_>, own: &FeatureType<'_>, writing: &mut Writing, drops: bool) -> Outcome<()> {
    let is_new = options.flag("OVERWRITE_FILE", false)? | options.flag("OVERWRITE_DATASET", false)?;
    let can_append = writing.node.get("format").is_some_and(|format| format == "SQLITE3");
    set_operation(own, writing, is_new, can_append)?;
    if drops && !is_new {
        writing.node.set("mode", "replace");
    }
    writing.node.set("fit", "uncut");
    retype(own, writing, |column| (column.base() == "integer").then_some("int64"));
    writing.accepts = "db_type sqlite3_type spatialite_type";
    Ok(())
}

fn write_plain(options: &Options<'_>, own: &FeatureType<'_>, writing: &mut Writing) -> Outcome<()> {
    write_table(options, own, writing, own.options.flag("sqlite3_drop_table", false)?)?;
    writing.layer.set("geometry", vec!["no_geom"]);
    if own.options.raw("fme_table_handling") != "USE_EXISTING" {
        if own.columns.iter().filter(|column| column.index() == "PrimaryKey").count() > 1 {
            return Err(options.gap("a primary key of several columns"));
        }
        let table = if own.fan_out.is_empty() { format!("{}.", own.name) } else { String::new() };
        let unique = own.columns.iter().filter(|column| column.index() == "Unique");
        writing.lists.extend(unique.map(|column| ("UNIQUE", format!("{table}{}", column.name))));
        let key = own.columns.iter().find(|column| column.index() == "PrimaryKey");
        writing.layer.set("primary_key", key.map(|column| column.name.clone()));
    }
    Ok(())
}

fn write_spatial(options: &Options<'_>, own: &FeatureType<'_>, writing: &mut Writing) -> Outcome<()> {
    let usual = options.flag("OVERWRITE_TABLES", false)?;
    let choices = [("", usual), ("Inherit_From_Writer", usual), ("yes", true), ("no", false)];
    write_table(options, own, writing, own.options.choice("spatialite_overwrite_tables", &choices)?)?;
    if let Some(column) = own.columns.iter().find(|column| !["", "Indexed"].contains(&column.index())) {
        return Err(options.gap("a unique column").with(&column.name));
    }
    writing.settings.set("LAYER_OPTIONS", "LAUNDER=NO");
    Ok(())
}
