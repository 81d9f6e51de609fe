//! SQL with values of a feature in it, which stay values whatever they hold.

use std::sync::LazyLock;

use geoferry_data::{Error, Result, Table, Value};
use geoferry_expr::AttributePath;
use regex::Regex;
use serde::Deserialize;

static VALUE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?i)@Value\(([^()]*)\)").expect("a valid pattern"));

/// PostgreSQL's other ways to quote, within which doubling a quote does not protect a value.
static OTHER_QUOTES: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?i)\bE'$|\bU&['"]$|\$\w*\$$"#).expect("a valid pattern"));

/// What opens a stretch in which SQL has no words, and what closes it.
const STRETCHES: [(&str, &str); 6] = [("'", "'"), ("\"", "\""), ("`", "`"), ("[", "]"), ("--", "\n"), ("/*", "*/")];

#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct Statement {
    /// The SQL before each value, and the quote that is open there.
    parts: Vec<(String, AttributePath, Option<&'static str>)>,
    rest: String,
}

impl TryFrom<String> for Statement {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        let (mut parts, mut start, mut closing) = (Vec::new(), 0, None);
        let mut before = String::new();
        for found in VALUE.captures_iter(&text) {
            let (whole, name) = (found.get_match(), found[1].trim_matches('"'));
            closing = closing_after(&text[start..whole.start()], closing)?;
            before += &text[start..whole.start()];
            start = whole.end();
            match closing {
                None | Some("'" | "\"") => {
                    parts.push((std::mem::take(&mut before), AttributePath::parse(name), closing))
                }
                Some("\n" | "*/") => before.push(' '),
                Some(_) => {
                    return Err(Error::usage(format!("write {} within ' or \", or without quotes", whole.as_str())));
                }
            }
        }
        Ok(Self { parts, rest: before + &text[start..] })
    }
}

/// What closes the stretch that is open after `sql`, given that before it.
fn closing_after(sql: &str, mut closing: Option<&'static str>) -> Result<Option<&'static str>> {
    let mut rest = sql;
    while let Some(letter) = rest.chars().next() {
        let mut length = letter.len_utf8();
        match closing {
            Some(end) if rest.starts_with(end) => (closing, length) = (None, end.len()),
            Some(_) => {}
            None if matches!(letter, '\'' | '"' | '$') && OTHER_QUOTES.is_match(&sql[..=sql.len() - rest.len()]) => {
                return Err(Error::usage("@Value cannot follow text in E'', U&'' or dollar quotes"));
            }
            None => {
                if let Some((start, end)) = STRETCHES.into_iter().find(|(start, _)| rest.starts_with(start)) {
                    (closing, length) = (Some(end), start.len());
                }
            }
        }
        rest = &rest[length..];
    }
    Ok(closing)
}

impl Statement {
    pub fn attributes(&self) -> impl Iterator<Item = &AttributePath> {
        self.parts.iter().map(|(_, path, _)| path)
    }

    /// `feature` has one row.
    pub fn for_feature(&self, feature: &Table) -> Result<String> {
        self.with(|path| Ok(path.get(feature)?.cells()?.get(0).into_owned()))
    }

    pub(crate) fn with(&self, value_of: impl Fn(&AttributePath) -> Result<Value<'static>>) -> Result<String> {
        let mut sql = String::new();
        for (before, path, open_quote) in &self.parts {
            let value = value_of(path)?;
            let doubled = |quote: &str| value.to_string().replace(quote, &quote.repeat(2));
            sql += before;
            // The blank keeps a minus sign from making a comment with one before it.
            sql += &match (open_quote, &value) {
                (Some(quote), _) => doubled(quote),
                (None, Value::Missing | Value::Null) => " NULL".into(),
                (None, Value::Integer(_) | Value::Unsigned(_) | Value::Decimal { .. } | Value::Boolean(_)) => {
                    format!(" {value}")
                }
                (None, Value::Real(real)) if real.is_finite() => format!(" {value}"),
                (None, _) => format!(" '{}'", doubled("'")),
            };
        }
        Ok(sql + &self.rest)
    }
}
