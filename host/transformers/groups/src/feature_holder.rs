use std::sync::Arc;

use geoferry_data::{Result, Table};
use geoferry_graph::{Context, OnParts, Outlet, Pace, State, Stateful, Transformer};
use geoferry_tables::Spool;
use schemars::JsonSchema;
use serde::Deserialize;

/// Holds features until all have come, and then lets them go in their order.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct FeatureHolder {}

impl Transformer for FeatureHolder {
    const NAME: &str = "FeatureHolder";
    const OUTPUTS: &[&str] = &["Output"];

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateful for FeatureHolder {
    fn pace(&self) -> Pace {
        Pace::Blocking
    }

    fn on_parts(self: Arc<Self>, _: &Context) -> Result<OnParts> {
        Ok(OnParts::Works)
    }

    fn start(self: Arc<Self>, context: &Context) -> Result<Box<dyn State>> {
        Ok(Box::new(Holding(Spool::within(&context.memory))))
    }
}

struct Holding(Spool);

impl State for Holding {
    fn accept(&mut self, _: usize, table: Table, _: &mut Outlet<'_>) -> Result<()> {
        self.0.push(table)
    }

    fn finish(self: Box<Self>, out: &mut Outlet<'_>) -> Result<()> {
        self.0.tables().try_for_each(|table| out.send(0, table?))
    }
}
