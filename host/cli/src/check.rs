//! `geoferry check`.

use std::path::PathBuf;

use clap::Args;
use geoferry_data::Result;
use geoferry_jobs::{CommonArguments, JobFile, check_json, mistakes_as_one, parse_setting};

use crate::terminal;

#[derive(Args)]
pub struct Arguments {
    /// A workspace (.toml) or a mapping file (.fme)
    #[arg(value_name = "JOB")]
    job: PathBuf,

    /// Check with this value of a parameter or a macro (repeatable); --NAME VALUE does the same
    #[arg(long = "macro", value_name = "NAME=VALUE", value_parser = parse_setting, allow_hyphen_values = true)]
    macros: Vec<(String, String)>,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(common: &CommonArguments, Arguments { job, macros, json }: &Arguments) -> Result<()> {
    let mistakes = JobFile::check(job, macros, &common.catalogue(crate::program_folder().as_deref())?);
    if *json {
        terminal::print(&[format!("{:#}", check_json(&mistakes))])?;
    } else if mistakes.is_empty() {
        terminal::say(&format!("{}: no mistakes", job.display()));
    }
    if mistakes.is_empty() { Ok(()) } else { Err(mistakes_as_one(&mistakes)) }
}
