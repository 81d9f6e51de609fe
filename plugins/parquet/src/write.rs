//! Writes one layer as GeoParquet 1.1, or as plain Parquet if it has no geometry. Row groups are encoded on all cores.

mod append;
mod dictionary;
mod encode;
mod encodings;
mod losses;
mod output;
mod plan;
mod shapes;
mod values;

use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;

use geoferry_plugin::arrow_array::Array;
use geoferry_plugin::{Context, Error, Layer, Mode, Reader, Result, Table, Target, Writer, WriterSupport};
use parquet::basic::Compression;
use parquet::errors::ParquetError;

use self::losses::Losses;
use self::output::Output;
use self::plan::Plan;
use crate::read::ParquetReader;

/// A row group ends at this size in memory, however few its rows.
const GROUP_BYTES: usize = 24 << 20;

/// The writer's settings.
#[derive(Clone, Copy)]
pub struct Options {
    compression: Compression,
    group_rows: usize,
    has_covering: bool,
    offsets_as_text: bool,
}

impl Options {
    fn of(context: &Context) -> Self {
        Self {
            compression: match context.setting("COMPRESSION").as_deref() {
                Some("none") => Compression::UNCOMPRESSED,
                Some("gzip") => Compression::GZIP(Default::default()),
                Some("brotli") => Compression::BROTLI(Default::default()),
                Some("lz4") => Compression::LZ4_RAW,
                _ => Compression::SNAPPY,
            },
            group_rows: context.setting("ROW_GROUP_SIZE").and_then(|rows| rows.parse().ok()).unwrap_or(65_536).max(1),
            has_covering: context.flag("WRITE_COVERING_BBOX", true),
            offsets_as_text: context.setting("TIMESTAMP_OFFSETS").is_some_and(|form| form == "text"),
        }
    }
}

fn failed(error: ParquetError) -> Error {
    match error {
        ParquetError::External(cause) => Error::io(cause),
        other => Error::unsupported(format!("cannot write Parquet: {other}")),
    }
}

fn size_of_values(values: &dyn Array) -> usize {
    values.to_data().get_slice_memory_size().unwrap_or_else(|_| values.get_array_memory_size())
}

pub struct ParquetWriter {
    context: Context,
    options: Options,
    /// Until the output has it.
    file: Option<File>,
    /// The file whose rows come first, until they are written.
    appends_to: Option<PathBuf>,
    /// That file's columns, which new rows must fit.
    existing: Option<Arc<Layer>>,
    /// The first tables, from which the types of timestamps are chosen, and their size.
    sample: (Vec<Table>, usize),
    output: Option<Output>,
}

impl ParquetWriter {
    fn start(&mut self) -> Result<()> {
        let Some(file) = self.file.take() else { return Ok(()) };
        if let Some(path) = self.appends_to.take() {
            return self.start_with_existing(file, &path).map_err(|error| error.in_file(path));
        }
        let sample = std::mem::take(&mut self.sample.0);
        let no_layer = Layer::new("", Vec::new(), None);
        let layer = sample.first().map_or(&no_layer, |table| table.layer());
        let plan = Plan::new(layer, &sample, self.options, &self.context)?;
        self.output = Some(Output::new(file, plan, &self.context)?);
        sample.into_iter().try_for_each(|table| self.write(table))
    }

    fn start_with_existing(&mut self, file: File, path: &std::path::Path) -> Result<()> {
        let mut reader = ParquetReader::of_file(path, &Default::default(), &self.context)?;
        if let Some(column) = reader.converted_columns().next() {
            let why = "appending would change this column's type, which is read but not written; write a new file";
            return Err(Error::unsupported(why).in_column(column));
        }
        let plan = Plan::new(reader.layer(), &[], self.options, &self.context)?;
        let output = self.output.insert(Output::new(file, plan, &self.context)?);
        while let Some(table) = reader.read()? {
            output.add(&table, Losses::new(&table, &self.context))?;
        }
        self.existing = Some(reader.layer().clone());
        Ok(())
    }
}

impl Writer for ParquetWriter {
    const SUPPORTS: &'static [WriterSupport] = &[
        WriterSupport::OnlyOneLayer,
        WriterSupport::UtcOffsets,
        WriterSupport::SeveralGeometries,
        WriterSupport::Append,
    ];

    fn open(target: &Target, context: &Context) -> Result<Self> {
        let is_appending = target.mode == Mode::Append && target.published_path.is_file();
        Ok(Self {
            context: context.clone(),
            options: Options::of(context),
            file: Some(File::options().read(true).write(true).create(true).truncate(true).open(target.path())?),
            appends_to: is_appending.then(|| target.published_path.clone()),
            existing: None,
            sample: Default::default(),
            output: None,
        })
    }

    fn write(&mut self, table: Table) -> Result<()> {
        if self.appends_to.is_some() {
            self.start()?;
        }
        let Some(output) = &mut self.output else {
            let columns = table.columns().iter().map(|column| size_of_values(&column.values));
            self.sample.1 += columns.chain(table.geometry().map(|wkb| size_of_values(wkb))).sum::<usize>();
            let awaits_more = table.columns().iter().any(|column| column.utc_offsets.is_some());
            self.sample.0.push(table);
            return if awaits_more && self.sample.1 < GROUP_BYTES { Ok(()) } else { self.start() };
        };
        let mut losses = Losses::new(&table, &self.context);
        match &self.existing {
            Some(layer) => output.add(&append::conformed(&table, layer, &mut losses)?, losses),
            None => output.add(&table, losses),
        }
    }

    fn finish(&mut self) -> Result<()> {
        self.start()?;
        self.output.take().map_or(Ok(()), Output::finish)
    }

    fn abort(&mut self) {
        (self.file, self.output, self.sample) = (None, None, Default::default());
    }
}
