//! Goes through a folder in the order of the names, each folder before what it holds.

use std::fs::{self, DirEntry};
use std::io;
use std::path::{Path, PathBuf};

use geoferry_plugin::{Context, Error, Result};
use glob::{MatchOptions, Pattern};

/// Where the host's writers work until their job has succeeded.
const STAGING: &str = ".geoferry-staging-";
const MOST_ALTERNATIVES: usize = 1000;
const MATCHING: MatchOptions =
    MatchOptions { case_sensitive: true, require_literal_separator: true, require_literal_leading_dot: false };

pub(super) struct Walk {
    /// In lower case, as the library folds only ASCII.
    patterns: Vec<Pattern>,
    deepest: usize,
    kind: String,
    lists_hidden: bool,
    /// The next is last.
    waiting: Vec<Found>,
    context: Context,
}

struct Found {
    path: PathBuf,
    /// From the dataset on, in lower case.
    relative: String,
    /// A link to a folder is not, as it may lead in a circle.
    is_entered: bool,
}

impl Walk {
    pub fn new(dataset: &Path, context: &Context) -> Result<Self> {
        let typed = context.setting("PATTERN").filter(|pattern| !pattern.is_empty()).unwrap_or("*".into());
        let mistake = |cause: &str| Error::usage(format!("PATTERN {typed}: {cause}"));
        let pattern = typed.replace('\\', "/").to_lowercase();
        if pattern.starts_with('/') || pattern.contains(":/") || pattern.split('/').any(|part| part == "..") {
            return Err(mistake("it must stay within the folder that is read"));
        }
        let pattern = if context.flag("RECURSE", false) { format!("**/{pattern}") } else { pattern };
        let patterns = alternatives(&pattern).ok_or_else(|| mistake("it has too many alternatives"))?;
        let patterns = patterns.iter().map(|pattern| Pattern::new(pattern).map_err(|error| mistake(error.msg)));
        let mut walk = Self {
            patterns: patterns.collect::<Result<_>>()?,
            deepest: if pattern.contains("**") { usize::MAX } else { pattern.matches('/').count() },
            kind: context.setting("TYPE").unwrap_or_default(),
            lists_hidden: context.flag("HIDDEN", true),
            waiting: Vec::new(),
            context: context.clone(),
        };
        if fs::metadata(dataset)?.is_dir() {
            walk.enter(dataset, "")?;
        } else {
            let relative = dataset.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            walk.waiting.push(Found { path: dataset.into(), relative, is_entered: false });
        }
        Ok(walk)
    }

    pub fn next_path(&mut self) -> Result<Option<PathBuf>> {
        while let Some(Found { path, relative, is_entered }) = self.waiting.pop() {
            if is_entered && relative.matches('/').count() < self.deepest {
                self.enter(&path, &format!("{relative}/"))?;
            }
            let is_of_its_kind = || self.kind != if path.is_dir() { "file" } else { "directory" };
            if self.patterns.iter().any(|pattern| pattern.matches_with(&relative, MATCHING)) && is_of_its_kind() {
                return Ok(Some(path));
            }
        }
        Ok(None)
    }

    fn enter(&mut self, folder: &Path, prefix: &str) -> Result<()> {
        self.context.check_cancelled()?;
        let failed = |error| Error::io(error).in_file(folder);
        let mut entries = fs::read_dir(folder).and_then(io::Result::<Vec<_>>::from_iter).map_err(failed)?;
        // NTFS, on which most workspaces were made, lists names in the order of their capitals.
        entries.sort_by_cached_key(|entry| (entry.file_name().to_string_lossy().to_uppercase(), entry.file_name()));
        for entry in entries.iter().rev().filter(|entry| self.lists_hidden || !is_hidden(entry)) {
            let name = entry.file_name().to_string_lossy().to_lowercase();
            if !name.starts_with(STAGING) {
                let is_entered = entry.file_type().map_err(failed)?.is_dir();
                self.waiting.push(Found { path: entry.path(), relative: format!("{prefix}{name}"), is_entered });
            }
        }
        Ok(())
    }
}

#[cfg(windows)]
fn is_hidden(entry: &DirEntry) -> bool {
    const FILE_ATTRIBUTE_HIDDEN: u32 = 2;
    entry
        .metadata()
        .is_ok_and(|own| std::os::windows::fs::MetadataExt::file_attributes(&own) & FILE_ATTRIBUTE_HIDDEN != 0)
}

#[cfg(not(windows))]
fn is_hidden(entry: &DirEntry) -> bool {
    entry.file_name().as_encoded_bytes().starts_with(b".")
}

/// `a.{b,c}` as `a.b` and `a.c`.
fn alternatives(pattern: &str) -> Option<Vec<String>> {
    let (mut done, mut waiting) = (Vec::new(), vec![pattern.to_owned()]);
    while let Some(pattern) = waiting.pop() {
        match pattern.split_once('}').and_then(|(before, after)| Some((before.rsplit_once('{')?, after))) {
            Some(((before, choices), after)) => {
                waiting.extend(choices.split(',').map(|choice| format!("{before}{choice}{after}")));
            }
            None => done.push(pattern),
        }
        if done.len() + waiting.len() > MOST_ALTERNATIVES {
            return None;
        }
    }
    Some(done)
}
