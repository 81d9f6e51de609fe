//! Scans folders for formats.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::db::{self, Row};
use crate::folder::Folder;
use crate::{Format, Metafile, Problem, text};

/// The formats that a list of folders offers.
#[derive(Clone, Debug, Default)]
pub struct Catalogue {
    folders: Vec<PathBuf>,
    formats: Vec<Arc<Format>>,
    problems: Vec<Problem>,
}

impl Catalogue {
    /// Reads the `.db` files of each folder and then of its direct subfolders, in name order; of an unpacked `.fpkg`,
    /// also those in `formats`. The first to offer a format's name wins. A folder that does not exist is passed over,
    /// and any other fault becomes a [`Problem`].
    pub fn scan(folders: &[PathBuf]) -> Self {
        let mut catalogue = Self { folders: folders.to_vec(), ..Self::default() };
        for folder in folders {
            for subfolder in catalogue.add_folder(folder) {
                catalogue.add_folder(&subfolder);
                if subfolder.join("package.yml").is_file() {
                    catalogue.add_folder(&subfolder.join("formats"));
                }
            }
        }
        catalogue
    }

    /// Every format in the order found, including those whose [`Format::library`] is an error.
    pub fn formats(&self) -> &[Arc<Format>] {
        &self.formats
    }

    /// Every fault found, including the reason of each format that is listed but unusable.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// The folders that were asked for.
    pub fn folders(&self) -> &[PathBuf] {
        &self.folders
    }

    pub(crate) fn with_short_name(&self, name: &str) -> Option<&Arc<Format>> {
        self.formats.iter().find(|format| format.name.eq_ignore_ascii_case(name))
    }

    /// Adds a folder's own formats, and returns its subfolders.
    fn add_folder(&mut self, path: &Path) -> Vec<PathBuf> {
        match Folder::list(path) {
            Ok(folder) => {
                folder.with_extension("db").for_each(|db_file| self.add_db(&folder, db_file));
                let is_packed = |package: &&Path| !package.with_extension("").is_dir();
                let advice = |package| Problem::in_file(package, "is a zip; unpack it into a folder of its own here");
                self.problems.extend(folder.with_extension("fpkg").filter(is_packed).map(advice));
                folder.subfolders
            }
            Err(error) => {
                if error.kind() != ErrorKind::NotFound {
                    self.problems.push(Problem::in_file(path, format!("cannot be listed as a folder: {error}")));
                }
                Vec::new()
            }
        }
    }

    fn add_db(&mut self, folder: &Folder, db_file: &Path) {
        let text = match text::read(db_file) {
            Ok(text) => text,
            Err(problem) => return self.problems.push(problem),
        };
        let mut rows = db::rows(&text).peekable();
        if rows.peek().is_none() {
            self.problems.push(Problem::in_file(db_file, "declares no format: every line is blank or a comment"));
        }
        for (line, row) in rows {
            match row {
                Err(cause) => self.problems.push(Problem::at(db_file, line, cause)),
                Ok(row) if self.with_short_name(&row.name).is_some() => {}
                Ok(row) => {
                    let format = assemble(folder, db_file, line, row);
                    self.problems.extend(format.library().err().cloned());
                    self.formats.push(Arc::new(format));
                }
            }
        }
    }
}

/// Joins a row to its metafile and library. A format with a fault in either keeps its name, so that using it
/// reports the fault instead of quietly running a namesake from a later folder.
fn assemble(folder: &Folder, db_file: &Path, line: usize, row: Row) -> Format {
    let stem = db_file.file_stem().unwrap_or_default().to_string_lossy();
    let bases = [row.name.as_str(), &stem];
    let fmf_file = bases.iter().find_map(|base| folder.find(&format!("{base}.fmf")));
    let (metafile, library) = match fmf_file.map(Metafile::read).transpose() {
        Ok(metafile) => {
            let metafile = metafile.unwrap_or_default();
            let library = find_library(folder, &metafile, &bases)
                .map_err(|cause| Problem::at(db_file, line, format!("{} cannot be used: {cause}", row.name)));
            (metafile, library)
        }
        Err(problem) => (Metafile::default(), Err(problem)),
    };
    Format {
        python_module: python_module(folder, &metafile, &bases),
        extensions: row.extensions(),
        name: row.name,
        long_name: row.long_name,
        aliases: metafile.aliases.clone(),
        dataset_type: row.dataset_type,
        reads: row.reads,
        writes: row.writes,
        stores_crs: row.stores_crs,
        has_sidecars: row.has_sidecars,
        db_file: db_file.to_owned(),
        metafile,
        globs: row.globs,
        library,
    }
}

/// Without `PLUGIN_NAME`, the module is named as a library would be.
fn python_module(folder: &Folder, metafile: &Metafile, bases: &[&str; 2]) -> Option<String> {
    metafile.format_type.as_deref().filter(|&kind| kind == "PYTHON")?;
    let beside = || bases.iter().find_map(|base| folder.python_module(base)?.file_stem()?.to_str());
    Some(metafile.plugin_name.as_deref().or_else(beside).unwrap_or(bases[1]).to_owned())
}

fn find_library(folder: &Folder, metafile: &Metafile, bases: &[&str; 2]) -> Result<PathBuf, String> {
    if let Some((module, fmf_file)) = python_module(folder, metafile, bases).zip(metafile.file.as_deref()) {
        return Ok(folder.python_module(&module).unwrap_or(fmf_file).to_owned());
    }
    if let Some(kind) = metafile.format_type.as_deref().filter(|&kind| kind != "DYNAMIC") {
        return Err(format!("its metafile says FORMAT_TYPE {kind}, and geoferry runs only DYNAMIC and PYTHON plugins"));
    }
    match &metafile.dynamic_library {
        Some(base) => folder.library(&[base]),
        None => {
            folder.library(bases).map_err(|missing| match bases.iter().find_map(|base| folder.python_module(base)) {
                Some(module) => format!("its metafile must say FORMAT_TYPE PYTHON for {} to be run", module.display()),
                None => missing,
            })
        }
    }
}
