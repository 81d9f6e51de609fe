mod rule;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use arrow_array::StringArray;
use geoferry_catalogue::Catalogue;
use geoferry_data::{Error, Result, Table};
use geoferry_dataset_transformers::{LookupTable, Source};
use geoferry_graph::{Context, Located, OnParts, Outlet, Pace, Pairs, State, Stateful, Transformer};
use geoferry_tables::{take_rows, with_array};
use schemars::JsonSchema;
use serde::Deserialize;

use self::rule::{Rule, mapped};

const MAPPED: usize = 0;
const UNMAPPED: usize = 1;

/// Renames feature types and attributes, and sets new attributes, as the rows of a table say.
///
/// The settings name that table's columns. A row applies to a feature if its filters hold and it names the feature's type
/// or none. Empty cells say nothing. All rows see the feature as it came, so two attributes can swap names. A feature that
/// no row changes leaves by `Unmapped`. The names within a schema feature are not mapped.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SchemaMapper {
    /// The table, in any format.
    table: Located,
    /// Its format, where the extension does not tell it.
    format: Option<String>,
    /// That format's reader settings.
    #[serde(default)]
    settings: Pairs<String, String>,
    /// The sheet or table, if the dataset has several.
    layer: Option<String>,
    /// The columns with an attribute's name and the value that it must have.
    #[serde(default)]
    filters: Vec<NameAndValue>,
    /// The columns with the old and the new feature type.
    feature_types: Option<FromAndTo>,
    /// The columns with the old and the new name of an attribute.
    #[serde(default)]
    attributes: Vec<FromAndTo>,
    /// The columns with the name of an attribute to set, and its value.
    #[serde(default)]
    new_attributes: Vec<NameAndValue>,
    /// An attribute for the numbers of the rows that were applied, from 1, such as `_schemamapper_row_ids`.
    row_ids_attribute: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NameAndValue {
    /// The column of attribute names.
    name: String,
    /// The column of values.
    value: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct FromAndTo {
    /// The column of old names.
    from: String,
    /// The column of new names.
    to: String,
}

impl SchemaMapper {
    fn source(&self) -> Source<'_> {
        Source { datasets: vec![&self.table.0], format: ("format", self.format.as_deref()), settings: &self.settings }
    }
}

impl Transformer for SchemaMapper {
    const NAME: &str = "SchemaMapper";
    const OUTPUTS: &[&str] = &["Mapped", "Unmapped"];
    const SENDS_IN_PARTS: bool = true;

    fn check(&self, formats: &Catalogue) -> Result<()> {
        if self.feature_types.is_none() && self.attributes.is_empty() && self.new_attributes.is_empty() {
            return Err(Error::usage("give at least one of feature_types, attributes and new_attributes"));
        }
        self.source().check(formats)
    }
}

impl Stateful for SchemaMapper {
    fn pace(&self) -> Pace {
        Pace::Streaming
    }

    fn on_parts(self: Arc<Self>, _: &Context) -> Result<OnParts> {
        Ok(OnParts::Works)
    }

    fn start(self: Arc<Self>, context: &Context) -> Result<Box<dyn State>> {
        let rules = Rule::all(&self, &LookupTable::read(&self.source(), self.layer.as_ref(), context)?)?;
        Ok(Box::new(Mapping { settings: self, rules }))
    }
}

struct Mapping {
    settings: Arc<SchemaMapper>,
    rules: Vec<Rule>,
}

impl State for Mapping {
    fn accept(&mut self, _: usize, table: Table, out: &mut Outlet<'_>) -> Result<()> {
        let (mut rules_of_row, mut keys) = (vec![Vec::new(); table.rows()], HashMap::new());
        for (number, rule) in self.rules.iter().enumerate() {
            rule.rows_in(&table, &mut keys)?.set_indices().for_each(|row| rules_of_row[row].push(number));
        }
        let mut rows_with_rules = BTreeMap::<Vec<usize>, Vec<usize>>::new();
        rules_of_row
            .into_iter()
            .enumerate()
            .for_each(|(row, rules)| rows_with_rules.entry(rules).or_default().push(row));
        if table.rows() == 0 {
            let sure = (0..self.rules.len()).filter(|number| self.rules[*number].applies_to_all_of(table.layer()));
            rows_with_rules.insert(sure.collect(), Vec::new());
        }
        for (numbers, rows) in rows_with_rules {
            let part = if rows.len() == table.rows() { table.clone() } else { take_rows(&table, rows)? };
            if numbers.is_empty() {
                out.send(UNMAPPED, part)?;
                continue;
            }
            let mut part = mapped(&part, &Vec::from_iter(numbers.iter().map(|number| &self.rules[*number])))?;
            if let Some(name) = &self.settings.row_ids_attribute {
                let ids = Vec::from_iter(numbers.iter().map(|number| (number + 1).to_string())).join(",");
                part = with_array(&part, name, StringArray::from_iter_values(std::iter::repeat_n(ids, part.rows())))?;
            }
            out.send(MAPPED, part)?;
        }
        Ok(())
    }
}
