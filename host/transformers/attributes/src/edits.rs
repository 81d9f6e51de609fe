//! Setting, copying and renaming, which several transformers do.

use std::sync::Arc;

use arrow_buffer::BooleanBuffer;
use geoferry_data::{Attribute, ColumnBuilder, Error, Layer, Result, Table, Value};
use geoferry_expr::{AttributePath, Expression, Values, common_type, push_as};
use geoferry_formats::RowOrigin;
use geoferry_graph::Context;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What becomes of the target in a feature that lacks the source.
#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum IfMissing {
    #[default]
    Keep,
    Remove,
}

pub fn set(table: &Table, target: &AttributePath, value: &Expression, context: &Context) -> Result<Table> {
    if value.constant() == Some(&Value::Missing) {
        return target.remove(table);
    }
    let values = value.evaluate_for(target, table, &context.session);
    target.set(table, values.map_err(|error| error.in_column(target.as_str()))?)
}

/// Sets the attribute in some rows only. Its type then depends on the values.
pub fn set_among(table: &Table, rows: &BooleanBuffer, target: &AttributePath, new: &Values) -> Result<Table> {
    if rows.count_set_bits() == 0 {
        return Ok(table.clone());
    }
    let old = target.get(table)?;
    let (olds, news) = (old.cells()?, new.cells()?);
    let has_new = rows.set_indices().any(|row| news.get(row).is_present());
    let attribute = match (has_new, (!rows).set_indices().any(|row| olds.get(row).is_present())) {
        (false, _) => old.attribute.clone(),
        (true, false) => new.attribute.clone(),
        (true, true) => common_type(&old.attribute, &new.attribute),
    };
    target.set(table, of_type(attribute, table, |row| if rows.value(row) { news.get(row) } else { olds.get(row) })?)
}

/// A column of these values, one for each row of the table.
pub fn of_type<'a>(attribute: Attribute, table: &Table, value: impl Fn(usize) -> Value<'a>) -> Result<Values> {
    let (mut builder, mut scratch) = (ColumnBuilder::new(&attribute, table.rows())?, Vec::new());
    for row in 0..table.rows() {
        let value = value(row);
        if push_as(&mut builder, &attribute, &value, &mut scratch).is_err() {
            let error = Error::data(format!("{value} does not fit the type {}", attribute.type_name()));
            return Err(RowOrigin::place_in(table, error, Some(row)));
        }
    }
    Ok(Values { attribute, column: builder.finish()? })
}

/// Gives the value to the features that lack the attribute.
pub fn set_default(table: &Table, target: &AttributePath, value: &Expression, context: &Context) -> Result<Table> {
    let mut values = value.evaluate_for(target, table, &context.session)?;
    if target.exists_in(table.layer()) {
        let own = target.get(table)?;
        let is_null = value.constant().is_some_and(|constant| !constant.is_present());
        let attribute = if is_null { own.attribute.clone() } else { common_type(&own.attribute, &values.attribute) };
        values = own.filled_from(&values, attribute, table)?;
    }
    target.set(table, values)
}

/// What `new` gets from `old`, which the table has.
fn moved(table: &Table, old: &AttributePath, new: &AttributePath, if_missing: IfMissing) -> Result<Values> {
    let values = old.get(table)?;
    if if_missing == IfMissing::Keep && values.column.missing.is_some() && new.exists_in(table.layer()) {
        // The type must not depend on whether a table happens to have such a feature.
        return values.filled_from(&new.get(table)?, values.attribute.clone(), table);
    }
    Ok(values)
}

pub fn copy(table: &Table, old: &AttributePath, new: &AttributePath, if_missing: IfMissing) -> Result<Table> {
    match (old.exists_in(table.layer()), if_missing) {
        (true, _) => new.set(table, moved(table, old, new, if_missing)?),
        (false, IfMissing::Keep) => Ok(table.clone()),
        (false, IfMissing::Remove) => new.remove(table),
    }
}

pub fn rename(table: &Table, old: &AttributePath, new: &AttributePath, if_missing: IfMissing) -> Result<Table> {
    let layer = table.layer();
    if old == new || !old.exists_in(layer) {
        return copy(table, old, new, if_missing);
    }
    let values = moved(table, old, new, if_missing)?;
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

pub fn named(mut attribute: Attribute, name: &str) -> Attribute {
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
