//! What the host knows of one reader or writer, and does for it.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use geoferry_crs::Crs;
use geoferry_data::{Error, Result};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use crate::mapping_file::MappingFile;
use crate::{Dataset, RowOrigin, Session};

/// What a writer does about data that is there already.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mode {
    #[default]
    Create,
    Replace,
    Append,
    Upsert,
}

/// Where a writer's output will be once it is published.
#[derive(Clone, Debug, Default)]
pub struct Target {
    pub mode: Mode,
    /// The dataset's location is the target itself, and not a staging path.
    pub in_place: bool,
    pub path: PathBuf,
    pub extension: String,
    /// The attributes by which rows are matched.
    pub keys: Vec<String>,
}

/// All that one reader or writer is lent.
pub struct Services {
    pub session: Arc<Session>,
    pub dataset: Dataset,
    pub mapping_file: MappingFile,
    /// `None` for a reader.
    pub target: Option<Target>,
    /// The part of the job's progress that this reader stands for.
    pub progress_range: Option<Range<f64>>,
    is_quiet: bool,
    scratch: Mutex<Option<TempDir>>,
    superseded: Mutex<Vec<String>>,
    /// The feature that is being written on the feature path.
    current_row: Mutex<(Option<Arc<RowOrigin>>, usize)>,
}

pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Reads the CRS that a dataset declares.
pub fn parse_crs(definition: &str) -> Result<Crs> {
    Crs::parse(definition).map_err(|error| Error::data(format!("{error}; name the source's CRS with --from-crs")))
}

impl Services {
    pub fn new(session: &Arc<Session>, dataset: &Dataset, mapping_file: MappingFile) -> Self {
        Self {
            session: session.clone(),
            dataset: dataset.clone(),
            mapping_file,
            target: None,
            progress_range: None,
            is_quiet: false,
            scratch: Mutex::default(),
            superseded: Mutex::default(),
            current_row: Mutex::default(),
        }
    }

    /// Drops warnings, for a schema reader: the data reader gives the same ones, and they would be counted twice.
    pub fn quiet(self) -> Self {
        Self { is_quiet: true, ..self }
    }

    pub fn with_target(self, target: Target) -> Self {
        Self { target: Some(target), ..self }
    }

    pub fn with_progress_range(self, range: Range<f64>) -> Self {
        Self { progress_range: Some(range), ..self }
    }

    /// One of the dataset's settings, or a fact that the bridge needs in order to run a format in Python.
    pub fn setting(&self, name: &str) -> Option<String> {
        let (format, session) = (&self.dataset.format, &self.session);
        let text = |path: Option<&Path>| path.map(|path| path.to_string_lossy().into_owned());
        match name {
            "geoferry.python_module" => format.python_module.clone(),
            "geoferry.format_folder" => text(format.db_file.parent()),
            "geoferry.python" => text(session.python()),
            "geoferry.home" => text(session.home()),
            // Sessions that are cancelled together count as one job.
            "geoferry.job" => Some(format!("{:p}", session.options().cancel)),
            _ => self.dataset.setting(name).map(String::from),
        }
    }

    pub fn progress(&self, done: u64, total: u64) {
        self.session.note_progress();
        if let Some(range) = self.progress_range.as_ref().filter(|_| total > 0) {
            self.session.progress(range.start + (range.end - range.start) * (done.min(total) as f64 / total as f64));
        }
    }

    /// A reader's warning names its file, as a job may read many.
    pub fn warn(&self, text: &str, count: u64) {
        if self.is_quiet {
            return;
        }
        let (text, file) = (self.dataset.in_users_terms(text), self.dataset.shown.to_string_lossy());
        let needs_file = self.target.is_none() && !text.contains(&*file);
        self.session.warn(&if needs_file { format!("{file}: {text}") } else { text }, count);
    }

    pub fn scratch_folder(&self) -> Result<PathBuf> {
        let mut scratch = locked(&self.scratch);
        let folder = match scratch.take() {
            Some(folder) => folder,
            None => TempDir::with_prefix_in("geoferry-", self.session.scratch_root())
                .map_err(|error| Error::io(format!("cannot make a temporary folder: {error}; set TMPDIR")))?,
        };
        Ok(scratch.insert(folder).path().to_owned())
    }

    /// A task may hold the services a little longer than the job lasts, so this does not wait for their drop.
    pub fn remove_scratch_folder(&self) {
        locked(&self.scratch).take();
    }

    pub fn supersede(&self, file_name: &str) {
        locked(&self.superseded).push(file_name.to_owned());
    }

    pub fn superseded(&self) -> Vec<String> {
        locked(&self.superseded).clone()
    }

    pub fn set_current_row(&self, origin: Option<Arc<RowOrigin>>, row: usize) {
        *locked(&self.current_row) = (origin, row);
    }

    pub fn current_row(&self) -> (Option<Arc<RowOrigin>>, usize) {
        locked(&self.current_row).clone()
    }
}
