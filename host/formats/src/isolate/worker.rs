//! Carries out the parent's calls on a plugin that this process has loaded.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use geoferry_catalogue::{Catalogue, Format};
use geoferry_data::{Error, Origin, Result, Table};

use super::child::Reply;
use super::message::{Answer, Call, ObjectId};
use super::portable::PortableDataset;
use crate::reader::LoadedReader;
use crate::writer::LoadedWriter;
use crate::{Dataset, ReaderSupport, Session, WriterSupport, divide, read_schema};

/// Dropping it aborts whatever is still open.
pub(super) struct Worker {
    session: Arc<Session>,
    format: Result<Arc<Format>>,
    readers: HashMap<ObjectId, LoadedReader>,
    writers: HashMap<ObjectId, LoadedWriter>,
}

fn found<T>(object: Option<T>) -> Result<T> {
    object.ok_or_else(|| Error::bug("internal error: a call to an isolated plugin is out of order"))
}

impl Worker {
    pub fn new(session: Arc<Session>, db_file: &Path, name: &str) -> Self {
        let catalogue = Catalogue::scan(Vec::from_iter(db_file.parent().map(Path::to_owned)).as_slice());
        let format = catalogue.formats().iter().find(|format| format.name == name && format.db_file == db_file);
        let format = format.cloned().ok_or_else(|| Error::io(format!("it no longer declares {name}")).in_file(db_file));
        Self { session, format, readers: HashMap::new(), writers: HashMap::new() }
    }

    fn dataset(&self, dataset: PortableDataset) -> Result<Dataset> {
        Ok(dataset.restore(self.format.clone()?))
    }

    pub fn perform(&mut self, call: Call, table: Option<Table>) -> Result<Reply> {
        let session = &self.session;
        match call {
            Call::ReaderSupport(dataset) => {
                return Ok((Answer::ReaderSupport(ReaderSupport::of(session, &self.dataset(dataset)?)?), Vec::new()));
            }
            Call::WriterSupport(dataset) => {
                return Ok((Answer::WriterSupport(WriterSupport::of(session, &self.dataset(dataset)?)?), Vec::new()));
            }
            Call::ReadSchema(dataset, wanted) => {
                let layers = read_schema(session, &self.dataset(dataset)?, &wanted)?;
                let answer = Answer::Schema { is_known: layers.is_some() };
                return Ok((answer, layers.into_iter().flatten().map(|layer| Table::empty(Arc::new(layer))).collect()));
            }
            Call::Divide(dataset, layer, most) => {
                return Ok((Answer::Partitions(divide(session, &self.dataset(dataset)?, &layer, most)?), Vec::new()));
            }
            Call::Read(id) => return Ok((Answer::Done, Vec::from_iter(found(self.readers.get_mut(&id))?.read()?))),
            Call::Finish(id) => return Ok((self.finish(id)?, Vec::new())),
            Call::OpenReader(id, dataset, scope) => {
                self.readers.insert(id, LoadedReader::open(session, &self.dataset(dataset)?, &scope.restore())?);
            }
            Call::Search(id, restart) => found(self.readers.get_mut(&id))?.restart(restart.restore())?,
            Call::CloseReader(id) => found(self.readers.remove(&id))?.close()?,
            Call::OpenWriter(id, dataset, target) => {
                let layer = table.as_ref().map(|table| &**table.layer());
                self.writers.insert(id, LoadedWriter::open(session, &self.dataset(dataset)?, target.restore(), layer)?);
            }
            Call::Write(id, origin) => {
                let origin = origin.and_then(|origin| origin.restore()).map(|origin| origin as Origin);
                found(self.writers.get_mut(&id))?.write(&found(table)?.with_origin(origin))?;
            }
            Call::Checkpoint(id) => found(self.writers.get_mut(&id))?.checkpoint()?,
            Call::Publish(id) => found(self.writers.remove(&id))?.publish()?,
            Call::Abandon(id) => drop((self.readers.remove(&id), self.writers.remove(&id))),
        }
        Ok((Answer::Done, Vec::new()))
    }

    /// Destroys a writer that has nothing left to do, so that a crash in that still fails the job.
    fn finish(&mut self, id: ObjectId) -> Result<Answer> {
        let writer = found(self.writers.get_mut(&id))?;
        writer.finish()?;
        let (superseded, awaits_publishing) = (writer.superseded(), writer.awaits_publishing());
        if !awaits_publishing {
            self.writers.remove(&id);
        }
        Ok(Answer::Finished { superseded, awaits_publishing })
    }
}
