//! A reader or writer in Python, and calls of the driver that `geoferry_worker.formats` has put around it.

use std::path::PathBuf;
use std::sync::atomic::{AtomicI64, Ordering};

use geoferry_cpython::{Reply, Request, texts};
use geoferry_data::{Error, Result, Value};

use crate::ffi::Services;
use crate::pool::{self, SharedWorker, locked};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Reader,
    Writer,
}

/// What the host says of a format in Python.
#[derive(Clone, PartialEq)]
pub struct Module {
    name: String,
    /// The folder of the format's `.db` file.
    folder: String,
    pub python: Option<PathBuf>,
    pub home: PathBuf,
}

pub struct Object {
    id: i64,
    worker: SharedWorker,
    pub services: Services,
}

impl Object {
    pub fn create(services: Services, role: Role) -> Result<Self> {
        static NEXT_ID: AtomicI64 = AtomicI64::new(0);
        let unfit = || Error::unsupported("this library serves only formats whose metafile says FORMAT_TYPE PYTHON");
        let fact = |name| services.setting(name).ok_or_else(unfit);
        let module = Module {
            name: fact("geoferry.python_module")?,
            folder: fact("geoferry.format_folder")?,
            python: services.setting("geoferry.python").map(PathBuf::from),
            home: fact("geoferry.home")?.into(),
        };
        let worker = pool::worker_for(&module, role, fact("geoferry.job")?, &services)?;

        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        let function = if role == Role::Reader { "formats.create_reader" } else { "formats.create_writer" };
        let macros = services.macros().into_iter().map(|(name, value)| (name.into(), value.into()));
        let request = Request::new(function)
            .with(id)
            .with_texts([&module.folder, &module.name, &services.type_name, &services.keyword])
            .with(Value::List(services.lines().iter().map(texts).collect()))
            .with(Value::Record(macros.collect()));
        locked(&worker).call(request, &services)?;
        Ok(Self { id, worker, services })
    }

    /// A call of one of the driver's methods, to which its arguments are added.
    pub fn request(&self, method: &str) -> Request {
        Request::new("formats.call").with(self.id).with(method)
    }

    pub fn call(&self, request: Request) -> Result<Reply> {
        locked(&self.worker).call(request, &self.services)
    }

    /// Calls a method that takes and gives nothing.
    pub fn tell(&self, method: &str) -> Result<()> {
        self.call(self.request(method)).map(drop)
    }

    pub fn is_true(&self, method: &str) -> Result<bool> {
        Ok(self.call(self.request(method))?.value()? == Value::Boolean(true))
    }

    pub fn open(&self, dataset: &str, parameters: &[String]) -> Result<()> {
        self.call(self.request("open").with(dataset).with_texts(parameters)).map(drop)
    }
}

impl Drop for Object {
    fn drop(&mut self) {
        // This fails only if Python is gone, and the object with it.
        let _ = self.call(Request::new("formats.destroy").with(self.id));
    }
}
