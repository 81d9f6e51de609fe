//! The order in which FME's comparisons see values.

use std::cmp::Ordering;

use arrow_buffer::BooleanBuffer;
use arrow_schema::DataType;
use geoferry_data::{Result, Value};

use super::on_demand::{as_truth, is_blank, text_in};
use super::operand::Operand;
use super::time::Moment;
use crate::compare;
use crate::like::fold;
use crate::number::Number;
use crate::scope::Scope;
use crate::tree::Comparison;
use crate::vector::Vector;

#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// As numbers or dates if both sides are such, and otherwise as text.
    #[default]
    Automatic,
    Numbers,
    Text,
    Dates,
}

pub struct Order {
    mode: Mode,
    case_sensitive: bool,
    scratch: [Vec<u8>; 2],
}

impl Order {
    pub fn new(mode: Mode, case_sensitive: bool) -> Self {
        Self { mode, case_sensitive, scratch: Default::default() }
    }

    /// Missing, null and empty are equal, and less than all else. `None` for a value that the mode cannot read.
    pub fn of(&mut self, left: &Value<'_>, right: &Value<'_>) -> Option<Ordering> {
        if is_blank(left) || is_blank(right) {
            return Some(is_blank(right).cmp(&is_blank(left)));
        }
        let numbers = || Number::of(left)?.compare(Number::of(right)?);
        let dates = || {
            let (left, right) = (Moment::of(left)?, Moment::of(right)?);
            (left.date.is_some() == right.date.is_some()).then(|| left.instant().cmp(&right.instant()))
        };
        let typed = match (self.mode, left, right) {
            (Mode::Numbers, ..) => return numbers(),
            (Mode::Dates, ..) => return dates(),
            (Mode::Text, ..) => None,
            _ if Moment::of_typed(left).or(Moment::of_typed(right)).is_some() => dates(),
            (_, Value::Boolean(truth), Value::Text(_)) => as_truth(right).map(|other| truth.cmp(&other)),
            (_, Value::Text(_), Value::Boolean(truth)) => as_truth(left).map(|other| other.cmp(truth)),
            _ if let (Some(left), Some(right)) = (Number::of(left), Number::of(right)) => {
                return left.compare(right);
            }
            _ => None,
        };
        typed.or_else(|| {
            let [one, other] = &mut self.scratch;
            let (left, right) = (text_in(left, one), text_in(right, other));
            let small = |character| fold(character, true);
            Some(if self.case_sensitive {
                left.cmp(right)
            } else {
                left.chars().map(small).cmp(right.chars().map(small))
            })
        })
    }

    /// As [`Order::of`], with a warning where there is no order.
    pub fn in_row(&mut self, left: &Value<'_>, right: &Value<'_>, row: usize, scope: &Scope<'_>) -> Option<Ordering> {
        let order = self.of(left, right);
        if order.is_none() && self.mode != Mode::Automatic {
            let kind = if self.mode == Mode::Dates { "date" } else { "number" };
            scope.warn(row, &["a test of ", kind, "s met a value that is not a ", kind]);
        }
        order
    }

    /// The rows in which the comparison holds. Values without an order are unequal, and neither is greater.
    pub fn compare(
        &mut self,
        left: &Operand,
        comparison: Comparison,
        right: &Operand,
        scope: &Scope<'_>,
    ) -> Result<BooleanBuffer> {
        let (rows, lefts) = (scope.rows(), left.vector()?);
        if let (Some(array), Operand::Constant(constant)) = (left.plain(), right)
            && let Some(constant) = self.as_in_sql(array.data_type(), constant)
        {
            let holds = compare::vectors(&lefts, comparison, &Vector::Constant(constant), rows).yes;
            let holds_for_blanks = comparison.of(Some(Ordering::Less)) == Some(true);
            return Ok(match array.nulls() {
                Some(nulls) if holds_for_blanks => &holds | &!nulls.inner(),
                _ => holds,
            });
        }
        let rights = right.vector()?;
        Ok(BooleanBuffer::collect_bool(rows, |row| {
            comparison.of(self.in_row(&lefts.get(row), &rights.get(row), row, scope)) == Some(true)
        }))
    }

    /// The constant for SQL's kernels, if they compare it with such a column as this order does, nulls apart.
    fn as_in_sql(&self, column: &DataType, constant: &Value<'static>) -> Option<Value<'static>> {
        match (self.mode, Number::of(constant), constant) {
            (Mode::Automatic | Mode::Numbers, Some(number), _) if column.is_numeric() => Some(number.value()),
            (Mode::Automatic, None, Value::Text(text)) | (Mode::Text, _, Value::Text(text)) => {
                (*column == DataType::Utf8 && self.case_sensitive && !text.is_empty()).then(|| constant.clone())
            }
            _ => None,
        }
    }
}
