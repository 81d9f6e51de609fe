//! Dates and times, in the units of their columns, and their ISO 8601 text.

use crate::number::write_integer;

const SECONDS_A_DAY: i64 = 86_400;
const NANOS_A_SECOND: i64 = 1_000_000_000;
/// The calendar repeats after 400 years of so many days.
const CYCLE_DAYS: i32 = 146_097;
/// From 0000-03-01.
const DAYS_BEFORE_1970: i32 = 719_468;
const MOST_YEARS: u32 = 262_142;
/// Enough to make every year positive.
const CYCLES_BEFORE: i32 = 700;

/// A day of the proleptic Gregorian calendar, counted from 1970-01-01.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Date(pub i32);

/// A time of day, in nanoseconds from midnight.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(pub i64);

/// What a clock showed and, if known, how many minutes it was ahead of UTC.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DateTime {
    pub date: Date,
    pub time: Time,
    pub offset_minutes: Option<i16>,
}

#[inline]
fn digits(text: &[u8]) -> Option<u32> {
    text.iter().try_fold(0, |number, byte| byte.is_ascii_digit().then(|| number * 10 + u32::from(byte - b'0')))
}

#[inline]
fn two_digits(number: u32) -> [u8; 2] {
    [b'0' + (number / 10 % 10) as u8, b'0' + (number % 10) as u8]
}

impl Date {
    /// The calendar's arithmetic is written out, because chrono's cannot be inlined and showed in every profile.
    #[inline(always)]
    pub fn new(year: i32, month: u32, day: u32) -> Option<Self> {
        let is_leap = || year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
        let length = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31].get(month.wrapping_sub(1) as usize)?;
        if year.unsigned_abs() > MOST_YEARS || day == 0 || (day > *length && !(month == 2 && day == 29 && is_leap())) {
            return None;
        }
        // Years begin in March, so that the leap day is their last.
        let is_early = u32::from(month < 3);
        let (years, months) = ((year + 400 * CYCLES_BEFORE) as u32 - is_early, month + 12 * is_early - 3);
        let days = years * 365 + years / 4 - years / 100 + years / 400 + (153 * months + 2) / 5 + day - 1;
        Some(Self(days as i32 - CYCLE_DAYS * CYCLES_BEFORE - DAYS_BEFORE_1970))
    }

    #[inline]
    pub fn year_month_day(self) -> (i32, u32, u32) {
        let days = i64::from(self.0) + i64::from(DAYS_BEFORE_1970);
        let (cycles, day) = (days.div_euclid(CYCLE_DAYS.into()) as i32, days.rem_euclid(CYCLE_DAYS.into()) as u32);
        let years = (day - day / 1460 + day / 36_524 - day / 146_096) / 365;
        let day = day - (365 * years + years / 4 - years / 100);
        let months = (5 * day + 2) / 153;
        let is_early = u32::from(months >= 10);
        (cycles * 400 + (years + is_early) as i32, months + 3 - 12 * is_early, day - (153 * months + 2) / 5 + 1)
    }

    /// Whether it lies in the years 0 to 9999, the only ones that ISO 8601 writes without a prior agreement.
    ///
    /// ```
    /// # use geoferry_data::Date;
    /// let (first, last) = (Date::new(0, 1, 1).unwrap(), Date::new(9999, 12, 31).unwrap());
    /// let days = [Date(first.0 - 1), first, last, Date(last.0 + 1)];
    /// assert_eq!(days.map(Date::has_four_digit_year), [false, true, true, false]);
    /// ```
    #[inline]
    pub fn has_four_digit_year(self) -> bool {
        (-719_528..=2_932_896).contains(&self.0)
    }

    /// Reads `YYYY-MM-DD`, if that day exists.
    #[inline(always)]
    pub fn parse(text: &[u8]) -> Option<Self> {
        let [_, _, _, _, b'-', _, _, b'-', _, _] = text else { return None };
        Self::new(digits(&text[..4])? as i32, digits(&text[5..7])?, digits(&text[8..])?)
    }

    #[inline]
    pub fn write(self, out: &mut Vec<u8>) {
        let (year, month, day) = self.year_month_day();
        if (0..=9999).contains(&year) {
            out.extend_from_slice([two_digits(year as u32 / 100), two_digits(year as u32)].as_flattened());
        } else {
            out.extend_from_slice(format!("{year:+05}").as_bytes());
        }
        let ([m1, m2], [d1, d2]) = (two_digits(month), two_digits(day));
        out.extend_from_slice(&[b'-', m1, m2, b'-', d1, d2]);
    }
}

impl Time {
    #[inline]
    pub fn new(hour: u32, minute: u32, second: u32, nanosecond: u32) -> Option<Self> {
        let exists = hour < 24 && minute < 60 && second < 60 && i64::from(nanosecond) < NANOS_A_SECOND;
        exists.then(|| Self(i64::from(hour * 3600 + minute * 60 + second) * NANOS_A_SECOND + i64::from(nanosecond)))
    }

    #[inline]
    pub fn hour_minute_second(self) -> (u32, u32, u32) {
        let seconds = (self.0 / NANOS_A_SECOND) as u32;
        (seconds / 3600, seconds / 60 % 60, seconds % 60)
    }

    #[inline]
    pub fn nanosecond(self) -> u32 {
        self.0.rem_euclid(NANOS_A_SECOND) as u32
    }

    /// Reads `hh:mm:ss` with up to nine decimals.
    pub fn parse(text: &[u8]) -> Option<Self> {
        let [_, _, b':', _, _, b':', _, _, fraction @ ..] = text else { return None };
        let nanosecond = match fraction {
            [] => 0,
            [b'.', places @ ..] if (1..=9).contains(&places.len()) => {
                digits(places)? * 10u32.pow(9 - places.len() as u32)
            }
            _ => return None,
        };
        Self::new(digits(&text[..2])?, digits(&text[3..5])?, digits(&text[6..8])?, nanosecond)
    }

    /// Appends `hh:mm:ss`, with as many of three, six or nine decimals as it needs.
    pub fn write(self, out: &mut Vec<u8>) {
        let (hour, minute, second) = self.hour_minute_second();
        let ([h1, h2], [m1, m2], [s1, s2]) = (two_digits(hour), two_digits(minute), two_digits(second));
        out.extend_from_slice(&[h1, h2, b':', m1, m2, b':', s1, s2]);
        if self.nanosecond() != 0 {
            // The added 1 holds the place of the point, and keeps the leading zeros.
            let point = out.len();
            write_integer(NANOS_A_SECOND as u32 + self.nanosecond(), out);
            out[point] = b'.';
            while out.ends_with(b"000") {
                out.truncate(out.len() - 3);
            }
        }
    }
}

impl DateTime {
    /// Reads a date, `T` or a blank, `hh:mm[:ss[.f]]`, and perhaps `Z`, `+hh`, `+hhmm` or `+hh:mm`.
    pub fn parse(text: &[u8]) -> Option<Self> {
        let (date, [b'T' | b' ', rest @ ..]) = text.split_at_checked(10)? else { return None };
        let date = Date::parse(date)?;
        let (clock, zone) = rest.split_at(rest.iter().position(|byte| b"Z+-".contains(byte)).unwrap_or(rest.len()));
        let time = match clock {
            [_, _, b':', _, _] => Time::new(digits(&clock[..2])?, digits(&clock[3..])?, 0, 0)?,
            _ => Time::parse(clock)?,
        };
        let offset_minutes = if zone.is_empty() { None } else { Some(parse_offset(zone)?) };
        Some(Self { date, time, offset_minutes })
    }

    pub fn write(self, out: &mut Vec<u8>) {
        self.date.write(out);
        out.push(b'T');
        self.time.write(out);
        if let Some(minutes) = self.offset_minutes {
            write_offset(minutes, out);
        }
    }

    /// Nanoseconds from 1970-01-01T00:00:00Z. A time of no known zone counts as UTC.
    #[inline]
    pub fn instant(self) -> i128 {
        let seconds = i64::from(self.date.0) * SECONDS_A_DAY - i64::from(self.offset_minutes.unwrap_or(0)) * 60;
        i128::from(seconds) * i128::from(NANOS_A_SECOND) + i128::from(self.time.0)
    }

    /// The reading of a clock with the given offset, `ticks` after 1970-01-01T00:00:00Z.
    #[inline]
    pub fn from_ticks(ticks: i64, ticks_a_second: i64, offset_minutes: Option<i16>) -> Self {
        let seconds = ticks.div_euclid(ticks_a_second).saturating_add(i64::from(offset_minutes.unwrap_or(0)) * 60);
        let nanos = ticks.rem_euclid(ticks_a_second) * (NANOS_A_SECOND / ticks_a_second);
        let time = Time(seconds.rem_euclid(SECONDS_A_DAY) * NANOS_A_SECOND + nanos);
        Self { date: Date(seconds.div_euclid(SECONDS_A_DAY) as i32), time, offset_minutes }
    }
}

fn parse_offset(zone: &[u8]) -> Option<i16> {
    let (sign, hours, minutes) = match zone {
        b"Z" => return Some(0),
        [sign @ (b'+' | b'-'), _, _] => (sign, &zone[1..], &zone[..0]),
        [sign @ (b'+' | b'-'), _, _, _, _] => (sign, &zone[1..3], &zone[3..]),
        [sign @ (b'+' | b'-'), _, _, b':', _, _] => (sign, &zone[1..3], &zone[4..]),
        _ => return None,
    };
    let (hours, minutes) = (digits(hours)?, digits(minutes)?);
    (hours < 24 && minutes < 60).then(|| (hours * 60 + minutes) as i16 * if *sign == b'-' { -1 } else { 1 })
}

pub(crate) fn write_offset(minutes: i16, out: &mut Vec<u8>) {
    if minutes == 0 {
        return out.push(b'Z');
    }
    let size = u32::from(minutes.unsigned_abs());
    let ([h1, h2], [m1, m2]) = (two_digits(size / 60), two_digits(size % 60));
    out.extend_from_slice(&[if minutes < 0 { b'-' } else { b'+' }, h1, h2, b':', m1, m2]);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn timestamps_come_back_in_one_spelling() {
        let cases = [
            ("2024-02-29T23:59:59Z", "2024-02-29T23:59:59Z"),
            ("2024-02-29 08:05", "2024-02-29T08:05:00"),
            ("0001-01-01T00:00:00.5+0530", "0001-01-01T00:00:00.500+05:30"),
            ("1969-12-31T23:59:59.000001-03", "1969-12-31T23:59:59.000001-03:00"),
        ];
        for (text, expected) in cases {
            let parsed = DateTime::parse(text.as_bytes()).unwrap();
            let micros = (parsed.instant() / 1000) as i64;
            let mut out = Vec::new();
            DateTime::from_ticks(micros, 1_000_000, parsed.offset_minutes).write(&mut out);
            assert_eq!(str::from_utf8(&out).unwrap(), expected);
        }
    }

    #[test]
    fn days_and_times_that_do_not_exist_are_refused() {
        for text in [
            "2023-02-29T00:00:00",
            "2024-01-01T24:00:00",
            "2024-01-01T10:00:00+25:00",
            "2024-01-01T10:00:00.",
            "2024-01-01",
        ] {
            assert_eq!(DateTime::parse(text.as_bytes()), None, "{text}");
        }
    }
}

#[cfg(test)]
#[test]
fn the_calendar_is_chronos() {
    use chrono::{Datelike, NaiveDate};
    for days in (-900_000..900_000).chain([-90_000_000, 90_000_000]) {
        let date = NaiveDate::from_epoch_days(days).unwrap();
        let (year, month, day) = (date.year(), date.month(), date.day());
        assert_eq!((Date(days).year_month_day(), Date::new(year, month, day)), ((year, month, day), Some(Date(days))));
        assert_eq!(Date::new(year, month, day + 1).is_some(), NaiveDate::from_ymd_opt(year, month, day + 1).is_some());
    }
}
