//! Functions that read the feature.

use std::collections::HashMap;

use geoferry_data::{Error, Result, Value};
use uuid::Uuid;

use super::text::push;
use super::{Function, live};
use crate::fme::call::Call;
use crate::fme::on_demand::as_text;
use crate::fme::operand::Operand;
use crate::fme::text_column::Texts;
use crate::path::AttributePath;
use crate::values::{Values, expanded};

pub const FUNCTIONS: &[Function] = &[
    live("@Value", "&attribute", "The attribute's value, with its type", value),
    live(
        "@CurrentAttribute",
        "",
        "The value of the attribute that is being set, or within `@Value` its name",
        current_attribute,
    ),
    live("@NumElements", "&list", "The number of elements in the list", element_count),
    live("@FeatureType", "", "The name of the feature type", |call| Ok(text(&call.scope.table.layer().name))),
    live("@UUID", "", "A random UUID", uuid),
    live("@Abort", "message", "Nothing: it fails the job", abort),
];

pub fn text(text: &str) -> Operand {
    Operand::Constant(text.to_owned().into())
}

/// The parser deals with a name that is a literal.
fn value(call: &Call<'_>) -> Result<Operand> {
    let (names, table) = (call.texts(0)?, call.scope.table);
    if let Texts::Constant(_) = names {
        return Operand::of_attribute(&AttributePath::parse(names.get(0)), table);
    }
    let mut rows_by_name: HashMap<&str, Vec<usize>> = HashMap::new();
    for row in (0..call.rows()).filter(|row| call.scope.counts(*row)) {
        rows_by_name.entry(names.get(row)).or_default().push(row);
    }
    let mut found = vec![Value::Missing; call.rows()];
    for (name, rows) in rows_by_name {
        let attribute = Operand::of_attribute(&AttributePath::parse(name), table)?;
        let values = attribute.vector()?;
        rows.into_iter().for_each(|row| found[row] = values.get(row).into_owned());
    }
    Values::collect(&found).map(Operand::from)
}

fn current_attribute(call: &Call<'_>) -> Result<Operand> {
    let current = call.scope.current.map(|path| text(path.as_str()));
    current.ok_or_else(|| Error::usage("@CurrentAttribute() has a meaning only in the value for an attribute"))
}

fn element_count(call: &Call<'_>) -> Result<Operand> {
    let name = call.literal(0).map(as_text).ok_or_else(|| call.mistake(0, "@NumElements needs the name of a list"))?;
    let path = AttributePath::parse(&format!("{}{{}}", name.strip_suffix("{}").unwrap_or(&name)));
    let list = Operand::of_attribute(&path, call.scope.table)?;
    let lists = list.vector()?;
    call.give_integers(None, |row| {
        Ok(if let Value::List(items) = expanded(lists.get(row)) { items.len() as i64 } else { 0 })
    })
}

fn uuid(call: &Call<'_>) -> Result<Operand> {
    call.give_texts(None, |_, out| push(Uuid::new_v4().hyphenated().encode_lower(&mut Uuid::encode_buffer()), out))
}

fn abort(call: &Call<'_>) -> Result<Operand> {
    let messages = call.texts(0)?;
    for row in 0..call.rows() {
        call.scope.fail(row, || Error::data(messages.get(row)))?;
    }
    // Null goes with the type of a conditional's other branches.
    Ok(Operand::Constant(Value::Null))
}
