//! The hidden place where files are written, and their way from there to the target.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use geoferry_data::{Error, Result};
use geoferry_formats::{Mode, Session};
use geoferry_publish::{Overwrite, PublishError, Staging};
use tempfile::TempDir;

use super::archive;
use super::destination::{Shape, already_exists};
use crate::sources::temporary_folder;

pub(super) struct Stage {
    place: Place,
    target: PathBuf,
    folders: usize,
    /// In lower case, because on some disks names that differ only in case are one file.
    gathered: HashSet<String>,
}

enum Place {
    Files(Staging),
    Archive(Staging),
    Gzipped(Staging),
    StandardOutput(TempDir),
}

fn explained(error: PublishError) -> Error {
    if let PublishError::Exists(path) = &error { already_exists(path) } else { Error::io(error) }
}

impl Stage {
    pub fn begin(session: &Session, shape: Shape, target: &Path) -> Result<Self> {
        let name = target.file_name().unwrap_or_default();
        let begin = |folder: &Path| -> Result<Staging> {
            let staging = Staging::begin(folder, name).map_err(explained)?;
            staging.recovered().iter().for_each(|sentence| session.warn(sentence, 0));
            Ok(staging)
        };
        let parent = target.parent().unwrap_or(target);
        let place = match shape {
            Shape::StandardOutput => Place::StandardOutput(temporary_folder()?),
            Shape::Archive | Shape::Member => Place::Archive(begin(parent)?),
            Shape::Gzipped => Place::Gzipped(begin(parent)?),
            Shape::Folder | Shape::WholeFolder => Place::Files(begin(target)?),
            Shape::File | Shape::Database => Place::Files(begin(parent)?),
        };
        Ok(Self { place, target: target.to_owned(), folders: 0, gathered: HashSet::new() })
    }

    fn root(&self) -> &Path {
        match &self.place {
            Place::Files(staging) | Place::Archive(staging) | Place::Gzipped(staging) => staging.path(),
            Place::StandardOutput(folder) => folder.path(),
        }
    }

    /// An empty folder for one writer, so that no writer can overwrite the files of another.
    pub fn new_folder(&mut self) -> Result<PathBuf> {
        self.folders += 1;
        let folder = self.root().join(format!(".writer-{}", self.folders));
        fs::create_dir(&folder).map_err(|error| Error::io(error).in_file(&self.target))?;
        Ok(folder)
    }

    /// Takes over what a finished writer has left in its folder.
    pub fn gather(&mut self, folder: &Path, superseded: &[String]) -> Result<()> {
        for entry in fs::read_dir(folder)? {
            let name = entry?.file_name();
            if !self.gathered.insert(name.to_string_lossy().to_lowercase()) {
                let message =
                    format!("two layers would both be written as {}; convert them one at a time", name.display());
                return Err(Error::data(message).in_file(&self.target));
            }
            fs::rename(folder.join(&name), self.root().join(&name))?;
        }
        if let Place::Files(staging) = &self.place {
            superseded.iter().for_each(|name| staging.supersede(name));
        }
        Ok(fs::remove_dir(folder)?)
    }

    /// The files that are in the folder now will go, unless they are written again.
    pub fn supersede_files_in(&self, folder: &Path) -> Result<()> {
        let (Place::Files(staging), true) = (&self.place, folder.is_dir()) else { return Ok(()) };
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            if entry.file_type()?.is_file() {
                staging.supersede(entry.file_name());
            }
        }
        Ok(())
    }

    /// Returns the files that the user now has.
    pub fn publish(self, mode: Mode) -> Result<Vec<PathBuf>> {
        let overwrite = if mode == Mode::Create { Overwrite::Refuse } else { Overwrite::Replace };
        match self.place {
            Place::Files(staging) => staging.publish(overwrite).map_err(explained),
            Place::Archive(staging) => {
                let files = staging.staged_files().map_err(explained)?;
                let staged = staging.path().join(self.target.file_name().unwrap_or_default());
                archive::pack(&files, &staged, &self.target).map_err(|error| error.in_file(&self.target))?;
                staging.publish(overwrite).map_err(explained)
            }
            Place::Gzipped(staging) => {
                let files = staging.staged_files().map_err(explained)?;
                let staged = staging.path().join(self.target.file_name().unwrap_or_default());
                archive::gzip(&files, &staged).map_err(|error| error.in_file(&self.target))?;
                staging.publish(overwrite).map_err(explained)
            }
            Place::StandardOutput(folder) => print_only_file(folder.path()).map(|()| Vec::new()),
        }
    }
}

fn print_only_file(folder: &Path) -> Result<()> {
    let [file] = &fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()?[..] else {
        return Err(Error::unsupported("the output is not one file, so it cannot go to standard output"));
    };
    let mut stdout = io::stdout().lock();
    match io::copy(&mut File::open(file.path())?, &mut stdout).and_then(|_| stdout.flush()) {
        // A program such as `head` has seen enough.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        printed => printed.map_err(|error| Error::io(format!("cannot write to standard output: {error}"))),
    }
}
