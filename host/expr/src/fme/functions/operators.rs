//! The operators of `@Evaluate`.

use arrow_array::types::Int64Type;
use arrow_buffer::NullBuffer;
use geoferry_data::Result;

use super::{Function, Kernel, pure};
use crate::fme::call::{Call, Fault, Outcome, no_value, nulls_of, whole};
use crate::fme::operand::Operand;
use crate::fme::ordering::{Mode, Order};
use crate::tree::Comparison;

const fn operator(name: &'static str, kernel: Kernel) -> Function {
    pure(name, "", "", kernel)
}

/// With their precedence, which is above that of `||` (0) and `&&` (1).
pub const BINARY: &[(u8, Function)] = &[
    (2, operator("|", |call| on_integers(call, |a, b| Ok(a | b)))),
    (3, operator("^", |call| on_integers(call, |a, b| Ok(a ^ b)))),
    (4, operator("&", |call| on_integers(call, |a, b| Ok(a & b)))),
    (5, operator("==", |call| compare(call, Comparison::Equal))),
    (5, operator("!=", |call| compare(call, Comparison::NotEqual))),
    (6, operator("<", |call| compare(call, Comparison::Less))),
    (6, operator("<=", |call| compare(call, Comparison::LessOrEqual))),
    (6, operator(">", |call| compare(call, Comparison::Greater))),
    (6, operator(">=", |call| compare(call, Comparison::GreaterOrEqual))),
    (
        7,
        operator("<<", |call| {
            on_integers(call, |a, b| (i128::from(a) << places(b)?).try_into().or(Err(Fault::Overflow)))
        }),
    ),
    (7, operator(">>", |call| on_integers(call, |a, b| Ok(a >> places(b)?.min(63))))),
    (8, operator("+", |call| on_either(call, i64::checked_add, |a, b| a + b))),
    (8, operator("-", subtract)),
    (9, operator("*", |call| on_either(call, i64::checked_mul, |a, b| a * b))),
    (9, operator("/", |call| on_reals(call, |a, b| a / b))),
    (9, operator("%", |call| on_integers(call, remainder))),
    (10, operator("**", |call| on_reals(call, f64::powf))),
];

pub const UNARY: &[Function] = &[
    operator("-", |call| on_one(call, i64::checked_neg, |real| 0.0 - real)),
    operator("+", |call| on_one(call, Some, |real| real)),
    operator("~", |call| call.numbers::<Int64Type>(0, |number| Ok(!whole(number, 0)?)).map(Operand::of_array)),
    operator("!", |call| is_zero(call, true)),
];

/// Makes 1 or 0 of the condition of `?:`, `&&` and `||`.
pub const TRUTH: Function = operator("a condition", |call| is_zero(call, false));

fn is_zero(call: &Call<'_>, wanted: bool) -> Result<Operand> {
    call.numbers::<Int64Type>(0, |number| Ok(((number.real() == 0.0) == wanted).into())).map(Operand::of_array)
}

pub fn subtract(call: &Call<'_>) -> Result<Operand> {
    on_either(call, i64::checked_sub, |a, b| a - b)
}

/// An integer for an integer, and otherwise a real.
pub fn on_one(call: &Call<'_>, integer: impl Fn(i64) -> Option<i64>, real: impl Fn(f64) -> f64) -> Result<Operand> {
    if !call.are_integers() {
        return on_real(call, real);
    }
    let operand = call.wholes(0)?;
    call.give_integers(nulls_of(&[&operand]), |row| integer(operand.value(row)).ok_or_else(overflow))
}

pub fn on_real(call: &Call<'_>, apply: impl Fn(f64) -> f64) -> Result<Operand> {
    let operand = call.reals(0)?;
    call.give_reals(nulls_of(&[&operand]), |row| Ok(apply(operand.value(row))))
}

fn on_either(
    call: &Call<'_>,
    integers: impl Fn(i64, i64) -> Option<i64>,
    reals: impl Fn(f64, f64) -> f64,
) -> Result<Operand> {
    if call.are_integers() {
        on_integers(call, |a, b| integers(a, b).ok_or_else(overflow))
    } else {
        on_reals(call, reals)
    }
}

fn on_integers(call: &Call<'_>, apply: impl Fn(i64, i64) -> Outcome<i64>) -> Result<Operand> {
    let (left, right) = (call.wholes(0)?, call.wholes(1)?);
    call.give_integers(nulls_of(&[&left, &right]), |row| apply(left.value(row), right.value(row)))
}

pub fn on_reals(call: &Call<'_>, apply: impl Fn(f64, f64) -> f64) -> Result<Operand> {
    let (left, right) = (call.reals(0)?, call.reals(1)?);
    call.give_reals(nulls_of(&[&left, &right]), |row| Ok(apply(left.value(row), right.value(row))))
}

pub fn overflow() -> Fault {
    Fault::Overflow
}

/// It has the sign of the divisor.
fn remainder(dividend: i64, divisor: i64) -> Outcome<i64> {
    if divisor == 0 {
        return Err(Fault::Argument(1, "is zero"));
    }
    let rest = dividend.wrapping_rem(divisor);
    Ok(if rest != 0 && (rest < 0) != (divisor < 0) { rest + divisor } else { rest })
}

fn places(shift: i64) -> Outcome<i64> {
    if shift < 0 { Err(Fault::Argument(1, "is negative")) } else { Ok(shift.min(64)) }
}

/// Unlike a Tester's, these comparisons give null for an operand without a value.
fn compare(call: &Call<'_>, comparison: Comparison) -> Result<Operand> {
    let (left, right) = (&call.operands[0], &call.operands[1]);
    let holds = Order::new(Mode::Automatic, true).compare(left, comparison, right, call.scope)?;
    let has_values = [left.vector()?, right.vector()?].map(|vector| NullBuffer::new(vector.is_null(call.rows()).no));
    call.give_integers(None, |row| match has_values.iter().position(|has_value| has_value.is_null(row)) {
        Some(index) => Err(no_value(index)),
        None => Ok(holds.value(row).into()),
    })
}
