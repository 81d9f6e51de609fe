//! Turns one encoded cell or parameter into a setting's value.

mod composite;
pub mod tests;

use geoferry_expr::Expression;
use serde_json::{Value, json};

use crate::gap::{Gap, Outcome};
use crate::macros::Macros;
use crate::words::decode;

/// In place of a value: the attribute stays as it is.
pub const NO_ACTION: &str = "_FME_NO_OP_";
pub const NULL: &str = "FME_NULL_VALUE";
const BLANK: &str = "_FME_BLANK_STRING_";
const CONDITIONAL: &str = "FME_CONDITIONAL:";
/// The escapes of our own expressions, without their opening bracket.
const OUR_WORDS: [&str; 12] = [
    "at>",
    "openparen>",
    "closeparen>",
    "opencurly>",
    "closecurly>",
    "comma>",
    "quote>",
    "backslash>",
    "dollar>",
    "space>",
    "lt>",
    "gt>",
];
const MOST_LEVELS: usize = 16;

/// What a parameter takes.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Text,
    Arithmetic,
    AttributeValue,
}

/// Plain text. A macro stays as `$(NAME)`, for the workspace to fill in.
pub fn text(encoded: &str) -> String {
    Vec::from_iter(encoded.split("$(").map(|part| decode(part).replace("$(", "$$("))).join("$(")
}

/// A value that may differ between features: a constant, text with functions, or a conditional value.
pub fn expression(encoded: &str, macros: &Macros) -> Outcome<Value> {
    value(encoded, Kind::Text, macros, 0)
}

/// As [`expression`], for a parameter that takes a number, where `@Value(a)*2` is arithmetic.
pub fn arithmetic(encoded: &str, macros: &Macros) -> Outcome<Value> {
    value(encoded, Kind::Arithmetic, macros, 0)
}

/// As [`expression`], for the new value of an attribute, which may be to keep the old one.
pub fn attribute_value(encoded: &str, macros: &Macros) -> Outcome<Value> {
    value(encoded, Kind::AttributeValue, macros, 0)
}

/// The expression for an attribute's value. The name is as [`text`] gives it.
pub fn value_of(name: &str) -> String {
    let mut escaped = String::new();
    let mut is_in_macro = false;
    for character in name.chars() {
        match character {
            '(' if escaped.ends_with("$$") => escaped.replace_range(escaped.len() - 1.., "<openparen>"),
            '(' | ')' if is_in_macro || character == '(' && escaped.ends_with('$') => {
                is_in_macro = character == '(';
                escaped.push(character);
            }
            '(' => escaped += "<openparen>",
            ')' => escaped += "<closeparen>",
            '"' => escaped += "<quote>",
            '@' => escaped += "<at>",
            '<' => escaped += "<lt>",
            _ => escaped.push(character),
        }
    }
    format!("@Value({escaped})")
}

/// Whether it calls a function or is conditional.
pub fn is_computed(encoded: &str) -> bool {
    encoded.starts_with(CONDITIONAL) || called_names(&decode(encoded)).next().is_some()
}

fn called_names(text: &str) -> impl Iterator<Item = &str> {
    let names = text.split('@').skip(1).filter_map(|after| after.split_once('(')).map(|(name, _)| name);
    let is_in_name = |character: char| character.is_ascii_alphanumeric() || character == '_';
    names.filter(move |name| name.starts_with(char::is_alphabetic) && name.chars().all(is_in_name))
}

/// With the present values of its macros, which remain free to change.
fn at_present(encoded: &str, macros: &Macros) -> Option<String> {
    let pinned = macros.pinned.take();
    let resolved = macros.resolve(encoded).ok();
    macros.pinned.replace(pinned);
    resolved
}

fn value(encoded: &str, kind: Kind, macros: &Macros, level: usize) -> Outcome<Value> {
    if let Some(table) = encoded.strip_prefix(CONDITIONAL) {
        return conditional(table, kind, macros, level);
    }
    let present = at_present(encoded, macros);
    let is_special = |text: &String| is_computed(text) || [NULL, BLANK, NO_ACTION].contains(&text.as_str());
    if present.as_ref().is_some_and(|present| present != encoded && is_special(present) && !is_computed(encoded)) {
        return value(&macros.resolve(encoded)?, kind, macros, level);
    }
    let written = |encoded: &str| {
        let plain = OUR_WORDS
            .iter()
            .rev()
            .fold(text(encoded), |text, word| text.replace(&format!("<{word}"), &format!("\0{word}")));
        let plain = plain.replace('\0', "<lt>");
        let is_number = |text: &str| text.trim().parse::<f64>().is_ok();
        let is_bare = is_number(&plain) || plain.starts_with("$(") && present.as_deref().is_none_or(is_number);
        if kind == Kind::Arithmetic && !is_bare { format!("@Evaluate({plain})") } else { plain }
    };
    Ok(match encoded {
        NULL => json!({ "null": true }),
        "" | BLANK => "".into(),
        NO_ACTION if kind == Kind::AttributeValue => "@CurrentAttribute()".into(),
        NO_ACTION => return Err(Gap::new("a value of No Action in a parameter")),
        // As a number it is written the same way, and sums of it stay whole.
        _ if kind == Kind::AttributeValue
            && let Some(integer) = integer(encoded) =>
        {
            integer.into()
        }
        _ if let Some(name) = encoded.strip_prefix('&').filter(|name| !name.is_empty()) => value_of(&text(name)).into(),
        _ => {
            present.iter().try_for_each(|present| check(&written(present)))?;
            written(encoded).into()
        }
    })
}

/// If the text is the usual way to write it.
pub fn integer(text: &str) -> Option<i64> {
    text.parse().ok().filter(|integer: &i64| integer.to_string() == text)
}

fn check(expression: &str) -> Outcome<()> {
    let Err(error) = Expression::parse(expression) else { return Ok(()) };
    Err(match called_names(expression).find(|name| !Expression::has_function(name)) {
        Some(name) => Gap::new(format!("the function @{name}")),
        None => Gap::new("an expression that cannot be read").with(format!("{error}: {expression:.120}")),
    })
}

/// Reads `DEFAULT_VALUE'else'test'value'test'value'FME_NUM_CONDITIONS3___`.
fn conditional(table: &str, kind: Kind, macros: &Macros, level: usize) -> Outcome<Value> {
    let unreadable = || Gap::new("a conditional value that cannot be read").with(format!("{table:.120}"));
    let branch = |encoded: &str| match encoded.starts_with(CONDITIONAL) {
        true => value(&decode(encoded), kind, macros, level + 1),
        false => value(encoded, kind, macros, level + 1),
    };
    let parts = Vec::from_iter(table.split('\''));
    let ["DEFAULT_VALUE", otherwise, cases @ .., count] = &parts[..] else { return Err(unreadable()) };
    let (cases, rest) = cases.as_chunks();
    if !rest.is_empty() || !count.starts_with("FME_NUM_CONDITIONS") || level == MOST_LEVELS {
        return Err(unreadable());
    }
    let case = |[test, then]: &[&str; 2]| Ok(json!({ "when": tests::packed(test, macros)?, "then": branch(then)? }));
    Ok(json!({ "cases": cases.iter().map(case).collect::<Outcome<Vec<_>>>()?, "else": branch(otherwise)? }))
}
