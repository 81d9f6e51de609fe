//! Finds the datasets in a folder.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use geoferry_catalogue::{DatasetType, Direction, Format, has_extension};
use geoferry_data::{Error, Result};

use super::{SourceRequest, is_same_file};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Depth {
    Top,
    /// Archives often wrap their files in a folder or two.
    Any,
}

/// Each dataset's format, and its path within `folder`, sorted by that.
pub(super) fn datasets_in(
    request: &SourceRequest<'_>,
    folder: &Path,
    depth: Depth,
) -> Result<Vec<(Arc<Format>, PathBuf)>> {
    let mut files = Vec::new();
    let is_dataset = |inner: &Path| {
        request.catalogue.by_path(inner, Direction::Read).is_ok_and(|format| format.dataset_type == DatasetType::Folder)
    };
    list(folder, Path::new(""), depth, &is_dataset, &mut files)?;
    files.retain(|file| !request.target.is_some_and(|target| is_same_file(target, &folder.join(file))));
    files.sort();

    let format_of = |file: &Path| match &request.format {
        Some(format) => {
            format.extensions.iter().any(|extension| has_extension(file, extension)).then(|| format.clone())
        }
        None => request.catalogue.by_path(file, Direction::Read).ok(),
    };
    let when_unpacked = |file: &Path| format_of(&file.with_extension("")).filter(|_| has_extension(file, "gz"));
    let with_format = |file: PathBuf| Some((format_of(&file).or_else(|| when_unpacked(&file))?, file));
    let mut found: Vec<_> = files.into_iter().filter_map(with_format).collect();
    leave_out_sidecars(&mut found);
    if found.is_empty() {
        let kind = request.format.as_ref().map_or("a known format", |format| &format.long_name);
        let where_not = if depth == Depth::Top { " (subfolders are not searched)" } else { "" };
        return Err(Error::data(format!("there is no file of {kind} in it{where_not}")));
    }
    Ok(found)
}

/// A folder that is a dataset, such as a File Geodatabase, is listed like a file.
fn list(
    root: &Path,
    inner: &Path,
    depth: Depth,
    is_dataset: &dyn Fn(&Path) -> bool,
    files: &mut Vec<PathBuf>,
) -> Result<()> {
    for entry in fs::read_dir(root.join(inner))? {
        let entry = entry?;
        // Hidden files include the `._roads.shp` that macOS adds to archives, in folders that mirror the real ones.
        if entry.file_name().as_encoded_bytes().starts_with(b".") || entry.file_name() == "__MACOSX" {
            continue;
        }
        if !entry.path().is_dir() || is_dataset(&entry.path()) {
            files.push(inner.join(entry.file_name()));
        } else if depth == Depth::Any {
            list(root, &inner.join(entry.file_name()), depth, is_dataset, files)?;
        }
    }
    Ok(())
}

/// Of one format's files with the same stem, that with the format's first extension is the dataset.
fn leave_out_sidecars(found: &mut Vec<(Arc<Format>, PathBuf)>) {
    let family =
        |format: &Format, file: &Path| (format.name.clone(), file.with_extension("").to_string_lossy().to_lowercase());
    let rank =
        |format: &Format, file: &Path| format.extensions.iter().position(|extension| has_extension(file, extension));
    let mut best = HashMap::new();
    for (format, file) in found.iter() {
        let rank = rank(format, file);
        best.entry(family(format, file)).and_modify(|best| *best = rank.min(*best)).or_insert(rank);
    }
    found.retain(|(format, file)| !format.has_sidecars || best[&family(format, file)] == rank(format, file));
}
