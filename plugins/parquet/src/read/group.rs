//! Decodes one row group, a few megabytes at a time.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use geoferry_plugin::arrow_array::{Array, ArrayRef};
use geoferry_plugin::{Context, Error, OrderedTasks, Result, Table};
use parquet::arrow::arrow_reader::{ParquetRecordBatchReader, RowGroups};
use parquet::arrow::{FieldLevels, ProjectionMask, parquet_to_arrow_field_levels};
use parquet::column::page::{PageIterator, PageReader};
use parquet::errors::ParquetError;
use parquet::file::metadata::{ParquetMetaData, RowGroupMetaData};

use super::damage::{damaged, decoding};
use super::footer::ParquetFile;
use super::pages::Pages;
use super::selection::{Group, Selection};

const TABLE_BYTES: u64 = 2 << 20;
/// What a table may take if every row has each dictionary's longest entry.
const WORST_TABLE_BYTES: u64 = 128 << 20;
const MOST_TABLE_ROWS: u64 = 32_768;
const MOST_VALUES_A_ROW: u64 = 1 << 27;

/// How the columns with these leaves are put together.
pub fn levels_of(file: &ParquetFile, leaves: impl Iterator<Item = usize>) -> Result<FieldLevels> {
    decoding(|| parquet_to_arrow_field_levels(&file.decodable, ProjectionMask::leaves(&file.decodable, leaves), None))
}

/// The first few values of a column, if the file has any rows.
pub fn first_values(file: &Arc<ParquetFile>, leaves: Range<usize>) -> Result<Option<ArrayRef>> {
    let Some(group) = file.metadata.row_groups().iter().position(|group| group.num_rows() > 0) else { return Ok(None) };
    let chunks = Chunks::open(file, group, leaves.clone())?;
    let mut reader = chunks.reader(&levels_of(file, leaves)?, chunks.affordable_rows().min(64))?;
    Ok(decoding(|| reader.next().transpose())?.map(|batch| batch.column(0).clone()))
}

/// The opened columns of a row group, each of which one reader may take.
struct Chunks<'a> {
    file: &'a ParquetFile,
    group: &'a RowGroupMetaData,
    by_leaf: RefCell<HashMap<usize, Pages>>,
}

impl<'a> Chunks<'a> {
    fn open(file: &'a Arc<ParquetFile>, index: usize, leaves: impl Iterator<Item = usize>) -> Result<Self> {
        let group = file.metadata.row_group(index);
        let open = |leaf| {
            let chunk = group.column(leaf);
            let placed = |error: Error| error.at_byte(chunk.byte_range().0).in_column(&chunk.column_path().string());
            if (chunk.num_values() / group.num_rows()) as u64 > MOST_VALUES_A_ROW {
                return Err(placed(Error::unsupported(format!("a row has more than {MOST_VALUES_A_ROW} values"))));
            }
            Ok((leaf, decoding(|| Pages::open(file, index, leaf)).map_err(placed)?))
        };
        Ok(Self { file, group, by_leaf: RefCell::new(leaves.map(open).collect::<Result<_>>()?) })
    }

    fn affordable_rows(&self) -> u64 {
        let worst_row: u64 = self.by_leaf.borrow().values().map(|pages| pages.longest_entry).sum();
        (WORST_TABLE_BYTES / worst_row.max(1)).max(1)
    }

    fn reader(&self, levels: &FieldLevels, rows: u64) -> Result<ParquetRecordBatchReader> {
        decoding(|| ParquetRecordBatchReader::try_new_with_row_groups(levels, self, rows as usize, None))
    }
}

struct OneChunk(Option<Pages>);

impl Iterator for OneChunk {
    type Item = Result<Box<dyn PageReader>, ParquetError>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(Ok(Box::new(self.0.take()?)))
    }
}

impl PageIterator for OneChunk {}

impl RowGroups for Chunks<'_> {
    fn num_rows(&self) -> usize {
        self.group.num_rows() as usize
    }

    fn column_chunks(&self, leaf: usize) -> Result<Box<dyn PageIterator>, ParquetError> {
        Ok(Box::new(OneChunk(self.by_leaf.borrow_mut().remove(&leaf))))
    }

    fn row_groups(&self) -> Box<dyn Iterator<Item = &RowGroupMetaData> + '_> {
        Box::new(std::iter::once(self.group))
    }

    fn metadata(&self) -> &ParquetMetaData {
        &self.file.metadata
    }
}

/// Where one of the selection's lanes has got to.
struct LaneReader {
    lane: usize,
    batches: ParquetRecordBatchReader,
}

impl LaneReader {
    /// `rows` count from the start of the file.
    fn next(&mut self, selection: &Selection, group: Group, rows: Range<u64>) -> Result<Vec<ArrayRef>> {
        let contents = &selection.contents;
        let columns = Vec::from_iter(selection.lanes[self.lane].columns.iter().map(|index| &contents.columns[*index]));
        let placed = |error: Error| {
            let chunk = contents.file.metadata.row_group(group.index).column(columns[0].leaves.start);
            let error = error.at_byte(chunk.byte_range().0);
            if let [only] = columns[..] { error.in_column(&only.attribute.name) } else { error }
        };
        let batch = decoding(|| self.batches.next().transpose()).map_err(placed)?;
        let is_last = rows.end == group.first_row + group.rows;
        let has_surplus = is_last && decoding(|| self.batches.next().transpose()).map_err(placed)?.is_some();
        let batch = batch.filter(|batch| batch.num_rows() as u64 == rows.end - rows.start && !has_surplus);
        let batch = batch.ok_or_else(|| placed(damaged("a column has not as many rows as its row group")))?;
        let delivered = |(column, stored)| {
            contents.delivered(column, stored, rows.start).map_err(|error| error.in_column(&column.attribute.name))
        };
        columns.iter().copied().zip(batch.columns()).map(delivered).collect()
    }
}

pub struct GroupReader {
    selection: Arc<Selection>,
    group: Group,
    lanes: Vec<LaneReader>,
    table_rows: u64,
    next_row: u64,
}

impl GroupReader {
    pub fn open(selection: Arc<Selection>, group: Group) -> Result<Self> {
        let chunks = Chunks::open(&selection.contents.file, group.index, selection.leaves())?;
        let tables = group.bytes.div_ceil(TABLE_BYTES).max(1);
        let table_rows = group.rows.div_ceil(tables).min(MOST_TABLE_ROWS).min(chunks.affordable_rows());
        let lanes = selection.lanes.iter().enumerate();
        let lanes = lanes.map(|(lane, own)| Ok(LaneReader { lane, batches: chunks.reader(&own.levels, table_rows)? }));
        let lanes = lanes.collect::<Result<_>>()?;
        drop(chunks);
        Ok(Self { selection, group, lanes, table_rows, next_row: group.first_row })
    }

    pub fn next_row(&self) -> u64 {
        self.next_row
    }

    fn advance(&mut self) -> Option<Range<u64>> {
        let rows = self.next_row..(self.next_row + self.table_rows).min(self.group.first_row + self.group.rows);
        self.next_row = rows.end;
        (!rows.is_empty()).then_some(rows)
    }

    /// Decodes a group of up to `most_bytes` on this thread. Gives the reader back if it proves larger.
    pub fn start(mut self, most_bytes: u64) -> Result<(Vec<Table>, Option<Self>)> {
        let (mut tables, mut bytes) = (Vec::new(), 0);
        // Arrays take more room than pages do.
        while self.group.bytes <= most_bytes && bytes <= 2 * most_bytes {
            let Some(rows) = self.advance() else { return Ok((tables, None)) };
            let mut values = Vec::new();
            for lane in &mut self.lanes {
                values.extend(lane.next(&self.selection, self.group, rows.clone())?);
            }
            // The decoder's buffers grow by doubling, and a whole group of them is kept.
            values.iter_mut().for_each(Array::shrink_to_fit);
            bytes += values.iter().map(|values| values.get_array_memory_size() as u64).sum::<u64>();
            bytes += rows.end - rows.start;
            tables.push(self.selection.table(values, (rows.end - rows.start) as usize, rows.start)?);
        }
        Ok((tables, Some(self)))
    }

    /// The next table, with a task for each lane.
    pub fn next_on_pool(&mut self, context: &Context) -> Result<Option<Table>> {
        let Some(rows) = self.advance() else { return Ok(None) };
        let mut tasks = OrderedTasks::new(context);
        for mut lane in self.lanes.drain(..) {
            let (selection, group, rows) = (self.selection.clone(), self.group, rows.clone());
            tasks.push(move || Ok((lane.next(&selection, group, rows)?, lane)));
        }
        let mut values = Vec::new();
        while let Some((own, lane)) = tasks.pop()? {
            values.extend(own);
            self.lanes.push(lane);
        }
        self.selection.table(values, (rows.end - rows.start) as usize, rows.start).map(Some)
    }
}
