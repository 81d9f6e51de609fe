mod condition;
mod querying;
mod search_area;

use std::num::NonZeroU64;
use std::sync::Arc;

use geoferry_catalogue::Catalogue;
use geoferry_data::{Result, Value};
use geoferry_engine::{Merge as LayerMerge, Query, RequestedCrs};
use geoferry_expr::{AttributePath, Expression};
use geoferry_graph::{Context, Located, OnParts, Pace, Pairs, REJECTED, State, Stateful, Transformer, mistake_in};
use geoferry_tables::{Conflict, Merge};
use schemars::JsonSchema;
use serde::Deserialize;

use self::condition::Condition;
use self::querying::Querying;
use self::search_area::SpatialFilter;
use crate::reader::Sql;
use crate::shaping::Shaping;
use crate::{SCHEMA, Source, Statement};

/// Reads a dataset for each feature that arrives, the initiator.
///
/// What is read leaves by the port of its feature type, or else by `<Generic>`. `<Schema>` gives a schema feature before
/// the first features of each type and dataset. `<Initiator>` gives the initiator with `_matched_records`. If the reading
/// fails, none of its features leave, and the initiator goes to `<Rejected>` with the reason.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct FeatureReader {
    /// A file, a pattern, a folder, an archive or a URL. It may come from the initiator, as in `"@Value(url)"`.
    dataset: Located<Expression>,
    /// Further datasets, which are read after it.
    #[serde(default)]
    further_datasets: Vec<Located>,
    /// The format, where the extension does not tell it.
    format: Option<String>,
    /// The format's reader settings, as with `-r`.
    #[serde(default)]
    settings: Pairs<String, String>,
    /// The layers to read, if not all. They may come from the initiator.
    #[serde(default)]
    layers: Vec<Expression>,
    /// Names each feature type after its file.
    #[serde(default)]
    feature_types_from_file_names: bool,
    /// Gives all features this type.
    merge: Option<String>,
    /// Lets a layer of `layers` be absent, which otherwise rejects the initiator.
    #[serde(default)]
    may_lack_layers: bool,
    /// Attributes to add to features, and how their values are spelled.
    attributes: Option<Shaping>,
    /// The dataset's CRS, whatever it says.
    crs: Option<String>,
    /// A condition as with `--where`, in which `@Value(name)` stands for a value of the initiator.
    #[serde(rename = "where")]
    #[schemars(with = "Option<String>")]
    condition: Option<Sql<Condition>>,
    /// The same in the SQL of a GeoPackage or a database, which tests it.
    #[schemars(with = "Option<String>")]
    source_where: Option<Sql<Statement>>,
    /// Reads only features to which the initiator's geometry has this relation. That geometry is reprojected if need be.
    spatial_filter: Option<SpatialFilter>,
    /// The most features to read for one initiator.
    max_features: Option<NonZeroU64>,
    /// The feature types that get a port of their own.
    #[serde(default)]
    ports: Vec<String>,
    /// Whether and how features get the attributes of their initiator.
    initiator_attributes: Option<Merge>,
    /// What those get before their names with `prefix`.
    #[serde(default)]
    prefix: String,
    /// Whose value wins: the `original` of what was read, or the `incoming` of the initiator.
    #[serde(default)]
    conflict: Conflict,
    /// Gives features the geometry of their initiator instead of their own.
    #[serde(default)]
    initiator_geometry: bool,
}

/// The column that says which file a row is from, until it has been shaped. No attribute can have this name.
const FILE: &str = "\0file";

impl FeatureReader {
    fn source<'a>(&'a self, dataset: &'a str) -> Source<'a> {
        let datasets = std::iter::once(dataset).chain(self.further_datasets.iter().map(|own| own.0.as_str())).collect();
        Source { datasets, format: ("format", self.format.as_deref()), settings: &self.settings }
    }

    fn query(&self, layers: Vec<String>) -> Result<Query> {
        let from_crs =
            self.crs.as_deref().map(RequestedCrs::parse).transpose().map_err(|error| mistake_in("crs", error))?;
        let merge = if self.feature_types_from_file_names { LayerMerge::ByFile } else { LayerMerge::ByName };
        let merge = self.merge.clone().map_or(merge, LayerMerge::All);
        let (may_lack_layers, source_column) = (self.may_lack_layers, self.attributes.as_ref().map(|_| FILE.into()));
        Ok(Query { layers, may_lack_layers, source_column, from_crs, merge, ..Query::default() })
    }
}

impl Transformer for FeatureReader {
    const NAME: &str = "FeatureReader";
    const INPUTS: &[&str] = &["Initiator"];
    const OUTPUTS: &[&str] = &["<Generic>", SCHEMA, "<Initiator>", REJECTED];

    fn outputs(&self) -> Vec<String> {
        Self::OUTPUTS.iter().map(|&port| port.to_owned()).chain(self.ports.iter().cloned()).collect()
    }

    fn check(&self, formats: &Catalogue) -> Result<()> {
        let dataset = if let Some(Value::Text(name)) = self.dataset.0.constant() { name } else { "" };
        self.source(dataset).check(formats).and_then(|()| self.query(Vec::new()).map(drop))
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        let named = self.layers.iter().chain([&self.dataset.0]).flat_map(Expression::attributes);
        let conditions = self.condition.iter().map(|Sql(Condition(own))| own);
        named
            .chain(conditions.chain(self.source_where.iter().map(|Sql(own)| own)).flat_map(Statement::attributes))
            .collect()
    }
}

impl Stateful for FeatureReader {
    fn pace(&self) -> Pace {
        Pace::Expanding
    }

    fn on_parts(self: Arc<Self>, _: &Context) -> Result<OnParts> {
        Ok(OnParts::Works)
    }

    fn start(self: Arc<Self>, context: &Context) -> Result<Box<dyn State>> {
        context.datasets().may_read_any = true;
        Ok(Box::new(Querying::new(self, context)))
    }
}
