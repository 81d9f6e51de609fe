//! SQL with values of the initiator in it, which stay values whatever they hold.

use std::sync::LazyLock;

use geoferry_data::{Error, Result, Table, Value};
use geoferry_expr::{AttributePath, Filter};
use regex::Regex;
use serde::Deserialize;

static VALUE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?i)@Value\(([^()]*)\)").expect("a valid pattern"));

#[derive(Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Condition(pub Template);

#[derive(Deserialize)]
#[serde(from = "String")]
pub(super) struct Template {
    /// The SQL before each value.
    parts: Vec<(String, AttributePath)>,
    rest: String,
}

impl TryFrom<String> for Condition {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        let template = Template::from(text);
        Filter::parse_sql(&template.with(|_| Ok("1".into()))?).map(|_| Self(template))
    }
}

impl From<String> for Template {
    fn from(text: String) -> Self {
        let mut between = VALUE.split(&text).map(str::to_owned);
        let paths = VALUE.captures_iter(&text).map(|found| AttributePath::parse(found[1].trim_matches('"')));
        let parts = paths.map(|path| (between.next().unwrap_or_default(), path)).collect();
        Self { parts, rest: between.next().unwrap_or_default() }
    }
}

impl Template {
    pub fn attributes(&self) -> impl Iterator<Item = &AttributePath> {
        self.parts.iter().map(|(_, path)| path)
    }

    /// `initiator` has one row.
    pub fn for_initiator(&self, initiator: &Table) -> Result<String> {
        self.with(|path| Ok(path.get(initiator)?.cells()?.get(0).into_owned()))
    }

    fn with(&self, value_of: impl Fn(&AttributePath) -> Result<Value<'static>>) -> Result<String> {
        let (mut sql, mut open_quote) = (String::new(), None);
        for (before, path) in &self.parts {
            sql.push_str(before);
            open_quote = before.chars().fold(open_quote, |open, letter| match open {
                None => matches!(letter, '\'' | '"').then_some(letter),
                Some(quote) => (letter != quote).then_some(quote),
            });
            let value = value_of(path)?;
            let doubled = |quote: char| value.to_string().replace(quote, &format!("{quote}{quote}"));
            sql += &match (open_quote, &value) {
                (Some(quote), _) => doubled(quote),
                (None, Value::Missing | Value::Null) => " NULL".into(),
                (None, Value::Integer(_) | Value::Unsigned(_) | Value::Decimal { .. } | Value::Boolean(_)) => {
                    format!(" {value}")
                }
                (None, Value::Real(real)) if real.is_finite() => format!(" {value}"),
                (None, _) => format!(" '{}'", doubled('\'')),
            };
        }
        Ok(sql + &self.rest)
    }
}
