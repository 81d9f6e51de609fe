//! Reads and writes columns of text.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, StringArray};
use arrow_buffer::BooleanBuffer;
use arrow_schema::DataType;
use geoferry_data::{Attribute, Column, ColumnBuilder, Error, Result, Table, Value};
use geoferry_expr::{AttributePath, Expression, Values};
use geoferry_formats::RowOrigin;
use geoferry_graph::Context;

/// A value for each row, as FME shows it.
pub struct Texts {
    array: StringArray,
    missing: Option<BooleanBuffer>,
}

impl Texts {
    pub fn of(expression: &Expression, table: &Table, context: &Context) -> Result<Self> {
        Self::of_values(expression.evaluate(table, &context.session)?, table)
    }

    /// All are missing if there is no expression.
    pub fn of_optional(expression: Option<&Expression>, table: &Table, context: &Context) -> Result<Self> {
        Self::of(expression.unwrap_or(&Expression::of_constant(Value::Missing)), table, context)
    }

    pub(crate) fn of_attribute(attribute: &AttributePath, table: &Table) -> Result<Self> {
        Self::of_values(attribute.get(table)?, table)
    }

    pub(crate) fn of_values(values: Values, table: &Table) -> Result<Self> {
        let Values { column, .. } = values.converted(Attribute::new("", DataType::Utf8), table)?;
        Ok(Self { array: column.values.as_string().clone(), missing: column.missing })
    }

    /// Null and missing read as empty.
    #[inline]
    pub fn get(&self, row: usize) -> &str {
        if self.array.is_valid(row) { self.array.value(row) } else { "" }
    }

    #[inline]
    pub(crate) fn value(&self, row: usize) -> Value<'_> {
        match &self.missing {
            _ if self.array.is_valid(row) => self.array.value(row).into(),
            Some(missing) if missing.value(row) => Value::Missing,
            _ => Value::Null,
        }
    }
}

/// For each row, what `write` puts into an empty buffer, or else the text, null or missing that it gives.
pub fn text_column<'a>(
    table: &Table,
    mut write: impl FnMut(usize, &mut String) -> Result<Option<Value<'a>>>,
) -> Result<Values> {
    let attribute = Attribute::new("", DataType::Utf8);
    let (mut builder, mut text) = (ColumnBuilder::new(&attribute, table.rows())?, String::new());
    for row in 0..table.rows() {
        text.clear();
        match write(row, &mut text).map_err(at_row(table, row))? {
            Some(value) => builder.push(&value)?,
            None => builder.push_text(&text)?,
        }
    }
    Ok(Values { attribute, column: builder.finish()? })
}

/// Makes text of each attribute that the table has, and has `write` replace what is not missing, null or empty.
pub(crate) fn rewrite(
    table: Table,
    attributes: &[AttributePath],
    mut write: impl FnMut(usize, &str, &mut String) -> Result<()>,
) -> Result<Table> {
    attributes.iter().try_fold(table, |table, attribute| {
        if !attribute.exists_in(table.layer()) {
            return Ok(table);
        }
        let old = Texts::of_attribute(attribute, &table)?;
        let new = text_column(&table, |row, out| match old.get(row) {
            "" => Ok(Some(old.value(row))),
            text => write(row, text, out).map(|()| None).map_err(|error| error.in_column(attribute.as_str())),
        })?;
        attribute.set(&table, new)
    })
}

pub fn values_of(array: impl Array + 'static) -> Values {
    Values { attribute: Attribute::new("", array.data_type().clone()), column: Column::new(Arc::new(array)) }
}

pub fn at_row(table: &Table, row: usize) -> impl FnOnce(Error) -> Error {
    move |error| RowOrigin::place_in(table, error, Some(row))
}

/// A list's name as `name{}`.
pub(crate) fn list_named(name: &str) -> AttributePath {
    AttributePath::parse(&format!("{}{{}}", name.trim_end_matches("{}")))
}

/// The number in the text, which must be whole.
pub(crate) fn whole_number(text: &str) -> Option<i64> {
    geoferry_tables::Number::of(&text.into())?.to_integer()
}
