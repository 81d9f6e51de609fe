//! The sorted runs that a sort has put on disk, and their merging.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::rc::Rc;
use std::sync::{Arc, LazyLock};

use arrow_array::UInt32Array;
use arrow_array::cast::AsArray;
use arrow_array::types::UInt32Type;
use arrow_schema::DataType;
use geoferry_data::{Attribute, Column, Layer, Result, Table};
use geoferry_formats::Session;

use super::chunk::{Chunk, MOST_ROWS, Part, ROW_OVERHEAD};
use crate::layers::Layers;
use crate::shelf::Shelf;
use crate::{Keys, on_pool};

/// With a chunk of each in memory, a merge takes at most a quarter of what there is for holding tables.
const MOST_RUNS_MERGED: usize = 64;

/// What is stored of a chunk beside its parts.
static DIRECTORY: LazyLock<Arc<Layer>> = LazyLock::new(|| {
    let columns = [("key", DataType::Binary), ("part", DataType::UInt32), ("size", DataType::UInt32)];
    Arc::new(Layer::new("directory", columns.map(|(name, data_type)| Attribute::new(name, data_type)).into(), None))
});

/// All are in one file, and in the order of their rows in the input.
#[derive(Default)]
pub(super) struct Runs {
    shelf: Rc<RefCell<Shelf>>,
    runs: Vec<Vec<Stored>>,
}

struct Stored {
    directory: u64,
    /// The layer and the place of each part.
    parts: Vec<(usize, u64)>,
}

impl Runs {
    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    pub fn add(&mut self, chunks: impl Iterator<Item = Result<Chunk>>) -> Result<()> {
        let run = chunks.map(|chunk| store(chunk?, &mut self.shelf.borrow_mut())).collect::<Result<Vec<_>>>()?;
        self.runs.extend((!run.is_empty()).then_some(run));
        Ok(())
    }

    /// Merges neighbouring runs, and no more of them than it must, until one merge can take them all.
    pub fn reduce(&mut self, session: &Arc<Session>, layers: &Arc<Layers>, chunk_bytes: usize) -> Result<()> {
        while self.runs.len() > MOST_RUNS_MERGED {
            let mut waiting = std::mem::take(&mut self.runs).into_iter();
            while waiting.len() > 1 && self.runs.len() + waiting.len() > MOST_RUNS_MERGED {
                let excess = self.runs.len() + waiting.len() - MOST_RUNS_MERGED;
                let runs = waiting.by_ref().take(MOST_RUNS_MERGED.min(excess + 1)).collect();
                self.add(Self { shelf: self.shelf.clone(), runs }.merged(session, layers, chunk_bytes)?)?;
            }
            self.runs.extend(waiting);
        }
        Ok(())
    }

    pub fn merged(
        self,
        session: &Arc<Session>,
        layers: &Arc<Layers>,
        chunk_bytes: usize,
    ) -> Result<impl Iterator<Item = Result<Chunk>> + use<>> {
        let mut merge = Merge { shelf: self.shelf, layers: layers.clone(), cursors: BinaryHeap::new(), chunk_bytes };
        for (run, stored) in self.runs.into_iter().enumerate() {
            let mut rest = stored.into_iter();
            if let Some(first) = rest.next() {
                let chunk = load(&first, &merge.shelf.borrow(), layers)?;
                merge.cursors.push(Box::new(Cursor { run, chunk, row: 0, rest }));
            }
        }
        Ok(on_pool(session, std::iter::from_fn(move || (!merge.cursors.is_empty()).then(|| merge.choose()))))
    }
}

fn store(chunk: Chunk, shelf: &mut Shelf) -> Result<Stored> {
    let part_of_row = UInt32Array::from_iter_values(chunk.rows.iter().map(|(part, _)| *part as u32));
    let columns = [chunk.keys.into_array()?, Arc::new(part_of_row), Arc::new(UInt32Array::from(chunk.sizes))];
    let directory =
        shelf.put(&Table::new(DIRECTORY.clone(), chunk.rows.len(), columns.map(Column::new).into(), None)?)?;
    let parts = chunk.parts.iter().map(|part| Ok((part.layer, shelf.put(&part.table)?)));
    Ok(Stored { directory, parts: parts.collect::<Result<_>>()? })
}

fn load(stored: &Stored, shelf: &Shelf, layers: &Layers) -> Result<Chunk> {
    let directory = shelf.get(stored.directory, &DIRECTORY)?;
    let numbers = |column: usize| directory.columns()[column].values.as_primitive::<UInt32Type>().values();
    let part =
        |&(layer, place): &(usize, u64)| Ok(Arc::new(Part { layer, table: shelf.get(place, layers.given(layer))? }));
    let mut rows_so_far = vec![0; stored.parts.len()];
    let place_of_row = |part: &u32| {
        rows_so_far[*part as usize] += 1;
        (*part as usize, rows_so_far[*part as usize] - 1)
    };
    Ok(Chunk {
        parts: stored.parts.iter().map(part).collect::<Result<_>>()?,
        rows: numbers(1).iter().map(place_of_row).collect(),
        keys: Keys::from_array(&directory.columns()[0].values),
        sizes: numbers(2).to_vec(),
    })
}

struct Merge {
    shelf: Rc<RefCell<Shelf>>,
    layers: Arc<Layers>,
    cursors: BinaryHeap<Box<Cursor>>,
    chunk_bytes: usize,
}

struct Cursor {
    run: usize,
    chunk: Chunk,
    row: usize,
    rest: std::vec::IntoIter<Stored>,
}

impl Merge {
    /// Finds the rows of the next chunk, and gives the task of copying them.
    fn choose(&mut self) -> Result<impl FnOnce() -> Result<Chunk> + use<>> {
        let (mut sources, mut first_source_of_run) = (Vec::new(), [None; MOST_RUNS_MERGED]);
        let (mut rows, mut keys, mut sizes, mut bytes) = (Vec::new(), Keys::default(), Vec::new(), 0);
        while bytes < self.chunk_bytes && rows.len() < MOST_ROWS {
            let Some(mut cursor) = self.cursors.peek_mut() else { break };
            let Cursor { run, chunk, row, .. } = &**cursor;
            let first_source = *first_source_of_run[*run].get_or_insert_with(|| {
                sources.extend_from_slice(&chunk.parts);
                sources.len() - chunk.parts.len()
            });
            rows.push((first_source + chunk.rows[*row].0, chunk.rows[*row].1));
            keys.push(chunk.keys.get(*row));
            sizes.push(chunk.sizes[*row]);
            bytes += chunk.sizes[*row] as usize + ROW_OVERHEAD;
            if row + 1 < chunk.rows.len() {
                cursor.row += 1;
            } else if let Some(next) = cursor.rest.next() {
                first_source_of_run[cursor.run] = None;
                cursor.chunk = load(&next, &self.shelf.borrow(), &self.layers)?;
                cursor.row = 0;
            } else {
                PeekMut::pop(cursor);
            }
        }
        Ok(move || Chunk::gather(&sources, &rows, keys, sizes))
    }
}

impl Ord for Cursor {
    /// Reversed, as a heap gives its greatest first. Of equal keys, that of the earlier run wins.
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        (other.chunk.keys.get(other.row), other.run).cmp(&(self.chunk.keys.get(self.row), self.run))
    }
}

impl PartialOrd for Cursor {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Cursor {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Cursor {}
