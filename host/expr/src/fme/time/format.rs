//! FME's format flags, most of which are those of `strftime`.

use std::io::Write;

use chrono::format::{DelayedFormat, Fixed, Item, Numeric, Parsed, StrftimeItems, parse_and_remainder};
use chrono::{FixedOffset, NaiveDate};
use geoferry_data::Date;

use super::{Fraction, Moment, NANOS_A_DAY, NANOS_A_SECOND, is_supported, minutes_of, time_of};

/// FME's own flags, and chrono's for writing and for reading them.
const FLAGS: &[(&str, &str, &str)] = &[
    ("%%", "%%", "%%"),
    ("%Ez", "%:z", "%#z"),
    ("%z", "%z", "%#z"),
    ("%ES", "%S%.f", "%S%.f"),
    ("%E0S", "%S", "%S%.f"),
    ("%E3S", "%S%.3f", "%S%.f"),
    ("%E6S", "%S%.6f", "%S%.f"),
    ("%E9S", "%S%.9f", "%S%.f"),
    ("%Es", "%s%.f", "%s%.f"),
    (".%N", "%.9f", "%.f"),
    ("%N", "%9f", "%9f"),
];

/// FME's and ISO's forms as flags, each with the number of digits that it starts with.
const STANDARD_FORMS: &[(usize, &str)] = &[
    (8, "%Y%m%d$"),
    (6, "%H%M%ES$"),
    (14, "%Y%m%d%H%M%ES$"),
    (14, "%Y%m%d%H%M%ES%z$"),
    (4, "%Y-%m-%d$"),
    (2, "%H:%M:%ES$"),
    (4, "%Y-%m-%dT%H:%M:%ES$"),
    (4, "%Y-%m-%dT%H:%M:%ES%z$"),
    (4, "%Y-%m-%d %H:%M:%ES$"),
    (4, "%Y-%m-%d %H:%M:%ES%z$"),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Reading,
    Writing,
}

#[derive(Clone, Debug)]
pub enum DateFormat {
    Fme,
    Iso,
    /// With `is_whole`, text may not go on after the date.
    Flags {
        items: Vec<Item<'static>>,
        is_whole: bool,
    },
}

impl DateFormat {
    pub fn compile(text: &str, purpose: Purpose) -> Result<Self, String> {
        let mut rest = match text.trim() {
            "FME" | "FME|ISO" | "ISO|FME" => return Ok(Self::Fme),
            "ISO" => return Ok(Self::Iso),
            flags => flags,
        };
        let is_whole = purpose == Purpose::Reading && rest.ends_with('$');
        rest = &rest[..rest.len() - usize::from(is_whole)];
        let mut translated = String::new();
        while let Some(first) = rest.chars().next() {
            let plain = &rest[..first.len_utf8()];
            let (own, writing, reading) =
                FLAGS.iter().copied().find(|(own, ..)| rest.starts_with(own)).unwrap_or((plain, plain, plain));
            translated += if purpose == Purpose::Writing { writing } else { reading };
            rest = &rest[own.len()..];
        }
        let items = StrftimeItems::new(&translated).parse_to_owned();
        Ok(Self::Flags {
            items: items.map_err(|_| format!("the date format {text} has a flag that is not supported"))?,
            is_whole,
        })
    }

    /// `None` if the format needs a date and there is only a time. An offset that is not known is left out.
    pub fn write(&self, moment: Moment, out: &mut Vec<u8>) -> Option<()> {
        let items = match self {
            Self::Flags { items, .. } => items,
            Self::Fme => {
                moment.write(out);
                return Some(());
            }
            Self::Iso => {
                moment.date.inspect(|date| date.write(out));
                out.extend(moment.date.and(moment.time).map(|_| b'T'));
                moment.time.inspect(|time| time.write(out));
                Moment { date: None, time: None, ..moment }.write(out);
                return Some(());
            }
        };
        let (date, time) = (moment.date.and_then(|date| NaiveDate::from_epoch_days(date.0)), moment.naive_time());
        let offset = moment.offset.and_then(|minutes| FixedOffset::east_opt(i32::from(minutes) * 60));
        for run in items.split_inclusive(|item| *item == Item::Fixed(Fixed::Nanosecond)) {
            // chrono would write the fraction in groups of three digits.
            let plain = run.strip_suffix(&[Item::Fixed(Fixed::Nanosecond)]);
            let shown = plain.unwrap_or(run).iter().filter(|item| offset.is_some() || !is_offset(item));
            let formatted = match &offset {
                Some(offset) => DelayedFormat::new_with_offset(date, time, offset, shown),
                None => DelayedFormat::new(date, time, shown),
            };
            formatted.write_to(&mut Appender(out)).ok()?;
            write!(out, "{}", Fraction(plain.and(moment.time).map_or(0, |time| time.nanosecond()))).ok()?;
        }
        Some(())
    }

    pub fn read(&self, text: &str) -> Option<Moment> {
        let Self::Flags { items, is_whole } = self else { return Moment::parse(text) };
        let mut parsed = Parsed::new();
        let rest = parse_and_remainder(&mut parsed, text, items.iter()).ok()?;
        // A digit that is left over shows that a number was cut short.
        if rest.starts_with(|next: char| *is_whole || next.is_ascii_digit()) || has_short_year(&parsed, text) {
            return None;
        }
        let moment = if parsed.timestamp().is_some() {
            Moment::of_chrono(parsed.to_datetime().ok()?)
        } else {
            of_fields(parsed)?
        };
        ((moment.date.is_some() || moment.time.is_some()) && moment.date.is_none_or(is_supported)).then_some(moment)
    }

    /// As [`DateFormat::read`], but a day that its month lacks, the hour 24 and the second 60 roll forward.
    pub fn read_repairing(&self, text: &str) -> Option<Moment> {
        self.read(text).or_else(|| match self {
            Self::Flags { items, is_whole } => rolled_forward(items, *is_whole, text),
            _ => {
                let digits = text.bytes().take_while(u8::is_ascii_digit).count();
                let mut forms = STANDARD_FORMS.iter().filter(|(leading, _)| *leading == digits);
                forms.find_map(|(_, form)| Self::compile(form, Purpose::Reading).ok()?.read_repairing(text))
            }
        })
    }
}

/// Reads each field that may overflow as its least value, and adds what it said afterwards.
fn rolled_forward(items: &[Item<'static>], is_whole: bool, whole_text: &str) -> Option<Moment> {
    let (mut parsed, mut excess, mut text) = (Parsed::new(), 0, whole_text);
    for item in items {
        let (least, most, nanos) = match item {
            Item::Numeric(Numeric::Day, _) => (1, 31, NANOS_A_DAY),
            Item::Numeric(Numeric::Hour, _) => (0, 24, 3600 * NANOS_A_SECOND),
            Item::Numeric(Numeric::Second, _) => (0, 60, NANOS_A_SECOND),
            _ => {
                text = parse_and_remainder(&mut parsed, text, [item].into_iter()).ok()?;
                continue;
            }
        };
        let digits;
        text = text.trim_start();
        (digits, text) = text.split_at(text.bytes().take(2).take_while(u8::is_ascii_digit).count());
        excess += (digits.parse::<i128>().ok().filter(|number| (least..=most).contains(number))? - least) * nanos;
        parse_and_remainder(&mut parsed, &least.to_string(), [item].into_iter()).ok()?;
    }
    let is_cut_short =
        text.starts_with(|next: char| is_whole || next.is_ascii_digit()) || has_short_year(&parsed, whole_text);
    of_fields(parsed).filter(|moment| !is_cut_short && (moment.date.is_some() || moment.time.is_some()))?.later(excess)
}

/// chrono lets `%Y` read `24` as the year 24.
fn has_short_year(parsed: &Parsed, text: &str) -> bool {
    parsed.year().is_some_and(|year| year < 100 && !text.contains(&format!("{year:04}")))
}

fn of_fields(mut parsed: Parsed) -> Option<Moment> {
    let has_date = parsed.year().or(parsed.year_mod_100()).or(parsed.isoyear()).is_some()
        || parsed.month().or(parsed.day()).is_some();
    let has_time = parsed.hour_mod_12().or(parsed.minute()).is_some();
    if has_time && parsed.minute().is_none() {
        parsed.set_minute(0).ok()?;
    }
    Some(Moment {
        date: if has_date { Some(Date(parsed.to_naive_date().ok()?.to_epoch_days())) } else { None },
        time: if has_time { Some(time_of(parsed.to_naive_time().ok()?)?) } else { None },
        offset: parsed.to_fixed_offset().ok().filter(|_| has_time).map(minutes_of),
    })
}

fn is_offset(item: &Item<'_>) -> bool {
    matches!(item, Item::Fixed(Fixed::TimezoneOffset | Fixed::TimezoneOffsetColon | Fixed::TimezoneName))
}

struct Appender<'a>(&'a mut Vec<u8>);

impl std::fmt::Write for Appender<'_> {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        self.0.extend_from_slice(text.as_bytes());
        Ok(())
    }
}
