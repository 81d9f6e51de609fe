use std::sync::Arc;

use arrow_array::Int64Array;
use arrow_schema::DataType;
use geoferry_data::{Attribute, Column, Error, Result, Table};
use geoferry_expr::{AttributePath, Values};
use geoferry_formats::RowOrigin;
use geoferry_graph::{Context, Outlet, Pace, State, Stateful, Transformer};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::tally::Tally;

/// Numbers features in the order in which they come.
///
/// Each Counter counts by itself: FME's global scope is not supported. The key of each group is held in memory.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Counter {
    /// The attribute for the number.
    #[serde(default = "count_attribute")]
    attribute: String,
    /// The first number.
    #[serde(default)]
    start: i64,
    /// Features that agree in these attributes are numbered apart from others.
    #[serde(default)]
    group_by: Vec<AttributePath>,
    /// An attribute for the number of the group, from 1.
    group_id_attribute: Option<AttributePath>,
}

fn count_attribute() -> String {
    "_count".into()
}

impl Transformer for Counter {
    const NAME: &str = "Counter";
    const OUTPUTS: &[&str] = &["Output"];

    fn attributes(&self) -> Vec<&AttributePath> {
        self.group_by.iter().collect()
    }

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateful for Counter {
    fn pace(&self) -> Pace {
        Pace::Streaming
    }

    fn start(self: Arc<Self>, _: &Context) -> Result<Box<dyn State>> {
        Ok(Box::new(Counting {
            attribute: AttributePath::parse(&self.attribute),
            settings: self,
            tally: Tally::default(),
        }))
    }
}

struct Counting {
    settings: Arc<Counter>,
    attribute: AttributePath,
    tally: Tally,
}

impl State for Counting {
    fn accept(&mut self, _: usize, table: Table, out: &mut Outlet<'_>) -> Result<()> {
        let Counter { start, group_by, group_id_attribute, .. } = &*self.settings;
        let turns = self.tally.add(&table, group_by)?;
        if let Some(row) = turns.iter().position(|turn| start.checked_add_unsigned(turn.before).is_none()) {
            return Err(RowOrigin::place_in(&table, Error::data("the count overflows a 64-bit integer"), Some(row)));
        }
        let mut table = self.attribute.set(&table, integers(turns.iter().map(|turn| start + turn.before as i64)))?;
        if let Some(attribute) = group_id_attribute {
            table = attribute.set(&table, integers(turns.iter().map(|turn| turn.group as i64 + 1)))?;
        }
        out.send(0, table)
    }
}

fn integers(values: impl Iterator<Item = i64>) -> Values {
    let column = Column::new(Arc::new(Int64Array::from_iter_values(values)));
    Values { attribute: Attribute::new("", DataType::Int64), column }
}
