//! What parent and child say to each other. Tables travel beside the messages.

use std::ffi::OsString;

use serde::{Deserialize, Serialize};

use super::outbox::News;
use super::portable::{PortableDataset, PortableError, PortableRestart, PortableScope, PortableTarget};
use crate::origin::PortableOrigin;
use crate::{LossPolicy, Partition, ReaderSupport, WriterSupport};

/// Tells apart the readers or writers in one child.
pub(super) type ObjectId = u64;

/// The parent's first message.
#[derive(Serialize, Deserialize)]
pub(super) struct Setup {
    pub format: String,
    pub db_file: OsString,
    pub program: OsString,
    pub python: Option<OsString>,
    pub threads: usize,
    pub loss_policy: LossPolicy,
    /// Holds the child's scratch folders, so that whichever process lives longer can remove them.
    pub scratch_root: Option<OsString>,
}

/// Each of the parent's further messages.
#[derive(Serialize, Deserialize)]
pub(super) enum Order {
    /// It gets one answer.
    Call(Box<Call>),
    /// The job is stopping. This may come in the middle of a call.
    Cancel,
    Quit,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Call {
    ReaderSupport(PortableDataset),
    WriterSupport(PortableDataset),
    ReadSchema(PortableDataset, Vec<String>),
    Divide(PortableDataset, String, u32),
    OpenReader(ObjectId, PortableDataset, PortableScope),
    Search(ObjectId, PortableRestart),
    /// The answer comes with a table, or with none at the end.
    Read(ObjectId),
    CloseReader(ObjectId),
    /// It comes with an empty table if the writer is for one layer.
    OpenWriter(ObjectId, PortableDataset, PortableTarget),
    /// It comes with the table.
    Write(ObjectId, Option<PortableOrigin>),
    Checkpoint(ObjectId),
    Finish(ObjectId),
    Publish(ObjectId),
    /// Drops a reader or writer, which aborts it.
    Abandon(ObjectId),
}

/// Each of the child's messages.
#[derive(Serialize, Deserialize)]
pub(super) struct Report {
    pub news: News,
    /// `None` while the call goes on.
    pub answer: Option<Result<Answer, PortableError>>,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Answer {
    Done,
    ReaderSupport(ReaderSupport),
    WriterSupport(WriterSupport),
    /// It comes with an empty table for each layer.
    Schema {
        is_known: bool,
    },
    Partitions(Vec<Partition>),
    Finished {
        superseded: Vec<String>,
        /// Otherwise the writer has been destroyed.
        awaits_publishing: bool,
    },
}
