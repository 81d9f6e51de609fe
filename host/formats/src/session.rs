//! What all readers and writers of one job share.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use geoferry_data::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::isolate::{Children, Outbox};
use crate::services::locked;
use crate::{LossPolicy, Rejection, Rejects};

/// Beyond this many different notices, more would only bury the first.
const MOST_NOTICES: usize = 200;
const DEFAULT_MEMORY_LIMIT: usize = 2 << 30;

/// Something that the user is told once, when the job ends.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Notice {
    pub is_warning: bool,
    pub text: String,
    /// How many things it concerns, or 0 if they are not counted.
    pub count: u64,
}

/// How a job is to run.
#[derive(Default)]
pub struct SessionOptions {
    /// `None` uses every core.
    pub threads: Option<usize>,
    pub loss_policy: LossPolicy,
    /// In bytes. `None` is the default.
    pub memory_limit: Option<usize>,
    /// The job stops once this is set.
    pub cancel: Arc<AtomicBool>,
    /// Told the share of the source that has been read, from any thread.
    pub on_progress: Option<Box<dyn Fn(f64) + Send + Sync>>,
    /// With this, plugins run in child processes, and may go this long without progress.
    pub plugin_timeout: Option<Duration>,
    /// The `geoferry` program, as which those children run, and beside which Python finds our modules.
    pub program: Option<PathBuf>,
    /// The interpreter or virtual environment that the user has named for plugins and scripts in Python.
    pub python: Option<PathBuf>,
}

/// Whether a job is to stop, at the user's wish or because it has failed.
#[derive(Clone)]
pub(crate) struct Cancellation([Arc<AtomicBool>; 2]);

impl Cancellation {
    pub fn is_set(&self) -> bool {
        self.0.iter().any(|flag| flag.load(Ordering::Relaxed))
    }
}

/// One job's thread pool, cancellation, notices and loss rule.
pub struct Session {
    options: SessionOptions,
    pool: rayon_core::ThreadPool,
    stopped: Arc<AtomicBool>,
    rejected: AtomicU64,
    rejected_before_writing: AtomicU64,
    rejects: Mutex<Rejects>,
    notices: Mutex<Vec<Notice>>,
    children: Children,
    /// In a child, what would be told or counted goes here, on its way to the parent.
    outbox: Option<Arc<Outbox>>,
    scratch_root: Option<PathBuf>,
}

impl Session {
    pub fn new(options: SessionOptions) -> Result<Arc<Self>> {
        Self::start(options).map(Arc::new)
    }

    pub(crate) fn in_child(
        options: SessionOptions,
        outbox: Arc<Outbox>,
        scratch_root: Option<PathBuf>,
    ) -> Result<Arc<Self>> {
        Ok(Arc::new(Self { outbox: Some(outbox), scratch_root, ..Self::start(options)? }))
    }

    /// A session that isolates plugins as this one does, and shares nothing with it.
    pub fn apart(&self) -> Result<Self> {
        let SessionOptions { plugin_timeout, program, python, .. } = &self.options;
        let (plugin_timeout, program, python) = (*plugin_timeout, program.clone(), python.clone());
        Self::start(SessionOptions { threads: Some(1), plugin_timeout, program, python, ..SessionOptions::default() })
    }

    fn start(options: SessionOptions) -> Result<Self> {
        let threads = options.threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
        let pool = rayon_core::ThreadPoolBuilder::new().num_threads(threads).thread_name(|n| format!("geoferry-{n}"));
        let pool = pool.build().map_err(|error| Error::io(format!("cannot start {threads} threads: {error}")))?;
        Ok(Self {
            options,
            pool,
            stopped: Arc::default(),
            rejected: 0.into(),
            rejected_before_writing: 0.into(),
            rejects: Mutex::default(),
            notices: Mutex::default(),
            children: Children::default(),
            outbox: None,
            scratch_root: None,
        })
    }

    pub(crate) fn options(&self) -> &SessionOptions {
        &self.options
    }

    /// The value of `--python`.
    pub fn python(&self) -> Option<&Path> {
        self.options.python.as_deref()
    }

    /// The folder of the `geoferry` program, which holds the stock formats and our modules for Python.
    pub fn home(&self) -> Option<&Path> {
        self.options.program.as_deref()?.parent()
    }

    /// Whether plugins run in child processes.
    pub fn isolates(&self) -> bool {
        self.options.plugin_timeout.is_some()
    }

    pub(crate) fn children(&self) -> &Children {
        &self.children
    }

    /// Ends the child processes that are not in use. A task may hold the session until after the program has ended.
    pub fn release_children(&self) {
        self.children.release();
    }

    pub(crate) fn scratch_root(&self) -> PathBuf {
        self.scratch_root.clone().unwrap_or_else(std::env::temp_dir)
    }

    /// The bytes beyond which tables are held on disk.
    pub fn memory_limit(&self) -> usize {
        self.options.memory_limit.unwrap_or(DEFAULT_MEMORY_LIMIT)
    }

    pub fn thread_count(&self) -> usize {
        self.pool.current_num_threads()
    }

    /// Queues work that waits for no other work, and does not panic.
    pub fn spawn(&self, task: impl FnOnce() + Send + 'static) {
        let outbox = self.outbox.clone();
        self.pool.spawn_fifo(move || {
            task();
            outbox.iter().for_each(|outbox| outbox.note_progress());
        });
    }

    /// Tells whatever still runs to give up, because the job has failed elsewhere.
    pub fn stop(&self) {
        self.stopped.store(true, Ordering::Relaxed);
    }

    pub fn check_cancelled(&self) -> Result<()> {
        let cancelled = self.options.cancel.load(Ordering::Relaxed) || self.stopped.load(Ordering::Relaxed);
        if cancelled { Err(Error::cancelled()) } else { Ok(()) }
    }

    pub(crate) fn cancellation(&self) -> Cancellation {
        Cancellation([self.options.cancel.clone(), self.stopped.clone()])
    }

    /// Shows that an isolated plugin does not hang.
    pub(crate) fn note_progress(&self) {
        self.outbox.iter().for_each(|outbox| outbox.note_progress());
    }

    pub fn progress(&self, share: f64) {
        self.outbox.iter().for_each(|outbox| outbox.set_share(share));
        self.options.on_progress.iter().for_each(|tell| tell(share));
    }

    /// Warns once for each text, with the sum of the counts.
    pub fn warn(&self, text: &str, count: u64) {
        self.add_notice(true, text, count, 1);
    }

    /// Says something that is no cause for concern, once.
    pub fn note(&self, text: &str) {
        self.add_notice(false, text, 0, 1);
    }

    /// `count` is the sum over the `times` that the notice was given.
    pub(crate) fn add_notice(&self, is_warning: bool, text: &str, count: u64, times: u64) {
        if let Some(outbox) = &self.outbox {
            return outbox.add_notice(is_warning, text, count, times);
        }
        let mut notices = self.notices.lock().unwrap_or_else(PoisonError::into_inner);
        let is_new = !notices.iter().any(|notice| notice.text == text);
        let (text, count) =
            if is_new && notices.len() >= MOST_NOTICES { ("further warnings", times) } else { (text, count) };
        match notices.iter_mut().find(|notice| notice.text == text) {
            Some(notice) => notice.count += count,
            None => notices.push(Notice { is_warning, text: text.to_owned(), count }),
        }
    }

    /// Suits the notices so far to the kind of job.
    pub fn reword_notices(&self, reword: impl Fn(&str) -> String) {
        let mut notices = self.notices.lock().unwrap_or_else(PoisonError::into_inner);
        notices.iter_mut().for_each(|notice| notice.text = reword(&notice.text));
    }

    pub fn notices(&self) -> Vec<Notice> {
        self.notices.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// The number of rows that were left out because they could not be written.
    pub fn rejected(&self) -> u64 {
        self.rejected.load(Ordering::Relaxed)
    }

    pub(crate) fn count_rejected(&self, rows: u64) {
        self.rejected.fetch_add(rows, Ordering::Relaxed);
        self.outbox.iter().for_each(|outbox| outbox.count_rejected(rows));
    }

    /// Those of [`Session::rejected`] that no writer was given.
    pub fn rejected_before_writing(&self) -> u64 {
        self.rejected_before_writing.load(Ordering::Relaxed)
    }

    pub fn count_rejected_before_writing(&self) {
        self.rejected_before_writing.fetch_add(1, Ordering::Relaxed);
    }

    pub(crate) fn keep_rejection(&self, rejection: Rejection) {
        match &self.outbox {
            Some(outbox) => outbox.add_rejection(rejection),
            None => locked(&self.rejects).push(&rejection),
        }
    }

    /// The rows that have been set aside.
    pub fn take_rejects(&self) -> Rejects {
        std::mem::take(&mut locked(&self.rejects))
    }
}
