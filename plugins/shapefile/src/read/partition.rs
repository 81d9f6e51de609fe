//! Ranges of records, for other processes to read.

use std::ops::Range;
use std::path::{Path, PathBuf};

use geoferry_plugin::{Partition, Result};

use super::ShapefileReader;
use super::index::Index;
use super::survey::Seen;
use crate::sidecars::Sidecars;

#[derive(Clone)]
pub struct RecordRange {
    pub rows: Range<u64>,
    /// Finding it again could take every reader through all the shapes.
    pub seen: Seen,
}

fn other_files(path: &Path) -> Vec<PathBuf> {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let sidecars = Sidecars::new(path.parent().unwrap_or(Path::new("")), &stem);
    ["shx", "dbf", "prj", "cpg", "dbt", "fpt"].map(|extension| sidecars.find(extension).unwrap_or_default()).into()
}

impl RecordRange {
    pub fn of_partition(bytes: &[u8], path: &Path) -> Result<Self> {
        let [first, end, seen @ ..] = Partition::numbers::<5>(bytes, &other_files(path))?;
        let [single, multi, measures] = seen.map(|flag| flag != 0);
        Ok(Self { rows: first..end, seen: Seen { single, multi, measures } })
    }
}

/// Files that lack an index, or that disagree on the number of records, are left to a plain read.
pub fn divide(reader: &ShapefileReader, most: u32) -> Result<Vec<Partition>> {
    let (shp, Some(dbf)) = (&reader.files.shp, &reader.files.dbf) else { return Ok(Vec::new()) };
    if shp.as_ref().is_some_and(|shp| Index::count(shp) != Some(dbf.rows)) {
        return Ok(Vec::new());
    }
    let other_files = other_files(shp.as_ref().map_or(dbf.file.path(), |shp| shp.file.path()));
    let Seen { single, multi, measures } = reader.seen;
    let step = (reader.chunk_bytes / dbf.record_size.max(1)).max(1);
    let (mut partitions, mut rows_before) = (Vec::new(), 0);
    for rows in Partition::even_ranges(dbf.rows, most) {
        let numbers = [rows.start, rows.end, single.into(), multi.into(), measures.into()];
        partitions.push(Partition::of_numbers(&numbers, &other_files, rows_before));
        // Deleted records are no rows.
        for start in rows.clone().step_by(step) {
            rows_before += dbf.read(start..rows.end.min(start + step as u64))?.live().count() as u64;
            reader.files.context.progress(start, dbf.rows);
        }
    }
    Ok(partitions)
}
