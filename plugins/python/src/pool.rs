//! The Python processes. A job has one for each format that it reads and one for each that it writes.
//!
//! The host makes an object to ask what it supports, another for the schema and a third for the data, and all that for
//! each file. Python takes long to start, so a process waits a moment for the next object, also of the next job.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError};
use std::time::Duration;
use std::{env, mem, process, thread};

use geoferry_cpython::{Python, Worker};
use geoferry_data::Result;

use crate::ffi::{self, Services};
use crate::object::{Module, Role};

const LINGER: Duration = Duration::from_millis(500);

pub type SharedWorker = Arc<Mutex<Worker>>;

/// All that a process is bound to once it has started.
#[derive(PartialEq)]
struct Purpose {
    module: Module,
    role: Role,
    folder: Option<PathBuf>,
    variables: Vec<(OsString, OsString)>,
}

struct Entry {
    purpose: Purpose,
    job: String,
    worker: SharedWorker,
    was_used: bool,
}

impl Entry {
    fn is_idle(&self) -> bool {
        Arc::strong_count(&self.worker) == 1
    }

    /// Jobs that run at once are kept apart, because cancelling one may kill its process.
    fn can_serve(&self, purpose: &Purpose, job: &str) -> bool {
        let is_gone = self.worker.try_lock().is_ok_and(|worker| worker.is_gone());
        self.purpose == *purpose && (self.job == job || self.is_idle()) && !is_gone
    }
}

struct Pool {
    owner: u32,
    entries: Vec<Entry>,
    is_swept: bool,
}

pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn pool() -> MutexGuard<'static, Pool> {
    static POOL: Mutex<Pool> = Mutex::new(Pool { owner: 0, entries: Vec::new(), is_swept: false });
    let mut pool = locked(&POOL);
    if pool.owner != process::id() {
        // A fork has inherited its parent's processes, and must neither use nor end them.
        mem::forget(mem::replace(&mut *pool, Pool { owner: process::id(), entries: Vec::new(), is_swept: false }));
    }
    pool
}

pub fn worker_for(module: &Module, role: Role, job: String, services: &Services) -> Result<SharedWorker> {
    let (folder, variables) = (env::current_dir().ok(), env::vars_os().collect());
    let purpose = Purpose { module: module.clone(), role, folder, variables };
    if let Some(entry) = pool().entries.iter_mut().find(|entry| entry.can_serve(&purpose, &job)) {
        (entry.job, entry.was_used) = (job, true);
        return Ok(entry.worker.clone());
    }
    static END_AT_EXIT: Once = Once::new();
    END_AT_EXIT.call_once(|| ffi::at_exit(end_all));
    let python = Python::find(module.python.as_deref(), &module.home)?;
    let worker = Arc::new(Mutex::new(Worker::start(&python, services)?));
    let mut pool = pool();
    pool.entries.push(Entry { purpose, job, worker: worker.clone(), was_used: true });
    // Without the thread, idle processes stay until geoferry ends.
    pool.is_swept = pool.is_swept || thread::Builder::new().name("geoferry-python".into()).spawn(sweep).is_ok();
    Ok(worker)
}

fn sweep() {
    loop {
        thread::sleep(LINGER);
        let mut pool = pool();
        let is_unwanted = |entry: &mut Entry| entry.is_idle() && !mem::take(&mut entry.was_used);
        let unwanted = Vec::from_iter(pool.entries.extract_if(.., is_unwanted));
        // They end under the lock, so that `end_all` waits for them.
        drop(unwanted);
        pool.is_swept = !pool.entries.is_empty();
        if !pool.is_swept {
            return;
        }
    }
}

extern "C" fn end_all() {
    pool().entries.clear();
}
