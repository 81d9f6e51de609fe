//! Aggregator, ListBuilder and ListExploder.

use serde_json::{Value, json};

use super::shared::{self, listed};
use crate::gap::Outcome;
use crate::node::Node;
use crate::translator::{Translation, Translator};

pub(super) const AGGREGATOR: Translator = Translator {
    fme_type: "Aggregator",
    versions: 10..=19,
    editor_only: &["ASSEMBLE_HIERARCHY_GROUP", "ASSEMBLE_ONE_LEVEL_GROUP"],
    translate: aggregator,
};

pub(super) const LIST_BUILDER: Translator =
    Translator { fme_type: "ListBuilder", versions: 0..=4, editor_only: &[], translate: list_builder };

pub(super) const LIST_EXPLODER: Translator =
    Translator { fme_type: "ListExploder", versions: 3..=7, editor_only: &[], translate: list_exploder };

fn aggregator(node: &Node<'_>) -> Outcome<Translation> {
    let modes = [("Attributes Only", false), ("Assemble One Level", true), ("Geometry - Assemble One Level", true)];
    let kinds = [
        ("Homogeneous Collection (If Possible)", "homogeneous"),
        ("OUTPUT_MULTI", "homogeneous"),
        ("Heterogeneous Collection", "collection"),
        ("OUTPUT_AGGREGATE", "collection"),
    ];
    let geometry = if node.choice("MODE", &modes)? { node.choice("AGGREGATE_TYPE", &kinds)? } else { "none" };
    // These are for a hierarchy.
    node.inactive(&["AGGREGATE_TYPE", "ATTR_TO_TRAIT", "ID_SELECTION", "PRESERVE_ID", "CYCLE_ID_ERROR_ATTR"]);
    node.inactive(&["ID_ATTR", "PARENT_ID_ATTR", "CHILD_ID_ATTR"]);
    let accumulation = match node.fixed("ACCUM_ATTRS_NAME")?.as_str() {
        "No" => Some("drop"),
        _ => shared::accumulation(node, "ACCUM_ATTRS")?,
    };
    let ((group_by, consecutive), list) = (shared::groups(node)?, shared::list(node)?);
    let concatenate = node.attributes("CONCAT_ATTRS")?;
    node.inactive(&["SEP"]);
    let settings = json!({
        "group_by": listed(group_by),
        "consecutive_groups": consecutive.then_some(true),
        "accumulation": accumulation,
        "count_attribute": node.text("COUNT_ATTR")?,
        "sum": listed(node.attributes("SUM")?),
        "average": listed(node.attributes("AV")?),
        "weight": node.text("WEIGHT")?,
        "separator": if concatenate.is_empty() { None } else { Some(separator(node)?) },
        "concatenate": listed(concatenate),
        "list": list.name,
        "list_attributes": list.attributes,
        "geometry": geometry,
    });
    Ok(Translation::new("Aggregator", settings))
}

/// It may name a control character as C does.
fn separator(node: &Node<'_>) -> Outcome<String> {
    let typed = node.fixed("SEP")?;
    let (mut separator, mut letters) = (String::new(), typed.chars());
    while let Some(letter) = letters.next() {
        separator.push(match (letter == '\\').then(|| letters.next()) {
            None => letter,
            Some(Some('n')) => '\n',
            Some(Some('r')) => '\r',
            Some(Some('t')) => '\t',
            Some(Some('\\')) => '\\',
            Some(_) => return Err(node.gap("this escape in a separator").with(&typed)),
        });
    }
    if separator.contains("@Value(") {
        return Err(node.gap("an expression in SEP"));
    }
    Ok(separator.replace("$(", "$$("))
}

fn list_builder(node: &Node<'_>) -> Outcome<Translation> {
    let ((group_by, consecutive), list) = (shared::groups(node)?, shared::list(node)?);
    if list.name.is_null() {
        return Err(node.gap("a list without a name or without attributes"));
    }
    let settings = json!({
        "list": list.name,
        "attributes": list.attributes,
        "group_by": listed(group_by),
        "consecutive_groups": consecutive.then_some(true),
    });
    Ok(Translation::new("ListBuilder", settings))
}

fn list_exploder(node: &Node<'_>) -> Outcome<Translation> {
    let list = match node.text("LIST_ATTR")? {
        Value::String(list) if !list.trim_end_matches("{}").contains("{}") => list,
        Value::String(list) => return Err(node.gap("a list within each element of another").with(list)),
        _ => return Err(node.gap("no list is chosen")),
    };
    let merging = if node.version == 3 {
        let modes = [("List Elements and Original Attributes", "merge"), ("List Element Attributes", "replace")];
        shared::Merging { merge: node.choice("MODE", &modes)?, conflict: "incoming", prefix: Value::Null }
    } else {
        let incoming = ["Incoming List", "List Attributes", "List Attribute Values"];
        shared::merging(node, &["Original Attribute Values", "Original Attributes"], &incoming, "INCOMING_PREFIX")?
    };
    let settings = json!({
        "list": list,
        "index_attribute": node.text("INDEX_ATTR")?.as_str().unwrap_or_default(),
        "merge": merging.merge,
        "prefix": merging.prefix,
        "conflict": merging.conflict,
        "not_found_port": (node.version <= 4).then_some(true),
    });
    Ok(Translation::new("ListExploder", settings).output("LIST_FOUND", "Elements").output("NOT_FOUND", "NotFound"))
}
