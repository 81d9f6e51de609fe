//! Finds the datasets that a job names, also if it was written on another machine.

use std::path::{Path, PathBuf};

use geoferry_data::{Error, Result};
use percent_encoding::percent_decode_str;

use crate::setting::{is_relative, is_windows_absolute};

const SEPARATORS: [char; 2] = ['/', '\\'];

#[derive(Clone, Debug, Default)]
pub struct Paths {
    /// The workspace's, which relative paths start from.
    pub folder: PathBuf,
    /// How names begin, and where they are here instead.
    pub map: Vec<(String, PathBuf)>,
    /// Backslashes separate folders, and letter case does not count.
    pub as_on_windows: bool,
}

impl Paths {
    pub fn locate(&self, name: &str) -> Result<PathBuf> {
        let mapped = self.map.iter().filter_map(|(from, to)| Some((from.len(), to, after(from, name)?)));
        if let Some((_, to, rest)) = mapped.max_by_key(|(length, ..)| *length) {
            return match (is_url(name), is_url(&to.to_string_lossy())) {
                (_, true) => Ok(format!("{}{}", to.display(), rest.replace('\\', "/")).into()),
                (true, false) => within(to, &percent_decode_str(rest).decode_utf8_lossy()),
                (false, false) => within(to, rest),
            };
        }
        if name == "-" || is_url(name) {
            return Ok(name.into());
        }
        if !cfg!(windows) && is_windows_absolute(name) {
            let start =
                Vec::from_iter(name.split_inclusive(SEPARATORS).take(if name.starts_with('\\') { 4 } else { 2 }));
            let start = start[..start.len() - usize::from(start.len() > 1 && start.concat() == name)].concat();
            let example = format!("--map-path '{}=FOLDER'", start.trim_end_matches(SEPARATORS));
            return Err(Error::data(format!("{name} is a Windows path; say where it is here, as in {example}")));
        }
        match self.as_on_windows && !cfg!(windows) {
            true if name.starts_with(SEPARATORS) => within(Path::new("/"), name),
            true => within(&self.folder, name),
            false if is_relative(name) => Ok(self.folder.join(name)),
            false => Ok(name.into()),
        }
    }
}

fn is_url(name: &str) -> bool {
    name.contains("://") && !is_windows_absolute(name)
}

/// The rest of a name that begins with all the parts of `start`.
fn after<'a>(start: &str, name: &'a str) -> Option<&'a str> {
    if start.starts_with(SEPARATORS) != name.starts_with(SEPARATORS) {
        return None;
    }
    start.split(SEPARATORS).filter(|part| !part.is_empty()).try_fold(name, |rest, wanted| {
        let rest = rest.trim_start_matches(SEPARATORS);
        let (part, rest) = rest.split_at(rest.find(SEPARATORS).unwrap_or(rest.len()));
        (part.to_lowercase() == wanted.to_lowercase()).then_some(rest)
    })
}

/// Follows a path as Windows would.
fn within(folder: &Path, relative: &str) -> Result<PathBuf> {
    let mut path = folder.to_owned();
    let mut parts = Vec::new();
    // Windows takes `..` by the text alone, so the folder before it need not exist.
    for part in relative.split(SEPARATORS).filter(|part| !["", "."].contains(part)) {
        match parts.last() {
            Some(&last) if part == ".." && last != ".." => parts.truncate(parts.len() - 1),
            _ => parts.push(part),
        }
    }
    for part in parts {
        path = entry_of(&path, part)?;
    }
    if path.as_os_str().is_empty() {
        path.push(".");
    }
    if relative.ends_with(SEPARATORS) {
        path.push("");
    }
    Ok(path)
}

fn entry_of(folder: &Path, name: &str) -> Result<PathBuf> {
    let exact = folder.join(name);
    if exact.symlink_metadata().is_ok() {
        return Ok(exact);
    }
    let wanted = name.to_lowercase();
    let entries = Path::new(".").join(folder).read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name());
    let mut alike = Vec::from_iter(entries.filter(|own| own.to_string_lossy().to_lowercase() == wanted));
    alike.sort();
    match &alike[..] {
        [] => Ok(exact),
        [only] => Ok(folder.join(only)),
        [one, other, ..] => Err(Error::data(format!("this may mean {one:?} or {other:?}; rename one")).in_file(exact)),
    }
}
