//! Shapefiles, in FME's three generations.

use super::tables::{encoding, retype};
use crate::datasets::feature_type::FeatureType;
use crate::datasets::format::{Format, Reading, Set, Side, Writing};
use crate::datasets::options::Options;
use crate::gap::Outcome;

const READER: Side<Reading> = Side {
    no_effect: "NUMERIC_TYPE_ATTRIBUTE_HANDLING USE_STRING_FOR_NUMERIC_STORAGE ALLOW_MISMATCHED_SHZ_BASENAME \
        CHECK_NUMERIC_FIELDS DONUT_DETECTION SIMPLE_DONUT_GEOMETRY",
    only: "MEASURES_AS_Z=no REPORT_BAD_GEOMETRY=no DISSOLVE_HOLES=no UPPER_CASE_ATTR_NAMES=no SET_GEOMETRY_LABEL=no \
        READ_NUMERIC_PADDING_AS=zero",
    translate: read,
};

pub(super) const FORMATS: &[Format] = &[Format {
    names: "SHAPEFILE ESRISHAPE SHAPE",
    ours: "SHAPEFILE",
    reader: Some(READER),
    writer: Some(Side {
        // The text is the same in any encoding, and ours says in the .cpg that it is UTF-8.
        no_effect: "ENCODING STRICT_COMPATIBILITY ENFORCE_ATTRIBUTE_LIMIT REQUIRE_FIRST_ATTRNAME_ALPHA \
                PERMIT_NONASCII_FIRST_ATTRNAME SURFACE_SOLID_STORAGE DATASET_SPLITTING WRITE_SPATIAL_INDEX SPATIAL_INDEXES",
        only: "MEASURES_AS_Z=no UPPER_CASE_ATTR_NAMES=no PRESERVE_RING_VERTEX_ORDER=no COMPRESSED_SHAPE_FILE=no \
                COMPRESSED_FILE=no DATETIME_STORAGE=TIMESTAMP_STRING",
        translate: write,
    }),
}];

fn read(options: &Options<'_>, _: &FeatureType<'_>, reading: &mut Reading) -> Outcome<()> {
    reading.settings.set("ENCODING", encoding(options, "ENCODING")?);
    reading.settings.set("TRIM_LEADING_BLANKS", (!options.flag("TRIM_PRECEDING_SPACES", true)?).then_some("no"));
    let blanks = [("", "empty"), ("MISSING", "missing"), ("NULL", "null")];
    reading.attributes.set("nulls", options.choice("READ_BLANK_AS", &blanks)?);
    Ok(())
}

fn write(options: &Options<'_>, own: &FeatureType<'_>, writing: &mut Writing) -> Outcome<()> {
    writing.node.set("mode", "replace");
    writing.node.set("folder", true);
    retype(own, writing, |column| ["datetime", "time"].contains(&column.base().as_str()).then_some("text"));
    let choices = |usual| {
        [("", usual), ("auto", None), ("2d", Some([false; 2])), ("2dm", Some([false, true])), ("3dm", Some([true; 2]))]
    };
    let usual = own.options.choice("DIMENSION", &choices(options.choice("DIMENSION", &choices(None))?))?;
    if let Some([z, m]) = own.options.choice("shape_dimension", &choices(usual))? {
        writing.layer.set("z", z);
        writing.layer.set("m", m);
    }
    writing.layer.set("multi", own.geometries.iter().any(|own| own.contains("multipoint")).then_some(true));
    (writing.is_shareable, writing.accepts) = (true, "shapefile_type shape_type");
    Ok(())
}
