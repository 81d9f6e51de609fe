use std::sync::Arc;

use geoferry_data::{Layer, Result, Table};
use geoferry_graph::{Context, Outlet, Pace, State, Stateful, Transformer};
use schemars::JsonSchema;
use serde::Deserialize;

/// Passes features on, and if none came, sends one without attributes to `NoInput`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct NoFeaturesTester {}

impl Transformer for NoFeaturesTester {
    const NAME: &str = "NoFeaturesTester";
    const OUTPUTS: &[&str] = &["Output", "NoInput"];
}

impl Stateful for NoFeaturesTester {
    fn pace(&self) -> Pace {
        Pace::Streaming
    }

    fn start(self: Arc<Self>, context: &Context) -> Result<Box<dyn State>> {
        Ok(Box::new(Watching { name: context.name.clone(), has_seen_any: false }))
    }
}

struct Watching {
    name: String,
    has_seen_any: bool,
}

impl State for Watching {
    fn accept(&mut self, _: usize, table: Table, out: &mut Outlet<'_>) -> Result<()> {
        self.has_seen_any |= table.rows() > 0;
        out.send(0, table)
    }

    fn finish(self: Box<Self>, out: &mut Outlet<'_>) -> Result<()> {
        if self.has_seen_any {
            return Ok(());
        }
        out.send(1, Table::new(Arc::new(Layer::new(self.name, Vec::new(), None)), 1, Vec::new(), None)?)
    }
}
