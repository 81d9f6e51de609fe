//! Reads a Parquet file on all cores: small row groups side by side, and the columns of a large one side by side.

mod columns;
mod damage;
mod delta;
mod filter;
mod footer;
mod geo;
mod group;
mod pages;
mod prune;
mod selection;
mod thrift;
mod values;

use std::collections::VecDeque;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use geoferry_plugin::{
    Context, Error, Layer, OrderedTasks, Partition, Reader, ReaderSupport, Result, Search, SearchKind, Source, Table,
};

use self::columns::Contents;
use self::footer::ParquetFile;
use self::group::GroupReader;
use self::selection::{Group, Selection};

/// The size up to which one task decodes a row group whole. The columns of a larger one are decoded side by side, in far
/// less memory, though its geometry then keeps the other threads waiting.
const WHOLE_GROUP_BYTES: u64 = 32 << 20;
const BYTES_A_THREAD: u64 = 24 << 20;
/// Beyond one group for each thread, only small ones are decoded ahead.
const SPARE_BYTES_A_THREAD: u64 = 8 << 20;

const NO_GEOMETRY: &str = "geoferry_no_geometry";

/// The reader's settings.
#[derive(Clone, Default)]
pub struct Options {
    geometry_column: Option<String>,
    doubts_geometry_types: bool,
    int96_as_nanoseconds: bool,
    /// The row groups to read, if not all.
    groups: Option<Range<u64>>,
}

pub struct ParquetReader {
    context: Context,
    contents: Arc<Contents>,
    groups: Range<u64>,
    scan: Scan,
    gave_schema: bool,
}

/// One pass over the rows that a search finds.
struct Scan {
    selection: Arc<Selection>,
    unqueued: VecDeque<Group>,
    queued: VecDeque<Group>,
    /// The first tables of each queued group, and the means to read any others.
    tasks: OrderedTasks<(Vec<Table>, Option<GroupReader>)>,
    ready: VecDeque<Table>,
    unfinished: Option<GroupReader>,
    gave_table: bool,
}

impl ParquetReader {
    pub fn of_file(path: &Path, options: &Options, context: &Context) -> Result<Self> {
        let contents = Arc::new(Contents::of(Arc::new(ParquetFile::open(path)?), options, context)?);
        let groups = options.groups.clone().unwrap_or(0..u64::MAX);
        let scan = Scan::new(&contents, &groups, &Search::new(SearchKind::AllFeatures), context)?;
        Ok(Self { context: context.clone(), contents, groups, scan, gave_schema: false })
    }

    pub fn layer(&self) -> &Arc<Layer> {
        &self.scan.selection.layer
    }

    /// The columns that are not given in the type in which they are stored.
    pub fn converted_columns(&self) -> impl Iterator<Item = &str> {
        self.contents.converted_columns()
    }
}

impl Scan {
    fn new(contents: &Arc<Contents>, groups: &Range<u64>, search: &Search, context: &Context) -> Result<Self> {
        let selection = Arc::new(Selection::new(contents.clone(), search)?);
        Ok(Self {
            unqueued: selection.groups().filter(|group| groups.contains(&(group.index as u64))).collect(),
            selection,
            queued: VecDeque::new(),
            tasks: OrderedTasks::new(context),
            ready: VecDeque::new(),
            unfinished: None,
            gave_table: false,
        })
    }

    fn top_up(&mut self, context: &Context) {
        let threads = context.thread_count() as u64;
        let (whole, budget) = (WHOLE_GROUP_BYTES, (threads * BYTES_A_THREAD).max(2 * WHOLE_GROUP_BYTES));
        while let Some(&group) = self.unqueued.front() {
            let bytes = self.queued.iter().fold(group.bytes, |sum, queued| sum.saturating_add(queued.bytes));
            let room = if (self.queued.len() as u64) < threads { budget } else { threads * SPARE_BYTES_A_THREAD };
            if self.tasks.is_full() || (bytes > room && !self.queued.is_empty()) {
                return;
            }
            let selection = self.selection.clone();
            self.tasks.push(move || GroupReader::open(selection, group)?.start(whole));
            self.queued.extend(self.unqueued.pop_front());
        }
    }

    fn next(&mut self, context: &Context) -> Result<Option<Table>> {
        loop {
            if let Some(table) = self.ready.pop_front() {
                return Ok(Some(table));
            }
            if let Some(reader) = &mut self.unfinished {
                context.progress(reader.next_row(), self.selection.contents.file.rows);
                match reader.next_on_pool(context)? {
                    Some(table) => return Ok(Some(table)),
                    None => self.unfinished = None,
                }
            }
            self.top_up(context);
            let Some(((tables, rest), group)) = self.tasks.pop()?.zip(self.queued.pop_front()) else { return Ok(None) };
            context.progress(group.first_row, self.selection.contents.file.rows);
            (self.ready, self.unfinished) = (tables.into(), rest);
            if self.unfinished.is_none() {
                self.top_up(context);
            }
        }
    }
}

impl Reader for ParquetReader {
    const SUPPORTS: &'static [ReaderSupport] = &[
        ReaderSupport::FinalSchema,
        ReaderSupport::StoredSchema,
        ReaderSupport::SpatialConstraints,
        ReaderSupport::Partitions,
    ];

    const PROPERTIES: &'static [(&'static str, &'static str)] = &[
        ("fme_search_type", "fme_all_features"),
        ("fme_search_type", "fme_envelope_intersects"),
        ("fme_all_features", "fme_test"),
        ("fme_all_features", "fme_dynamic_attr_list"),
        ("fme_all_features", NO_GEOMETRY),
        ("fme_envelope_intersects", "fme_test"),
        ("fme_envelope_intersects", "fme_dynamic_attr_list"),
        ("fme_envelope_intersects", "fme_envelope_order_results"),
    ];

    fn open(source: &Source, context: &Context) -> Result<Self> {
        let partition = source.partition.as_ref().map(|bytes| Partition::numbers::<2>(bytes, &[])).transpose()?;
        let options = Options {
            geometry_column: context.setting("GEOMETRY_COLUMN").filter(|name| !name.is_empty()),
            doubts_geometry_types: !context.flag("TRUST_GEOMETRY_TYPES", true),
            int96_as_nanoseconds: context.setting("INT96_UNIT").is_some_and(|unit| unit == "nanoseconds"),
            groups: partition.map(|[first, end]| first..end),
        };
        let reader = Self::of_file(source.path(), &options, context)?;
        reader.contents.warnings.iter().for_each(|warning| context.warn(warning));
        Ok(reader)
    }

    fn read_schema(&mut self) -> Result<Option<Arc<Layer>>> {
        Ok((!std::mem::replace(&mut self.gave_schema, true)).then(|| self.layer().clone()))
    }

    fn read(&mut self) -> Result<Option<Table>> {
        while let Some(table) = self.scan.next(&self.context)? {
            if table.rows() > 0 {
                self.scan.gave_table = true;
                return Ok(Some(table));
            }
        }
        let is_first = !std::mem::replace(&mut self.scan.gave_table, true);
        Ok(is_first.then(|| Table::empty(self.layer().clone())))
    }

    fn divide(&mut self, _: &str, most: u32) -> Result<Vec<Partition>> {
        let (groups, mut rows_before) = (self.contents.file.metadata.row_groups(), 0);
        let partition = |range: Range<u64>| {
            let partition = Partition::of_numbers(&[range.start, range.end], &[], rows_before);
            let own = &groups[range.start as usize..range.end as usize];
            rows_before += own.iter().map(|group| group.num_rows() as u64).sum::<u64>();
            partition
        };
        Ok(Partition::even_ranges(groups.len() as u64, most).map(partition).collect())
    }

    fn set_constraints(&mut self, search: &Search) -> Result<()> {
        if !Self::PROPERTIES.contains(&("fme_search_type", search.kind.name())) {
            return Err(Error::unsupported(format!("a Parquet file has no search of type {}", search.kind.name())));
        }
        self.scan = Scan::new(&self.contents, &self.groups, search, &self.context)?;
        Ok(())
    }
}
