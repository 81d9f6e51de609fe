//! What a job lends its transformers.

use std::any::Any;
use std::collections::{BTreeMap, HashMap};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use geoferry_catalogue::Catalogue;
use geoferry_data::{Error, Result, Table, Value};
use geoferry_formats::{Mode, Session};
use geoferry_tables::Memory;
use serde::Deserialize;

use crate::{GraphPart, Needs, Node, Paths, Regularity};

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

/// Runs another job to its end, with these values for its parameters.
pub type JobRunner = Box<dyn Fn(&Path, &[(String, String)]) -> Result<()> + Send + Sync>;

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
    /// Those that were read and those that were written, by feature type.
    by_type: Mutex<[BTreeMap<String, u64>; 2]>,
}

impl Totals {
    pub fn add_read(&self, feature_type: &str, rows: u64) {
        self.read.fetch_add(rows, Ordering::Relaxed);
        self.add_to_type(0, feature_type, rows);
    }

    pub fn add_written(&self, feature_type: &str, rows: u64) {
        self.written.fetch_add(rows, Ordering::Relaxed);
        self.add_to_type(1, feature_type, rows);
    }

    /// The numbers read and the numbers written.
    pub fn by_feature_type(&self) -> [BTreeMap<String, u64>; 2] {
        self.by_type.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn add_to_type(&self, side: usize, feature_type: &str, rows: u64) {
        if rows > 0 {
            let mut by_type = self.by_type.lock().unwrap_or_else(PoisonError::into_inner);
            *by_type[side].entry(feature_type.to_owned()).or_default() += rows;
        }
    }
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
    pub paths: Paths,
    /// Whether nodes may run programs and scripts.
    pub allows_scripts: bool,
    /// The job's interpreter, of a type that only the transformers for Python know.
    pub python: Option<Arc<dyn Any + Send + Sync>>,
    pub job_runner: Option<JobRunner>,
    /// For writers that name none.
    pub mode: Mode,
    pub on_rejected: OnRejected,
    pub observer: Option<Arc<dyn Observer>>,
    /// In a 1Exchange job, where results go. What is written elsewhere is an upload, and must be one transaction.
    pub delivery_folder: Option<PathBuf>,
    /// What this run is to do, where it is one of several.
    pub part: Option<GraphPart>,
    pub totals: Totals,
    /// What VariableSetters have set.
    pub variables: Mutex<HashMap<String, Value<'static>>>,
    /// The next number of each Counter that has a name.
    pub counters: Mutex<HashMap<String, i64>>,
    datasets: Mutex<Datasets>,
    publications: Mutex<Vec<Publication>>,
}

impl Environment {
    pub fn new(session: Arc<Session>, formats: Arc<Catalogue>, paths: Paths, mode: Mode) -> Self {
        Self {
            memory: Memory::new(session.memory_limit() / SHARE_FOR_HOLDING),
            session,
            formats,
            paths,
            allows_scripts: false,
            python: None,
            job_runner: None,
            mode,
            on_rejected: OnRejected::default(),
            observer: None,
            delivery_folder: None,
            part: None,
            totals: Totals::default(),
            variables: Mutex::default(),
            counters: Mutex::default(),
            datasets: Mutex::default(),
            publications: Mutex::default(),
        }
    }

    /// Where a dataset that the workspace names is.
    pub fn locate(&self, name: &str) -> Result<PathBuf> {
        self.paths.locate(name)
    }

    /// A node that runs a program or a script calls this when it starts.
    pub fn check_scripts_allowed(&self) -> Result<()> {
        let refusal = || Error::usage("this runs programs; if you trust the workspace, add --allow-scripts");
        self.allows_scripts.then_some(()).ok_or_else(refusal)
    }

    /// Runs another job, which publishes what it writes when it ends.
    pub fn run_job(&self, job: &Path, parameters: &[(String, String)]) -> Result<()> {
        let runner = self.job_runner.as_ref().ok_or_else(|| Error::unsupported("this job cannot run another"))?;
        runner(job, parameters)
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
