//! Where a job writes.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf, is_separator};
use std::sync::Arc;

use geoferry_catalogue::{Catalogue, DatasetType, Direction, Format, has_extension};
use geoferry_data::{Error, Result};
use geoferry_formats::{Dataset, MappingFile, Mode, WriterSupport, path_without_password};

use crate::sources::is_url;

/// A target, with its format and what to do about data that is there already.
#[derive(Clone)]
pub struct Destination {
    pub(crate) path: PathBuf,
    pub(crate) format: Arc<Format>,
    pub(crate) settings: Vec<(String, String)>,
    pub(crate) mode: Mode,
    /// Of the files to write, without the dot.
    pub extension: String,
    /// With [`Mode::Replace`], the layers that are not written go too.
    pub starts_afresh: bool,
    is_archive: bool,
    /// The one file to write within the archive, if the target names it.
    pub(crate) member: Option<PathBuf>,
    is_gzipped: bool,
    /// The attributes by which rows are matched with those that are there.
    pub(crate) keys: Vec<String>,
    /// Commits after every so many rows, which then stay even if the job fails.
    pub transaction_interval: Option<NonZeroUsize>,
    /// The prefix of the writer's directives.
    pub keyword: String,
    /// The job's own mapping file, if it has one.
    pub directives: Arc<MappingFile>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    File,
    Folder,
    Archive,
    /// One file within an archive.
    Member,
    Gzipped,
    /// The format's dataset is a folder, which one writer fills.
    WholeFolder,
    StandardOutput,
    Database,
}

impl Shape {
    pub fn has_file_for_each_layer(self) -> bool {
        matches!(self, Self::Folder | Self::Archive)
    }
}

impl Destination {
    /// `format_name` may be an alias or an extension. Without it, the path's extension decides.
    pub fn resolve(
        catalogue: &Catalogue,
        path: &Path,
        format_name: Option<&str>,
        settings: &[(String, String)],
        mode: Mode,
    ) -> Result<Self> {
        let is_packed =
            |extension| has_extension(path, extension) && catalogue.by_path(path, Direction::Write).is_err();
        let (is_archive, is_gzipped) = (is_packed("zip"), is_packed("gz"));
        let named = if is_archive || is_gzipped { path.with_extension("") } else { path.to_owned() };
        let archive = path.parent().filter(|own| has_extension(own, "zip") && !own.is_dir() && !is_url(own));
        if archive.is_some() && path.to_string_lossy().ends_with(is_separator) {
            return Err(Error::unsupported("a folder cannot be written within an archive").in_file(path));
        }
        let (member, path) = (archive.and(path.file_name()).map(PathBuf::from), archive.unwrap_or(path));
        let format = match format_name {
            Some(name) => catalogue.by_name(name).map_err(Error::usage)?,
            None if path == Path::new("-") => return Err(Error::usage("name the format of standard output with --to")),
            None => catalogue.by_path(&named, Direction::Write).map_err(|error| match is_archive {
                true => {
                    Error::usage("name the format inside the archive, as in roads.shp.zip, or with --to").in_file(path)
                }
                false => Error::usage(error),
            })?,
        };
        if !format.writes {
            return Err(Error::usage(format!("{} has no writer", format.name)));
        }
        let is_own = |extension: &&str| format.extensions.contains(&extension.to_lowercase());
        let typed = named.extension().and_then(|extension| extension.to_str()).filter(is_own);
        let named_by_extension = format_name.filter(is_own).map(str::to_lowercase);
        let extension = typed.or(named_by_extension.as_deref()).or(format.extensions.first().map(String::as_str));
        let extension = extension.map_or_else(|| format.name.to_lowercase(), str::to_owned);
        let settings = format.resolve_settings(Direction::Write, settings).map_err(Error::usage)?;
        let Dataset { keyword, directives, location: path, .. } = Dataset::new(format.clone(), path.to_owned());
        Ok(Self {
            path,
            format,
            settings,
            mode,
            extension,
            starts_afresh: false,
            is_archive,
            member,
            is_gzipped,
            keys: Vec::new(),
            transaction_interval: None,
            keyword,
            directives,
        })
    }

    /// Fails unless the mode and the keys go together.
    pub fn match_rows_by(&mut self, keys: Vec<String>) -> Result<()> {
        self.keys = keys;
        match (self.mode, self.keys.is_empty()) {
            (Mode::Upsert, true) => Err(Error::usage("--mode upsert needs --key, to match rows by")),
            (Mode::Create | Mode::Replace, false) => {
                Err(Error::usage("--key goes with --mode upsert, or with --mode append and a column fme_db_operation"))
            }
            _ => Ok(()),
        }
    }

    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// Of the files that it writes, without the dot.
    pub fn extension(&self) -> &str {
        &self.extension
    }

    /// Whether its name is that of one file, whatever is there now.
    pub fn is_named_as_file(&self) -> bool {
        self.is_archive || self.is_gzipped || has_extension(&self.path, &self.extension)
    }

    /// How the names end of the files that stand for it when it is written in parts, such as `.shp.zip`.
    pub fn suffix_of_parts(&self) -> Result<String> {
        let is_database =
            matches!(self.format.dataset_type, DatasetType::Database | DatasetType::Url | DatasetType::None);
        if is_database || is_url(&self.path) || self.member.is_some() || self.path == Path::new("-") {
            let error = Error::unsupported("parts are written as files in a folder, which this cannot be");
            return Err(error.in_file(path_without_password(&self.path)));
        }
        let packings = [(self.is_archive, ".zip"), (self.is_gzipped, ".gz")];
        let packing = packings.iter().find(|(is_used, _)| *is_used).map_or("", |(_, packing)| packing);
        Ok(format!(".{}{packing}", self.extension))
    }

    pub fn format(&self) -> &Arc<Format> {
        &self.format
    }

    pub(super) fn dataset(&self, location: &Path, shown: &Path) -> Dataset {
        let Self { format, settings, keyword, directives, .. } = self.clone();
        Dataset {
            format,
            settings,
            location: location.into(),
            shown: path_without_password(shown),
            keyword,
            directives,
            slice: None,
        }
    }

    /// Fails if the writer cannot do what is asked, or if the target is in the way.
    pub(super) fn shape(&self, support: WriterSupport) -> Result<Shape> {
        let (path, format) = (&self.path, &self.format.name);
        let is_folder = path.is_dir() || path.to_string_lossy().ends_with(is_separator);
        let is_one_layer = support.multi_file || support.only_one_layer;
        let shape = match self.format.dataset_type {
            DatasetType::Database | DatasetType::Url | DatasetType::None => Shape::Database,
            _ if is_url(path) => return Err(Error::unsupported(format!("{format} is written to files, not to URLs"))),
            _ if path == Path::new("-") && support.multi_file => {
                return Err(Error::usage(format!("{format} is several files, which cannot go to standard output")));
            }
            _ if path == Path::new("-") => Shape::StandardOutput,
            _ if self.member.is_some() => Shape::Member,
            _ if self.is_archive => Shape::Archive,
            _ if self.is_gzipped && (support.multi_file || self.format.has_sidecars) => {
                return Err(Error::usage(format!("{format} is several files; write a .zip instead of a .gz")));
            }
            _ if self.is_gzipped => Shape::Gzipped,
            DatasetType::Folder if !is_one_layer => Shape::WholeFolder,
            _ if is_folder || (support.multi_file && !has_extension(path, &self.extension)) => Shape::Folder,
            _ => Shape::File,
        };
        match self.mode {
            Mode::Append if !support.append => {
                Err(Error::unsupported(format!("{format} does not support --mode append")))
            }
            Mode::Upsert if !support.upsert => {
                Err(Error::unsupported(format!("{format} does not support --mode upsert")))
            }
            _ if !self.keys.is_empty() && !support.upsert => {
                Err(Error::unsupported(format!("{format} does not support --key")))
            }
            _ if self.starts_afresh && shape == Shape::Database => {
                Err(Error::unsupported("a database cannot be overwritten as a whole; replace its tables"))
            }
            _ if self.starts_afresh && shape == Shape::WholeFolder && !has_extension(path, &self.extension) => {
                let message = format!("only a folder whose name ends in .{} is overwritten as a whole", self.extension);
                Err(Error::usage(message).in_file(path))
            }
            Mode::Replace if shape == Shape::Gzipped && !is_one_layer && path.is_file() && !self.starts_afresh => {
                Err(Error::unsupported("layers cannot be replaced inside a .gz; unpack or remove it first")
                    .in_file(path))
            }
            Mode::Append | Mode::Upsert if matches!(shape, Shape::Archive | Shape::Member | Shape::Gzipped) => {
                Err(Error::unsupported("rows cannot be added inside an archive; unpack it first").in_file(path))
            }
            Mode::Create
                if matches!(shape, Shape::File | Shape::Archive | Shape::Member | Shape::Gzipped) && path.is_file() =>
            {
                Err(already_exists(path))
            }
            _ => Ok(shape),
        }
    }
}

pub(super) fn already_exists(path: &Path) -> Error {
    Error::io("it exists already; pass --mode replace to replace it, or --mode append to add to it").in_file(path)
}
