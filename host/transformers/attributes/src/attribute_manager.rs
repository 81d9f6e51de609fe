mod action;

use std::sync::Arc;

use geoferry_data::{Layer, Result, Table};
use geoferry_expr::AttributePath;
use geoferry_graph::{Context, Outlet, Stateless, Transformer};
use schemars::JsonSchema;
use serde::Deserialize;

use self::action::Action;
use crate::edits::{self, Reads};

/// Sets, converts, renames, removes and reorders attributes.
///
/// Attributes that are not named stay as they are.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct AttributeManager {
    /// What to do, in this order, each action seeing what those before it have done: `{ set = "a", value = 1 }`,
    /// `{ set = "a", as = "int32" }`, `{ rename = "a", to = "b" }` or `{ remove = "a" }`.
    #[serde(default)]
    actions: Vec<Action>,
    /// The attributes to put first, by the names that they have after the actions.
    #[serde(default)]
    order: Vec<AttributePath>,
}

impl Transformer for AttributeManager {
    const NAME: &str = "AttributeManager";
    const OUTPUTS: &[&str] = &["Output"];

    fn attributes(&self) -> Vec<&AttributePath> {
        let mut reads = Reads::default();
        for action in &self.actions {
            match action {
                Action::Set { target, value } | Action::Convert { target, value: Some(value), .. } => {
                    reads.step(value.attributes(), Some(target))
                }
                Action::Convert { target, value: None, .. } | Action::Remove(target) => reads.step([target], None),
                Action::Rename { old, new } => reads.step([old], Some(new)),
            }
        }
        reads.step(&self.order, None);
        reads.from_input
    }

    fn is_steady(&self) -> bool {
        self.actions.iter().all(|action| match action {
            Action::Set { value, .. } => value.is_steady(),
            _ => true,
        })
    }
}

impl Stateless for AttributeManager {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, context: &Context) -> Result<()> {
        let table = self.actions.iter().try_fold(table, |table, action| perform(action, &table, context))?;
        out.send(0, if self.order.is_empty() { table } else { self.reordered(&table)? })
    }
}

fn perform(action: &Action, table: &Table, context: &Context) -> Result<Table> {
    match action {
        Action::Set { target, value } => edits::set(table, target, value, context),
        Action::Convert { target, value, as_type } => {
            let values = match value {
                Some(value) => value.evaluate_for(target, table, &context.session),
                None => target.get(table),
            };
            let values = values.map_err(|error| error.in_column(target.as_str()))?;
            target.set(table, values.converted(as_type.clone(), table)?)
        }
        Action::Rename { old, new } => edits::rename(table, old, new),
        Action::Remove(target) => target.remove(table),
    }
}

impl AttributeManager {
    fn reordered(&self, table: &Table) -> Result<Table> {
        let mut layer = Layer::clone(table.layer());
        let mut pairs = Vec::from_iter(layer.attributes.into_iter().zip(table.columns().iter().cloned()));
        let rank = |name: &str| self.order.iter().position(|path| path.as_str() == name || path.root() == name);
        pairs.sort_by_cached_key(|(attribute, _)| rank(&attribute.name).unwrap_or(usize::MAX));
        let columns;
        (layer.attributes, columns) = pairs.into_iter().unzip();
        table.reshaped(Arc::new(layer), columns, table.geometry().cloned())
    }
}
