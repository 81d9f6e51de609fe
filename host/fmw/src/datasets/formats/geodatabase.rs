//! File Geodatabases, by FME's three readers and writers.

use super::tables::{leave_out, retype, set_operation, set_where};
use crate::datasets::feature_type::FeatureType;
use crate::datasets::format::{Format, Reading, Set, Side, Writing};
use crate::datasets::options::Options;
use crate::gap::Outcome;

pub(super) const FORMATS: &[Format] = &[Format {
    names: "FILEGDB OPENFILEGDB GEODATABASE_FILE",
    ours: "FILEGDB",
    reader: Some(Side {
        no_effect: "SIMPLE_DONUT_GEOMETRY CACHE_MULTIPATCH_TEXTURES",
        only: "REMOVE_FEATURE_DATASET=no|yes TRANSLATE_SPATIAL_DATA_ONLY=no RESOLVE_DOMAINS=no RESOLVE_SUBTYPE_NAMES=yes|no \
            IGNORE_NETWORK_INFO=yes IGNORE_RELATIONSHIP_INFO=yes SPLIT_COMPLEX_EDGES=no SPLIT_MULTI_PART_ANNOS=no \
            FEATURE_READ_MODE=Features SPLIT_COMPLEX_ANNOS=no CHECK_SIMPLE_GEOM=no MERGE_FEAT_LINKED_ANNOS=no \
            READ_THREE_POINT_ARCS=no ALIAS_MODE=none",
        translate: read,
    }),
    writer: Some(Side {
        no_effect: "ENABLE_LOAD_ONLY_MODE TRANSACTION_TYPE TRANSACTION_INTERVAL COMPRESS_AT_END ENABLE_FAST_DELETES GRID_1 \
            MAX_NUMBER_FAILED_FEATURES ANNOTATION_UNITS WRITE_NULLS FEATURE_DATASET_HANDLING",
        only: "SIMPLIFY_GEOM=no X_ORIGIN=0 Y_ORIGIN=0 XY_SCALE=0 Z_ORIGIN=0 Z_SCALE=0 HAS_Z_VALUES=auto_detect HAS_MEASURES=no \
            REQUESTED_GEODATABASE_VERSION=CURRENT DEFAULT_Z_VALUE=0 TRANSACTION=0 IGNORE_FAILED_FEATURE_ENTRY=no \
            DUMP_FAILED_FEATURES=no VALIDATE_FEATURES=no SIMPLIFY_NETWORK_FEATURES=no WRITE_UNZONED_UTC=no \
            PRESERVE_GLOBALID=no WRITER_MODE=INSERT GEODB_DROP_TABLE=no GEODB_TRUNCATE_TABLE=no GEODB_SHAPE_NAME=SHAPE \
            GEODB_SHAPE_ALIAS=SHAPE GEODB_CONFIG_KEYWORD=DEFAULTS GEODB_OBJECT_ID_NAME=OBJECTID \
            GEODB_OBJECT_ID_ALIAS=OBJECTID filegdb_config_keyword=DEFAULTS filegdb_m_tolerance=0.001 filegdb_z_tolerance=0.001 \
            filegdb_object_id_alias=OBJECTID filegdb_object_id_field=OBJECTID filegdb_shape_alias=SHAPE \
            filegdb_shape_field=SHAPE openfilegdb_config_keyword=DEFAULTS openfilegdb_m_tolerance=0.001 \
            openfilegdb_z_tolerance=0.001 openfilegdb_object_id_alias=OBJECTID openfilegdb_object_id_field=OBJECTID \
            openfilegdb_target_arcgis_version=ALL",
        translate: write,
    }),
}];

fn read(options: &Options<'_>, own: &FeatureType<'_>, reading: &mut Reading) -> Outcome<()> {
    reading.attributes.set("key", "plain");
    reading.attributes.set("yes_no", options.flag("READ_BOOLEANS_AS_YES_NO", false)?.then_some(true));
    reading.attributes.set("nulls", (!options.flag("READ_NULLS", true)?).then_some("missing"));
    reading.attributes.set("bare_guids", options.flag("STRIP_GUID_GLOBALID_BRACES", false)?.then_some(true));
    let is_special =
        |kind: &&String| ["annotation", "relationship", "dimension", "raster"].iter().any(|own| kind.contains(own));
    if let Some(kind) = own.geometries.iter().find(is_special) {
        return Err(options.gap("this kind of table").with(kind));
    }
    // A feature dataset stands before the name of its feature class.
    reading.own.set("layer", own.name.rsplit_once('/').map(|(_, name)| name));
    let clauses = ["filegdb_where_wwjd", "openfilegdb_where_clause", "geodb_feature_type_where_wwjd"]
        .map(|name| own.options.raw(name));
    let clause = clauses.into_iter().find(|clause| !clause.is_empty());
    set_where([options.raw("WHERE_WWJD"), clause.unwrap_or_default()], options, reading)
}

fn write(options: &Options<'_>, own: &FeatureType<'_>, writing: &mut Writing) -> Outcome<()> {
    set_operation(own, writing, options.flag("OVERWRITE_GEODB", false)?, false)?;
    if own.name.contains('/') {
        return Err(options.gap("a feature dataset").with(&own.name));
    }
    if let Some(column) = own.column_of("globalid") {
        return Err(options.gap("the type globalid").with(&column.name));
    }
    writing.settings.set("ROUND_NUMBERS", "yes");
    retype(own, writing, |column| match column.base().as_str() {
        "date" => Some("datetime"),
        "float" => Some("real32"),
        _ => None,
    });
    leave_out(own, writing, |column| column.name.eq_ignore_ascii_case("OBJECTID"));
    writing.accepts = "geodb_type filegdb_type openfilegdb_type";
    Ok(())
}
