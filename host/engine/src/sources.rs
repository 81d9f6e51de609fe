//! Turns the sources that a user names into datasets that a reader can open.

mod archive;
mod download;
mod folder;
mod parts;
mod room;
mod waiting;

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use flate2::bufread::MultiGzDecoder;
use geoferry_catalogue::{Catalogue, DatasetType, Direction, Format, has_extension};
use geoferry_data::{Error, ErrorKind, Result};
use geoferry_formats::{Dataset, Part, Session, path_without_password};
use tempfile::TempDir;

use self::download::Address;
pub use self::parts::Slicing;
use self::parts::Unit;
use self::room::Room;

/// Copying looks at whether the job is cancelled after each of these.
const COPY_STEP_BYTES: u64 = 4 << 20;

/// Sources as the user names them.
pub struct SourceRequest<'a> {
    pub catalogue: &'a Catalogue,
    /// Files, patterns, folders, archives, URLs, or `-` for standard input.
    pub names: &'a [PathBuf],
    /// `None` goes by the extensions.
    pub format: Option<Arc<Format>>,
    pub settings: &'a [(String, String)],
    /// The job's target, which is no source for lying in a source folder.
    pub target: Option<&'a Path>,
}

/// The datasets of a job, with the temporary copies that some of them are.
#[derive(Clone, Default)]
pub struct Sources {
    names: Vec<PathBuf>,
    datasets: Vec<Dataset>,
    copies: Vec<Arc<TempDir>>,
    /// A folder or an archive held files of several formats.
    is_mixed: bool,
    is_pattern: bool,
    /// The index of the first dataset of each file, folder or archive.
    starts: Vec<usize>,
    /// The folders that have been searched for interrupted swaps. Each search lists the whole folder.
    recovered: HashSet<PathBuf>,
    /// Also those that the part leaves out.
    units: Vec<Unit>,
    /// All that is read of them.
    part: Option<Arc<Part>>,
}

impl Sources {
    pub fn resolve(session: &Session, request: &SourceRequest<'_>) -> Result<Self> {
        Self::resolve_part(session, request, None)
    }

    /// With a part that [`Sources::divide`] made of the same request, nothing else is fetched, unpacked or read.
    pub fn resolve_part(session: &Session, request: &SourceRequest<'_>, part: Option<&Part>) -> Result<Self> {
        let mut sources = Self { names: request.names.to_vec(), part: part.cloned().map(Arc::new), ..Self::default() };
        for (source, name) in request.names.iter().enumerate() {
            if let Some((archives, inner)) = into_archives(name)? {
                for archive in archives {
                    if sources.enter(source, &archive) {
                        sources.add_members(session, request, &archive, inner)?;
                    }
                }
                continue;
            }
            let matches = matching_files(name, request.target)?;
            sources.is_pattern |= matches.is_some();
            for name in matches.unwrap_or(vec![name.clone()]) {
                sources.starts.push(sources.datasets.len());
                if sources.enter(source, &name) {
                    sources.add(session, request, &name)?;
                }
            }
        }
        sources.keep_to_part()?;
        sources.apply_settings(request.settings)?;
        Ok(sources)
    }

    pub fn datasets(&self) -> &[Dataset] {
        &self.datasets
    }

    /// Each dataset by itself. Temporary copies stay while any of them does.
    pub fn each(&self) -> impl Iterator<Item = Self> {
        self.datasets.iter().map(|dataset| Self {
            names: self.names.iter().filter(|name| **name == dataset.location).cloned().collect(),
            datasets: vec![dataset.clone()],
            copies: self.copies.clone(),
            is_mixed: self.is_mixed,
            starts: vec![0],
            part: self.part.clone(),
            ..Self::default()
        })
    }

    /// How many files, folders or archives were named.
    pub(crate) fn count(&self) -> usize {
        self.starts.len()
    }

    /// Whether the user has named exactly this.
    pub(crate) fn names(&self, path: &Path) -> bool {
        self.names.iter().any(|name| name == path)
    }

    pub fn is_pattern(&self) -> bool {
        self.is_pattern
    }

    pub(crate) fn starts_a_source(&self, dataset: usize) -> bool {
        self.starts.binary_search(&dataset).is_ok()
    }

    /// Lets `configure` give each dataset its settings and directives.
    pub fn configure(&mut self, configure: impl FnMut(&mut Dataset) -> Result<()>) -> Result<()> {
        self.datasets.iter_mut().try_for_each(configure)
    }

    /// Names the source in an error about the sources as a whole, if there is only one.
    pub(crate) fn place(&self, error: Error) -> Error {
        if let [name] = &self.names[..] { error.in_file(path_without_password(name)) } else { error }
    }

    /// Adds a way out to a reader's error, where the file may be one that the user did not mean.
    pub(crate) fn explain(&self, error: Error) -> Error {
        if !self.is_mixed || error.kind() == ErrorKind::Cancelled {
            return error;
        }
        error.reworded(|message| {
            format!("{message}\nThe source has files of several formats; --from reads those of one.")
        })
    }

    fn add(&mut self, session: &Session, request: &SourceRequest<'_>, name: &Path) -> Result<()> {
        let shown = path_without_password(name);
        if name == Path::new("-") {
            let unnamed = || Error::usage("standard input has no extension; name its format with --from");
            let format = request.format.clone().ok_or_else(unnamed)?;
            let input = waiting::stream(session, io::stdin())?;
            return self.add_stream(session, format, input, "stdin".as_ref(), "stdin".as_ref());
        }
        if let Some(format) = request.format_of(name).ok().filter(|format| reads_without_files(format, name)) {
            self.push(format, name.into(), shown);
            return Ok(());
        }
        if let Some(address) = Address::of(name) {
            let (copy, file_name) = (temporary_folder()?, address.file_name());
            let is_packed = ["zip", "gz"].iter().any(|extension| has_extension(&file_name, extension));
            let format = (!is_packed).then(|| request.format_of(&file_name)).transpose()?;
            let file = copy.path().join(file_name);
            address.fetch(session, format.as_deref(), &file).map_err(|error| error.in_file(&shown))?;
            self.copies.push(copy.into());
            return self.add_path(session, request, &file, &shown);
        }
        let parent = if name.is_dir() { name } else { name.parent().unwrap_or(name) };
        // A reader must not see half of an interrupted swap. Where that cannot be undone, writing there will say so.
        if self.recovered.insert(parent.to_owned()) {
            geoferry_publish::recover(parent).unwrap_or_default().iter().for_each(|sentence| session.warn(sentence, 0));
        }
        self.add_path(session, request, name, &shown)
    }

    fn add_path(&mut self, session: &Session, request: &SourceRequest<'_>, path: &Path, shown: &Path) -> Result<()> {
        let metadata = fs::metadata(path).map_err(|error| absent(shown, error))?;
        let format = request.format_of(path);
        let reads_folders = format.as_ref().is_ok_and(|format| format.dataset_type == DatasetType::Folder);
        let is_packed =
            |extension| has_extension(path, extension) && request.catalogue.by_path(path, Direction::Read).is_err();
        if metadata.is_dir() && !reads_folders {
            self.add_folder(session, request, path, shown, None)
        } else if is_packed("zip") {
            let (copy, mut room) = (temporary_folder()?, Room::for_size(metadata.len()));
            archive::unpack(session, path, copy.path(), &mut room).map_err(|error| error.in_file(shown))?;
            self.add_folder(session, request, copy.path(), shown, Some(&mut room))?;
            self.copies.push(copy.into());
            Ok(())
        } else if is_packed("gz") {
            self.add_gz(session, request, path, shown, None)
        } else if metadata.is_file() || metadata.is_dir() {
            self.push(format?, path.into(), shown.into());
            Ok(())
        } else {
            let (format, pipe) = (format?, path.to_owned());
            let pipe = waiting::result_of(session, || File::open(pipe))?.map_err(|error| absent(shown, error))?;
            self.add_stream(session, format, waiting::stream(session, pipe)?, path, shown)
        }
    }

    /// `inner` is a path or a pattern within the archive.
    fn add_members(&mut self, session: &Session, request: &SourceRequest<'_>, zip: &Path, inner: &Path) -> Result<()> {
        let (copy, shown) = (temporary_folder()?, zip.join(inner));
        let mut room = Room::for_size(fs::metadata(zip).map_err(|error| absent(zip, error))?.len());
        archive::unpack(session, zip, copy.path(), &mut room).map_err(|error| error.in_file(zip))?;
        let named = copy.path().join(inner);
        let nothing = |_| Error::io("the archive has no such file").in_file(&shown);
        for file in matching_files(&named, None).map_err(nothing)?.unwrap_or(vec![named]) {
            self.starts.push(self.datasets.len());
            self.add_path(session, request, &file, &zip.join(file.strip_prefix(copy.path()).unwrap_or(inner)))?;
        }
        self.copies.push(copy.into());
        Ok(())
    }

    /// `room` is that of the archive which held the file.
    fn add_gz(
        &mut self,
        session: &Session,
        request: &SourceRequest<'_>,
        path: &Path,
        shown: &Path,
        room: Option<&mut Room>,
    ) -> Result<()> {
        let (file, inner) = (File::open(path).map_err(|error| absent(shown, error))?, path.with_extension(""));
        let mut own_room = Room::for_size(file.metadata()?.len());
        let unpacked = room.unwrap_or(&mut own_room).metered(MultiGzDecoder::new(BufReader::new(file)));
        let added = self.add_stream(session, request.format_of(&inner)?, unpacked, &inner, shown);
        added.map_err(|error| error.reworded(|message| format!("it cannot be unpacked: {message}")))
    }

    /// A folder with a `room` is an unpacked archive.
    fn add_folder(
        &mut self,
        session: &Session,
        request: &SourceRequest<'_>,
        folder: &Path,
        shown: &Path,
        mut room: Option<&mut Room>,
    ) -> Result<()> {
        let depth = if room.is_some() { folder::Depth::Any } else { folder::Depth::Top };
        let found = folder::datasets_in(request, folder, depth).map_err(|error| error.in_file(shown))?;
        self.is_mixed |= found.iter().any(|(format, _)| format.name != found[0].0.name);
        for (format, inner) in found {
            if room.is_none() && !self.enter_file_of_folder(&folder.join(&inner)) {
                continue;
            }
            match has_extension(&inner, "gz") && request.catalogue.by_path(&inner, Direction::Read).is_err() {
                true => {
                    self.add_gz(session, request, &folder.join(&inner), &shown.join(&inner), room.as_deref_mut())?
                }
                false => self.push(format, folder.join(&inner), shown.join(&inner)),
            }
        }
        Ok(())
    }

    /// Readers seek, and may pass over their file twice.
    fn add_stream(
        &mut self,
        session: &Session,
        format: Arc<Format>,
        stream: impl Read,
        name: &Path,
        shown: &Path,
    ) -> Result<()> {
        let copy = temporary_folder()?;
        let mut file = copy.path().join(name.file_stem().unwrap_or("stdin".as_ref()));
        let extension = format.extensions.iter().find(|extension| has_extension(name, extension));
        file.add_extension(extension.or(format.extensions.first()).map_or("", String::as_str));
        self::copy(session, stream, File::create(&file)?).map_err(|error| error.in_file(shown))?;
        self.push(format, file, shown.into());
        self.copies.push(copy.into());
        Ok(())
    }

    fn push(&mut self, format: Arc<Format>, location: PathBuf, shown: PathBuf) {
        self.datasets.push(Dataset { shown, ..Dataset::new(format, location) });
    }

    /// Each format gets the settings that it declares, and those that none declares, so as to refuse them.
    pub fn apply_settings(&mut self, given: &[(String, String)]) -> Result<()> {
        let declares = |dataset: &Dataset, name: &str| {
            let metafile = &dataset.format.metafile;
            let declared = metafile.settings(Direction::Read);
            metafile.file.is_none() || declared.iter().any(|setting| setting.name.eq_ignore_ascii_case(name))
        };
        // The format that declares a setting may be in another part.
        let is_known = |(name, _): &(String, String)| {
            self.is_part() || self.datasets.iter().any(|dataset| declares(dataset, name))
        };
        let known: Vec<bool> = given.iter().map(is_known).collect();
        for dataset in &mut self.datasets {
            let own = given.iter().zip(&known).filter(|((name, _), known)| !**known || declares(dataset, name));
            let own: Vec<_> = own.map(|(setting, _)| setting.clone()).collect();
            dataset.settings = dataset.format.resolve_settings(Direction::Read, &own).map_err(Error::usage)?;
        }
        Ok(())
    }
}

impl SourceRequest<'_> {
    fn format_of(&self, path: &Path) -> Result<Arc<Format>> {
        self.format.clone().map_or_else(|| self.catalogue.by_path(path, Direction::Read).map_err(Error::usage), Ok)
    }
}

/// The UTF-8 text of a file, or of what a URL gives.
pub fn read_text(session: &Session, located: &Path) -> Result<String> {
    let (shown, copy) = (path_without_password(located), Address::of(located).map(|_| temporary_folder()).transpose()?);
    let file = copy.as_ref().map_or(located.to_owned(), |copy| copy.path().join("download"));
    Address::of(located)
        .map_or(Ok(()), |address| address.fetch(session, None, &file))
        .map_err(|error| error.in_file(&shown))?;
    fs::read_to_string(file).map_err(|error| absent(&shown, error))
}

/// For a name such as `roads.zip/2024/*.shp`, the archives and the path within them.
fn into_archives(name: &Path) -> Result<Option<(Vec<PathBuf>, &Path)>> {
    let is_archive = |part: &&Path| has_extension(part, "zip") && !part.is_dir() && !is_url(part);
    let Some(archive) = name.ancestors().skip(1).find(is_archive) else { return Ok(None) };
    let archives = matching_files(archive, None)?.unwrap_or(vec![archive.to_owned()]);
    Ok(name.strip_prefix(archive).ok().map(|inner| (archives, inner)))
}

/// `None` if the name is no pattern. A file that is really called so is none.
fn matching_files(name: &Path, target: Option<&Path>) -> Result<Option<Vec<PathBuf>>> {
    let pattern = name.to_str().filter(|text| text.contains(['*', '?', '[']) && !is_url(name) && !name.exists());
    let options = glob::MatchOptions { require_literal_leading_dot: true, case_sensitive: false, ..Default::default() };
    let Some(Ok(matches)) = pattern.map(|pattern| glob::glob_with(pattern, options)) else { return Ok(None) };
    let mut files = matches.collect::<Result<Vec<_>, _>>().map_err(Error::io)?;
    files.retain(|file| !target.is_some_and(|target| is_same_file(target, file)));
    if files.is_empty() {
        Err(Error::io("there is no such file, and none matches it as a pattern").in_file(name))
    } else {
        Ok(Some(files))
    }
}

fn copy(session: &Session, mut from: impl Read, mut to: File) -> Result<()> {
    loop {
        let copied = io::copy(&mut from.by_ref().take(COPY_STEP_BYTES), &mut to);
        session.check_cancelled()?;
        if copied? == 0 {
            return Ok(());
        }
    }
}

fn reads_without_files(format: &Format, name: &Path) -> bool {
    match format.dataset_type {
        DatasetType::Url | DatasetType::Database | DatasetType::None => true,
        DatasetType::FileOrUrl => is_url(name),
        DatasetType::File | DatasetType::FileOrFolder | DatasetType::Folder => false,
    }
}

pub(crate) fn is_url(name: &Path) -> bool {
    name.to_string_lossy().contains("://")
}

pub(crate) fn is_same_file(one: &Path, other: &Path) -> bool {
    matches!((one.canonicalize(), other.canonicalize()), (Ok(one), Ok(other)) if one == other)
}

pub(crate) fn temporary_folder() -> Result<TempDir> {
    TempDir::with_prefix("geoferry-")
        .map_err(|error| Error::io(format!("cannot make a temporary folder: {error}; set TMPDIR")))
}

fn absent(name: &Path, error: io::Error) -> Error {
    let error = match error.kind() {
        io::ErrorKind::NotFound if is_url(name) => Error::unsupported("no format reads this kind of URL"),
        io::ErrorKind::NotFound => Error::io("there is no such file or folder"),
        _ => Error::io(error),
    };
    error.in_file(name)
}
