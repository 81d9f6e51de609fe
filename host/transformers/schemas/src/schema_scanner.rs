mod observed;

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::StringArray;
use geoferry_data::{GeometryField, Layer, Result, Table};
use geoferry_dataset_transformers::Pattern;
use geoferry_expr::{AttributePath, as_text};
use geoferry_geometry::{GeometryType, TypeSet};
use geoferry_graph::{Context, Outlet, Pace, State, Stateful, Transformer};
use geoferry_tables::{KeyIndex, Keys, SchemaAttribute, SchemaFeature, Spool, is_row_counter, with_array};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::observed::Observed;

const OUTPUT: usize = 0;
const SCHEMAS: usize = 1;

/// Looks at the values of features, and makes a schema feature whose types hold them all.
///
/// The schema features leave first, and then the features. A schema is named by its group's values with `:`
/// between them, or without Group By after the first feature's type.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SchemaScanner {
    /// Features that agree in these attributes have one schema. Without any, all have.
    #[serde(default)]
    group_by: Vec<AttributePath>,
    /// `standard` gives the smallest integer, `fme_real64` and `fme_buffer`. `explicit` gives `fme_decimal` and
    /// `fme_varchar` with the sizes that the values need.
    #[serde(default)]
    types: Typing,
    /// Whether text counts as a number where it is written as one. `02134` never does.
    #[serde(default = "yes")]
    detect_numbers: bool,
    /// Lets text such as `02134` count as a number after all.
    #[serde(default)]
    leading_zeros: bool,
    /// Whether text is `fme_varchar` with the width that it needs, if not as `types` says.
    text_widths: Option<bool>,
    /// Whether text in ISO form counts as a date or a time.
    #[serde(default)]
    detect_dates: bool,
    /// Leaves out the attributes that never have a value. Otherwise they are text.
    #[serde(default)]
    ignore_empty: bool,
    /// Leaves out the attributes whose names contain this regular expression.
    #[schemars(with = "Option<String>")]
    ignore: Option<Pattern>,
    /// How many features of each group to look at, if not all.
    max_features: Option<u64>,
    /// An attribute that gives each feature the name of its schema, for a writer's `schema_name`.
    name_attribute: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Typing {
    #[default]
    Standard,
    Explicit,
}

fn yes() -> bool {
    true
}

impl Transformer for SchemaScanner {
    const NAME: &str = "SchemaScanner";
    const OUTPUTS: &[&str] = &["Output", "<Schema>"];

    fn attributes(&self) -> Vec<&AttributePath> {
        self.group_by.iter().collect()
    }
}

impl Stateful for SchemaScanner {
    fn pace(&self) -> Pace {
        Pace::Blocking
    }

    fn start(self: Arc<Self>, context: &Context) -> Result<Box<dyn State>> {
        let held = Spool::within(&context.memory);
        Ok(Box::new(Scanning { settings: self, numbers: KeyIndex::default(), groups: Vec::new(), held }))
    }
}

struct Scanning {
    settings: Arc<SchemaScanner>,
    numbers: KeyIndex,
    groups: Vec<Group>,
    held: Spool,
}

#[derive(Default)]
struct Group {
    name: String,
    features: u64,
    attributes: Vec<(String, Observed)>,
    geometry: Option<GeometryField>,
}

impl Group {
    fn scan(&mut self, table: &Table, rows: &[usize], settings: &SchemaScanner) -> Result<()> {
        for (attribute, cells) in table.layer().attributes.iter().zip(table.cells()?) {
            if is_row_counter(attribute) || settings.ignore.as_ref().is_some_and(|own| own.0.is_match(&attribute.name))
            {
                continue;
            }
            let index =
                self.attributes.iter().position(|(name, _)| *name == attribute.name).unwrap_or(self.attributes.len());
            self.attributes
                .extend((index == self.attributes.len()).then(|| (attribute.name.clone(), Observed::default())));
            rows.iter().for_each(|row| self.attributes[index].1.observe(cells.get(*row), settings));
        }
        for wkb in rows.iter().filter_map(|row| table.wkb(*row)) {
            let first = || GeometryField::new(table.layer().crs().map(str::to_owned)).with_types(TypeSet::EMPTY);
            self.geometry.get_or_insert_with(first).types.insert(GeometryType::of(wkb)?);
        }
        Ok(())
    }

    fn schema(self, settings: &SchemaScanner) -> SchemaFeature {
        let described = |(name, observed): (String, Observed)| {
            let fme_type = observed
                .fme_type(settings)
                .or((!settings.ignore_empty).then_some(geoferry_catalogue::FmeType::Buffer))?;
            Some(SchemaAttribute { name, fme_type: Some(fme_type.to_string()), native_type: None })
        };
        let attributes = self.attributes.into_iter().filter_map(described).collect();
        SchemaFeature { attributes, ..SchemaFeature::of_layer(&Layer::new(self.name, Vec::new(), self.geometry), None) }
    }
}

impl State for Scanning {
    fn accept(&mut self, _: usize, table: Table, _: &mut Outlet<'_>) -> Result<()> {
        let (settings, mut rows_of) = (&self.settings, HashMap::<usize, Vec<usize>>::new());
        let mut numbers = Vec::with_capacity(table.rows());
        for (row, key) in Keys::of_groups(&table, &settings.group_by)?.iter().enumerate() {
            let (number, is_new) = self.numbers.insert(key);
            if is_new {
                let one = table.slice(row, 1);
                let text = |path: &AttributePath| Ok(as_text(&path.get(&one)?.cells()?.get(0)).into_owned());
                let values = settings.group_by.iter().map(text).collect::<Result<Vec<_>>>()?;
                let name = if values.is_empty() { table.layer().name.clone() } else { values.join(":") };
                self.groups.push(Group { name, ..Group::default() });
            }
            numbers.push(number);
            self.groups[number].features += 1;
            if settings.max_features.is_none_or(|most| self.groups[number].features <= most) {
                rows_of.entry(number).or_default().push(row);
            }
        }
        rows_of.into_iter().try_for_each(|(number, rows)| self.groups[number].scan(&table, &rows, settings))?;
        let Some(attribute) = &settings.name_attribute else { return self.held.push(table) };
        let names = StringArray::from_iter_values(numbers.into_iter().map(|number| &self.groups[number].name));
        self.held.push(with_array(&table, attribute, names)?)
    }

    fn finish(self: Box<Self>, out: &mut Outlet<'_>) -> Result<()> {
        self.groups.into_iter().try_for_each(|group| out.send(SCHEMAS, group.schema(&self.settings).to_table()?))?;
        self.held.tables().try_for_each(|table| out.send(OUTPUT, table?))
    }
}
