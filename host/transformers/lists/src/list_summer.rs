use geoferry_data::{Result, Table, Value};
use geoferry_expr::{AttributePath, Values};
use geoferry_graph::{Context, Outlet, Stateless, Transformer};
use geoferry_tables::Number;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::elements::Elements;
use crate::list_path::ListPath;

/// Adds up the numbers of a list. Other values do not count, and without any the sum is 0.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ListSummer {
    /// The values, such as `parts{}`, `parts{}.size` or `parts{}.sizes{}`.
    list: ListPath,
    /// The attribute for the sum.
    result: AttributePath,
}

impl Transformer for ListSummer {
    const NAME: &str = "ListSummer";
    const OUTPUTS: &[&str] = &["Output"];

    fn attributes(&self) -> Vec<&AttributePath> {
        vec![&self.list.outer]
    }
}

impl Stateless for ListSummer {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, _: &Context) -> Result<()> {
        let leaves = Elements::of(&self.list, &table)?.leaves()?;
        let cells = leaves.values.cells()?;
        let sums = Vec::from_iter(leaves.ranges.iter().map(|own| {
            let sum = own.clone().filter_map(|leaf| Number::of(&cells.get(leaf))).fold(Number::Whole(0), add);
            sum.to_integer().map_or(Value::Real(sum.to_real()), Value::Integer)
        }));
        out.send(0, self.result.overlay(&table, Values::collect(&sums)?)?)
    }
}

fn add(sum: Number, next: Number) -> Number {
    let exact = sum.to_integer().zip(next.to_integer()).map(|(sum, next)| i128::from(sum) + i128::from(next));
    exact.map_or(Number::Real(sum.to_real() + next.to_real()), Number::Whole)
}
