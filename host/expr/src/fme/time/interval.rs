//! Lengths of time, written as ISO 8601's durations.

use std::io::Write;

use chrono::{Months, NaiveDate};
use geoferry_data::Date;
use geoferry_data::number::parse_decimal;

use super::{Fraction, Moment, NANOS_A_DAY, NANOS_A_SECOND};

const NANOS_A_MINUTE: i128 = 60 * NANOS_A_SECOND;
const NANOS_AN_HOUR: i128 = 60 * NANOS_A_MINUTE;

/// Months differ in length, so they are counted apart. The two counts never differ in sign.
#[derive(Clone, Copy)]
pub struct Interval {
    months: i128,
    nanos: i128,
}

#[derive(Clone, Copy)]
pub enum Unit {
    Months(i128),
    Nanos(i128),
}

const DATE_UNITS: [(char, Unit); 4] = [
    ('Y', Unit::Months(12)),
    ('M', Unit::Months(1)),
    ('W', Unit::Nanos(7 * NANOS_A_DAY)),
    ('D', Unit::Nanos(NANOS_A_DAY)),
];
const TIME_UNITS: [(char, Unit); 3] =
    [('H', Unit::Nanos(NANOS_AN_HOUR)), ('M', Unit::Nanos(NANOS_A_MINUTE)), ('S', Unit::Nanos(NANOS_A_SECOND))];

impl Interval {
    pub fn new(months: i128, nanos: i128) -> Option<Self> {
        (months.signum() * nanos.signum() >= 0).then_some(Self { months, nanos })
    }

    /// A count may have a sign of its own, as in `P-1D`, which is what joining texts gives.
    pub fn parse(text: &str) -> Option<Self> {
        let body = text.strip_prefix(['-', '+']).unwrap_or(text).strip_prefix('P').filter(|body| body.len() > 1)?;
        let (days, clock) = body.split_once('T').unwrap_or((body, ""));
        let (mut months, mut nanos) = (0i128, 0i128);
        for (mut rest, units) in [(days, &DATE_UNITS[..]), (clock, &TIME_UNITS[..])] {
            for (letter, unit) in units {
                let Some((count, after)) = rest.split_once(*letter) else { continue };
                let (digits, scale) = parse_decimal(count)?;
                let divisor = 10i128.checked_pow(scale.try_into().ok()?)?;
                match *unit {
                    Unit::Months(size) => {
                        months =
                            months.checked_add(digits.checked_mul(size).filter(|all| all % divisor == 0)? / divisor)?;
                    }
                    Unit::Nanos(size) => nanos = nanos.checked_add(digits.checked_mul(size)? / divisor)?,
                }
                rest = after;
            }
            if !rest.is_empty() {
                return None;
            }
        }
        Self::new(months, nanos).map(|interval| if text.starts_with('-') { interval.negated() } else { interval })
    }

    pub fn negated(self) -> Self {
        Self { months: self.months.saturating_neg(), nanos: self.nanos.saturating_neg() }
    }

    /// Months are added first. A day that the new month lacks becomes its last.
    pub fn after(self, mut moment: Moment) -> Option<Moment> {
        if self.months != 0 {
            let date = NaiveDate::from_epoch_days(moment.date?.0)?;
            let months = Months::new(self.months.unsigned_abs().try_into().ok()?);
            let date = if self.months < 0 { date.checked_sub_months(months) } else { date.checked_add_months(months) };
            moment.date = Some(Date(date?.to_epoch_days()));
        }
        moment.later(self.nanos)
    }

    /// The interval that leads from `start` to `end`, with as many whole months as fit.
    pub fn between(start: Moment, end: Moment) -> Option<Self> {
        let end = start.offset.map_or(Some(end), |offset| end.at_offset(offset))?;
        let month_of = |moment: Moment| {
            moment
                .date
                .map(Date::year_month_day)
                .map_or(0, |(year, month, _)| i128::from(year) * 12 + i128::from(month))
        };
        let with = |months| Self::new(months, end.instant() - Self { months, nanos: 0 }.after(start)?.instant());
        let months = month_of(end) - month_of(start);
        with(months).or_else(|| with(months - months.signum()))
    }

    pub fn write(self, out: &mut Vec<u8>) {
        let (months, nanos) = (self.months.saturating_abs(), self.nanos.saturating_abs());
        let mut write = |text: std::fmt::Arguments<'_>| out.write_fmt(text).expect("writing to a Vec cannot fail");
        write(format_args!("{}P", if self.months < 0 || self.nanos < 0 { "-" } else { "" }));
        let (clock, is_zero) = (nanos % NANOS_A_DAY, months == 0 && nanos == 0);
        let days = [(months / 12, 'Y'), (months % 12, 'M'), (nanos / NANOS_A_DAY, 'D')];
        days.iter().filter(|(count, _)| *count != 0).for_each(|(count, letter)| write(format_args!("{count}{letter}")));
        if clock != 0 || is_zero {
            write(format_args!("T"));
        }
        let hours = [(clock / NANOS_AN_HOUR, 'H'), (clock / NANOS_A_MINUTE % 60, 'M')];
        hours
            .iter()
            .filter(|(count, _)| *count != 0)
            .for_each(|(count, letter)| write(format_args!("{count}{letter}")));
        if clock % NANOS_A_MINUTE != 0 || is_zero {
            write(format_args!("{}{}S", clock / NANOS_A_SECOND % 60, Fraction((clock % NANOS_A_SECOND) as u32)));
        }
    }
}

impl Unit {
    /// How many lie between `start` and `end`. Part of a month is a share of the month in which it falls.
    pub fn count(self, start: Moment, end: Moment) -> Option<f64> {
        match self {
            Self::Nanos(size) => {
                let nanos = end.instant() - start.instant();
                Some((nanos / size) as f64 + (nanos % size) as f64 / size as f64)
            }
            Self::Months(size) => {
                let Interval { months, nanos } = Interval::between(start, end)?;
                let after = |months| Interval { months, nanos: 0 }.after(start).map(Moment::instant);
                let month = (after(months + nanos.signum())? - after(months)?).abs().max(1);
                Some((months as f64 + nanos as f64 / month as f64) / size as f64)
            }
        }
    }
}
