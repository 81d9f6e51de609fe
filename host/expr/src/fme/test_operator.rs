//! The Tester's operators, and the small languages on their right sides.

use geoferry_data::{Value, ValueKind};

use super::on_demand::{as_truth, is_blank, text_in};
use super::time::Moment;
use crate::number::Number;
use crate::tree::Comparison;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Compare(Comparison),
    In,
    InRange,
    Like,
    Contains,
    BeginsWith,
    EndsWith,
    ContainsRegex,
    TypeIs,
    HasValue,
    IsNull,
    IsEmpty,
    IsMissing,
}

const OPERATORS: &[(&str, Operator)] = &[
    ("=", Operator::Compare(Comparison::Equal)),
    ("==", Operator::Compare(Comparison::Equal)),
    ("!=", Operator::Compare(Comparison::NotEqual)),
    ("<>", Operator::Compare(Comparison::NotEqual)),
    ("<", Operator::Compare(Comparison::Less)),
    ("<=", Operator::Compare(Comparison::LessOrEqual)),
    (">", Operator::Compare(Comparison::Greater)),
    (">=", Operator::Compare(Comparison::GreaterOrEqual)),
    ("in", Operator::In),
    ("in range", Operator::InRange),
    ("like", Operator::Like),
    ("contains", Operator::Contains),
    ("begins with", Operator::BeginsWith),
    ("ends with", Operator::EndsWith),
    ("contains regex", Operator::ContainsRegex),
    ("type is", Operator::TypeIs),
    ("has a value", Operator::HasValue),
    ("has value", Operator::HasValue),
    ("is null", Operator::IsNull),
    ("is empty", Operator::IsEmpty),
    ("is empty string", Operator::IsEmpty),
    ("is missing", Operator::IsMissing),
];

impl Operator {
    /// The operator, and whether it is negated. Letter case, underscores and FME's word "attribute" do not matter.
    pub fn parse(text: &str) -> Result<(Self, bool), String> {
        let lower = text.replace("<lt>", "<").to_lowercase();
        let words = Vec::from_iter(lower.split([' ', '_']).filter(|word| !matches!(*word, "" | "attribute")));
        let name = Vec::from_iter(words.iter().copied().filter(|word| *word != "not")).join(" ");
        let known = OPERATORS.iter().find(|(known, _)| *known == name);
        known.map(|(_, operator)| (*operator, words.contains(&"not"))).ok_or_else(|| {
            let names = || OPERATORS.iter().map(|(name, _)| *name);
            match super::closest(&name, names()) {
                Some(known) => {
                    format!("there is no operator \"{text}\"; did you mean \"{known}\"?")
                }
                None => {
                    format!("there is no operator \"{text}\". The operators are {}", Vec::from_iter(names()).join(", "))
                }
            }
        })
    }

    pub fn has_right_side(self) -> bool {
        !matches!(self, Self::HasValue | Self::IsNull | Self::IsEmpty | Self::IsMissing)
    }

    /// Whether letter case counts unless the test says otherwise.
    pub fn is_case_sensitive(self) -> bool {
        !matches!(self, Self::Like | Self::Contains | Self::BeginsWith | Self::EndsWith)
    }
}

/// The values that pass each of some comparisons.
pub type Span = Vec<(Comparison, Value<'static>)>;

/// A number is read once here, and not for each row. One that would not be written the same way stays text.
pub fn bound(text: &str) -> Value<'static> {
    text.parse()
        .ok()
        .filter(|integer: &i64| integer.to_string() == text)
        .map_or_else(|| text.to_owned().into(), Value::Integer)
}

/// Reads the likes of `1,5-9,"LL-27"`. A hyphen outside quotes makes a range, unless it is a sign or in a date.
pub fn parse_list(mut text: &str) -> Result<Vec<Span>, String> {
    let mut spans = Vec::new();
    loop {
        text = text.trim_start();
        let (quoted, rest) = match text.strip_prefix('"') {
            Some(rest) => rest
                .split_once('"')
                .map(|(item, rest)| (Some(item), rest))
                .ok_or("a quote in the list is never closed")?,
            None => (None, text),
        };
        let (bare, rest) = rest.split_once(',').map_or((rest.trim(), None), |(bare, rest)| (bare.trim(), Some(rest)));
        spans.push(match (quoted, range_in(bare)) {
            (Some(_), _) if !bare.is_empty() => {
                return Err(format!("a comma must come before {bare} in the list"));
            }
            (None, Some([low, high])) => {
                vec![(Comparison::GreaterOrEqual, bound(low)), (Comparison::LessOrEqual, bound(high))]
            }
            _ => vec![(Comparison::Equal, bound(quoted.unwrap_or(bare)))],
        });
        let Some(rest) = rest else { return Ok(spans) };
        text = rest;
    }
}

fn range_in(item: &str) -> Option<[&str; 2]> {
    let (hyphen, _) = item.match_indices('-').find(|(at, _)| *at > 0).filter(|_| Number::parse(item).is_none())?;
    let (low, high) = (item[..hyphen].trim(), item[hyphen + 1..].trim());
    (!high.is_empty() && (!high.contains('-') || Number::parse(high).is_some())).then_some([low, high])
}

/// Reads the likes of `[1,9]`, `(0,100]` and `(5,)`. Without brackets both ends are included.
pub fn parse_range(text: &str) -> Result<Vec<Span>, String> {
    let text = text.trim();
    let ends = text.trim_start_matches(['[', '(']).trim_end_matches([']', ')']).split_once(',');
    let (low, high) = ends
        .filter(|(_, high)| !high.contains(','))
        .ok_or_else(|| format!("{text} is not a range; write one such as [1,9], (0,100] or (5,)"))?;
    let above = if text.starts_with('(') { Comparison::Greater } else { Comparison::GreaterOrEqual };
    let below = if text.ends_with(')') { Comparison::Less } else { Comparison::LessOrEqual };
    let given = [(above, low.trim()), (below, high.trim())].into_iter().filter(|(_, end)| !end.is_empty());
    Ok(vec![given.map(|(comparison, end)| (comparison, bound(end))).collect()])
}

/// What `Type Is` asks of a value. It is given a buffer for the value's text.
pub type TypeTest = fn(&Value<'_>, &mut Vec<u8>) -> bool;

const TYPES: &[(&str, TypeTest)] = &[
    ("integer", |value, text| is_number(value) && Value::parse(text_in(value, text), ValueKind::Integer).is_some()),
    ("numeric", |value, _| is_number(value)),
    ("double", |value, _| is_number(value)),
    ("float", |value, _| is_number(value)),
    ("boolean", |value, _| as_truth(value).is_some()),
    ("date", |value, _| Moment::of(value).is_some_and(|moment| moment.date.is_some())),
    ("alpha", |value, text| !is_blank(value) && text_in(value, text).chars().all(char::is_alphabetic)),
    ("alphanumeric", |value, text| !is_blank(value) && text_in(value, text).chars().all(char::is_alphanumeric)),
    ("digit", |value, text| !is_blank(value) && text_in(value, text).bytes().all(|byte| byte.is_ascii_digit())),
    ("json", |value, text| serde_json::from_str::<serde::de::IgnoredAny>(text_in(value, text)).is_ok()),
    ("string", |value, _| matches!(value, Value::Text(_))),
];

fn is_number(value: &Value<'_>) -> bool {
    !matches!(value, Value::Boolean(_)) && Number::of(value).is_some()
}

pub fn parse_type(text: &str) -> Result<TypeTest, String> {
    let known = TYPES.iter().find(|(name, _)| name.eq_ignore_ascii_case(text.trim()));
    known.map(|(_, test)| *test).ok_or_else(|| {
        format!(
            "there is no type \"{text}\". The types are {}",
            Vec::from_iter(TYPES.iter().map(|(name, _)| *name)).join(", ")
        )
    })
}
