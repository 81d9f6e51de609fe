use geoferry_data::{Result, Table};
use geoferry_expr::{AttributePath, Expression};
use geoferry_graph::{Context, Outlet, Pairs, Stateless, Transformer};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::edits::{self, Reads};

/// Adds attributes, or gives them new values.
///
/// An attribute that exists keeps its place, and takes the type of its new value.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct AttributeCreator {
    /// A value for each attribute. They are set in this order, so a value can use those before it. A name such as
    /// `"parts{0}.name"` makes or extends a list.
    attributes: Pairs<AttributePath, Expression>,
}

impl Transformer for AttributeCreator {
    const NAME: &str = "AttributeCreator";
    const OUTPUTS: &[&str] = &["Output"];

    fn attributes(&self) -> Vec<&AttributePath> {
        let mut reads = Reads::default();
        self.attributes.0.iter().for_each(|(target, value)| reads.step(value.attributes(), Some(target)));
        reads.from_input
    }

    fn is_steady(&self) -> bool {
        self.attributes.0.iter().all(|(_, value)| value.is_steady())
    }
}

impl Stateless for AttributeCreator {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, context: &Context) -> Result<()> {
        let set = |table: Table, (target, value): &(_, _)| edits::set(&table, target, value, context);
        out.send(0, self.attributes.0.iter().try_fold(table, set)?)
    }
}
