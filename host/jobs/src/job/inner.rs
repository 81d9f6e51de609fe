//! A job that another one runs, as with a WorkspaceRunner.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use geoferry_data::{Error, Result};
use geoferry_formats::{Session, SessionOptions};
use geoferry_graph::JobRunner;

use super::Job;
use crate::{JobFile, RunArguments};

const DEEPEST: usize = 8;

/// What an inner job takes from the session of the outer one.
#[derive(Clone)]
pub(super) struct Heritage {
    threads: Option<usize>,
    memory_limit: Option<usize>,
    cancel: Arc<AtomicBool>,
    plugin_timeout: Option<Duration>,
    program: Option<PathBuf>,
    python: Option<PathBuf>,
    depth: usize,
}

impl Heritage {
    pub fn of(options: &SessionOptions) -> Self {
        let SessionOptions { threads, memory_limit, plugin_timeout, .. } = *options;
        let (cancel, program, python) = (options.cancel.clone(), options.program.clone(), options.python.clone());
        Self { threads, memory_limit, cancel, plugin_timeout, program, python, depth: 0 }
    }
}

impl Job {
    /// Is set when the user cancels.
    pub(crate) fn cancel_flag(&self) -> Arc<AtomicBool> {
        self.heritage.cancel.clone()
    }

    /// `arguments` are those of this job.
    pub(crate) fn runner(&self, arguments: RunArguments) -> JobRunner {
        let (catalogue, outer) = (self.catalogue.clone(), self.session.clone());
        let heritage = Heritage { depth: self.heritage.depth + 1, ..self.heritage.clone() };
        Box::new(move |path: &Path, parameters: &[(String, String)]| -> Result<()> {
            let Heritage { threads, memory_limit, cancel, plugin_timeout, program, python, depth } = heritage.clone();
            if depth > DEEPEST {
                return Err(Error::usage(format!("jobs run each other more than {DEEPEST} deep")).in_file(path));
            }
            let file = JobFile::load(&arguments.for_inner(path, parameters))?;
            let loss_policy = file.loss_policy();
            let options = SessionOptions {
                threads,
                loss_policy,
                memory_limit,
                cancel,
                on_progress: None,
                plugin_timeout,
                program,
                python,
            };
            let job = Job { catalogue: catalogue.clone(), session: Session::new(options)?, heritage: heritage.clone() };
            let outcome = job.run(&file);
            for notice in job.notices() {
                let text = format!("{}: {}", path.file_name().unwrap_or_default().display(), notice.text);
                if notice.is_warning { outer.warn(&text, notice.count) } else { outer.note(&text) }
            }
            outcome.map(drop)
        })
    }
}
