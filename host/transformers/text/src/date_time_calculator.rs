use arrow_array::Float64Array;
use geoferry_catalogue::Catalogue;
use geoferry_data::{Result, Table, Value};
use geoferry_expr::{AttributePath, Expression, Interval, Moment, NANOS_A_SECOND, Unit, Values};
use geoferry_graph::{Context, Outlet, REJECTED, Stateless, Transformer, mistake_in};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::rejections::Rejections;
use crate::texts::{Texts, text_column, values_of};

/// Adds an interval to a date, or finds the interval between two.
///
/// Dates are typed, or text in FME's or ISO's form. One that results is text in FME's form. A feature without a result is
/// rejected.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct DateTimeCalculator {
    /// The date to start from.
    start: Expression,
    /// An interval to add, such as `P1M2D` or `PT90M`.
    add: Option<Expression>,
    /// An interval to subtract instead.
    subtract: Option<Expression>,
    /// Instead of either, the date at which the interval ends.
    end: Option<Expression>,
    /// Gives that interval as a real number of these.
    unit: Option<Measure>,
    /// The attribute for the result.
    result: AttributePath,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Measure {
    Years,
    Months,
    Weeks,
    Days,
    Hours,
    Minutes,
    Seconds,
}

impl Measure {
    fn unit(self) -> Unit {
        let seconds = |count: i128| Unit::Nanos(count * NANOS_A_SECOND);
        match self {
            Self::Years => Unit::Months(12),
            Self::Months => Unit::Months(1),
            Self::Weeks => seconds(604_800),
            Self::Days => seconds(86_400),
            Self::Hours => seconds(3600),
            Self::Minutes => seconds(60),
            Self::Seconds => seconds(1),
        }
    }
}

impl Transformer for DateTimeCalculator {
    const NAME: &str = "DateTimeCalculator";
    const OUTPUTS: &[&str] = &["Output", REJECTED];

    fn check(&self, _: &Catalogue) -> Result<()> {
        if self.operands().count() != 1 {
            return Err(mistake_in("start", "give one of add, subtract and end"));
        }
        if self.unit.is_some() && self.end.is_none() {
            return Err(mistake_in("unit", "a unit goes only with end"));
        }
        Ok(())
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        self.operands().chain([&self.start]).flat_map(Expression::attributes).collect()
    }

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for DateTimeCalculator {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, context: &Context) -> Result<()> {
        let starts = Texts::of(&self.start, &table, context)?;
        let operands = Texts::of_optional(self.operands().next(), &table, context)?;
        let mut rejections = Rejections::new("INVALID_INPUT", &table);
        let mut reject = |row| {
            let (start, operand) = (starts.get(row), operands.get(row));
            rejections.add(row, format!("no date or interval results from \"{start}\" and \"{operand}\""));
        };
        let results: Values = match self.unit {
            Some(measure) => values_of(Float64Array::from_iter((0..table.rows()).map(|row| {
                let span = span(starts.get(row), operands.get(row));
                let count = span.and_then(|(start, end)| measure.unit().count(start, end));
                if count.is_none() {
                    reject(row);
                }
                count
            }))),
            None => text_column(&table, |row, out| {
                let mut bytes = Vec::new();
                if self.write(starts.get(row), operands.get(row), &mut bytes).is_none() {
                    reject(row);
                    return Ok(Some(Value::Null));
                }
                out.push_str(&String::from_utf8_lossy(&bytes));
                Ok(None)
            })?,
        };
        rejections.send(self.result.set(&table, results)?, self.result.remove(&table)?, out)
    }
}

impl DateTimeCalculator {
    fn operands(&self) -> impl Iterator<Item = &Expression> {
        [&self.add, &self.subtract, &self.end].into_iter().flatten()
    }

    fn write(&self, start: &str, operand: &str, out: &mut Vec<u8>) -> Option<()> {
        if self.end.is_some() {
            let (start, end) = span(start, operand)?;
            return Interval::between(start, end).map(|interval| interval.write(out));
        }
        let interval = Interval::parse(operand.trim())?;
        let interval = if self.subtract.is_some() { interval.negated() } else { interval };
        interval.after(Moment::parse(start.trim())?).map(|date| date.write(out))
    }
}

/// Both or neither must have a date, and likewise an offset.
fn span(start: &str, end: &str) -> Option<(Moment, Moment)> {
    let (start, end) = (Moment::parse(start.trim())?, Moment::parse(end.trim())?);
    (start.date.is_some() == end.date.is_some() && start.offset.is_some() == end.offset.is_some())
        .then_some((start, end))
}
