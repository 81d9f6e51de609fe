//! FME's JSON queries, such as `json["a"][0] + " of " + json["b"][*].size`.

use std::borrow::Cow;

use geoferry_data::Value;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct Query(Vec<Term>);

enum Term {
    Literal(String),
    Path(Vec<Step>, Option<Property>),
}

enum Step {
    Key(String),
    Index(usize),
    Every,
}

#[derive(Clone, Copy)]
enum Property {
    Type,
    Size,
}

/// A value with its key or index in what holds it.
pub type Found = (Value<'static>, Value<'static>);

impl Query {
    /// What each of its terms refers to, and whether that term has a `*`.
    pub fn terms<'a>(&'a self, root: &'a Value<'static>) -> impl Iterator<Item = (Vec<Found>, bool)> + 'a {
        self.0.iter().map(move |term| match term {
            Term::Literal(text) => (vec![(Value::Missing, text.clone().into())], false),
            Term::Path(steps, property) => {
                let found = steps.iter().fold(vec![(Value::Missing, root)], |found, step| {
                    found.into_iter().flat_map(|(_, value)| step.take(value)).collect()
                });
                let result = |value: &Value<'static>| match (property, value) {
                    (None, _) => value.clone(),
                    (Some(Property::Type), _) => type_name(value).into(),
                    (Some(Property::Size), Value::List(items)) => Value::Integer(items.len() as i64),
                    (Some(Property::Size), Value::Record(members)) => Value::Integer(members.len() as i64),
                    (Some(Property::Size), _) => Value::Missing,
                };
                let found = found.into_iter().map(|(key, value)| (key, result(value)));
                let is_many = steps.iter().any(|step| matches!(step, Step::Every));
                (found.filter(|(_, value)| *value != Value::Missing).collect(), is_many)
            }
        })
    }
}

impl Step {
    fn take<'a>(&self, whole: &'a Value<'static>) -> Vec<(Value<'static>, &'a Value<'static>)> {
        let numbered = |(index, item): (usize, &'a Value<'static>)| (Value::Integer(index as i64), item);
        let named = |(name, member): &'a (Cow<'static, str>, Value<'static>)| (Value::Text(name.clone()), member);
        match (self, whole) {
            (Self::Every, Value::List(items)) => items.iter().enumerate().map(numbered).collect(),
            (Self::Index(index), Value::List(items)) => {
                Vec::from_iter(items.iter().enumerate().nth(*index).map(numbered))
            }
            (Self::Every, Value::Record(members)) => members.iter().map(named).collect(),
            (Self::Key(key), Value::Record(members)) => {
                Vec::from_iter(members.iter().rfind(|(name, _)| name == key).map(named))
            }
            _ => Vec::new(),
        }
    }
}

pub fn type_name(value: &Value<'_>) -> &'static str {
    match value {
        Value::Record(_) => "object",
        Value::List(_) => "array",
        Value::Text(_) => "string",
        Value::Boolean(_) => "boolean",
        Value::Null | Value::Missing => "null",
        _ => "number",
    }
}

impl TryFrom<String> for Query {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let mut parser = Parser(&text);
        parser.query().ok_or_else(|| {
            let character = text[..text.len() - parser.0.len()].chars().count() + 1;
            format!("cannot read the query {text} from character {character} on; write one such as json[\"a\"][*]")
        })
    }
}

/// What is still to be read.
struct Parser<'a>(&'a str);

impl Parser<'_> {
    fn query(&mut self) -> Option<Query> {
        let mut terms = vec![self.term()?];
        while self.takes("+") {
            terms.push(self.term()?);
        }
        self.0.is_empty().then_some(Query(terms))
    }

    fn term(&mut self) -> Option<Term> {
        if !self.takes("json") {
            return self.string().map(Term::Literal);
        }
        let mut steps = Vec::new();
        while self.takes("[") {
            steps.push(self.step()?);
            self.takes("]").then_some(())?;
        }
        let mut properties = [(".type", Property::Type), (".size", Property::Size)].into_iter();
        Some(Term::Path(steps, properties.find(|(name, _)| self.takes(name)).map(|(_, property)| property)))
    }

    fn step(&mut self) -> Option<Step> {
        if self.takes("*") {
            return Some(Step::Every);
        }
        let (digits, rest) = self.0.split_at(self.0.bytes().take_while(u8::is_ascii_digit).count());
        self.0 = rest;
        if digits.is_empty() { self.string().map(Step::Key) } else { digits.parse().ok().map(Step::Index) }
    }

    fn string(&mut self) -> Option<String> {
        let mut strings = serde_json::Deserializer::from_str(self.0).into_iter::<String>();
        let string = strings.next()?.ok()?;
        self.0 = &self.0[strings.byte_offset()..];
        Some(string)
    }

    fn takes(&mut self, token: &str) -> bool {
        self.0 = self.0.trim_start();
        self.0.strip_prefix(token).map(|rest| self.0 = rest).is_some()
    }
}

impl JsonSchema for Query {
    fn schema_name() -> Cow<'static, str> {
        String::schema_name()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        String::json_schema(generator)
    }
}
