//! `geoferry transformers`.

use clap::Args;
use geoferry_data::{Error, Result};
use geoferry_jobs::{SettingReference, TypeReference};

use crate::terminal::{self, aligned};

#[derive(Args)]
pub struct Arguments {
    /// The transformer to describe, or Reader or Writer
    name: Option<String>,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(Arguments { name, json }: &Arguments) -> Result<()> {
    let lines = match (name.as_deref().map(TypeReference::named).transpose()?, json) {
        (Some(one), true) => vec![serde_json::to_string_pretty(&one).map_err(Error::bug)?],
        (None, true) => vec![serde_json::to_string_pretty(&TypeReference::all()).map_err(Error::bug)?],
        (Some(one), false) => described(&one),
        (None, false) => listed(&TypeReference::all()),
    };
    terminal::print(&lines)
}

fn listed(all: &[TypeReference]) -> Vec<String> {
    let row = |own: &TypeReference| {
        let first_sentence = own.help[0].split(". ").next().unwrap_or_default().trim_end_matches('.');
        [own.name.to_owned(), first_sentence.to_owned()]
    };
    let rows = aligned("  ", &Vec::from_iter(all.iter().map(row)));
    let mut lines = Vec::new();
    for (index, (own, row)) in all.iter().zip(rows).enumerate() {
        lines.extend((index == 0 || all[index - 1].family != own.family).then(|| own.family.to_owned()));
        lines.push(row);
    }
    lines
}

fn described(one: &TypeReference) -> Vec<String> {
    let ports = |title: &str, names: &[&str]| {
        [title.to_owned(), if names.is_empty() { "none".into() } else { names.join(", ") }]
    };
    let setting = |SettingReference { name, takes, required, default, help }: &SettingReference| {
        let need = default.as_ref().map(|value| format!("; default {value}")).or(required.then(|| "; required".into()));
        [format!("  {name} ({}{})", takes.replace('`', ""), need.unwrap_or_default()), format!("      {help}")]
    };
    let mut lines = vec![one.name.to_owned()];
    lines.extend(one.help.iter().map(|paragraph| format!("  {paragraph}")));
    lines.push(String::new());
    lines.extend(aligned("", &[ports("Inputs:", one.inputs), ports("Outputs:", one.outputs)]));
    lines.push("Settings:".into());
    lines.extend(one.settings.iter().flat_map(setting));
    lines
}
