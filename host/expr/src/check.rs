//! Holds a tree against a layer, to find mistakes before any row is read.

use arrow_schema::DataType;
use geoferry_data::{Attribute, Encoding, Layer, Result, Value};

use crate::convert;
use crate::lookup::{self, Found};
use crate::number::Number;
use crate::tree::{Expr, Function, Node, Target};

/// Reports unknown columns and every senseless use of a type.
pub fn everything(condition: &Expr, layer: &Layer) -> Result<()> {
    Checker { layer, strict: true }.condition(condition)
}

/// Reports literals that are compared with dates or times and are none. Other mistakes come out as null.
pub fn temporal_literals(condition: &Expr, layer: &Layer) -> Result<()> {
    Checker { layer, strict: false }.condition(condition)
}

/// Fails unless `expr`, if it is a text literal, spells what a cast to `target` needs.
pub fn temporal_literal(expr: &Expr, target: Target) -> Result<()> {
    let Some(value @ Value::Text(text)) = expr.literal() else { return Ok(()) };
    let wanted = match target {
        Target::Date | Target::DateTime if convert::date_time(value).is_none() => {
            "date; write it as '2024-01-31' or '2024-01-31 14:30:00+01:00'"
        }
        Target::Time if convert::time(value).is_none() => "time; write it as '14:30:00'",
        _ => return Ok(()),
    };
    Err(expr.place.error(format!("'{text}' is not a {wanted}")))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// Null, or of a type that may differ from row to row.
    Any,
    Boolean,
    Number,
    Text,
    /// With or without a time of day.
    Date,
    Time,
    Bytes,
    Geometry,
    Nested,
}

const NUMERIC: &[Kind] = &[Kind::Boolean, Kind::Number, Kind::Text];
const WRITABLE: &[Kind] = &[Kind::Boolean, Kind::Number, Kind::Text, Kind::Date, Kind::Time, Kind::Bytes, Kind::Nested];

impl Kind {
    fn of_attribute(attribute: &Attribute) -> Self {
        match (&attribute.encoding, &attribute.data_type) {
            (Encoding::Json, _) => Self::Any,
            (Encoding::Geometry { .. }, _) => Self::Geometry,
            (_, DataType::Boolean) => Self::Boolean,
            (_, DataType::Utf8) => Self::Text,
            (_, DataType::Date32 | DataType::Timestamp(..)) => Self::Date,
            (_, DataType::Time64(_)) => Self::Time,
            (_, DataType::Binary) => Self::Bytes,
            (_, other) if other.is_numeric() => Self::Number,
            _ => Self::Nested,
        }
    }

    fn of_literal(value: &Value<'_>) -> Self {
        match value {
            Value::Missing | Value::Null => Self::Any,
            Value::Boolean(_) => Self::Boolean,
            Value::Text(_) => Self::Text,
            Value::Date(_) | Value::DateTime(_) => Self::Date,
            Value::Time(_) => Self::Time,
            _ => Self::Number,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Any => "any type",
            Self::Boolean => "true or false",
            Self::Number => "a number",
            Self::Text => "text",
            Self::Date => "a date",
            Self::Time => "a time",
            Self::Bytes => "binary",
            Self::Geometry => "geometry",
            Self::Nested => "a list or record",
        }
    }
}

type Typed<'e> = (&'e Expr, Kind);

fn describe((expr, kind): Typed<'_>) -> String {
    match &expr.node {
        Node::Column { name, .. } => format!("\"{name}\" ({})", kind.name()),
        Node::Literal(Value::Text(text)) => format!("the text '{text}'"),
        _ => kind.name().to_owned(),
    }
}

struct Checker<'a> {
    layer: &'a Layer,
    strict: bool,
}

impl Checker<'_> {
    fn require(&self, holds: bool, expr: &Expr, message: impl FnOnce() -> String) -> Result<()> {
        if holds || !self.strict { Ok(()) } else { Err(expr.place.error(message())) }
    }

    fn condition(&self, expr: &Expr) -> Result<()> {
        let typed = self.typed(expr)?;
        self.require(matches!(typed.1, Kind::Any | Kind::Boolean | Kind::Number), expr, || {
            format!("{} is not a condition; compare it with something", describe(typed))
        })
    }

    fn expect(&self, expr: &Expr, kinds: &[Kind], wanted: &str) -> Result<()> {
        let typed = self.typed(expr)?;
        let is_word = kinds == NUMERIC && matches!(expr.literal(), Some(Value::Text(t)) if Number::parse(t).is_none());
        self.require((typed.1 == Kind::Any || kinds.contains(&typed.1)) && !is_word, expr, || {
            let remedy = if is_word { "; || joins text" } else { "" };
            format!("{wanted} is needed here, not {}{remedy}", describe(typed))
        })
    }

    fn typed<'e>(&self, expr: &'e Expr) -> Result<Typed<'e>> {
        match &expr.node {
            Node::Literal(value) => return Ok((expr, Kind::of_literal(value))),
            Node::Column { name, may_be_text } => {
                return match lookup::find(self.layer, name, expr.place)? {
                    Some(Found::Attribute(index)) => Ok((expr, Kind::of_attribute(&self.layer.attributes[index]))),
                    Some(Found::Geometry) => Ok((expr, Kind::Geometry)),
                    None if self.strict => Err(lookup::unknown(self.layer, name, *may_be_text, expr.place)),
                    None => Ok((expr, Kind::Any)),
                };
            }
            Node::Call(function, arguments) => return Ok((expr, self.call(*function, arguments)?)),
            Node::Case { subject, branches, otherwise } => {
                let mut whens = branches.iter().map(|(when, _)| when);
                match subject {
                    Some(subject) => self.comparisons(subject, whens).map(drop)?,
                    None => whens.try_for_each(|when| self.condition(when))?,
                }
                return Ok((expr, self.common(branches.iter().map(|(_, result)| result).chain([&**otherwise]))?));
            }
            // FME's language converts on demand, so only SQL further down can hold a mistake.
            Node::Attribute(_) | Node::Invoke(_) | Node::Choice { .. } | Node::Clause(_) => {
                expr.children().into_iter().try_for_each(|child| self.typed(child).map(drop))?;
                return Ok((expr, Kind::Any));
            }
            Node::Not(condition) | Node::Is(condition, _) => self.condition(condition)?,
            Node::All(terms) | Node::Any(terms) => terms.iter().try_for_each(|term| self.condition(term))?,
            Node::IsNull(value) => self.typed(value).map(drop)?,
            Node::Compare(value, tests) => self.comparisons(value, tests.iter().map(|(_, other)| other)).map(drop)?,
            Node::In { value, items, .. } => self.comparisons(value, items.iter()).map(drop)?,
            Node::Like { value, pattern, .. } => {
                self.expect(value, WRITABLE, "text")?;
                self.expect(pattern, WRITABLE, "text")?;
            }
        }
        Ok((expr, Kind::Boolean))
    }

    /// The kind of `value`, once it is found comparable with each of `others`.
    fn comparisons<'e>(&self, value: &Expr, others: impl Iterator<Item = &'e Expr>) -> Result<Kind> {
        let left = self.typed(value)?;
        for other in others {
            let right = self.typed(other)?;
            self.require(comparable(left, right)? || comparable(right, left)?, other, || {
                let remedy = match (left.1, right.1) {
                    (Kind::Date, Kind::Number) | (Kind::Number, Kind::Date) => "; quote a date, as in '2024-01-31'",
                    _ if other.literal() == Some(&"".into()) => "; IS NULL finds empty values",
                    _ => "",
                };
                format!("{} cannot be compared with {}{remedy}", describe(left), describe(right))
            })?;
        }
        Ok(left.1)
    }

    /// The kind that all of `choices` share, nulls apart.
    fn common<'e>(&self, choices: impl Iterator<Item = &'e Expr>) -> Result<Kind> {
        let mut common = None;
        for choice in choices.filter(|choice| choice.literal() != Some(&Value::Null)) {
            let (_, kind) = self.typed(choice)?;
            common = Some(if common.is_none_or(|known| known == kind) { kind } else { Kind::Any });
        }
        Ok(common.unwrap_or(Kind::Any))
    }

    fn call(&self, function: Function, arguments: &[Expr]) -> Result<Kind> {
        const TEXT: (&[Kind], &str) = (WRITABLE, "text");
        const NUMBER: (&[Kind], &str) = (NUMERIC, "a number");
        const DATE: (&[Kind], &str) = (&[Kind::Date, Kind::Text], "a date");
        const TIME: (&[Kind], &str) = (&[Kind::Time, Kind::Date, Kind::Text], "a time");
        const CONVERTIBLE: (&[Kind], &str) = (&[Kind::Text, Kind::Number, Kind::Boolean], "a number or text");
        let (first, others, result) = match function {
            Function::Coalesce => return self.common(arguments.iter()),
            Function::Same => return self.comparisons(&arguments[0], arguments[1..].iter()).map(|_| Kind::Boolean),
            Function::NullIf => {
                // NULLIF(x, '') is the idiom for blanks, whatever the type of x.
                let others = arguments[1..].iter().filter(|other| other.literal() != Some(&"".into()));
                return self.comparisons(&arguments[0], others);
            }
            Function::Arithmetic(_) | Function::Abs | Function::Round | Function::Floor | Function::Ceiling => {
                (NUMBER, NUMBER, Kind::Number)
            }
            Function::Concatenate | Function::Lower | Function::Upper | Function::Trim { .. } | Function::Replace => {
                (TEXT, TEXT, Kind::Text)
            }
            Function::Length => (TEXT, TEXT, Kind::Number),
            Function::Substring | Function::Cast(Target::Text(_)) => (TEXT, NUMBER, Kind::Text),
            Function::Cast(Target::Boolean) => (CONVERTIBLE, NUMBER, Kind::Boolean),
            Function::Cast(Target::Integer | Target::Real | Target::Numeric(_)) => (CONVERTIBLE, NUMBER, Kind::Number),
            Function::Cast(Target::Date | Target::DateTime) => (DATE, NUMBER, Kind::Date),
            Function::Cast(Target::Time) => (TIME, NUMBER, Kind::Time),
        };
        for (index, argument) in arguments.iter().enumerate() {
            let (kinds, wanted) = if index == 0 { first } else { others };
            self.expect(argument, kinds, wanted)?;
        }
        Ok(result)
    }
}

/// Whether `other` can be read as the kind of `value`.
fn comparable((_, kind): Typed<'_>, (other, other_kind): Typed<'_>) -> Result<bool> {
    Ok(match (kind, other_kind) {
        (Kind::Geometry | Kind::Nested, _) | (_, Kind::Geometry | Kind::Nested) => false,
        (Kind::Any, _) | (Kind::Number, Kind::Boolean) => true,
        (Kind::Date, Kind::Text) => temporal_literal(other, Target::Date).map(|()| true)?,
        (Kind::Time, Kind::Text) => temporal_literal(other, Target::Time).map(|()| true)?,
        (Kind::Number, Kind::Text) => other.literal().is_none_or(|text| Number::of(text).is_some()),
        (Kind::Boolean, Kind::Text) => other.literal().is_none_or(|text| convert::truth(text).is_some()),
        _ => kind == other_kind,
    })
}
