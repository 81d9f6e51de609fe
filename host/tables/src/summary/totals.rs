//! The sums, averages and concatenations of groups.

use arrow_schema::DataType;
use geoferry_data::{Attribute, Column, ColumnBuilder, Result, Table, Value};
use geoferry_expr::{AttributePath, Values, as_text};

use super::{Summary, ranges};
use crate::tally::Sum;
use crate::{Number, NumbersSeen, Statistic, Tally, push_result};

pub(super) struct Totals<'a> {
    summary: &'a Summary,
    each: Vec<Total<'a>>,
}

struct Total<'a> {
    name: &'a str,
    seen: NumbersSeen,
    running: Running,
}

/// Of the group that has not ended.
enum Running {
    Sum(Tally),
    Average { weighted: Sum, weights: Sum },
    Text(Option<String>),
}

fn values_of(name: &str, table: &Table) -> Result<Values> {
    AttributePath::parse(name).get(table)
}

impl<'a> Totals<'a> {
    pub fn new(summary: &'a Summary) -> Self {
        let sums = summary.sum.iter().map(|name| (name, Running::Sum(Tally::default())));
        let average = || Running::Average { weighted: Sum::default(), weights: Sum::default() };
        let averages = summary.average.iter().map(|name| (name, average()));
        let all = sums.chain(averages).chain(summary.concatenate.iter().map(|name| (name, Running::Text(None))));
        Self {
            summary,
            each: all.map(|(name, running)| Total { name, seen: NumbersSeen::default(), running }).collect(),
        }
    }

    pub fn observe(&mut self, members: &Table) -> Result<()> {
        for total in self.each.iter_mut().filter(|total| !matches!(total.running, Running::Text(_))) {
            let values = values_of(total.name, members)?;
            let cells = values.cells()?;
            (0..members.rows()).for_each(|row| total.seen.observe(&cells.get(row)));
        }
        Ok(())
    }

    pub fn push(&mut self, members: &Table, ends: &[usize]) -> Result<Vec<(Attribute, Column)>> {
        let weights = self.summary.weight.as_ref().map(|name| values_of(name, members)).transpose()?;
        let weights = weights.as_ref().map(Values::cells).transpose()?;
        let weight = |row| weights.as_ref().map_or(Some(Number::Whole(1)), |weights| Number::of(&weights.get(row)));
        let column = |total: &mut Total<'_>| {
            let attribute = Attribute::new(total.name, total.data_type());
            let (values, mut column) = (values_of(total.name, members)?, ColumnBuilder::new(&attribute, ends.len())?);
            let cells = values.cells()?;
            for (group, rows) in ranges(ends, members.rows()).enumerate() {
                rows.for_each(|row| total.running.add(&cells.get(row), weight(row), &self.summary.separator));
                if group < ends.len() {
                    push_result(&mut column, &total.running.take())?;
                }
            }
            Ok((attribute, column.finish()?))
        };
        self.each.iter_mut().map(column).collect()
    }

    pub fn warnings(&self) -> impl Iterator<Item = (String, u64)> {
        let text = |name| format!("values of \"{name}\" are no numbers, and were left out");
        self.each.iter().map(move |total| (text(total.name), total.seen.others()))
    }
}

impl Total<'_> {
    fn data_type(&self) -> DataType {
        match self.running {
            Running::Sum(_) => self.seen.type_of_sum(),
            Running::Average { .. } => DataType::Float64,
            Running::Text(_) => DataType::Utf8,
        }
    }
}

impl Running {
    #[inline]
    fn add(&mut self, value: &Value<'_>, weight: Option<Number>, separator: &str) {
        match self {
            Self::Sum(tally) => tally.add(value),
            Self::Average { weighted, weights } => {
                if let (Some(number), Some(weight)) = (Number::of(value), weight) {
                    weighted.add(number.to_real() * weight.to_real());
                    weights.add(weight.to_real());
                }
            }
            Self::Text(_) if !value.is_present() => {}
            Self::Text(Some(text)) => text.extend([separator, &as_text(value)]),
            Self::Text(none) => *none = Some(as_text(value).into_owned()),
        }
    }

    fn take(&mut self) -> Value<'static> {
        match self {
            Self::Sum(tally) => std::mem::take(tally).get(Statistic::Sum),
            Self::Average { weighted, weights } => {
                let (weighted, weights) = (std::mem::take(weighted).get(), std::mem::take(weights).get());
                if weights == 0.0 { Value::Null } else { Value::Real(weighted / weights) }
            }
            Self::Text(text) => text.take().map_or(Value::Null, Value::from),
        }
    }
}
