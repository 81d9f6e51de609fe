//! The columns of results for one attribute.

use std::sync::Arc;

use arrow_schema::{DataType, Field};
use geoferry_data::{Attribute, ColumnBuilder, Result, Table, Value};
use geoferry_expr::AttributePath;
use geoferry_graph::Context;
use geoferry_tables::{NumbersSeen, Statistic, Tally, Unified, push_result, with_column};

use super::Wanted;
use super::ranked::Ranked;
use super::text_bounds::TextBounds;
use crate::summarising::Members;

pub(super) struct Analysis<'a> {
    path: &'a AttributePath,
    results: Vec<(&'a Wanted, Attribute)>,
    /// Of the group that has not ended.
    tally: Tally,
    text_bounds: Option<TextBounds>,
    ranked: Option<Ranked>,
    /// Of the groups that were tallied as their features came.
    finished: &'a [Tally],
}

impl<'a> Analysis<'a> {
    /// Takes a first pass over the values, which decide the types of the results.
    pub fn new(
        path: &'a AttributePath,
        wanted: &'a [Wanted],
        group_by: &[AttributePath],
        all: &Unified<'_>,
        absorbed: Option<&'a (NumbersSeen, Vec<Tally>)>,
        context: &Context,
    ) -> Result<Self> {
        let wanted = wanted.iter().filter(|own| own.attribute == *path);
        let statistics = Vec::from_iter(wanted.clone().filter(|own| !own.as_text).map(|own| own.statistic));
        let (mut seen, finished) = absorbed.map(|(seen, tallies)| (seen.clone(), &tallies[..])).unwrap_or_default();
        let mut own = Attribute::new("", DataType::Utf8);
        for table in all.tables() {
            let values = path.get(&table?)?;
            let cells = values.cells()?;
            (0..values.column.values.len()).for_each(|row| seen.observe(&cells.get(row)));
            own = values.attribute.clone();
        }
        if seen.others() > 0 && statistics.iter().any(|statistic| statistic.needs_numbers()) {
            context.warn(&format!("values of \"{path}\" are no numbers, and were left out"), seen.others());
        }
        let result = |wanted: &'a Wanted| {
            let Wanted { statistic, name, .. } = wanted;
            let name = name.clone().unwrap_or_else(|| format!("{path}.{}", statistic.name()));
            let attribute = match statistic {
                _ if wanted.as_text => Attribute::new(name, DataType::Utf8),
                Statistic::Mode => Attribute::new(name, own.data_type.clone()).with_encoding(own.encoding.clone()),
                Statistic::Histogram => {
                    let members = [("value", DataType::Utf8), ("count", DataType::Int64)];
                    let record = DataType::Struct(
                        members.map(|(name, kind)| Field::new(name, kind, true)).into_iter().collect(),
                    );
                    Attribute::new(name, DataType::List(Arc::new(Field::new_list_field(record, true))))
                }
                _ => Attribute::new(name, seen.type_of(*statistic)),
            };
            (wanted, attribute)
        };
        let lists_values = statistics.contains(&Statistic::Histogram);
        let ranks = statistics.iter().any(|statistic| statistic.needs_all_values());
        let ranked = ranks.then(|| Ranked::new(path, group_by, all, lists_values, context)).transpose()?;
        let text_bounds = wanted.clone().any(|own| own.as_text).then(TextBounds::default);
        Ok(Self { path, text_bounds, results: wanted.map(result).collect(), tally: Tally::default(), ranked, finished })
    }

    /// Adds the results to the rows of the groups that end among the members. `tallied` has the number of each that is
    /// finished.
    pub fn summarise(&mut self, members: &Members<'_>, tallied: &[Option<usize>], summaries: Table) -> Result<Table> {
        let (values, mut builders) = (self.path.get(members.table)?, self.builders(members.ends.len())?);
        let (cells, mut start) = (values.cells()?, 0);
        for (&end, number) in members.ends.iter().zip(tallied) {
            (start..end).for_each(|row| self.add(&cells.get(row)));
            let tally = std::mem::take(&mut self.tally);
            let tally = number.map_or(tally, |number| self.finished[number].clone());
            let ranking = self.ranked.as_mut().map(|ranked| ranked.next_group(&tally)).transpose()?;
            let bounds = self.text_bounds.as_mut().map(std::mem::take).unwrap_or_default();
            for ((Wanted { statistic, as_text, .. }, _), builder) in self.results.iter().zip(&mut builders) {
                if *as_text {
                    builder.push(&bounds.get(*statistic))?;
                    continue;
                }
                let of_all = ranking.as_ref().and_then(|ranking| ranking.get(*statistic));
                push_result(builder, &of_all.unwrap_or_else(|| tally.get(*statistic)))?;
            }
            start = end;
        }
        (start..members.table.rows()).for_each(|row| self.add(&cells.get(row)));
        self.with_results(summaries, builders)
    }

    /// Adds to each row the results of its group so far.
    pub fn accumulate(&self, table: Table, group_of_row: &[usize], tallies: &mut [Tally]) -> Result<Table> {
        let (values, mut builders) = (self.path.get(&table)?, self.builders(table.rows())?);
        let cells = values.cells()?;
        for (row, group) in group_of_row.iter().enumerate() {
            tallies[*group].add(&cells.get(row));
            let results = self.results.iter().map(|(own, _)| tallies[*group].get(own.statistic));
            results.zip(&mut builders).try_for_each(|(result, builder)| push_result(builder, &result))?;
        }
        self.with_results(table, builders)
    }

    fn add(&mut self, value: &Value<'_>) {
        self.tally.add(value);
        self.text_bounds.iter_mut().for_each(|bounds| bounds.add(value));
    }

    fn builders(&self, rows: usize) -> Result<Vec<ColumnBuilder>> {
        self.results.iter().map(|(_, attribute)| ColumnBuilder::new(attribute, rows)).collect()
    }

    fn with_results(&self, table: Table, builders: Vec<ColumnBuilder>) -> Result<Table> {
        let mut columns = self.results.iter().zip(builders);
        columns
            .try_fold(table, |with, ((_, attribute), builder)| with_column(&with, attribute.clone(), builder.finish()?))
    }
}
