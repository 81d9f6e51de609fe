//! Work in parts. Only `divide` is in the header; the rest serves the Python package's Spark module.

use std::num::NonZeroU32;
use std::path::PathBuf;

use clap::Args;
use geoferry_data::{Error, Result};
use geoferry_formats::LossPolicy;
use geoferry_jobs::{Division, JobFile, RunArguments, conversion_json};
use serde_json::json;

use super::{GeoferryJob, Line, SourceArguments, parse};

#[derive(Args)]
struct Divided<T: Args> {
    #[command(flatten)]
    whole: T,
    #[arg(long = "parts", id = "count_of_parts", value_name = "N")]
    parts: Option<NonZeroU32>,
}

#[derive(Args)]
struct RunPartArguments {
    #[command(flatten)]
    whole: RunArguments,
    #[arg(long)]
    part: String,
    /// A JSON object, with a path for each writer
    #[arg(long)]
    part_targets: String,
}

#[derive(Args)]
struct PartsTarget {
    target: PathBuf,
    #[arg(long)]
    to: Option<String>,
}

impl GeoferryJob {
    pub fn divide(&self, arguments: &[String]) -> Result<()> {
        let Line { own: Divided { whole: SourceArguments { sources, read }, parts }, common } =
            parse::<Divided<SourceArguments>>(arguments)?;
        let parts = self.start(&common, read.loss_policy())?.divide(&sources, &read, parts)?;
        self.results().findings = json!({ "parts": parts });
        Ok(())
    }

    pub fn divide_run(&self, arguments: &[String]) -> Result<()> {
        let Line { own: Divided { whole, parts }, common } = parse::<Divided<RunArguments>>(arguments)?;
        let file = JobFile::load(&whole)?;
        let Division { parts, writers } = file.divide(self.start(&common, file.loss_policy())?, parts)?;
        let writers = writers
            .iter()
            .map(|(name, folder, mode)| json!({ "name": name, "folder": folder.to_string_lossy(), "mode": mode }));
        self.results().findings = json!({ "parts": parts, "writers": Vec::from_iter(writers) });
        Ok(())
    }

    pub fn run_part(&self, arguments: &[String]) -> Result<()> {
        let Line { own: RunPartArguments { whole, part, part_targets }, common } = parse(arguments)?;
        let targets = serde_json::from_str(&part_targets).map_err(Error::usage)?;
        let file = JobFile::load(&whole.for_part(&part, targets)?)?;
        let conversion = self.start(&common, file.loss_policy())?.run(&file)?;
        self.results().findings = conversion_json(&conversion);
        Ok(())
    }

    pub fn suffix_of_parts(&self, arguments: &[String]) -> Result<()> {
        let Line { own: PartsTarget { target, to }, common } = parse(arguments)?;
        let suffix = self.start(&common, LossPolicy::Fail)?.suffix_of_parts(&target, to.as_deref())?;
        self.results().findings = json!({ "suffix": suffix });
        Ok(())
    }
}
