//! Makes attributes of a JSON value.

use std::borrow::Cow;

use geoferry_data::{Feature, Value};

use super::as_attribute;

type Members = Vec<(Cow<'static, str>, Value<'static>)>;

/// Sets an attribute for each member of an object, or a list for an array. The name of a list ends in `{}`.
pub fn flatten(value: Value<'static>, prefix: &str, recursive: bool, feature: &mut Feature) {
    let mut members = Members::new();
    match value {
        Value::Record(own) => {
            for (name, member) in own {
                let member = if recursive { member } else { as_attribute(member) };
                add(format!("{prefix}{name}"), member, &mut members);
            }
        }
        Value::List(items) => {
            let items = if recursive { items } else { items.into_iter().map(as_attribute).collect() };
            add(if prefix.is_empty() { "array" } else { prefix }.to_owned(), Value::List(items), &mut members);
        }
        _ => {}
    }
    for (name, value) in members {
        match value {
            Value::List(_) => feature.set(&format!("{name}{{}}"), value),
            _ => feature.set(&name, value),
        }
    }
}

/// As in FME, objects become names with dots, and empty arrays and objects leave nothing.
fn add(name: String, value: Value<'static>, members: &mut Members) {
    match value {
        Value::Record(own) => own.into_iter().for_each(|(key, member)| add(format!("{name}.{key}"), member, members)),
        Value::List(items) if items.is_empty() => {}
        other => members.push((name.into(), element(other))),
    }
}

fn element(value: Value<'static>) -> Value<'static> {
    match value {
        Value::List(items) => Value::List(items.into_iter().map(element).collect()),
        Value::Record(own) => {
            let mut members = Members::new();
            own.into_iter().for_each(|(name, member)| add(name.into_owned(), member, &mut members));
            Value::Record(members)
        }
        scalar => as_attribute(scalar),
    }
}
