use std::fmt;
use std::sync::Arc;

use arrow_array::{BooleanArray, UInt64Array};
use arrow_schema::DataType;
use geoferry_catalogue::Catalogue;
use geoferry_data::{Attribute, Column, Result, Table};
use geoferry_expr::{AttributePath, Values};
use geoferry_graph::{Context, Outlet, Pace, State, Stateful, Transformer, mistake_in};
use geoferry_tables::{Comparison, ExternalSort, KeyColumn, Keys, Order, has_value, without_keys};
use schemars::JsonSchema;
use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

/// Sorts features. Those with equal values keep their order.
///
/// Missing, null and empty values come first unless `blanks` says otherwise. Text is compared letter by letter, with
/// capitals before small letters.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Sorter {
    /// What to sort by, the most important first: the name of an attribute, or
    /// `{ attribute = "a", order = "descending" }`.
    #[schemars(with = "Vec<SortKey>")]
    by: Vec<NameOrKey>,
    /// Features that agree in these attributes stay together.
    #[serde(default)]
    group_by: Vec<AttributePath>,
    /// Ends a group as soon as a feature of another comes, and keeps the groups in their order.
    #[serde(default)]
    consecutive_groups: bool,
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
    /// Where missing, null and empty values go, whatever the direction. Otherwise they are the lowest, or with
    /// `numbers` 0.
    blanks: Option<Blanks>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Blanks {
    First,
    Last,
}

#[derive(Clone, Copy, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Compare {
    #[default]
    Automatic,
    Text,
    Numbers,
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
                    blanks: None,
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
        Ok(Box::new(Sorting {
            settings: self,
            sort: ExternalSort::new(&context.session, &context.memory),
            group: (0, Vec::new()),
        }))
    }
}

impl SortKey {
    /// The values to sort by, each with how it is compared and whether it descends.
    fn columns(&self, table: &Table) -> Result<Vec<(Values, Comparison, bool)>> {
        let (values, mut columns) = (self.attribute.get(table)?, Vec::new());
        if let Some(blanks) = self.blanks {
            let cells = values.cells()?;
            let are_filled = BooleanArray::from_iter((0..table.rows()).map(|row| Some(has_value(&cells.get(row)))));
            let (attribute, column) = (Attribute::new("", DataType::Boolean), Column::new(Arc::new(are_filled)));
            columns.push((Values { attribute, column }, Comparison::Value, blanks == Blanks::Last));
        }
        let comparison = match self.compare {
            Compare::Automatic => Comparison::AutomaticOrder,
            Compare::Text => Comparison::AlphabeticOrder,
            Compare::Numbers => Comparison::NumericOrder,
            Compare::Natural => Comparison::NaturalOrder,
        };
        columns.push((values, comparison, self.order == Order::Descending));
        Ok(columns)
    }
}

struct Sorting {
    settings: Arc<Sorter>,
    sort: ExternalSort,
    /// With consecutive groups, the number and the key of the last.
    group: (u64, Vec<u8>),
}

impl Sorting {
    fn keys(&mut self, table: &Table) -> Result<Keys> {
        let Sorter { by, group_by, consecutive_groups } = &*self.settings;
        let mut columns = Vec::new();
        if *consecutive_groups {
            let (number, last) = &mut self.group;
            let number_of = |key: &[u8]| {
                *number += u64::from(key != last.as_slice());
                key.clone_into(last);
                *number
            };
            let numbers = UInt64Array::from_iter_values(Keys::of_groups(table, group_by)?.iter().map(number_of));
            let (attribute, column) = (Attribute::new("", DataType::UInt64), Column::new(Arc::new(numbers)));
            columns.push((Values { attribute, column }, Comparison::Value, false));
        } else {
            for path in group_by {
                columns.push((path.get(table)?, Comparison::Spelling, false));
            }
        }
        for NameOrKey(key) in by {
            columns.extend(key.columns(table)?);
        }
        let cells = columns.iter().map(|(values, ..)| values.cells()).collect::<Result<Vec<_>>>()?;
        let column = |(cells, &(_, comparison, is_descending))| KeyColumn { cells, comparison, is_descending };
        Ok(Keys::of(&Vec::from_iter(cells.iter().zip(&columns).map(column)), table.rows()))
    }
}

impl State for Sorting {
    fn accept(&mut self, _: usize, table: Table, _: &mut Outlet<'_>) -> Result<()> {
        let keys = self.keys(&table)?;
        // A format that stores rows by their key would undo the sorting.
        self.sort.push(without_keys(table)?, keys)
    }

    fn finish(self: Box<Self>, out: &mut Outlet<'_>) -> Result<()> {
        self.sort.finish()?.try_for_each(|sorted| out.send(0, sorted?.0))
    }
}
