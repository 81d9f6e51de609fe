//! Encodes some rows, sorts them along a Hilbert curve and sets them aside in the scratch file.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use flatgeobuf::ColumnType;
use geoferry_plugin::geometry::{Coordinates, Envelope, GeometryType, TypeSet, envelope, is_empty};
use geoferry_plugin::{Cells, Context, Error, Loss, Result, Table, Verdict};
use geoferry_sorting::{Block, Item, Spill, fixed_place, sort};

use super::feature::Feature;
use super::properties;
use super::rewrite::with_geometry;
use crate::feature::{COLUMNS, LARGEST_FEATURE};
use crate::header::Header;
use crate::read::batches::Batch;
use crate::read::geometry::write_wkb;

/// Some rows of a table. Unlike a slice, it can trace a loss to its source.
pub type Piece = (Table, Range<usize>);

/// What the tasks share.
pub struct Plan {
    /// For each attribute, its column's number and type.
    pub columns: Vec<(u16, ColumnType)>,
    pub sorts: bool,
    pub spill: Arc<Spill>,
    pub context: Context,
}

/// A feature's future leaf.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Entry {
    place: [u64; 2],
    pub run: u32,
    /// The feature's place in its run before sorting.
    row: u32,
    edges: [f64; 4],
}

impl Entry {
    pub fn extent(&self) -> Envelope {
        Envelope::new(self.edges[0], self.edges[1], self.edges[2], self.edges[3])
    }
}

impl Item for Entry {
    #[inline]
    fn key(&self) -> u128 {
        u128::from(self.place[0]) << 64 | u128::from(self.place[1])
    }

    #[inline]
    fn tiebreaker(&self) -> u64 {
        u64::from(self.run) << 32 | u64::from(self.row)
    }
}

/// What the header needs to know of some features.
#[derive(Clone, Copy, Default)]
pub struct Facts {
    pub features: u64,
    /// The features whose geometry is null or empty.
    pub nowhere: u64,
    pub types: TypeSet,
    pub extent: Envelope,
}

impl Facts {
    pub fn add(&mut self, other: Self) {
        self.features += other.features;
        self.nowhere += other.nowhere;
        self.types = self.types.union(other.types);
        self.extent = self.extent.union(&other.extent);
    }
}

/// Where a run lies in the scratch file.
pub struct Stored {
    pub features: Block,
    /// For a sorted run, the start of each row within `features`, by which the sorting can be undone.
    pub starts: Option<Block>,
}

pub struct Run {
    pub stored: Stored,
    pub entries: Vec<Entry>,
    pub facts: Facts,
}

/// A run that is being encoded.
#[derive(Default)]
struct Unsorted {
    bytes: Vec<u8>,
    spans: Vec<Range<usize>>,
    entries: Vec<Entry>,
    facts: Facts,
}

impl Unsorted {
    /// Notes the feature that ends the buffer.
    #[inline]
    fn add(&mut self, start: usize, wkb: Option<&[u8]>, sorts: bool) -> Result<()> {
        self.facts.features += 1;
        let mut extent = None;
        if let Some(wkb) = wkb {
            self.facts.types.insert(GeometryType::of(wkb)?);
            extent = envelope(wkb)?;
        }
        let Some(extent @ Envelope { min_x, min_y, max_x, max_y }) = extent else {
            self.facts.nowhere += 1;
            return Ok(());
        };
        self.facts.extent = self.facts.extent.union(&extent);
        if sorts {
            let place = fixed_place([min_x.midpoint(max_x), min_y.midpoint(max_y)]);
            self.entries.push(Entry {
                place,
                run: 0,
                row: self.spans.len() as u32,
                edges: [min_x, min_y, max_x, max_y],
            });
            self.spans.push(start..self.bytes.len());
        }
        Ok(())
    }

    fn store(self, spill: &Spill) -> Result<Run> {
        let Self { bytes, spans, mut entries, facts } = self;
        if entries.is_empty() || facts.nowhere > 0 {
            return Ok(Run {
                stored: Stored { features: spill.append(&bytes)?, starts: None },
                entries: Vec::new(),
                facts,
            });
        }
        sort(&mut entries);
        let (mut sorted, mut starts) = (Vec::with_capacity(bytes.len()), vec![0u64; spans.len()]);
        for entry in &entries {
            starts[entry.row as usize] = sorted.len() as u64;
            sorted.extend_from_slice(&bytes[spans[entry.row as usize].clone()]);
        }
        let starts = Some(spill.append(bytemuck::cast_slice(&starts))?);
        Ok(Run { stored: Stored { features: spill.append(&sorted)?, starts }, entries, facts })
    }
}

impl Plan {
    /// `size` is roughly that of the result.
    pub fn encode(&self, pieces: &[Piece], size: usize) -> Result<Run> {
        let mut run = Unsorted { bytes: Vec::with_capacity(size), ..Unsorted::default() };
        let mut paths = Vec::new();
        for (table, rows) in pieces {
            let cells = table.cells()?;
            for row in rows.clone() {
                Cells::prefetch(&cells, row);
                let feature = Feature::begin(&mut run.bytes);
                if !self.complete(feature, table, &cells, row, &mut paths, &mut run)? {
                    run.bytes.truncate(feature.start);
                }
            }
        }
        run.store(&self.spill)
    }

    /// Returns false if the row is to be left out.
    #[inline]
    fn complete<'a>(
        &self,
        feature: Feature,
        table: &'a Table,
        cells: &[Cells<'_>],
        row: usize,
        paths: &mut Vec<Coordinates<'a>>,
        run: &mut Unsorted,
    ) -> Result<bool> {
        let leaves_out = |loss: Loss<'_>| self.context.report_loss(table, row, loss).map(|v| v == Verdict::LeaveRowOut);
        let out = &mut run.bytes;
        for (index, (column, &(number, column_type))) in cells.iter().zip(&self.columns).enumerate() {
            let (value, before) = (column.get(row), out.len());
            if !value.is_present() {
                continue;
            }
            out.extend_from_slice(&number.to_le_bytes());
            if properties::write(&value, column_type, out).is_none() {
                out.truncate(before);
                let name = &table.layer().attributes[index].name;
                if leaves_out(Loss::of_value(name, &properties::misfit(&value, column_type)))? {
                    return Ok(false);
                }
            }
        }
        feature.end_properties(out);

        let mut wkb = table.wkb(row);
        if let Some(geometry) = wkb
            && !feature.add_geometry(geometry, paths, out)?
        {
            wkb = None;
            if is_empty(geometry)? {
                self.context.adapted("FlatGeobuf has no empty triangles or TINs, so they became null", 1);
            } else if leaves_out(Loss::of_geometry(
                "a geometry with a triangle that has not three corners would become null",
            ))? {
                return Ok(false);
            }
        }
        feature.end(out);
        if out.len() - feature.start > LARGEST_FEATURE {
            return leaves_out(Loss::of_row("a feature of more than 1 GiB cannot be written")).map(|_| false);
        }
        run.add(feature.start, wkb, self.sorts).map(|()| true)
    }

    /// Takes over the features of a file that is appended to.
    pub fn copy(&self, batch: &Batch, header: &Header) -> Result<Run> {
        let (mut run, mut wkb) = (Unsorted::default(), Vec::new());
        batch.for_each(|old, _| {
            if old.tables(COLUMNS)?.len() > 0 {
                return Err(Error::unsupported(
                    "appending to a file whose features declare their own columns is not supported",
                ));
            }
            let start = run.bytes.len();
            wkb.clear();
            write_wkb(old, header.kind, header.dimensions, &mut wkb)?;
            with_geometry(old, &wkb, &mut run.bytes)?;
            run.add(start, Some(&wkb[..]).filter(|wkb| !wkb.is_empty()), self.sorts)
        })?;
        run.store(&self.spill)
    }
}
