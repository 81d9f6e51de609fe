//! Drives a reader call by call, and holds what it gives as features.

use std::path::Path;

use geoferry_data::{Error, Feature, Result, Table};
use geoferry_formats::{MappingFile, PluginReader, Services, Slice, admit, table_of};

use crate::bench::{Bench, of_call};

/// Rules hold whole datasets in memory, and a reader that never ends must not fill it.
const MOST_ROWS: usize = 250_000;

/// What one reading call gives.
pub(crate) enum Piece {
    Table(Table),
    Feature(Feature),
}

impl Piece {
    pub fn rows(&self) -> Result<Vec<Feature>> {
        match self {
            Self::Table(table) => rows_of(table),
            Self::Feature(feature) => Ok(vec![feature.clone()]),
        }
    }
}

pub(crate) fn rows_of(table: &Table) -> Result<Vec<Feature>> {
    let cells = table.cells()?;
    Ok((0..table.rows()).map(|row| Feature::from_row(table, &cells, row)).collect())
}

pub(crate) fn all_rows(pieces: &[Piece]) -> Result<Vec<Feature>> {
    Ok(pieces.iter().map(Piece::rows).collect::<Result<Vec<_>>>()?.concat())
}

/// A reader with no protocol kept for it. Dropping it only destroys it.
pub(crate) struct Reading {
    pub plugin: PluginReader,
    schema_parameters: Vec<String>,
    stem: String,
}

impl Reading {
    pub fn create(bench: &Bench, location: &Path) -> Result<Self> {
        Self::of_slice(bench, location, None)
    }

    pub fn of_slice(bench: &Bench, location: &Path, slice: Option<Slice>) -> Result<Self> {
        let dataset = bench.source(location);
        let mut schema_parameters = vec![location.to_string_lossy().into_owned()];
        let pairs = dataset.format.metafile.source_reader_pairs_with(&dataset.settings);
        schema_parameters.extend(pairs.into_iter().flat_map(<[String; 2]>::from));
        let layers = Vec::from_iter(slice.iter().map(|slice| slice.layer.clone()));
        schema_parameters.extend(layers.iter().flat_map(|layer| ["ID".to_owned(), layer.clone()]));
        let services = Services::new(&bench.session()?, &dataset, MappingFile::for_reader(&dataset, &layers, None));
        let mut plugin = PluginReader::create(services)?;
        if let Some(partition) = slice.and_then(|slice| slice.partition) {
            plugin.set_partition(&partition).map_err(of_call("set_partition"))?;
        }
        let stem = location.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self { plugin, schema_parameters, stem })
    }

    pub fn opened(bench: &Bench, location: &Path) -> Result<Self> {
        let mut reading = Self::create(bench, location)?;
        reading.open()?;
        Ok(reading)
    }

    /// The rows of a plain read.
    pub fn whole(bench: &Bench, location: &Path) -> Result<Vec<Feature>> {
        let mut reading = Self::opened(bench, location)?;
        let rows = reading.rest()?;
        reading.close()?;
        Ok(rows)
    }

    pub fn open(&mut self) -> Result<()> {
        self.plugin.open(&[]).map_err(of_call("open"))
    }

    pub fn open_for_schema(&mut self) -> Result<()> {
        self.plugin.open(&self.schema_parameters).map_err(of_call("open"))
    }

    /// Reads one feature type's schema. False at the end.
    pub fn pass_schema(&mut self) -> Result<bool> {
        if self.plugin.reads_layers() {
            Ok(self.plugin.read_layer().map_err(of_call("read_layer"))?.is_some())
        } else {
            Ok(self.plugin.read_schema().map_err(of_call("read_schema"))?.is_some())
        }
    }

    pub fn piece(&mut self) -> Result<Option<Piece>> {
        if self.plugin.reads_tables() {
            let batch = self.plugin.read_table().map_err(of_call("read_table"))?;
            return batch.map(|batch| admit(table_of(&batch)?).map(Piece::Table)).transpose();
        }
        let mut feature = self.plugin.read().map_err(of_call("read"))?;
        if let Some(nameless) = feature.as_mut().filter(|feature| feature.feature_type.is_empty()) {
            nameless.feature_type.clone_from(&self.stem);
        }
        Ok(feature.map(Piece::Feature))
    }

    pub fn remaining_pieces(&mut self) -> Result<Vec<Piece>> {
        let (mut pieces, mut rows) = (Vec::new(), 0);
        while let Some(piece) = self.piece()? {
            rows += if let Piece::Table(table) = &piece { table.rows().max(1) } else { 1 };
            if rows > MOST_ROWS {
                let advice = "return GF_END after the last one, or give a smaller sample";
                return Err(Error::bug(format!("the reader gave over {MOST_ROWS} rows without ending; {advice}")));
            }
            pieces.push(piece);
        }
        Ok(pieces)
    }

    pub fn rest(&mut self) -> Result<Vec<Feature>> {
        all_rows(&self.remaining_pieces()?)
    }

    pub fn close(&mut self) -> Result<()> {
        self.plugin.close().map_err(of_call("close"))
    }

    pub fn abort_and_close(&mut self) -> Result<()> {
        self.plugin.abort().map_err(of_call("abort"))?;
        self.close()
    }
}

/// A row as text, by which rows are compared and named. With `only`, other attributes are left out.
pub(crate) fn describe_row(row: &Feature, only: Option<&[String]>) -> String {
    let mut attributes = Vec::from_iter(row.attributes().iter().filter(|(_, value)| value.is_present()));
    attributes.retain(|(name, _)| only.is_none_or(|names| names.iter().any(|wanted| **wanted == **name)));
    attributes.sort_by_key(|(name, _)| name);
    let mut parts = Vec::from_iter(attributes.iter().map(|(name, value)| format!("{name}={value}")));
    parts.extend(row.wkb.as_deref().and_then(|wkb| geoferry_geometry::wkt::from_wkb(wkb).ok()));
    format!("{} ({})", row.feature_type, parts.join(", "))
}

pub(crate) fn describe_rows(rows: &[Feature]) -> Vec<String> {
    rows.iter().map(|row| describe_row(row, None)).collect()
}

/// How `found` differs from `expected`, order included.
pub(crate) fn difference(expected: &[Feature], found: &[Feature]) -> Option<String> {
    if expected.len() != found.len() {
        return Some(format!("{} rows instead of {}", found.len(), expected.len()));
    }
    let (expected, found) = (describe_rows(expected), describe_rows(found));
    let index = expected.iter().zip(&found).position(|(one, other)| one != other)?;
    Some(format!("{:.160} as row {}, instead of {:.160}", found[index], index + 1, expected[index]))
}
