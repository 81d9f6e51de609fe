//! Divides sources into parts of about one size, and narrows them to one of those.

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use geoferry_data::{Error, Result};
use geoferry_formats::{
    Dataset, Part, Portion, ReaderSupport, Session, Slice, divide, path_without_password, read_schema,
};

use super::{Sources, is_url};
use crate::layers::LayerChoice;

/// The size of a part, unless the user says how many there are to be.
const PART_BYTES: u128 = 128 << 20;
/// What opening a dataset counts for, so that very many small ones do not make one part.
const OPENING_BYTES: u128 = 4 << 20;

/// A file, an archive or a URL: what can be opened without the others.
#[derive(Clone)]
pub(super) struct Unit {
    /// Which of the user's names leads to it.
    source: usize,
    path: PathBuf,
    /// The index of its first dataset.
    start: usize,
}

/// Which datasets may be divided within, where their readers can.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Slicing {
    Never,
    OfOneLayer,
    Always,
}

impl Unit {
    fn shown(&self) -> PathBuf {
        path_without_password(&self.path)
    }

    fn whole(&self, datasets: &[Dataset]) -> Portion {
        let files = match datasets {
            [only] if only.location == self.path => files_of(only),
            _ => vec![self.path.clone()],
        };
        let stamp = |file: &PathBuf| {
            let metadata = file.metadata().ok().filter(|metadata| metadata.is_file())?;
            let age = metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
            Some((metadata.len(), age.unwrap_or_default().as_nanos()))
        };
        let (path, stamp) = (self.shown().to_string_lossy().into_owned(), files.iter().filter_map(stamp).collect());
        Portion { source: self.source, path, stamp, slices: Vec::new() }
    }

    fn check_repeatable(&self) -> Result<()> {
        let is_pipe = self.path.metadata().is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir());
        if self.path == Path::new("-") || (is_pipe && !is_url(&self.path)) {
            return Err(Error::unsupported("it can be read only once, so it cannot be divided").in_file(&self.path));
        }
        Ok(())
    }
}

/// The dataset's own, and the sidecars that its format names.
fn files_of(Dataset { location, format, .. }: &Dataset) -> Vec<PathBuf> {
    let extensions = format.extensions.iter().filter(|_| format.has_sidecars);
    let sidecars = extensions.map(|extension| location.with_extension(extension)).filter(|file| file != location);
    std::iter::once(location.clone()).chain(sidecars).collect()
}

fn weight(datasets: &[Dataset]) -> u128 {
    let within = |own: &Dataset| own.location.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let files = datasets.iter().flat_map(|dataset| files_of(dataset).into_iter().chain(within(dataset)));
    let bytes: u64 = files.filter_map(|file| Some(file.metadata().ok()?.len())).sum();
    u128::from(bytes) + OPENING_BYTES * datasets.len() as u128
}

/// For each of several parts, a slice of each chosen layer. Empty if the dataset stays whole.
fn slices(
    session: &Arc<Session>,
    dataset: &Dataset,
    (layers, slicing): (&[String], Slicing),
    most: u32,
) -> Result<Vec<Vec<Slice>>> {
    if slicing == Slicing::Never || !ReaderSupport::of(session, dataset)?.partitions {
        return Ok(Vec::new());
    }
    let choice = LayerChoice::new(layers, true);
    let declared = read_schema(session, dataset, layers)?.into_iter().flatten().map(|layer| layer.name);
    let chosen = Vec::from_iter(declared.filter(|layer| choice.includes(layer)));
    let mut shares: Vec<Vec<Slice>> = Vec::new();
    for layer in chosen.iter().filter(|_| slicing == Slicing::Always || chosen.len() == 1) {
        let mut partitions = Vec::from_iter(divide(session, dataset, layer, most)?.into_iter().map(Some));
        if partitions.len() < 2 {
            partitions = vec![None];
        }
        shares.resize_with(shares.len().max(partitions.len()), Vec::new);
        for (share, partition) in shares.iter_mut().zip(partitions) {
            share.push(Slice { layer: layer.clone(), partition });
        }
    }
    Ok(if shares.len() < 2 { Vec::new() } else { shares })
}

impl Sources {
    /// About `parts` parts, and at least one, in the order of reading. `layers` are those that will be read, or none for all.
    pub fn divide(
        &self,
        session: &Arc<Session>,
        layers: &[String],
        slicing: Slicing,
        parts: Option<NonZeroU32>,
    ) -> Result<Vec<Part>> {
        let total = weight(&self.datasets).max(1);
        let count = parts.map_or(total.div_ceil(PART_BYTES), |parts| parts.get().into());
        let (mut parts, mut before, mut last_place) = (Vec::<Part>::new(), 0, None);
        for (unit, datasets) in self.filled_units() {
            unit.check_repeatable()?;
            let (whole, weight) = (unit.whole(datasets), weight(datasets));
            let due = u32::try_from((weight * count + total / 2) / total).unwrap_or(u32::MAX);
            // Of equal shares of all the bytes, the one in which its middle lies.
            let place = Some((before + weight / 2) * count / total);
            before += weight;
            let shares = match datasets {
                // A copy would be fetched or unpacked again for each part.
                [only] if due > 1 && only.location == unit.path => slices(session, only, (layers, slicing), due)?,
                _ => Vec::new(),
            };
            if !shares.is_empty() {
                let part = |slices| Part { portions: vec![Portion { slices, ..whole.clone() }] };
                parts.extend(shares.into_iter().map(part));
                last_place = None;
            } else if let Some(last) = parts.last_mut().filter(|_| place == last_place) {
                last.portions.push(whole);
            } else {
                parts.push(Part { portions: vec![whole] });
                last_place = place;
            }
        }
        Ok(parts)
    }

    pub fn is_part(&self) -> bool {
        self.part.is_some()
    }

    /// Has the files of a folder or an archive merged as those of a pattern are.
    pub(crate) fn merging_all(self) -> Self {
        Self { is_pattern: self.is_pattern || self.units.len() > 1 || self.datasets.len() > 1, ..self }
    }

    /// Begins a unit, and says whether any of it is wanted. A folder is one too, whose datasets belong to those that follow.
    pub(super) fn enter(&mut self, source: usize, path: &Path) -> bool {
        let unit = Unit { source, path: path.to_owned(), start: self.datasets.len() };
        let shown = unit.shown();
        self.units.push(unit);
        let is_within = |portion: &Portion| portion.source == source && Path::new(&portion.path).starts_with(&shown);
        self.part.as_ref().is_none_or(|part| part.portions.iter().any(is_within))
    }

    pub(super) fn enter_file_of_folder(&mut self, path: &Path) -> bool {
        self.enter(self.units.last().map_or(0, |folder| folder.source), path)
    }

    fn filled_units(&self) -> impl Iterator<Item = (&Unit, &[Dataset])> {
        let ends = self.units.iter().skip(1).map(|next| next.start).chain([self.datasets.len()]);
        let units = self.units.iter().zip(ends).filter(|(unit, end)| unit.start < *end);
        units.map(|(unit, end)| (unit, &self.datasets[unit.start..end]))
    }

    /// Fails unless the part's files are as they were, and makes a dataset of each of its slices.
    pub(super) fn keep_to_part(&mut self) -> Result<()> {
        let Some(part) = self.part.clone() else { return Ok(()) };
        let (mut found, mut kept, mut starts) = (self.filled_units(), Vec::new(), Vec::new());
        for Portion { source, path, stamp, slices } in &part.portions {
            let own = found.find(|(unit, _)| unit.source == *source && unit.shown() == Path::new(path));
            let Some((unit, datasets)) = own.filter(|(unit, datasets)| unit.whole(datasets).stamp == *stamp) else {
                return Err(Error::data("it has changed or gone since it was divided into parts").in_file(path));
            };
            let beginning = (0..datasets.len()).filter(|index| self.starts_a_source(unit.start + index));
            starts.extend(beginning.map(|index| kept.len() + index));
            kept.extend(datasets.iter().filter(|_| slices.is_empty()).cloned());
            kept.extend(slices.iter().map(|slice| Dataset { slice: Some(slice.clone()), ..datasets[0].clone() }));
        }
        drop(found);
        // Whether layers are merged depends on the number of all the sources.
        starts.resize(self.starts.len().max(starts.len()), kept.len());
        (self.datasets, self.starts) = (kept, starts);
        Ok(())
    }
}
