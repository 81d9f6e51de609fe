//! The options of `run`, with their help.

use std::path::{Path, PathBuf};

use clap::Args;
use geoferry_catalogue::has_extension;
use geoferry_graph::{GraphPart, Paths};

use crate::arguments::ModeName;
use crate::records::RecordArguments;

/// What `run` takes.
#[derive(Args, Clone, Debug, Default)]
pub struct RunArguments {
    /// A workspace (.toml), an FME workspace (.fmw or .fmwt) or a mapping file (.fme)
    #[arg(value_name = "JOB")]
    pub job: PathBuf,

    /// Set a parameter or define a macro (repeatable); --NAME VALUE does the same
    #[arg(long = "macro", value_name = "NAME=VALUE", value_parser = macro_definition, allow_hyphen_values = true)]
    pub macros: Vec<(String, String)>,

    /// Look in TO for what the job expects in FROM, as in 'C:\FMEData=./data' (repeatable)
    #[arg(long = "map-path", value_name = "FROM=TO", value_parser = path_mapping)]
    pub(crate) path_map: Vec<(String, PathBuf)>,

    /// Let the job run Python scripts and programs
    #[arg(long)]
    pub(crate) allow_scripts: bool,

    /// What to do if a target exists, where the job does not say [default: create]
    #[arg(long, value_enum, ignore_case = true)]
    pub(crate) mode: Option<ModeName>,

    /// Go on, and count it, where a value would change or a row would go
    #[arg(long)]
    pub allow_loss: bool,

    /// Write rows that would change or go to this file, with the reason, and go on
    #[arg(long, value_name = "FILE")]
    pub rejects: Option<PathBuf>,

    /// Write a log in FME's layout to this file [default: for an FME workspace, its LOG_FILE or else NAME.log beside it]
    #[arg(long, value_name = "FILE")]
    pub(crate) log_file: Option<PathBuf>,

    #[command(flatten)]
    pub(crate) records: RecordArguments,

    /// Another job runs this one, and may give it values that it has no parameters for.
    #[arg(skip)]
    pub(crate) is_inner: bool,

    /// What this run is to do, where it is one of several.
    #[arg(skip)]
    pub(crate) part: Option<GraphPart>,
}

fn macro_definition(text: &str) -> Result<(String, String), &'static str> {
    crate::values::setting(text).map_err(|_| "a parameter or a macro needs a value, as in --NAME VALUE")
}

fn path_mapping(text: &str) -> Result<(String, PathBuf), &'static str> {
    let both = text.split_once('=').filter(|(from, to)| !from.is_empty() && !to.is_empty());
    both.map(|(from, to)| (from.to_owned(), to.into())).ok_or(r"write it as FROM=TO, as in 'C:\FMEData=./data'")
}

/// Whether the extension is that of one of FME's workspace files.
pub fn is_fme_workspace(job: &Path) -> bool {
    ["fmw", "fmwt", "fmx"].iter().any(|extension| has_extension(job, extension))
}

impl RunArguments {
    pub(crate) fn paths(&self, folder: &Path, as_on_windows: bool) -> Paths {
        Paths { folder: folder.to_owned(), map: self.path_map.clone(), as_on_windows }
    }

    /// For a job that this one runs. Its records are its own affair.
    pub(crate) fn for_inner(&self, job: &Path, parameters: &[(String, String)]) -> Self {
        let (job, macros, path_map) = (job.to_owned(), parameters.to_vec(), self.path_map.clone());
        let Self { allow_scripts, mode, allow_loss, .. } = *self;
        Self { job, macros, path_map, allow_scripts, mode, allow_loss, is_inner: true, ..Self::default() }
    }
}
