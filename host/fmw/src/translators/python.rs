//! PythonCaller and PythonCreator.

use serde_json::{Value, json};

use super::groups::shared::{groups, listed};
use crate::gap::Outcome;
use crate::node::Node;
use crate::scripts;
use crate::translator::{Translation, Translator};

/// Which attributes the editor shows behind the node. Those that it hides stay on the features.
const EDITOR_ONLY: &[&str] = &["NEW_ATTRIBUTES", "HIDE_ATTRIBUTES", "LIST_ATTRS"];

pub(super) const TRANSLATORS: &[Translator] = &[
    Translator { fme_type: "PythonCaller", versions: 1..=7, editor_only: EDITOR_ONLY, translate: caller },
    Translator { fme_type: "PythonCreator", versions: 1..=6, editor_only: EDITOR_ONLY, translate: creator },
];

fn script_and_symbol(node: &Node<'_>) -> Outcome<Value> {
    let stored = ["PYTHONSOURCE_NEW", "PYTHONSOURCE"].map(|name| node.raw(name));
    let script = stored.into_iter().find(|source| !source.is_empty()).map(scripts::source).transpose()?;
    Ok(json!({ "symbol": node.text("PYTHONSYMBOL")?, "script": script }))
}

fn caller(node: &Node<'_>) -> Outcome<Translation> {
    let (mut settings, (group_by, is_consecutive)) = (script_and_symbol(node)?, groups(node)?);
    settings["group_by"] = listed(group_by);
    settings["consecutive_groups"] = json!(is_consecutive.then_some(true));
    Ok(Translation::new("PythonCaller", settings))
}

fn creator(node: &Node<'_>) -> Outcome<Translation> {
    Ok(Translation::new("PythonCreator", script_and_symbol(node)?))
}
