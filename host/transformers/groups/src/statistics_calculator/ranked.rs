//! The statistics that need a group's values in order.

use geoferry_data::{Error, Result, Value};
use geoferry_expr::{AttributePath, Values, as_text};
use geoferry_graph::Context;
use geoferry_tables::{
    Comparison, ExternalSort, KeyColumn, Keys, Number, Sorted, Statistic, Tally, Unified, has_value, keep_columns,
};

/// One attribute's values, group after group and ascending in each.
pub(super) struct Ranked {
    path: AttributePath,
    sorted: Sorted,
    /// The rest of the current table, last first, each with whether it equals the one before it.
    waiting: Vec<(Value<'static>, bool)>,
    last_key: Vec<u8>,
    lists_values: bool,
}

pub(super) struct Ranking {
    median: Value<'static>,
    mode: Value<'static>,
    histogram: Vec<(Value<'static>, i64)>,
}

impl Ranked {
    pub fn new(
        path: &AttributePath,
        group_by: &[AttributePath],
        all: &Unified<'_>,
        lists_values: bool,
        context: &Context,
    ) -> Result<Self> {
        let mut sort = ExternalSort::new(&context.session, &context.memory);
        for table in all.tables() {
            let table = table?;
            let values = group_by.iter().chain([path]).map(|path| path.get(&table)).collect::<Result<Vec<_>>>()?;
            let cells = values.iter().map(Values::cells).collect::<Result<Vec<_>>>()?;
            let column = |(index, cells)| {
                let comparison = if index < group_by.len() { Comparison::Spelling } else { Comparison::Value };
                KeyColumn { cells, comparison, is_descending: false }
            };
            let keys = Keys::of(&Vec::from_iter(cells.iter().enumerate().map(column)), table.rows());
            sort.push(keep_columns(&table, |attribute| attribute.name == path.as_str())?, keys)?;
        }
        Ok(Self { path: path.clone(), sorted: sort.finish()?, waiting: Vec::new(), last_key: Vec::new(), lists_values })
    }

    fn next_value(&mut self) -> Result<(Value<'static>, bool)> {
        while self.waiting.is_empty() {
            let (table, keys) =
                self.sorted.next().ok_or_else(|| Error::bug("internal error: a group lacks values"))??;
            let values = self.path.get(&table)?;
            let cells = values.cells()?;
            let earlier = |row: usize| row.checked_sub(1).map_or(&self.last_key[..], |row| keys.get(row));
            self.waiting = (0..table.rows())
                .rev()
                .map(|row| (cells.get(row).into_owned(), earlier(row) == keys.get(row)))
                .collect();
            self.last_key = keys.iter().next_back().unwrap_or_default().to_vec();
        }
        Ok(self.waiting.pop().unwrap_or((Value::Null, false)))
    }

    pub fn next_group(&mut self, tally: &Tally) -> Result<Ranking> {
        let mut ranking = Ranking { median: Value::Null, mode: Value::Null, histogram: Vec::new() };
        let middle = [tally.numeric_count().saturating_sub(1) / 2, tally.numeric_count() / 2];
        let (mut numbers, mut lower_middle, mut repeats, mut most_repeats) = (0, 0.0, 0, 0);
        for _ in 0..tally.total_count() {
            let (value, is_repeated) = self.next_value()?;
            if let Some(number) = Number::of(&value).map(Number::to_real) {
                lower_middle = if numbers == middle[0] { number } else { lower_middle };
                if numbers == middle[1] {
                    ranking.median = Value::Real(f64::midpoint(lower_middle, number));
                }
                numbers += 1;
            }
            if !has_value(&value) {
                continue;
            }
            repeats = if is_repeated { repeats + 1 } else { 1 };
            match ranking.histogram.last_mut() {
                Some((_, count)) if is_repeated => *count = repeats,
                _ => ranking.histogram.extend(self.lists_values.then(|| (value.clone(), 1))),
            }
            if repeats > most_repeats {
                (ranking.mode, most_repeats) = (value, repeats);
            }
        }
        Ok(ranking)
    }
}

impl Ranking {
    pub fn get(&self, statistic: Statistic) -> Option<Value<'static>> {
        let bar = |(value, count): &(Value<'_>, i64)| {
            Value::Record(vec![
                ("value".into(), as_text(value).into_owned().into()),
                ("count".into(), Value::Integer(*count)),
            ])
        };
        match statistic {
            Statistic::Median => Some(self.median.clone()),
            Statistic::Mode => Some(self.mode.clone()),
            Statistic::Histogram => Some(Value::List(self.histogram.iter().map(bar).collect())),
            _ => None,
        }
    }
}
