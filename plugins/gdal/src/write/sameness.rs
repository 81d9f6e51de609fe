//! How what came back differs from what was written.

use geoferry_plugin::geometry::{Coordinate, GeometryType};
use geoferry_plugin::{Date, Result, Time, Value};

use super::fields::as_real;
use super::paths::{Paths, Role};

/// The words complete "FORMAT ...".
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Change {
    /// The format has no such kind of thing.
    Adapted(&'static str),
    /// A loss that `ROUND_NUMBERS` accepts.
    Rounded(&'static str),
    /// A loss that `TRIM_TEXT` accepts.
    Trimmed(&'static str),
    Lost(&'static str),
}

use Change::*;

/// What rounding to 15 digits can do.
const RELATIVE_ROUNDING: f64 = 1e-14;

/// `has_nulls` is false for a format that stores a zero in their place.
pub fn of_values(written: &Value<'_>, found: &Value<'_>, has_nulls: bool) -> Option<Change> {
    if written == found {
        return None;
    }
    match (written, found) {
        (Value::Missing, Value::Null) => Some(Adapted("has null for a missing attribute")),
        (Value::Null, Value::Missing) => Some(Adapted("leaves out an attribute that is null")),
        (Value::Null | Value::Missing, Value::Text(text)) if text.is_empty() => {
            Some(Adapted("has empty text for null"))
        }
        (Value::Null, _) if !has_nulls && is_zero(found) => Some(Adapted("has no null, and has zero or false instead")),
        (Value::Null | Value::Missing, _) => Some(Lost("would put a value in place of null")),
        (_, Value::Null | Value::Missing) if written.to_string().is_empty() => {
            Some(Adapted("has null for an empty value"))
        }
        (_, Value::Null | Value::Missing) => Some(Lost("would drop the value")),
        (Value::Text(own), Value::Text(text)) if own.trim_end_matches(' ') == text => {
            Some(Adapted("takes blanks at the end of text as padding"))
        }
        (Value::Text(own), Value::Text(text)) if own.starts_with(&**text) && own.trim() != text.trim() => {
            Some(Lost("would cut the text"))
        }
        (Value::Boolean(truth), Value::Integer(number)) if i64::from(*truth) == *number => None,
        (Value::Boolean(truth), Value::Text(text))
            if ["01", "FT"].iter().any(|pair| *text == pair[usize::from(*truth)..][..1]) =>
        {
            None
        }
        (Value::Date(date), Value::DateTime(when)) if (when.date, when.time) == (*date, Time(0)) => None,
        (Value::Real32(own), _) if real_in(found).is_some_and(|real| real as f32 == *own) => None,
        (
            Value::Real(_) | Value::Real32(_) | Value::Decimal { .. },
            Value::Real(_) | Value::Real32(_) | Value::Integer(_),
        )
        | (Value::Real(_) | Value::Real32(_), Value::Text(_)) => match (as_real(written), real_in(found)) {
            (Some(own), Some(real)) if own == real || (own.is_nan() && real.is_nan()) => None,
            (Some(own), Some(real)) if (own - real).abs() / own.abs() <= RELATIVE_ROUNDING => {
                Some(Rounded("rounds reals to 15 digits"))
            }
            _ => Some(Lost("would change the number")),
        },
        (Value::Integer(_) | Value::Unsigned(_), Value::Real(real))
            if written.to_string() == format!("{real:.0}") && real.fract() == 0.0 =>
        {
            None
        }
        _ if written.to_string() == found.to_string() => None,
        (Value::Text(own), Value::Text(text)) if own.trim() == text.trim() => {
            Some(Trimmed("does not give back the white space at the ends of text"))
        }
        _ => Some(Lost("would change the value")),
    }
}

fn real_in(value: &Value<'_>) -> Option<f64> {
    if let Value::Text(text) = value { text.parse().ok() } else { as_real(value) }
}

fn is_zero(value: &Value<'_>) -> bool {
    as_real(value) == Some(0.0)
        || matches!(value, Value::Boolean(false) | Value::Date(Date(0)))
        || *value == Value::from("F")
}

/// Compares geometries. Which way a ring runs, and whether one part counts as several, make no difference.
#[derive(Default)]
pub struct Geometries {
    /// How far a format's grid may move x or y. More than that is not rounding.
    grid: f64,
    written: Paths,
    found: Paths,
}

const HEIGHT_GRID: f64 = 1e-3;

impl Geometries {
    pub fn new(grid: f64) -> Self {
        Self { grid, ..Self::default() }
    }

    pub fn compare(&mut self, written: Option<&[u8]>, found: Option<&[u8]>, changes: &mut Vec<Change>) -> Result<()> {
        if written == found {
            return Ok(());
        }
        let is_empty = |wkb: Option<&[u8]>, paths: &mut Paths| {
            wkb.map_or(Ok(true), |wkb| paths.read(wkb).map(|()| paths.paths.is_empty()))
        };
        match (is_empty(written, &mut self.written)?, is_empty(found, &mut self.found)?) {
            (true, true) => changes.push(Adapted("does not tell this empty geometry from others, or from none")),
            (true, false) => changes.push(Lost("would put a geometry where there is none")),
            (false, true) => changes.push(Lost("would drop the geometry")),
            (false, false) if self.written.paths != self.found.paths => {
                changes.push(Lost("would change the geometry's kind, parts or vertices"));
            }
            (false, false) => {
                self.compare_vertices(changes);
                let [own, kind] =
                    [written, found].map(|wkb| GeometryType::of(wkb.unwrap_or_default()).map(|own| own.kind));
                let (own, kind) = (own?, kind?);
                if own != kind && (own.is_curve() || own.multi() != kind.multi()) {
                    changes.push(Adapted("has another kind of geometry for the same parts"));
                }
            }
        }
        Ok(())
    }

    fn compare_vertices(&self, changes: &mut Vec<Change>) {
        let (own, kept) = (self.written.dimensions, self.found.dimensions);
        changes.extend((own.z && !kept.z).then_some(Adapted("has no Z")));
        changes.extend((own.m && !kept.m).then_some(Adapted("has no M")));
        changes.extend((kept.z && !own.z).then_some(Adapted("has a Z of 0 for geometry that has none")));
        changes.extend((kept.m && !own.m).then_some(Adapted("has an M of 0 for geometry that has none")));

        let gap = |a: f64, b: f64, grid: f64| match (a - b).abs() {
            _ if a == b || (a.is_nan() && b.is_nan()) => Gap::None,
            gap if gap <= grid.max(a.abs().min(b.abs()) * RELATIVE_ROUNDING) => Gap::Rounding,
            _ => Gap::Wide,
        };
        let between = |(a, b): (&Coordinate, &Coordinate)| {
            let z = if own.z && kept.z { gap(a.z, b.z, HEIGHT_GRID) } else { Gap::None };
            let m = if own.m && kept.m { gap(a.m, b.m, HEIGHT_GRID) } else { Gap::None };
            gap(a.x, b.x, self.grid).max(gap(a.y, b.y, self.grid)).max(z).max(m)
        };
        let (mut start, mut widest) = (0, Gap::None);
        for path in &self.written.paths {
            let (written, found) = (&self.written.vertices[start..path.end], &self.found.vertices[start..path.end]);
            let mut gap = written.iter().zip(found).map(between).max();
            if matches!(path.role, Role::Shell | Role::Hole) && gap != Some(Gap::None) {
                gap = gap.min(written.iter().zip(found.iter().rev()).map(between).max());
            }
            (start, widest) = (path.end, widest.max(gap.unwrap_or(Gap::None)));
        }
        changes.extend(match widest {
            Gap::None => None,
            Gap::Rounding => Some(Rounded("rounds coordinates to its precision")),
            Gap::Wide => Some(Lost("would move the geometry's vertices")),
        });
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Gap {
    None,
    Rounding,
    Wide,
}
