//! Transformers that find and replace text.

use serde_json::{Value, json};

use super::parameters::{expression, flag, literal, name, names, names_in, required, stand_in};
use super::strings::value_of;
use crate::gap::Outcome;
use crate::node::Node;
use crate::translator::Translation;
use crate::{values, words};

pub fn string_replacer(node: &Node<'_>) -> Outcome<Translation> {
    let regex = flag(node, "REGEXP")?;
    let replacements =
        if node.version < 6 { vec![sole_replacement(node, regex)?] } else { table_of_replacements(node)? };
    let settings = json!({
        "replacements": replacements,
        "regex": regex,
        "case_sensitive": flag(node, "CASE")?,
        "if_no_match": stand_in(node, "NO_MATCH")?,
    });
    Ok(Translation::new("StringReplacer", settings))
}

fn sole_replacement(node: &Node<'_>, regex: bool) -> Outcome<Value> {
    if regex && node.version < 5 && node.raw("REPLACE_TEXT").contains("<amp>") {
        // Only some builds take it for the match.
        return Err(node.gap("& in the replacement of a regular expression"));
    }
    let find = required(node, "FIND_TEXT", expression)?;
    Ok(json!({
        "attributes": required(node, "SRC_ATTRS", names)?,
        "find": if regex && node.version < 4 { as_in_tcl(find) } else { find },
        "replace": node.expression("REPLACE_TEXT")?,
    }))
}

fn table_of_replacements(node: &Node<'_>) -> Outcome<Vec<Value>> {
    let cells = words::cells(node.raw("STR_REPLACE_TABLE"), ' ');
    let replacement = |row: &[String]| match row {
        [attributes, find, replace @ ..] if !attributes.is_empty() && !find.is_empty() => {
            let replace = replace.first().filter(|cell| !cell.is_empty());
            Ok(json!({
                "attributes": names_in(&node.macros.resolve(attributes)?),
                "find": values::expression(find, node.macros)?,
                "replace": replace.map(|cell| values::expression(cell, node.macros)).transpose()?,
            }))
        }
        _ => Err(node.gap("this layout of STR_REPLACE_TABLE")),
    };
    cells.chunks(3).map(replacement).collect()
}

/// To Tcl, which the oldest versions use, a dot matches the end of a line too.
fn as_in_tcl(regex: Value) -> Value {
    match regex {
        Value::String(text) if text.contains(['.', '@', '$']) => format!("(?s){text}").into(),
        other => other,
    }
}

pub fn first_string_searcher(node: &Node<'_>) -> Outcome<Translation> {
    let settings = json!({
        "text": value_of(node, "ATTRIBUTE")?,
        "regex": as_in_tcl(required(node, "REGEXP", expression)?),
        "case_sensitive": flag(node, "CASE")?,
        "result": "_matched_characters",
        "groups_list": "_matched_parts",
    });
    Ok(Translation::new("StringSearcher", settings))
}

pub fn string_searcher(node: &Node<'_>) -> Outcome<Translation> {
    let settings = json!({
        "text": required(node, "STRING_TO_SEARCH", expression)?,
        "regex": required(node, "REGEXP", expression)?,
        "case_sensitive": flag(node, "CASE")?,
        "unify_line_ends": node.version >= 4,
        "result": name(node, "MATCHED_RESULT_ATTR")?,
        "matches_list": name(node, "MATCHES_ATTR")?,
        "parts_list": name(node, "MATCHED_PARTS_ATTR")?,
    });
    Ok(Translation::new("StringSearcher", settings))
}

pub fn string_pair_replacer(node: &Node<'_>) -> Outcome<Translation> {
    let map = node.fixed("MAP")?;
    let words = tcl_words(&map).filter(|words| words.len() % 2 == 0 && !values::is_computed(&map));
    let words = words.ok_or_else(|| node.gap("this value of MAP").with(&map))?;
    let settings = json!({
        "attribute": required(node, "SRC_ATTR", name)?,
        "pairs": Vec::from_iter(words.chunks(2).map(|pair| [literal(&pair[0]), literal(&pair[1])])),
        "case_sensitive": flag(node, "CASE")?,
        "result": required(node, "RESULT_ATTR", name)?,
    });
    Ok(Translation::new("StringPairReplacer", settings))
}

/// The words of a Tcl list. `None` if it has braces around a word, or an escape by number.
fn tcl_words(list: &str) -> Option<Vec<String>> {
    let (mut words, mut word, mut is_quoted) = (Vec::new(), None::<String>, false);
    let mut characters = list.chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' => word.get_or_insert_default().push(match characters.next()? {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                other if other.is_ascii_alphanumeric() => return None,
                other => other,
            }),
            '"' if is_quoted || word.is_none() => {
                is_quoted = !is_quoted;
                word.get_or_insert_default();
            }
            '{' if word.is_none() => return None,
            _ if character.is_ascii_whitespace() && !is_quoted => words.extend(word.take()),
            _ => word.get_or_insert_default().push(character),
        }
    }
    words.extend(word);
    (!is_quoted).then_some(words)
}
