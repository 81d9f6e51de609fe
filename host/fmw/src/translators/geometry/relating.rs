//! Transformers that compare the features of two inputs.

use serde_json::{Value, json};

use super::{either, only};
use crate::gap::Outcome;
use crate::node::Node;
use crate::translator::Translation;
use crate::translators::groups::shared::{group_by, keeps_order_across_ports, list, list_in, merging, switch};

/// A promise that one input comes first lets FME start early. Where it is kept, the result is the same.
fn promised_order(node: &Node<'_>, name: &str) -> Outcome<()> {
    switch(node, name).map(drop)
}

/// The settings for Group By and for merging attributes, which `check_box` switches on. The words are what the dialog
/// calls the two sides.
fn joining(node: &Node<'_>, check_box: &str, original: &[&str], incoming: &[&str], prefix: &str) -> Outcome<Value> {
    let (mut settings, merging) = (json!({ "group_by": group_by(node)? }), merging(node, original, incoming, prefix)?);
    // Versions that have a mere heading or nothing in place of the check box always merge.
    if node.raw(check_box).starts_with("FME_DISCLOSURE") || switch(node, check_box)? != Some(false) {
        settings["merge"] = merging.merge.into();
        (settings["conflict"], settings["prefix"]) = (merging.conflict.into(), merging.prefix);
    }
    Ok(settings)
}

fn predicates(node: &Node<'_>) -> Outcome<Value> {
    const KNOWN: [&str; 8] =
        ["intersects", "equals", "disjoint", "touches", "crosses", "within", "overlaps", "contains"];
    only(node, &["AGGREGATE_HANDLING"], &["yes"])?;
    only(node, &["CURVE_BOUNDARY_RULE", "CURVE_BOUNDARY_RULE_PARAM"], &["Default Rule", "ENDPOINTS_MOD2"])?;
    let names = Vec::from_iter(node.fixed("PREDICATES")?.split_whitespace().map(str::to_lowercase));
    match names.iter().find(|name| !KNOWN.contains(&name.as_str())) {
        Some(name) => Err(node.gap("this predicate").with(name)),
        None if names.is_empty() => Err(node.gap("no value for PREDICATES")),
        None => Ok(names.into()),
    }
}

pub(super) fn spatial_filter(node: &Node<'_>) -> Outcome<Translation> {
    only(node, &["USE_BOUNDING_BOX", "BOUNDING_BOX"], &["no"])?;
    keeps_order_across_ports(node)?;
    let filters = [
        ("Multiple Filters", false),
        ("Filters First", false),
        ("BASES_FIRST", false),
        ("yes", false),
        ("Single Filter", true),
        ("no", true),
    ];
    let criteria =
        [("Pass Against One Filter", "one"), ("or", "one"), ("Pass Against All Filters", "all"), ("and", "all")];
    let mut settings = joining(node, "ATTR_ACCUM_GROUP", &["Candidate"], &["Filter"], "ATTR_PREFIX")?;
    settings["predicates"] = predicates(node)?;
    settings["pass"] = json!(either(node, &["PASS_CRITERIA", "BOOL_OP"], &criteria)?);
    settings["single_filter"] =
        json!(either(node, &["BASE_TYPE", "MULTI_BASE"], &filters)?.filter(|is_single| *is_single));
    settings["predicate_attribute"] = node.text("PREDATTR")?;
    Ok(Translation::new("SpatialFilter", settings))
}

pub(super) fn spatial_relator(node: &Node<'_>) -> Outcome<Translation> {
    only(node, &["CALC_CARD"], &["no"])?;
    let mut settings = joining(node, "MERGE_ATTR_GROUP", &["Requestor"], &["Supplier"], "ATTR_PREFIX")?;
    settings["predicates"] = predicates(node)?;
    settings["count_attribute"] = node.text("SUCCESS_ATTR")?;
    settings["ignore_nulls"] = json!(switch(node, "IGNORE_NULLS")?);
    let list = list(node)?;
    (settings["list"], settings["list_attributes"]) = match list.name {
        // With no attribute selected, the elements still tell the relations.
        Value::Null if switch(node, "GENERATE_LIST_GROUP")? == Some(true) => (node.text("LIST_NAME")?, json!([])),
        name => (name, list.attributes),
    };
    Ok(Translation::new("SpatialRelator", settings))
}

pub(super) fn point_on_area_overlayer(node: &Node<'_>) -> Outcome<Translation> {
    only(node, &["DEAGGREGATE_INPUT"], &["yes", "Deaggregate"])?;
    promised_order(node, "POLYS_FIRST")?;
    let mut settings = joining(node, "ATTR_ACCUM_GROUP", &[], &[], "INCOMING_PREFIX")?;
    let of_points = list_in(node, "ATTR_ACCUM_GROUP1", "LIST_NAME", "")?;
    let of_areas = list_in(node, "ATTR_ACCUM_GROUP_CANDIDATE", "CANDIDATE_LIST_NAME", "CANDIDATE_")?;
    (settings["point_list"], settings["point_list_attributes"]) = (of_points.name, of_points.attributes);
    (settings["area_list"], settings["area_list_attributes"]) = (of_areas.name, of_areas.attributes);
    (settings["count_attribute"], settings["deaggregate"]) = (node.text("OV_ATTR")?, true.into());
    Ok(Translation::new("PointOnAreaOverlayer", settings))
}

pub(super) fn clipper(node: &Node<'_>) -> Outcome<Translation> {
    only(node, &["BOUNDARY_CASES"], &["Treat as Inside", "Inside"])?;
    only(node, &["CLEANING_TOLERANCE"], &["Automatic", "Auto", "None"])?;
    only(node, &["OVERLAPPING_CLIPPERS"], &["CLIP_OUTSIDE"])?;
    only(node, &["CREATE_AGGREGATES"], &["yes"])?;
    only(node, &["LINES_AS_SEGMENTS", "GENERATE_LIST"], &["no"])?;
    only(node, &["VAL_SOURCE", "Z_VAL_SOURCE", "M_VAL_SOURCE"], &["Clippee Only", "Candidate"])?;
    only(node, &["CONNECT_Z_MODE"], &["First Wins"])?;
    only(
        node,
        &["MEASURE_TYPE", "MISSING_VAL_MODE", "MISSING_M_MODE"],
        &["Continuous", "Compute", "Linear", "Linear Interpolation"],
    )?;
    // The parts that it is about are of kinds that no geometry here has.
    only(node, &["INVALID_PARTS_HANDLING"], &["REJECT_PARTS", "REJECT_WHOLE"])?;
    promised_order(node, "CLIPPERS_FIRST")?;
    keeps_order_across_ports(node)?;
    let clippers = [
        ("Multiple Clippers", false),
        ("Clippers First", false),
        ("yes", false),
        ("Single Clipper", true),
        ("no", true),
    ];
    let heights =
        [("Linear", false), ("Linear Interpolation", false), ("Planar", true), ("Planar Interpolation", true)];
    let mut settings = joining(node, "ATTR_ACCUM_GROUP", &["Clippee", "Candidate"], &["Clipper"], "CLIPPER_PREFIX")?;
    settings["clipped_attribute"] = node.text("CLIPPED_ATTR")?;
    settings["single_clipper"] =
        json!(either(node, &["CLIP_TYPE", "MULTIPLE_CLIPPERS"], &clippers)?.filter(|is_single| *is_single));
    settings["planar_heights"] = json!(either(node, &["MISSING_Z_MODE"], &heights)?.filter(|is_planar| *is_planar));
    Ok(Translation::new("Clipper", settings).input("CLIPPEE", "Candidate"))
}

pub(super) fn neighbor_finder(node: &Node<'_>) -> Outcome<Translation> {
    only(node, &["INSERT_VERTEX", "GENERATE_LIST_GROUP"], &["no"])?;
    // These are for the vertex that is not inserted.
    node.inactive(&["MEASURES_FROM_CANDIDATE", "MEASURE_TYPE", "MEASURE_TYPE_LOOKUP"]);
    // Which it is shows in whether the port Base has a link.
    only(node, &["MODE", "HAS_BASE"], &["Bases and Candidates", "Candidates Only", "yes", "no"])?;
    promised_order(node, "CANDIDATES_FIRST")?;
    let polygons = [("Lines", true), ("Line", true), ("Areas", false), ("Area", false)];
    let mut settings = joining(node, "ATTR_ACCUM_GROUP", &["Base"], &["Candidate"], "INCOMING_PREFIX")?;
    settings["outlines_only"] = json!(either(node, &["TREAT_POLYGON", "TREAT_POLYGON_AS"], &polygons)?);
    (settings["max_distance"], settings["neighbors"]) = (node.text("MAX")?, node.text("K")?);
    if settings["neighbors"].is_null() {
        return Err(node.gap("any number of neighbors"));
    }
    Ok(Translation::new("NeighborFinder", settings))
}
