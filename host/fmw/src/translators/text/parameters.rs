//! The kinds of parameter that text and list transformers have.

use serde_json::Value;

use crate::element::Element;
use crate::gap::Outcome;
use crate::node::Node;
use crate::{values, words};

pub fn required(node: &Node<'_>, parameter: &str, read: fn(&Node<'_>, &str) -> Outcome<Value>) -> Outcome<Value> {
    match read(node, parameter)? {
        Value::Null => Err(node.gap(format!("no value for {parameter}"))),
        value => Ok(value),
    }
}

pub fn expression(node: &Node<'_>, parameter: &str) -> Outcome<Value> {
    node.expression(parameter)
}

/// Where FME takes a number, it works out what is written.
pub fn number(node: &Node<'_>, parameter: &str) -> Outcome<Value> {
    match node.raw(parameter) {
        "" => Ok(Value::Null),
        encoded => values::arithmetic(encoded, node.macros),
    }
}

/// The name of an attribute or a list, or a part of one. Null if it is empty.
pub fn name(node: &Node<'_>, parameter: &str) -> Outcome<Value> {
    let encoded = node.raw(parameter);
    if values::is_computed(encoded) {
        return Err(node.gap(format!("an expression in {parameter}")));
    }
    let bare = encoded.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(encoded);
    Ok(if bare.is_empty() { Value::Null } else { values::text(bare).into() })
}

/// The names between commas.
pub fn names(node: &Node<'_>, parameter: &str) -> Outcome<Value> {
    let cells = words::cells(&node.resolved(parameter)?, ',');
    Ok(unless_empty(cells.iter().filter(|cell| !cell.is_empty()).map(|cell| values::text(cell)).collect()))
}

/// The names between spaces.
pub fn spaced_names(node: &Node<'_>, parameter: &str) -> Outcome<Value> {
    node.attributes(parameter).map(unless_empty)
}

/// The names in encoded text, in which neither a space nor a comma can be part of one.
pub fn names_in(encoded: &str) -> Value {
    let cells = words::cells(encoded, ' ');
    unless_empty(
        cells.iter().flat_map(|cell| cell.split(',')).filter(|name| !name.is_empty()).map(values::text).collect(),
    )
}

fn unless_empty(names: Vec<String>) -> Value {
    if names.is_empty() { Value::Null } else { names.into() }
}

/// Decoded text as a setting in which no macro is left.
pub fn literal(text: &str) -> String {
    text.replace("$(", "$$(")
}

/// What an attribute becomes if the transformer can do nothing with it. Null leaves it alone.
pub fn stand_in(node: &Node<'_>, parameter: &str) -> Outcome<Value> {
    let is_empty = |own: &Element| own.get("PARM_NAME") == parameter && own.get("PARM_VALUE").is_empty();
    match node.raw(parameter) {
        values::NO_ACTION => Ok(Value::Null),
        "" if node.element.children("XFORM_PARM").any(is_empty) => Ok("".into()),
        _ => node.expression(parameter),
    }
}

/// Some versions keep a choice twice: as its label, and as its code under a name that ends in `_LOOKUP`.
pub fn choice<T: Clone>(node: &Node<'_>, parameter: &str, choices: &[(&str, T)]) -> Outcome<T> {
    let code = format!("{parameter}_LOOKUP");
    node.inactive(&[&code]);
    node.choice(if node.raw(parameter).is_empty() && !node.raw(&code).is_empty() { &code } else { parameter }, choices)
}

pub fn flag(node: &Node<'_>, parameter: &str) -> Outcome<bool> {
    choice(node, parameter, &[("", false), ("no", false), ("yes", true)])
}
