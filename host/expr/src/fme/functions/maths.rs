//! The maths functions.

use std::f64::consts;

use arrow_array::ArrowPrimitiveType;
use arrow_array::types::{Float64Type, Int64Type};
use geoferry_data::Result;
use uuid::Uuid;

use super::operators::{on_one, on_real, on_reals, overflow, subtract};
use super::{Function, live, pure};
use crate::fme::call::{Call, Fault, Outcome, nulls_of, number, whole};
use crate::fme::on_demand::{as_number, is_blank};
use crate::fme::operand::Operand;
use crate::number::{Number, Rounding};
use crate::vector::Vector;

pub const FUNCTIONS: &[Function] = &[
    pure("@Evaluate", "#arithmetic", "The value of the arithmetic", |call| on_one(call, Some, |real| real)),
    pure("@abs", "#x", "x without its sign", |call| on_one(call, i64::checked_abs, f64::abs)),
    pure("@round", "#x, #decimals=0", "x rounded, halves away from zero", |call| round(call, Rounding::Nearest)),
    pure("@floor", "#x, #decimals=0", "x rounded down", |call| round(call, Rounding::Down)),
    pure("@ceil", "#x, #decimals=0", "x rounded up", |call| round(call, Rounding::Up)),
    pure("@int", "#x", "x without its fraction, as int64", |call| to_integer(call, 0, Rounding::TowardsZero)),
    pure("@int64", "#x", "The same as `@int`", |call| to_integer(call, 0, Rounding::TowardsZero)),
    pure("@double", "#x", "x as real64", |call| on_real(call, |real| real)),
    pure("@real64", "#x", "The same as `@double`", |call| on_real(call, |real| real)),
    pure("@real32", "#x", "x with the precision of real32", |call| {
        on_real(call, |real| crate::number::as_written(real as f32))
    }),
    pure("@add", "#x, ...", "The sum of those that have a value", sum),
    pure("@sum", "#x, ...", "The same as `@add`", sum),
    pure("@mult", "#x, ...", "The product of those that have a value", |call| {
        fold(call, i64::checked_mul, |a, b| a * b)
    }),
    pure("@min", "#x, ...", "The least of those that have a value", |call| fold(call, |a, b| Some(a.min(b)), f64::min)),
    pure("@max", "#x, ...", "The greatest of those that have a value", |call| {
        fold(call, |a, b| Some(a.max(b)), f64::max)
    }),
    pure("@average", "#x, ...", "The mean of those that have a value", average),
    pure("@sub", "#x, #y", "x - y", subtract),
    pure("@div", "#x, #y", "x / y", |call| on_reals(call, |x, y| x / y)),
    pure("@fmod", "#x, #y", "The remainder of x / y, with the sign of x", |call| on_reals(call, |x, y| x % y)),
    pure("@pow", "#x, #y", "x to the power of y", |call| on_reals(call, f64::powf)),
    pure("@hypot", "#x, #y", "The length of the hypotenuse", |call| on_reals(call, f64::hypot)),
    pure("@sqrt", "#x", "The square root", |call| on_real(call, f64::sqrt)),
    pure("@exp", "#x", "e to the power of x", |call| on_real(call, f64::exp)),
    pure("@log", "#x", "The natural logarithm", |call| on_real(call, f64::ln)),
    pure("@log10", "#x", "The logarithm to base 10", |call| on_real(call, f64::log10)),
    pure("@sin", "#radians", "The sine", |call| on_real(call, f64::sin)),
    pure("@cos", "#radians", "The cosine", |call| on_real(call, f64::cos)),
    pure("@tan", "#radians", "The tangent", |call| on_real(call, f64::tan)),
    pure("@asin", "#x", "The arc sine", |call| on_real(call, f64::asin)),
    pure("@acos", "#x", "The arc cosine", |call| on_real(call, f64::acos)),
    pure("@atan", "#x", "The arc tangent", |call| on_real(call, f64::atan)),
    pure("@atan2", "#y, #x", "The angle of the point (x, y), from -pi to pi", |call| on_reals(call, f64::atan2)),
    pure("@sinh", "#x", "The hyperbolic sine", |call| on_real(call, f64::sinh)),
    pure("@cosh", "#x", "The hyperbolic cosine", |call| on_real(call, f64::cosh)),
    pure("@tanh", "#x", "The hyperbolic tangent", |call| on_real(call, f64::tanh)),
    pure("@degToRad", "#degrees", "Radians", |call| on_real(call, f64::to_radians)),
    pure("@radToDeg", "#radians", "Degrees", |call| on_real(call, f64::to_degrees)),
    pure("@pi", "", "3.14159...", |_| Ok(Operand::Constant(consts::PI.into()))),
    live("@rand", "", "A random real from 0 up to 1", |call| call.give_reals(None, |_| Ok(random()))),
];

/// The low 62 bits of a UUID are random.
fn random() -> f64 {
    const RANGE: u64 = 1 << f64::MANTISSA_DIGITS;
    (Uuid::new_v4().as_u64_pair().1 % RANGE) as f64 / RANGE as f64
}

fn round(call: &Call<'_>, way: Rounding) -> Result<Operand> {
    let within = |decimals: i64| decimals.clamp(-30, 38) as i8;
    let decimals = call.wholes(1)?;
    if let Some(literal) =
        call.literal(1).and_then(as_number).filter(|decimals| *decimals <= 0.0 && decimals.fract() == 0.0)
    {
        return to_integer(call, within(literal as i64), way);
    }
    let reals = call.reals(0)?;
    call.give_reals(nulls_of(&[&reals, &decimals]), |row| {
        let (real, decimals) = (reals.value(row), within(decimals.value(row)));
        let rounded = |way| Number::Real(real).rounded(decimals, way).map_or(real, Number::real);
        let nearest = rounded(Rounding::Nearest);
        // 1.1 times 100 is a little over 110, which must not be rounded up. Adding zero unsigns a zero.
        Ok(0.0 + if nearest == real || matches!(way, Rounding::Nearest) { nearest } else { rounded(way) })
    })
}

fn to_integer(call: &Call<'_>, decimals: i8, way: Rounding) -> Result<Operand> {
    let convert = |number: Number| match number {
        Number::Real(real) if !real.is_finite() => Err(Fault::Argument(0, "is not finite")),
        _ => whole(number.rounded(decimals, way).ok_or_else(overflow)?, 0),
    };
    call.numbers::<Int64Type>(0, convert).map(Operand::of_array)
}

fn sum(call: &Call<'_>) -> Result<Operand> {
    fold(call, i64::checked_add, |a, b| a + b)
}

fn fold(
    call: &Call<'_>,
    integers: impl Fn(i64, i64) -> Option<i64>,
    reals: impl Fn(f64, f64) -> f64,
) -> Result<Operand> {
    let vectors = vectors(call)?;
    if call.are_integers() {
        call.give_integers(None, |row| Ok(combine::<Int64Type>(&vectors, row, whole, &integers)?.0))
    } else {
        call.give_reals(None, |row| Ok(combine::<Float64Type>(&vectors, row, real, |a, b| Some(reals(a, b)))?.0))
    }
}

fn average(call: &Call<'_>) -> Result<Operand> {
    let vectors = vectors(call)?;
    call.give_reals(None, |row| {
        let (sum, count) = combine::<Float64Type>(&vectors, row, real, |a, b| Some(a + b))?;
        Ok(sum / count as f64)
    })
}

fn vectors<'a>(call: &Call<'a>) -> Result<Vec<Vector<'a>>> {
    call.operands.iter().map(Operand::vector).collect()
}

fn real(number: Number, _: usize) -> Outcome<f64> {
    Ok(number.real())
}

/// What `join` makes of those of a row's operands that have a value, and how many they are.
#[inline]
fn combine<T: ArrowPrimitiveType>(
    vectors: &[Vector<'_>],
    row: usize,
    read: impl Fn(Number, usize) -> Outcome<T::Native>,
    join: impl Fn(T::Native, T::Native) -> Option<T::Native>,
) -> Outcome<(T::Native, usize)> {
    let mut joined = None;
    for (index, vector) in vectors.iter().enumerate() {
        let value = vector.get(row);
        if !is_blank(&value) {
            let next = read(number(&value, index)?, index)?;
            joined = Some(match joined {
                Some((so_far, count)) => (join(so_far, next).ok_or_else(overflow)?, count + 1),
                None => (next, 1),
            });
        }
    }
    joined.ok_or(Fault::Nothing)
}
