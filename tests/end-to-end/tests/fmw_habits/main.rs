//! How FME's workspaces are called, where their paths lead, their log, `geoferry import`, and the plain formats.

mod calling;
mod file_copies;
mod import;
mod json;
mod listings;
mod log;
mod paths;
mod plain_options;
mod text_files;

use geoferry_testkit::{Fmw, Run, Scratch};

const TOWNS: &str = "name,people\nBern,134000\nThun,44000\n";

/// From a CSV file to `copy.csv` in a folder.
fn copying(file: &str, folder: &str) -> Fmw {
    Fmw::new().csv_reader("towns", file).csv_writer("copy", folder).link("towns", "copy")
}

fn with_towns(file: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write(file, TOWNS);
    scratch
}

/// No word of the line holds a blank.
#[track_caller]
fn geoferry(scratch: &Scratch, line: &str) -> Run {
    scratch.geoferry(&Vec::from_iter(line.split_whitespace()))
}
