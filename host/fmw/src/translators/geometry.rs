//! Transformers that work on geometry.

mod combining;
mod crs;
mod making;
mod measuring;
mod relating;
mod reshaping;
mod sorting;

use serde_json::Value;

use crate::gap::Outcome;
use crate::node::Node;
use crate::translator::{Translation, Translator};

/// What concerns only rasters, point clouds, text and solids, which no feature here is.
const FOR_RASTERS: &[&str] = &[
    "INTERPOLATION_TYPE",
    "INTERPOLATION_TYPE_NAME",
    "RASTER_CELL_SIZE",
    "RASTER_CELL_SIZE_LOOKUP",
    "RASTER_TOLERANCE",
    "RASTER_CELL_MODE",
    "RASTER_SCALING",
    "ADD_NODATA",
    "PRESERVE_RASTER_EXTENTS",
    "PRESERVE_CLIPPEE_EXTENTS",
    "COMPONENTS_TO_OFFSET",
    "COMPONENTS_TO_SCALE",
    "TEXT_LOC_ONLY",
    "SPHERE_DIVISIONS",
];

const fn of(
    fme_type: &'static str,
    versions: std::ops::RangeInclusive<u32>,
    translate: fn(&Node<'_>) -> Outcome<Translation>,
) -> Translator {
    Translator { fme_type, versions, editor_only: FOR_RASTERS, translate }
}

pub(super) const TRANSLATORS: &[Translator] = &[
    of("2DBoxReplacer", 1..=4, making::box_replacer),
    of("2DForcer", 0..=1, reshaping::two_d_forcer),
    of("2DPointAdder", 1..=2, making::point_adder),
    of("2DPointReplacer", 1..=2, making::point_replacer),
    of("3DForcer", 1..=3, reshaping::three_d_forcer),
    of("3DPointAdder", 1..=2, making::point_adder),
    of("3DPointReplacer", 1..=2, making::point_replacer),
    of("AreaCalculator", 0..=6, measuring::area_calculator),
    of("BoundingBoxAccumulator", 3..=7, combining::bounding_box_accumulator),
    of("BoundingBoxReplacer", 3..=7, making::bounding_box_replacer),
    of("BoundsExtractor", 1..=3, measuring::bounds_extractor),
    of("Bufferer", 10..=18, reshaping::bufferer),
    of("CenterPointExtractor", 0..=3, measuring::center_point_extractor),
    of("CenterPointReplacer", 0..=4, making::center_point_replacer),
    of("Clipper", 8..=17, relating::clipper),
    of("CoordinateExtractor", 1..=6, measuring::coordinate_extractor),
    of("CoordinateRounder", 1..=4, reshaping::coordinate_rounder),
    of("CoordinateSwapper", 0..=1, reshaping::coordinate_swapper),
    of("CoordinateSystemRemover", 0..=1, crs::remover),
    of("CoordinateSystemSetter", 0..=1, crs::setter),
    of("CsmapReprojector", 1..=5, crs::csmap_reprojector),
    of("Deaggregator", 7..=13, reshaping::deaggregator),
    of("Dissolver", 10..=19, combining::dissolver),
    of("Generalizer", 1..=5, reshaping::generalizer),
    of("GeometryExtractor", 1..=18, measuring::geometry_extractor),
    of("GeometryFilter", 3..=7, sorting::geometry_filter_by_type),
    of("GeometryFilter", 8..=9, sorting::geometry_filter),
    of("GeometryRemover", 0..=1, making::geometry_remover),
    of("GeometryReplacer", 1..=11, making::geometry_replacer),
    of("GeometryValidator", 6..=9, sorting::geometry_validator),
    of("LengthCalculator", 0..=2, measuring::length_calculator),
    of("LineBuilder", 4..=8, combining::line_builder),
    of("LineCloser", 2..=4, reshaping::line_closer),
    of("LineCombiner", 9..=13, combining::line_combiner),
    of("MeasureRemover", 0..=1, reshaping::measure_remover),
    of("NeighborFinder", 12..=20, relating::neighbor_finder),
    of("Offsetter", 0..=2, reshaping::offsetter),
    of("PointConnector", 3..=5, combining::line_builder),
    of("PointOnAreaOverlayer", 6..=11, relating::point_on_area_overlayer),
    of("Reprojector", 2..=7, crs::reprojector),
    of("Rotator", 0..=2, reshaping::rotator),
    of("Scaler", 2..=5, reshaping::scaler),
    of("Snapper", 4..=11, combining::snapper),
    of("SpatialFilter", 7..=15, relating::spatial_filter),
    of("SpatialRelator", 7..=12, relating::spatial_relator),
    of("VertexCreator", 0..=7, making::vertex_creator),
];

/// A number for each feature. Null if it is empty.
fn number(node: &Node<'_>, name: &str) -> Outcome<Value> {
    match node.raw(name) {
        "" => Ok(Value::Null),
        encoded => crate::values::arithmetic(encoded, node.macros),
    }
}

fn required_number(node: &Node<'_>, name: &str) -> Outcome<Value> {
    Some(number(node, name)?).filter(|value| !value.is_null()).ok_or_else(|| node.gap(format!("no value for {name}")))
}

fn is_attribute(text: &str) -> bool {
    text.strip_prefix("@Value(").and_then(|rest| rest.strip_suffix(')')).is_some_and(|name| !name.contains(['(', ')']))
}

/// The name of an attribute to set. Empty text stands for none, where null would leave the default.
fn name_or_none(node: &Node<'_>, name: &str) -> Outcome<Value> {
    Ok(Some(node.text(name)?).filter(|value| !value.is_null()).unwrap_or_else(|| "".into()))
}

/// A choice that versions keep under different names, or under several at once as a label and a code. `None` if none
/// has a value.
fn either<T: Clone + PartialEq>(node: &Node<'_>, names: &[&str], choices: &[(&str, T)]) -> Outcome<Option<T>> {
    let mut meaning = None;
    for name in names {
        if let Some(found) = super::groups::shared::mirrored(node, name, choices)?
            && *meaning.get_or_insert_with(|| found.clone()) != found
        {
            return Err(node.gap(format!("two values of {name}")));
        }
    }
    Ok(meaning)
}

/// Each of these parameters, and its code, must be absent or have one of the values.
fn only(node: &Node<'_>, names: &[&str], values: &[&str]) -> Outcome<()> {
    either(node, names, &Vec::from_iter(values.iter().map(|value| (*value, ())))).map(drop)
}
