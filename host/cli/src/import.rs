//! `geoferry import`.

use std::path::PathBuf;

use clap::Args;
use geoferry_data::Result;
use geoferry_jobs::{CommonArguments, import, parse_setting};

use crate::terminal;

#[derive(Args)]
pub struct Arguments {
    /// An FME workspace (.fmw or .fmwt) or custom transformer (.fmx)
    #[arg(value_name = "JOB")]
    job: PathBuf,

    /// Import with this value of a parameter (repeatable); --NAME VALUE does the same
    #[arg(long = "macro", value_name = "NAME=VALUE", value_parser = parse_setting, allow_hyphen_values = true)]
    macros: Vec<(String, String)>,
}

pub fn run(common: &CommonArguments, Arguments { job, macros }: &Arguments) -> Result<()> {
    terminal::print(&import(job, macros, &common.catalogue(crate::program_folder().as_deref())?)?)
}
