use arrow_array::Int64Array;
use geoferry_catalogue::Catalogue;
use geoferry_data::{Result, Table};
use geoferry_expr::AttributePath;
use geoferry_graph::{Context, Outlet, Stateless, Transformer};
use geoferry_text_transformers::values_of;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::elements::Elements;
use crate::list_path::ListPath;

/// Counts the elements of a list. A feature without the list has 0.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ListElementCounter {
    /// The list.
    list: ListPath,
    /// The attribute for the number.
    result: AttributePath,
}

impl Transformer for ListElementCounter {
    const NAME: &str = "ListElementCounter";
    const OUTPUTS: &[&str] = &["Output"];

    fn check(&self, _: &Catalogue) -> Result<()> {
        self.list.check_has_no_member("list")
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        vec![&self.list.outer]
    }
}

impl Stateless for ListElementCounter {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, _: &Context) -> Result<()> {
        let ranges = Elements::of(&self.list, &table)?.ranges;
        let counts = Int64Array::from_iter_values(ranges.iter().map(|range| range.len() as i64));
        out.send(0, self.result.overlay(&table, values_of(counts))?)
    }
}
