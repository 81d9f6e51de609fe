//! One of the Tester's comparisons.

use std::sync::Arc;

use arrow_buffer::BooleanBuffer;
use geoferry_data::{Error, Result, Value};

use super::call::{Compiled, Fault};
use super::functions::search;
use super::on_demand::{as_text, is_blank, text_in};
use super::operand::Operand;
use super::ordering::{Mode, Order};
use super::pattern::Regex;
use super::test_operator::{Operator, Span, TypeTest, parse_list, parse_range, parse_type};
use crate::evaluate::operand;
use crate::like::Pattern;
use crate::number::Number;
use crate::scope::Scope;
use crate::set::ValueSet;
use crate::tree::{Comparison, Expr};

#[derive(Clone, Debug)]
pub struct Clause {
    /// The left side, and the right one unless that is compiled or the operator has none.
    pub operands: Vec<Expr>,
    operator: Operator,
    mode: Mode,
    case_sensitive: bool,
    compiled: Option<Arc<Matcher>>,
}

/// The right side of a comparison, as it is written.
pub enum Right {
    Nothing,
    One(Expr),
    List(Vec<Value<'static>>),
}

/// A right side in the form that its operator needs.
#[derive(Debug)]
enum Matcher {
    /// The set holds the single values, so that their number hardly matters.
    Spans {
        singles: Vec<Span>,
        set: ValueSet,
        ranges: Vec<Span>,
    },
    Like(Box<Pattern>),
    Regex(Regex),
    Type(TypeTest),
}

impl Clause {
    pub fn new(
        left: Expr,
        operator: Operator,
        right: Right,
        mode: Mode,
        case_sensitive: Option<bool>,
    ) -> Result<Self, String> {
        let case_sensitive = case_sensitive.unwrap_or(operator.is_case_sensitive() || mode == Mode::Text);
        let mut clause = Self { operands: vec![left], operator, mode, case_sensitive, compiled: None };
        match (right, operator) {
            (Right::Nothing, _) if operator.has_right_side() => {
                return Err("this operator needs a right side".into());
            }
            (Right::Nothing, _) => {}
            (_, _) if !operator.has_right_side() => {
                return Err("this operator takes no right side".into());
            }
            (
                Right::One(right),
                Operator::Compare(_) | Operator::Contains | Operator::BeginsWith | Operator::EndsWith,
            ) => {
                clause.operands.push(right);
            }
            (Right::One(right), _) => match right.literal() {
                Some(text) => clause.compiled = Some(clause.compile(&as_text(text))?),
                None => clause.operands.push(right),
            },
            (Right::List(items), Operator::In) => {
                clause.compiled = Some(
                    Matcher::of_spans(items.into_iter().map(|item| vec![(Comparison::Equal, item)]).collect()).into(),
                );
            }
            (Right::List(ends), Operator::InRange) if ends.len() == 2 => {
                let span = [Comparison::GreaterOrEqual, Comparison::LessOrEqual].into_iter().zip(ends).collect();
                clause.compiled = Some(Matcher::of_spans(vec![span]).into());
            }
            (Right::List(_), _) => {
                return Err("only \"in\" takes a list, and \"in range\" a list of two".into());
            }
        }
        Ok(clause)
    }

    /// Whether it asks only if there is a value, and not what that is.
    pub fn is_about_presence(&self) -> bool {
        !self.operator.has_right_side()
    }

    fn compile(&self, right: &str) -> Result<Arc<Matcher>, String> {
        Ok(Arc::new(match self.operator {
            Operator::In => Matcher::of_spans(parse_list(right)?),
            Operator::InRange => Matcher::of_spans(parse_range(right)?),
            Operator::ContainsRegex => Matcher::Regex(Regex::compile(right, self.case_sensitive)?),
            Operator::TypeIs => Matcher::Type(parse_type(right)?),
            _ => {
                // Unlike SQL's, these patterns have no wildcard but %.
                let pattern =
                    Pattern::new(&right.replace('\\', "\\\\").replace('_', "\\_"), Some('\\'), !self.case_sensitive);
                Matcher::Like(pattern.ok_or("this is not a pattern")?.into())
            }
        }))
    }

    pub fn evaluate(&self, scope: &Scope<'_>) -> Result<BooleanBuffer> {
        let operands = self.operands.iter().map(|side| operand(side, scope)).collect::<Result<Vec<_>>>()?;
        let (rows, exact, left) = (scope.rows(), self.case_sensitive, operands[0].vector()?);
        let each = |test: fn(&Value<'_>) -> bool| Ok(BooleanBuffer::collect_bool(rows, |row| test(&left.get(row))));
        match self.operator {
            Operator::Compare(comparison) => {
                Order::new(self.mode, exact).compare(&operands[0], comparison, &operands[1], scope)
            }
            Operator::HasValue => each(|value| !is_blank(value)),
            Operator::IsNull => each(|value| *value == Value::Null),
            Operator::IsMissing => each(|value| *value == Value::Missing),
            Operator::IsEmpty => each(|value| value.is_present() && is_blank(value)),
            Operator::Contains => on_texts(&operands, rows, |text, part| search::find(text, part, exact).is_some()),
            Operator::BeginsWith if exact => on_texts(&operands, rows, |text, start| text.starts_with(start)),
            Operator::BeginsWith => {
                on_texts(&operands, rows, |text, start| search::starts_in_any_case(text, start).is_some())
            }
            Operator::EndsWith if exact => on_texts(&operands, rows, |text, end| text.ends_with(end)),
            Operator::EndsWith => on_texts(&operands, rows, |text, end| {
                let mut found = text.chars().rev();
                end.chars().rev().all(|wanted| found.next().is_some_and(|found| search::is_same_letter(found, wanted)))
            }),
            Operator::In | Operator::InRange | Operator::Like | Operator::ContainsRegex | Operator::TypeIs => {
                self.match_rows(&operands, scope)
            }
        }
    }

    fn match_rows(&self, operands: &[Operand], scope: &Scope<'_>) -> Result<BooleanBuffer> {
        let (left, right) =
            (operands[0].vector()?, operands.get(1).unwrap_or(&Operand::Constant(Value::Null)).texts()?);
        let mut matchers = Compiled::new(right, self.compiled.clone(), |right: &str| self.compile(right));
        let (mut order, mut scratch, mut failure) = (Order::new(self.mode, self.case_sensitive), Vec::new(), None);
        let can_use_set = self.mode == Mode::Automatic && self.case_sensitive;
        let passes = BooleanBuffer::collect_bool(scope.rows(), |row| {
            let value = left.get(row);
            let mut is_within = |span: &Span| {
                span.iter().all(|(comparison, end)| comparison.of(order.in_row(&value, end, row, scope)) == Some(true))
            };
            match scope.counts(row).then(|| matchers.get(row).map(Arc::as_ref)) {
                Some(Ok(Matcher::Spans { singles, set, ranges })) => {
                    let is_plain = matches!(value, Value::Text(_) | Value::Integer(_)) && !is_blank(&value);
                    let is_listed = if can_use_set && is_plain {
                        set.contains(&value) == Some(true)
                    } else {
                        singles.iter().any(&mut is_within)
                    };
                    is_listed || (!is_blank(&value) && ranges.iter().any(is_within))
                }
                Some(Ok(Matcher::Like(pattern))) => pattern.matches(text_in(&value, &mut scratch)),
                Some(Ok(Matcher::Regex(regex))) => {
                    regex.is_match(text_in(&value, &mut scratch)).unwrap_or_else(|fault| {
                        if let Fault::Fatal(error) = fault {
                            failure.get_or_insert((row, error));
                        }
                        false
                    })
                }
                Some(Ok(Matcher::Type(test))) => test(&value, &mut scratch),
                Some(Err(Fault::Fatal(error))) => {
                    failure.get_or_insert((row, error));
                    false
                }
                Some(Err(_)) | None => false,
            }
        });
        failure.map_or(Ok(()), |(row, error): (usize, Error)| scope.fail(row, || error)).map(|()| passes)
    }
}

impl Matcher {
    fn of_spans(spans: Vec<Span>) -> Self {
        let (singles, ranges): (Vec<Span>, _) =
            spans.into_iter().partition(|span| matches!(span[..], [(Comparison::Equal, _)]));
        // As numbers, "1.0" and "01" are found for "1" too.
        let typed = |value: &Value<'static>| {
            Number::of(value).filter(|_| matches!(value, Value::Text(_))).map_or_else(|| value.clone(), Number::value)
        };
        let set = ValueSet::new(Vec::from_iter(singles.iter().map(|span| typed(&span[0].1))).iter());
        Self::Spans { singles, set, ranges }
    }
}

fn on_texts(operands: &[Operand], rows: usize, test: impl Fn(&str, &str) -> bool) -> Result<BooleanBuffer> {
    let (left, right) = (operands[0].texts()?, operands[1].texts()?);
    Ok(BooleanBuffer::collect_bool(rows, |row| test(left.get(row), right.get(row))))
}
