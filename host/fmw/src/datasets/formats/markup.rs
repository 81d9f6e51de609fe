//! KML and GML, as far as their features are flat.

use serde_json::json;

use super::tables::leave_out;
use crate::datasets::feature_type::FeatureType;
use crate::datasets::format::{Format, Reading, Set, Side, Writing};
use crate::datasets::options::Options;
use crate::gap::Outcome;

/// FME makes features of these elements of KML too.
const ELEMENTS: &str = "Document Folder Placemark Style StyleMap NetworkLink NetworkLinkControl GroundOverlay ScreenOverlay \
    PhotoOverlay Schema Tour";

pub(super) const FORMATS: &[Format] = &[
    Format {
        names: "OGCKML",
        ours: "OGCKML",
        reader: Some(Side {
            no_effect: "KML21_LOG_VERBOSE KML21_RASTER_READ_MODE KML21_FAIL_ON_NETWORK_ERROR KML21_DELETE_DOWNLOADED_FILES \
                KML21_TRAVERSE_NETWORKLINKS KML21_MAX_NETWORKLINK_TRAVERSAL_DEPTH KML21_MOVE_TO_KML_WORLD_COORDSYS \
                KML21_APPLY_MODEL_TRANSFORMS",
            only: "KML21_SCAN_SCHEMA=yes",
            translate: read_kml,
        }),
        writer: Some(Side {
            // These concern rasters, models, and how a viewer shows the attributes.
            no_effect: "ATTR_IN_DESCRIPTION HTML_DESCRIPTIONS DETECT_RASTERS RASTER_MODE RASTER_FORMAT TEXTURE_FORMAT COPY_ICON \
                LOG_VERBOSE MOVE_TO_KML_LOCAL_COORDSYS WRITE_TEXTURES_TXT_FILE WRITE_3D_GEOM_AS_POLYGONS",
            only: "DOCUMENT_VISIBILITY=yes EXEC_GO_PIPELINE=no EXEC_PO_PIPELINE=no OUTPUT_SCHEMA=yes ORIENTATION=none \
                AUTO_CREATE_NETWORK_LINKS=no OMIT_DOCUMENT_ELEMENT=no REGIONATE_DATA=no CREATE_EMPTY_FOLDERS=no \
                KML21_FANOUT_TYPE=folder KML21_CREATE_FOLDER_FOR_FEATURE_TYPE=yes",
            translate: write_kml,
        }),
    },
    Format {
        names: "GML",
        ours: "GML",
        reader: Some(Side {
            no_effect: "CACHE_XSD CONTINUE_ON_GEOM_ERROR EXPLORE_XSD_VALUES ENFORCE_PATH_CONTINUITY_BY \
                REPROJECT_DISPARATE_CRS_IN_MULTIPLE_GEOMETRIES XML_FRAGMENTS_AS_DOCUMENTS",
            only: "IGNORE_APPLICATON_SCHEMA=no VALIDATE_DATASET=no FEATURE_TYPES_SCHEMA_MODE=XML_SCHEMA \
                SKIP_SCHEMA_LOCATION_IN_DATASET=no MAP_EMBEDDED_OBJECTS_AS=ATTRIBUTES MAP_PREDEFINED_GML_PROPERTIES=no \
                MAP_GEOMETRY_COLUMNS=yes MAP_ALL_SUBSTITUTABLE_PROPERTIES=yes MAP_COMPLEX_PROPERTIES_AS=NestedAttributes \
                ADD_GEOMETRIES_AS_XML_FRAGMENTS=no FLATTEN_XML_FRAGMENTS=no USE_OLD_READER=no PROCESS_XLINK_GEOMETRIES=no \
                DISABLE_AUTOMATIC_READER_TYPE_SELECTION=no DISABLE_XML_NAMESPACE_PROCESSING=no \
                MULTI_VALUE_SIMPLE_PROPERTIES_AS_CSV=no MAP_COVERAGES_AS_FEATURE_TYPES=no",
            translate: read_gml,
        }),
        writer: Some(Side {
            no_effect: "PRETTY_PRINT INDENT_SIZE REPLACE_TABS_WITH_SPACES TEXT_INDENT PREFER_POLYGON_OVER_SURFACE \
                FME_PATHS_OPTIONS_FOR_GML_RINGS",
            only: "WRITE_ALL_FEATURE_TYPE_DEFNS=no DOCUMENTS_TO_WRITE=BOTH SUPPRESS_XSI_SCHEMALOCATION=no OUTPUT_ENCODING=utf-8 \
                USE_STYLESHEET_RESULT_AS_DATASET=no VALIDATE_OUTPUT_DATASET=no GENERATE_GEOMETRY_IDS=no",
            translate: write_gml,
        }),
    },
];

fn read_kml(options: &Options<'_>, own: &FeatureType<'_>, reading: &mut Reading) -> Outcome<()> {
    if own.name.is_empty() {
        let own_columns =
            "id Name description timestamp begin end altitudeMode tessellate extrude visibility drawOrder icon";
        reading.attributes.set("without", Vec::from_iter(own_columns.split(' ')));
    } else if own.is_merging || ELEMENTS.split_whitespace().any(|element| element == own.name) {
        return Err(options.gap("features for KML's own elements"));
    } else {
        reading.attributes.set("rename", json!({ "Name": "kml_name", "description": "kml_description" }));
        reading.selects = true;
    }
    reading.provides = "kml_name kml_description";
    Ok(())
}

fn write_kml(_: &Options<'_>, _: &FeatureType<'_>, writing: &mut Writing) -> Outcome<()> {
    writing.node.set("mode", "replace");
    writing.node.set("fit", "uncut");
    writing.settings.set("ROUND_NUMBERS", "yes");
    writing.settings.set("TRIM_TEXT", "yes");
    writing.layer.set("geometry", Vec::<String>::new());
    writing.accepts = "kml_type";
    Ok(())
}

fn read_gml(options: &Options<'_>, own: &FeatureType<'_>, reading: &mut Reading) -> Outcome<()> {
    if let Some(column) = own.columns.iter().find(|column| column.name.contains(['.', '{'])) {
        return Err(options.gap("attributes from nested elements").with(&column.name));
    }
    reading.provides = "gml_id";
    Ok(())
}

fn write_gml(options: &Options<'_>, own: &FeatureType<'_>, writing: &mut Writing) -> Outcome<()> {
    let version = options.choice("PROFILE", &[("", "GML3"), ("3.1.1", "GML3"), ("3.2.1", "GML3.2")])?;
    let mut own_options = format!("FORMAT={version}");
    for (option, key) in [("TARGET_NS_PREFIX", "PREFIX"), ("TARGET_NS_URI", "TARGET_NAMESPACE")] {
        match options.fixed(option)?.as_str() {
            "" => {}
            value if value.contains(';') => return Err(options.refused(option)),
            value => own_options += &format!(";{key}={value}"),
        }
    }
    writing.node.set("mode", "replace");
    writing.node.set("fit", "uncut");
    writing.settings.set("DATASET_OPTIONS", own_options);
    writing.settings.set("ROUND_NUMBERS", "yes");
    writing.settings.set("TRIM_TEXT", "yes");
    writing.layer.set("geometry", Vec::<String>::new());
    leave_out(own, writing, |column| column.base() == "geometry");
    writing.accepts = "xml_type gml_parent_id gml_parent_property";
    Ok(())
}
