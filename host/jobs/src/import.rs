//! Prints the settings of an FME workspace as TOML.

use std::path::Path;

use geoferry_catalogue::Catalogue;
use geoferry_data::{Error, Result};
use geoferry_graph::{Content, Entry, Setting};
use toml_writer::{ToTomlKey, ToTomlValue};

use crate::is_fme_workspace;
use crate::workspace::{as_one, imported};

const WIDTH: usize = 120;
const NODE_SECTIONS: [&str; 3] = ["readers", "transformers", "writers"];

/// The lines of a TOML workspace that does what the `.fmw` does, or of a linked transformer for an `.fmx`.
pub fn import(job: &Path, given: &[(String, String)], catalogue: &Catalogue) -> Result<Vec<String>> {
    if !is_fme_workspace(job) {
        return Err(Error::usage("import takes one of FME's files: .fmw, .fmwt or .fmx").in_file(job));
    }
    let document = imported(job, given, catalogue).map_err(|gaps| as_one(&gaps))?;
    let mut printer = Printer::default();
    printer.document("", &document)?;
    Ok(printer.lines)
}

/// Everything keeps its order, on which that of readers and of links depends.
#[derive(Default)]
struct Printer {
    lines: Vec<String>,
}

impl Printer {
    /// A workspace or a custom transformer. `prefix` ends in a dot, or is empty.
    fn document(&mut self, prefix: &str, document: &Setting) -> Result<()> {
        let is_section = |key: &str| ["parameters", "custom"].contains(&key) || NODE_SECTIONS.contains(&key);
        let (sections, own): (Vec<_>, Vec<_>) = document.entries().iter().partition(|entry| is_section(&entry.key));
        own.into_iter().try_for_each(|entry| self.pair("", entry))?;
        for Entry { key, value, .. } in sections.into_iter().filter(|entry| !entry.value.entries().is_empty()) {
            if key == "parameters" {
                self.table(&format!("{prefix}{key}"), value)?;
                continue;
            }
            for entry in value.entries() {
                let name = format!("{prefix}{key}.{}", entry.key.to_toml_key());
                if key == "custom" {
                    self.heading(&name);
                    self.document(&format!("{name}."), &entry.value)?;
                } else {
                    self.table(&name, &entry.value)?;
                }
            }
        }
        Ok(())
    }

    fn heading(&mut self, name: &str) {
        self.lines.extend([String::new(), format!("[{name}]")]);
    }

    fn table(&mut self, name: &str, table: &Setting) -> Result<()> {
        self.heading(name);
        // A node reads best with what it is, and what it works on, at the top.
        let mut entries = Vec::from_iter(table.entries());
        if !name.ends_with("parameters") {
            entries.sort_by_key(|entry| (entry.key != "type", !["input", "inputs"].contains(&&*entry.key)));
        }
        entries.into_iter().try_for_each(|entry| self.pair("", entry))
    }

    /// What does not fit on a line gets one for each of its parts.
    fn pair(&mut self, prefix: &str, entry: &Entry) -> Result<()> {
        let key = format!("{prefix}{}", entry.key.to_toml_key());
        let line = format!("{key} = {}", inline(&entry.value)?);
        let is_long = line.chars().count() > WIDTH || line.contains('\n');
        match &entry.value.content {
            Content::Table(entries) if is_long && !entries.is_empty() => {
                return entries.iter().try_for_each(|entry| self.pair(&format!("{key}."), entry));
            }
            Content::List(items) if is_long => {
                self.lines.push(format!("{key} = ["));
                for item in items {
                    self.lines.push(format!("    {},", inline(item)?));
                }
                self.lines.push("]".to_owned());
            }
            _ => self.lines.push(line),
        }
        Ok(())
    }
}

fn inline(setting: &Setting) -> Result<String> {
    Ok(match &setting.content {
        Content::Boolean(truth) => truth.to_toml_value(),
        Content::Integer(integer) => integer.to_toml_value(),
        Content::Real(real) => real.to_toml_value(),
        Content::Text(pieces) => quoted(&String::from_iter(pieces.iter().map(|piece| &*piece.text))),
        Content::List(items) => format!("[{}]", items.iter().map(inline).collect::<Result<Vec<_>>>()?.join(", ")),
        Content::Table(entries) if entries.is_empty() => "{}".to_owned(),
        Content::Table(entries) => {
            let pair = |entry: &Entry| Ok(format!("{} = {}", entry.key.to_toml_key(), inline(&entry.value)?));
            format!("{{ {} }}", entries.iter().map(pair).collect::<Result<Vec<_>>>()?.join(", "))
        }
        Content::Unknown => return Err(setting.place.error("this depends on a parameter; give it with --NAME VALUE")),
    })
}

/// On the way to a terminal, control characters other than LF become escapes, which only these quotes read as such.
fn quoted(text: &str) -> String {
    if text.contains(|letter: char| letter.is_control() && letter != '\n') {
        return toml_writer::TomlStringBuilder::new(text).as_basic().to_toml_value();
    }
    text.to_toml_value()
}
