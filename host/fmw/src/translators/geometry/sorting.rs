//! Transformers that part features by their geometry.

use serde_json::{Value, json};

use crate::gap::Outcome;
use crate::node::Node;
use crate::translator::Translation;
use crate::translators::groups::shared::keeps_order_across_ports;

/// The kinds that FME has and no feature here is.
const ABSENT: &[&str] = &[
    "Text",
    "MultiText",
    "Ellipse",
    "Clothoid",
    "Raster",
    "PointCloud",
    "VoxelGrid",
    "Solid",
    "MultiSolid",
    "Instance",
    "GeometryInstance",
];

/// `kinds` are the names of FME's ports that we have, with ours.
fn filter(node: &Node<'_>, mut settings: Value, kinds: &[(&str, &str)]) -> Outcome<Translation> {
    let (mut translation, mut types) = (Translation::new("GeometryFilter", Value::Null), Vec::new());
    for port in node.outputs().iter().filter(|port| !port.starts_with('<')) {
        if let Some((_, ours)) = kinds.iter().find(|(own, _)| own.eq_ignore_ascii_case(port)) {
            types.push(*ours);
            translation = translation.output(port, ours);
        } else if ABSENT.iter().any(|own| own.eq_ignore_ascii_case(port)) {
            translation = translation.never(port);
        } else {
            return Err(node.gap("this kind of geometry").with(port));
        }
    }
    settings["types"] = json!(types);
    translation.settings = settings;
    Ok(translation)
}

/// These versions go by `fme_type`.
pub(super) fn geometry_filter_by_type(node: &Node<'_>) -> Outcome<Translation> {
    // The ports say the same, and no geometry here is an instance.
    node.inactive(&["GEOM_PORT_NAMES", "INSTANTIATE"]);
    let kinds = ["Null", "Point", "Line", "Arc", "Area", "Surface", "Collection"].map(|kind| (kind, kind));
    filter(node, json!({ "homogenize": node.flag("BREAK_AGG")?.then_some(true) }), &kinds)
}

pub(super) fn geometry_filter(node: &Node<'_>) -> Outcome<Translation> {
    node.inactive(&["FILTER_MULTI", "FILTER_TYPES", "FILTER_TYPES_Simple", "FILTER_TYPES_Complete", "INSTANCES"]);
    keeps_order_across_ports(node)?;
    if !node.choice("FILTER_MODE", &[("Simple", false), ("Complete", true), ("Detailed", true)])? {
        let kinds = ["Null", "Point", "Curve", "Area", "Surface"].map(|kind| (kind, kind));
        return filter(node, json!({ "homogenize": true }), &kinds);
    }
    let kinds = [
        "Null",
        "Point",
        "MultiPoint",
        "Curve",
        "Line",
        "Arc",
        "Path",
        "MultiCurve",
        "Area",
        "SimpleArea",
        "Polygon",
        "Donut",
        "MultiArea",
    ];
    let kinds = Vec::from_iter(kinds.iter().map(|kind| (*kind, *kind)).chain([("Aggregate", "Collection")]));
    filter(node, json!({ "detailed": true }), &kinds)
}

/// FME's repairs and the wording of its issues are its own, so only a plain verdict is reproduced.
pub(super) fn geometry_validator(node: &Node<'_>) -> Outcome<Translation> {
    if node.flag("REPAIR")? {
        return Err(node.gap("repairing"));
    }
    if !node.raw("ISSUE_ATTR_NAME").is_empty() {
        return Err(node.gap("the list of issues"));
    }
    // A preset only fills in the rules, and the summary is for the list.
    node.inactive(&["PRESETS", "SUMMARY"]);
    keeps_order_across_ports(node)?;
    let mut checks = Vec::new();
    for rule in crate::words::cells(&node.resolved("RULES")?, ' ').chunks(2) {
        let is_usual = |options: &String| {
            !["LEGACY_OGC]Yes", "REQUIRE_SIMPLE]Yes", "V1.1.0"].iter().any(|own| options.contains(own))
        };
        checks.push(match rule[0].as_str() {
            "OGC_VALID_CHECK" if rule[1..].iter().all(is_usual) => "valid",
            "OGC_SIMPLE_CHECK" if rule[1..].iter().all(is_usual) => "simple",
            other => return Err(node.gap("this rule").with(other)),
        });
    }
    Ok(Translation::new("GeometryValidator", json!({ "checks": checks })).never("REPAIRED"))
}
