//! Finds the files that one feature means.

use std::io;
use std::path::{Path, PathBuf};

use geoferry_data::{Error, Result};
use geoferry_graph::Context;

use super::FileCopier;
use crate::identity;

/// Where writers work until their job has succeeded.
const STAGING: &str = ".geoferry-staging-";

/// Each file with the relative path of its copy, or `None` if there is no such source.
pub(super) fn files(
    source: &str,
    new_name: &str,
    settings: &FileCopier,
    context: &Context,
) -> Result<Option<Vec<(PathBuf, PathBuf)>>> {
    if source.is_empty() {
        return Ok(None);
    }
    let path = context.locate(source)?;
    let own = identity(&path);
    if context.datasets().unpublished.iter().any(|written| own.starts_with(written) || written.starts_with(&own)) {
        let message = "a FeatureWriter of this job writes there, and that is visible only once the job has succeeded";
        return Err(Error::unsupported(message).in_file(path));
    }
    let name_of = |path: &Path| PathBuf::from(path.file_name().unwrap_or_default());
    if path.is_file() {
        let name = if new_name.is_empty() { name_of(&path) } else { new_name.into() };
        return Ok(Some(vec![(path, name)]));
    }
    let mut files = Vec::new();
    if path.is_dir() {
        let inner = if settings.keep_folder_name { name_of(&own) } else { PathBuf::new() };
        add_folder(&path, &inner, settings, &mut files)?;
        return Ok(Some(files));
    }
    let options = glob::MatchOptions { case_sensitive: false, ..Default::default() };
    let pattern = path.to_str().filter(|_| source.contains(['*', '?']));
    for found in pattern.and_then(|pattern| glob::glob_with(pattern, options).ok()).into_iter().flatten() {
        let found = found.map_err(Error::io)?;
        add_entry(&found, &name_of(&found), settings, &mut files)?;
    }
    Ok(Some(files).filter(|files| !files.is_empty()))
}

fn add_folder(folder: &Path, inner: &Path, settings: &FileCopier, files: &mut Vec<(PathBuf, PathBuf)>) -> Result<()> {
    let entries = folder.read_dir().and_then(io::Result::<Vec<_>>::from_iter);
    let mut entries = entries.map_err(|error| Error::io(error).in_file(folder))?;
    entries.sort_by_key(|entry| entry.file_name());
    entries.iter().try_for_each(|entry| add_entry(&entry.path(), &inner.join(entry.file_name()), settings, files))
}

fn add_entry(path: &Path, inner: &Path, settings: &FileCopier, files: &mut Vec<(PathBuf, PathBuf)>) -> Result<()> {
    if path.is_file() {
        files.push((path.to_owned(), inner.to_owned()));
    } else if !path.is_dir() || (path.is_symlink() && !settings.skip_subfolders) {
        return Err(Error::unsupported("only files and folders are copied, and no links to folders").in_file(path));
    } else if !settings.skip_subfolders && !path.file_name().unwrap_or_default().to_string_lossy().starts_with(STAGING)
    {
        add_folder(path, inner, settings, files)?;
    }
    Ok(())
}
