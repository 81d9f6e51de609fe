//! Workspaces, run by the command.

mod attributes;
#[cfg(feature = "slow")]
mod browser;
mod custom;
mod datasets;
mod examples;
mod exchange;
mod expressions;
mod geos;
mod groups;
#[cfg(feature = "slow")]
mod large;
mod mistakes;
mod parameters;
mod records;
mod running;
mod schemas;
mod spatial;

use geoferry_testkit::{Run, Scratch};

const TOWNS: &str = "name,canton,people\nBern,BE,135000\nThun,BE,44000\nZug,ZG,31000\nBaar,ZG,25000\nChur,GR,38000\n";
const READ_TOWNS: &str = "[readers.towns]\ndataset = 'towns.csv'\n";

fn with_towns() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("towns.csv", TOWNS);
    scratch
}

/// A writer of `NAME.csv`. `input` is TOML.
fn write_csv(name: &str, input: &str) -> String {
    format!("[writers.write_{name}]\ndataset = '{name}.csv'\nlayer = '{name}'\ninput = {input}\n")
}

fn check(scratch: &Scratch, workspace: &str) -> Run {
    scratch.write("job.toml", format!("format = 1\n{workspace}"));
    scratch.geoferry(&["check", "job.toml"])
}

/// The values in one column of CSV text, with blanks between them. Those in quotes count as empty.
#[track_caller]
fn column(csv: &str, name: &str) -> String {
    let unquoted = String::from_iter(csv.split('"').step_by(2));
    let mut rows = unquoted.lines().map(|line| Vec::from_iter(line.split(',')));
    let index = rows.next().and_then(|header| header.iter().position(|own| *own == name));
    let index = index.unwrap_or_else(|| panic!("there is no column {name} in:\n{csv}"));
    Vec::from_iter(rows.map(|row| row[index])).join(" ")
}

/// Each column of a layer with its type, as SQLite declares it.
fn declared(scratch: &Scratch, file: &str, layer: &str) -> String {
    scratch.sqlite(file, &format!("SELECT group_concat(name || ' ' || type, ', ') FROM pragma_table_info('{layer}')"))
}
