//! FeatureMerger and FeatureJoiner.

use serde_json::{Map, Value, json};

use super::shared::{self, mirrored};
use crate::gap::Outcome;
use crate::node::Node;
use crate::translator::{Translation, Translator};
use crate::{values, words};

pub(super) const FEATURE_MERGER: Translator =
    Translator { fme_type: "FeatureMerger", versions: 13..=22, editor_only: &[], translate: feature_merger };

pub(super) const FEATURE_JOINER: Translator =
    Translator { fme_type: "FeatureJoiner", versions: 1000..=1002, editor_only: &[], translate: feature_joiner };

/// The settings `on`, `compare` and `on_values`. `value_of` gives the expression that a cell stands for.
fn keys(node: &Node<'_>, value_of: impl Fn(&str) -> Outcome<Value>) -> Outcome<Map<String, Value>> {
    let cells = words::cells(&node.resolved("JOIN_KEYS")?, ' ');
    let (rows @ [_, ..], []) = cells.as_chunks() else { return Err(node.gap("an incomplete table of keys")) };
    let (mut on, mut common, mut on_values) = (Map::new(), None, Vec::new());
    for [left, right, mode] in rows {
        let compare = match mode.to_uppercase().as_str() {
            "AUTO" | "AUTOMATIC" => "automatic",
            "STRING" => "text",
            "NUM" | "NUMERIC" => "numbers",
            _ => return Err(node.gap("this way to compare keys").with(mode)),
        };
        let (left, right) = (value_of(left)?, value_of(right)?);
        match attribute_in(&left).zip(attribute_in(&right)) {
            Some((left, right)) if !on.contains_key(left) && *common.get_or_insert(compare) == compare => {
                on.insert(left.to_owned(), right.into());
            }
            _ => on_values.push(json!({ "left": left, "right": right, "compare": compare })),
        }
    }
    let settings = [
        ("on", (!on.is_empty()).then(|| on.into())),
        ("compare", common.filter(|compare| *compare != "automatic").map(Value::from)),
        ("on_values", (!on_values.is_empty()).then(|| on_values.into())),
    ];
    Ok(settings.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect())
}

/// The name, if the expression is one attribute with a plain name.
fn attribute_in(expression: &Value) -> Option<&str> {
    let name = expression.as_str()?.strip_prefix("@Value(")?.strip_suffix(')')?;
    (!name.contains(['(', ')', '<', '"', '@']) && name.trim() == name).then_some(name)
}

fn with(mut keys: Map<String, Value>, settings: Value) -> Value {
    keys.extend(settings.as_object().cloned().unwrap_or_default());
    keys.into()
}

fn feature_merger(node: &Node<'_>) -> Outcome<Translation> {
    let keys = keys(node, |cell| values::expression(cell, node.macros))?;
    let takes = [
        ("Attributes Only", "attributes"),
        ("Merge Attributes", "attributes"),
        ("Attributes", "attributes"),
        ("Geometry", "geometry"),
        ("Merge Geometry", "geometry"),
        ("GEOM_BUILD", "geometry"),
        ("Attributes and Geometry", "both"),
        ("Merge Attributes and Geometry", "both"),
        ("GEOM_AND_ATTRS", "both"),
    ];
    let take = mirrored(node, "MERGE_TYPE", &takes)?.unwrap_or("attributes");
    let process_duplicates = node.flag("PROCESS_DUPS")?;
    node.inactive(&["GEOM_TYPE", "GEOM_TYPE_VAL", "CONNECT_Z_MODE", "CONNECT_Z_MODE_LOOKUP"]);
    node.inactive(&["CLEANING_TOLERANCE", "CLEANING_TOLERANCE_LOOKUP"]);
    if process_duplicates && take != "attributes" {
        mirrored(node, "GEOM_TYPE", &[("Build Aggregates", ()), ("Aggregates", ())])?;
    }
    let list = shared::list(node)?;
    let has_only_list = !list.name.is_null() && !process_duplicates;
    if has_only_list && take != "attributes" {
        return Err(node.gap("geometry and a list without Process Duplicate Suppliers"));
    }
    // A list takes all suppliers, whatever the check box says.
    let process_duplicates = process_duplicates || has_only_list;
    // Suppliers First only saves memory, and requestors always keep their order across the ports.
    node.flag("SUPPLIERS_FIRST")?;
    shared::keeps_order_across_ports(node)?;
    let (reject_null_keys, has_old_ports) = (node.flag("REJECT_NULL_MISSING_KEYS")?, has_old_ports(node));
    if reject_null_keys && has_old_ports {
        return Err(node.gap("rejecting null keys without a port for them"));
    }
    let merging = shared::merging(node, &["Requestor"], &["Supplier"], "SUPPLIER_PREFIX")?;
    let settings = json!({
        "group_by": shared::group_by(node)?,
        "reject_null_keys": reject_null_keys.then_some(true),
        "take": take,
        "merge": merging.merge,
        "prefix": merging.prefix,
        "conflict": merging.conflict,
        "ignore_nulls": node.flag("IGNORE_NULLS")?.then_some(true),
        "process_duplicates": process_duplicates.then_some(true),
        "duplicate_port": has_old_ports.then_some(true),
        "count_attribute": Some(node.text("MERGE_COUNT_ATTR")?).filter(|_| process_duplicates),
        "list": list.name,
        "list_attributes": list.attributes,
    });
    Ok(Translation::new("FeatureMerger", with(keys, settings))
        .output("NOT_MERGED", "UnmergedRequestor")
        .output("DUPLICATE_SUPPLIER", "DuplicateSupplier")
        .output("REFERENCED", "UsedSupplier")
        .output("UNREFERENCED", "UnusedSupplier"))
}

fn has_old_ports(node: &Node<'_>) -> bool {
    node.version <= 15 || node.outputs().iter().any(|port| port == "DUPLICATE_SUPPLIER")
}

fn feature_joiner(node: &Node<'_>) -> Outcome<Translation> {
    let attribute = |cell: &str| values::expression(&format!("<at>Value<openparen>{cell}<closeparen>"), node.macros);
    let sides = [("Use Left", "left"), ("Prefer Left", "left"), ("Use Right", "right"), ("Prefer Right", "right")];
    let settings = json!({
        "group_by": shared::group_by(node)?,
        "mode": node.choice("JOIN_MODE", &[("Inner", "inner"), ("Left", "left"), ("Full", "full")])?,
        "prefer": mirrored(node, "ATTR_CONFLICT_RES", &sides)?,
        "geometry": mirrored(node, "GEOMETRY_HANDLING", &sides)?,
    });
    Ok(Translation::new("FeatureJoiner", with(keys(node, attribute)?, settings)).never("<REJECTED>"))
}
