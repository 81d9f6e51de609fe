//! Runs users' Python in a child process of the CPython that they pick, and exchanges features with it.
//!
//! A [`Request`] names a function in a module of `runtime/geoferry_worker`, and its [`Reply`] is what that returns. An
//! exception becomes an error with the user's part of the traceback. Meanwhile Python may log, and ask the [`Host`].
//!
//! ```no_run
//! use geoferry_cpython::{Host, Python, Request, Worker, load_feature};
//! use geoferry_data::{Feature, Result, Table};
//!
//! fn through_python(table: &Table, host: &dyn Host) -> Result<Vec<Feature>> {
//!     let mut worker = Worker::start(&Python::find(None, "dist".as_ref())?, host)?;
//!     let reply = worker.call(Request::new("module.function").with("text").with_rows(table, 0..table.rows())?, host)?;
//!     let mut features = Vec::new();
//!     for row in reply.items()? {
//!         let mut feature = Feature::default();
//!         load_feature(&mut feature, row)?;
//!         features.push(feature);
//!     }
//!     worker.finish(host).map(|()| features)
//! }
//! ```

mod ffi;
mod incoming;
mod interpreter;
mod notes;
mod outgoing;
mod pickle;
mod plain;
mod process;
mod wire;
mod worker;

pub use incoming::load_feature;
pub use interpreter::Python;
pub use wire::{Reply, Request, fields, items, text, texts};
pub use worker::{Host, Severity, Worker};
