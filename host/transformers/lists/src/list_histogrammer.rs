use std::cmp::Reverse;
use std::collections::HashMap;

use geoferry_catalogue::Catalogue;
use geoferry_data::{Result, Table, Value};
use geoferry_expr::{AttributePath, Values, as_text};
use geoferry_graph::{Context, Outlet, Stateless, Transformer};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::elements::Elements;
use crate::list_path::ListPath;

/// Counts how often each value is in a list.
///
/// The most frequent comes first, and equally frequent ones keep their order.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ListHistogrammer {
    /// The values, such as `parts{}`, `parts{}.name` or `parts{}.owners{}`.
    list: ListPath,
    /// The new list, whose elements have `value` and `count`.
    result: ListPath,
}

impl Transformer for ListHistogrammer {
    const NAME: &str = "ListHistogrammer";
    const OUTPUTS: &[&str] = &["Output"];

    fn check(&self, _: &Catalogue) -> Result<()> {
        self.result.check_has_no_member("result")
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        vec![&self.list.outer]
    }
}

impl Stateless for ListHistogrammer {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, _: &Context) -> Result<()> {
        let leaves = Elements::of(&self.list, &table)?.leaves()?;
        let cells = leaves.values.cells()?;
        let histograms = Vec::from_iter(leaves.ranges.iter().map(|own| histogram(own.clone().map(|at| cells.get(at)))));
        if histograms.iter().all(|histogram| *histogram == Value::Missing) {
            return out.send(0, table);
        }
        out.send(0, self.result.outer.overlay(&table, Values::collect(&histograms)?)?)
    }
}

fn histogram<'a>(values: impl Iterator<Item = Value<'a>>) -> Value<'a> {
    let (mut places, mut bars) = (HashMap::new(), Vec::new());
    for value in values.filter(|value| *value != Value::Missing) {
        let place = *places.entry(value.is_present().then(|| as_text(&value).into_owned())).or_insert(bars.len());
        bars.extend((place == bars.len()).then_some((value, 0)));
        bars[place].1 += 1;
    }
    bars.sort_by_key(|(_, count)| Reverse(*count));
    let record = |(value, count)| Value::Record(vec![("value".into(), value), ("count".into(), Value::Integer(count))]);
    if bars.is_empty() { Value::Missing } else { Value::List(bars.into_iter().map(record).collect()) }
}
