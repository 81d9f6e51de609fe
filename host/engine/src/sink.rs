//! Writes tables to a destination, through one writer or one for each layer, and publishes all or nothing.

mod archive;
mod destination;
mod file_names;
mod schema_guard;
mod stage;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use geoferry_data::{Attribute, Error, Layer, Result, Table};
use geoferry_formats::{Dataset, Mode, RowOrigin, Session, Target, Writer, WriterSupport, path_without_password};
use geoferry_tables::Spool;

pub use self::destination::Destination;
use self::destination::Shape;
use self::file_names::FileNames;
pub(crate) use self::schema_guard::SchemaGuard;
use self::stage::Stage;
use crate::flow::Event;
use crate::regroup::regroup;
use crate::sources::is_same_file;

/// Each has files open and buffers filled. Further layers wait in a spool, and are then written one at a time.
const MOST_OPEN_WRITERS: usize = 16;

pub(crate) struct Sink {
    session: Arc<Session>,
    destination: Destination,
    support: WriterSupport,
    shape: Shape,
    guard: SchemaGuard,
    file_names: FileNames,
    /// By layer, or one for all under an empty name. Writers are dropped before the stage that holds their files.
    open: BTreeMap<String, Output>,
    /// Finished in place, and waiting to be committed.
    prepared: Vec<(Writer, PathBuf)>,
    stage: Option<Stage>,
    waiting: Spool,
    committed_rows: usize,
}

struct Output {
    writer: Writer,
    /// The folder that a staged writer has to itself, or the dataset that is changed in place.
    location: PathBuf,
    in_place: bool,
    rows_in_transaction: usize,
}

impl Sink {
    /// Refuses what can be refused before any reading.
    pub fn new(session: &Arc<Session>, destination: Destination) -> Result<Self> {
        let mut support = WriterSupport::of(session, &destination.dataset(&destination.path, &destination.path))?;
        // In an update a missing attribute leaves the stored value, even if the format cannot store that it is missing.
        support.missing |= !destination.keys.is_empty();
        let shape = destination.shape(support)?;
        let (guard, file_names) = (SchemaGuard::default(), FileNames::default());
        let (open, prepared) = (BTreeMap::new(), Vec::new());
        Ok(Self {
            session: session.clone(),
            destination,
            support,
            shape,
            guard,
            file_names,
            open,
            prepared,
            stage: None,
            waiting: Spool::new(session),
            committed_rows: 0,
        })
    }

    pub fn destination(&self) -> &Destination {
        &self.destination
    }

    pub fn support(&self) -> WriterSupport {
        self.support
    }

    /// The name of the one file that is written, without its extensions.
    pub fn file_stem(&self) -> Option<String> {
        let path = &self.destination.path;
        let file = match self.shape {
            Shape::File | Shape::WholeFolder => path.clone(),
            Shape::Gzipped | Shape::Archive => path.with_extension(""),
            Shape::Member => self.destination.member.clone()?,
            Shape::Folder | Shape::StandardOutput | Shape::Database => return None,
        };
        Some(file.file_stem()?.to_string_lossy().into_owned())
    }

    /// Whether another writer can write other layers to the same place.
    pub fn is_shareable(&self) -> bool {
        matches!(self.shape, Shape::Folder | Shape::Database)
    }

    /// Why only one layer may be written, and what to do about it.
    pub fn one_layer_limit(&self) -> Option<String> {
        let is_limited =
            (self.support.multi_file || self.support.only_one_layer) && !self.shape.has_file_for_each_layer();
        let (format, extension) = (&self.destination.format.long_name, &self.destination.extension);
        is_limited
            .then(|| format!("{format} holds one; choose it with --layer, or write to a folder, whose name ends in /, with --to {extension}"))
    }

    /// Whether a reader of this dataset could meet a writer there.
    pub fn may_change_in_place(&self, dataset: &Path) -> bool {
        let path = &self.destination.path;
        let is_within =
            || dataset.canonicalize().is_ok_and(|file| file.parent().is_some_and(|folder| is_same_file(folder, path)));
        self.support.in_place && (dataset == path || is_same_file(dataset, path) || is_within())
    }

    /// The rows that a transaction interval has made permanent.
    pub fn committed_rows(&self) -> usize {
        self.committed_rows
    }

    pub fn write(&mut self, table: Table) -> Result<()> {
        let is_operation = |attribute: &Attribute| attribute.name.eq_ignore_ascii_case("fme_db_operation");
        let needs_keys =
            self.support.upsert && self.destination.mode == Mode::Append && self.destination.keys.is_empty();
        if needs_keys && table.layer().attributes.iter().any(is_operation) {
            let message = "fme_db_operation needs --key, to match rows by; or leave the column out with --select";
            return Err(RowOrigin::place_in(&table, Error::data(message), None));
        }
        let table = if self.support.changing_schema { table } else { self.guard.check(table)? };
        let key = if self.shape.has_file_for_each_layer() { table.layer().name.clone() } else { String::new() };
        let output = match self.open.remove(&key) {
            Some(output) => output,
            None if self.open.len() >= MOST_OPEN_WRITERS => return self.waiting.push(table),
            None => self.open_output(table.layer())?,
        };
        let output = self.open.entry(key).or_insert(output);
        let Some(interval) = self.destination.transaction_interval.map(usize::from).filter(|_| table.rows() > 0) else {
            return output.writer.write(&table);
        };
        let mut start = 0;
        while start < table.rows() {
            if output.rows_in_transaction == interval {
                output.writer.checkpoint()?;
                self.committed_rows += if output.in_place { interval } else { 0 };
                output.rows_in_transaction = 0;
            }
            let end = table.rows().min(start.saturating_add(interval - output.rows_in_transaction));
            output.writer.write(&RowOrigin::slice(&table, start..end))?;
            output.rows_in_transaction += end - start;
            start = end;
        }
        Ok(())
    }

    fn open_output(&mut self, layer: &Layer) -> Result<Output> {
        let Destination { mode, extension, keys, .. } = self.destination.clone();
        let file = match self.shape {
            Shape::Folder | Shape::Archive => {
                let stem = self.file_names.stem_for(&layer.name, &self.session);
                self.destination.path.join(format!("{stem}.{extension}"))
            }
            Shape::Member => self.destination.path.join(self.destination.member.clone().unwrap_or_default()),
            Shape::StandardOutput => format!("stdout.{extension}").into(),
            Shape::Gzipped => self.destination.path.with_extension(""),
            Shape::File | Shape::WholeFolder | Shape::Database => self.destination.path.clone(),
        };
        let is_on_disk = matches!(self.shape, Shape::File | Shape::Folder);
        let size = file.metadata().ok().filter(|_| is_on_disk).map(|metadata| metadata.len());
        if size.is_some() && mode == Mode::Create {
            return Err(destination::already_exists(&file));
        }
        let has_data = size.is_some_and(|size| size > 0) && !self.destination.starts_afresh;
        if self.shape == Shape::Database || (has_data && self.support.in_place) {
            let target = Target { mode, in_place: true, path: file.clone(), extension, keys };
            let own_layer = Some(layer).filter(|_| self.support.multi_file && self.shape == Shape::Database);
            let writer = Writer::open(&self.session, &self.destination.dataset(&file, &file), target, own_layer)?;
            return Ok(Output {
                writer,
                location: path_without_password(&file),
                in_place: true,
                rows_in_transaction: 0,
            });
        }

        let stage =
            self.stage.take().map_or_else(|| Stage::begin(&self.session, self.shape, &self.destination.path), Ok)?;
        let folder = self.stage.insert(stage).new_folder()?;
        let mut renamed = None;
        let dataset: Dataset = if self.shape == Shape::WholeFolder {
            self.destination.dataset(&folder, &file)
        } else if self.support.multi_file {
            let renamed = renamed.insert(layer.clone());
            renamed.metadata.insert(Layer::TEMPLATE_KEY.into(), layer.template().into());
            renamed.name = file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            self.destination.dataset(&folder, file.parent().unwrap_or(Path::new("")))
        } else {
            self.destination.dataset(&folder.join(file.file_name().unwrap_or_default()), &file)
        };
        // Only a writer that is given a folder knows which of the files there are its own.
        let may_exist = has_data || self.shape == Shape::WholeFolder || (self.support.multi_file && is_on_disk);
        let is_afresh = self.destination.starts_afresh && !self.support.multi_file;
        if let Some(stage) = self.stage.as_ref().filter(|_| is_afresh && self.shape == Shape::WholeFolder) {
            stage.supersede_files_in(&file)?;
        }
        let path = if is_afresh {
            // The writer would build on what it finds under the published name.
            folder.join(file.file_name().unwrap_or_default())
        } else if dataset.shown.as_os_str().is_empty() {
            ".".into()
        } else {
            dataset.shown.clone()
        };
        // With keys, the mode also says what to do with a row whose key came earlier.
        let mode = if (may_exist && !is_afresh) || !keys.is_empty() { mode } else { Mode::Create };
        let target = Target { mode, in_place: false, path, extension, keys };
        let writer = Writer::open(&self.session, &dataset, target, renamed.as_ref())?;
        Ok(Output { writer, location: folder, in_place: false, rows_in_transaction: 0 })
    }

    /// Finishes the writers of the layers so far, so that few are open at once.
    pub fn end_layers(&mut self) -> Result<()> {
        if self.shape.has_file_for_each_layer() { self.finish() } else { Ok(()) }
    }

    /// The first phase: completes all output, none of it visible yet.
    pub fn finish(&mut self) -> Result<()> {
        self.finish_open_writers()?;
        let (session, waiting) =
            (self.session.clone(), std::mem::replace(&mut self.waiting, Spool::new(&self.session)));
        regroup(&session, || waiting.tables(), None, &mut |event| match event {
            Event::Table(table) => self.write(table),
            Event::LayersEnded => self.finish_open_writers(),
        })
    }

    fn finish_open_writers(&mut self) -> Result<()> {
        while let Some((_, Output { mut writer, location, in_place, .. })) = self.open.pop_first() {
            writer.finish()?;
            match &mut self.stage {
                Some(stage) if !in_place => stage.gather(&location, &writer.superseded())?,
                _ => self.prepared.push((writer, location)),
            }
        }
        Ok(())
    }

    /// The second phase. Adds to `published` as it goes.
    pub fn publish(mut self, published: &mut Vec<PathBuf>) -> Result<()> {
        if let Some(stage) = self.stage.take() {
            published.extend(stage.publish(self.destination.mode)?);
        }
        for (writer, location) in self.prepared.drain(..) {
            writer.publish()?;
            published.push(location);
        }
        Ok(())
    }
}
