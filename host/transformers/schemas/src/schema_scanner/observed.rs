//! What the values of one attribute have been.

use geoferry_catalogue::FmeType;
use geoferry_data::number::{parse_integer, parse_real};
use geoferry_data::{Mixed, TypeGuess, Value, ValueKind};
use geoferry_formats::fme_type_of;
use geoferry_tables::has_value;

use super::{SchemaScanner, Typing};

const MOST_DECIMAL_WIDTH: u32 = 38;

#[derive(Default)]
pub(super) struct Observed {
    guess: TypeGuess,
    integers: Option<(i64, i64)>,
    characters: u32,
    /// Of numbers, with the sign.
    before_point: u32,
    after_point: u32,
}

impl Observed {
    pub fn observe(&mut self, value: Value<'_>, settings: &SchemaScanner) {
        if !has_value(&value) {
            return;
        }
        self.characters = self.characters.max(value.to_string().chars().count() as u32);
        let detected = if let Value::Text(text) = &value { detect(text, settings) } else { None };
        let value = detected.unwrap_or(value);
        self.guess.observe(&value);
        let digits = match value {
            Value::Integer(whole) => {
                self.integers =
                    Some(self.integers.map_or((whole, whole), |(low, high)| (low.min(whole), high.max(whole))));
                whole.to_string()
            }
            Value::Real(real) => real.to_string(),
            Value::Real32(real) => real.to_string(),
            Value::Unsigned(_) | Value::Decimal { .. } => value.to_string(),
            _ => return,
        };
        let (whole, fraction) = digits.split_once('.').unwrap_or((&digits, ""));
        self.before_point = self.before_point.max(whole.len() as u32);
        self.after_point = self.after_point.max(fraction.len() as u32);
    }

    /// `None` if there has been no value.
    pub fn fme_type(&self, settings: &SchemaScanner) -> Option<FmeType> {
        let attribute = (!self.guess.is_blank()).then(|| self.guess.attribute("", Mixed::Text))?;
        let width = self.before_point + if self.after_point > 0 { 1 + self.after_point } else { 0 };
        let holds = |most: i64| self.integers.is_some_and(|(low, high)| -most - 1 <= low && high <= most);
        let has_width = settings.text_widths.unwrap_or(settings.types == Typing::Explicit);
        Some(match (settings.types, fme_type_of(&attribute)) {
            (_, FmeType::Buffer) if has_width => FmeType::Varchar(self.characters),
            (Typing::Explicit, _) if attribute.data_type.is_numeric() && width <= MOST_DECIMAL_WIDTH => {
                FmeType::Decimal(width, self.after_point)
            }
            (_, FmeType::Int32 | FmeType::Int64) if holds(i8::MAX.into()) => FmeType::Int8,
            (_, FmeType::Int32 | FmeType::Int64) if holds(i16::MAX.into()) => FmeType::Int16,
            (_, FmeType::Int64) if holds(i32::MAX.into()) => FmeType::Int32,
            (_, other) => other,
        })
    }
}

fn detect(text: &str, settings: &SchemaScanner) -> Option<Value<'static>> {
    let zeros = text.as_bytes().windows(2).take_while(|pair| pair[0] == b'0' && pair[1].is_ascii_digit()).count();
    let digits = &text.as_bytes()[if settings.leading_zeros { zeros } else { 0 }..];
    let number = || parse_integer(digits).map(Value::Integer).or_else(|| parse_real(digits).map(Value::Real));
    let kinds = [ValueKind::Date, ValueKind::DateTime, ValueKind::Time];
    let moment = || kinds.into_iter().find_map(|kind| Value::parse(text, kind)).map(Value::into_owned);
    settings.detect_numbers.then(number).flatten().or_else(|| settings.detect_dates.then(moment).flatten())
}
