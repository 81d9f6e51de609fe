//! Sorts more items than fit in memory: runs are sorted on the pool, kept in the scratch file, and merged.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::sync::Arc;

use bytemuck::Pod;
use geoferry_plugin::{Context, OrderedTasks, Result};

use crate::{Block, Item, Spill, sort};

const RUN_BYTES: usize = 4 << 20;
const MOST_RUNS_AT_ONCE: usize = 3;
/// The memory that the runs share while they are merged.
const MERGE_BYTES: usize = 4 << 20;
/// What the pool merges while the batch before is visited.
const BATCH_BYTES: usize = 512 << 10;

pub struct Sorter<T> {
    spill: Arc<Spill>,
    context: Context,
    unsorted: Vec<T>,
    tasks: OrderedTasks<Block>,
    queued: usize,
    runs: Vec<Block>,
}

impl<T: Item> Sorter<T> {
    pub fn new(spill: &Arc<Spill>, context: &Context) -> Self {
        Self {
            spill: spill.clone(),
            context: context.clone(),
            unsorted: Vec::new(),
            tasks: OrderedTasks::new(context),
            queued: 0,
            runs: Vec::new(),
        }
    }

    #[inline]
    pub fn push(&mut self, item: T) -> Result<()> {
        self.unsorted.push(item);
        if self.unsorted.len() == RUN_BYTES / size_of::<T>() { self.end_run() } else { Ok(()) }
    }

    fn end_run(&mut self) -> Result<()> {
        let fresh = Vec::with_capacity(self.unsorted.len());
        let (mut run, spill) = (std::mem::replace(&mut self.unsorted, fresh), self.spill.clone());
        self.tasks.push(move || {
            sort(&mut run);
            spill.append(bytemuck::cast_slice(&run))
        });
        self.queued += 1;
        if self.queued == MOST_RUNS_AT_ONCE {
            self.queued -= 1;
            self.runs.extend(self.tasks.pop()?);
        }
        Ok(())
    }

    /// Visits the items in the order of their keys.
    pub fn for_each(mut self, mut visit: impl FnMut(T) -> Result<()>) -> Result<()> {
        self.end_run()?;
        while let Some(run) = self.tasks.pop()? {
            self.runs.push(run);
        }
        let mut tasks = OrderedTasks::new(&self.context);
        let merge = Merge::of::<T>(self.runs, self.spill)?;
        tasks.push(move || merge.next_batch::<T>());
        while let Some((merge, batch)) = tasks.pop()? {
            if !merge.heads.is_empty() {
                tasks.push(move || merge.next_batch());
            }
            batch.into_iter().try_for_each(&mut visit)?;
        }
        Ok(())
    }
}

struct Merge {
    spill: Arc<Spill>,
    runs: Vec<Run>,
    /// The key and tiebreaker of each unfinished run's next item, and the run's number.
    heads: BinaryHeap<Reverse<(u128, u64, usize)>>,
}

impl Merge {
    fn of<T: Item>(blocks: Vec<Block>, spill: Arc<Spill>) -> Result<Self> {
        let share = (MERGE_BYTES / blocks.len() / size_of::<T>()).clamp(64, 4096) * size_of::<T>();
        let mut runs =
            Vec::from_iter(blocks.into_iter().map(|unread| Run { unread, share, buffer: Vec::new(), at: 0 }));
        let mut heads = BinaryHeap::new();
        for (index, run) in runs.iter_mut().enumerate() {
            heads.extend(run.peek::<T>(&spill)?.map(|item| Reverse((item.key(), item.tiebreaker(), index))));
        }
        Ok(Self { spill, runs, heads })
    }

    fn next_batch<T: Item>(mut self) -> Result<(Self, Vec<T>)> {
        let mut batch = Vec::with_capacity(BATCH_BYTES / size_of::<T>());
        while batch.len() < batch.capacity()
            && let Some(mut head) = self.heads.peek_mut()
        {
            let Reverse((key, tiebreaker, index)) = &mut *head;
            let run = &mut self.runs[*index];
            batch.push(run.take());
            match run.peek::<T>(&self.spill)? {
                Some(item) => (*key, *tiebreaker) = (item.key(), item.tiebreaker()),
                None => drop(PeekMut::pop(head)),
            }
        }
        Ok((self, batch))
    }
}

/// A sorted run that is being merged.
struct Run {
    unread: Block,
    share: usize,
    buffer: Vec<u8>,
    at: usize,
}

impl Run {
    #[inline]
    fn peek<T: Pod>(&mut self, spill: &Spill) -> Result<Option<T>> {
        if self.at == self.buffer.len() {
            let end = self.unread.end.min(self.unread.start + self.share as u64);
            spill.read(&(self.unread.start..end), &mut self.buffer)?;
            (self.unread.start, self.at) = (end, 0);
        }
        Ok(self.buffer.get(self.at..self.at + size_of::<T>()).map(bytemuck::pod_read_unaligned))
    }

    /// The item that `peek` last gave.
    #[inline]
    fn take<T: Pod>(&mut self) -> T {
        self.at += size_of::<T>();
        bytemuck::pod_read_unaligned(&self.buffer[self.at - size_of::<T>()..self.at])
    }
}
