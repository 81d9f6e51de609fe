//! What a rule works with.

use std::cell::Cell;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use geoferry_catalogue::Format;
use geoferry_data::{Error, Result};
use geoferry_formats::{Dataset, LossPolicy, Session, SessionOptions, WriterSupport};

use crate::journal::Journal;
use crate::request::{Subject, is_on_disk};
use crate::writing::Place;
use crate::{Assignment, Request};

/// Why a rule did not reach its end.
pub(crate) enum Stop {
    Skipped(String),
    Failed(Error),
}

impl<E: Into<Error>> From<E> for Stop {
    fn from(error: E) -> Self {
        Self::Failed(error.into())
    }
}

pub(crate) type Outcome<T = ()> = Result<T, Stop>;

pub(crate) fn skipped<T>(reason: &str) -> Outcome<T> {
    Err(Stop::Skipped(reason.to_owned()))
}

pub(crate) struct Bench {
    pub journal: &'static Journal,
    subject: Subject,
    request: Request,
    /// Sessions that share it are one job, whose readers in Python share their module.
    cancel: Arc<AtomicBool>,
    shared_folder: PathBuf,
    own_folder: PathBuf,
    folders_made: Cell<usize>,
}

impl Bench {
    pub fn new(subject: Subject, request: Request, assignment: &Assignment, journal: &'static Journal) -> Self {
        let (shared_folder, own_folder) = (assignment.folder.clone(), assignment.own_folder());
        Self {
            journal,
            subject,
            request,
            cancel: Arc::default(),
            shared_folder,
            own_folder,
            folders_made: Cell::new(0),
        }
    }

    pub fn format(&self) -> &Format {
        &self.subject.format
    }

    /// Two threads, so that tasks overlap on any machine.
    pub fn session_with(&self, loss_policy: LossPolicy) -> Result<Arc<Session>> {
        let (cancel, program, python) =
            (self.cancel.clone(), self.request.program.clone(), self.request.python.clone());
        Session::new(SessionOptions {
            threads: Some(2),
            loss_policy,
            cancel,
            program,
            python,
            ..SessionOptions::default()
        })
    }

    pub fn session(&self) -> Result<Arc<Session>> {
        self.session_with(LossPolicy::Allow)
    }

    pub fn source(&self, location: &Path) -> Dataset {
        self.dataset(location, &self.subject.reader_settings)
    }

    pub fn destination(&self, location: &Path) -> Dataset {
        self.dataset(location, &self.subject.writer_settings)
    }

    fn dataset(&self, location: &Path, settings: &[(String, String)]) -> Dataset {
        Dataset { settings: settings.to_vec(), ..Dataset::new(self.subject.format.clone(), location.to_owned()) }
    }

    pub fn new_folder(&self) -> Result<PathBuf> {
        let folder = self.own_folder.join((self.folders_made.replace(self.folders_made.get() + 1) + 1).to_string());
        fs::create_dir(&folder)?;
        Ok(folder)
    }

    /// Holds every dataset that the check makes.
    pub fn shared_folder(&self) -> &Path {
        &self.shared_folder
    }

    /// Where the rule `write` leaves its dataset for the rules after it.
    pub fn written_sample_folder(&self) -> PathBuf {
        self.shared_folder.join("sample")
    }

    /// Skips the rule unless there is a writer that the check can drive.
    pub fn writer_support(&self) -> Outcome<WriterSupport> {
        if !self.format().writes {
            return skipped("the format has no writer");
        }
        if !is_on_disk(self.format()) {
            return skipped("the writer's datasets are not files, and the check writes to no database");
        }
        Ok(WriterSupport::of(&self.session()?, &self.destination(&self.own_folder))?)
    }

    /// Skips the rule unless there is a reader, and something for it to read.
    pub fn samples(&self) -> Outcome<Vec<PathBuf>> {
        if !self.format().reads {
            return skipped("the format has no reader");
        }
        let mut samples = self.subject.samples.clone();
        if self.written_sample_folder().exists() {
            samples.insert(0, Place::at(self, self.written_sample_folder())?.readable());
        }
        if samples.is_empty() {
            return skipped(
                "there is nothing to read; pass --sample FILE, or put files in a folder `samples` beside the .db",
            );
        }
        Ok(samples)
    }

    /// Runs the reader's half of a rule and the writer's. The rule is skipped only if neither can run.
    pub fn both_halves(&self, reading: impl FnOnce() -> Outcome, writing: impl FnOnce() -> Outcome) -> Outcome {
        let (mut has_run, mut reasons) = (false, Vec::new());
        let mut take = |is_declared: bool, outcome: Outcome| match outcome {
            Ok(()) => has_run = true,
            Err(Stop::Skipped(reason)) => reasons.extend(is_declared.then_some(reason)),
            Err(Stop::Failed(error)) => {
                has_run = true;
                self.journal.error(&error.to_string());
            }
        };
        take(self.format().reads, reading());
        take(self.format().writes, writing());
        if !has_run {
            return skipped(&reasons.join("; "));
        }
        reasons.iter().for_each(|reason| self.journal.note(&format!("only half of it ran: {reason}")));
        Ok(())
    }
}

/// A dataset's name, for messages.
pub(crate) fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

/// Every file in a folder, at any depth, with its contents.
pub(crate) fn contents_of(folder: &Path) -> Result<Vec<(PathBuf, Vec<u8>)>> {
    let mut files = Vec::new();
    for entry in folder.read_dir()? {
        match entry?.path() {
            path if path.is_dir() => files.extend(contents_of(&path)?),
            path => files.push((path.clone(), fs::read(path)?)),
        }
    }
    files.sort();
    Ok(files)
}

/// Says which call an error came from.
pub(crate) fn of_call(method: &str) -> impl Fn(Error) -> Error {
    move |error| Error::new(error.kind(), format!("{method} failed: {error}"))
}
