//! One folder's listing. Companion files are picked from it, so no name in a file can lead out of the folder.

use std::env::consts::DLL_EXTENSION;
use std::io;
use std::path::{Path, PathBuf};

const LIBRARY_ENDINGS: [&str; 3] = ["so", "dll", "dylib"];

/// A folder's visible entries, sorted by name.
pub(crate) struct Folder {
    path: PathBuf,
    files: Vec<PathBuf>,
    pub subfolders: Vec<PathBuf>,
}

impl Folder {
    pub fn list(path: &Path) -> io::Result<Self> {
        // The system's loader would look for a bare file name in its own folders.
        let path = std::path::absolute(path)?;
        let mut entries = Vec::new();
        for entry in path.read_dir()? {
            let entry = entry?;
            // Archives made on macOS add a binary `._NAME.db` beside each `NAME.db`.
            if !entry.file_name().as_encoded_bytes().starts_with(b".") {
                entries.push(entry.path());
            }
        }
        entries.sort();
        let (subfolders, files) = entries.into_iter().partition(|entry| entry.is_dir());
        Ok(Self { path, files, subfolders })
    }

    pub fn with_extension(&self, extension: &str) -> impl Iterator<Item = &Path> {
        self.files.iter().map(PathBuf::as_path).filter(move |file| has_extension(file, extension))
    }

    /// The file or the package of that name, in any letter case.
    pub fn python_module(&self, name: &str) -> Option<&Path> {
        let is_package = |folder: &&Path| {
            folder.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name)) && folder.join("__init__.py").is_file()
        };
        self.find(&format!("{name}.py")).or_else(|| self.subfolders.iter().map(PathBuf::as_path).find(is_package))
    }

    /// The file of that name, in the same letter case or else in any.
    pub fn find(&self, name: &str) -> Option<&Path> {
        let named = || self.files.iter().filter_map(|file| Some((file.file_name()?, file.as_path())));
        let found = named().find(|(own, _)| *own == name);
        found.or_else(|| named().find(|(own, _)| own.eq_ignore_ascii_case(name))).map(|(_, file)| file)
    }

    /// The library with the first of these base names that has one, or else what was looked for.
    pub fn library(&self, bases: &[&str]) -> Result<PathBuf, String> {
        let with_ending = |ending: &str| {
            let names = bases.iter().flat_map(|base| [format!("{base}.{ending}"), format!("lib{base}.{ending}")]);
            names.filter_map(|name| self.find(&name)).next()
        };
        if let Some(library) = with_ending(DLL_EXTENSION) {
            return Ok(library.to_owned());
        }
        let mut names: Vec<_> = bases.iter().map(|base| format!("{}.{DLL_EXTENSION}", base.to_lowercase())).collect();
        names.dedup();
        let wanted = names.join(" or ");
        Err(match LIBRARY_ENDINGS.into_iter().find_map(with_ending) {
            Some(foreign) => {
                format!("{} is built for another platform, and this one needs {wanted}", foreign.display())
            }
            None => format!(
                "its library is missing; looked for {wanted}, with or without 'lib' in front, in {}",
                self.path.display()
            ),
        })
    }
}

/// Whether the file has this extension, in any letter case.
pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}
