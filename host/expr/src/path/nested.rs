//! Reads and changes the parts of lists, and works out the types that result.

use std::sync::Arc;

use arrow_schema::{DataType, Field, FieldRef};
use geoferry_data::{Attribute, Encoding, Error, Result, Value};

use crate::values::{common_type, expanded};

const MOST_STEPS: usize = 32;
/// Setting an element makes room for all before it, in every row.
const MOST_ADDED_ELEMENTS: usize = 10_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    Index(usize),
    Every,
    Member(String),
}

/// Reads what follows a list's name. A member's name may hold dots.
pub fn parse_steps(mut text: &str) -> Option<Vec<Step>> {
    let mut steps = Vec::new();
    while !text.is_empty() && steps.len() < MOST_STEPS {
        if let Some(rest) = text.strip_prefix('.') {
            let name;
            (name, text) = rest.split_at(rest.find('{').unwrap_or(rest.len()));
            steps.push((!name.is_empty()).then(|| Step::Member(name.to_owned()))?);
        } else {
            let digits;
            (digits, text) = text.strip_prefix('{')?.split_once('}')?;
            steps.push(if digits.is_empty() { Step::Every } else { Step::Index(digits.parse().ok()?) });
        }
    }
    text.is_empty().then_some(steps)
}

fn list_of(item: DataType) -> DataType {
    DataType::List(Arc::new(Field::new_list_field(item, true)))
}

/// The type of a part. `None` if the list has no such part.
pub fn type_at(list: &Attribute, steps: &[Step]) -> Option<Attribute> {
    fn at(whole: &DataType, steps: &[Step]) -> Option<DataType> {
        let Some((step, rest)) = steps.split_first() else { return Some(whole.clone()) };
        match (step, whole) {
            (Step::Index(_), DataType::List(item)) => at(item.data_type(), rest),
            (Step::Every, DataType::List(item)) => at(item.data_type(), rest).map(list_of),
            (Step::Member(name), DataType::Struct(fields)) => at(fields.find(name)?.1.data_type(), rest),
            _ => None,
        }
    }
    if list.encoding == Encoding::Json {
        return Some(Attribute::json(""));
    }
    at(&list.data_type, steps).map(|data_type| Attribute::new("", data_type))
}

/// The type of a list once a part is set. It is JSON where no Arrow type would do.
pub fn type_with(list: Option<&Attribute>, steps: &[Step], part: &Attribute) -> Attribute {
    fn with(whole: Option<&DataType>, steps: &[Step], part: &DataType) -> Option<DataType> {
        let Some((step, rest)) = steps.split_first() else {
            let [old, new] = [whole.unwrap_or(part), part].map(|data_type| Attribute::new("", data_type.clone()));
            let common = common_type(&old, &new);
            return (common.encoding == Encoding::Plain).then_some(common.data_type);
        };
        let part = if let (Step::Every, DataType::List(item)) = (step, part) { item.data_type() } else { part };
        match (step, whole) {
            (Step::Member(name), None | Some(DataType::Struct(_))) => {
                let mut fields = if let Some(DataType::Struct(fields)) = whole { fields.to_vec() } else { Vec::new() };
                let index = fields.iter().position(|field| field.name() == name);
                let member = with(index.map(|index| fields[index].data_type()), rest, part)?;
                let field = Arc::new(Field::new(name, member, true));
                match index {
                    Some(index) => fields[index] = field,
                    None => fields.push(field),
                }
                Some(DataType::Struct(fields.into()))
            }
            (Step::Member(_), _) => None,
            (_, Some(DataType::List(item))) => with(Some(item.data_type()), rest, part).map(list_of),
            (_, None) => with(None, rest, part).map(list_of),
            _ => None,
        }
    }
    let is_plain = list.into_iter().chain([part]).all(|attribute| attribute.encoding == Encoding::Plain);
    let plain = with(list.map(|list| &list.data_type), steps, &part.data_type).filter(|_| is_plain);
    plain.map_or_else(|| Attribute::json(""), |data_type| Attribute::new("", data_type))
}

/// The type of a list once a part that it has is removed. `None` if nothing is left.
pub fn type_without(list: &Attribute, steps: &[Step]) -> Option<Attribute> {
    fn without(whole: &DataType, steps: &[Step]) -> Option<DataType> {
        let (step, rest) = steps.split_first()?;
        match (step, whole) {
            (Step::Every, DataType::List(item)) => without(item.data_type(), rest).map(list_of),
            (Step::Member(name), DataType::Struct(fields)) => {
                let left = |field: &FieldRef| {
                    if field.name() != name {
                        return Some(field.clone());
                    }
                    without(field.data_type(), rest).map(|member| Arc::new(Field::new(name, member, true)))
                };
                let fields = Vec::from_iter(fields.iter().filter_map(left));
                (!fields.is_empty()).then(|| DataType::Struct(fields.into()))
            }
            _ => Some(whole.clone()),
        }
    }
    if list.encoding == Encoding::Json {
        return (steps != [Step::Every]).then(|| list.clone());
    }
    without(&list.data_type, steps).map(|data_type| Attribute::new("", data_type))
}

pub fn take<'a>(whole: Value<'a>, steps: &[Step]) -> Value<'a> {
    let Some((step, rest)) = steps.split_first() else { return whole };
    let part = match (step, whole) {
        (Step::Every, Value::List(items)) => {
            return Value::List(items.into_iter().map(|item| take(item, rest)).collect());
        }
        (Step::Index(index), Value::List(items)) => items.into_iter().nth(*index),
        (Step::Member(name), Value::Record(members)) => {
            members.into_iter().find(|(known, _)| known == name).map(|(_, member)| member)
        }
        _ => None,
    };
    part.map_or(Value::Missing, |part| take(part, rest))
}

/// For `{}`, a list is dealt out among the elements, and any other value goes to each.
pub fn put<'a>(whole: &mut Value<'a>, steps: &[Step], part: Value<'a>) -> Result<()> {
    if part == Value::Missing {
        remove(whole, steps);
        return Ok(());
    }
    let Some((step, rest)) = steps.split_first() else {
        *whole = part;
        return Ok(());
    };
    if !whole.is_present() {
        *whole = if matches!(step, Step::Member(_)) { Value::Record(Vec::new()) } else { Value::List(Vec::new()) };
    }
    match (step, whole) {
        (Step::Index(index), Value::List(items)) => {
            if index.saturating_sub(items.len()) > MOST_ADDED_ELEMENTS {
                return Err(Error::usage(format!(
                    "this would add over {MOST_ADDED_ELEMENTS} empty elements to a list"
                )));
            }
            items.resize(items.len().max(index + 1), Value::Null);
            put(&mut items[*index], rest, part)
        }
        (Step::Every, Value::List(items)) => match expanded(part) {
            Value::List(parts) => {
                items.resize(items.len().max(parts.len()), Value::Null);
                items.iter_mut().zip(parts).try_for_each(|(item, part)| put(item, rest, part))
            }
            part => items.iter_mut().try_for_each(|item| put(item, rest, part.clone())),
        },
        (Step::Member(name), Value::Record(members)) => {
            let index = members.iter().position(|(known, _)| known == name).unwrap_or_else(|| {
                members.push((name.clone().into(), Value::Missing));
                members.len() - 1
            });
            put(&mut members[index].1, rest, part)
        }
        _ => Err(Error::data("setting this part of a list would overwrite a value of another shape")),
    }
}

pub fn remove(whole: &mut Value<'_>, steps: &[Step]) {
    let Some((step, rest)) = steps.split_first() else { return *whole = Value::Missing };
    match (step, &mut *whole) {
        (Step::Every, Value::List(_)) if rest.is_empty() => *whole = Value::Missing,
        (Step::Every, Value::List(items)) => items.iter_mut().for_each(|item| remove(item, rest)),
        (Step::Index(index), Value::List(items)) if *index < items.len() => {
            remove(&mut items[*index], rest);
            items.pop_if(|last| *last == Value::Missing);
        }
        (Step::Member(name), Value::Record(members)) => {
            members.iter_mut().filter(|(known, _)| known == name).for_each(|(_, member)| remove(member, rest));
            members.retain(|(_, member)| *member != Value::Missing);
        }
        _ => {}
    }
    if matches!(whole, Value::Record(members) if members.is_empty()) {
        *whole = Value::Missing;
    }
}
