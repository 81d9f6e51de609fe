//! The date functions. They read dates in any type or form, and give typed ones.

use arrow_array::Array;
use arrow_array::cast::AsArray;
use chrono::{Local, SubsecRound};
use geoferry_data::{Date, Result, Time, Value};

use super::{Function, live, pure};
use crate::fme::call::{Call, Fault, Outcome, no_value, nulls_of};
use crate::fme::on_demand::{as_text, is_blank};
use crate::fme::operand::Operand;
use crate::fme::time::{DateFormat, Interval, Moment, NANOS_A_SECOND, Purpose, Unit, parse_offset};
use crate::values::Values;

pub const FUNCTIONS: &[Function] = &[
    live("@DateTimeNow", "zone=local", "The date and time with its offset, in `local` time or `utc`", now),
    live("@Timestamp", "format=^Y^m^d^H^M^S", "The local time, by a format with `^` for `%`", timestamp),
    pure("@DateTimeFormat", "date, format", "The date as the format says", format),
    pure("@DateTimeParse", "text, format", "The date that the text gives in that format", parse),
    pure("@DateTimeAdd", "date, interval", "The date after an interval such as `P1M2D` or `-PT1.5H`", add),
    pure(
        "@DateTimeDiff",
        "end, start, unit=interval",
        "An interval, or a real number of `years`, `months`, `weeks`, `days`, `hours`, `minutes` or `seconds`",
        difference,
    ),
    pure("@DateTimeCast", "date, type", "Its `date`, `time` or `datetime`, or null if it lacks that", cast),
    pure("@DateTimeCreate", "#year, #month, #day, #hours, #minutes, #seconds, offset=", "That date and time", create),
    pure(
        "@DateTimeIntervalCreate",
        "#years, #months, #days, #hours, #minutes, #seconds",
        "That interval",
        create_interval,
    ),
    pure("@DateTimeIntervalNegate", "interval", "The interval the other way", negate_interval),
    pure("@TimeZoneGet", "date", "Its offset as `+hh:mm`, or null", get_zone),
    pure("@TimeZoneRemove", "date", "The same reading of the clock, without an offset", remove_zone),
    pure(
        "@TimeZoneSet",
        "date, zone",
        "The same instant in `utc`, `local` time or at an offset. A date without an offset is only given one",
        set_zone,
    ),
];

const OUT_OF_RANGE: Fault = Fault::Because("the result is no date of the years 1 to 9999");

fn moment(value: &Value<'_>, index: usize) -> Outcome<Moment> {
    Moment::of(value)
        .ok_or_else(|| if is_blank(value) { no_value(index) } else { Fault::Argument(index, "is not a date") })
}

fn interval(text: &str, index: usize) -> Outcome<Interval> {
    Interval::parse(text.trim()).ok_or(Fault::Argument(index, "is not an interval"))
}

/// Changes the date in the first argument.
fn change(call: &Call<'_>, mut change: impl FnMut(usize, Moment) -> Outcome<Moment>) -> Result<Operand> {
    let dates = call.operands[0].vector()?;
    typed(call.give_texts(None, |row, out| change(row, moment(&dates.get(row), 0)?).map(|moment| moment.write(out)))?)
}

/// Text in FME's form as dates, times or timestamps. A mixture stays text, and so does a time of day with an offset.
fn typed(texts: Operand) -> Result<Operand> {
    let Some(array) = texts.plain() else { return Ok(texts) };
    let value = |text: Option<&str>| match text.map(Moment::parse) {
        None => Some(Value::Null),
        Some(Some(moment)) if moment.date.is_some() && moment.time.is_some() => moment.date_time().map(Value::DateTime),
        Some(moment) => moment?.value(),
    };
    let Some(values) = array.as_string::<i32>().iter().map(value).collect::<Option<Vec<_>>>() else { return Ok(texts) };
    let mut kinds = values.iter().filter(|value| value.is_present()).map(std::mem::discriminant);
    let is_uniform = kinds.next().is_some_and(|first| kinds.all(|kind| kind == first));
    Ok(if is_uniform { Values::collect(&values)?.into() } else { texts })
}

/// Whether the type of the function's result depends on the values.
pub fn gives_dates(name: &str) -> bool {
    ["@DateTimeParse", "@DateTimeAdd", "@DateTimeCast", "@DateTimeCreate", "@TimeZoneRemove", "@TimeZoneSet"]
        .contains(&name)
}

fn now(call: &Call<'_>) -> Result<Operand> {
    let now = Local::now().fixed_offset();
    let in_utc = call.option(0, &[("local", false), ("utc", true)])?;
    // Most formats hold no finer time than this.
    let now = now.trunc_subsecs(3);
    let now = Moment::of_chrono(if in_utc { now.to_utc().fixed_offset() } else { now });
    Ok(Operand::Constant(now.date_time().map_or(Value::Null, Value::DateTime)))
}

fn timestamp(call: &Call<'_>) -> Result<Operand> {
    let compile = |format: &str| DateFormat::compile(&format.replace('^', "%"), Purpose::Writing);
    let mut formats = call.compiled(0, &call.invocation.date_format, compile)?;
    let now = Moment::of_chrono(Local::now().fixed_offset());
    call.give_texts(None, |row, out| formats.get(row)?.write(now, out).ok_or(Fault::Argument(0, "is not a format")))
}

fn format(call: &Call<'_>) -> Result<Operand> {
    let dates = call.operands[0].vector()?;
    let mut formats =
        call.compiled(1, &call.invocation.date_format, |text| DateFormat::compile(text, Purpose::Writing))?;
    call.give_texts(None, |row, out| {
        let date = moment(&dates.get(row), 0)?;
        formats.get(row)?.write(date, out).ok_or(Fault::Argument(0, "lacks a part that the format needs"))
    })
}

fn parse(call: &Call<'_>) -> Result<Operand> {
    let (values, texts) = (call.operands[0].vector()?, call.texts(0)?);
    let mut formats =
        call.compiled(1, &call.invocation.date_format, |text| DateFormat::compile(text, Purpose::Reading))?;
    let texts = call.give_texts(None, |row, out| {
        let text = Some(texts.get(row).trim()).filter(|text| !text.is_empty()).ok_or_else(|| no_value(0))?;
        // A reader may have recognised the date already, and then its spelling is gone.
        let format = formats.get(row)?;
        let date = Moment::of_typed(&values.get(row)).or_else(|| format.read(text));
        date.map(|date| date.write(out)).ok_or(Fault::Argument(0, "is not a date in that format"))
    });
    typed(texts?)
}

fn add(call: &Call<'_>) -> Result<Operand> {
    if call.literal(1).is_some_and(|text| interval(&as_text(text), 1).is_err()) {
        return Err(call.mistake(1, "this is not an interval; write one such as P1Y2M3D, PT1H30M or -P7D"));
    }
    let intervals = call.texts(1)?;
    change(call, |row, date| interval(intervals.get(row), 1)?.after(date).ok_or(OUT_OF_RANGE))
}

fn difference(call: &Call<'_>) -> Result<Operand> {
    let seconds = |count: i128| Some(Unit::Nanos(count * NANOS_A_SECOND));
    let units = [
        ("interval", None),
        ("years", Some(Unit::Months(12))),
        ("months", Some(Unit::Months(1))),
        ("weeks", seconds(604_800)),
        ("days", seconds(86_400)),
        ("hours", seconds(3600)),
        ("minutes", seconds(60)),
        ("seconds", seconds(1)),
    ];
    let (ends, starts) = (call.operands[0].vector()?, call.operands[1].vector()?);
    let span = |row| {
        let (end, start) = (moment(&ends.get(row), 0)?, moment(&starts.get(row), 1)?);
        let is_comparable =
            end.offset.is_some() == start.offset.is_some() && end.date.is_some() == start.date.is_some();
        if is_comparable { Ok((start, end)) } else { Err(Fault::Because("only one side has a date, or an offset")) }
    };
    match call.option(2, &units)? {
        Some(unit) => {
            call.give_reals(None, |row| span(row).and_then(|(start, end)| unit.count(start, end).ok_or(OUT_OF_RANGE)))
        }
        None => call.give_texts(None, |row, out| {
            let (start, end) = span(row)?;
            Interval::between(start, end).map(|interval| interval.write(out)).ok_or(OUT_OF_RANGE)
        }),
    }
}

fn cast(call: &Call<'_>) -> Result<Operand> {
    let wanted = call.option(1, &[("date", (true, false)), ("time", (false, true)), ("datetime", (true, true))])?;
    change(call, |_, moment| match (wanted, moment.date, moment.time) {
        ((true, false), Some(_), _) => Ok(Moment { time: None, offset: None, ..moment }),
        ((false, true), _, Some(_)) => Ok(Moment { date: None, ..moment }),
        ((true, true), Some(_), time) => Ok(Moment { time: time.or(Some(Time(0))), ..moment }),
        _ => Err(Fault::Argument(0, "lacks that part")),
    })
}

/// Writes what `write` makes of five whole numbers and the nanoseconds in a sixth.
fn from_parts(
    call: &Call<'_>,
    mut write: impl FnMut(usize, [i64; 5], i128, &mut Vec<u8>) -> Outcome,
) -> Result<Operand> {
    let (wholes, seconds) = ((0..5).map(|index| call.wholes(index)).collect::<Result<Vec<_>>>()?, call.reals(5)?);
    let arrays = Vec::from_iter(wholes.iter().map(|array| array as &dyn Array).chain([&seconds as &dyn Array]));
    call.give_texts(nulls_of(&arrays), |row, out| {
        let nanos = (seconds.value(row) * 1e9).round().clamp(-1e30, 1e30) as i128;
        write(row, std::array::from_fn(|index| wholes[index].value(row)), nanos, out)
    })
}

fn create(call: &Call<'_>) -> Result<Operand> {
    let offsets = call.texts(6)?;
    let texts = from_parts(call, |row, parts, nanos, out| {
        let offset = match offsets.get(row).trim() {
            "" => None,
            text => Some(parse_offset(text).ok_or(Fault::Argument(6, "is not an offset"))?),
        };
        let [year, month, day, hours, minutes] = parts.map(|part| u32::try_from(part).unwrap_or(u32::MAX));
        let date = Date::new(year as i32, month, day).filter(|_| (1..=9999).contains(&year)).ok_or(OUT_OF_RANGE)?;
        let minute = Time::new(hours, minutes, 0, 0)
            .filter(|_| (0..60 * NANOS_A_SECOND).contains(&nanos))
            .ok_or(OUT_OF_RANGE)?;
        Moment { date: Some(date), time: Some(Time(minute.0 + nanos as i64)), offset }.write(out);
        Ok(())
    });
    typed(texts?)
}

fn create_interval(call: &Call<'_>) -> Result<Operand> {
    from_parts(call, |_, parts, nanos, out| {
        let [years, months, days, hours, minutes] = parts.map(i128::from);
        let nanos = nanos + ((days * 24 + hours) * 60 + minutes) * 60 * NANOS_A_SECOND;
        let interval = Interval::new(years * 12 + months, nanos).ok_or(Fault::Because("the parts differ in sign"));
        interval.map(|interval| interval.write(out))
    })
}

fn negate_interval(call: &Call<'_>) -> Result<Operand> {
    let intervals = call.texts(0)?;
    call.give_texts(None, |row, out| interval(intervals.get(row), 0).map(|interval| interval.negated().write(out)))
}

fn get_zone(call: &Call<'_>) -> Result<Operand> {
    let dates = call.operands[0].vector()?;
    call.give_texts(None, |row, out| {
        let offset = moment(&dates.get(row), 0)?.offset.ok_or(Fault::Nothing)?;
        Moment { date: None, time: None, offset: Some(offset) }.write(out);
        Ok(())
    })
}

fn remove_zone(call: &Call<'_>) -> Result<Operand> {
    change(call, |_, moment| Ok(Moment { offset: None, ..moment }))
}

fn set_zone(call: &Call<'_>) -> Result<Operand> {
    // `None` within is the local zone.
    let zone = |text: &str| match text.trim() {
        word if word.eq_ignore_ascii_case("local") => Some(None),
        word if word.eq_ignore_ascii_case("utc") => Some(Some(0)),
        offset => parse_offset(offset).map(Some),
    };
    if call.literal(1).is_some_and(|text| zone(&as_text(text)).is_none()) {
        return Err(call.mistake(1, "write utc, local or an offset such as -08:00; zones by name are not supported"));
    }
    let zones = call.texts(1)?;
    change(call, |row, moment| {
        let zone = zone(zones.get(row)).ok_or(Fault::Argument(1, "is not an offset"))?;
        let offset = zone.or_else(|| moment.local_offset()).ok_or(Fault::Argument(0, "is not a local time"))?;
        moment.at_offset(offset).ok_or(OUT_OF_RANGE)
    })
}
