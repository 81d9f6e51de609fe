//! Matching in bounded memory.
//!
//! The keys alone are sorted, which gives pairs of row numbers. Then the right rows are sorted by their left rows' numbers,
//! so that the left ones are never moved.

use std::ops::Range;
use std::sync::Arc;

use geoferry_data::{Layer, Result, Table};
use geoferry_graph::Context;
use geoferry_tables::{ExternalSort, KeyCursor, KeySort, KeyedSpool, Keys, Sorted, gather, take_rows};

use super::{ENOUGH_MATCHES, LEFT, Matcher, RIGHT, Usage};

const NUMBER_BYTES: usize = 8;

pub(super) struct Merged {
    sorted: Sorted,
    /// Right rows with the numbers of their left rows, and how many of them have been given.
    current: (Table, Keys),
    given: usize,
    /// The number of the current left table's first row, and of the next one's.
    left_rows: Range<usize>,
    usage: Usage,
}

fn number_in(bytes: &[u8]) -> usize {
    bytes[..NUMBER_BYTES].iter().fold(0, |number, byte| number << 8 | usize::from(*byte))
}

fn bytes_of(number: usize) -> [u8; NUMBER_BYTES] {
    (number as u64).to_be_bytes()
}

impl Merged {
    pub fn new(
        context: &Context,
        right_tables: impl Iterator<Item = Result<Table>>,
        sides: &[KeyedSpool; 2],
        takes_first_only: bool,
    ) -> Result<Self> {
        let mut usage = Usage::of_none(sides[RIGHT].rows());
        let mut pairs = pairs(context, sorted_keys(context, sides)?, takes_first_only, &mut usage)?;
        let mut sort = ExternalSort::new(&context.session, &context.memory);
        let (mut layer, mut first) = (Arc::new(Layer::new("", Vec::new(), None)), 0);
        for table in right_tables {
            let (table, mut rows, mut keys) = (table?, Vec::new(), Keys::default());
            while let Some(pair) = pairs.key().filter(|pair| number_in(pair) < first + table.rows()) {
                rows.push(number_in(pair) - first);
                keys.push(&pair[NUMBER_BYTES..]);
                pairs.advance()?;
                if rows.len() >= ENOUGH_MATCHES {
                    sort.push(take_rows(&table, rows.drain(..))?, std::mem::take(&mut keys))?;
                }
            }
            sort.push(take_rows(&table, rows)?, keys)?;
            (layer, first) = (table.layer().clone(), first + table.rows());
        }
        drop(pairs);
        Ok(Self {
            sorted: sort.finish()?,
            current: (Table::empty(layer), Keys::default()),
            given: 0,
            left_rows: 0..0,
            usage,
        })
    }
}

/// Each key with its side and its row's number, the right rows of a key before the left.
fn sorted_keys(context: &Context, sides: &[KeyedSpool; 2]) -> Result<KeyCursor> {
    let mut sort = KeySort::new(&context.session, &context.memory);
    for side in [RIGHT, LEFT] {
        let mut first = 0;
        for keys in sides[side].keys.iter() {
            let keys = keys?;
            sort.push(keys.followed_by(|row| {
                let mut suffix = [u8::from(side == LEFT); 1 + NUMBER_BYTES];
                suffix[1..].copy_from_slice(&bytes_of(first + row));
                suffix
            }))?;
            first += keys.len();
        }
    }
    sort.finish()
}

/// The number of each right row that is matched, followed by that of its left row.
fn pairs(context: &Context, mut keys: KeyCursor, takes_first_only: bool, usage: &mut Usage) -> Result<KeyCursor> {
    let (mut sort, mut pairs) = (KeySort::new(&context.session, &context.memory), Keys::default());
    let (mut current, mut right_rows) = (Vec::new(), Vec::new());
    while let Some(entry) = keys.key() {
        let (key, suffix) = entry.split_at(entry.len() - 1 - NUMBER_BYTES);
        if key != current {
            key.clone_into(&mut current);
            right_rows.clear();
        }
        if suffix[0] == 0 {
            usage.is_repeated.set_bit(number_in(&suffix[1..]), !right_rows.is_empty());
            right_rows.extend((right_rows.is_empty() || !takes_first_only).then(|| number_in(&suffix[1..])));
        }
        for right in right_rows.iter().filter(|_| suffix[0] != 0) {
            usage.is_matched.set_bit(*right, true);
            pairs.push_with(|bytes| bytes.extend(bytes_of(*right).iter().chain(&suffix[1..])));
            if pairs.len() >= ENOUGH_MATCHES {
                sort.push(std::mem::take(&mut pairs))?;
            }
        }
        keys.advance()?;
    }
    drop(keys);
    sort.push(pairs)?;
    sort.finish()
}

impl Matcher for Merged {
    fn begin(&mut self, keys: &Keys) {
        self.left_rows = self.left_rows.end..self.left_rows.end + keys.len();
    }

    fn matches(&mut self, rows: Range<usize>) -> Result<(Table, Vec<usize>)> {
        let (mut tables, mut picked, mut ends) = (vec![self.current.0.clone()], Vec::new(), Vec::new());
        for left in rows.map(|row| self.left_rows.start + row) {
            loop {
                if self.given == self.current.1.len() {
                    let Some(next) = self.sorted.next().transpose()? else { break };
                    tables.push(next.0.clone());
                    (self.current, self.given) = (next, 0);
                } else if number_in(self.current.1.get(self.given)) == left {
                    picked.push((tables.len() - 1, self.given));
                    self.given += 1;
                } else {
                    break;
                }
            }
            ends.push(picked.len());
            if picked.len() >= ENOUGH_MATCHES {
                break;
            }
        }
        Ok((gather(&tables, &picked)?, ends))
    }

    fn into_usage(self: Box<Self>) -> Usage {
        self.usage
    }
}
