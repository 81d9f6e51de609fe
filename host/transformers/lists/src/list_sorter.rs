use std::cmp::Ordering;

use geoferry_catalogue::Catalogue;
use geoferry_data::{Error, Result, Table, Value};
use geoferry_expr::{AttributePath, as_text};
use geoferry_graph::{Context, Outlet, Stateless, Transformer};
use geoferry_tables::{Number, Order};
use geoferry_text_transformers::at_row;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::elements::Elements;
use crate::list_path::ListPath;

/// Sorts the elements of a list.
///
/// Missing, null and empty values are the least, in that order. Equal elements keep their order.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ListSorter {
    /// The values to sort by, such as `parts{}` or `parts{}.name`. An element moves with all its members.
    list: ListPath,
    /// The direction.
    #[serde(default)]
    order: Order,
    /// `automatic` puts numbers, and text that reads as one, before other text. `text` goes by code point. With
    /// `numbers`, a value that is no number fails the job.
    #[serde(default)]
    compare: Compare,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Compare {
    #[default]
    Automatic,
    Text,
    Numbers,
}

#[derive(PartialEq, PartialOrd)]
enum Key {
    Missing,
    Null,
    Empty,
    /// The second part orders integers that are the same as reals.
    Number(f64, i64),
    Text(String),
}

impl Transformer for ListSorter {
    const NAME: &str = "ListSorter";
    const OUTPUTS: &[&str] = &["Output"];

    fn check(&self, _: &Catalogue) -> Result<()> {
        self.list.check_is_not_nested("list")
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        vec![&self.list.outer]
    }
}

impl Stateless for ListSorter {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, _: &Context) -> Result<()> {
        let elements = Elements::of(&self.list, &table)?;
        let values = elements.leaves()?.values;
        let (cells, mut keyed) = (values.cells()?, Vec::new());
        let sorted = elements.rearranged(|row, items| {
            for item in items.drain(..) {
                keyed.push((self.key_of(&cells.get(item)).map_err(at_row(&table, row))?, item));
            }
            keyed.sort_by(|(one, _), (other, _)| {
                let order = one.partial_cmp(other).unwrap_or(Ordering::Equal);
                if self.order == Order::Descending { order.reverse() } else { order }
            });
            items.extend(keyed.drain(..).map(|(_, item)| item));
            Ok(())
        })?;
        out.send(0, sorted)
    }
}

impl ListSorter {
    fn key_of(&self, value: &Value<'_>) -> Result<Key> {
        Ok(match (value, Number::of(value).filter(|_| self.compare != Compare::Text)) {
            (Value::Missing, _) => Key::Missing,
            (Value::Null, _) => Key::Null,
            (Value::Text(text), _) if text.is_empty() => Key::Empty,
            (_, Some(number)) => Key::Number(number.to_real(), number.to_integer().unwrap_or(number.to_real() as i64)),
            _ if self.compare == Compare::Numbers => {
                return Err(Error::data(format!("\"{value}\" is not a number")).in_column(self.list.outer.as_str()));
            }
            _ => Key::Text(as_text(value).into_owned()),
        })
    }
}
