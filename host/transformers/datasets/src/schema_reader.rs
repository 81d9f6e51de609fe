use std::sync::Arc;

use geoferry_catalogue::Catalogue;
use geoferry_data::Result;
use geoferry_engine::{Intake, Merge, Query};
use geoferry_graph::{Context, Located, OnParts, Outlet, Pace, Pairs, State, Stateful, Transformer};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::source::{Source, schema_features};

/// The reader Schema (Any Format), which `format = "SCHEMA"` chooses. It gives a schema feature for each layer.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SchemaReader {
    /// The datasets to describe.
    dataset: Vec<Located>,
    /// Their format, where the extension does not tell it.
    source_format: Option<String>,
    /// That format's reader settings.
    #[serde(default)]
    settings: Pairs<String, String>,
    /// The layers to describe, if not all.
    #[serde(default)]
    layers: Vec<String>,
}

impl SchemaReader {
    fn source(&self) -> Source<'_> {
        let datasets = self.dataset.iter().map(|name| name.0.as_str()).collect();
        Source { datasets, format: ("source_format", self.source_format.as_deref()), settings: &self.settings }
    }
}

impl Transformer for SchemaReader {
    const NAME: &str = "SCHEMA";
    const INPUTS: &[&str] = &[];
    const OUTPUTS: &[&str] = &["Output"];

    fn check(&self, formats: &Catalogue) -> Result<()> {
        self.source().check(formats)
    }
}

impl Stateful for SchemaReader {
    fn pace(&self) -> Pace {
        Pace::Blocking
    }

    fn on_parts(self: Arc<Self>, _: &Context) -> Result<OnParts> {
        Ok(OnParts::Describes)
    }

    fn start(self: Arc<Self>, context: &Context) -> Result<Box<dyn State>> {
        let query = Query { layers: self.layers.clone(), merge: Merge::ByName, ..Query::default() };
        Ok(Box::new(Describing {
            intake: self.source().open_at_start(context, query, Vec::new())?,
            context: context.clone(),
        }))
    }
}

struct Describing {
    intake: Intake,
    context: Context,
}

impl State for Describing {
    fn finish(self: Box<Self>, out: &mut Outlet<'_>) -> Result<()> {
        schema_features(&self.intake, &self.context)?.0.into_iter().try_for_each(|schema| out.send(0, schema))
    }
}
