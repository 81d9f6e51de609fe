//! Encodes and compresses one row group.

use std::io;
use std::sync::Arc;

use geoferry_plugin::arrow_array::ArrayRef;
use geoferry_plugin::arrow_array::cast::AsArray;
use geoferry_plugin::{Context, Result};
use parquet::arrow::arrow_writer::{ArrowColumnChunk, ArrowRowGroupWriterFactory, compute_leaves};
use parquet::file::properties::EnabledStatistics;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::ColumnPath;

use super::dictionary::numbered;
use super::encodings::properties_for;
use super::failed;
use super::plan::Plan;
use super::shapes::{Summary, surveyed};

pub struct EncodedGroup {
    pub chunks: Vec<ArrowColumnChunk>,
    /// One for each of the plan's geometries.
    pub summaries: Vec<Summary>,
}

/// `columns` holds the pieces of each column but the boxes.
pub fn encode(plan: &Plan, mut columns: Vec<Vec<ArrayRef>>, context: &Context) -> Result<EncodedGroup> {
    columns.resize(plan.arrow.fields().len(), Vec::new());
    let mut summaries = vec![Summary::default(); plan.geometries.len()];
    for (geometry, summary) in plan.geometries.iter().zip(&mut summaries) {
        for piece in std::mem::take(&mut columns[geometry.index]) {
            let (wkbs, boxes) = surveyed(piece.as_binary(), summary, context)?;
            columns[geometry.index].push(Arc::new(wkbs));
            geometry.covering.into_iter().for_each(|covering| columns[covering].push(boxes.clone()));
        }
    }
    Ok(EncodedGroup { chunks: chunks_of(plan, columns).map_err(failed)?, summaries })
}

fn chunks_of(plan: &Plan, columns: Vec<Vec<ArrayRef>>) -> parquet::errors::Result<Vec<ArrowColumnChunk>> {
    let (properties, paths) =
        (properties_for(plan, &columns), plan.arrow.fields().iter().map(|own| own.name().clone()));
    let paths = Vec::from_iter(paths.map(ColumnPath::from));
    let dictionary = |(path, pieces): (_, &Vec<_>)| properties.dictionary_enabled(path).then(|| numbered(pieces))?;
    let dictionaries = Vec::from_iter(paths.iter().zip(&columns).map(dictionary));
    let mut properties = properties.into_builder();
    for (path, _) in paths.into_iter().zip(&dictionaries).filter(|(_, own)| own.is_some()) {
        properties = properties.set_column_statistics_enabled(path, EnabledStatistics::None);
    }
    // Column writers take their encodings from a file writer, and these are chosen anew for each group.
    let settings = SerializedFileWriter::new(io::sink(), plan.parquet.clone(), Arc::new(properties.build()))?;
    let factory = ArrowRowGroupWriterFactory::try_new(&settings, plan.arrow.clone())?;
    let mut unused = factory.create_column_writers(0)?.into_iter();
    let mut chunks = Vec::new();
    for ((field, pieces), dictionary) in plan.arrow.fields().iter().zip(columns).zip(dictionaries) {
        let (numbered, mut statistics) = dictionary.map(|own| (own.pieces, own.statistics)).unzip();
        let mut writers = Vec::new();
        for piece in numbered.unwrap_or(pieces) {
            let leaves = compute_leaves(field, &piece)?;
            writers.extend(unused.by_ref().take(leaves.len() - writers.len()));
            writers.iter_mut().zip(&leaves).try_for_each(|(writer, leaf)| writer.write(leaf))?;
        }
        for writer in writers {
            let mut chunk = writer.close()?;
            if let Some(statistics) = statistics.take() {
                let metadata = &mut chunk.close_mut().metadata;
                *metadata = metadata.clone().into_builder().set_statistics(statistics).build()?;
            }
            chunks.push(chunk);
        }
    }
    Ok(chunks)
}
