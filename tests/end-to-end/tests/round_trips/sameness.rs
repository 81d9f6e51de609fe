//! Whether the features that came back are those that were given.

use geoferry_testkit::{Value, json};

/// What a format's page allows it to change.
#[derive(Clone, Copy, Default)]
pub struct Allowance {
    /// Values come back as their text.
    pub untyped: bool,
    /// Empty text is null.
    pub nulls_empty_text: bool,
    /// Blanks at the end of text go.
    pub padded: bool,
    /// Text with blanks at its start is refused, so none is given.
    pub refuses_indents: bool,
    /// A geometry of one part may come back single or multi.
    pub regroups_parts: bool,
    /// Reals and coordinates keep only 15 digits, and coordinates only 17 decimals.
    pub rounds: bool,
    /// Rows at the end that hold nothing may go.
    pub drops_empty_end: bool,
    /// A column of ids that the format gives every row.
    pub adds: Option<&'static str>,
    /// Columns may get other names, but keep their order.
    pub renames: bool,
}

fn is_same_value(given: &Value, back: &Value, allowance: Allowance) -> bool {
    match (given, back) {
        (Value::Number(given), Value::Number(back)) if given.is_f64() => {
            let [given, back] = [given, back].map(|number| number.as_f64().unwrap());
            (given - back).abs() <= if allowance.rounds { given.abs() * 1e-14 } else { 0.0 }
        }
        (Value::Array(given), Value::Array(back)) => {
            let is_rounded = |given: &Value, back: &Value| {
                allowance.rounds
                    && given.as_f64().zip(back.as_f64()).is_some_and(|(given, back)| (given - back).abs() <= 1e-17)
            };
            given.len() == back.len()
                && given
                    .iter()
                    .zip(back)
                    .all(|(given, back)| is_same_value(given, back, allowance) || is_rounded(given, back))
        }
        (Value::Number(given), Value::Number(back)) if back.is_f64() => {
            back.as_f64().is_some_and(|real| real.fract() == 0.0 && given.as_i128() == Some(real as i128))
        }
        (Value::Number(given), Value::String(back)) if allowance.untyped && given.is_f64() => {
            given.as_f64() == back.parse().ok()
        }
        (Value::Number(_) | Value::Bool(_), Value::String(back)) if allowance.untyped => {
            back.parse::<Value>().is_ok_and(|back| back == *given)
        }
        (Value::String(given), _) => {
            let text = if allowance.padded { given.trim_end_matches(' ') } else { given };
            *back == json!(Some(text).filter(|text| !(allowance.nulls_empty_text && text.is_empty())))
        }
        _ => given == back,
    }
}

/// The kind, and the coordinates as those of a multi-geometry if that may have changed.
fn comparable(geometry: &Value, allowance: Allowance) -> Value {
    match geometry["type"].as_str() {
        Some(kind) if allowance.regroups_parts && !kind.starts_with("Multi") => {
            json!({"type": format!("Multi{kind}"), "coordinates": [geometry["coordinates"]]})
        }
        _ => geometry.clone(),
    }
}

fn holds_nothing(feature: &Value) -> bool {
    let mut values = feature["properties"].as_object().unwrap().values();
    feature["geometry"].is_null() && values.all(|value| value.is_null() || value == "")
}

pub fn assert_same(seed: u64, given: &[Value], back: &[Value], allowance: Allowance) {
    let is_excused = |rest: &[Value]| rest.iter().all(|row| allowance.drops_empty_end && holds_nothing(row));
    assert!(given.get(back.len()..).is_some_and(is_excused), "seed {seed}: {} rows became {}", given.len(), back.len());
    for (row, (given, back)) in given.iter().zip(back).enumerate() {
        let shapes = [given, back].map(|feature| comparable(&feature["geometry"], allowance));
        let is_same = |member: &&str| is_same_value(&shapes[0][member], &shapes[1][member], allowance);
        assert!(
            ["type", "coordinates"].iter().all(is_same),
            "seed {seed}, row {row}: {} became {}",
            shapes[0],
            shapes[1]
        );
        let [given, back] = [given, back].map(|feature| feature["properties"].as_object().unwrap());
        assert_eq!(back.len(), given.len(), "seed {seed}, row {row}: {back:?}");
        for ((name, value), in_its_place) in given.iter().zip(back.values()) {
            let found = if allowance.renames { Some(in_its_place) } else { back.get(name) };
            let is_same = found.is_some_and(|found| is_same_value(value, found, allowance));
            assert!(is_same, "seed {seed}, row {row}, {name}: {value} became {found:?}");
        }
    }
}
