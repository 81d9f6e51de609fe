//! The statistics that can be kept up value by value.

use geoferry_data::Value;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Number;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Statistic {
    Min,
    Max,
    /// The maximum less the minimum.
    Range,
    Sum,
    Mean,
    /// The standard deviation of a sample, which needs two numbers.
    Stdev,
    /// The standard deviation of a population.
    StdevP,
    /// The middle number, or the mean of the two in the middle.
    Median,
    /// The most frequent value, and of several the lowest.
    Mode,
    /// A list with each `value` and its `count`, in ascending order.
    Histogram,
    /// The number of features.
    TotalCount,
    /// The number of values that are numbers.
    NumericCount,
    /// The number of values that are not missing, null or empty.
    ValueCount,
}

impl Statistic {
    /// Whether it is beyond a [`Tally`].
    pub fn needs_all_values(self) -> bool {
        matches!(self, Self::Median | Self::Mode | Self::Histogram)
    }

    pub fn needs_numbers(self) -> bool {
        !matches!(self, Self::Mode | Self::Histogram | Self::TotalCount | Self::NumericCount | Self::ValueCount)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Min => "min",
            Self::Max => "max",
            Self::Range => "range",
            Self::Sum => "sum",
            Self::Mean => "mean",
            Self::Stdev => "stdev",
            Self::StdevP => "stdev_p",
            Self::Median => "median",
            Self::Mode => "mode",
            Self::Histogram => "histogram",
            Self::TotalCount => "total_count",
            Self::NumericCount => "numeric_count",
            Self::ValueCount => "value_count",
        }
    }
}

/// Statistics in constant memory. They are exact for as long as all numbers are integers of 64 bits.
#[derive(Clone, Debug)]
pub struct Tally {
    total_count: u64,
    value_count: u64,
    numeric_count: u64,
    integer_count: u64,
    integer_sum: i128,
    integer_bounds: (i64, i64),
    real_sum: Sum,
    real_bounds: (f64, f64),
    /// Deviations are from the first number, which keeps their squares small enough to be subtracted.
    first: f64,
    deviations: f64,
    squares: f64,
}

/// A sum of reals that keeps what each addition rounds away.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Sum {
    rounded: f64,
    lost: f64,
}

impl Sum {
    #[inline]
    pub fn add(&mut self, real: f64) {
        let sum = self.rounded + real;
        let taken = sum - self.rounded;
        self.lost += (self.rounded - (sum - taken)) + (real - taken);
        self.rounded = sum;
    }

    pub fn get(self) -> f64 {
        if self.rounded.is_finite() { self.rounded + self.lost } else { self.rounded }
    }
}

impl Default for Tally {
    fn default() -> Self {
        Self {
            total_count: 0,
            value_count: 0,
            numeric_count: 0,
            integer_count: 0,
            integer_sum: 0,
            integer_bounds: (i64::MAX, i64::MIN),
            real_sum: Sum::default(),
            real_bounds: (f64::INFINITY, f64::NEG_INFINITY),
            first: 0.0,
            deviations: 0.0,
            squares: 0.0,
        }
    }
}

/// Whether it is other than missing, null or empty.
#[inline]
pub fn has_value(value: &Value<'_>) -> bool {
    value.is_present() && !matches!(value, Value::Text(text) if text.is_empty())
}

impl Tally {
    #[inline(always)]
    pub fn add(&mut self, value: &Value<'_>) {
        self.total_count += 1;
        self.value_count += u64::from(has_value(value));
        let Some(number) = Number::of(value) else { return };
        let real = number.to_real();
        if let Some(integer) = number.to_integer() {
            self.integer_count += 1;
            self.integer_sum += i128::from(integer);
            self.integer_bounds = (self.integer_bounds.0.min(integer), self.integer_bounds.1.max(integer));
        } else {
            self.real_sum.add(real);
        }
        self.real_bounds = (self.real_bounds.0.min(real), self.real_bounds.1.max(real));
        if self.numeric_count == 0 {
            self.first = real;
        }
        self.numeric_count += 1;
        self.deviations += real - self.first;
        self.squares += (real - self.first) * (real - self.first);
    }

    pub fn total_count(&self) -> u64 {
        self.total_count
    }

    pub fn numeric_count(&self) -> u64 {
        self.numeric_count
    }

    /// Null where there are too few numbers, and for the statistics that need all the values.
    pub fn get(&self, statistic: Statistic) -> Value<'static> {
        let (count, is_exact) = (self.numeric_count as f64, self.integer_count == self.numeric_count);
        let whole = |units: i128| i64::try_from(units).map_or(Value::Decimal { units, scale: 0 }, Value::Integer);
        let either = |exact: i128, real: f64| if is_exact { whole(exact) } else { Value::Real(real) };
        let (low, high) = (i128::from(self.integer_bounds.0), i128::from(self.integer_bounds.1));
        let mut sum = self.real_sum;
        sum.add(self.integer_sum as f64);
        let spread = (self.squares - self.deviations * self.deviations / count).clamp(0.0, f64::INFINITY);
        match statistic {
            Statistic::TotalCount => whole(self.total_count.into()),
            Statistic::ValueCount => whole(self.value_count.into()),
            Statistic::NumericCount => whole(self.numeric_count.into()),
            _ if self.numeric_count == 0 => Value::Null,
            Statistic::Min => either(low, self.real_bounds.0),
            Statistic::Max => either(high, self.real_bounds.1),
            Statistic::Range => either(high - low, self.real_bounds.1 - self.real_bounds.0),
            Statistic::Sum => either(self.integer_sum, sum.get()),
            Statistic::Mean => Value::Real(sum.get() / count),
            Statistic::Stdev if self.numeric_count > 1 => Value::Real((spread / (count - 1.0)).sqrt()),
            Statistic::StdevP => Value::Real((spread / count).sqrt()),
            Statistic::Stdev | Statistic::Median | Statistic::Mode | Statistic::Histogram => Value::Null,
        }
    }
}
