//! Transformers that keep, remove or rename many attributes at once.

use serde_json::json;

use super::{attribute, either, if_so};
use crate::gap::Outcome;
use crate::node::Node;
use crate::translator::Translation;
use crate::values::{expression, text};
use crate::words::cells;

/// Attributes between commas, and lists between spaces.
fn attributes_and_lists(node: &Node<'_>, attributes: &str, lists: &str) -> Outcome<Vec<String>> {
    // A parameter that lists attributes has spaces between them.
    let split = |cell: String| match cell.starts_with("$(") {
        true => node.macros.resolve(&cell).map(|all| cells(&all.replace(',', " "), ' ')),
        false => Ok(vec![cell]),
    };
    let plain = cells(node.raw(attributes), ',').into_iter().map(split).collect::<Outcome<Vec<_>>>()?.concat();
    Ok(plain.iter().filter(|cell| !cell.is_empty()).map(|cell| text(cell)).chain(node.attributes(lists)?).collect())
}

pub(super) fn keeper(node: &Node<'_>) -> Outcome<Translation> {
    let attributes = attributes_and_lists(node, "KEEP_ATTRS", "KEEP_LIST")?;
    Ok(Translation::new("AttributeKeeper", json!({ "attributes": attributes, "prefixes": ["fme_"] })))
}

pub(super) fn remover(node: &Node<'_>) -> Outcome<Translation> {
    let attributes = attributes_and_lists(node, "REMOVE_ATTRS", "LIST_ATTRS")?;
    Ok(Translation::new("AttributeRemover", json!({ "attributes": attributes })))
}

pub(super) fn bulk_remover(node: &Node<'_>) -> Outcome<Translation> {
    if node.raw("ATTR_EXP").is_empty() {
        return Err(node.gap("no expression"));
    }
    let settings = json!({ "regex": node.expression("ATTR_EXP")?, "spare_fme_attributes": if_so(node.version == 2) });
    Ok(Translation::new("BulkAttributeRemover", settings))
}

pub(super) fn bulk_renamer(node: &Node<'_>) -> Outcome<Translation> {
    let copies = node.choice("MODE_CHOICE", &[("", false), ("RENAME", false), ("COPY", true)])?;
    // Whether attributes are selected, and whether all whose names start with fme_ are spared.
    let scopes = [
        ("SELECTED", (true, false)),
        ("Selected Attributes", (true, false)),
        ("NONFME", (false, true)),
        ("NONPROTECTEDFME", (false, false)),
        ("All Attributes", (false, node.version < 5)),
    ];
    let (is_selected, spares) = either(node, "ATTRCHOICE_ACTION", "ATTRCHOICE", &scopes)?;
    let attributes = Some(node.attributes("ATTRLIST")?).filter(|_| is_selected);
    let mut settings =
        json!({ "attributes": attributes, "spare_fme_attributes": if_so(spares), "keep_originals": if_so(copies) });
    let actions = [
        ("ADDPREFIX", "add_prefix"),
        ("Add String Prefix", "add_prefix"),
        ("ADDSUFFIX", "add_suffix"),
        ("Add String Suffix", "add_suffix"),
        ("REMOVEPREFIX", "remove_prefix"),
        ("Remove Prefix String", "remove_prefix"),
        ("REMOVESUFFIX", "remove_suffix"),
        ("Remove Suffix String", "remove_suffix"),
        ("STRINGREPLACE", "find"),
        ("String Replace", "find"),
        ("PCREGEXPREPLACE", "regex"),
        ("Regular Expression Replace", "regex"),
        ("CASECHANGE", "case"),
        ("Change Case", "case"),
    ];
    let given = |name| expression(node.raw(name), node.macros);
    let action = node.choice("PATTERN_ACTION_DISP", &actions)?;
    let cases = [("upper", "upper"), ("UPPERCASE", "upper"), ("lower", "lower"), ("lowercase", "lower")];
    settings[action] = match action {
        "case" => node.choice("CASE_CHANGE_TYPE", &cases)?.into(),
        "find" | "regex" => {
            settings["replace"] = given("REPLACE_STR")?;
            given("REPLACE_PATTERN")?
        }
        _ => given("REPLACE_STR")?,
    };
    if !node.raw("CASE_DISP").is_empty() && !node.flag("CASE_DISP")? {
        settings["case_sensitive"] = false.into();
    }
    node.inactive(&["CASE_CHANGE_TYPE", "REPLACE_PATTERN", "REPLACE_STR"]);
    Ok(Translation::new("BulkAttributeRenamer", settings))
}

pub(super) fn exploder(node: &Node<'_>) -> Outcome<Translation> {
    let kinds = [("Features", false), ("EXPLODE_AS_FEATURES", false), ("List", true), ("EXPLODE_AS_LIST", true)];
    let list = if either(node, "EXPLODING_TYPE_LOOKUP", "EXPLODING_TYPE", &kinds)? {
        Some(attribute(node, "LIST_NAME")?)
    } else {
        None
    };
    node.inactive(&["LIST_NAME"]);
    let settings = json!({
        "name_attribute": attribute(node, "ATTR_NAME_LABEL")?,
        "value_attribute": attribute(node, "ATTR_VALUE_LABEL")?,
        "list": list,
        "ignore": node.text("IGNORE_REGEXP")?,
        "ignore_case_sensitive": if_so(node.flag("CASE")?),
        "keep_attributes": node.flag("KEEP_ATTRIBUTES")?,
        "keep_geometry": node.flag("KEEP_GEOMETRY")?,
    });
    Ok(Translation::new("AttributeExploder", settings))
}
