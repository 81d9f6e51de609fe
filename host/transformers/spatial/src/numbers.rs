//! Numbers that come from settings for each feature, and those that go into attributes.

use std::sync::Arc;

use arrow_array::Float64Array;
use arrow_buffer::BooleanBuffer;
use arrow_schema::DataType;
use geoferry_data::{Attribute, Column, Result, Table, Value};
use geoferry_expr::{AttributePath, Expression, Values, as_number};
use geoferry_graph::{Context, mistake_in};

use crate::geometry::Flaw;

pub(crate) const NO_NUMBER: Flaw = Flaw { code: "INVALID_PARAMETER", message: "a value is missing, or is no number" };

/// Settings that give a number for each feature, with their keys.
pub(crate) struct Numeric<'a, const N: usize>(pub [(&'static str, &'a Expression); N]);

/// Their values for the rows of a table.
pub(crate) struct Numbers<const N: usize>([Vec<Option<f64>>; N]);

impl<'a, const N: usize> Numeric<'a, N> {
    pub fn check(&self) -> Result<()> {
        for (key, expression) in self.0 {
            if let Some(text) = expression.constant().filter(|constant| as_number(constant).is_none()) {
                return Err(mistake_in(
                    key,
                    format!("\"{text}\" is no number; an attribute is written @Value({text})"),
                ));
            }
        }
        Ok(())
    }

    pub fn attributes(&self) -> Vec<&'a AttributePath> {
        self.0.iter().flat_map(|(_, expression)| expression.attributes()).collect()
    }

    pub fn evaluate(&self, table: &Table, context: &Context) -> Result<Numbers<N>> {
        let mut columns = [const { Vec::new() }; N];
        for (column, (_, expression)) in columns.iter_mut().zip(self.0) {
            let values = expression.evaluate(table, &context.session)?;
            let cells = values.cells()?;
            column.extend((0..table.rows()).map(|row| as_number(&cells.get(row)).filter(|own| own.is_finite())));
        }
        Ok(Numbers(columns))
    }
}

impl<const N: usize> Numbers<N> {
    pub fn get(&self, row: usize) -> Result<[f64; N], Flaw> {
        let mut numbers = [0.0; N];
        for (number, column) in numbers.iter_mut().zip(&self.0) {
            *number = column[row].ok_or(NO_NUMBER)?;
        }
        Ok(numbers)
    }
}

pub(crate) fn zero() -> Expression {
    Expression::of_constant(Value::Integer(0))
}

pub(crate) fn unity() -> Expression {
    Expression::of_constant(Value::Integer(1))
}

/// Sets an attribute, unless its name is empty.
pub(crate) fn with_reals(table: Table, name: &str, reals: impl Iterator<Item = f64>) -> Result<Table> {
    with_some_reals(table, name, Float64Array::from_iter_values(reals), None)
}

/// As [`with_reals`], but the rows that are set in `missing` keep what they had.
pub(crate) fn with_some_reals(
    table: Table,
    name: &str,
    reals: Float64Array,
    missing: Option<BooleanBuffer>,
) -> Result<Table> {
    if name.is_empty() {
        return Ok(table);
    }
    let mut column = Column::new(Arc::new(reals));
    column.missing = missing;
    AttributePath::parse(name).overlay(&table, Values { attribute: Attribute::new("", DataType::Float64), column })
}
