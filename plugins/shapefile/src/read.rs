//! Reads a shapefile, or a dBase table on its own, in ranges of records on all cores.

mod box_tree;
mod cells;
mod charset;
mod column_types;
mod dbf;
mod geometry;
mod index;
mod loops;
mod memo;
mod partition;
mod rings;
mod shp;
mod spelling;
mod survey;

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use geoferry_plugin::{
    Context, Error, GeometryBuilder, GeometryField, Layer, OrderedTasks, Partition, Reader, ReaderSupport, Result,
    Source, SourceFile, Table,
};

pub use self::column_types::DOUBLE_SIZES;
use self::dbf::Dbf;
use self::geometry::Decoder;
use self::index::{Index, Span};
use self::partition::RecordRange;
use self::shp::Shp;
use self::survey::Seen;
use crate::shape_type::ShapeType;
use crate::sidecars::Sidecars;

/// No `.prj` or `.cpg` comes near this size.
const LONGEST_TEXT_SIDECAR: usize = 1 << 20;

/// The reader's settings.
pub struct Options {
    encoding: Option<String>,
    checks_all_rows: bool,
    trims_start: bool,
    chunk_bytes: usize,
    partition: Option<RecordRange>,
}

impl Default for Options {
    fn default() -> Self {
        Self { encoding: None, checks_all_rows: false, trims_start: false, chunk_bytes: 2 << 20, partition: None }
    }
}

impl Options {
    /// For files whose reader the user cannot give settings to.
    pub fn scanning_types() -> Self {
        Self { checks_all_rows: true, ..Self::default() }
    }
}

/// What the tasks share.
struct Files {
    layer: Arc<Layer>,
    shp: Option<Arc<Shp>>,
    /// With the dimensions that the records were found to have.
    shape_type: Option<ShapeType>,
    dbf: Option<Arc<Dbf>>,
    trims_start: bool,
    context: Context,
}

pub struct ShapefileReader {
    files: Arc<Files>,
    index: Option<Index>,
    chunk_bytes: usize,
    seen: Seen,
    next_row: u64,
    /// The row at which the partition ends.
    end_row: Option<u64>,
    /// Each table comes with the row that follows it.
    tasks: OrderedTasks<(Table, u64)>,
    gave_schema: bool,
    gave_table: bool,
}

impl ShapefileReader {
    pub fn of_file(path: &Path, options: &Options, context: &Context) -> Result<Self> {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let sidecars = Sidecars::new(path.parent().unwrap_or(Path::new("")), &stem);
        let is_table = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("dbf"));
        let shp = if is_table { None } else { Some(Arc::new(Shp::open(path, &sidecars)?)) };
        let dbf_path = if is_table { Some(path.to_owned()) } else { sidecars.find("dbf") };
        let dbf = dbf_path.map(|path| Dbf::open(&path, &sidecars, options)).transpose()?;
        let dbf = dbf.map(|dbf| column_types::settle(dbf, options, context)).transpose()?;
        if dbf.is_none() {
            context.warn(&format!("{} has no .dbf beside it, so its features have no attributes", path.display()));
        }

        let (mut shape_type, mut geometry, mut seen) = (None, None, Seen::default());
        if let Some(shp) = &shp
            && let Some(declared) = shp.shape_type
        {
            seen = match &options.partition {
                Some(partition) => partition.seen,
                None => survey::survey(shp, declared, options.chunk_bytes, context)?,
            };
            let (found, types) = survey::types(declared, seen);
            let crs = sidecars.find("prj").map(|path| read_text(&path)).transpose()?.filter(|crs| !crs.is_empty());
            (shape_type, geometry) = (Some(found), Some(GeometryField::new(crs).with_types(types)));
        }
        let layer = Arc::new(Layer::new(stem, dbf.as_ref().map_or_else(Vec::new, |dbf| dbf.attributes()), geometry));
        let rows = options.partition.as_ref().map(|partition| partition.rows.clone());
        Ok(Self {
            index: shp.clone().map(|shp| rows.iter().cloned().fold(Index::new(shp), Index::within)),
            files: Arc::new(Files {
                layer,
                shp,
                shape_type,
                dbf,
                trims_start: options.trims_start,
                context: context.clone(),
            }),
            chunk_bytes: options.chunk_bytes,
            seen,
            next_row: rows.as_ref().map_or(0, |rows| rows.start),
            end_row: rows.map(|rows| rows.end),
            tasks: OrderedTasks::new(context),
            gave_schema: false,
            gave_table: false,
        })
    }

    pub fn layer(&self) -> &Arc<Layer> {
        &self.files.layer
    }

    pub fn shape_type(&self) -> Option<ShapeType> {
        self.files.shape_type
    }

    /// Queues the next range of records, if there is one.
    fn queue_next(&mut self) -> Result<bool> {
        let dbf = self.files.dbf.as_deref();
        // A value takes some 8 bytes in a table, however narrow its field.
        let row_size = dbf.map_or(0, |dbf| dbf.record_size.max(8 * dbf.fields.len()));
        let spans = self.index.as_mut().map_or(Ok(Vec::new()), |index| index.next(self.chunk_bytes, row_size))?;
        let mut count = spans.len() as u64;
        if spans.is_empty() {
            if let Some(index) = self.index.take().filter(|_| self.end_row.is_none()) {
                index.check_end(dbf.map(|dbf| dbf.rows), &self.files.context)?;
            }
            let left = dbf.map_or(0, |dbf| self.end_row.unwrap_or(dbf.rows).saturating_sub(self.next_row));
            count = left.min((self.chunk_bytes / row_size.max(1)).max(1) as u64);
        }
        if count > 0 {
            let (files, rows) = (self.files.clone(), self.next_row..self.next_row + count);
            self.next_row = rows.end;
            self.tasks.push(move || Ok((files.decode(rows.clone(), &spans)?, rows.end)));
        }
        Ok(count > 0)
    }
}

impl Files {
    /// `spans` has one entry for each row, or none once the shapes have run out.
    fn decode(&self, rows: Range<u64>, spans: &[Span]) -> Result<Table> {
        let records = self.dbf.as_ref().map(|dbf| dbf.read(rows.clone())).transpose()?;
        let count = (rows.end - rows.start) as usize;
        let is_live = |row: usize| records.as_ref().is_none_or(|records| !records.is_deleted(row));
        let live = (0..count).filter(|row| is_live(*row)).count();
        self.context.adapted("records that the .dbf marks as deleted were skipped", (count - live) as u64);
        let columns = match (&self.dbf, &records) {
            (Some(dbf), Some(records)) => {
                cells::decode(dbf, records, &self.layer.attributes, live, self.trims_start, &self.context)?
            }
            _ => Vec::new(),
        };

        let mut wkb = GeometryBuilder::new(live, spans.iter().map(|span| span.length as usize + 8).sum());
        if let Some(shp) = &self.shp {
            let mut decoder = Decoder::default();
            shp.for_each_record(rows.start, spans, is_live, |record| match (record, self.shape_type) {
                (Some(record), Some(found)) => wkb.push_with(|out| decoder.write(record, found.dimensions, out)),
                _ => {
                    wkb.push(None);
                    Ok(())
                }
            })?;
        }
        (wkb.rows()..live).for_each(|_| wkb.push(None));
        Table::new(self.layer.clone(), live, columns, self.shape_type.map(|_| wkb.finish()).transpose()?)
    }
}

impl Reader for ShapefileReader {
    const SUPPORTS: &'static [ReaderSupport] =
        &[ReaderSupport::FinalSchema, ReaderSupport::StoredSchema, ReaderSupport::Partitions];

    fn open(source: &Source, context: &Context) -> Result<Self> {
        let chunk_bytes = context.setting("CHUNK_BYTES").and_then(|size| size.parse().ok());
        let partition = source.partition.as_ref().map(|bytes| RecordRange::of_partition(bytes, source.path()));
        let options = Options {
            encoding: context.setting("ENCODING").filter(|name| !name.is_empty()),
            checks_all_rows: context.flag("CHECK_ALL_ROWS", false),
            trims_start: context.flag("TRIM_LEADING_BLANKS", true),
            chunk_bytes: chunk_bytes.unwrap_or(Options::default().chunk_bytes),
            partition: partition.transpose()?,
        };
        Self::of_file(source.path(), &options, context)
    }

    fn divide(&mut self, _: &str, most: u32) -> Result<Vec<Partition>> {
        partition::divide(self, most)
    }

    fn read_schema(&mut self) -> Result<Option<Arc<Layer>>> {
        Ok((!std::mem::replace(&mut self.gave_schema, true)).then(|| self.layer().clone()))
    }

    fn read(&mut self) -> Result<Option<Table>> {
        loop {
            while !self.tasks.is_full() && self.queue_next()? {}
            let Some((table, done)) = self.tasks.pop()? else {
                let is_first = !std::mem::replace(&mut self.gave_table, true);
                return Ok(is_first.then(|| Table::empty(self.layer().clone())));
            };
            match (&self.files.dbf, &self.index) {
                (Some(dbf), _) => self.files.context.progress(done, dbf.rows.max(done)),
                (None, Some(index)) => index.report_progress(&self.files.context),
                (None, None) => {}
            }
            if table.rows() > 0 {
                self.gave_table = true;
                return Ok(Some(table));
            }
        }
    }
}

/// The trimmed text of a `.prj` or `.cpg`.
fn read_text(path: &Path) -> Result<String> {
    let file = SourceFile::open(path)?;
    if file.size() > LONGEST_TEXT_SIDECAR as u64 {
        return Err(Error::data("the file is too large to be a shapefile's .prj or .cpg").in_file(path));
    }
    let bytes = file.read_up_to(0, LONGEST_TEXT_SIDECAR)?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    Ok(text.trim_matches(|character: char| character.is_whitespace() || character.is_control()).to_owned())
}
