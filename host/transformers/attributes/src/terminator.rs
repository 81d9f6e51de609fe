use std::sync::Arc;

use geoferry_data::{Error, Result, Table};
use geoferry_expr::{AttributePath, Expression, as_text};
use geoferry_formats::{RowOrigin, Session};
use geoferry_graph::{Context, OnParts, Outlet, Pace, State, Stateful, Transformer};
use schemars::JsonSchema;
use serde::Deserialize;

/// Fails the job as soon as a feature reaches it, so that nothing is published.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Terminator {
    /// The error, worked out for that feature. The default is `Translation Terminated`.
    #[serde(default = "message")]
    message: Expression,
}

fn message() -> Expression {
    Expression::of_constant("Translation Terminated".into())
}

impl Transformer for Terminator {
    const NAME: &str = "Terminator";
    const OUTPUTS: &[&str] = &[];

    fn attributes(&self) -> Vec<&AttributePath> {
        self.message.attributes()
    }
}

/// It has no state, but only so is it shown the first feature first.
impl Stateful for Terminator {
    fn pace(&self) -> Pace {
        Pace::Streaming
    }

    fn on_parts(self: Arc<Self>, _: &Context) -> Result<OnParts> {
        Ok(OnParts::Works)
    }

    fn start(self: Arc<Self>, context: &Context) -> Result<Box<dyn State>> {
        Ok(Box::new(Waiting { settings: self, session: context.session.clone() }))
    }
}

struct Waiting {
    settings: Arc<Terminator>,
    session: Arc<Session>,
}

impl State for Waiting {
    fn accept(&mut self, _: usize, table: Table, _: &mut Outlet<'_>) -> Result<()> {
        if table.rows() == 0 {
            return Ok(());
        }
        let message = self.settings.message.evaluate(&RowOrigin::slice(&table, 0..1), &self.session)?;
        Err(RowOrigin::place_in(&table, Error::data(as_text(&message.cells()?.get(0))), Some(0)))
    }
}
