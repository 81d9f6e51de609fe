//! Transformers that cut, join and reshape text.

use serde_json::{Value, json};

use super::parameters::{choice, expression, flag, name, names, names_in, number, required, spaced_names};
use crate::gap::Outcome;
use crate::node::Node;
use crate::translator::Translation;
use crate::values;

const ENDS: &[(&str, &str)] = &[("both", "both"), ("left", "left"), ("right", "right"), ("none", "none")];

pub fn attribute_splitter(node: &Node<'_>) -> Outcome<Translation> {
    let drop_empty = flag(node, "DROP_EMPTY_PARTS")?;
    if drop_empty && node.version == 2 {
        // It dropped them before it trimmed them.
        return Err(node.gap("dropping empty parts in version 2"));
    }
    node.inactive(&["TRIM_COMMAND"]);
    let settings = json!({
        "attribute": required(node, "ATTR_NAME", name)?,
        "delimiter": required(node, "DELIMITER", expression)?,
        "list": required(node, "LIST_NAME", name)?,
        "trim": choice(node, if node.version < 5 { "TRIM_OPTION" } else { "TRIM_TYPE" }, ENDS)?,
        "drop_empty": drop_empty,
    });
    Ok(Translation::new("AttributeSplitter", settings))
}

pub fn attribute_trimmer(node: &Node<'_>) -> Outcome<Translation> {
    let encoded_names = |node: &Node<'_>, parameter: &str| node.resolved(parameter).map(|text| names_in(&text));
    let settings = json!({
        "attributes": required(node, "SRC_ATTRS", if node.version < 4 { names } else { encoded_names })?,
        "trim": choice(node, "TRIM_TYPE", ENDS)?,
        "characters": node.expression("TRIM_CHARS")?,
        "keep_one": choice(node, "TRIM_TO_NONE", &[("", false), ("yes", false), ("no", true)])?,
    });
    Ok(Translation::new("AttributeTrimmer", settings))
}

pub fn filename_part_extractor(node: &Node<'_>) -> Outcome<Translation> {
    let settings = json!({
        "path": required(node, "SRC_ATTR", expression)?,
        "folder_path": name(node, "DIRPATH_ATTR")?,
        "folder_name": name(node, "DIRNAME_ATTR")?,
        "file_name": name(node, "FULLNAME_ATTR")?,
        "root_name": name(node, "ROOTNAME_ATTR")?,
        "extension": name(node, "EXTENSION_ATTR")?,
    });
    Ok(Translation::new("FilenamePartExtractor", settings))
}

pub fn string_case_changer(node: &Node<'_>) -> Outcome<Translation> {
    let cases = [
        ("upper", "upper"),
        ("uppercase", "upper"),
        ("lower", "lower"),
        ("lowercase", "lower"),
        ("title", "title"),
        ("title case", "title"),
        ("full title", "full_title"),
        ("full title case", "full_title"),
    ];
    let scopes =
        [("", false), ("selected", false), ("selected attributes", false), ("all", true), ("all attributes", true)];
    // The first two are the codes of the choices below.
    node.inactive(&["ATTRCHOICE_ACTION", "CHANGE_TYPE_CASE", "ATTRLIST"]);
    let is_all = node.choice("ATTRCHOICE", &scopes)?;
    let attributes = if is_all { Value::Null } else { required(node, "ATTRLIST", spaced_names)? };
    Ok(Translation::new(
        "StringCaseChanger",
        json!({ "attributes": attributes, "case": node.choice("CHANGE_TYPE", &cases)? }),
    ))
}

pub fn string_concatenator(node: &Node<'_>) -> Outcome<Translation> {
    let line = node.raw("PARM_LINE");
    let text = if node.version == 5 {
        if line.split(',').any(values::is_computed) {
            return Err(node.gap("a function in version 5"));
        }
        let value_of = |name| format!("<at>Value<openparen>{name}<closeparen>");
        line.split(',').map(|part| part.strip_prefix('&').map_or(part.to_owned(), value_of)).collect()
    } else {
        // The editor notes the lengths of its table's rows before the text.
        let noted = line.strip_prefix("fme_basicstring:").and_then(|rest| rest.split_once(':'));
        noted.map_or(line, |(_, text)| text).to_owned()
    };
    let actions = [
        ("", false),
        ("outgoing", false),
        ("create new attribute", false),
        ("selected", true),
        ("overwrite existing attributes", true),
    ];
    node.inactive(&["ATTRCHOICE_ACTION", "ATTRLIST", "VAL_ATTR"]);
    let results = match node.choice("ACTION", &actions)? {
        true => required(node, "ATTRLIST", spaced_names)?,
        false => json!([required(node, "VAL_ATTR", name)?]),
    };
    let text = values::expression(&text, node.macros)?;
    Ok(Translation::new("StringConcatenator", json!({ "text": text, "results": results })))
}

pub fn string_formatter(node: &Node<'_>) -> Outcome<Translation> {
    let format = node.fixed("FORMAT")?;
    let field = format.trim_start_matches(|next: char| next.is_ascii_digit() || "+- .".contains(next));
    if !field.starts_with(['d', 'i', 'f', 'e', 'E', 'x', 'X', 'o', 's']) || field.len() > 1 {
        return Err(node.gap("this value of FORMAT").with(format));
    }
    let settings = json!({ "attributes": required(node, "SRC_ATTRS", names)?, "format": format!("%{format}") });
    Ok(Translation::new("StringFormatter", settings))
}

pub fn string_length_calculator(node: &Node<'_>) -> Outcome<Translation> {
    let settings =
        json!({ "attribute": required(node, "SRC_ATTR", name)?, "result": required(node, "LENGTH_ATTR", name)? });
    Ok(Translation::new("StringLengthCalculator", settings))
}

pub fn string_padder(node: &Node<'_>) -> Outcome<Translation> {
    let settings = json!({
        "attributes": required(node, "SRC_ATTRS", spaced_names)?,
        "width": required(node, "WIDTH", number)?,
        "character": node.expression("PADCHAR")?,
        "side": choice(node, "SIDE", &[("left", "left"), ("right", "right")])?,
        "pad_empty": flag(node, "BLANK_ATTRIBUTE")?,
    });
    Ok(Translation::new("StringPadder", settings))
}

pub fn substring_extractor(node: &Node<'_>) -> Outcome<Translation> {
    let text = if node.version == 0 { value_of(node, "SRC_ATTR")? } else { required(node, "SRC_STRING", expression)? };
    let settings = json!({
        "text": text,
        "start": required(node, "START", number)?,
        "end": required(node, "END", number)?,
        "result": required(node, "RESULT_ATTR", name)?,
    });
    Ok(Translation::new("SubstringExtractor", settings))
}

/// For the oldest versions, which name an attribute where later ones take an expression.
pub fn value_of(node: &Node<'_>, parameter: &str) -> Outcome<Value> {
    Ok(values::value_of(required(node, parameter, name)?.as_str().unwrap_or_default()).into())
}

pub fn text_decoder(node: &Node<'_>) -> Outcome<Translation> {
    node.inactive(&["ATTR_ENCODING"]);
    percent_coding(node, "URL_DECODE", "STRING_TO_DECODE").map(|settings| Translation::new("TextDecoder", settings))
}

pub fn text_encoder(node: &Node<'_>) -> Outcome<Translation> {
    percent_coding(node, "URL_ENCODE", "STRING_TO_ENCODE").map(|settings| Translation::new("TextEncoder", settings))
}

fn percent_coding(node: &Node<'_>, code: &str, text: &str) -> Outcome<Value> {
    choice(node, "ENCODING_TYPE", &[(code, ()), ("URL (Percent Encoding)", ())])?;
    Ok(json!({ "text": required(node, text, expression)?, "result": required(node, "DEST_ATTR", name)? }))
}
