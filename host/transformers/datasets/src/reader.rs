mod feature_type;
mod parts;
mod routing;

use std::sync::Arc;
use std::sync::atomic::Ordering;

use geoferry_catalogue::Catalogue;
use geoferry_data::{Error, Result, Search, SearchKind, Table};
use geoferry_engine::{Intake, Merge, Query, RequestedCrs};
use geoferry_expr::Filter;
use geoferry_geometry::Envelope;
use geoferry_graph::{
    Context, Located, OnParts, Outlet, Pace, Pairs, Regularity, State, Stateful, Transformer, mistake_in,
};
use schemars::JsonSchema;
use serde::Deserialize;

use self::feature_type::FeatureType;
use self::routing::Routing;
use crate::SCHEMA;
use crate::shaping::Shaping;
use crate::source::{Source, identity, schema_features};
use crate::types::{FitName, TypeName, attributes_of};

const OUTPUT: usize = 0;
const SCHEMAS: usize = 1;

/// Reads datasets. It is what `[readers.NAME]` makes.
///
/// `<Schema>` gives a schema feature for each layer, before any data. If only that port has links, the reader is a resource,
/// and its features go nowhere. Each of `layers` is a port too, for the features of that layer.
///
/// With `feature_types`, those are the ports, and `Output` gives the layers that none of them takes. The files of a pattern
/// then keep their own layers, and a layer that is absent is only a warning.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Reader {
    /// Files, patterns, folders, archives or URLs, as `convert` takes them.
    dataset: Vec<Located>,
    /// The format, where the extension does not tell it.
    format: Option<String>,
    /// The format's reader settings, as with `-r`.
    #[serde(default)]
    settings: Pairs<String, String>,
    /// The layers to read, if not all.
    #[serde(default)]
    layers: Vec<String>,
    /// The columns to read, if not all.
    select: Option<Vec<String>>,
    /// A condition on rows, as with `--where`.
    #[serde(rename = "where")]
    #[schemars(with = "Option<String>")]
    condition: Option<Sql<Condition>>,
    /// West, south, east and north, as with `--bbox`.
    bbox: Option<Vec<f64>>,
    /// A statement for the source's own database, whose result is read.
    #[schemars(with = "Option<String>")]
    sql: Option<Sql<String>>,
    /// The CRS, whatever the source says.
    crs: Option<String>,
    /// An FME data type for each of these columns, such as `"int32"`, `"varchar(20)"` or `"text"`.
    #[serde(default)]
    types: Pairs<String, TypeName>,
    /// What becomes of a value that does not fit its type: `exact` makes it a loss, and `nearest` takes the nearest value or
    /// null, with a warning.
    #[serde(default)]
    fit: FitName,
    /// Merges all layers into one of this name.
    merge: Option<String>,
    /// Names each layer after its file. Otherwise the files of a pattern are merged.
    #[serde(default)]
    feature_types_from_file_names: bool,
    /// A column to add, which says what file each row is from.
    source_column: Option<String>,
    /// Ports, each for the layer of its name or for those that match a pattern.
    #[serde(default)]
    feature_types: Pairs<String, FeatureType>,
    /// Attributes to add to features, and how their values are spelled.
    attributes: Option<Shaping>,
    /// How many features to pass over at the start.
    #[serde(default)]
    skip_features: u64,
    /// The most features to read.
    max_features: Option<u64>,
    /// The most features to read of each layer.
    max_features_of_each_type: Option<u64>,
}

/// By this name the workspace knows to keep the values of parameters as text.
#[derive(Deserialize)]
pub struct Sql<T>(pub T);

#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Condition(Filter);

impl TryFrom<String> for Condition {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        Filter::parse_sql(&text).map(Self)
    }
}

impl Reader {
    fn source(&self) -> Source<'_> {
        let datasets = self.dataset.iter().map(|name| name.0.as_str()).collect();
        Source { datasets, format: ("format", self.format.as_deref()), settings: &self.settings }
    }

    fn query(&self) -> Result<Query> {
        let bbox = self.bbox.as_deref().map(|bbox| match *bbox {
            [west, south, east, north] if west <= east && south <= north => Ok(Envelope::new(west, south, east, north)),
            _ => Err(mistake_in("bbox", "it takes four numbers, the smaller first: west, south, east, north")),
        });
        let merge = match (self.merge.clone(), self.feature_types_from_file_names) {
            (Some(_), true) => return Err(mistake_in("merge", "it cannot go with feature_types_from_file_names")),
            (Some(name), false) => Merge::All(name),
            (None, true) => Merge::ByFile,
            (None, false) => Merge::Auto,
        };
        let from_crs = self.crs.as_deref().map(RequestedCrs::parse).transpose();
        Ok(Query {
            layers: self.layers.clone(),
            select: self.select.clone(),
            filter: self.condition.as_ref().map(|Sql(Condition(filter))| filter.clone()),
            bbox: bbox.transpose()?,
            search: self.sql.as_ref().map(|Sql(text)| Search::new(SearchKind::ExecuteSql { statement: text.clone() })),
            merge,
            fit: self.fit.into(),
            source_column: self.source_column.clone(),
            from_crs: from_crs.map_err(|error| mistake_in("crs", error))?,
            ..Query::default()
        })
    }

    fn is_routing(&self) -> bool {
        !self.feature_types.0.is_empty() || self.attributes.is_some() || self.is_limited()
    }

    fn is_limited(&self) -> bool {
        self.skip_features > 0 || self.max_features.or(self.max_features_of_each_type).is_some()
    }

    fn wants(&self, layer: &str) -> bool {
        self.layers.is_empty() || self.layers.iter().any(|own| own.to_lowercase() == layer.to_lowercase())
    }

    /// Layers that are merged or renamed can no longer be told apart.
    fn layer_ports(&self) -> &[String] {
        if self.merge.is_some() || self.feature_types_from_file_names || self.is_routing() { &[] } else { &self.layers }
    }
}

impl Transformer for Reader {
    const NAME: &str = "Reader";
    const INPUTS: &[&str] = &[];
    const OUTPUTS: &[&str] = &["Output", SCHEMA];

    fn outputs(&self) -> Vec<String> {
        let own = self.layer_ports().iter().chain(self.feature_types.0.iter().map(|(port, _)| port));
        Self::OUTPUTS.iter().map(|&port| port.to_owned()).chain(own.cloned()).collect()
    }

    fn check(&self, formats: &Catalogue) -> Result<()> {
        for (port, own) in &self.feature_types.0 {
            if Self::OUTPUTS.contains(&port.as_str()) {
                let message =
                    format!("{port} is a port of every reader; use another key, with layer = \"{port}\" in it");
                return Err(mistake_in("feature_types", message));
            }
            Source { settings: &own.settings, ..self.source() }.check(formats)?;
        }
        self.source().check(formats).and_then(|()| self.query().map(drop))
    }
}

impl Stateful for Reader {
    fn pace(&self) -> Pace {
        Pace::Blocking
    }

    fn on_parts(self: Arc<Self>, context: &Context) -> Result<OnParts> {
        Ok(self.role_in_parts(context))
    }

    fn start(self: Arc<Self>, context: &Context) -> Result<Box<dyn State>> {
        if self.is_routing() {
            return Ok(Box::new(Routing::start(self, context)?));
        }
        let needs = context.needs().filter(|_| !context.is_linked(SCHEMAS) && self.select.is_none());
        let (needed, needs_no_geometry) =
            (needs.map(|own| own.attributes.clone()), needs.is_some_and(|own| !own.geometry));
        let query = Query { needed, needs_no_geometry, ..self.query()? };
        let intake = self.source().open_at_start(context, query, attributes_of(&self.types))?;
        let regularity = match intake.has_final_schemas() {
            true if intake.has_one_layer() => Regularity::OneTypeAndSchema,
            true => Regularity::SchemaForEachType,
            false => Regularity::Irregular,
        };
        Ok(Box::new(Reading { settings: self, context: context.clone(), intake, regularity }))
    }
}

struct Reading {
    settings: Arc<Reader>,
    context: Context,
    intake: Intake,
    regularity: Regularity,
}

impl State for Reading {
    fn finish(self: Box<Self>, out: &mut Outlet<'_>) -> Result<()> {
        let Self { settings, context, mut intake, .. } = *self;
        let written = context.datasets().written.clone();
        intake.leave_out(|path| written.contains_key(&identity(path)));
        let ports = Vec::from_iter(settings.layer_ports().iter().zip(SCHEMAS + 1..));
        let mut already_read = None;
        if context.is_linked(SCHEMAS) {
            let schemas;
            (schemas, already_read) = schema_features(&intake, &context)?;
            schemas.into_iter().try_for_each(|schema| out.send(SCHEMAS, schema))?;
            if !context.is_linked(OUTPUT) && !ports.iter().any(|(_, port)| context.is_linked(*port)) {
                return Ok(());
            }
        }
        let mut send = |table: Table| {
            let name = &table.layer().name;
            context.totals.add_read(name, table.rows() as u64);
            let exact = ports.iter().find(|(layer, _)| *layer == name);
            let own = exact.or_else(|| ports.iter().find(|(layer, _)| layer.to_lowercase() == name.to_lowercase()));
            match own.filter(|(_, port)| context.is_linked(*port)) {
                Some((_, port)) if context.is_linked(OUTPUT) => out.in_order_of(table, |table, out| {
                    out.send(OUTPUT, table.clone()).and_then(|()| out.send(*port, table))
                }),
                Some((_, port)) => out.send(*port, table),
                None => out.send(OUTPUT, table),
            }
        };
        let filtered = match already_read {
            Some(spool) => spool.tables().try_for_each(|table| send(table?)).map(|()| intake.filtered())?,
            None => intake.read(send)?,
        };
        for total in [&context.totals.read, &context.totals.filtered] {
            total.fetch_add(filtered, Ordering::Relaxed);
        }
        Ok(())
    }

    fn regularity(&self, output: usize) -> Regularity {
        match (output, self.regularity) {
            (SCHEMAS, _) | (_, Regularity::Irregular) => Regularity::Irregular,
            (OUTPUT, regularity) => regularity,
            _ => Regularity::OneTypeAndSchema,
        }
    }
}
