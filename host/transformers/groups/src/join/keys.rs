//! The keys by which two inputs are matched.

use std::sync::Arc;

use geoferry_data::{Error, Result, Table};
use geoferry_expr::{AttributePath, Expression, Values};
use geoferry_formats::{RowOrigin, Session};
use geoferry_graph::{Context, Pairs, mistake_in};
use geoferry_tables::{Comparison, KeyColumn, Keys, Number, has_value};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::LEFT;

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Compare {
    #[default]
    Automatic,
    Text,
    Numbers,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ValuePair {
    /// The value of a feature at the first input.
    left: Expression,
    /// That of a feature at the second.
    right: Expression,
    /// As the transformer's `compare`, for this pair.
    #[serde(default)]
    compare: Compare,
}

enum Part {
    Attribute(AttributePath),
    Value(Expression),
}

pub(crate) struct JoinKeys {
    session: Arc<Session>,
    /// For each input, the attributes of Group By and then its own parts.
    parts: [Vec<Part>; 2],
    /// `None` for the attributes of Group By.
    ways: Vec<Option<Compare>>,
    /// For each input, the attributes that no table has had. `None` until a feature comes.
    absent: [Option<Vec<AttributePath>>; 2],
}

impl Part {
    fn attributes(&self) -> Vec<&AttributePath> {
        match self {
            Self::Attribute(path) => vec![path],
            Self::Value(expression) => expression.attributes(),
        }
    }
}

impl JoinKeys {
    pub fn check(on: &Pairs<AttributePath, AttributePath>, on_values: &[ValuePair]) -> Result<()> {
        let has_none = on.0.is_empty() && on_values.is_empty();
        if has_none { Err(mistake_in("on", "name at least one pair of attributes")) } else { Ok(()) }
    }

    pub fn new(
        context: &Context,
        (on, compare): (&Pairs<AttributePath, AttributePath>, Compare),
        on_values: &[ValuePair],
        group_by: &[AttributePath],
    ) -> Self {
        let attribute = |path: &AttributePath| Part::Attribute(path.clone());
        let value = |expression: &Expression| Part::Value(expression.clone());
        let pairs = (group_by.iter().map(|path| ((attribute(path), attribute(path)), None)))
            .chain(on.0.iter().map(|(left, right)| ((attribute(left), attribute(right)), Some(compare))))
            .chain(on_values.iter().map(|pair| ((value(&pair.left), value(&pair.right)), Some(pair.compare))));
        let ((left, right), ways): ((Vec<_>, Vec<_>), Vec<_>) = pairs.unzip();
        Self { session: context.session.clone(), parts: [left, right], ways, absent: [None, None] }
    }

    /// The keys, and for each row whether one of its own values is missing or null.
    pub fn of(&mut self, side: usize, table: &Table) -> Result<(Keys, Vec<bool>)> {
        let parts = &self.parts[side];
        if table.rows() > 0 {
            let all = || parts.iter().flat_map(Part::attributes).cloned().collect();
            self.absent[side].get_or_insert_with(all).retain(|path| !path.exists_in(table.layer()));
        }
        let values_of = |part: &Part| match part {
            Part::Attribute(path) => path.get(table),
            Part::Value(expression) => expression.evaluate(table, &self.session),
        };
        let values = parts.iter().map(values_of).collect::<Result<Vec<_>>>()?;
        let cells = values.iter().map(Values::cells).collect::<Result<Vec<_>>>()?;
        let mut columns = Vec::new();
        for (cells, way) in cells.iter().zip(&self.ways) {
            let is_other = |row: &usize| has_value(&cells.get(*row)) && Number::of(&cells.get(*row)).is_none();
            if *way == Some(Compare::Numbers)
                && let Some(row) = (0..table.rows()).find(is_other)
            {
                let error = Error::data(format!("the key \"{}\" is to be compared as a number", cells.get(row)));
                return Err(RowOrigin::place_in(table, error, Some(row)));
            }
            let comparison = match way {
                None => Comparison::Spelling,
                Some(Compare::Text) => Comparison::Text,
                Some(Compare::Automatic | Compare::Numbers) => Comparison::Value,
            };
            columns.push(KeyColumn { cells, comparison, is_descending: false });
        }
        let own = &cells[self.ways.iter().filter(|way| way.is_none()).count()..];
        let lacks_value = |row| own.iter().any(|cells| !cells.get(row).is_present());
        Ok((Keys::of(&columns, table.rows()), (0..table.rows()).map(lacks_value).collect()))
    }

    /// As [`JoinKeys::of`], with keys that match nothing for the rows that lack a value.
    pub fn without_nulls(&mut self, side: usize, table: &Table) -> Result<Keys> {
        let (keys, lack_values) = self.of(side, table)?;
        let unmatched: &[u8] = if side == LEFT { b"\0L" } else { b"\0R" };
        let own = |(key, lacks_value): (_, &bool)| if *lacks_value { unmatched } else { key };
        Ok(if lack_values.contains(&true) { keys.iter().zip(&lack_values).map(own).collect() } else { keys })
    }

    /// The graph's own warning would miss an attribute that only the other input has.
    pub fn warn_of_absent_attributes(&self, context: &Context, ports: &[&str]) {
        for (paths, port) in self.absent.iter().zip(ports) {
            for path in paths.iter().flatten() {
                context
                    .warn(&format!("no feature at {port} has the attribute \"{path}\", so they all have one key"), 0);
            }
        }
    }
}
