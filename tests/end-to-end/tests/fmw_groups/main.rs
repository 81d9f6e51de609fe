//! The transformers that sort, join, summarise and compare, and those that call databases, servers and programs.

mod comparing;
mod databases;
mod http;
mod joining;
mod programs;
mod summarising;

/// The values of a column between spaces, of a CSV text in which no cell before it has a comma.
#[track_caller]
fn column(csv: &str, name: &str) -> String {
    let mut lines = csv.lines().map(|line| Vec::from_iter(line.split(',')));
    let index = lines.next().and_then(|names| names.iter().position(|own| *own == name));
    let index = index.unwrap_or_else(|| panic!("no column {name} in {csv:?}"));
    Vec::from_iter(lines.map(|cells| cells[index])).join(" ")
}
