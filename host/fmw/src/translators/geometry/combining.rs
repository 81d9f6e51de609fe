//! Transformers that make features of several, or fit them together.

use serde_json::{Value, json};

use super::{either, only};
use crate::gap::Outcome;
use crate::node::Node;
use crate::translator::Translation;
use crate::translators::groups::shared::{
    accumulation, group_by, groups, keeps_order_across_ports, list, listed, switch,
};

/// The settings that say what a result keeps of its features. `parameter` is the name of the accumulation mode.
fn summary(node: &Node<'_>, parameter: &str, group_by: Value) -> Outcome<Value> {
    let accumulation = accumulation(node, parameter)?.ok_or_else(|| node.gap(format!("no value for {parameter}")))?;
    let list = list(node)?;
    Ok(json!({
        "group_by": group_by, "accumulation": accumulation,
        "list": list.name, "list_attributes": list.attributes,
    }))
}

pub(super) fn dissolver(node: &Node<'_>) -> Outcome<Translation> {
    let given = [node.fixed("CLEANING_TOLERANCE")?, node.fixed("CLEANING_TOLERANCE_LOOKUP")?];
    let tolerance = given.iter().find_map(|text| text.trim().parse::<f64>().ok());
    if tolerance.is_none() {
        only(node, &["CLEANING_TOLERANCE"], &["Automatic", "Auto", "None"])?;
    }
    only(node, &["CONNECT_Z_MODE"], &["First Wins"])?;
    only(node, &["DEAGGREGATE_INPUT"], &["yes", "Deaggregate"])?;
    only(node, &["NO_OVRLP"], &["no"])?;
    let mut settings = summary(node, "ACCUM_INPUT_ATTRS", group_by(node)?)?;
    settings["tolerance"] = json!(tolerance);
    settings["count_attribute"] = node.text("DIS_ATTR")?;
    (settings["sum"], settings["average"]) = (listed(node.attributes("SUM")?), listed(node.attributes("AV")?));
    Ok(Translation::new("Dissolver", settings))
}

pub(super) fn bounding_box_accumulator(node: &Node<'_>) -> Outcome<Translation> {
    only(node, &["TOPFER_INDEX"], &["no"])?;
    Ok(Translation::new("BoundingBoxAccumulator", summary(node, "ACCUM_ATTRS", group_by(node)?)?))
}

pub(super) fn line_builder(node: &Node<'_>) -> Outcome<Translation> {
    let (attributes, is_consecutive) = match (groups(node)?, node.attributes("BREAKATTR")?) {
        (groups, breaks) if breaks.is_empty() => groups,
        ((attributes, _), breaks) if attributes.is_empty() => (breaks, true),
        _ => return Err(node.gap("both groups and break attributes")),
    };
    let mut settings = summary(node, "ACCUM_INPUT_ATTRS", listed(attributes))?;
    settings["consecutive_groups"] = json!(is_consecutive.then_some(true));
    settings["remove_duplicates"] = json!(switch(node, "REMOVE_DUPLICATES")?.filter(|removes| *removes));
    Ok(Translation::new("LineBuilder", settings))
}

pub(super) fn line_combiner(node: &Node<'_>) -> Outcome<Translation> {
    only(node, &["TOPOLOGY", "NODED"], &["End Noded"])?;
    only(node, &["BREAK", "LINES_AS_SEGMENTS"], &["no"])?;
    only(node, &["CLOSE"], &["yes"])?;
    only(node, &["CONNECT_Z_MODE"], &["First Wins"])?;
    only(node, &["DEAGGREGATE_GEOMETRY"], &["Deaggregate"])?;
    let (mut attributes, is_consecutive) = groups(node)?;
    if is_consecutive {
        return Err(node.gap("groups that end when the group changes"));
    }
    let mut combine_on = node.attributes("BREAK_CONNECTION_ATTRIBUTES")?;
    let sees_others = either(
        node,
        &["JUNCTIONS_IGNORE_ATTRIBUTES", "BREAK_CONNECTION_ACROSS_SETS"],
        &[("yes", true), ("no", false)],
    )?;
    if sees_others == Some(false) {
        attributes.append(&mut combine_on);
    }
    let mut settings = summary(node, "ACCUM_ATTRS", listed(attributes))?;
    settings["combine_on"] = listed(combine_on);
    settings["keep_direction"] = json!(switch(node, "PRESERVE")?);
    settings["match_heights"] = json!(switch(node, "CONSIDER_NODE_ELEVATION")?);
    Ok(Translation::new("LineCombiner", settings))
}

pub(super) fn snapper(node: &Node<'_>) -> Outcome<Translation> {
    only(node, &["SNAPTYPE", "SNAPTYPE_PARAM"], &["End Point Snapping", "END_NODE"])?;
    only(node, &["EXTEND_LINES"], &["Never"])?;
    only(node, &["SAVE_SHORT_LINES"], &["no"])?;
    keeps_order_across_ports(node)?;
    Ok(Translation::new("Snapper", json!({ "tolerance": node.text("TOLERANCE")?, "group_by": group_by(node)? })))
}
