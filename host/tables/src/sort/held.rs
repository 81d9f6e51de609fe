//! The rows that a sort holds in memory.

use std::cmp::Ordering;
use std::sync::Arc;

use geoferry_data::Result;
use geoferry_formats::Session;

use super::chunk::{Chunk, MOST_ROWS, Part, ROW_OVERHEAD};
use crate::sizes::compacted;
use crate::{Keys, on_pool, row_sizes, size_of_table};

const PREFIX_BYTES: usize = size_of::<u128>();
/// Fewer rows than this are not worth a task of their own.
const ROWS_A_TASK: usize = 1 << 12;

#[derive(Default)]
pub(super) struct Held {
    parts: Vec<Arc<Part>>,
    keys: Vec<Keys>,
    sizes: Vec<Vec<u32>>,
    bytes: usize,
}

/// With the beginning of the key at hand, most comparisons read no other memory.
#[derive(Clone, Copy)]
struct Entry {
    prefix: u128,
    key_length: u32,
    part: u32,
    row: u32,
    size: u32,
}

impl Held {
    pub fn push(&mut self, part: Part, keys: Keys) -> Result<()> {
        let sizes = row_sizes(&part.table);
        let table = compacted(part.table, &sizes)?;
        // Entries are copied once, when they are shared out between threads.
        self.bytes += size_of_table(&table) + keys.bytes() + table.rows() * (2 * size_of::<Entry>() + size_of::<u32>());
        self.parts.push(Arc::new(Part { table, ..part }));
        self.keys.push(keys);
        self.sizes.push(sizes);
        Ok(())
    }

    /// With what sorting will take.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn sorted(
        self,
        session: &Arc<Session>,
        chunk_bytes: usize,
    ) -> Result<impl Iterator<Item = Result<Chunk>> + use<>> {
        let held = Arc::new(self);
        let sort = |mut share: Vec<Entry>| {
            let held = held.clone();
            Ok(move || {
                share.sort_unstable_by(|one, other| held.compare(one, other));
                Ok(share)
            })
        };
        let shares = held.shared_out(held.entries(), session.thread_count());
        let shares = on_pool(session, shares.into_iter().map(sort)).collect::<Result<Vec<_>>>()?;
        let mut entries = shares.into_iter().flatten();
        let gather_next = move || {
            let (mut chosen, mut bytes) = (Vec::new(), 0);
            while let Some(entry) = (bytes < chunk_bytes && chosen.len() < MOST_ROWS).then(|| entries.next()).flatten()
            {
                bytes += entry.size as usize + ROW_OVERHEAD;
                chosen.push(entry);
            }
            let held = held.clone();
            (!chosen.is_empty()).then(|| Ok(move || held.gather(&chosen)))
        };
        Ok(on_pool(session, std::iter::from_fn(gather_next)))
    }

    fn entries(&self) -> Vec<Entry> {
        let mut entries = Vec::with_capacity(self.keys.iter().map(Keys::len).sum());
        for (part, (keys, sizes)) in self.keys.iter().zip(&self.sizes).enumerate() {
            entries.extend(keys.iter().zip(sizes).enumerate().map(|(row, (key, size))| {
                let (mut prefix, known) = ([0; PREFIX_BYTES], key.len().min(PREFIX_BYTES));
                prefix[..known].copy_from_slice(&key[..known]);
                let (key_length, part, row) = (key.len() as u32, part as u32, row as u32);
                Entry {
                    prefix: u128::from_be_bytes(prefix),
                    key_length,
                    part,
                    row,
                    size: size.saturating_add(key_length),
                }
            }));
        }
        entries
    }

    /// Each share is wholly below the next, so that sorted shares need no merging.
    fn shared_out(&self, mut entries: Vec<Entry>, shares: usize) -> Vec<Vec<Entry>> {
        if shares < 2 || entries.len() < 2 * ROWS_A_TASK {
            return vec![entries];
        }
        let middle = entries.len() * (shares / 2) / shares;
        entries.select_nth_unstable_by(middle, |one, other| self.compare(one, other));
        let upper = entries.split_off(middle);
        entries.shrink_to_fit();
        let mut all = self.shared_out(entries, shares / 2);
        all.extend(self.shared_out(upper, shares - shares / 2));
        all
    }

    #[inline]
    fn key(&self, entry: &Entry) -> &[u8] {
        self.keys[entry.part as usize].get(entry.row as usize)
    }

    /// No two entries are equal, which makes the sort stable.
    #[inline]
    fn compare(&self, one: &Entry, other: &Entry) -> Ordering {
        let rest = || match one.key_length.min(other.key_length) as usize {
            ..=PREFIX_BYTES => one.key_length.cmp(&other.key_length),
            _ => self.key(one).cmp(self.key(other)),
        };
        one.prefix.cmp(&other.prefix).then_with(|| rest().then((one.part, one.row).cmp(&(other.part, other.row))))
    }

    fn gather(&self, entries: &[Entry]) -> Result<Chunk> {
        let mut keys = Keys::default();
        for entry in entries {
            match entry.prefix.to_be_bytes().get(..entry.key_length as usize) {
                Some(key) => keys.push(key),
                None => keys.push(self.key(entry)),
            }
        }
        let rows = Vec::from_iter(entries.iter().map(|entry| (entry.part as usize, entry.row as usize)));
        Chunk::gather(&self.parts, &rows, keys, entries.iter().map(|entry| entry.size).collect())
    }
}
