//! Setting and renaming, which several transformers do.

use std::sync::Arc;

use geoferry_data::{Attribute, Layer, Result, Table, Value};
use geoferry_expr::{AttributePath, Expression, Values};
use geoferry_graph::Context;

pub fn set(table: &Table, target: &AttributePath, value: &Expression, context: &Context) -> Result<Table> {
    if value.constant() == Some(&Value::Missing) {
        return target.remove(table);
    }
    let values = value.evaluate_for(target, table, &context.session);
    target.set(table, values.map_err(|error| error.in_column(target.as_str()))?)
}

/// A feature that lacks `old` keeps what it has for `new`.
pub fn rename(table: &Table, old: &AttributePath, new: &AttributePath) -> Result<Table> {
    let layer = table.layer();
    if old == new || !old.exists_in(layer) {
        return Ok(table.clone());
    }
    let mut values = old.get(table)?;
    if values.column.missing.is_some() && new.exists_in(layer) {
        // The type must not depend on whether a table happens to have such a feature.
        values = values.filled_from(&new.get(table)?, values.attribute.clone(), table)?;
    }
    if layer.index_of(old.as_str()).is_some() && new.root() == new.as_str() {
        return renamed_in_place(&new.remove(table)?, new.as_str(), values);
    }
    if old.root() == new.root() {
        // Removing a list's only member first would remove the list.
        return old.remove(&new.set(table, values)?);
    }
    new.set(&old.remove(table)?, values)
}

fn renamed_in_place(table: &Table, name: &str, Values { attribute, column }: Values) -> Result<Table> {
    let (mut layer, mut columns) = (Layer::clone(table.layer()), table.columns().to_vec());
    if let Some(index) = layer.index_of(&attribute.name) {
        (layer.attributes[index], columns[index]) = (named(attribute, name), column);
    }
    table.reshaped(Arc::new(layer), columns, table.geometry().cloned())
}

fn named(mut attribute: Attribute, name: &str) -> Attribute {
    name.clone_into(&mut attribute.name);
    // A writer leaves out a key that only counts rows, but whoever names it wants it.
    attribute.key.iter_mut().for_each(|key| key.implicit = false);
    attribute
}

/// Tells the attributes that steps need from the input from those that earlier steps have made.
#[derive(Default)]
pub struct Reads<'a> {
    pub from_input: Vec<&'a AttributePath>,
    made: Vec<&'a str>,
}

impl<'a> Reads<'a> {
    pub fn step(&mut self, read: impl IntoIterator<Item = &'a AttributePath>, made: Option<&'a AttributePath>) {
        self.from_input.extend(read.into_iter().filter(|path| !self.made.contains(&path.root())));
        self.made.extend(made.map(AttributePath::root));
    }
}
