//! Turns `.dbf` records into columns.

use geoferry_plugin::arrow_array::cast::AsArray;
use geoferry_plugin::{Attribute, Column, ColumnBuilder, Context, DateTime, Error, Result, Value};

use super::dbf::{Dbf, Field, FieldType, Records};
use super::spelling::{self, spelling, trim_end};

/// The Julian day number of 1970-01-01.
const UNIX_EPOCH_DAY: i64 = 2_440_588;
const MILLISECONDS_A_DAY: i64 = 86_400_000;

/// Columns of `rows` rows, which are null once the records have run out.
pub fn decode(
    dbf: &Dbf,
    records: &Records,
    attributes: &[Attribute],
    rows: usize,
    trims_start: bool,
    context: &Context,
) -> Result<Vec<Column>> {
    let (mut columns, mut memo_bytes) = (Vec::with_capacity(attributes.len()), 0);
    for (field, attribute) in dbf.fields.iter().zip(attributes) {
        let is_plain_text = field.field_type == FieldType::Text && dbf.charset.is_utf8();
        if let Some(column) = is_plain_text.then(|| clean_text(field, records, attribute, rows)).flatten() {
            columns.push(column);
            continue;
        }
        let builder = ColumnBuilder::new(attribute, rows)?;
        let mut column = Filler {
            dbf,
            field,
            builder,
            memo_bytes: &mut memo_bytes,
            cut_characters: 0,
            trimmed: trims_start.then_some(0),
        };
        let filled =
            match field.field_type {
                FieldType::Text => column.fill(records, Filler::text),
                FieldType::Int32 | FieldType::Int64 => column.fill_spelled(records, "whole number", |builder, text| {
                    builder.push_integer(spelling::integer(text)?).ok()
                }),
                FieldType::Real => column
                    .fill_spelled(records, "number", |builder, text| builder.push_real(spelling::real(text)?).ok()),
                FieldType::Decimal(_) => column.fill_spelled(records, "number", |builder, text| {
                    let (units, scale) = spelling::decimal(text)?;
                    builder.push(&Value::Decimal { units, scale }).ok()
                }),
                FieldType::Date => column.fill_spelled(records, "date", |builder, text| match spelling::date(text)? {
                    Some(date) => builder.push_date(date).ok(),
                    None => builder.push(&Value::Null).ok(),
                }),
                FieldType::Logical => column.fill_spelled(records, "truth value", |builder, text| {
                    builder.push(&spelling::truth(text)?.into()).ok()
                }),
                FieldType::Spelled => {
                    column.fill(records, |column, bytes| column.text(spelling(bytes).unwrap_or_default()))
                }
                FieldType::Memo | FieldType::BinaryMemo => column.fill(records, Filler::memo),
                _ => column
                    .fill(records, |column, bytes| Ok(column.builder.push(&binary_value(field.field_type, bytes))?)),
            };
        filled.map_err(|error| error.in_file(dbf.file.path()).in_column(&attribute.name))?;
        context.adapted("text in the .dbf ends in part of a character, which was left out", column.cut_characters);
        let trimmed = "blanks before text in the .dbf were taken as padding; -r TRIM_LEADING_BLANKS=no keeps them";
        context.adapted(trimmed, column.trimmed.unwrap_or(0));
        (column.builder.rows()..rows).for_each(|_| column.builder.push_null());
        columns.push(column.builder.finish()?);
    }
    Ok(columns)
}

/// A column of UTF-8 that is checked as a whole. `None` if any value needs a closer look.
fn clean_text(field: &Field, records: &Records, attribute: &Attribute, rows: usize) -> Option<Column> {
    let mut builder = ColumnBuilder::new(attribute, rows).ok()?;
    for (_, record) in records.live() {
        match field.value_in(record).map_or(&[][..], trim_end) {
            [] => builder.push_null(),
            [b' ', ..] => return None,
            text => builder.push_utf8(text).ok()?,
        }
    }
    (builder.rows()..rows).for_each(|_| builder.push_null());
    builder.finish().ok().filter(|column| memchr::memchr(0, column.values.as_string::<i32>().value_data()).is_none())
}

struct Filler<'a> {
    dbf: &'a Dbf,
    field: &'a Field,
    builder: ColumnBuilder,
    /// Of all columns.
    memo_bytes: &'a mut u64,
    cut_characters: u64,
    /// How many values have lost blanks at their start; `None` if they are to keep them.
    trimmed: Option<u64>,
}

impl Filler<'_> {
    #[inline]
    fn fill(&mut self, records: &Records, mut push: impl FnMut(&mut Self, &[u8]) -> Result<()>) -> Result<()> {
        for (row, record) in records.live() {
            match self.field.value_in(record) {
                Some(bytes) => push(self, bytes).map_err(|error| error.at_row(row))?,
                None => self.builder.push_null(),
            }
        }
        Ok(())
    }

    #[inline]
    fn fill_spelled(
        &mut self,
        records: &Records,
        expected: &str,
        push: impl Fn(&mut ColumnBuilder, &[u8]) -> Option<()>,
    ) -> Result<()> {
        self.fill(records, |column, bytes| {
            let Some(text) = spelling(bytes) else {
                column.builder.push_null();
                return Ok(());
            };
            push(&mut column.builder, text).ok_or_else(|| {
                let text = text.escape_ascii();
                Error::data(format!(
                    "\"{text}\" is no {expected} that the field's type holds; -r CHECK_ALL_ROWS=yes widens the type"
                ))
            })
        })
    }

    #[inline]
    fn text(&mut self, bytes: &[u8]) -> Result<()> {
        let mut text = trim_end(bytes);
        // Programs in C leave whatever was in their buffer after the NUL.
        if let Some(end) = memchr::memchr(0, text) {
            text = trim_end(&text[..end]);
        }
        if text.is_empty() {
            self.builder.push_null();
            return Ok(());
        }
        let fills_field = text.len() == self.field.bytes.len();
        if let (Some(trimmed), [b' ', ..]) = (&mut self.trimmed, text) {
            *trimmed += 1;
            text = &text[text.iter().take_while(|byte| **byte == b' ').count()..];
        }
        match self.dbf.charset.decode(text) {
            Ok(text) => Ok(self.builder.push_text(&text)?),
            Err(error) => {
                let start = self.dbf.charset.decode_cut(text).filter(|_| fills_field).ok_or(error)?;
                self.cut_characters += 1;
                Ok(self.builder.push_text(&start)?)
            }
        }
    }

    fn memo(&mut self, bytes: &[u8]) -> Result<()> {
        let block = match (spelling(bytes), <[u8; 4]>::try_from(bytes)) {
            (_, Ok(binary)) if binary != *b"    " => Some(u32::from_le_bytes(binary)),
            (Some(text), _) => spelling::integer(text).and_then(|block| block.try_into().ok()),
            (None, _) => Some(0),
        };
        let block = block.ok_or_else(|| Error::data("the field holds no place in a memo file"))?;
        if block == 0 {
            self.builder.push_null();
            return Ok(());
        }
        let absent = || Error::data("the value lies in a .dbt or .fpt, which is missing");
        let memo = self.dbf.memos.as_ref().ok_or_else(absent)?.read(block, self.memo_bytes)?;
        let value = match self.field.field_type {
            FieldType::Memo => Value::Text(self.dbf.charset.decode(&memo)?),
            _ => Value::Bytes(memo.as_slice().into()),
        };
        Ok(self.builder.push(&value)?)
    }
}

/// A value of one of FoxPro's little-endian types.
fn binary_value(field_type: FieldType, bytes: &[u8]) -> Value<'static> {
    match (field_type, bytes.as_chunks::<4>().0, bytes.first_chunk::<8>()) {
        (FieldType::BinaryInteger, [integer], _) => Value::Integer(i32::from_le_bytes(*integer).into()),
        _ if trim_end(bytes).is_empty() && (field_type == FieldType::Timestamp || bytes == b"        ") => Value::Null,
        (FieldType::BinaryReal, _, Some(real)) => Value::Real(f64::from_le_bytes(*real)),
        (FieldType::Currency, _, Some(units)) => Value::Decimal { units: i64::from_le_bytes(*units).into(), scale: 4 },
        (FieldType::Timestamp, [day, time], _) => {
            let [day, time] = [day, time].map(|word| i64::from(i32::from_le_bytes(*word)));
            Value::DateTime(DateTime::from_ticks((day - UNIX_EPOCH_DAY) * MILLISECONDS_A_DAY + time, 1000, None))
        }
        _ => Value::Null,
    }
}
