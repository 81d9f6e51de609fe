use std::cmp::Ordering;
use std::ops::Range;

use geoferry_data::{Result, Table, Value};
use geoferry_expr::{AttributePath, Values};
use geoferry_graph::{Context, Outlet, Stateless, Transformer};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::elements::Elements;
use crate::list_path::ListPath;
use crate::list_searcher::order_of;

/// Finds the least and the greatest value of a list.
///
/// Two numbers are compared as such, and other values as text. Nulls do not count. Without a value, both results are null.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ListRangeExtractor {
    /// The values, such as `parts{}`, `parts{}.size` or `parts{}.sizes{}`.
    list: ListPath,
    /// An attribute for the least.
    minimum: Option<AttributePath>,
    /// An attribute for the greatest.
    maximum: Option<AttributePath>,
}

impl Transformer for ListRangeExtractor {
    const NAME: &str = "ListRangeExtractor";
    const OUTPUTS: &[&str] = &["Output"];

    fn attributes(&self) -> Vec<&AttributePath> {
        vec![&self.list.outer]
    }
}

impl Stateless for ListRangeExtractor {
    fn apply(&self, mut table: Table, out: &mut Outlet<'_>, _: &Context) -> Result<()> {
        let leaves = Elements::of(&self.list, &table)?.leaves()?;
        let cells = leaves.values.cells()?;
        for (result, better) in [(&self.minimum, Ordering::Less), (&self.maximum, Ordering::Greater)] {
            let Some(result) = result else { continue };
            let extreme = |own: &Range<usize>| {
                let values = own.clone().map(|leaf| cells.get(leaf)).filter(Value::is_present);
                values.reduce(|best, next| if order_of(&next, &best) == better { next } else { best })
            };
            let extremes = Vec::from_iter(leaves.ranges.iter().map(|own| extreme(own).unwrap_or(Value::Null)));
            table = result.overlay(&table, Values::collect(&extremes)?)?;
        }
        out.send(0, table)
    }
}
