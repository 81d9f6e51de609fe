//! Transformers that put one value for another.

use serde_json::{Map, Value, json};

use super::{REJECTED, attribute, either, rows};
use crate::gap::Outcome;
use crate::node::Node;
use crate::translator::Translation;
use crate::values::{self, attribute_value, text, value_of};
use crate::words::cells;

pub(super) fn value_mapper(node: &Node<'_>) -> Outcome<Translation> {
    let directions = [
        ("", false),
        ("FORWARD", false),
        ("Forward (Source To Destination)", false),
        ("REVERSE", true),
        ("Reverse (Destination To Source)", true),
    ];
    let is_reversed = either(node, "MAPPING_DIRECTION", "DIRECTION", &directions)?;
    let (source, mut map, mut if_null) = (attribute(node, "SRC")?, Map::new(), None);
    for [from, to] in rows(node, "LUT", ',')? {
        let (from, to) = if is_reversed { (to, from) } else { (from, to) };
        let to = attribute_value(&to, node.macros)?;
        if from == values::NULL {
            if_null = Some(to);
        } else if from.is_empty() || values::is_computed(&from) {
            return Err(node.gap("a source value that is empty or an expression"));
        } else if map.insert(text(&from), to.clone()).is_some_and(|earlier| earlier != to) {
            return Err(node.gap("a source value with two destinations").with(text(&from)));
        }
    }
    // In the default, this word stands for the source value.
    let default = match node.raw("DEFAULT_VALUE") {
        default if values::is_computed(default) || !default.contains("KEY") => attribute_value(default, node.macros)?,
        default => text(default).replace("KEY", &value_of(&source)).into(),
    };
    let result = attribute(node, "VAL_ATTR")?;
    let settings = json!({ "attribute": source, "result": result, "map": map, "if_null": if_null, "default": default });
    Ok(Translation::new("AttributeValueMapper", settings))
}

/// The row without ends holds the default.
pub(super) fn range_mapper(node: &Node<'_>) -> Outcome<Translation> {
    let (source, mut cases, mut otherwise) = (value_of(&attribute(node, "IN_ATTR")?), Vec::new(), Value::from(""));
    for [from, to, value] in rows(node, "LUT", ',')? {
        let value = attribute_value(&value, node.macros)?;
        if from.is_empty() && to.is_empty() {
            otherwise = value;
            continue;
        }
        let range = format!("[{},{}]", text(&from), text(&to));
        let when = json!({ "left": source, "operator": "in range", "right": range, "compare": "numbers" });
        cases.push(json!({ "when": when, "then": value }));
    }
    let attributes = json!({ attribute(node, "OUT_ATTR")?: { "cases": cases, "else": otherwise } });
    Ok(Translation::new("AttributeCreator", json!({ "attributes": attributes })))
}

pub(super) fn null_mapper(node: &Node<'_>) -> Outcome<Translation> {
    let scopes = [("SELECTED", true), ("Selected Attributes", true), ("ALL", false), ("All Attributes", false)];
    let is_selected = either(node, "ATTRCHOICE_ACTION", "ATTRCHOICE", &scopes)?;
    let state = |cell: &String| match cell.as_str() {
        "SETNULL" | "Null" => Ok("null"),
        "EMPTY" | "Empty" => Ok("empty"),
        "MISSINGATTR" | "Missing (Selected Attributes Only)" => Ok("missing"),
        other => Err(node.gap("this value of SOURCE_ATTR_VAL").with(other)),
    };
    let states = [node.resolved("SOURCE_ATTR_VAL_LU")?, node.resolved("SOURCE_ATTR_VAL")?];
    let states = cells(states.iter().find(|states| !states.is_empty()).map_or("", String::as_str), ' ');
    let mut states = states.iter().map(state).collect::<Outcome<Vec<_>>>()?;
    states.retain(|state| is_selected || *state != "missing");
    let new_value = attribute_value(node.raw("NEW_VALUE"), node.macros)?;
    let (null, missing) = (json!({ "null": true }), json!({ "missing": true }));
    let treatments = [
        ("SETVALUE", &new_value),
        ("New Value", &new_value),
        ("SETNULL", &null),
        ("Null", &null),
        ("DELETEATTR", &missing),
        ("Missing", &missing),
        ("EMPTY", &"".into()),
        ("Empty String", &"".into()),
    ];
    let settings = json!({
        "attributes": Some(node.attributes("ATTRLIST")?).filter(|_| is_selected),
        "when": states,
        "equals": node.text("OTHER_VALUE")?,
        "regex": node.text("REG_EXP")?,
        "to": either(node, "NULL_TREATMENT_LU", "NULL_TREATMENT", &treatments)?,
    });
    Ok(Translation::new("NullAttributeMapper", settings))
}

pub(super) fn rounder(node: &Node<'_>) -> Outcome<Translation> {
    let ways = [
        ("round", "nearest"),
        ("Nearest", "nearest"),
        ("ceil", "up"),
        ("Up", "up"),
        ("floor", "down"),
        ("Down", "down"),
    ];
    let listed = cells(&node.resolved("SRC_ATTRS")?, if node.version == 2 { ',' } else { ' ' });
    let settings = json!({
        "attributes": Vec::from_iter(listed.iter().map(|cell| text(cell))),
        "decimals": node.text("PLACES")?,
        "direction": either(node, "ROUND_TYPE_TCL", "ROUND_TYPE", &ways)?,
    });
    Ok(Translation::new("AttributeRounder", settings).never(REJECTED))
}
