//! Makes the file from the runs: merged along the Hilbert curve under an index, or else in the order in which they came.

use std::fs::File;
use std::sync::Arc;

use geoferry_plugin::geometry::{Envelope, Kind, TypeSet};
use geoferry_plugin::{Context, Error, Result};
use geoferry_sorting::{Block, Sorter, Spill};

use super::index::{Index, NODE_SIZE};
use super::output::{Output, Region};
use super::rewrite::Evener;
use super::run::{Entry, Facts, Run, Stored};
use crate::feature::PREFIX;
use crate::header::Header;

/// The memory that the runs share while they are merged.
const MERGE_BYTES: usize = 48 << 20;
const WRITE_BYTES: usize = 1 << 20;

pub struct Runs {
    spill: Arc<Spill>,
    stored: Vec<Stored>,
    facts: Facts,
    wants_index: bool,
    /// Given up at the first feature that has no place.
    entries: Option<Sorter<Entry>>,
}

/// The kind that all the types have.
pub fn only_kind(types: TypeSet) -> Option<Kind> {
    let mut kinds = types.iter().map(|geometry_type| geometry_type.kind);
    kinds.next().filter(|first| kinds.all(|kind| kind == *first))
}

impl Runs {
    pub fn new(spill: &Arc<Spill>, wants_index: bool, context: &Context) -> Self {
        let entries = wants_index.then(|| Sorter::new(spill, context));
        Self { spill: spill.clone(), stored: Vec::new(), facts: Facts::default(), wants_index, entries }
    }

    pub fn add(&mut self, run: Run) -> Result<()> {
        self.facts.add(run.facts);
        self.entries.take_if(|_| run.facts.nowhere > 0);
        if let Some(sorter) = &mut self.entries {
            for mut entry in run.entries {
                entry.run = self.stored.len() as u32;
                sorter.push(entry)?;
            }
        }
        self.stored.push(run.stored);
        Ok(())
    }

    /// The header's geometry type stands only if there is no geometry to say better.
    pub fn assemble(self, mut header: Header, file: File, context: &Context) -> Result<()> {
        let Self { spill, stored, facts, wants_index, entries } = self;
        if wants_index {
            let what = "the FlatGeobuf has no spatial index, because some rows have null or empty geometry";
            context.adapted(what, facts.nowhere);
        }
        let entries = entries.filter(|_| facts.features > 0);
        if !facts.types.is_empty() {
            (header.kind, header.dimensions) = (only_kind(facts.types), facts.types.dimensions());
        }
        let is_spatial = header.kind.is_some() || !facts.types.is_empty();
        let fills_nulls =
            is_spatial && facts.nowhere > 0 && context.setting("NULL_GEOMETRY").is_some_and(|way| way == "empty");
        // These kinds have no empty form.
        header.kind.take_if(|kind| fills_nulls && matches!(kind, Kind::Triangle | Kind::Tin));
        header.extent = Some(facts.extent).filter(|extent| !extent.is_empty());
        (header.features, header.node_size) = (facts.features, if entries.is_some() { NODE_SIZE } else { 0 });

        let (mut output, head) = (Output::new(file, context), header.encode()?);
        let index = entries.is_some().then(|| Index::new(facts.features, head.len() as u64));
        let start = head.len() as u64 + index.as_ref().map_or(0, Index::size);
        output.write(&mut Region { start: 0, bytes: head })?;
        let is_uneven = facts.types.iter().any(|own| own.dimensions != header.dimensions);
        let mut body = Body {
            output,
            features: Region::at(start),
            start,
            index,
            evener: (is_uneven || fills_nulls).then(|| Evener::new(header, fills_nulls)),
        };
        match entries {
            Some(entries) => merge(entries, stored, &spill, &mut body)?,
            None => concatenate(&stored, &spill, &mut body)?,
        }
        body.evener.inspect(|evener| evener.report(context));
        body.output.write(&mut body.features)?;
        body.index.map_or(Ok(()), |index| index.finish(&mut body.output))?;
        body.output.finish()
    }
}

/// What follows the header.
struct Body {
    output: Output,
    features: Region,
    /// Where the first feature lies.
    start: u64,
    index: Option<Index>,
    evener: Option<Evener>,
}

impl Body {
    /// Adds the feature that `copy` appends. Its extent matters only to an index.
    #[inline]
    fn add(&mut self, extent: Envelope, copy: impl FnOnce(&mut Vec<u8>) -> Result<()>) -> Result<()> {
        if let Some(index) = &mut self.index {
            index.add(extent, self.features.end() - self.start, &mut self.output)?;
        }
        let out = &mut self.features.bytes;
        let start = out.len();
        copy(out)?;
        if let Some(evener) = &mut self.evener {
            evener.add(&out.split_off(start), out)?;
        }
        if out.len() >= WRITE_BYTES { self.output.write(&mut self.features) } else { Ok(()) }
    }
}

/// Each run is in the order of its entries, so an entry's feature is always the next of its run.
fn merge(entries: Sorter<Entry>, stored: Vec<Stored>, spill: &Spill, body: &mut Body) -> Result<()> {
    let share = (MERGE_BYTES / stored.len()).clamp(2 << 10, 32 << 10) as u64;
    let reader = |run: Stored| RunReader { unread: run.features, share, buffer: Vec::new(), at: 0 };
    let mut runs: Vec<RunReader> = stored.into_iter().map(reader).collect();
    entries.for_each(|entry| {
        body.add(entry.extent(), |out| {
            let (run, start) = (&mut runs[entry.run as usize], out.len());
            run.copy(PREFIX, spill, out)?;
            run.copy(feature_size(&out[start..]) - PREFIX, spill, out)
        })
    })
}

fn concatenate(stored: &[Stored], spill: &Spill, body: &mut Body) -> Result<()> {
    let (mut features, mut starts) = (Vec::new(), Vec::new());
    for run in stored {
        spill.read(&run.features, &mut features)?;
        let mut add = |start: usize| {
            let feature = &features[start..][..feature_size(&features[start..])];
            let copy = |out: &mut Vec<u8>| {
                out.extend_from_slice(feature);
                Ok(())
            };
            body.add(Envelope::EMPTY, copy).map(|()| start + feature.len())
        };
        if let Some(block) = &run.starts {
            spill.read(block, &mut starts)?;
            starts.as_chunks().0.iter().try_for_each(|start| add(u64::from_ne_bytes(*start) as usize).map(drop))?;
        } else {
            let mut start = 0;
            while start < features.len() {
                start = add(start)?;
            }
        }
    }
    Ok(())
}

#[inline]
fn feature_size(feature: &[u8]) -> usize {
    PREFIX + u32::from_le_bytes([feature[0], feature[1], feature[2], feature[3]]) as usize
}

/// Reads a run through a buffer that stays small, however large a feature is.
struct RunReader {
    unread: Block,
    share: u64,
    buffer: Vec<u8>,
    at: usize,
}

impl RunReader {
    #[inline]
    fn copy(&mut self, mut length: usize, spill: &Spill, out: &mut Vec<u8>) -> Result<()> {
        while length > self.buffer.len() - self.at {
            out.extend_from_slice(&self.buffer[self.at..]);
            length -= self.buffer.len() - self.at;
            if self.unread.is_empty() {
                return Err(Error::bug("a run of features ended early"));
            }
            let end = self.unread.end.min(self.unread.start + self.share);
            spill.read(&(self.unread.start..end), &mut self.buffer)?;
            (self.unread.start, self.at) = (end, 0);
        }
        out.extend_from_slice(&self.buffer[self.at..self.at + length]);
        self.at += length;
        Ok(())
    }
}
