//! Features that come from Python. Flat names become lists and records again, and noted values get their kinds back.

use std::borrow::Cow;
use std::collections::HashMap;

use geoferry_data::{Error, Feature, Result, Value};

use crate::notes::{self, Note};
use crate::wire::{fields, text, unexpected};

/// An index that is really an identifier would make a list of almost nothing but gaps.
const WIDEST_GAP: usize = 1000;

type Named<'a> = (Cow<'a, str>, Value<'a>);

/// Makes `feature` what a row from `geoferry_worker.features.to_row` says, in the memory that it has.
pub fn load_feature(feature: &mut Feature, row: Value<'_>) -> Result<()> {
    let [feature_type, attributes, wkb, crs, notes] = fields(row)?;
    let Value::Record(attributes) = attributes else { return Err(unexpected(&attributes, "a dictionary")) };
    feature.clear();
    feature.feature_type.push_str(&text(feature_type)?);
    feature.set_crs(Some(&*text(crs)?).filter(|crs| !crs.is_empty()));
    let notes = text(notes)?;
    if notes.is_empty() && !attributes.iter().any(|(name, _)| name.contains('{')) {
        attributes.into_iter().for_each(|(name, value)| feature.set(&name, value));
    } else {
        set_restored(feature, attributes, &Vec::from_iter(notes::read(&notes)));
    }
    let Value::Bytes(wkb) = wkb else { return Ok(()) };
    feature.set_wkb_with(|room| {
        room.extend_from_slice(&wkb);
        Ok::<_, Error>(())
    })
}

fn set_restored<'a>(feature: &mut Feature, mut attributes: Vec<Named<'a>>, notes: &[(Note, &'a str)]) {
    let given = attributes.len();
    let empty_lists = notes.iter().filter(|(note, _)| *note == Note::EmptyList);
    attributes.extend(empty_lists.map(|(_, name)| (Cow::Borrowed(*name), Value::List(Vec::new()))));

    // Each attribute that is to be, with its value unless its parts contradict each other, and the indexes of those.
    let mut wholes: Vec<(&str, Option<Value<'_>>, Vec<usize>)> = Vec::new();
    let mut places = HashMap::new();
    for (index, (name, value)) in attributes.iter().enumerate() {
        let path = Path::of(name, notes);
        let place = *places.entry(path.root).or_insert(wholes.len());
        if place == wholes.len() {
            wholes.push((path.root, Some(Value::Missing), Vec::new()));
        }
        let (_, whole, parts) = &mut wholes[place];
        match whole.as_mut().and_then(|whole| slot(whole, &path.steps)) {
            Some(free @ Value::Missing) => *free = path.restored(value, notes),
            // A list that was empty has been filled or replaced.
            _ if index >= given => {}
            _ => *whole = None,
        }
        parts.extend(Some(index).filter(|_| index < given));
    }
    for (root, whole, parts) in wholes {
        match whole {
            Some(whole) => feature.set(root, whole),
            None => parts.iter().for_each(|index| feature.set(&attributes[*index].0, attributes[*index].1.clone())),
        }
    }
}

enum Step<'a> {
    Item(usize),
    Member(&'a str),
}

/// A flat name, taken apart.
struct Path<'a> {
    root: &'a str,
    steps: Vec<Step<'a>>,
    /// The name with `{}` for every index.
    pattern: String,
}

impl<'a> Path<'a> {
    fn of(name: &'a str, notes: &[(Note, &'a str)]) -> Self {
        let Some(mut path) = Self::parse(name, notes).filter(|_| !notes.contains(&(Note::Verbatim, name))) else {
            return Self { root: name, steps: Vec::new(), pattern: name.into() };
        };
        let is_own = |column: &str| !path.steps.is_empty() && column.strip_suffix("{}") == Some(path.root);
        if let Some((_, column)) = notes.iter().find(|(note, column)| *note == Note::Beside && is_own(column)) {
            path.root = column;
        }
        path
    }

    fn parse(name: &'a str, notes: &[(Note, &str)]) -> Option<Self> {
        let mut pattern = String::new();
        let (root, mut rest) = word(name, &mut pattern, notes)?;
        let mut steps = Vec::new();
        while !rest.is_empty() {
            if let Some(member) = rest.strip_prefix('.') {
                pattern.push('.');
                let (member, after) = word(member, &mut pattern, notes)?;
                steps.push(Step::Member(member));
                rest = after;
            } else {
                let (digits, after) = rest.strip_prefix('{')?.split_once('}')?;
                steps.push(Step::Item(digits.parse().ok().filter(|index: &usize| index.to_string() == digits)?));
                pattern.push_str("{}");
                rest = after;
            }
        }
        Some(Self { root, steps, pattern })
    }

    fn restored<'v>(&self, value: &Value<'v>, notes: &[(Note, &str)]) -> Value<'v> {
        let restored = notes.iter().find_map(|(note, name)| match note {
            Note::Hides(kind) if *name == self.pattern => kind.restore(value),
            _ => None,
        });
        restored.unwrap_or_else(|| value.clone())
    }
}

/// Splits off the name of an attribute or member, and adds it to `pattern`. A dot ends it only if it names a record.
fn word<'a>(text: &'a str, pattern: &mut String, notes: &[(Note, &str)]) -> Option<(&'a str, &'a str)> {
    let is_record = |word: &str| {
        notes.iter().any(|(note, name)| *note == Note::Record && name.strip_prefix(pattern.as_str()) == Some(word))
    };
    let end = text.match_indices(['{', '.']).find(|(at, mark)| *mark == "{" || is_record(&text[..*at]));
    let (word, rest) = text.split_at(end.map_or(text.len(), |(at, _)| at));
    pattern.push_str(word);
    (!word.is_empty()).then_some((word, rest))
}

/// The place that the steps lead to, which is made if need be. There is none if something else is in the way.
fn slot<'w, 'a>(whole: &'w mut Value<'a>, steps: &[Step<'a>]) -> Option<&'w mut Value<'a>> {
    let Some((step, further)) = steps.split_first() else { return Some(whole) };
    if matches!(whole, Value::Missing) {
        *whole = if matches!(step, Step::Item(_)) { Value::List(Vec::new()) } else { Value::Record(Vec::new()) };
    }
    let part = match (whole, step) {
        (Value::List(items), Step::Item(index)) if *index <= items.len() + WIDEST_GAP => {
            items.resize(items.len().max(index + 1), Value::Missing);
            &mut items[*index]
        }
        (Value::Record(members), Step::Member(name)) => {
            let place = members.iter().position(|(known, _)| known == name).unwrap_or(members.len());
            if place == members.len() {
                members.push(((*name).into(), Value::Missing));
            }
            &mut members[place].1
        }
        _ => return None,
    };
    slot(part, further)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn loaded(names: &[&str], notes: &str) -> String {
        let attributes = names.iter().zip(1i64..).map(|(name, number)| ((*name).into(), number.into())).collect();
        let row = vec!["towns".into(), Value::Record(attributes), Value::Null, "".into(), notes.into()];
        let mut feature = Feature::default();
        load_feature(&mut feature, Value::List(row)).unwrap();
        Vec::from_iter(feature.attributes().iter().map(|(name, value)| format!("{name}={value}"))).join(" ")
    }

    #[test]
    fn flat_names_are_gathered() {
        assert_eq!(
            loaded(&["a{1}", "b", "a{0}", "c{0}.x.y", "c{2}.z{0}"], ""),
            r#"a=[3,1] b=2 c=[{"x.y":4},null,{"z":[5]}]"#
        );
        assert_eq!(loaded(&["a.x", "b.x"], "ra\0"), r#"a={"x":1} b.x=2"#);
    }

    #[test]
    fn what_cannot_be_gathered_keeps_its_names() {
        assert_eq!(loaded(&["a", "a{0}", "b{0}", "b{0}.x"], ""), "a=1 a{0}=2 b{0}=3 b{0}.x=4");
        assert_eq!(loaded(&["a{01}", "{0}", "b{x}", "c{123456789}"], ""), "a{01}=1 {0}=2 b{x}=3 c{123456789}=4");
    }

    #[test]
    fn an_empty_list_comes_back_unless_something_has_taken_its_place() {
        assert_eq!(loaded(&["b{0}", "c"], "ea\0eb\0ec\0"), "b=[1] c=2 a=[]");
    }
}
