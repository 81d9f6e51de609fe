//! The transformers whose table of actions becomes that of an AttributeManager.

use serde_json::{Map, Value, json};

use super::{rows, with_substitute};
use crate::gap::Outcome;
use crate::node::Node;
use crate::translator::Translation;
use crate::values::{self, is_computed, text};

const TABLE: &str = "ATTR_TABLE";
const LIST: &str = "ATTR_LIST";
const ACTIONS: [&str; 6] = ["NO_OP", "REMOVE", "SET_TO", "RENAME_SET_VALUE", "RENAME_SET_DEFAULT", "COPY"];

/// The cells are still encoded.
struct Row {
    input: String,
    output: String,
    action: String,
    value: String,
}

fn row(input: &str, output: &str, action: &str, value: &str) -> Row {
    Row { input: input.into(), output: output.into(), action: action.into(), value: value.into() }
}

/// Newer tables have a column for the type, which tells the editor the schema and converts nothing.
fn table(node: &Node<'_>, has_action_last: bool) -> Outcome<Vec<Row>> {
    let typed = rows(node, TABLE, ' ').map(|rows| {
        Vec::from_iter(rows.iter().map(|[input, output, third, fourth, fifth]| match has_action_last {
            true => row(input, output, fifth, third),
            false => row(input, output, third, fourth),
        }))
    });
    let untyped = rows(node, TABLE, ' ').map(|rows| {
        Vec::from_iter(rows.iter().map(|[input, output, third, fourth]| match has_action_last {
            true => row(input, output, fourth, third),
            false => row(input, output, third, fourth),
        }))
    });
    let is_sound = |rows: &Vec<Row>| rows.iter().all(|row| ACTIONS.contains(&row.action.as_str()));
    [typed, untyped].into_iter().flatten().find(is_sound).ok_or_else(|| node.gap(format!("this layout of {TABLE}")))
}

pub(super) fn manager(node: &Node<'_>) -> Outcome<Translation> {
    managed(node, actions(node, &table(node, true)?, "remove")?)
}

pub(super) fn creator(node: &Node<'_>) -> Outcome<Translation> {
    let mut all = table(node, false)?;
    all.extend(rows(node, LIST, ',')?.iter().map(|[name, value]| row("", name, "SET_TO", value)));
    let translation = managed(node, actions(node, &all, "remove")?)?;
    let actions = translation.settings["actions"].as_array().map_or(&[][..], Vec::as_slice);
    let pair = |action: &Value| Some((action["set"].as_str()?.to_owned(), action["value"].clone()));
    let attributes = Map::from_iter(actions.iter().filter_map(pair));
    if translation.kind == "AttributeManager" && attributes.len() == actions.len() {
        return Ok(Translation::new("AttributeCreator", json!({ "attributes": attributes })));
    }
    Ok(translation)
}

pub(super) fn renamer(node: &Node<'_>) -> Outcome<Translation> {
    let all = moves(node, "RENAME_SET_DEFAULT", node.version == 1)?;
    let translation =
        Translation::new("AttributeManager", json!({ "actions": actions(node, &all, if_missing(node)?)? }));
    if !node.flag("KEEP_RENAMED_ONLY")? {
        return Ok(translation);
    }
    let kept = Vec::from_iter(all.iter().filter(|row| !row.output.is_empty()).map(|row| text(&row.output)));
    Ok(translation.after("Output", "AttributeKeeper", json!({ "attributes": kept, "prefixes": ["fme_"] })))
}

pub(super) fn copier(node: &Node<'_>) -> Outcome<Translation> {
    let all = moves(node, "COPY", node.version <= 2)?;
    Ok(Translation::new("AttributeManager", json!({ "actions": actions(node, &all, if_missing(node)?)? })))
}

/// The oldest lists have pairs with the new name first, and later ones the old name, the new one and a default.
fn moves(node: &Node<'_>, action: &str, has_pairs: bool) -> Outcome<Vec<Row>> {
    let mut all = table(node, false)?;
    if has_pairs {
        all.extend(rows(node, LIST, ',')?.iter().map(|[new, old]| row(old, new, action, "")));
    } else {
        all.extend(rows(node, LIST, ',')?.iter().map(|[old, new, default]| row(old, new, action, default)));
    }
    Ok(all)
}

/// What becomes of the output attribute in a feature that lacks the input attribute.
fn if_missing(node: &Node<'_>) -> Outcome<&'static str> {
    let usual = if node.raw(TABLE).is_empty() { "keep" } else { "remove" };
    node.choice("MISSING_INPUT_ATTRS", &[("", usual), ("PRESERVE", "keep"), ("REMOVE", "remove")])
}

fn actions(node: &Node<'_>, rows: &[Row], if_missing: &str) -> Outcome<Vec<Value>> {
    let mut actions = Vec::new();
    for Row { input, output, action, value } in rows {
        let (old, new, action) = (text(input), text(output), action.as_str());
        let is_moved = !matches!(action, "NO_OP" | "SET_TO" | "REMOVE") && !old.is_empty() && old != new;
        if is_computed(input) || is_computed(output) && action != "SET_TO" {
            return Err(node.gap("an expression for the name of an attribute that is renamed or removed"));
        }
        if action == "REMOVE" || is_moved && new.is_empty() && action != "COPY" {
            let name = if old.is_empty() { &new } else { &old };
            actions.extend((!name.is_empty()).then(|| json!({ "remove": name })));
        }
        if matches!(action, "NO_OP" | "REMOVE") || new.is_empty() {
            continue;
        }
        if is_moved {
            let verb = if action == "COPY" { "copy" } else { "rename" };
            actions.push(json!({ verb: old, "to": new, "if_missing": (if_missing != "keep").then_some(if_missing) }));
        }
        if value == values::NO_ACTION || value.is_empty() && action != "SET_TO" {
            continue;
        }
        let value = with_substitute(node, values::attribute_value(value, node.macros)?)?;
        actions.push(match action {
            "RENAME_SET_DEFAULT" | "COPY" => json!({ "default": new, "value": value }),
            _ if is_computed(output) => {
                json!({ "set_named": values::expression(output, node.macros)?, "value": value })
            }
            _ => json!({ "set": new, "value": value }),
        });
    }
    // The choice counts as read even where no row has a value.
    with_substitute(node, 0.into())?;
    Ok(actions)
}

fn managed(node: &Node<'_>, actions: Vec<Value>) -> Outcome<Translation> {
    let is_on = node.flag("MULTI_FEATURE_MODE")?;
    let reach = |name: &str| node.fixed(name).map(|count| count.parse::<i64>().ok().filter(|_| is_on).unwrap_or(0));
    let reach = -reach("NUM_PRIOR_FEATURES")?..=reach("NUM_SUBSEQUENT_FEATURES")?;
    let settings = json!({ "actions": actions });
    let written = settings.to_string();
    let offsets = written.split("(feature[").skip(1).map(|rest| rest.split_once("].")?.0.parse::<i64>().ok());
    match Vec::from_iter(offsets) {
        offsets if offsets.is_empty() => Ok(Translation::new("AttributeManager", settings)),
        offsets if offsets.iter().all(|offset| offset.is_some_and(|offset| is_on && reach.contains(&offset))) => {
            Ok(Translation::new("AdjacentAttributeManager", settings))
        }
        _ => Err(node.gap("an adjacent feature that is worked out, or beyond the numbers that are set")),
    }
}
