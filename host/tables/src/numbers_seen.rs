//! Chooses the column type of sums and other results from all the values, so that it is the same in every table.

use arrow_schema::DataType;
use geoferry_data::{ColumnBuilder, Result, Value};

use crate::{Number, Statistic, has_value};

/// What kinds of value an attribute has had.
#[derive(Clone, Debug, Default)]
pub struct NumbersSeen {
    has_reals: bool,
    magnitude: u128,
    others: u64,
}

impl NumbersSeen {
    #[inline(always)]
    pub fn observe(&mut self, value: &Value<'_>) {
        match Number::of(value).map(Number::to_integer) {
            Some(Some(integer)) => self.magnitude += u128::from(integer.unsigned_abs()),
            Some(None) => self.has_reals = true,
            None => self.others += u64::from(has_value(value)),
        }
    }

    /// How many values were no numbers.
    pub fn others(&self) -> u64 {
        self.others
    }

    /// The type of a statistic that is a number.
    pub fn type_of(&self, statistic: Statistic) -> DataType {
        match statistic {
            Statistic::Min | Statistic::Max => self.type_of_one(),
            Statistic::Sum | Statistic::Range => self.type_of_sum(),
            Statistic::TotalCount | Statistic::NumericCount | Statistic::ValueCount => DataType::Int64,
            _ => DataType::Float64,
        }
    }

    fn type_of_one(&self) -> DataType {
        if self.has_reals { DataType::Float64 } else { DataType::Int64 }
    }

    /// The type that holds any sum or difference of them.
    pub fn type_of_sum(&self) -> DataType {
        let may_overflow = !self.has_reals && i64::try_from(self.magnitude).is_err();
        if may_overflow { DataType::Decimal128(38, 0) } else { self.type_of_one() }
    }
}

/// Adds a result to a column of one of those types. An integer among reals becomes the nearest real.
pub fn push_result(column: &mut ColumnBuilder, result: &Value<'_>) -> Result<()> {
    let nearest = || Number::of(result).map(Number::to_real);
    Ok(column.push(result).or_else(|mismatch| column.push_real(nearest().ok_or(mismatch)?))?)
}
