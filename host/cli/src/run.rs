//! `geoferry run`.

use std::time::Instant;

use geoferry_data::Result;
use geoferry_jobs::{CommonArguments, JobFile, RunArguments};

use crate::{convert, terminal};

pub fn run(common: &CommonArguments, arguments: &RunArguments) -> Result<()> {
    let started = Instant::now();
    let file = JobFile::load(arguments)?;
    convert::report(&terminal::run_job(common, file.loss_policy(), |job| job.run(&file))?, started);
    Ok(())
}
