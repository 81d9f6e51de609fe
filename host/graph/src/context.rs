//! What a job lends its transformers.

use std::collections::HashMap;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use geoferry_catalogue::Catalogue;
use geoferry_data::{Result, Table};
use geoferry_formats::{Mode, Session};
use geoferry_tables::Memory;
use serde::Deserialize;

use crate::{Needs, Node, Regularity};

/// Readers, writers and the tables on their way need the rest of the memory limit.
const SHARE_FOR_HOLDING: usize = 2;

/// What happens to a feature at a `<Rejected>` port that has no link.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OnRejected {
    #[default]
    Stop,
    Continue,
}

/// The second phase of a writer that has finished. It adds what it publishes to the list.
pub type Publication = Box<dyn FnOnce(&mut Vec<PathBuf>) -> Result<()> + Send>;

/// Is shown the tables of a run, from any thread. Of two tables on one port, that with the lower `serial` is the earlier.
pub trait Observer: Send + Sync {
    fn arrived(&self, node: &Node, input: usize, serial: u64, table: &Table);
    fn left(&self, node: &Node, output: usize, serial: u64, table: &Table);
}

/// Numbers of features, as they grow.
#[derive(Default)]
pub struct Totals {
    pub read: AtomicU64,
    /// Given to writers, which may yet leave some out.
    pub written: AtomicU64,
    /// They left by a port that has no link, or a reader's filter took them out.
    pub filtered: AtomicU64,
    /// They left by a `<Rejected>` port that has no link.
    pub rejected: AtomicU64,
}

/// What a job's readers and writers must know of each other.
#[derive(Default)]
pub struct Datasets {
    pub read: Vec<PathBuf>,
    /// Features will name further datasets to read.
    pub may_read_any: bool,
    /// Each file or table that is being written, with the name of its node.
    pub written: HashMap<PathBuf, String>,
    /// Those that a FeatureWriter has finished, and that are not visible until the job ends.
    pub unpublished: Vec<PathBuf>,
    /// The writer that changes something outside [`Environment::delivery_folder`].
    pub applying: Option<String>,
}

/// What all nodes of a job share.
pub struct Environment {
    pub session: Arc<Session>,
    pub formats: Arc<Catalogue>,
    /// For the tables that blocking transformers hold.
    pub memory: Memory,
    /// The workspace's, which relative paths start from.
    pub folder: PathBuf,
    /// For writers that name none.
    pub mode: Mode,
    pub on_rejected: OnRejected,
    pub observer: Option<Arc<dyn Observer>>,
    /// In a 1Exchange job, where results go. What is written elsewhere is an upload, and must be one transaction.
    pub delivery_folder: Option<PathBuf>,
    pub totals: Totals,
    datasets: Mutex<Datasets>,
    publications: Mutex<Vec<Publication>>,
}

impl Environment {
    pub fn new(session: Arc<Session>, formats: Arc<Catalogue>, folder: PathBuf, mode: Mode) -> Self {
        Self {
            memory: Memory::new(session.memory_limit() / SHARE_FOR_HOLDING),
            session,
            formats,
            folder,
            mode,
            on_rejected: OnRejected::default(),
            observer: None,
            delivery_folder: None,
            totals: Totals::default(),
            datasets: Mutex::default(),
            publications: Mutex::default(),
        }
    }

    /// Where a dataset that the workspace names is.
    pub fn path(&self, name: &str) -> PathBuf {
        if crate::setting::is_relative(name) { self.folder.join(name) } else { Path::new(name).into() }
    }

    pub fn datasets(&self) -> MutexGuard<'_, Datasets> {
        self.datasets.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Keeps the publication until the whole job has succeeded, and drops it otherwise.
    pub fn publish_at_the_end(&self, publication: Publication) {
        self.publications.lock().unwrap_or_else(PoisonError::into_inner).push(publication);
    }

    pub fn take_publications(&self) -> Vec<Publication> {
        std::mem::take(&mut self.publications.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// One node's view of the job.
#[derive(Clone)]
pub struct Context {
    pub(crate) environment: Arc<Environment>,
    /// The node's, as the user gave it.
    pub name: String,
    pub(crate) inputs: Vec<Option<Regularity>>,
    pub(crate) linked_outputs: Vec<bool>,
    pub(crate) needs: Option<Needs>,
}

impl Context {
    /// How alike the tables on an input will be, or `None` if it has no link.
    pub fn regularity(&self, input: usize) -> Option<Regularity> {
        self.inputs[input]
    }

    pub fn is_linked(&self, output: usize) -> bool {
        self.linked_outputs[output]
    }

    /// What the nodes behind this one take from its features, if that is not everything.
    pub fn needs(&self) -> Option<&Needs> {
        self.needs.as_ref()
    }

    /// Warns once for each text, with the node's name and the sum of the counts.
    pub fn warn(&self, text: &str, count: u64) {
        self.session.warn(&format!("{}: {text}", self.name), count);
    }
}

impl Deref for Context {
    type Target = Environment;

    fn deref(&self) -> &Environment {
        &self.environment
    }
}
