//! The transformers that make, change and test attributes, from FME's workspaces and from TOML.

mod bulk;
mod filters;
mod flow;
mod managers;
mod mappers;
mod sharing;
mod toml;

use geoferry_testkit::{Fmw, FmwTrial};

const TOWNS: &str = "name,canton,people\nBern,BE,135000\nThun,BE,44000\nChur,GR,38000\nBiel,BE,56000\n";

type Parameters<'a> = &'a [(&'a str, &'a str)];

fn on(csv: &str, kind: &str, version: u32, parameters: Parameters<'_>) -> FmwTrial {
    FmwTrial::of(kind, version, parameters).input("", csv)
}

/// As `on`, but the features first pass an AttributeCreator that sets these attributes.
fn after_setting(
    csv: &str,
    attributes: Parameters<'_>,
    kind: &str,
    version: u32,
    parameters: Parameters<'_>,
) -> FmwTrial {
    let rows = Vec::from_iter(attributes.iter().map(|(name, value)| ["", name, "SET_TO", value]));
    let trial = FmwTrial::of(kind, version, parameters);
    trial.scratch.write("in.csv", csv);
    trial.with(|workspace| {
        let workspace = workspace.transformer("set", "AttributeCreator", 9, &[("ATTR_TABLE", &table(&rows))]);
        workspace.csv_reader("in", "in.csv").link("in", "set").link("set.OUTPUT", "subject")
    })
}

/// A table of actions, from cells without escapes. A conditional value has its own already.
fn table<const WIDTH: usize>(rows: &[[&str; WIDTH]]) -> String {
    let cell =
        |cell: &&str| if cell.starts_with("FME_CONDITIONAL") { format!("\"{cell}\"") } else { Fmw::encode(cell) };
    Vec::from_iter(rows.iter().flatten().map(cell)).join(" ")
}

fn clause(mode: &str, left: &str, operator: &str, right: &str) -> String {
    let right = if right.is_empty() { "\"\"".into() } else { Fmw::encode(right) };
    format!("{mode} {} {operator} {right}", Fmw::encode(left))
}

/// Each case is an attribute, what it must equal, and the value.
fn conditional(cases: &[[&str; 3]], otherwise: &str) -> String {
    let case = |[name, equal, then]: &[&str; 3]| {
        let test = clause("TEST", &format!("@Value({name})"), "=", equal);
        format!("BOOL_OP;OR;COMPOSITE_TEST;1;{test}'{}'", Fmw::encode(then))
    };
    let (otherwise, all) = (Fmw::encode(otherwise), String::from_iter(cases.iter().map(case)));
    format!("FME_CONDITIONAL:DEFAULT_VALUE'{otherwise}'{all}FME_NUM_CONDITIONS{}___", cases.len() + 1)
}

/// The values of one column, between spaces. No cell before it may hold a comma.
#[track_caller]
fn column(csv: &str, name: &str) -> String {
    let mut lines = csv.lines();
    let Some(header) = lines.next() else { return String::new() };
    let index = header.split(',').position(|own| own == name).unwrap_or_else(|| panic!("no {name} in {csv}"));
    Vec::from_iter(lines.map(|line| line.split(',').nth(index).unwrap().trim_matches('"'))).join(" ")
}

/// What leaves by the usual port.
#[track_caller]
fn output(trial: &FmwTrial) -> String {
    let [output] = trial.outputs(["OUTPUT"]);
    output
}

/// The first line, without the attributes that FME's readers add.
fn header(csv: &str) -> String {
    let names = csv.lines().next().unwrap_or_default().split(',');
    Vec::from_iter(names.filter(|name| !name.contains("fme_") && !name.contains("csv_line"))).join(",")
}
