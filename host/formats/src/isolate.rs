//! Runs plugins in child processes, so that a crash or a hang fails the job and nothing more.
//!
//! A session has one child for each format and direction. The child runs the same protocols as a job without isolation
//! does, and the parent sends it one request at a time.

mod channel;
mod child;
mod ffi;
mod message;
mod outbox;
mod portable;
mod remote;
mod serve;
pub(crate) mod tables;
mod watchdog;
mod worker;

use std::time::Duration;

pub(crate) use child::Children;
pub(crate) use outbox::Outbox;
pub(crate) use remote::{RemoteReader, RemoteWriter, divide, read_schema, reader_support, writer_support};
pub use serve::serve_as_child;

/// The first argument of a `geoferry` that is to be a child. Its parent's version and log level follow.
pub const CHILD_COMMAND: &str = "isolated-plugin";

/// How often the child reports, and how often the parent looks at it.
const TICK: Duration = Duration::from_millis(50);

/// How long a plugin has to stop by itself once its job is over.
const GRACE: Duration = Duration::from_secs(2);
