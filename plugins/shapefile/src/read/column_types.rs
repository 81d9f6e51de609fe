//! Chooses the type of those fields whose declaration does not settle it, from all of their values.

use std::sync::Arc;

use geoferry_plugin::{Context, OrderedTasks, Result};

use super::dbf::{Dbf, Field, FieldType};
use super::{Options, spelling};

const DECIMAL_DIGITS: u32 = 38;
/// The sizes with which GDAL and ArcGIS declare a double.
pub const DOUBLE_SIZES: [(usize, u8); 2] = [(24, 15), (19, 11)];

/// The types that some value has ruled out, and the room that a decimal needs.
#[derive(Clone, Copy, Default)]
struct Needs {
    not_declared: bool,
    not_int64: bool,
    not_real: bool,
    not_decimal: bool,
    whole_digits: u32,
    scale: i8,
}

impl Needs {
    fn add(&mut self, field_type: FieldType, text: &[u8]) {
        match field_type {
            FieldType::Date => self.not_declared |= spelling::date(text).is_none(),
            FieldType::Logical => self.not_declared |= spelling::truth(text).is_none(),
            _ => self.add_number(field_type, text),
        }
    }

    fn add_number(&mut self, field_type: FieldType, text: &[u8]) {
        self.not_real = self.not_real || !spelling::is_double(text);
        if field_type != FieldType::Real {
            let integer = spelling::integer(text);
            self.not_int64 |= integer.is_none();
            self.not_declared |= integer.is_none_or(|integer| i32::try_from(integer).is_err());
        }
        let (whole, fraction) = text.split_at(text.iter().position(|byte| b".,".contains(byte)).unwrap_or(text.len()));
        let (whole, fraction) = (whole.strip_prefix(b"-").unwrap_or(whole), fraction.get(1..).unwrap_or_default());
        self.not_decimal |= !whole.iter().chain(fraction).all(u8::is_ascii_digit);
        let scale = fraction.iter().rposition(|digit| *digit != b'0').map_or(0, |last| last + 1);
        self.scale = self.scale.max(scale.try_into().unwrap_or(i8::MAX));
        self.whole_digits = self.whole_digits.max(whole.len() as u32);
    }

    fn merge(&mut self, other: Self) {
        self.not_declared |= other.not_declared;
        self.not_int64 |= other.not_int64;
        self.not_real |= other.not_real;
        self.not_decimal |= other.not_decimal;
        self.whole_digits = self.whole_digits.max(other.whole_digits);
        self.scale = self.scale.max(other.scale);
    }

    fn narrowest(self, declared: FieldType) -> FieldType {
        let fits_decimal = !self.not_decimal && self.whole_digits + self.scale as u32 <= DECIMAL_DIGITS;
        let is_whole = declared != FieldType::Real && self.scale == 0;
        match declared {
            FieldType::Date | FieldType::Logical | FieldType::Int32 if !self.not_declared => declared,
            FieldType::Date | FieldType::Logical => FieldType::Spelled,
            FieldType::Int32 | FieldType::Int64 if !self.not_int64 => FieldType::Int64,
            _ if fits_decimal && (is_whole || self.not_real) => FieldType::Decimal(self.scale),
            _ if self.not_real => FieldType::Spelled,
            _ => FieldType::Real,
        }
    }
}

fn is_unsettled(field: &Field, options: &Options) -> bool {
    let width = field.bytes.len();
    match field.field_type {
        FieldType::Int64 if width > 18 => true,
        FieldType::Real if width > 16 && field.letter == b'N' && !DOUBLE_SIZES.contains(&(width, field.decimals)) => {
            true
        }
        FieldType::Int32 | FieldType::Int64 | FieldType::Real | FieldType::Date | FieldType::Logical => {
            options.checks_all_rows
        }
        _ => false,
    }
}

/// Reads the records only if a field is wide enough for values that its usual type would change, or the user asks.
pub fn settle(mut dbf: Dbf, options: &Options, context: &Context) -> Result<Arc<Dbf>> {
    let unsettled: Vec<usize> = (0..dbf.fields.len()).filter(|i| is_unsettled(&dbf.fields[*i], options)).collect();
    if !unsettled.is_empty() {
        let fields: Arc<[Field]> = unsettled.iter().map(|index| dbf.fields[*index].clone()).collect();
        for (index, needs) in unsettled.into_iter().zip(scan(&dbf, &fields, options.chunk_bytes, context)?) {
            dbf.fields[index].field_type = needs.narrowest(dbf.fields[index].field_type);
        }
    }
    Ok(Arc::new(dbf))
}

fn scan(dbf: &Dbf, fields: &Arc<[Field]>, chunk_bytes: usize, context: &Context) -> Result<Vec<Needs>> {
    let step = (chunk_bytes / dbf.record_size).max(1);
    let mut starts = (0..dbf.rows).step_by(step);
    let (mut tasks, mut all) = (OrderedTasks::<Vec<Needs>>::new(context), vec![Needs::default(); fields.len()]);
    loop {
        while !tasks.is_full()
            && let Some(start) = starts.next()
        {
            let (records, fields) = (dbf.read(start..start + step as u64)?, fields.clone());
            tasks.push(move || {
                let needs_of = |field: &Field| {
                    let mut needs = Needs::default();
                    let texts = records.live().filter_map(|(_, record)| spelling::spelling(field.value_in(record)?));
                    texts.for_each(|text| needs.add(field.field_type, text));
                    needs
                };
                Ok(fields.iter().map(needs_of).collect())
            });
        }
        let Some(more) = tasks.pop()? else { return Ok(all) };
        all.iter_mut().zip(more).for_each(|(needs, more)| needs.merge(more));
    }
}
