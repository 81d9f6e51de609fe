//! Readers, writers and the transformers around them, in FME's workspaces and in ours.

mod databases;
mod dynamic;
mod formats;
mod readers;
mod settings;
mod transformers;
mod writers;

use geoferry_testkit::{Fmw, Scratch};

type Pairs<'a> = &'a [(&'a str, &'a str)];

const TOWNS: &str = "name,people,kind\nBern,134000,city\nThun,43000,town\nBaar,25000,town\n";

fn with_towns() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("towns.csv", TOWNS);
    scratch
}

/// `towns.csv` with any geometry that it has, into the feature type `name` of the writer `W`.
fn towns_into(writer: Fmw, name: &str, columns: Pairs<'_>, options: Pairs<'_>) -> Fmw {
    let reading =
        writer.reader("R", "GENERIC", "towns.csv", &[]).source("in", "R", &[], &[]).set("in", "MERGE_FILTER", "*");
    reading.sink(name, "W", columns, options).link("in", name)
}

/// The workspace with a writer that takes all that the node gives to `out.csv`.
fn shown(workspace: Fmw, node: &str) -> Fmw {
    workspace.csv_writer("out", ".").link(node, "out")
}

/// The file's text with further attributes in the element of the dataset `keyword`.
fn with_attributes(workspace: &Fmw, keyword: &str, attributes: &str) -> String {
    let own = format!("KEYWORD=\"{keyword}\"");
    let text = workspace.text().replacen(&own, &format!("{own} {attributes}"), 1);
    if attributes.contains("COORDSYS") { text.replace("COORDSYS=\"\"", "") } else { text }
}

/// The file's text, with these columns of its first feature type marked as format attributes.
fn exposing(workspace: &Fmw, names: &[&str]) -> String {
    names.iter().fold(workspace.text(), |text, name| {
        let own = format!("ATTR_NAME=\"{name}\"");
        text.replacen(&own, &format!("{own} EXPOSABLE_ATTR=\"true\""), 1)
    })
}

fn run_text(scratch: &Scratch, text: &str) -> geoferry_testkit::Run {
    scratch.write("job.fmw", text);
    scratch.geoferry(&["run", "job.fmw"])
}
