use std::sync::Arc;

use geoferry_catalogue::Catalogue;
use geoferry_data::{Layer, Result, Table};
use geoferry_graph::{Context, OnParts, Outlet, Pace, Script, State, Stateful, Transformer};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::instance::{self, Instance};
use crate::outputs::Outputs;

/// Makes features in [Python](python-scripts.md). The job needs `--allow-scripts`.
///
/// The object's `input` is called once with a blank feature, and then its `close`. Both may send features by
/// `self.pyoutput`. Their feature type is the transformer's name, unless the script sets another.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct PythonCreator {
    /// The source code. It may be left out where `symbol` is in a module.
    script: Option<Script>,
    /// The class, object or function: its name in the script, or `module.name`.
    #[serde(default = "usual_symbol")]
    symbol: String,
    /// Further ports, which the script names in `pyoutput(feature, output_tag=...)`.
    #[serde(default)]
    outputs: Vec<String>,
}

fn usual_symbol() -> String {
    "FeatureCreator".into()
}

impl Transformer for PythonCreator {
    const NAME: &str = "PythonCreator";
    const INPUTS: &[&str] = &[];
    const OUTPUTS: &[&str] = instance::OUTPUTS;

    fn outputs(&self) -> Vec<String> {
        instance::ports(&self.outputs)
    }

    fn check(&self, _: &Catalogue) -> Result<()> {
        instance::check_ports(&self.outputs)
    }
}

impl Stateful for PythonCreator {
    fn pace(&self) -> Pace {
        Pace::Blocking
    }

    fn on_parts(self: Arc<Self>, _: &Context) -> Result<OnParts> {
        Ok(instance::ON_PARTS)
    }

    fn start(self: Arc<Self>, context: &Context) -> Result<Box<dyn State>> {
        let ports = self.outputs();
        Ok(Box::new(Creating {
            instance: Instance::new(context, self.script.as_ref(), &self.symbol, &ports)?,
            blank: Table::new(Arc::new(Layer::new(&context.name, Vec::new(), None)), 1, Vec::new(), None)?,
            outputs: Outputs::waiting(&context.name, ports.len(), &context.memory),
        }))
    }
}

struct Creating {
    instance: Instance,
    blank: Table,
    outputs: Outputs,
}

impl State for Creating {
    fn finish(self: Box<Self>, out: &mut Outlet<'_>) -> Result<()> {
        let Self { instance, blank, mut outputs } = *self;
        instance.feed(&blank, &[], &mut outputs)?;
        instance.close(false, &mut outputs)?;
        outputs.send(out).map(drop)
    }
}
