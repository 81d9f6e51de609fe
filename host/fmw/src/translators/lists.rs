//! Transformers that work on lists.

use serde_json::{Value, json};

use super::text::parameters::{choice, flag, literal, name, number, required, spaced_names};
use super::text::{SEARCHING, translator};
use crate::gap::Outcome;
use crate::node::Node;
use crate::translator::{Translation, Translator};
use crate::words;

pub(super) const TRANSLATORS: &[Translator] = &[
    translator("ListConcatenator", 1..=4, &[], concatenator),
    translator("ListCopier", 0..=1, &[], copier),
    translator("ListDuplicateRemover", 0..=1, &[], duplicate_remover),
    translator("ListElementCounter", 0..=2, &[], element_counter),
    translator("ListHistogrammer", 0..=0, &[], histogrammer),
    translator("ListIndexer", 0..=3, &[], indexer),
    translator("ListKeeper", 0..=0, &[], keeper),
    translator("ListRangeExtractor", 0..=0, &[], range_extractor),
    translator("ListRemover", 1..=1, &[], remover),
    translator("ListRenamer", 1..=1, &[], renamer),
    translator("ListSearcher", 5..=9, SEARCHING, searcher),
    translator("ListSorter", 2..=4, &[], sorter),
    translator("ListSummer", 0..=0, &[], summer),
];

/// For a transformer that works on the elements of one list, which FME does not do within each element of another.
fn single_list(node: &Node<'_>, parameter: &str) -> Outcome<Value> {
    match name(node, parameter)? {
        Value::String(list) if list.matches("{}").count() > 1 => Err(node.gap("a nested list").with(list)),
        list => Ok(list),
    }
}

fn concatenator(node: &Node<'_>) -> Outcome<Translation> {
    let settings = json!({
        "list": required(node, "LIST_ATTR", name)?,
        "separator": node.expression("SEP")?,
        "result": required(node, "VAL_ATTR", name)?,
        "drop_empty": flag(node, "DROP_EMPTY_PARTS")?,
    });
    Ok(Translation::new("ListConcatenator", settings))
}

fn copier(node: &Node<'_>) -> Outcome<Translation> {
    let (list, result) = (required(node, "SRC_LIST", single_list)?, required(node, "DEST_LIST", single_list)?);
    Ok(Translation::new("ListCopier", json!({ "list": list, "result": result })))
}

fn duplicate_remover(node: &Node<'_>) -> Outcome<Translation> {
    Ok(Translation::new("ListDuplicateRemover", json!({ "list": required(node, "SRC_LIST", single_list)? })))
}

fn element_counter(node: &Node<'_>) -> Outcome<Translation> {
    let (list, result) = (required(node, "LIST_NAME", single_list)?, required(node, "CNT_ATTR", name)?);
    Ok(Translation::new("ListElementCounter", json!({ "list": list, "result": result })))
}

fn histogrammer(node: &Node<'_>) -> Outcome<Translation> {
    let (list, result) = (required(node, "SRC_LIST", name)?, required(node, "LIST_NAME", name)?);
    Ok(Translation::new("ListHistogrammer", json!({ "list": list, "result": result })))
}

fn indexer(node: &Node<'_>) -> Outcome<Translation> {
    let settings = json!({
        "list": required(node, "LIST_ATTR", single_list)?,
        "index": required(node, "INDEX", number)?,
        "prefix": name(node, "PREFIX")?,
        "suffix": name(node, "SUFFIX")?,
    });
    Ok(Translation::new("ListIndexer", settings))
}

fn keeper(node: &Node<'_>) -> Outcome<Translation> {
    Ok(Translation::new("ListKeeper", json!({ "lists": spaced_names(node, "LIST_ATTRS")? })))
}

fn range_extractor(node: &Node<'_>) -> Outcome<Translation> {
    let settings = json!({ "list": required(node, "SRC_LIST", name)?, "minimum": name(node, "MIN")?, "maximum": name(node, "MAX")? });
    Ok(Translation::new("ListRangeExtractor", settings))
}

fn remover(node: &Node<'_>) -> Outcome<Translation> {
    Ok(Translation::new("AttributeRemover", json!({ "attributes": required(node, "LIST_ATTRS", spaced_names)? })))
}

fn renamer(node: &Node<'_>) -> Outcome<Translation> {
    node.choice("LIST_ACTION", &[("rename", ())])?;
    node.require("LEAVE_ORIG", &["no"])?;
    // The old and the new name of each part between dots, by turns.
    let parts = words::cells(&node.resolved("LIST_COMPONENT_NAMES")?, ',');
    let [old, new] = [0, 1]
        .map(|first| Vec::from_iter(parts.iter().skip(first).step_by(2).map(|part| words::decode(part))).join("."));
    if old != node.fixed("LIST_NAME")? || old.matches("{}").count() != 1 || new.matches("{}").count() != 1 {
        return Err(node.gap("this value of LIST_COMPONENT_NAMES").with(format!("{old} to {new}")));
    }
    Ok(Translation::new("AttributeRenamer", json!({ "attributes": { old: literal(&new) } })))
}

fn searcher(node: &Node<'_>) -> Outcome<Translation> {
    let searches = [
        ("FIRST_MATCHED_ENCODED", "equal"),
        ("FIRST_NOT_MATCHED_ENCODED", "not_equal"),
        ("REGULAR_EXPRESSION_ENCODED", "regex"),
        ("FIRST_LESS_THAN_ENCODED", "less"),
        ("FIRST_LESS_THAN_OR_EQUAL_ENCODED", "less_or_equal"),
        ("FIRST_GREATER_THAN_ENCODED", "greater"),
        ("FIRST_GREATER_THAN_OR_EQUAL_ENCODED", "greater_or_equal"),
    ];
    let settings = json!({
        "list": required(node, "LIST_ATTR", single_list)?,
        "value": Some(node.expression("ATTR_VALUE")?).filter(|value| !value.is_null()).unwrap_or("".into()),
        "search": node.choice("MATCHTYPE", &searches)?,
        "case_sensitive": node.choice("CASE", &[("", true), ("CASE_SENSITIVE", true), ("CASE_INSENSITIVE", false)])?,
        "index_attribute": name(node, "INDEX_ATTR")?,
        "copy_element": node.flag("INDEX_GROUP")?,
        "prefix": name(node, "PREFIX")?,
    });
    Ok(Translation::new("ListSearcher", settings))
}

fn sorter(node: &Node<'_>) -> Outcome<Translation> {
    let orders = [
        ("ascending", "ascending"),
        ("increasing", "ascending"),
        ("descending", "descending"),
        ("decreasing", "descending"),
    ];
    let settings = json!({
        "list": required(node, "SRC_LIST", single_list)?,
        "compare": choice(node, "TYPE", &[("alphabetic", "text"), ("numeric", "numbers")])?,
        "order": choice(node, "ORDER", &orders)?,
    });
    Ok(Translation::new("ListSorter", settings))
}

fn summer(node: &Node<'_>) -> Outcome<Translation> {
    let (list, result) = (required(node, "SRC_LIST", name)?, required(node, "RESULT", name)?);
    Ok(Translation::new("ListSummer", json!({ "list": list, "result": result })))
}
