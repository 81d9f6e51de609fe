//! Transformers that work on JSON text.

use serde_json::{Map, Value, json};

use super::parameters::{choice, expression, flag, literal, name, required};
use crate::gap::Outcome;
use crate::node::Node;
use crate::translator::Translation;
use crate::{values, words};

/// Null unless the document is read from one.
fn file(node: &Node<'_>) -> Outcome<Value> {
    node.inactive(&["FILEPATH_OR_URL"]);
    if !flag(node, "READ_FROM_FILE")? {
        return Ok(Value::Null);
    }
    required(node, "FILEPATH_OR_URL", expression)
}

fn with_source(node: &Node<'_>, kind: &'static str, mut settings: Value) -> Outcome<Translation> {
    node.inactive(&["JSON_DOCUMENT"]);
    match file(node)? {
        Value::Null => settings["document"] = required(node, "JSON_DOCUMENT", expression)?,
        file => settings["file"] = file,
    }
    Ok(Translation::new(kind, settings))
}

fn query(node: &Node<'_>, text: &str) -> Outcome<Value> {
    match text {
        "" => Err(node.gap("an empty query")),
        _ if values::is_computed(text) => Err(node.gap("an expression in a query")),
        _ => Ok(literal(text).into()),
    }
}

pub fn extractor(node: &Node<'_>) -> Outcome<Translation> {
    let mut queries = Map::new();
    for row in words::cells(&node.resolved("EXTRACT_QUERY_TABLE")?, ' ').chunks(2) {
        let text = row.get(1).map(|cell| words::decode(cell)).unwrap_or_default();
        if text.replace(' ', "").contains("[*]") {
            return Err(node.gap("a query with [*]").with(text));
        }
        queries.insert(words::decode(&row[0]), query(node, &text)?);
    }
    Ok(with_source(node, "JSONExtractor", json!({ "queries": queries }))?.output("EVALUATED", "Output"))
}

pub fn flattener(node: &Node<'_>) -> Outcome<Translation> {
    let settings = json!({
        "recursive": flag(node, "RECURSIVE")?,
        "prefix": node.expression("PREFIX_STRING")?,
        "errors_list": name(node, "ERROR_LIST_ATTR")?,
    });
    with_source(node, "JSONFlattener", settings)
}

pub fn formatter(node: &Node<'_>) -> Outcome<Translation> {
    node.require("OUTPUT_ENCODING", &["UTF-8"])?;
    node.inactive(&["INDENT_STYLE", "INDENT_SIZE"]);
    let is_pretty = choice(node, "FORMAT", &[("pretty print", true), ("linear", false), ("linearize", false)])?;
    let settings = json!({
        "result": required(node, "OUTPUT_ATTR", name)?,
        "indent": is_pretty.then(|| indent(node)).transpose()?,
        "drop_nulls": flag(node, "REMOVE_NULLS")?,
        "drop_empty_strings": flag(node, "REMOVE_EMPTY_STRINGS")?,
        "drop_empty_containers": flag(node, "REMOVE_EMPTY_OBJECTS_AND_ARRAYS")?,
        "errors_list": name(node, "ERROR_LIST_ATTR")?,
    });
    with_source(node, "JSONFormatter", settings)
}

/// The style is a label such as `3 spaces`, or its number.
fn indent(node: &Node<'_>) -> Outcome<String> {
    let style = node.fixed("INDENT_STYLE")?.to_lowercase();
    match style.trim_end_matches("spaces").trim_end_matches("space").trim().parse() {
        Ok(count @ 1..=9) => Ok(" ".repeat(count)),
        _ if style.starts_with("tab") => Ok("\t".into()),
        _ => Err(node.gap("this value of INDENT_STYLE").with(style)),
    }
}

pub fn fragmenter(node: &Node<'_>) -> Outcome<Translation> {
    node.require("EXPLODE_FORMAT", &["JSON"])?;
    node.inactive(&["JSON_ATTR", "RESULT_ATTRIBUTE"]);
    let file = file(node)?;
    let settings = json!({
        "attribute": required(node, if file.is_null() { "JSON_ATTR" } else { "RESULT_ATTRIBUTE" }, name)?,
        "file": file,
        "query": query(node, &node.fixed("JSON_QUERY")?)?,
        "flatten": flag(node, "EXTRACT_ATTR")?,
        "recursive": flag(node, "RECURSIVE")?,
        "prefix": node.expression("PREF_STRING")?,
        "reject_empty": flag(node, "REJECT_EMPTY_LISTS")?,
    });
    Ok(Translation::new("JSONFragmenter", settings).output("EXPLODED", "Fragments"))
}

pub fn validator(node: &Node<'_>) -> Outcome<Translation> {
    with_source(node, "JSONValidator", json!({ "errors_list": name(node, "ERROR_LIST_ATTR")? }))
}
