//! A layer's partitions against its plain read.

use std::collections::BTreeSet;
use std::path::Path;

use geoferry_data::{Feature, Result, Search};
use geoferry_formats::{Partition, Slice};

use super::constraints::{mistake, trials};
use super::properties::offered;
use crate::bench::{Bench, Outcome, name_of, of_call, skipped};
use crate::reading::{Piece, Reading, all_rows, difference};

const ROWS_FIX: &str = "Let each partition begin where the one before it ends, and the last one end with the layer.";
const NUMBER_FIX: &str = "Set rows_before to the number of features that the partitions before it give.";
const SCHEMA_FIX: &str = "Work the schema out for the whole layer, or keep it in the partition's bytes.";
const SEARCH_FIX: &str = "set_constraints starts again at the partition's first row, and still ends with its last.";

pub(super) fn add_up(bench: &Bench) -> Outcome {
    let mut has_run = false;
    for sample in bench.samples()? {
        let mut reader = Reading::create(bench, &sample)?.plugin;
        if !reader.has_partitions() {
            return skipped("the reader has no partitions, so a dataset is always read whole");
        }
        if !reader.reads_schema() {
            let fix = "Add read_schema or read_layer: the host divides only the layers that it knows of.";
            bench.journal.fail("the reader has partitions, but does not tell its layers", fix);
            return Ok(());
        }
        bench.journal.doing(&format!("reading {}", name_of(&sample)));
        let mut reading = Reading::opened(bench, &sample)?;
        let pieces = reading.remaining_pieces()?;
        reading.close()?;
        let rows = all_rows(&pieces)?;
        for layer in BTreeSet::from_iter(rows.iter().map(|row| row.feature_type.as_str())) {
            let rows = Vec::from_iter(rows.iter().filter(|row| row.feature_type == layer).cloned());
            let plain = PlainRead { bench, sample: &sample, layer, pieces: &pieces, rows };
            for most in [1, 2, 7] {
                has_run |= plain.compare(most)?;
            }
        }
    }
    if has_run { Ok(()) } else { skipped("the reader divides no layer of the samples") }
}

struct PlainRead<'a> {
    bench: &'a Bench,
    sample: &'a Path,
    layer: &'a str,
    /// Of all layers.
    pieces: &'a [Piece],
    rows: Vec<Feature>,
}

impl PlainRead<'_> {
    /// Says whether there were partitions.
    fn compare(&self, most: u32) -> Result<bool> {
        let (journal, layer) = (self.bench.journal, self.layer);
        journal.doing(&format!("dividing {layer} of {} into {most}", name_of(self.sample)));
        let mut reading = self.reader(None)?;
        reading.open()?;
        let partitions = reading.plugin.divide(layer, most).map_err(of_call("divide"))?;
        reading.close()?;
        drop(reading);
        let (count, mut found) = (partitions.len(), Vec::new());
        if count == 0 {
            return Ok(false);
        }
        for (partition, number) in partitions.iter().zip(1..) {
            let name = format!("partition {number} of {count} of {layer}");
            journal.doing(&format!("reading {name}"));
            let (pieces, claimed) = (self.read(partition, None)?, partition.rows_before);
            if claimed != found.len() as u64 {
                journal.fail(&format!("{name} has rows_before {claimed}, and {} came", found.len()), NUMBER_FIX);
            }
            if !pieces.iter().all(|piece| self.has_schema_of(piece)) {
                journal.fail(&format!("{name} has another schema than a plain read"), SCHEMA_FIX);
            }
            found.extend(self.own_rows(&pieces)?);
            self.read_schema(partition)?;
        }
        match difference(&self.rows, &found) {
            Some(seen) => journal.fail(&format!("the {count} partitions of {layer} gave {seen}"), ROWS_FIX),
            None if most == 2 => self.compare_searches(&partitions)?,
            None => {}
        }
        Ok(true)
    }

    fn compare_searches(&self, partitions: &[Partition]) -> Result<()> {
        let mut reader = self.reader(None)?.plugin;
        for search_type in offered(&mut reader, "fme_search_type") {
            for trial in trials(&search_type, &offered(&mut reader, &search_type), &self.rows)? {
                self.bench.journal.doing(&format!("searching the partitions of {} for {}", self.layer, trial.wording));
                let mut found = Vec::new();
                for partition in partitions {
                    found.extend(self.own_rows(&self.read(partition, Some(&trial.search))?)?);
                }
                if let Some(seen) = mistake(&trial, &self.rows, &found) {
                    self.bench.journal.fail(&format!("in partitions, {} gave {seen}", trial.wording), SEARCH_FIX);
                }
            }
        }
        Ok(())
    }

    fn reader(&self, partition: Option<&Partition>) -> Result<Reading> {
        let slice = Slice { layer: self.layer.to_owned(), partition: partition.cloned() };
        Reading::of_slice(self.bench, self.sample, Some(slice))
    }

    fn read(&self, partition: &Partition, search: Option<&Search>) -> Result<Vec<Piece>> {
        let mut reading = self.reader(Some(partition))?;
        reading.open()?;
        if let Some(search) = search {
            reading.plugin.set_constraints(search.to_feature()).map_err(of_call("set_constraints"))?;
        }
        let pieces = reading.remaining_pieces()?;
        reading.close().map(|()| pieces)
    }

    fn read_schema(&self, partition: &Partition) -> Result<()> {
        let mut reading = self.reader(Some(partition))?;
        reading.open_for_schema()?;
        if !reading.pass_schema()? {
            self.bench.journal.fail(&format!("with a partition, {} has no schema", self.layer), SCHEMA_FIX);
        }
        reading.close()
    }

    /// The host drops the rows of other layers.
    fn own_rows(&self, pieces: &[Piece]) -> Result<Vec<Feature>> {
        Ok(all_rows(pieces)?.into_iter().filter(|row| row.feature_type == self.layer).collect())
    }

    /// Holds where the plain read has no one schema either.
    fn has_schema_of(&self, piece: &Piece) -> bool {
        let schema = |piece: &Piece| match piece {
            Piece::Table(table) if table.layer().name == self.layer => Some(table.layer().clone()),
            _ => None,
        };
        let plain = Vec::from_iter(self.pieces.iter().filter_map(schema));
        schema(piece).is_none_or(|own| plain.contains(&own) || plain.iter().any(|other| *other != plain[0]))
    }
}
