use std::sync::Arc;

use geoferry_catalogue::Catalogue;
use geoferry_data::Result;
use geoferry_graph::{Context, Located, OnParts, Outlet, Pace, Pairs, State, Stateful, Transformer};
use geoferry_tables::{SchemaAttribute, SchemaFeature};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::types::TypeName;
use crate::writer::geometry_name;
use crate::{LookupTable, Source};

/// The reader Schema (From Table), which `format = "SCHEMA_FROM_TABLE"` chooses. It makes schema features of a table that
/// has a row for each attribute.
///
/// A row without a feature type belongs to the one above it. A feature type without a geometry type takes any geometry.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SchemaFromTable {
    /// The table, in any format.
    dataset: Located,
    /// Its format, where the extension does not tell it.
    source_format: Option<String>,
    /// That format's reader settings.
    #[serde(default)]
    settings: Pairs<String, String>,
    /// The sheet or table, if the dataset has several.
    layer: Option<String>,
    /// The column of feature types.
    feature_type_column: String,
    /// The column of attribute names.
    name_column: String,
    /// The column of FME data types, such as `fme_varchar(20)`.
    type_column: String,
    /// The column of geometry types, such as `fme_point` or `fme_no_geom`.
    geometry_column: Option<String>,
    /// The column of numbers that order the attributes. Otherwise the rows do.
    sequence_column: Option<String>,
    /// What stands between several geometry types in one cell.
    #[serde(default = "semicolon")]
    separator: String,
}

fn semicolon() -> String {
    ";".into()
}

impl SchemaFromTable {
    fn source(&self) -> Source<'_> {
        let format = ("source_format", self.source_format.as_deref());
        Source { datasets: vec![&self.dataset.0], format, settings: &self.settings }
    }

    fn schemas(&self, table: &LookupTable) -> Result<Vec<SchemaFeature>> {
        let optional =
            |name: &Option<String>| name.as_ref().map(|name| Ok((name.clone(), table.column(name)?))).transpose();
        let [feature_types, names, types] =
            [&self.feature_type_column, &self.name_column, &self.type_column].map(|name| table.column(name));
        let (feature_types, names, types) = (feature_types?, names?, types?);
        let [geometries, sequence]: [Result<_>; 2] = [&self.geometry_column, &self.sequence_column].map(optional);
        let (geometries, sequence) = (geometries?, sequence?);

        let (mut drafts, mut current) = (Vec::<Draft>::new(), None);
        for row in 0..table.rows() {
            if !feature_types[row].is_empty() {
                current = drafts.iter().position(|draft| draft.name == feature_types[row]).or_else(|| {
                    drafts.push(Draft { name: feature_types[row].clone(), ..Draft::default() });
                    Some(drafts.len() - 1)
                });
            }
            let has_attribute = !(names[row].is_empty() && types[row].is_empty());
            let draft = match current {
                Some(index) => &mut drafts[index],
                None if has_attribute => return Err(table.error(row, &self.feature_type_column, "the cell is empty")),
                None => continue,
            };
            if let Some((column, cells)) = &geometries {
                for typed in cells[row].split(&self.separator).filter(|typed| !typed.trim().is_empty()) {
                    let name = geometry_name(typed).map_err(|error| table.error(row, column, error))?;
                    draft.geometries.extend((!draft.geometries.contains(&name)).then_some(name));
                }
            }
            if !has_attribute {
                continue;
            }
            if names[row].is_empty() {
                return Err(table.error(row, &self.name_column, "the cell is empty"));
            }
            if draft.attributes.iter().any(|(_, known)| known.name == names[row]) {
                let message = format!("\"{}\" has the attribute \"{}\" already", draft.name, names[row]);
                return Err(table.error(row, &self.name_column, message));
            }
            let fme =
                TypeName::try_from(types[row].clone()).map_err(|error| table.error(row, &self.type_column, error))?;
            let place = match &sequence {
                Some((column, cells)) if !cells[row].is_empty() => {
                    cells[row].parse().map_err(|_| table.error(row, column, "this is no number"))?
                }
                _ => f64::INFINITY,
            };
            let attribute =
                SchemaAttribute { name: names[row].clone(), fme_type: Some(fme.0.to_string()), native_type: None };
            draft.attributes.push((place, attribute));
        }
        Ok(drafts.into_iter().map(Draft::into_schema).collect())
    }
}

#[derive(Default)]
struct Draft {
    name: String,
    /// Each with its place in the sequence.
    attributes: Vec<(f64, SchemaAttribute)>,
    geometries: Vec<String>,
}

impl Draft {
    fn into_schema(mut self) -> SchemaFeature {
        self.attributes.sort_by(|one, other| one.0.total_cmp(&other.0));
        SchemaFeature {
            name: self.name,
            attributes: self.attributes.into_iter().map(|(_, attribute)| attribute).collect(),
            geometries: self.geometries,
            format_short_name: Some(SchemaFromTable::NAME.into()),
            format_long_name: Some("Schema (From Table)".into()),
            is_schema_only: true,
            ..SchemaFeature::default()
        }
    }
}

impl Transformer for SchemaFromTable {
    const NAME: &str = "SCHEMA_FROM_TABLE";
    const INPUTS: &[&str] = &[];
    const OUTPUTS: &[&str] = &["Output"];

    fn check(&self, formats: &Catalogue) -> Result<()> {
        self.source().check(formats)
    }
}

impl Stateful for SchemaFromTable {
    fn pace(&self) -> Pace {
        Pace::Blocking
    }

    fn on_parts(self: Arc<Self>, _: &Context) -> Result<OnParts> {
        Ok(OnParts::Describes)
    }

    fn start(self: Arc<Self>, context: &Context) -> Result<Box<dyn State>> {
        Ok(Box::new(Schemas(self.schemas(&LookupTable::read(&self.source(), self.layer.as_ref(), context)?)?)))
    }
}

struct Schemas(Vec<SchemaFeature>);

impl State for Schemas {
    fn finish(self: Box<Self>, out: &mut Outlet<'_>) -> Result<()> {
        self.0.iter().try_for_each(|schema| out.send(0, schema.to_table()?))
    }
}
