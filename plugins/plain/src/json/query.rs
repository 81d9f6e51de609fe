//! Finds the values that are rows.

use geoferry_plugin::{Error, Result};

use super::values::{elements, members};

pub(super) enum Step {
    Every,
    Element(usize),
    Member(String),
}

/// Reads a query such as `json["items"][*]`.
pub(super) fn parse(query: &str) -> Result<Vec<Step>> {
    steps(query).ok_or_else(|| {
        Error::usage(format!("QUERY {query}: it takes json and then steps such as [\"name\"], [0] or [*]"))
    })
}

fn steps(query: &str) -> Option<Vec<Step>> {
    let (mut rest, mut steps) = (query.trim().strip_prefix("json")?, Vec::new());
    while !rest.is_empty() {
        rest = rest.trim_start().strip_prefix('[')?.trim_start();
        let (step, length) = if rest.starts_with('"') {
            let mut texts = serde_json::Deserializer::from_str(rest).into_iter();
            (Step::Member(texts.next()?.ok()?), texts.byte_offset())
        } else {
            let inside = rest.split_once(']')?.0;
            (if inside.trim() == "*" { Step::Every } else { Step::Element(inside.trim().parse().ok()?) }, inside.len())
        };
        steps.push(step);
        rest = rest[length..].trim_start().strip_prefix(']')?;
    }
    Some(steps)
}

/// The documents are valid, and have no blanks around them. Without steps, a lone array is a list of rows.
pub(super) fn rows<'a>(documents: Vec<&'a str>, steps: Option<&[Step]>) -> Result<Vec<&'a str>> {
    match (steps, &documents[..]) {
        (Some(steps), _) => matches(documents, steps),
        (None, [only]) if only.starts_with('[') => elements(only),
        (None, _) => Ok(documents),
    }
}

fn matches<'a>(mut found: Vec<&'a str>, steps: &[Step]) -> Result<Vec<&'a str>> {
    for step in steps {
        for value in std::mem::take(&mut found) {
            match (step, value.as_bytes().first()) {
                (Step::Every, Some(b'[')) => found.extend(elements(value)?),
                (Step::Element(index), Some(b'[')) => found.extend(elements(value)?.get(*index)),
                (Step::Every, Some(b'{')) => found.extend(members(value)?.into_iter().map(|(_, value)| value)),
                (Step::Member(name), Some(b'{')) => {
                    found.extend(members(value)?.into_iter().rfind(|(own, _)| own == name).map(|(_, value)| value));
                }
                _ => {}
            }
        }
    }
    Ok(found)
}
