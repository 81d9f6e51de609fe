//! What a column's values say about its type.
//!
//! Each value is read in two spellings, one with a decimal point and the month first, and one with a decimal comma and
//! the day first. A spelling in which every value can be read is a candidate. A setting makes both spellings agree.

use std::mem::ManuallyDrop;

use geoferry_plugin::number::{parse_integer, parse_real};
use geoferry_plugin::{Date, TypeGuess, Value};

use crate::dates::{self, DateOrder};
use crate::numbers::{self, Grouping};
use crate::options::Options;
use crate::settings::Decimal;

/// With more values than this that are plainly text, a column is not worth looking at, nor a warning.
const FEW_STRAYS: u64 = 10;

const EXAMPLE_CHARACTERS: usize = 40;

/// A way to write numbers and dates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spelling {
    pub decimal: Decimal,
    order: DateOrder,
    has_chosen_order: bool,
    is_plain: bool,
}

impl Spelling {
    pub fn candidates(options: &Options) -> [Self; 2] {
        [(Decimal::Point, DateOrder::Month), (Decimal::Comma, DateOrder::Day)].map(|(decimal, order)| Self {
            decimal: options.decimal.unwrap_or(decimal),
            order: options.date_order.unwrap_or(order),
            has_chosen_order: options.date_order.is_some(),
            is_plain: options.is_plain,
        })
    }

    /// What trimmed text means, unless it is only text.
    #[inline]
    pub fn read(self, text: &[u8]) -> Option<(Value<'static>, Grouping)> {
        let other = || {
            let truth = [(true, "true"), (false, "false")].into_iter();
            (Date::parse(text).map(Value::Date))
                .or_else(|| {
                    let is_iso = matches!(text, [_, _, _, _, b'-', ..] | [_, _, b':', _, _, b':', ..]);
                    (is_iso || !self.is_plain).then(|| dates::read(text, self.order, self.has_chosen_order))?
                })
                .or_else(|| numbers::non_finite(text).map(Value::Real))
                .or_else(|| {
                    let mut spelled = truth.filter(|(_, word)| text.eq_ignore_ascii_case(word.as_bytes()));
                    spelled.next().map(|(truth, _)| Value::Boolean(truth))
                })
        };
        let number = numbers::read(text, self.decimal);
        number
            .filter(|(_, grouping)| !self.is_plain || *grouping == Grouping::None)
            .or_else(|| Some((other()?, Grouping::None)))
    }
}

/// A value to show in a message.
#[derive(Clone, Debug)]
pub struct Example {
    pub offset: u64,
    pub text: String,
}

impl Example {
    #[cold]
    pub fn new(offset: u64, text: &[u8]) -> Self {
        let start = String::from_utf8_lossy(&text[..text.len().min(4 * EXAMPLE_CHARACTERS)]);
        Self { offset, text: start.chars().take(EXAMPLE_CHARACTERS).collect() }
    }
}

/// The values as one spelling reads them.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    pub guess: TypeGuess,
    pub has_doubtful_groups: bool,
    pub has_certain_groups: bool,
    /// The first value that this spelling cannot read.
    pub misfit: Option<Example>,
}

/// All that is known of one column. Parts of a file are examined apart, and merged in order.
#[derive(Clone, Debug, Default)]
pub struct Evidence {
    pub readings: [Reading; 2],
    /// The number of values that some spelling reads, not counting `NaN` and `inf`.
    pub typed: u64,
    /// The number of values that no spelling reads.
    pub strays: u64,
    /// The first value that the spellings read differently, or that has doubtful groups.
    pub doubtful: Option<Example>,
    pub has_values: bool,
    /// The file says that the column is text, whatever its values look like.
    pub is_declared_text: bool,
}

impl Evidence {
    /// Once it is, nothing else here is complete.
    #[inline]
    pub fn is_plainly_text(&self) -> bool {
        self.strays > FEW_STRAYS
    }

    #[inline(always)]
    pub fn observe(&mut self, text: &[u8], offset: u64, spellings: &[Spelling; 2]) {
        if self.is_plainly_text() || text.is_empty() {
            return;
        }
        if self.takes_plain_reals(spellings)
            && let Some(real) = numbers::short_real(text).or_else(|| long_real(text))
        {
            observe(&mut self.readings[..1], Value::Real(real));
        } else if let Some(integer) = parse_integer(text) {
            observe(&mut self.readings, Value::Integer(integer));
        } else if let Some(date) = Date::parse(text) {
            observe(&mut self.readings, Value::Date(date));
        } else {
            return self.observe_any(text.trim_ascii(), offset, spellings);
        }
        self.typed += 1;
        self.has_values = true;
    }

    /// Once the second spelling is out, a real such as `12.5` needs only the first.
    #[inline]
    pub fn takes_plain_reals(&self, spellings: &[Spelling; 2]) -> bool {
        self.readings[1].misfit.is_some() && spellings[0].decimal == Decimal::Point
    }

    /// Takes in so many of those.
    pub fn observe_plain_reals(&mut self, count: u64) {
        if count > 0 {
            observe(&mut self.readings[..1], Value::Real(0.5));
            (self.typed, self.has_values) = (self.typed + count, true);
        }
    }

    /// Takes in `count` values like this one, which the file stores with their type.
    #[inline]
    pub fn observe_stored(&mut self, value: Value<'static>, count: u64) {
        observe(&mut self.readings, value);
        self.typed += count;
        self.has_values = true;
    }

    fn observe_any(&mut self, text: &[u8], offset: u64, spellings: &[Spelling; 2]) {
        if text.is_empty() {
            return;
        }
        self.has_values = true;
        let values = spellings.map(|spelling| spelling.read(text));
        for (reading, value) in self.readings.iter_mut().zip(&values) {
            let Some((value, grouping)) = value else {
                reading.misfit.get_or_insert_with(|| Example::new(offset, text));
                continue;
            };
            reading.guess.observe(value);
            reading.has_doubtful_groups |= *grouping == Grouping::Doubtful;
            reading.has_certain_groups |= *grouping == Grouping::Certain;
        }
        let is_doubtful = match &values {
            _ if numbers::non_finite(text).is_some() => return,
            [None, None] => return self.strays += 1,
            [Some(first), Some(second)] => first != second,
            [Some((_, grouping)), None] | [None, Some((_, grouping))] => *grouping == Grouping::Doubtful,
        };
        self.typed += 1;
        if is_doubtful {
            self.doubtful.get_or_insert_with(|| Example::new(offset, text));
        }
    }

    pub fn merge(&mut self, later: Self) {
        for (reading, later) in self.readings.iter_mut().zip(later.readings) {
            reading.guess.merge(&later.guess);
            reading.has_doubtful_groups |= later.has_doubtful_groups;
            reading.has_certain_groups |= later.has_certain_groups;
            reading.misfit = reading.misfit.take().or(later.misfit);
        }
        self.typed += later.typed;
        self.strays += later.strays;
        self.doubtful = self.doubtful.take().or(later.doubtful);
        self.has_values |= later.has_values;
    }
}

#[inline(always)]
fn observe(readings: &mut [Reading], value: Value<'static>) {
    // These values own nothing, and dropping one is a call that shows in a profile.
    let value = ManuallyDrop::new(value);
    for reading in readings {
        reading.guess.observe(&value);
    }
}

#[inline]
fn long_real(text: &[u8]) -> Option<f64> {
    text.contains(&b'.').then(|| parse_real(text))?
}
