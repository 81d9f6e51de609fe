use std::collections::HashMap;
use std::sync::{Arc, PoisonError};

use arrow_array::Int64Array;
use arrow_schema::DataType;
use geoferry_catalogue::Catalogue;
use geoferry_data::number::real_as_integer;
use geoferry_data::{Attribute, Column, Error, Result, Table, Value};
use geoferry_expr::{AttributePath, Expression, Values, as_text, text_in};
use geoferry_formats::RowOrigin;
use geoferry_graph::{Context, Outlet, Pace, State, Stateful, Transformer, mistake_in};
use geoferry_tables::Number;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::tally::{Tally, Turn};

/// Numbers features in the order in which they come.
///
/// The key of each group and each name is held in memory.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Counter {
    /// The attribute for the number.
    #[serde(default = "count_attribute")]
    attribute: String,
    /// The first number, worked out for the first feature of a count. The default is 0.
    #[serde(default = "zero")]
    start: Expression,
    /// Features that agree in these attributes are numbered apart from others.
    #[serde(default)]
    group_by: Vec<AttributePath>,
    /// A group ends where those values change, and the same values later make another.
    #[serde(default)]
    consecutive_groups: bool,
    /// An attribute for the number of the group, from 1.
    group_id_attribute: Option<AttributePath>,
    /// Features for which this is the same share a count. It does not go with `group_by`.
    name: Option<Expression>,
    /// All global Counters of the job share the count of that name. Features then reach them one at a time.
    #[serde(default)]
    global: bool,
    /// Gives the remainder of the count divided by this.
    modulo: Option<u32>,
}

fn count_attribute() -> String {
    "_count".into()
}

fn zero() -> Expression {
    Expression::of_constant(0.into())
}

/// Arithmetic may have made a real of it.
pub(crate) fn as_whole(value: &Value<'_>) -> Option<i64> {
    let number = Number::of(value)?;
    number.to_integer().or_else(|| real_as_integer(number.to_real()))
}

fn whole(start: &Value<'_>) -> Result<i64> {
    as_whole(start).ok_or_else(|| Error::data(format!("the start \"{}\" is not a whole number", as_text(start))))
}

impl Transformer for Counter {
    const NAME: &str = "Counter";
    const OUTPUTS: &[&str] = &["Output"];

    fn check(&self, _: &Catalogue) -> Result<()> {
        match (&self.name, self.start.constant().map(whole)) {
            (_, Some(Err(error))) => Err(mistake_in("start", error.message())),
            (None, _) if self.global => Err(mistake_in("global", "a global count needs a name")),
            (Some(_), _) if !self.group_by.is_empty() => Err(mistake_in("name", "give name or group_by, not both")),
            _ if self.modulo == Some(0) => Err(mistake_in("modulo", "this must be at least 1")),
            _ => Ok(()),
        }
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        self.group_by.iter().chain(self.name.iter().chain([&self.start]).flat_map(Expression::attributes)).collect()
    }

    fn shares(&self) -> Option<(&'static str, &Expression)> {
        self.name.as_ref().filter(|_| self.global).map(|name| ("count", name))
    }

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateful for Counter {
    fn pace(&self) -> Pace {
        Pace::Streaming
    }

    fn start(self: Arc<Self>, context: &Context) -> Result<Box<dyn State>> {
        Ok(Box::new(Counting {
            attribute: AttributePath::parse(&self.attribute),
            tally: Tally::new(self.consecutive_groups),
            settings: self,
            context: context.clone(),
            starts: Vec::new(),
            named: HashMap::new(),
        }))
    }
}

struct Counting {
    settings: Arc<Counter>,
    context: Context,
    attribute: AttributePath,
    tally: Tally,
    /// For each group.
    starts: Vec<i64>,
    /// The latest number of each name, unless the counts are global.
    named: HashMap<String, i64>,
}

fn overflow() -> Error {
    Error::data("the count overflows a 64-bit integer")
}

impl Counting {
    fn start_at(settings: &Counter, context: &Context, table: &Table, row: usize) -> Result<i64> {
        match settings.start.constant() {
            Some(start) => whole(start),
            None => whole(
                &settings.start.evaluate(&RowOrigin::slice(table, row..row + 1), &context.session)?.cells()?.get(0),
            ),
        }
    }

    fn by_group(&mut self, table: &Table, turns: &[Turn]) -> Result<Vec<i64>> {
        let mut numbers = Vec::with_capacity(turns.len());
        for (row, turn) in turns.iter().enumerate() {
            let placed = |error| RowOrigin::place_in(table, error, Some(row));
            if turn.group == self.starts.len() {
                self.starts.push(Self::start_at(&self.settings, &self.context, table, row).map_err(placed)?);
            }
            numbers.push(self.starts[turn.group].checked_add_unsigned(turn.before).ok_or_else(|| placed(overflow()))?);
        }
        Ok(numbers)
    }

    fn by_name(&mut self, table: &Table, name: &Expression) -> Result<Vec<i64>> {
        let Self { settings, context, named, .. } = self;
        let names = name.evaluate(table, &context.session)?;
        let (names, mut scratch) = (names.cells()?, Vec::new());
        let mut of_job = context.counters.lock().unwrap_or_else(PoisonError::into_inner);
        let latest = if settings.global { &mut *of_job } else { named };
        let mut next = |row| {
            let name = names.get(row);
            let name = text_in(&name, &mut scratch);
            if let Some(number) = latest.get_mut(name) {
                *number = number.checked_add(1).ok_or_else(overflow)?;
                return Ok(*number);
            }
            Ok(*latest.entry(name.to_owned()).or_insert(Self::start_at(settings, context, table, row)?))
        };
        (0..table.rows()).map(|row| next(row).map_err(|error| RowOrigin::place_in(table, error, Some(row)))).collect()
    }
}

impl State for Counting {
    fn accept(&mut self, _: usize, table: Table, out: &mut Outlet<'_>) -> Result<()> {
        let settings = self.settings.clone();
        let turns = self.tally.add(&table, &settings.group_by)?;
        let mut numbers = match &settings.name {
            Some(name) => self.by_name(&table, name)?,
            None => self.by_group(&table, &turns)?,
        };
        if let Some(modulo) = settings.modulo {
            numbers.iter_mut().for_each(|number| *number = number.rem_euclid(modulo.into()));
        }
        let mut table = self.attribute.set(&table, integers(numbers))?;
        if let Some(attribute) = &settings.group_id_attribute {
            table = attribute.set(&table, integers(turns.iter().map(|turn| turn.group as i64 + 1).collect()))?;
        }
        out.send(0, table)
    }
}

pub(crate) fn integers(values: Vec<i64>) -> Values {
    Values { attribute: Attribute::new("", DataType::Int64), column: Column::new(Arc::new(Int64Array::from(values))) }
}
