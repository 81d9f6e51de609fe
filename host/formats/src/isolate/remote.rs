//! Readers and writers that live in a child.

use std::sync::Arc;

use geoferry_catalogue::Direction;
use geoferry_data::{Error, ErrorKind, Layer, Result, Table};

use super::child::{Child, Reply};
use super::message::{Answer, Call, ObjectId};
use super::portable::{PortableDataset, PortableRestart, PortableScope, PortableTarget};
use crate::origin::PortableOrigin;
use crate::reader::Restart;
use crate::{Dataset, Partition, ReadScope, ReaderSupport, RowOrigin, Session, Target, WriterSupport};

/// The way to one reader or writer. Dropping it aborts that, if the child still has it.
struct Handle {
    session: Arc<Session>,
    dataset: Dataset,
    child: Arc<Child>,
    id: ObjectId,
    is_open: bool,
}

impl Handle {
    fn new(session: &Arc<Session>, dataset: &Dataset, direction: Direction) -> Result<Self> {
        let child = session.children().get(session, &dataset.format, direction)?;
        Ok(Self { session: session.clone(), dataset: dataset.clone(), id: child.new_object(), child, is_open: false })
    }

    fn call(&self, call: Call, tables: &[Table]) -> Result<Reply> {
        self.child.call(&self.session, call, tables).map_err(|error| self.placed(error))
    }

    /// The child has placed every error but its own death.
    fn placed(&self, error: Error) -> Error {
        let is_death = error.kind() == ErrorKind::Bug && self.child.is_dead();
        if is_death { error.in_file(&self.dataset.shown) } else { error }
    }

    fn mismatch(&self) -> Error {
        self.dataset.locate(Error::bug("its process gave the answer to another question"))
    }

    fn abandon(&mut self) {
        if !std::mem::take(&mut self.is_open) || self.child.is_dead() {
            return;
        }
        self.child.forget_read_ahead(&self.session, self.id);
        match self.call(Call::Abandon(self.id), &[]) {
            Err(error) if error.kind() != ErrorKind::Cancelled => self.session.warn(&error.to_string(), 0),
            _ => {}
        }
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        self.abandon();
    }
}

pub(crate) fn reader_support(session: &Arc<Session>, dataset: &Dataset) -> Result<ReaderSupport> {
    let handle = Handle::new(session, dataset, Direction::Read)?;
    let (answer, _) = handle.call(Call::ReaderSupport(PortableDataset::of(dataset)), &[])?;
    if let Answer::ReaderSupport(support) = answer { Ok(support) } else { Err(handle.mismatch()) }
}

pub(crate) fn writer_support(session: &Arc<Session>, dataset: &Dataset) -> Result<WriterSupport> {
    let handle = Handle::new(session, dataset, Direction::Write)?;
    let (answer, _) = handle.call(Call::WriterSupport(PortableDataset::of(dataset)), &[])?;
    if let Answer::WriterSupport(support) = answer { Ok(support) } else { Err(handle.mismatch()) }
}

pub(crate) fn read_schema(session: &Arc<Session>, dataset: &Dataset, wanted: &[String]) -> Result<Option<Vec<Layer>>> {
    let handle = Handle::new(session, dataset, Direction::Read)?;
    let (answer, tables) = handle.call(Call::ReadSchema(PortableDataset::of(dataset), wanted.to_vec()), &[])?;
    let Answer::Schema { is_known } = answer else { return Err(handle.mismatch()) };
    Ok(is_known.then(|| tables.iter().map(|table| Layer::clone(table.layer())).collect()))
}

pub(crate) fn divide(session: &Arc<Session>, dataset: &Dataset, layer: &str, most: u32) -> Result<Vec<Partition>> {
    let handle = Handle::new(session, dataset, Direction::Read)?;
    let (answer, _) = handle.call(Call::Divide(PortableDataset::of(dataset), layer.to_owned(), most), &[])?;
    if let Answer::Partitions(partitions) = answer { Ok(partitions) } else { Err(handle.mismatch()) }
}

pub(crate) struct RemoteReader(Handle);

impl RemoteReader {
    pub fn open(session: &Arc<Session>, dataset: &Dataset, scope: &ReadScope) -> Result<Self> {
        let mut handle = Handle::new(session, dataset, Direction::Read)?;
        handle.call(Call::OpenReader(handle.id, PortableDataset::of(dataset), PortableScope::of(scope)), &[])?;
        handle.is_open = true;
        Ok(Self(handle))
    }

    pub fn restart(&mut self, restart: Restart) -> Result<()> {
        self.0.child.forget_read_ahead(&self.0.session, self.0.id);
        self.0.call(Call::Search(self.0.id, PortableRestart::of(restart)), &[]).map(drop)
    }

    pub fn read(&mut self) -> Result<Option<Table>> {
        self.0.child.read(&self.0.session, self.0.id).map_err(|error| self.0.placed(error))
    }

    pub fn close(mut self) -> Result<()> {
        self.0.child.forget_read_ahead(&self.0.session, self.0.id);
        self.0.is_open = false;
        self.0.call(Call::CloseReader(self.0.id), &[]).map(drop)
    }
}

/// Each call waits for its answer, so that of two faults in a job it is the same one that is reported.
pub(crate) struct RemoteWriter {
    handle: Handle,
    /// For as long as a crash could leave changes in it.
    target_in_place: Option<Target>,
    superseded: Vec<String>,
}

impl RemoteWriter {
    pub fn open(session: &Arc<Session>, dataset: &Dataset, target: Target, layer: Option<&Layer>) -> Result<Self> {
        let handle = Handle::new(session, dataset, Direction::Write)?;
        let target_in_place = Some(target.clone()).filter(|target| target.in_place && !handle.child.is_dead());
        if target.in_place {
            handle.child.spare_for_changes_in_place();
        }
        let mut writer = Self { handle, target_in_place, superseded: Vec::new() };
        let open = Call::OpenWriter(writer.handle.id, PortableDataset::of(dataset), PortableTarget::of(target));
        let layer = layer.map(|layer| Table::empty(Arc::new(layer.clone())));
        writer.handle.call(open, layer.as_slice())?;
        writer.handle.is_open = true;
        Ok(writer)
    }

    pub fn write(&mut self, table: &Table) -> Result<()> {
        let origin = RowOrigin::of(table).map(|origin| PortableOrigin::of(&origin));
        self.handle.call(Call::Write(self.handle.id, origin), std::slice::from_ref(table)).map(drop)
    }

    pub fn checkpoint(&mut self) -> Result<()> {
        self.handle.call(Call::Checkpoint(self.handle.id), &[]).map(drop)
    }

    pub fn finish(&mut self) -> Result<()> {
        let (answer, _) = self.handle.call(Call::Finish(self.handle.id), &[])?;
        let Answer::Finished { superseded, awaits_publishing } = answer else { return Err(self.handle.mismatch()) };
        (self.superseded, self.handle.is_open) = (superseded, awaits_publishing);
        self.target_in_place.take_if(|_| !awaits_publishing);
        Ok(())
    }

    pub fn superseded(&self) -> Vec<String> {
        self.superseded.clone()
    }

    pub fn publish(mut self) -> Result<()> {
        if !std::mem::take(&mut self.handle.is_open) {
            return Ok(());
        }
        let was_alive = !self.handle.child.is_dead();
        match self.handle.call(Call::Publish(self.handle.id), &[]) {
            Err(error) if was_alive && self.handle.child.is_dead() => {
                Err(error.reworded(|message| format!("{message}; it was committing, so the change may have been made")))
            }
            outcome => outcome.map(|_| self.target_in_place = None),
        }
    }

    /// Has a new child open the dataset and abort, which is when a format rolls back the journal of a dead writer.
    fn roll_back(&self, target: Target) -> Result<()> {
        let Handle { session, dataset, .. } = &self.handle;
        // The job's own session may have been cancelled, and has been given the warnings of opening before.
        let session = session.apart()?;
        let child = Child::start(&session, &dataset.format, Direction::Write)?;
        let id = child.new_object();
        child.call(&session, Call::OpenWriter(id, PortableDataset::of(dataset), PortableTarget::of(target)), &[])?;
        child.call(&session, Call::Abandon(id), &[]).map(drop)
    }
}

impl Drop for RemoteWriter {
    fn drop(&mut self) {
        self.handle.abandon();
        if let Some(target) = self.target_in_place.take().filter(|_| self.handle.child.is_dead())
            && let Err(error) = self.roll_back(target)
        {
            let text = format!("undoing the changes failed: {}", error.message());
            self.handle.session.warn(&format!("{}: {text}", self.handle.dataset.shown.display()), 0);
        }
    }
}
