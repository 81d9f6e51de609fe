//! `geoferry check`.

use std::path::PathBuf;

use clap::Args;
use geoferry_data::{Error, Result};
use geoferry_jobs::{CommonArguments, JobFile, check_json, mistakes_as_one, parse_setting};

use crate::terminal;

#[derive(Args)]
pub struct Arguments {
    /// A workspace (.toml, .fmw, .fmwt), a custom transformer (.fmx), a mapping file (.fme), or a folder of .fmw files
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
    let catalogue = common.catalogue(crate::program_folder().as_deref())?;
    if job.is_dir() {
        let survey = JobFile::survey(job, macros, &catalogue)?;
        terminal::print(&if *json { vec![format!("{:#}", survey.json())] } else { survey.lines() })?;
        return match survey.total() - survey.supported() {
            0 => Ok(()),
            blocked => {
                Err(Error::unsupported(format!("{blocked} cannot run; `geoferry check FILE` names the nodes of one")))
            }
        };
    }
    let mistakes = JobFile::check(job, macros, &catalogue);
    if *json {
        terminal::print(&[format!("{:#}", check_json(&mistakes))])?;
    } else if mistakes.is_empty() {
        let needed = JobFile::needed_parameters(job, macros)?;
        let options = String::from_iter(needed.iter().map(|name| format!(" --{name} VALUE")));
        let advice = if needed.is_empty() { "" } else { "; a run needs" };
        terminal::say(&format!("{}: no mistakes{advice}{options}", job.display()));
    }
    if mistakes.is_empty() { Ok(()) } else { Err(mistakes_as_one(&mistakes)) }
}
