//! Packs an R-tree in one go, as rows for the three tables in which SQLite keeps it.

mod level;
pub mod stored;
pub mod triggers;

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use geoferry_plugin::geometry::Envelope;
use geoferry_plugin::{Context, Result};
use geoferry_sorting::{Block, Grid, Item, Sorter, Spill};

use self::level::{Level, add};
use crate::liveness::keep_alive;

const ENTRY_SIZE: usize = 24;
/// The size that SQLite gives a node where pages have 2 KiB or more.
pub const NODE_SIZE: usize = 4 + 51 * ENTRY_SIZE;
const ROOT: i64 = 1;
const BLOCK_ENTRIES: usize = 8192;

/// Least x, greatest x, least y and greatest y, as the R-tree holds them.
pub type Bounds = [f32; 4];

/// The smallest bounds that hold the extent.
#[inline]
pub fn bounds(extent: Envelope) -> Bounds {
    // `next_down` and a choice would each branch, and be mispredicted for every second edge.
    let down = |exact: f64| {
        let nearest = exact as f32;
        // Zero keeps the sign of what was rounded to it, so the step leads away from it on that side.
        let step = (nearest.to_bits() as i32 >> 31 | 1) * i32::from(f64::from(nearest) > exact);
        f32::from_bits(nearest.to_bits().wrapping_add_signed(-step))
    };
    [down(extent.min_x), -down(-extent.max_x), down(extent.min_y), -down(-extent.max_y)]
}

/// A row or a node, and where it lies.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Entry {
    pub id: i64,
    pub bounds: Bounds,
}

/// The entries of a future tree, kept in the scratch file.
#[derive(Default)]
pub struct Entries {
    recent: Vec<Entry>,
    blocks: Vec<Block>,
    count: u64,
    centres: Envelope,
}

impl Entries {
    #[inline]
    pub fn push(&mut self, entry: Entry, spill: &Spill) -> Result<()> {
        let [x, y] = centre(entry.bounds);
        if x.is_finite() && y.is_finite() {
            self.centres.expand(x, y);
        }
        self.count += 1;
        self.recent.push(entry);
        if self.recent.len() == BLOCK_ENTRIES { self.set_aside(spill) } else { Ok(()) }
    }

    /// Frees the memory of the latest entries.
    pub fn set_aside(&mut self, spill: &Spill) -> Result<()> {
        if !self.recent.is_empty() {
            self.blocks.push(spill.append(bytemuck::cast_slice(&std::mem::take(&mut self.recent)))?);
        }
        Ok(())
    }
}

#[inline]
fn centre(bounds: Bounds) -> [f64; 2] {
    [0, 2].map(|axis| (f64::from(bounds[axis]) + f64::from(bounds[axis + 1])) / 2.0)
}

/// One of the tables behind an R-tree.
#[derive(Clone, Copy)]
pub enum Shadow {
    Node,
    Parent,
    Rowid,
}

impl Shadow {
    pub const ALL: [Self; 3] = [Self::Node, Self::Parent, Self::Rowid];

    pub fn table(self, rtree: &str) -> String {
        format!("{rtree}_{}", ["node", "parent", "rowid"][self as usize])
    }
}

/// Takes the rows of the shadow tables, each table's in ascending order.
pub trait ShadowTables {
    fn node(&mut self, number: i64, data: &[u8]) -> Result<()>;

    /// Says which node holds a node or a row.
    fn holder(&mut self, table: Shadow, id: i64, node: i64) -> Result<()>;
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Placed {
    place: u64,
    entry: Entry,
}

impl Item for Placed {
    #[inline]
    fn key(&self) -> u128 {
        self.place.into()
    }

    #[inline]
    fn tiebreaker(&self) -> u64 {
        self.entry.id as u64
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Held {
    rowid: i64,
    node: i64,
}

impl Item for Held {
    #[inline]
    fn key(&self) -> u128 {
        self.rowid.abs_diff(i64::MIN).into()
    }

    #[inline]
    fn tiebreaker(&self) -> u64 {
        0
    }
}

/// Sorts the entries along a Hilbert curve and cuts them into nodes, level by level.
///
/// Nodes are numbered from the root down, since the root must be node 1 and rows must ascend. So the leaves wait in the
/// scratch file until the levels above them are written.
pub fn pack(
    mut entries: Entries,
    node_size: usize,
    tables: &mut impl ShadowTables,
    spill: &Arc<Spill>,
    context: &Context,
) -> Result<()> {
    entries.set_aside(spill)?;
    let (grid, mut buffer) = (Grid::over(entries.centres), Vec::new());
    let mut by_place = Sorter::new(spill, context);
    for block in &entries.blocks {
        spill.read(block, &mut buffer)?;
        for entry in buffer.chunks_exact(ENTRY_SIZE).map(bytemuck::pod_read_unaligned::<Entry>) {
            by_place.push(Placed { place: grid.place(centre(entry.bounds)), entry })?;
        }
    }

    let mut levels = Level::all(entries.count, node_size);
    let mut by_rowid = Sorter::new(spill, context);
    by_place.for_each(|Placed { entry, .. }| {
        by_rowid.push(Held { rowid: entry.id, node: levels[0].open_node() })?;
        add(&mut levels, entry, spill)
    })?;

    if entries.count == 0 {
        tables.node(ROOT, &vec![0; node_size])?;
    }
    for level in levels.iter().rev() {
        let mut number = level.first_node;
        for block in &level.blocks {
            keep_alive(context)?;
            spill.read(block, &mut buffer)?;
            for node in buffer.chunks_exact(node_size) {
                tables.node(number, node)?;
                number += 1;
            }
        }
    }
    for pair in levels.windows(2).rev() {
        let (children, parents) = (&pair[0], &pair[1]);
        for parent in 0..parents.nodes {
            for child in parents.first_entry(parent)..parents.first_entry(parent + 1) {
                tables.holder(
                    Shadow::Parent,
                    children.first_node + child as i64,
                    parents.first_node + parent as i64,
                )?;
            }
        }
    }
    let mut written = 0_usize;
    by_rowid.for_each(|held| {
        written += 1;
        if written.is_multiple_of(BLOCK_ENTRIES) {
            keep_alive(context)?;
        }
        tables.holder(Shadow::Rowid, held.rowid, held.node)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bounds_are_rounded_outwards() {
        let [min_x, max_x, min_y, max_y] = bounds(Envelope::new(0.1, -1e300, 0.1, 2.0)).map(f64::from);
        assert!(min_x < 0.1 && 0.1 < max_x && max_x - min_x < 1e-8);
        assert_eq!((min_y, max_y), (f64::NEG_INFINITY, 2.0));
        let tiny = f32::from_bits(1);
        assert_eq!(bounds(Envelope::new(-1e-300, 1e-300, 1e-300, 1e300)), [-tiny, tiny, 0.0, f32::INFINITY]);
        assert_eq!(
            bounds(Envelope::new(1e300, -0.1, 1e300, -0.1)),
            [f32::MAX, f32::INFINITY, -0.1, (-0.1f32).next_up()]
        );
    }
}
