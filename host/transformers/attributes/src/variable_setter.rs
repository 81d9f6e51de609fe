use std::sync::{Arc, PoisonError};

use geoferry_data::{Result, Table};
use geoferry_expr::{AttributePath, Expression};
use geoferry_graph::{Context, Outlet, Pace, State, Stateful, Transformer};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::variables;

/// Sets a variable as each feature passes, for a VariableRetriever to read.
///
/// Where features of one source can reach both, they go there one at a time as in FME, which is slower.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct VariableSetter {
    /// That of the variable.
    name: Expression,
    /// Its new value.
    value: Expression,
    /// The variable belongs to this instance of a custom transformer, and not to the whole job.
    #[serde(default)]
    local: bool,
}

impl Transformer for VariableSetter {
    const NAME: &str = "VariableSetter";
    const OUTPUTS: &[&str] = &["Output"];

    fn attributes(&self) -> Vec<&AttributePath> {
        [self.name.attributes(), self.value.attributes()].concat()
    }

    fn shares(&self) -> Option<(&'static str, &Expression)> {
        Some((variables::KIND, &self.name))
    }

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateful for VariableSetter {
    fn pace(&self) -> Pace {
        Pace::Streaming
    }

    fn start(self: Arc<Self>, context: &Context) -> Result<Box<dyn State>> {
        Ok(Box::new(Setting { settings: self, context: context.clone() }))
    }
}

struct Setting {
    settings: Arc<VariableSetter>,
    context: Context,
}

impl State for Setting {
    fn accept(&mut self, _: usize, table: Table, out: &mut Outlet<'_>) -> Result<()> {
        let Self { settings, context } = self;
        let keys = variables::keys(&settings.name, settings.local, &table, context)?;
        let values = settings.value.evaluate(&table, &context.session)?;
        let cells = values.cells()?;
        let pairs = keys.into_iter().enumerate().map(|(row, key)| (key, cells.get(row).into_owned()));
        context.variables.lock().unwrap_or_else(PoisonError::into_inner).extend(pairs);
        out.send(0, table)
    }
}
