use std::fmt;
use std::sync::Arc;

use geoferry_catalogue::Catalogue;
use geoferry_data::{Result, Table};
use geoferry_expr::{AttributePath, Values};
use geoferry_graph::{Context, Outlet, Pace, State, Stateful, Transformer, mistake_in};
use geoferry_tables::{Comparison, ExternalSort, KeyColumn, Keys, without_keys};
use schemars::JsonSchema;
use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

/// Sorts features. Those with equal values keep their order.
///
/// Missing, null and empty values come first. Text is compared letter by letter, with capitals before small letters.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Sorter {
    /// What to sort by, the most important first: the name of an attribute, or `{ attribute = "a", order = "descending" }`.
    #[schemars(with = "Vec<SortKey>")]
    by: Vec<NameOrKey>,
    /// Features that agree in these attributes stay together.
    #[serde(default)]
    group_by: Vec<AttributePath>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SortKey {
    /// The attribute.
    attribute: AttributePath,
    /// The direction.
    #[serde(default)]
    order: Order,
    /// `automatic` puts numbers, and text that reads as one, before other text. `natural` puts `a2` before `a10`.
    #[serde(default)]
    compare: Compare,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Order {
    #[default]
    Ascending,
    Descending,
}

#[derive(Clone, Copy, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Compare {
    #[default]
    Automatic,
    Alphabetic,
    Numeric,
    Natural,
}

struct NameOrKey(SortKey);

impl<'de> Deserialize<'de> for NameOrKey {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either;

        impl<'de> Visitor<'de> for Either {
            type Value = SortKey;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("the name of an attribute, or a table with attribute and order")
            }

            fn visit_str<E>(self, name: &str) -> Result<SortKey, E> {
                Ok(SortKey {
                    attribute: AttributePath::parse(name),
                    order: Order::default(),
                    compare: Compare::default(),
                })
            }

            fn visit_map<M: MapAccess<'de>>(self, map: M) -> Result<SortKey, M::Error> {
                SortKey::deserialize(MapAccessDeserializer::new(map))
            }
        }

        deserializer.deserialize_any(Either).map(Self)
    }
}

impl Transformer for Sorter {
    const NAME: &str = "Sorter";
    const OUTPUTS: &[&str] = &["Sorted"];

    fn check(&self, _: &Catalogue) -> Result<()> {
        if self.by.is_empty() { Err(mistake_in("by", "name at least one attribute")) } else { Ok(()) }
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        self.group_by.iter().chain(self.by.iter().map(|key| &key.0.attribute)).collect()
    }

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateful for Sorter {
    fn pace(&self) -> Pace {
        Pace::Blocking
    }

    fn start(self: Arc<Self>, context: &Context) -> Result<Box<dyn State>> {
        Ok(Box::new(Sorting { settings: self, sort: ExternalSort::new(&context.session, &context.memory) }))
    }
}

impl Sorter {
    fn keys(&self, table: &Table) -> Result<Keys> {
        let values = self.attributes().into_iter().map(|path| path.get(table)).collect::<Result<Vec<_>>>()?;
        let cells = values.iter().map(Values::cells).collect::<Result<Vec<_>>>()?;
        let of_key = |NameOrKey(key): &NameOrKey| {
            let comparison = match key.compare {
                Compare::Automatic => Comparison::AutomaticOrder,
                Compare::Alphabetic => Comparison::AlphabeticOrder,
                Compare::Numeric => Comparison::NumericOrder,
                Compare::Natural => Comparison::NaturalOrder,
            };
            (comparison, key.order == Order::Descending)
        };
        let ways = self.group_by.iter().map(|_| (Comparison::Spelling, false)).chain(self.by.iter().map(of_key));
        let columns = cells.iter().zip(ways).map(|(cells, (comparison, is_descending))| KeyColumn {
            cells,
            comparison,
            is_descending,
        });
        Ok(Keys::of(&Vec::from_iter(columns), table.rows()))
    }
}

struct Sorting {
    settings: Arc<Sorter>,
    sort: ExternalSort,
}

impl State for Sorting {
    fn accept(&mut self, _: usize, table: Table, _: &mut Outlet<'_>) -> Result<()> {
        let keys = self.settings.keys(&table)?;
        // A format that stores rows by their key would undo the sorting.
        self.sort.push(without_keys(table)?, keys)
    }

    fn finish(self: Box<Self>, out: &mut Outlet<'_>) -> Result<()> {
        self.sort.finish()?.try_for_each(|sorted| out.send(0, sorted?.0))
    }
}
