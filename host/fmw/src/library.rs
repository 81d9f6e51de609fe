//! Finds the `.fmx` files of linked custom transformers.

use std::cell::OnceCell;
use std::env;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use geoferry_catalogue::has_extension;
use geoferry_data::{Error, Result};

use crate::gap::{Gap, Outcome};
use crate::header::{self, Section};
use crate::words;

/// A macro or an environment variable that lists further folders.
pub const SHARED_FOLDERS: &str = "FME_SHARED_RESOURCE_DIR";
/// The transformer's name is on the third line.
const OPENING_BYTES: u64 = 1024;

pub(crate) struct Library {
    folder: PathBuf,
    shared: Vec<PathBuf>,
    packed: Vec<Volume>,
    on_disk: OnceCell<Vec<Volume>>,
}

struct Volume {
    path: PathBuf,
    name: String,
    /// Of one that is in a template.
    bytes: Option<Vec<u8>>,
    versions: OnceCell<Result<Vec<Rc<Section>>, Gap>>,
}

/// A file may have another name than its transformer.
pub(crate) fn name_of(path: &Path, opening: &[u8]) -> String {
    let opening = String::from_utf8_lossy(&opening[..opening.len().min(OPENING_BYTES as usize)]);
    let line = opening.lines().find_map(|line| line.strip_prefix("# TRANSFORMER_BEGIN "));
    let declared = line.and_then(|line| words::cells(line, ',').into_iter().next());
    declared.unwrap_or_else(|| path.file_stem().unwrap_or_default().to_string_lossy().into_owned())
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
    let mut paths = Vec::from_iter(fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()));
    paths.sort();
    paths
}

fn transformer_folders(parent: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let is_so_named = |path: &PathBuf| path.to_string_lossy().to_lowercase().ends_with("transformers");
    entries(parent).into_iter().filter(is_so_named)
}

impl Library {
    /// `folder` is the workspace's, and `packed` the files that came with it in a template.
    pub fn new(folder: &Path, given: Option<&str>, packed: Vec<(PathBuf, Vec<u8>)>) -> Self {
        let listed = given.map(Into::into).or_else(|| env::var_os(SHARED_FOLDERS)).unwrap_or_default();
        let volume = |(path, bytes): (PathBuf, Vec<u8>)| Volume {
            name: name_of(&path, &bytes),
            path,
            bytes: Some(bytes),
            versions: OnceCell::new(),
        };
        Self {
            folder: folder.to_owned(),
            shared: env::split_paths(&listed).filter(|path| !path.as_os_str().is_empty()).collect(),
            packed: packed.into_iter().map(volume).collect(),
            on_disk: OnceCell::new(),
        }
    }

    /// `None` if no file has a transformer of this name.
    pub fn find(&self, name: &str, version: u32) -> Option<Outcome<Rc<Section>>> {
        let is_wanted =
            |section: &&Rc<Section>| section.root.get("FME_LINKED_TRANSFORMER_VERSION").parse().unwrap_or(1) == version;
        let mut first_gap = None;
        let all = self.packed.iter().chain(self.on_disk.get_or_init(|| self.scan()));
        for volume in all.filter(|volume| volume.name == name) {
            let gap = match volume.versions.get_or_init(|| volume.read().map_err(|error| unreadable(name, &error))) {
                Ok(versions) => match versions.iter().find(is_wanted) {
                    Some(section) => return Some(Ok(section.clone())),
                    None => Gap::new(format!("{name} version {version}"))
                        .with(format!("it is not in {}", volume.path.display())),
                },
                Err(gap) => gap.clone(),
            };
            first_gap.get_or_insert(gap);
        }
        first_gap.map(Err)
    }

    fn scan(&self) -> Vec<Volume> {
        let with_inner = |folder: &PathBuf| [folder.clone()].into_iter().chain(transformer_folders(folder));
        let beside = transformer_folders(&self.folder.join(".."));
        let folders = with_inner(&self.folder).chain(beside).chain(self.shared.iter().flat_map(with_inner));
        let files = folders.flat_map(|folder| entries(&folder));
        let volume = |path: PathBuf| {
            let mut opening = Vec::new();
            // What cannot be read is known by its file name, and says so when it is needed.
            let _ = File::open(&path).and_then(|file| file.take(OPENING_BYTES).read_to_end(&mut opening));
            Volume { name: name_of(&path, &opening), path, bytes: None, versions: OnceCell::new() }
        };
        files.filter(|path| has_extension(path, "fmx") && path.is_file()).map(volume).collect()
    }
}

fn unreadable(name: &str, error: &Error) -> Gap {
    Gap::new(format!("the linked transformer {name}")).with(error)
}

impl Volume {
    fn read(&self) -> Result<Vec<Rc<Section>>> {
        let from_disk = || fs::read(&self.path).map_err(|error| Error::io(error).in_file(&self.path));
        let sections = header::sections(&self.bytes.clone().map_or_else(from_disk, Ok)?, &self.path)?;
        Ok(sections.into_iter().filter(Section::is_transformer).map(Rc::new).collect())
    }
}
