//! The Python process of one job.

use std::path::{Path, absolute};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use geoferry_cpython::{Host, Python, Reply, Request, Worker};
use geoferry_data::{Error, Layer, Result};
use geoferry_formats::Session;
use geoferry_graph::{Context, Script};

use crate::lifecycle::Begun;
use crate::services::{Message, Services};

/// It starts Python only when a script is to run.
pub struct Interpreter {
    pub(crate) services: Services,
    pub(crate) begun: Mutex<Option<Begun>>,
    worker: Mutex<Option<Worker>>,
    /// Those of the features that scripts have been given. A feature comes back with the index of its own.
    layers: Mutex<Vec<Arc<Layer>>>,
}

pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Adds the script's name in tracebacks, the folder of the modules beside it, and its parts.
pub(crate) fn with_script(request: Request, label: &str, script: &Script) -> Result<Request> {
    let folder = whole_path(script.folder())?;
    Ok(request.with(label).with(folder).with_texts(script.parts()))
}

/// Python has another current folder than ours.
pub(crate) fn whole_path(path: &Path) -> Result<String> {
    Ok(absolute(Path::new(".").join(path))?.display().to_string())
}

impl Interpreter {
    /// Only `cancel` interrupts a script, because the shut-down script must run to its end in a session that has stopped.
    pub fn new(session: &Arc<Session>, cancel: Arc<AtomicBool>) -> Self {
        let (begun, worker, layers) = Default::default();
        Self { services: Services::new(session, cancel), begun, worker, layers }
    }

    /// What scripts have logged since the last call.
    pub fn take_messages(&self) -> Vec<Message> {
        self.services.take_messages()
    }

    pub(crate) fn of(context: &Context) -> Result<Arc<Self>> {
        context.check_scripts_allowed()?;
        let own = context.python.clone().and_then(|python| python.downcast().ok());
        own.ok_or_else(|| Error::unsupported("this job cannot run Python"))
    }

    pub(crate) fn call(&self, request: Request) -> Result<Reply> {
        self.call_for(&self.services, request)
    }

    pub(crate) fn call_for(&self, host: &dyn Host, request: Request) -> Result<Reply> {
        let mut slot = locked(&self.worker);
        let worker = match &mut *slot {
            Some(worker) => worker,
            none => none.insert(self.start()?),
        };
        worker.call(request, host)
    }

    fn start(&self) -> Result<Worker> {
        let session = &self.services.session;
        let home = session.home().ok_or_else(|| Error::io("it is unknown where geoferry's modules for Python are"))?;
        Worker::start(&Python::find(session.python(), home)?, &self.services)
    }

    /// If Python has died, the next call starts another.
    pub(crate) fn revive(&self) {
        locked(&self.worker).take_if(|worker| worker.is_gone());
    }

    /// Lets Python end as a program does.
    pub(crate) fn finish(&self) -> Result<()> {
        self.revive();
        let worker = locked(&self.worker).take();
        worker.map_or(Ok(()), |worker| worker.finish(&self.services))
    }

    pub(crate) fn number_of(&self, layer: &Arc<Layer>) -> usize {
        let mut layers = locked(&self.layers);
        layers.iter().rposition(|known| Arc::ptr_eq(known, layer) || known == layer).unwrap_or_else(|| {
            layers.push(layer.clone());
            layers.len() - 1
        })
    }

    pub(crate) fn layer(&self, number: usize) -> Option<Arc<Layer>> {
        locked(&self.layers).get(number).cloned()
    }
}
