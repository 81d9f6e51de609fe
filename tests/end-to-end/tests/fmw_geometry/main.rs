//! The spatial transformers, from TOML and from FME's workspaces.

mod combining;
mod imported;
mod measuring;
mod relating;
mod reshaping;

use geoferry_testkit::Trial;

const SQUARE: &str = "POLYGON ((0 0,4 0,4 4,0 4,0 0))";

/// CSV text with the columns `id`, from 1, and `WKT`.
fn shapes(wkts: &[&str]) -> String {
    let rows = wkts
        .iter()
        .zip(1..)
        .map(|(wkt, id)| if wkt.is_empty() { format!("{id},\n") } else { format!("{id},\"{wkt}\"\n") });
    format!("id,WKT\n{}", String::from_iter(rows))
}

fn fields(line: &str) -> Vec<String> {
    let (mut fields, mut is_quoted, mut previous) = (vec![String::new()], false, ' ');
    for letter in line.chars() {
        is_quoted ^= letter == '"';
        match letter {
            ',' if !is_quoted => fields.push(String::new()),
            '"' if !(is_quoted && previous == '"') => {}
            _ => fields.last_mut().unwrap().push(letter),
        }
        previous = letter;
    }
    fields
}

/// For each row of CSV text, its values in these columns. Names and values have blanks between them.
#[track_caller]
fn rows(csv: &str, names: &str) -> Vec<String> {
    let mut lines = csv.lines().map(fields);
    let header = lines.next().unwrap_or_default();
    let index =
        |name| header.iter().position(|own| own == name).unwrap_or_else(|| panic!("no column {name} in:\n{csv}"));
    let value = |text: &String| text.strip_suffix(".0").unwrap_or(text).to_owned();
    let line = |line: Vec<String>| Vec::from_iter(names.split(' ').map(|name| value(&line[index(name)]))).join(" ");
    lines.map(|own| line(own).trim_end().to_owned()).collect()
}

/// What leaves by one port of a transformer that is given these geometries.
#[track_caller]
fn after(transformer: &str, settings: &str, wkts: &[&str], port: &str, columns: &str) -> Vec<String> {
    let [csv] = Trial::of(transformer, settings).input("Input", &shapes(wkts)).outputs([port]);
    rows(&csv, columns)
}
