//! What is known about one format before its library is loaded.

use std::path::{Path, PathBuf};

use wildmatch::WildMatch;

use crate::{Metafile, Problem, SettingError, setting};

/// Reading or writing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    /// The format is the source.
    Read,
    /// The format is the target.
    Write,
}

impl Direction {
    pub(crate) fn role(self) -> &'static str {
        match self {
            Self::Read => "reader",
            Self::Write => "writer",
        }
    }
}

/// What a format's dataset name refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DatasetType {
    /// `FILE`
    File,
    /// `FILEDIR`
    FileOrFolder,
    /// `DIR`
    Folder,
    /// `FILE_OR_URL`
    FileOrUrl,
    /// `URL`
    Url,
    /// `DATABASE`
    Database,
    /// `NONE`: the settings say it all.
    None,
}

/// One row of a `.db` file, with its metafile and the place of its library.
#[derive(Clone, Debug)]
pub struct Format {
    /// The short name, as the `.db` file spells it.
    pub name: String,
    /// The name shown to people.
    pub long_name: String,
    /// Other short names, from `FORMAT_ALIASES`.
    pub aliases: Vec<String>,
    /// What a dataset name refers to.
    pub dataset_type: DatasetType,
    /// Whether there is a reader.
    pub reads: bool,
    /// Whether there is a writer.
    pub writes: bool,
    /// Whether datasets record their coordinate system.
    pub stores_crs: bool,
    /// Whether a dataset has companion files.
    pub has_sidecars: bool,
    /// File extensions in lower case and without the dot, in `FILTER` order.
    pub extensions: Vec<String>,
    /// The file that declares the format.
    pub db_file: PathBuf,
    /// The `.fmf` file's content; the default if there is none, or if it is faulty.
    pub metafile: Metafile,
    /// For `FORMAT_TYPE PYTHON`, the name by which its module is imported.
    pub python_module: Option<String>,
    /// `FILTER`'s globs in lower case, less those that match everything.
    pub(crate) globs: Vec<String>,
    pub(crate) library: Result<PathBuf, Problem>,
}

impl Format {
    /// The library's absolute path, or why the format cannot be used: the library is missing, the metafile is
    /// faulty, or the plugin is in a language that geoferry cannot run. For a format in Python it is the module, or the
    /// metafile if the module is not beside that.
    pub fn library(&self) -> Result<&Path, &Problem> {
        self.library.as_deref()
    }

    /// Whether the format declares a reader, or a writer.
    pub fn supports(&self, direction: Direction) -> bool {
        match direction {
            Direction::Read => self.reads,
            Direction::Write => self.writes,
        }
    }

    /// The extensions, less those that the metafile says are only read if `direction` is writing.
    pub(crate) fn extensions_for(&self, direction: Direction) -> impl Iterator<Item = &str> {
        let excluded = match direction {
            Direction::Read => "",
            Direction::Write => self.metafile.parameter("READ_ONLY_EXTENSIONS").unwrap_or_default(),
        };
        let extensions = self.extensions.iter().map(String::as_str);
        extensions.filter(move |own| !excluded.split_whitespace().any(|other| other.eq_ignore_ascii_case(own)))
    }

    /// Checks a user's settings against the metafile, and returns them in its order and spelling, with the defaults
    /// filled in. Of two values for one name, the later counts. Without a metafile, `given` passes unchanged.
    pub fn resolve_settings(
        &self,
        direction: Direction,
        given: &[(String, String)],
    ) -> Result<Vec<(String, String)>, SettingError> {
        if self.metafile.file.is_none() {
            return Ok(given.to_vec());
        }
        setting::resolve(self, direction, given)
    }

    /// The length of the longest glob that a lower-case file name matches.
    pub(crate) fn longest_match(&self, file_name: &str) -> Option<usize> {
        self.globs.iter().filter(|glob| WildMatch::new(glob).matches(file_name)).map(String::len).max()
    }
}
