//! Readers and writers as the engine sees them, whether their plugin runs in this process or in a child.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use geoferry_data::{Layer, Result, Search, SearchKind, Table};

use crate::isolate::{self, RemoteReader, RemoteWriter};
use crate::reader::{self, LoadedReader, Restart};
use crate::writer::LoadedWriter;
use crate::{Dataset, Partition, ReadScope, ReaderSupport, RowOrigin, Session, Slice, Target, WriterSupport};

enum Place<L, R> {
    Loaded(Box<L>),
    Remote(Box<R>),
}

/// Evaluates the same expression on either kind of object.
macro_rules! either {
    ($place:expr, $object:ident => $call:expr) => {
        match $place {
            Place::Loaded($object) => $call,
            Place::Remote($object) => $call,
        }
    };
}

impl ReaderSupport {
    /// Asks the plugin, without opening the dataset.
    pub fn of(session: &Arc<Session>, dataset: &Dataset) -> Result<Self> {
        if session.isolates() { isolate::reader_support(session, dataset) } else { Self::of_loaded(session, dataset) }
    }
}

impl WriterSupport {
    /// Asks the plugin, without opening the dataset.
    pub fn of(session: &Arc<Session>, dataset: &Dataset) -> Result<Self> {
        if session.isolates() { isolate::writer_support(session, dataset) } else { Self::of_loaded(session, dataset) }
    }
}

/// The layers of a dataset, from a reader that is opened for that alone. `None` if the format cannot tell.
/// If `wanted` names layers, the reader may leave the others out.
pub fn read_schema(session: &Arc<Session>, dataset: &Dataset, wanted: &[String]) -> Result<Option<Vec<Layer>>> {
    let read = if session.isolates() { isolate::read_schema } else { reader::read_schema };
    read(session, dataset, wanted)
}

/// At most `most` partitions of a layer, and none if it cannot be divided. The reader must have
/// [`ReaderSupport::partitions`].
pub fn divide(session: &Arc<Session>, dataset: &Dataset, layer: &str, most: u32) -> Result<Vec<Partition>> {
    let divide = if session.isolates() { isolate::divide } else { reader::divide };
    divide(session, dataset, layer, most)
}

/// Reads a dataset's features as tables, which [`admit`](crate::admit) has yet to check. Unless it is closed, dropping
/// it aborts.
pub struct Reader {
    place: Place<LoadedReader, RemoteReader>,
    session: Arc<Session>,
    shown: PathBuf,
    slice: Option<Slice>,
    rows_so_far: HashMap<String, u64>,
    is_searching: bool,
}

impl Reader {
    pub fn open(session: &Arc<Session>, dataset: &Dataset, scope: &ReadScope) -> Result<Self> {
        let place = if session.isolates() {
            Place::Remote(Box::new(RemoteReader::open(session, dataset, scope)?))
        } else {
            Place::Loaded(Box::new(LoadedReader::open(session, dataset, scope)?))
        };
        let (session, shown, slice) = (session.clone(), dataset.shown.clone(), dataset.slice.clone());
        Ok(Self { place, session, shown, slice, rows_so_far: HashMap::new(), is_searching: false })
    }

    /// Starts again with the rows that the search finds, wherever reading had got to.
    pub fn search(&mut self, search: &Search) -> Result<()> {
        either!(&mut self.place, reader => reader.restart(Restart::for_search(search)))?;
        self.rows_so_far.clear();
        self.is_searching =
            search.kind != SearchKind::AllFeatures || search.where_clause.is_some() || !search.tests.is_empty();
        Ok(())
    }

    /// The next table; `None` after the last.
    pub fn read(&mut self) -> Result<Option<Table>> {
        let table = loop {
            self.session.check_cancelled()?;
            let Some(table) = either!(&mut self.place, reader => reader.read())? else { return Ok(None) };
            if self.slice.as_ref().is_none_or(|slice| slice.layer == table.layer().name) {
                break table;
            }
        };
        let partition = self.slice.as_ref().and_then(|slice| slice.partition.as_ref());
        let rows_before = partition.map_or(0, |partition| partition.rows_before);
        let rows = self.rows_so_far.entry(table.layer().name.clone()).or_insert(rows_before);
        let origin = RowOrigin::new(self.shown.clone(), &table.layer().name, *rows, self.is_searching);
        *rows += table.rows() as u64;
        Ok(Some(table.with_origin(Some(Arc::new(origin)))))
    }

    pub fn close(self) -> Result<()> {
        either!(self.place, reader => reader.close())
    }
}

/// Writes tables through a plugin. Dropping it before [`Writer::publish`] undoes what it did in place.
pub struct Writer(Place<LoadedWriter, RemoteWriter>);

impl Writer {
    /// Opens the dataset and starts a transaction. `layer` is the one layer of a multi-file writer, named as its files are.
    pub fn open(session: &Arc<Session>, dataset: &Dataset, target: Target, layer: Option<&Layer>) -> Result<Self> {
        Ok(Self(if session.isolates() {
            Place::Remote(Box::new(RemoteWriter::open(session, dataset, target, layer)?))
        } else {
            Place::Loaded(Box::new(LoadedWriter::open(session, dataset, target, layer)?))
        }))
    }

    pub fn write(&mut self, table: &Table) -> Result<()> {
        either!(&mut self.0, writer => writer.write(table))
    }

    /// Commits what has been written, and starts the next transaction.
    pub fn checkpoint(&mut self) -> Result<()> {
        either!(&mut self.0, writer => writer.checkpoint())
    }

    /// The first phase: completes the output without making it visible.
    pub fn finish(&mut self) -> Result<()> {
        either!(&mut self.0, writer => writer.finish())
    }

    /// Files beside the target that the finished writer wants gone on publishing.
    pub fn superseded(&self) -> Vec<String> {
        either!(&self.0, writer => writer.superseded())
    }

    /// The second phase, for what was written in place. Staged files are the caller's to move.
    pub fn publish(self) -> Result<()> {
        either!(self.0, writer => writer.publish())
    }
}
