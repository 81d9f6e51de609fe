//! Decides each column's type and spelling from the evidence, or that it stays text.

use geoferry_plugin::{DataType, Mixed};

use crate::evidence::{Evidence, Example, Reading};
use crate::numbers::{coordinate, read};
use crate::options::Options;
use crate::settings::Decimal;

/// Why a column that is nearly of some type stays text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    DecimalMark,
    DateOrder,
    /// A number, such as `+3.5`, of which a real would not keep all.
    Spelling,
    Strays,
}

/// What becomes of a column.
#[derive(Clone, Copy, Debug)]
pub enum Typing<'a> {
    /// The index of the spelling that reads it.
    Spelled(usize),
    Text,
    Doubtful(Doubt, &'a Example),
}

/// Whether a reading gives the column a type that is a number, another type, or none but text.
fn is_numeric(reading: &Reading) -> Option<bool> {
    let data_type = reading.guess.attribute("", Mixed::Text).data_type;
    (reading.misfit.is_none() && data_type != DataType::Utf8).then(|| data_type.is_numeric())
}

fn has_sure_groups(reading: &Reading) -> bool {
    !reading.has_doubtful_groups || reading.has_certain_groups
}

/// Types every column. One that shows the file's spelling decides for those that could be read either way. `in_degrees`
/// lists the columns that are too small to have thousands.
pub fn decide<'a>(columns: &'a [Evidence], options: &Options, in_degrees: &[usize]) -> Vec<Typing<'a>> {
    let shown = |numeric: bool| {
        let [first, second] = [0, 1].map(|side| {
            columns.iter().any(|Evidence { readings, strays, .. }| {
                let is_ruled_out = *strays == 0 && readings[1 - side].misfit.is_some();
                is_ruled_out && is_numeric(&readings[side]) == Some(numeric) && has_sure_groups(&readings[side])
            })
        });
        (first != second).then_some(usize::from(second))
    };
    let file = Shown { numbers: shown(true), dates: shown(false), has_chosen_mark: options.decimal.is_some() };
    columns.iter().enumerate().map(|(index, column)| file.typing(column, in_degrees.contains(&index))).collect()
}

/// The spellings that a file's columns agree on.
struct Shown {
    numbers: Option<usize>,
    dates: Option<usize>,
    has_chosen_mark: bool,
}

impl Shown {
    fn typing<'a>(&self, column: &'a Evidence, is_in_degrees: bool) -> Typing<'a> {
        if column.is_plainly_text() || column.typed == 0 {
            return Typing::Text;
        }
        let readings = &column.readings;
        let kinds = readings.each_ref().map(is_numeric);
        let Some(side) = kinds.iter().position(Option::is_some) else {
            // The spelling that got further is the likelier, so what stopped it is the value to show.
            let misfits = readings.iter().map(|reading| reading.misfit.as_ref());
            let last = misfits.max_by_key(|misfit| misfit.map_or(u64::MAX, |misfit| misfit.offset)).flatten();
            // Codes such as `02134` are meant as text, so they need no warning.
            let is_code = |example: &Example| example.text.bytes().all(|byte| byte.is_ascii_digit());
            let odd_one = last.filter(|example| column.typed > column.strays && !is_code(example));
            return odd_one.map_or(Typing::Text, |example| {
                let text = example.text.as_bytes();
                let would_change = coordinate(text, Decimal::Point).is_some() && read(text, Decimal::Point).is_none();
                Typing::Doubtful(if would_change { Doubt::Spelling } else { Doubt::Strays }, example)
            });
        };
        let Some(example) = &column.doubtful else { return Typing::Spelled(side) };
        let fits_both = readings.iter().all(|reading| reading.misfit.is_none());
        let (choice, doubt) = if kinds[side] == Some(false) {
            (if fits_both { self.dates } else { Some(side) }, Doubt::DateOrder)
        } else if self.has_chosen_mark {
            (Some(side), Doubt::DecimalMark)
        } else {
            // Without a sign to the contrary, `1.234` is a fraction. `1,234` needs a sign in its favour.
            let is_likely = |side| !fits_both || is_in_degrees || self.numbers.unwrap_or(0) == side;
            (
                (0..2).find(|&side| has_sure_groups(&readings[side]) && is_likely(side) && kinds[side].is_some()),
                Doubt::DecimalMark,
            )
        };
        choice.filter(|&side| kinds[side].is_some()).map_or(Typing::Doubtful(doubt, example), Typing::Spelled)
    }
}
