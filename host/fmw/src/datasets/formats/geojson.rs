//! GeoJSON.

use super::tables::retype;
use crate::datasets::feature_type::FeatureType;
use crate::datasets::format::{Format, Reading, Set, Side, Writing};
use crate::datasets::options::Options;
use crate::gap::Outcome;

pub(super) const FORMATS: &[Format] = &[Format {
    names: "GEOJSON",
    ours: "GEOJSON",
    reader: Some(Side { no_effect: "", only: "", translate: read }),
    writer: Some(Side {
        no_effect: "PRETTY_PRINT INDENT_SIZE STRICT_SPEC",
        only: "WRITER_CHARSET=UTF-8 WRITE_BOM=no FILE_STRUCTURE=SINGLE_FEATURE_COLLECTION",
        translate: write,
    }),
}];

fn read(options: &Options<'_>, own: &FeatureType<'_>, reading: &mut Reading) -> Outcome<()> {
    let flattens = options.choice("FLATTEN_MODE", &[("", true), ("ALL_LEVELS", true), ("ONE_LEVEL", false)])?;
    reading.attributes.set("flatten", flattens.then_some(true));
    if !options.flag("USE_BASENAME_AS_DEFAULT_FEATURE_TYPE", true)? && own.name == "GeoJSON" {
        return Err(options.refused("USE_BASENAME_AS_DEFAULT_FEATURE_TYPE"));
    }
    reading.settings.set("INFER_TYPES", "no");
    Ok(())
}

fn write(options: &Options<'_>, own: &FeatureType<'_>, writing: &mut Writing) -> Outcome<()> {
    writing.node.set("mode", "replace");
    writing.node.set("fit", "uncut");
    writing.settings.set("KEEP_CRS", (!options.flag("WGS84_REPROJECTION", false)?).then_some("yes"));
    writing.settings.set("KEEP_WINDING", (!options.flag("COUNTER_CLOCKWISE_AREAS", false)?).then_some("yes"));
    // Its feature types take any geometry, whatever they declare.
    writing.layer.set("geometry", Vec::<String>::new());
    retype(own, writing, |column| (column.base() == "int").then_some("int64"));
    writing.settings.set(
        "DECIMALS",
        options.number("MAX_COORDINATE_PRECISION")?.filter(|most| *most <= 15).map(|most| most.to_string()),
    );
    (writing.holds_one_layer, writing.accepts) = (true, "json_type");
    Ok(())
}
