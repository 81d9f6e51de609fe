use std::sync::Arc;

use arrow_buffer::BooleanBuffer;
use geoferry_data::{Result, Table};
use geoferry_expr::{AttributePath, Expression};
use geoferry_graph::{Context, OnParts, Outlet, Pace, REJECTED, State, Stateful, Transformer};
use geoferry_tables::{keep_rows, row_sizes, take_rows, without_keys};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::counter::{as_whole, integers};

pub(crate) const MOST_ROWS_A_TABLE: usize = 8192;
pub(crate) const MOST_BYTES_A_TABLE: usize = 4 << 20;

/// Makes copies of each feature.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Cloner {
    /// How many leave for each that comes. A feature for which this is negative or no whole number is rejected.
    copies: Expression,
    /// The attribute that numbers the copies from 0. With empty text there is none.
    #[serde(default = "number_attribute")]
    number_attribute: String,
}

fn number_attribute() -> String {
    "_copynum".into()
}

impl Transformer for Cloner {
    const NAME: &str = "Cloner";
    const OUTPUTS: &[&str] = &["Copy", REJECTED];

    fn attributes(&self) -> Vec<&AttributePath> {
        self.copies.attributes()
    }

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateful for Cloner {
    fn pace(&self) -> Pace {
        Pace::Expanding
    }

    fn on_parts(self: Arc<Self>, _: &Context) -> Result<OnParts> {
        Ok(OnParts::Works)
    }

    fn start(self: Arc<Self>, context: &Context) -> Result<Box<dyn State>> {
        Ok(Box::new(Cloning { settings: self, context: context.clone() }))
    }
}

struct Cloning {
    settings: Arc<Cloner>,
    context: Context,
}

impl Cloning {
    /// Each of `copies` is a row, and the number of this copy of it.
    fn made(&self, table: &Table, copies: &[(usize, i64)]) -> Result<Table> {
        let made = take_rows(table, copies.iter().map(|(row, _)| *row))?;
        match self.settings.number_attribute.as_str() {
            "" => Ok(made),
            name => AttributePath::parse(name).set(&made, integers(copies.iter().map(|(_, number)| *number).collect())),
        }
    }
}

impl State for Cloning {
    fn accept(&mut self, _: usize, table: Table, out: &mut Outlet<'_>) -> Result<()> {
        let counts = self.settings.copies.evaluate(&table, &self.context.session)?;
        let cells = counts.cells()?;
        let count = |row| as_whole(&cells.get(row)).filter(|count| *count >= 0);
        let invalid = BooleanBuffer::collect_bool(table.rows(), |row| count(row).is_none());
        if invalid.count_set_bits() > 0 {
            let message = "the number of copies is negative or no whole number";
            out.reject(keep_rows(table.clone(), invalid)?, "INVALID_PARAMETER_NUMBER_OF_COPIES", message)?;
        }
        let (table, mut copies, mut bytes) = (without_keys(table)?, Vec::new(), 0);
        for (row, size) in row_sizes(&table).into_iter().enumerate() {
            for number in 0..count(row).unwrap_or(0) {
                if copies.len() == MOST_ROWS_A_TABLE || bytes > MOST_BYTES_A_TABLE {
                    out.send(0, self.made(&table, &std::mem::take(&mut copies))?)?;
                    bytes = 0;
                }
                copies.push((row, number));
                bytes += size as usize;
            }
        }
        out.send(0, self.made(&table, &copies)?)
    }
}
