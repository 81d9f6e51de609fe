//! Takes valid JSON apart. Values stay text until they are needed, so that no number is rounded.

use std::borrow::Cow;
use std::fmt;

use geoferry_plugin::{Error, Result, Value};
use serde::Deserializer;
use serde::de::{MapAccess, Visitor};
use serde_json::value::RawValue;

const DEEPEST: usize = 32;

pub(super) type Members<'a> = Vec<(Cow<'a, str>, Value<'a>)>;

/// Usually one, but JSON Lines has one on each line.
pub(super) fn documents(text: &str) -> Result<Vec<&str>> {
    if text.trim().is_empty() {
        return Err(Error::data("the file is empty"));
    }
    let documents = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>();
    let documents: serde_json::Result<_> = documents.map(|document| document.map(RawValue::get)).collect();
    documents.map_err(|error| Error::data(format!("this is not valid JSON: {error}")))
}

/// Without the blanks between its parts, so that a value does not depend on the layout of its file.
pub(super) fn compact(json: &str) -> Cow<'_, str> {
    let is_blank = |character: char| character.is_ascii_whitespace();
    if !json.contains(is_blank) {
        return json.into();
    }
    let (mut in_string, mut is_escaped) = (false, false);
    let kept = json.chars().filter(|&character| {
        in_string ^= character == '"' && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
        in_string || !is_blank(character)
    });
    kept.collect()
}

pub(super) fn elements(array: &str) -> Result<Vec<&str>> {
    let elements: Vec<&RawValue> = serde_json::from_str(array).map_err(Error::data)?;
    Ok(elements.into_iter().map(RawValue::get).collect())
}

/// In the order of the file.
pub(super) fn members(object: &str) -> Result<Vec<(String, &str)>> {
    struct InOrder;
    impl<'de> Visitor<'de> for InOrder {
        type Value = Vec<(String, &'de str)>;

        fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
            out.write_str("an object")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
            let next = || map.next_entry::<String, &RawValue>().transpose();
            std::iter::from_fn(next).map(|entry| entry.map(|(name, value)| (name, value.get()))).collect()
        }
    }
    serde_json::Deserializer::from_str(object).deserialize_map(InOrder).map_err(Error::data)
}

/// Adds the value, or for an object each of its members as `name.member`. What is empty adds nothing.
pub(super) fn flatten<'a>(name: String, json: &'a str, depth: usize, out: &mut Members<'a>) -> Result<()> {
    if json.starts_with('{') {
        check_depth(depth)?;
        let each = |(member, value)| flatten(format!("{name}.{member}"), value, depth + 1, out);
        return members(json)?.into_iter().try_for_each(each);
    }
    let value = unpacked(json, depth)?;
    out.extend((!matches!(&value, Value::List(items) if items.is_empty())).then(|| (name.into(), value)));
    Ok(())
}

fn unpacked(json: &str, depth: usize) -> Result<Value<'_>> {
    check_depth(depth)?;
    match json.as_bytes().first() {
        Some(b'[') => {
            elements(json)?.into_iter().map(|own| unpacked(own, depth + 1)).collect::<Result<_>>().map(Value::List)
        }
        Some(b'{') => {
            let mut flat = Vec::new();
            members(json)?.into_iter().try_for_each(|(name, value)| flatten(name, value, depth + 1, &mut flat))?;
            Ok(Value::Record(flat))
        }
        _ => Value::from_json(json),
    }
}

fn check_depth(depth: usize) -> Result<()> {
    let too_deep =
        || Error::data(format!("values are nested more than {DEEPEST} deep; -r FLATTEN=no keeps them as JSON"));
    (depth <= DEEPEST).then_some(()).ok_or_else(too_deep)
}
