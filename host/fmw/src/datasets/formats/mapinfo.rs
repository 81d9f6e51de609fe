//! MapInfo's TAB and MIF files. Their pens, brushes and symbols are neither read nor written.

use super::tables::encoding;
use crate::datasets::feature_type::FeatureType;
use crate::datasets::format::{Format, Reading, Set, Side, Writing};
use crate::datasets::options::Options;
use crate::gap::Outcome;

const READER: Side<Reading> = Side {
    no_effect: "MITAB_FULL_ENHANCED_GEOMETRY _MITAB_FULL_ENHANCED_GEOMETRY ENABLE_REPROJECTABLE_ATTRS",
    only: "",
    translate: read,
};

const WRITER: Side<Writing> = Side {
    // The file says which encoding it has.
    no_effect: "VERSION BUILD_OPTIMAL_SPATIAL_INDEX ENCODING MAP_LARGEINT_TO_DECIMAL WRITE_REGION_CENTROIDS \
        TWO_POINT_LINE_AS_POLYLINE",
    only: "STROKE_ARCS=no USE_SOURCE_BOUNDING_BOX=no _USE_SOURCE_BOUNDING_BOX=no",
    translate: write,
};

pub(super) const FORMATS: &[Format] = &[
    Format { names: "MITAB MAPINFO", ours: "MAPINFO", reader: Some(READER), writer: Some(WRITER) },
    Format { names: "MIF", ours: "MIF", reader: Some(READER), writer: Some(WRITER) },
];

fn read(options: &Options<'_>, _: &FeatureType<'_>, reading: &mut Reading) -> Outcome<()> {
    reading.settings.set("ENCODING", encoding(options, "ENCODING")?);
    reading.attributes.set("key", "dropped");
    Ok(())
}

fn write(options: &Options<'_>, _: &FeatureType<'_>, writing: &mut Writing) -> Outcome<()> {
    // It is made of MIF_MINX and its like, which are checked instead.
    options.raw("BOUNDS");
    writing.node.set("mode", "replace");
    writing.node.set("folder", true);
    writing.settings.set("ROUND_NUMBERS", "yes");
    writing.layer.set("geometry", Vec::<String>::new());
    (writing.is_shareable, writing.accepts) = (true, "mapinfo_type mif_type");
    Ok(())
}
