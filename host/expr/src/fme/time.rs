//! Dates and times in FME's form, `yyyymmddhhmmss.fraction+hh:mm`.

mod format;
mod interval;

use std::io::Write;

use chrono::{FixedOffset, Local, NaiveDate, NaiveDateTime, NaiveTime, TimeZone, Timelike};
use geoferry_data::{Date, DateTime, Time, Value};

pub use self::format::{DateFormat, Purpose};
pub use self::interval::{Interval, Unit};

pub const NANOS_A_SECOND: i128 = 1_000_000_000;
const NANOS_A_DAY: i128 = 86_400 * NANOS_A_SECOND;

/// A date, a time of day or both.
#[derive(Clone, Copy, Debug)]
pub struct Moment {
    pub date: Option<Date>,
    pub time: Option<Time>,
    /// Minutes east of UTC.
    pub offset: Option<i16>,
}

impl Moment {
    #[inline]
    pub fn of_typed(value: &Value<'_>) -> Option<Self> {
        match *value {
            Value::Date(date) => Some(Self { date: Some(date), time: None, offset: None }),
            Value::Time(time) => Some(Self { date: None, time: Some(time), offset: None }),
            Value::DateTime(when) => {
                Some(Self { date: Some(when.date), time: Some(when.time), offset: when.offset_minutes })
            }
            _ => None,
        }
    }

    /// Text counts in FME's form and in ISO 8601, and so does a number with the digits of a date.
    pub fn of(value: &Value<'_>) -> Option<Self> {
        match value {
            Value::Text(text) => Self::parse(text.trim()),
            Value::Integer(_) | Value::Unsigned(_) | Value::Real(_) | Value::Decimal { .. } => {
                Self::parse(&super::as_text(value))
            }
            _ => Self::of_typed(value),
        }
    }

    pub fn parse(text: &str) -> Option<Self> {
        let bytes = text.as_bytes();
        let (date, clock) = match bytes.iter().take_while(|byte| byte.is_ascii_digit()).count() {
            4 => (Some(Date::parse(bytes.get(..10)?)?), &bytes[10..]),
            8 | 14 => (
                Some(Date::new(text[..4].parse().ok()?, text[4..6].parse().ok()?, text[6..8].parse().ok()?)?),
                &bytes[8..],
            ),
            _ => (None, bytes),
        };
        if date.is_some_and(|date| !is_supported(date)) {
            return None;
        }
        let when = match clock {
            [] => {
                return date.map(|_| Self { date, time: None, offset: None });
            }
            [b'T' | b' ', clock @ ..] | clock => match *clock {
                [_, _, b':', ..] => on_any_day(clock, &[])?,
                [h1, h2, m1, m2, s1, s2, ref rest @ ..] => on_any_day(&[h1, h2, b':', m1, m2, b':', s1, s2], rest)?,
                _ => return None,
            },
        };
        Some(Self { date, time: Some(when.time), offset: when.offset_minutes })
    }

    pub fn write(self, out: &mut Vec<u8>) {
        let mut write = |text: std::fmt::Arguments<'_>| out.write_fmt(text).expect("writing to a Vec cannot fail");
        if let Some((year, month, day)) = self.date.map(Date::year_month_day) {
            write(format_args!("{year:04}{month:02}{day:02}"));
        }
        if let Some(time) = self.time {
            let (hour, minute, second) = time.hour_minute_second();
            write(format_args!("{hour:02}{minute:02}{second:02}{}", Fraction(time.nanosecond())));
        }
        if let Some(minutes) = self.offset {
            write(format_args!(
                "{}{:02}:{:02}",
                if minutes < 0 { '-' } else { '+' },
                minutes.abs() / 60,
                minutes.abs() % 60
            ));
        }
    }

    /// The typed value. A time of day with an offset has none.
    pub fn value(self) -> Option<Value<'static>> {
        match (self.date, self.time) {
            (Some(date), None | Some(Time(0))) if self.offset.is_none() => Some(Value::Date(date)),
            (None, Some(time)) if self.offset.is_none() => Some(Value::Time(time)),
            _ => self.date_time().map(Value::DateTime),
        }
    }

    /// A date alone is its midnight.
    pub fn date_time(self) -> Option<DateTime> {
        Some(DateTime { date: self.date?, time: self.time.unwrap_or(Time(0)), offset_minutes: self.offset })
    }

    /// Nanoseconds from 1970-01-01T00:00:00Z, on which day a time alone is taken to be.
    pub fn instant(self) -> i128 {
        DateTime { date: self.date.unwrap_or(Date(0)), time: self.time.unwrap_or(Time(0)), offset_minutes: self.offset }
            .instant()
    }

    /// So many nanoseconds later. A date stays one if they are whole days, and a time of day wraps round.
    fn later(self, nanos: i128) -> Option<Self> {
        let nanos = nanos.checked_add(self.time.map_or(0, |time| time.0.into()))?;
        let (days, time) = (nanos.div_euclid(NANOS_A_DAY), Time(nanos.rem_euclid(NANOS_A_DAY) as i64));
        let date = match self.date {
            Some(date) => {
                Some(i32::try_from(days + i128::from(date.0)).ok().map(Date).filter(|date| is_supported(*date))?)
            }
            None => None,
        };
        Some(Self { date, time: (self.time.is_some() || time.0 != 0).then_some(time), ..self })
    }

    /// The same instant on another clock. One of no known zone is taken to be on that clock.
    pub fn at_offset(self, offset: i16) -> Option<Self> {
        let minutes = i128::from(offset - self.offset.unwrap_or(offset));
        Self { time: self.time.or(Some(Time(0))), offset: Some(offset), ..self }.later(minutes * 60 * NANOS_A_SECOND)
    }

    /// The offset of this machine's zone at the time.
    pub fn local_offset(self) -> Option<i16> {
        let offset = match self.offset {
            Some(_) => Local.offset_from_utc_datetime(&self.at_offset(0)?.naive()?),
            None => Local.offset_from_local_datetime(&self.naive()?).earliest()?,
        };
        Some(minutes_of(offset))
    }

    pub fn of_chrono(when: chrono::DateTime<FixedOffset>) -> Self {
        let date = Some(Date(when.date_naive().to_epoch_days()));
        Self { date, time: time_of(when.time()), offset: Some(minutes_of(*when.offset())) }
    }

    fn naive(self) -> Option<NaiveDateTime> {
        Some(NaiveDate::from_epoch_days(self.date?.0)?.and_time(self.naive_time()?))
    }

    fn naive_time(self) -> Option<NaiveTime> {
        let time = self.time.unwrap_or(Time(0));
        let (hour, minute, second) = time.hour_minute_second();
        NaiveTime::from_hms_nano_opt(hour, minute, second, time.nanosecond())
    }
}

fn time_of(time: NaiveTime) -> Option<Time> {
    Time::new(time.hour(), time.minute(), time.second(), time.nanosecond())
}

fn minutes_of(offset: FixedOffset) -> i16 {
    (offset.local_minus_utc() / 60) as i16
}

fn is_supported(date: Date) -> bool {
    (1..=9999).contains(&date.year_month_day().0)
}

/// Reads `+hh`, `+hhmm` or `+hh:mm`.
pub fn parse_offset(text: &str) -> Option<i16> {
    on_any_day(b"00:00:00", text.as_bytes())?.offset_minutes
}

/// Reads a clock in ISO 8601, which is given in two pieces.
fn on_any_day(clock: &[u8], rest: &[u8]) -> Option<DateTime> {
    let mut buffer = [b' '; 48];
    let mut unfilled = &mut buffer[..];
    [b"1970-01-01T", clock, rest].into_iter().try_for_each(|piece| unfilled.write_all(piece)).ok()?;
    DateTime::parse(buffer.trim_ascii_end())
}

/// Nanoseconds as a point and the decimals that they need, or as nothing.
struct Fraction(u32);

impl std::fmt::Display for Fraction {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.0 == 0 {
            return Ok(());
        }
        let (mut digits, mut places) = (self.0, 9);
        while digits % 10 == 0 {
            (digits, places) = (digits / 10, places - 1);
        }
        write!(f, ".{digits:0places$}")
    }
}
