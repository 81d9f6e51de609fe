//! Conditional values.

use arrow_buffer::BooleanBuffer;
use geoferry_data::{ColumnBuilder, Error, Result, Value};

use super::on_demand::push_as;
use super::operand::Operand;
use crate::evaluate::{operand, truths};
use crate::scope::Scope;
use crate::tree::Expr;
use crate::values::{Values, common_type, type_of};

/// For each row, the value of the first branch whose condition holds, in the type that all branches have in common.
pub fn choose(branches: &[(Expr, Expr)], otherwise: &Expr, scope: &Scope<'_>) -> Result<Operand> {
    let rows = scope.rows();
    // The first result is for the rows of an unknown condition.
    let (mut results, mut chosen) = (vec![Operand::Constant(Value::Null)], vec![0u32; rows]);
    let mut add = |taking: &BooleanBuffer, result| {
        taking.set_indices().for_each(|row| chosen[row] = results.len() as u32);
        operand(result, &scope.within(taking)).map(|result| results.push(result))
    };
    let mut open = BooleanBuffer::new_set(rows);
    for (when, then) in branches {
        let holds = truths(when, &scope.within(&open))?;
        add(&(&open & &holds.yes), then)?;
        open = &open & &holds.no;
    }
    add(&open, otherwise)?;

    let common = results.iter().filter_map(Operand::column_type).reduce(|left, right| common_type(&left, &right));
    // A width that one branch declares says nothing of the others.
    let attribute = common.map_or_else(|| type_of(&Value::Null), |only| common_type(&only, &only));
    let vectors = results.iter().map(Operand::vector).collect::<Result<Vec<_>>>()?;
    let (mut builder, mut scratch) = (ColumnBuilder::new(&attribute, rows)?, Vec::new());
    for (row, chosen) in chosen.into_iter().enumerate() {
        let value = vectors[chosen as usize].get(row);
        if push_as(&mut builder, &attribute, &value, &mut scratch).is_err() {
            let common = attribute.type_name();
            scope.fail(row, || {
                Error::data(format!("{value} does not fit {common}, the type of the conditional's values"))
            })?;
            builder.push_null();
        }
    }
    Ok(Values { attribute, column: builder.finish()? }.into())
}
