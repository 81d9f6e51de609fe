//! Why settings could not be read, in the user's words.

use std::fmt::{self, Display};

use geoferry_catalogue::did_you_mean;
use geoferry_data::Error;
use serde::de::{self, Expected, Unexpected};

use super::Place;

#[derive(Debug)]
pub enum SettingError {
    Mistake(Error),
    /// A parameter without a value is in the way, so it cannot be told whether they are right.
    Unknown,
}

impl SettingError {
    /// The innermost place wins.
    pub(super) fn at(self, place: &Place) -> Self {
        match self {
            Self::Mistake(error) => Self::Mistake(place.locate(error)),
            Self::Unknown => Self::Unknown,
        }
    }
}

impl From<Error> for SettingError {
    fn from(error: Error) -> Self {
        Self::Mistake(error)
    }
}

impl Display for SettingError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Mistake(error) => error.fmt(f),
            Self::Unknown => f.write_str("a parameter has no value"),
        }
    }
}

impl std::error::Error for SettingError {}

impl de::Error for SettingError {
    fn custom<T: Display>(message: T) -> Self {
        Self::Mistake(Error::data(message))
    }

    fn invalid_type(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        let found = match found {
            Unexpected::Map => "a table".to_owned(),
            Unexpected::Seq => "a list".to_owned(),
            Unexpected::Str(text) => format!("{text:?}"),
            Unexpected::Signed(number) => number.to_string(),
            Unexpected::Float(number) => number.to_string(),
            Unexpected::Bool(truth) => truth.to_string(),
            other => other.to_string(),
        };
        let advice = if found == "a table" { "; a name with a point in it goes in quotes" } else { "" };
        Self::custom(format!("this takes {}, not {found}{advice}", in_users_words(&expected.to_string())))
    }

    fn invalid_value(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        Self::invalid_type(found, expected)
    }

    fn unknown_variant(typed: &str, known: &'static [&'static str]) -> Self {
        let hint = did_you_mean(typed, known.iter().copied());
        Self::custom(format!("\"{typed}\" is not one of the choices{hint}; they are: {}", known.join(", ")))
    }

    fn unknown_field(typed: &str, known: &'static [&'static str]) -> Self {
        Self::custom(no_such_setting(typed, known))
    }

    fn missing_field(key: &'static str) -> Self {
        Self::custom(format!("the setting \"{key}\" is missing"))
    }
}

/// serde describes what it expects by Rust's names.
fn in_users_words(expected: &str) -> &str {
    match expected {
        "a string" => "text",
        "a boolean" => "true or false",
        "a sequence" => "a list",
        "f32" | "f64" => "a number",
        "i8" | "i16" | "i32" | "i64" => "a whole number",
        "u8" | "u16" | "u32" | "u64" | "usize" => "a whole number from 0",
        _ if expected.starts_with("a nonzero u") => "a whole number from 1",
        _ if expected == "a map" || expected.starts_with("struct ") => "a table",
        _ if expected.starts_with("enum ") => "one of the choices",
        _ => expected,
    }
}

pub(super) fn no_such_setting(typed: &str, known: &[&str]) -> String {
    let hint = did_you_mean(typed, known.iter().copied());
    let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
    format!("there is no setting \"{typed}\"{hint}; the settings here are: {known}")
}
