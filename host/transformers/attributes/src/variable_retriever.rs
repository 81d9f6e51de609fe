use std::sync::{Arc, PoisonError};

use geoferry_data::{Result, Table, Value};
use geoferry_expr::{AttributePath, Expression, Values};
use geoferry_graph::{Context, Outlet, Pace, State, Stateful, Transformer};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::variables;

/// Gives each feature the value that a VariableSetter last gave a variable, or null if none has yet.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct VariableRetriever {
    /// That of the variable.
    name: Expression,
    /// The attribute for its value.
    attribute: AttributePath,
    /// The variable belongs to this instance of a custom transformer, and not to the whole job.
    #[serde(default)]
    local: bool,
}

impl Transformer for VariableRetriever {
    const NAME: &str = "VariableRetriever";
    const OUTPUTS: &[&str] = &["Output"];
    const CHANGES_WHAT_IT_SHARES: bool = false;

    fn attributes(&self) -> Vec<&AttributePath> {
        self.name.attributes()
    }

    fn shares(&self) -> Option<(&'static str, &Expression)> {
        Some((variables::KIND, &self.name))
    }
}

impl Stateful for VariableRetriever {
    fn pace(&self) -> Pace {
        Pace::Streaming
    }

    fn start(self: Arc<Self>, context: &Context) -> Result<Box<dyn State>> {
        Ok(Box::new(Retrieving { settings: self, context: context.clone() }))
    }
}

struct Retrieving {
    settings: Arc<VariableRetriever>,
    context: Context,
}

impl State for Retrieving {
    fn accept(&mut self, _: usize, table: Table, out: &mut Outlet<'_>) -> Result<()> {
        let Self { settings, context } = self;
        let keys = variables::keys(&settings.name, settings.local, &table, context)?;
        let values = {
            let variables = context.variables.lock().unwrap_or_else(PoisonError::into_inner);
            Vec::from_iter(keys.iter().map(|key| variables.get(key).cloned().unwrap_or(Value::Null)))
        };
        out.send(0, settings.attribute.set(&table, Values::collect(&values)?)?)
    }
}
