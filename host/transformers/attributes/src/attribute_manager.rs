mod action;

use std::sync::Arc;

use arrow_buffer::BooleanBuffer;
use geoferry_data::{Layer, Result, Table};
use geoferry_expr::{AttributePath, Expression, as_text};
use geoferry_graph::{Context, Outlet, Stateless, Transformer};
use geoferry_tables::KeyIndex;
use schemars::JsonSchema;
use serde::Deserialize;

pub(crate) use self::action::Action;
use crate::edits::{self, Reads};

/// Sets, converts, renames, copies, removes and reorders attributes.
///
/// Attributes that are not named stay as they are.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct AttributeManager {
    /// What to do, in this order, each action seeing what those before it have done: `{ set = "a", value = 1 }`,
    /// `{ set = "a", as = "int32" }`, `{ rename = "a", to = "b" }`, `{ copy = "a", to = "b" }` or `{ remove = "a" }`.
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
        let mut reads = reads_of(&self.actions);
        reads.step(&self.order, None);
        reads.from_input
    }

    fn is_steady(&self) -> bool {
        self.actions.iter().all(|action| match action {
            Action::Set { value, .. } | Action::Default { value, .. } => value.is_steady(),
            Action::SetNamed { .. } => false,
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

pub(crate) fn reads_of(actions: &[Action]) -> Reads<'_> {
    let mut reads = Reads::default();
    for action in actions {
        match action {
            Action::Set { target, value }
            | Action::Default { target, value }
            | Action::Convert { target, value: Some(value), .. } => reads.step(value.attributes(), Some(target)),
            Action::SetNamed { name, value } => reads.step([name.attributes(), value.attributes()].concat(), None),
            Action::Convert { target, value: None, .. } | Action::Remove(target) => reads.step([target], None),
            Action::Rename { old, new, .. } | Action::Copy { old, new, .. } => reads.step([old], Some(new)),
        }
    }
    reads
}

fn set_named(table: &Table, name: &Expression, value: &Expression, context: &Context) -> Result<Table> {
    let names = name.evaluate(table, &context.session)?;
    let (names, mut index) = (names.cells()?, KeyIndex::default());
    let numbers = Vec::from_iter((0..table.rows()).map(|row| index.insert(as_text(&names.get(row)).as_bytes()).0));
    let mut result = table.clone();
    for number in 0..index.len() {
        let rows = BooleanBuffer::collect_bool(table.rows(), |row| numbers[row] == number);
        let target = AttributePath::parse(&String::from_utf8_lossy(index.key(number)));
        if target.as_str().is_empty() {
            context.warn("an attribute was not set, as its name is empty", rows.count_set_bits() as u64);
            continue;
        }
        let values = value.evaluate_among(&rows, &target, table, &context.session)?;
        result = edits::set_among(&result, &rows, &target, &values)?;
    }
    Ok(result)
}

pub(crate) fn perform(action: &Action, table: &Table, context: &Context) -> Result<Table> {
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
        Action::Rename { old, new, if_missing } => edits::rename(table, old, new, *if_missing),
        Action::Copy { old, new, if_missing } => edits::copy(table, old, new, *if_missing),
        Action::Default { target, value } => edits::set_default(table, target, value, context),
        Action::SetNamed { name, value } => set_named(table, name, value, context),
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
