use geoferry_catalogue::Catalogue;
use geoferry_data::{Result, Table, Value};
use geoferry_expr::{AttributePath, is_blank};
use geoferry_graph::{Context, Outlet, Stateless, Transformer};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::value_ports::{self, UNFILTERED};

/// Sends each feature to the port that is named as the value of an attribute.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct AttributeFilter {
    /// The attribute to look at.
    attribute: AttributePath,
    /// The values that have a port. They are compared as text, and letter case counts.
    values: Vec<String>,
}

impl Transformer for AttributeFilter {
    const NAME: &str = "AttributeFilter";
    const OUTPUTS: &[&str] = &["<Empty>", "<Missing>", "<Null>", UNFILTERED];

    fn outputs(&self) -> Vec<String> {
        self.values.iter().cloned().chain(Self::OUTPUTS.iter().map(|&port| port.to_owned())).collect()
    }

    fn check(&self, _: &Catalogue) -> Result<()> {
        value_ports::check("values", &self.outputs())
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        vec![&self.attribute]
    }

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for AttributeFilter {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, _: &Context) -> Result<()> {
        let unlisted = |value: &Value<'_>| match value {
            Value::Missing => self.values.len() + 1,
            Value::Null => self.values.len() + 2,
            _ if is_blank(value) => self.values.len(),
            _ => self.values.len() + 3,
        };
        let outputs = value_ports::indexes(&table, &self.attribute, self.values.iter(), unlisted)?;
        out.deal(table, &outputs)
    }
}
