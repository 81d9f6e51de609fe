//! Gives the rows of each layer, or of each value of a column, together, so that one writer at a time is enough.
//!
//! One pass measures the groups, a second deals the rows into buckets that fit in memory, and each bucket is then sorted.

mod groups;

use std::collections::BTreeMap;

use geoferry_data::{Result, Table};
use geoferry_formats::{RowOrigin, Session};
use geoferry_tables::{Spool, gather};

use self::groups::Groups;
use crate::flow::Event;

/// A larger group has a bucket to itself, and is never in memory at once.
const BUCKET_BYTES: usize = 16 << 20;

/// Groups come in the order of their first rows, and keep the order of their rows. `tables` is called twice.
pub(crate) fn regroup<I: Iterator<Item = Result<Table>>>(
    session: &Session,
    tables: impl Fn() -> I,
    column: Option<&str>,
    deliver: &mut dyn FnMut(Event) -> Result<()>,
) -> Result<()> {
    let mut groups = Groups::new(column);
    tables().try_for_each(|table| session.check_cancelled().and_then(|()| groups.measure(&table?)))?;
    groups.choose_names(session)?;
    let bucket_of = deal(groups.sizes());

    let (mut spool, mut buckets) = (Spool::new(session), vec![Vec::new(); bucket_of.last().map_or(0, |last| last + 1)]);
    for table in tables() {
        session.check_cancelled()?;
        let table = [table?];
        let mut rows_of = BTreeMap::<usize, Vec<_>>::new();
        for (row, group) in groups.of_rows(&table[0])?.into_iter().enumerate() {
            rows_of.entry(bucket_of[group]).or_default().push((0, row));
        }
        for (bucket, rows) in rows_of {
            buckets[bucket].push(spool.entries().len());
            spool.push(if rows.len() == table[0].rows() { table[0].clone() } else { gather(&table, &rows)? })?;
        }
    }

    for (bucket, entries) in buckets.iter().enumerate() {
        let pieces = entries.iter().map(|index| spool.load(&spool.entries()[*index]));
        let first = bucket_of.partition_point(|earlier| *earlier < bucket);
        if bucket_of.get(first + 1) != Some(&bucket) {
            pieces.into_iter().try_for_each(|piece| deliver(Event::Table(groups.named(first, piece?)?)))?;
            deliver(Event::LayersEnded)?;
            continue;
        }
        for (group, parts) in sorted(&mut groups, pieces.collect::<Result<_>>()?)? {
            parts.into_iter().try_for_each(|part| deliver(Event::Table(groups.named(group, part)?)))?;
            deliver(Event::LayersEnded)?;
        }
    }
    for empty in groups.into_layers_without_rows() {
        deliver(Event::Table(empty))?;
        deliver(Event::LayersEnded)?;
    }
    Ok(())
}

/// The bucket of each group.
fn deal(sizes: impl Iterator<Item = usize>) -> Vec<usize> {
    let (mut bucket, mut filled) = (0, 0);
    let place = |size: usize| {
        if filled > 0 && filled + size > BUCKET_BYTES {
            (bucket, filled) = (bucket + 1, 0);
        }
        filled += size.max(1);
        bucket
    };
    sizes.map(place).collect()
}

/// The rows of a bucket's pieces, by group.
fn sorted(groups: &mut Groups<'_>, mut pieces: Vec<Table>) -> Result<BTreeMap<usize, Vec<Table>>> {
    pieces.sort_by(|one, other| one.layer().name.cmp(&other.layer().name));
    let mut parts = BTreeMap::<usize, Vec<Table>>::new();
    for alike in pieces.chunk_by(|one, other| one.layer() == other.layer()) {
        let mut rows = Vec::new();
        for (index, piece) in alike.iter().enumerate() {
            rows.extend(groups.of_rows(piece)?.into_iter().enumerate().map(|(row, group)| (group, (index, row))));
        }
        rows.sort_unstable();
        let whole = gather(alike, &Vec::from_iter(rows.iter().map(|(_, row)| *row)))?;
        let mut start = 0;
        for run in rows.chunk_by(|one, other| one.0 == other.0) {
            parts.entry(run[0].0).or_default().push(RowOrigin::slice(&whole, start..start + run.len()));
            start += run.len();
        }
    }
    Ok(parts)
}
