//! What a kernel works with: its operands in the form that it needs, and loops that fill a column.

use std::sync::OnceLock;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int64Type};
use arrow_array::{Array, ArrowPrimitiveType, Float64Array, Int64Array, PrimitiveArray};
use arrow_buffer::{BooleanBufferBuilder, NullBuffer};
use geoferry_data::number::real_as_integer;
use geoferry_data::{Error, Result, Value};

use super::invocation::Invocation;
use super::on_demand::{as_text, as_truth, is_blank};
use super::operand::Operand;
use super::text_column::{TextColumn, Texts};
use crate::number::Number;
use crate::scope::Scope;
use crate::tree::Node;

/// Why a row has no result.
pub enum Fault {
    /// It is null, and that needs no warning.
    Nothing,
    /// It is null, because of what these words say of the argument with this index.
    Argument(usize, &'static str),
    /// It is null, for this reason.
    Because(&'static str),
    Overflow,
    Fatal(Error),
}

pub type Outcome<T = ()> = Result<T, Fault>;

impl From<geoferry_geometry::WkbError> for Fault {
    fn from(error: geoferry_geometry::WkbError) -> Self {
        Self::Fatal(error.into())
    }
}

pub struct Call<'a> {
    pub invocation: &'a Invocation,
    pub operands: &'a [Operand],
    pub scope: &'a Scope<'a>,
}

impl Call<'_> {
    #[inline]
    pub fn rows(&self) -> usize {
        self.scope.rows()
    }

    pub fn name(&self) -> &'static str {
        self.invocation.function.name
    }

    pub fn are_integers(&self) -> bool {
        self.operands.iter().all(Operand::is_integer)
    }

    pub fn texts(&self, index: usize) -> Result<Texts> {
        self.operands[index].texts()
    }

    pub fn reals(&self, index: usize) -> Result<Float64Array> {
        self.shared(index).unwrap_or_else(|| self.numbers::<Float64Type>(index, |number| Ok(number.real())))
    }

    pub fn wholes(&self, index: usize) -> Result<Int64Array> {
        self.shared(index).unwrap_or_else(|| self.numbers::<Int64Type>(index, |number| whole(number, index)))
    }

    /// The operand's own array, if it has this type.
    fn shared<T: ArrowPrimitiveType>(&self, index: usize) -> Option<Result<PrimitiveArray<T>>> {
        let array = self.operands[index].plain()?.as_primitive_opt::<T>()?;
        let blanks = array.nulls().map(|nulls| !nulls.inner());
        let mut rows = blanks.iter().flat_map(|blanks| blanks.set_indices());
        Some(rows.try_for_each(|row| self.report(row, no_value(index))).map(|()| array.clone()))
    }

    /// What `convert` makes of an operand's numbers. Other values give null and a warning.
    #[inline]
    pub fn numbers<T: ArrowPrimitiveType>(
        &self,
        index: usize,
        convert: impl Fn(Number) -> Outcome<T::Native>,
    ) -> Result<PrimitiveArray<T>> {
        if let Operand::Constant(value) = &self.operands[index]
            && let Ok(constant) = number(value, index).and_then(&convert)
        {
            return Ok(PrimitiveArray::from_value(constant, self.rows()));
        }
        let vector = self.operands[index].vector()?;
        self.fill(None, |row| convert(number(&vector.get(row), index)?))
    }

    /// A column of numbers, which is null in the rows of `nulls` whatever `value` says of them.
    #[inline]
    pub fn fill<T: ArrowPrimitiveType>(
        &self,
        nulls: Option<NullBuffer>,
        mut value: impl FnMut(usize) -> Outcome<T::Native>,
    ) -> Result<PrimitiveArray<T>> {
        let (mut values, mut gaps) = (vec![T::Native::default(); self.rows()], Gaps::new(nulls));
        for (row, slot) in values.iter_mut().enumerate() {
            match value(row) {
                Ok(value) => *slot = value,
                Err(fault) => gaps.add(self, row, fault)?,
            }
        }
        Ok(PrimitiveArray::new(values.into(), gaps.finish()))
    }

    #[inline]
    pub fn give_integers(
        &self,
        nulls: Option<NullBuffer>,
        value: impl FnMut(usize) -> Outcome<i64>,
    ) -> Result<Operand> {
        self.fill::<Int64Type>(nulls, value).map(Operand::of_array)
    }

    /// NaN becomes null with a warning. Infinity stays, as in FME, but it warns too.
    #[inline]
    pub fn give_reals(
        &self,
        nulls: Option<NullBuffer>,
        mut value: impl FnMut(usize) -> Outcome<f64>,
    ) -> Result<Operand> {
        let reals = self.fill::<Float64Type>(nulls.clone(), |row| match value(row)? {
            real if real.is_finite() => Ok(real),
            real if real.is_nan() => Err(Fault::Because("the result is not defined")),
            infinite => {
                if nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row)) {
                    self.scope.warn(row, &[self.name(), " gave infinity"]);
                }
                Ok(infinite)
            }
        });
        reals.map(Operand::of_array)
    }

    /// A column of text. `write` appends one row's, and is not asked for the rows of `nulls`.
    #[inline]
    pub fn give_texts(
        &self,
        nulls: Option<NullBuffer>,
        mut write: impl FnMut(usize, &mut Vec<u8>) -> Outcome,
    ) -> Result<Operand> {
        let (mut texts, mut gaps) = (TextColumn::new(self.rows()), Gaps::new(nulls));
        for row in 0..self.rows() {
            let start = texts.bytes.len();
            if !gaps.is_given(row)
                && let Err(fault) = write(row, &mut texts.bytes)
            {
                texts.bytes.truncate(start);
                gaps.add(self, row, fault)?;
            }
            texts.end_row()?;
        }
        texts.finish(gaps.finish()).map(Operand::of_array)
    }

    #[cold]
    fn report(&self, row: usize, fault: Fault) -> Result<()> {
        const NULL: &str = " gave null where ";
        let name = self.name();
        match fault {
            Fault::Nothing => {}
            Fault::Because(reason) => self.scope.warn(row, &[name, NULL, reason]),
            Fault::Argument(index, complaint) => match &self.invocation.arguments[index].node {
                Node::Attribute(path) => self.scope.warn(row, &[name, NULL, "\"", path.as_str(), "\" ", complaint]),
                _ => self.scope.warn(row, &[name, NULL, "an operand ", complaint]),
            },
            Fault::Overflow => self.scope.fail(row, || {
                Error::data(format!(
                    "{name} overflows a 64-bit integer; use @double() on an operand to work with reals"
                ))
            })?,
            Fault::Fatal(error) => self.scope.fail(row, || error)?,
        }
        Ok(())
    }

    /// A usage error at an argument.
    pub fn mistake(&self, index: usize, message: impl std::fmt::Display) -> Error {
        self.invocation.arguments[index].place.error(message)
    }

    pub fn literal(&self, index: usize) -> Option<&Value<'static>> {
        self.invocation.arguments[index].literal()
    }

    /// The meaning of an argument that has to be one of some words.
    pub fn option<T: Copy>(&self, index: usize, choices: &[(&str, T)]) -> Result<T> {
        let given = self.literal(index).map(as_text).unwrap_or_default();
        let choice = choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(given.trim()));
        choice.map(|(_, meaning)| *meaning).ok_or_else(|| {
            let words = Vec::from_iter(choices.iter().map(|(word, _)| *word)).join(", ");
            self.mistake(index, format!("{} needs one of these words here: {words}", self.name()))
        })
    }

    pub fn flag(&self, index: usize) -> Result<bool> {
        let truth = self.literal(index).and_then(|value| as_truth(&as_text(value).trim().into()));
        truth.ok_or_else(|| self.mistake(index, format!("{} needs TRUE or FALSE here", self.name())))
    }

    /// An argument in compiled form. A literal is compiled once and kept in `store`.
    pub fn compiled<T: Clone, F: Fn(&str) -> Result<T, String>>(
        &self,
        index: usize,
        store: &OnceLock<T>,
        compile: F,
    ) -> Result<Compiled<T, F>> {
        let texts = self.texts(index)?;
        if self.literal(index).is_some() && store.get().is_none() {
            let compiled = compile(texts.get(0)).map_err(|message| self.mistake(index, message))?;
            store.get_or_init(|| compiled);
        }
        Ok(Compiled::new(texts, store.get().cloned(), compile))
    }
}

/// A pattern or a format for each row, which is compiled again only where its text changes.
pub struct Compiled<T, F> {
    texts: Texts,
    latest: Option<(usize, T)>,
    compile: F,
}

impl<T, F: Fn(&str) -> Result<T, String>> Compiled<T, F> {
    /// `known` is the compiled form of a constant.
    pub fn new(texts: Texts, known: Option<T>, compile: F) -> Self {
        Self { texts, latest: known.map(|known| (0, known)), compile }
    }

    #[inline]
    pub fn get(&mut self, row: usize) -> Outcome<&T> {
        let is_constant = matches!(self.texts, Texts::Constant(_));
        if self.latest.as_ref().is_none_or(|(from, _)| !is_constant && self.texts.get(*from) != self.texts.get(row)) {
            let compiled = (self.compile)(self.texts.get(row)).map_err(|message| Fault::Fatal(Error::data(message)))?;
            self.latest = Some((row, compiled));
        }
        self.latest.as_ref().map(|(_, compiled)| compiled).ok_or(Fault::Nothing)
    }
}

/// The null rows of a result: those that were given, and those of faults.
struct Gaps {
    given: Option<NullBuffer>,
    sound: Option<BooleanBufferBuilder>,
}

impl Gaps {
    fn new(given: Option<NullBuffer>) -> Self {
        Self { given, sound: None }
    }

    #[inline]
    fn is_given(&self, row: usize) -> bool {
        self.given.as_ref().is_some_and(|given| given.is_null(row))
    }

    #[cold]
    fn add(&mut self, call: &Call<'_>, row: usize, fault: Fault) -> Result<()> {
        if self.is_given(row) {
            return Ok(());
        }
        let sound = self.sound.get_or_insert_with(|| {
            let mut all = BooleanBufferBuilder::new(call.rows());
            all.append_n(call.rows(), true);
            all
        });
        sound.set_bit(row, false);
        call.report(row, fault)
    }

    fn finish(self) -> Option<NullBuffer> {
        NullBuffer::union(self.given.as_ref(), self.sound.map(|mut sound| sound.finish().into()).as_ref())
    }
}

/// The rows in which any of the arrays is null.
pub fn nulls_of(arrays: &[&dyn Array]) -> Option<NullBuffer> {
    arrays.iter().fold(None, |nulls, array| NullBuffer::union(nulls.as_ref(), array.nulls()))
}

pub fn no_value(index: usize) -> Fault {
    Fault::Argument(index, "has no value")
}

#[inline]
pub fn number(value: &Value<'_>, index: usize) -> Outcome<Number> {
    Number::of(value)
        .ok_or_else(|| if is_blank(value) { no_value(index) } else { Fault::Argument(index, "is not a number") })
}

#[inline]
pub fn whole(number: Number, index: usize) -> Outcome<i64> {
    match number {
        Number::Integer(integer) => integer.try_into().or(Err(Fault::Overflow)),
        Number::Real(real) if let Some(integer) = real_as_integer(real) => Ok(integer),
        _ if number.real().fract() != 0.0 => Err(Fault::Argument(index, "is not a whole number")),
        _ => number.truncated().and_then(|integer| integer.try_into().ok()).ok_or(Fault::Overflow),
    }
}
