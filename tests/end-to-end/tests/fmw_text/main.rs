//! The transformers for text, dates, JSON and lists, from FME's workspaces and from TOML.

mod dates;
mod json;
mod lists;
mod searching;
mod strings;
mod toml;

use geoferry_testkit::{Fmw, FmwTrial};

/// A type, its version and its parameters, which are written without FME's word escapes.
type Step<'a> = (&'a str, u32, &'a [(&'a str, &'a str)]);

/// Those with cells, which the tests write as the file has them.
const TABLES: &[&str] = &[
    "ATTRLIST",
    "DATETIME_ATTR",
    "EXTRACT_QUERY_TABLE",
    "LIST_COMPONENT_NAMES",
    "OPERATION_PARAMETERS",
    "SRC_ATTRS",
    "STR_REPLACE_TABLE",
];

/// The steps in a row, each fed by the port `OUTPUT` of the one before. The last is the subject.
fn chain(csv: &str, steps: &[Step<'_>]) -> FmwTrial {
    let encoded = Vec::from_iter(steps.iter().map(|(_, _, parameters)| {
        let encode = |name, value: &str| if TABLES.contains(name) { value.to_owned() } else { Fmw::encode(value) };
        Vec::from_iter(parameters.iter().map(|(name, value)| (*name, encode(name, value))))
    }));
    let parameters = |step: usize| Vec::from_iter(encoded[step].iter().map(|(name, value)| (*name, value.as_str())));
    let last = steps.len() - 1;
    let trial = FmwTrial::of(steps[last].0, steps[last].1, &parameters(last));
    trial.scratch.write("in.csv", csv);
    trial.with(|workspace| {
        let (mut workspace, mut from) = (workspace.csv_reader("in", "in.csv"), "in".to_owned());
        for (index, (kind, version, _)) in steps[..last].iter().enumerate() {
            let name = format!("step{index}");
            workspace = workspace.transformer(&name, kind, *version, &parameters(index)).link(&from, &name);
            from = format!("{name}.OUTPUT");
        }
        workspace.link(&from, "subject")
    })
}

/// Some columns of what leaves the last step by `OUTPUT`, as `columns` gives them.
#[track_caller]
fn output(csv: &str, steps: &[Step<'_>], names: &[&str]) -> Vec<String> {
    let [output] = chain(csv, steps).outputs(["OUTPUT"]);
    columns(&output, names)
}

#[track_caller]
fn is_refused(step: Step<'_>, words: &str) {
    chain("a\n1\n", &[step]).check().exits(3).says(words);
}

/// A CSV file of an `id` and one other column.
fn csv_of(name: &str, values: &[&str]) -> String {
    let rows = values.iter().enumerate().map(|(id, value)| format!("{id},\"{}\"\n", value.replace('"', "\"\"")));
    format!("id,{name}\n{}", String::from_iter(rows))
}

/// For each row, the values of these columns with `|` between them.
#[track_caller]
fn columns(csv: &str, names: &[&str]) -> Vec<String> {
    let (mut rows, mut row, mut cell, mut is_quoted) = (Vec::new(), Vec::new(), String::new(), false);
    let mut characters = csv.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '"' if is_quoted && characters.next_if_eq(&'"').is_some() => cell.push('"'),
            '"' => is_quoted = !is_quoted,
            ',' | '\n' if !is_quoted => {
                row.push(std::mem::take(&mut cell));
                rows.extend((character == '\n').then(|| std::mem::take(&mut row)));
            }
            '\r' if !is_quoted => {}
            _ => cell.push(character),
        }
    }
    let Some((header, rows)) = rows.split_first() else { return Vec::new() };
    let index = |name: &&str| header.iter().position(|own| own == name).unwrap_or_else(|| panic!("no {name} in {csv}"));
    let indexes = Vec::from_iter(names.iter().map(index));
    rows.iter().map(|row| Vec::from_iter(indexes.iter().map(|index| row[*index].as_str())).join("|")).collect()
}

/// Shows a list in the attribute `shown`.
macro_rules! shown {
    ($list:literal) => {
        ("ListConcatenator", 4, &[("LIST_ATTR", $list), ("SEP", ";"), ("VAL_ATTR", "shown")][..])
    };
}
use shown;
