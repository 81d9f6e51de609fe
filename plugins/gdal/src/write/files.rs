//! The dataset's files in the staging folder.

use std::fs;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use geoferry_plugin::{Context, Error, Mode, Result, Target};

use crate::ffi::Driver;
use crate::profile::{Family, Profile};
use crate::read::own_path;

/// A block of the usual file systems.
const PROBE_BYTES: usize = 4096;
/// Well above a header and a trailer.
const FRAME_BYTES: u64 = 256 << 10;

pub struct Files {
    /// What the driver is given.
    pub path: PathBuf,
    pub published: PathBuf,
    /// Whether the published dataset has layers to keep.
    pub extends: bool,
    staging: PathBuf,
    profile: &'static Profile,
}

impl Files {
    pub fn new(target: &Target, profile: &'static Profile, driver: Driver) -> Result<Self> {
        let (given, published) = (own_path(target.path())?, target.published_path.clone());
        let has = |extension: &str| given.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension));
        if let Some(usual) = profile.extensions.first().filter(|_| !profile.extensions.iter().any(|own| has(own))) {
            return Err(Error::usage(format!("GDAL goes by the name, which must end in .{usual}")));
        }
        if has("kmz") && driver.name() == "KML" {
            return Err(Error::unsupported("this machine's GDAL lacks the LIBKML driver, which KMZ needs; write .kml"));
        }
        let (path, staging, has_data) = if profile.family == Family::Geodatabase {
            if !given.is_dir() {
                return Err(Error::unsupported("a File Geodatabase is a folder, and is written only as that"));
            }
            let has_data = published.join("a00000001.gdbtable").exists();
            if has_data && target.mode == Mode::Create {
                return Err(Error::io("it exists already; pass --mode replace to replace layers in it"));
            }
            if !has_data
                && published
                    .read_dir()
                    .is_ok_and(|mut entries| entries.any(|entry| entry.is_ok_and(|e| is_visible(&e))))
            {
                return Err(Error::io("the folder has other files in it, and is no File Geodatabase"));
            }
            // The driver makes the folder itself, and goes by its name.
            (given.join("new.gdb"), given, has_data)
        } else {
            let has_data = published.metadata().is_ok_and(|metadata| metadata.len() > 0);
            (given.clone(), given.parent().unwrap_or(&given).to_owned(), has_data)
        };
        let extends = has_data && target.mode == Mode::Replace && profile.is_container();
        Ok(Self { path, published, extends, staging, profile })
    }

    /// Clears what an earlier attempt has left, and copies in the dataset that is to be extended.
    pub fn prepare(&self) -> Result<()> {
        for entry in self.staging.read_dir()? {
            let path = entry?.path();
            if path.is_dir() { fs::remove_dir_all(path)? } else { fs::remove_file(path)? }
        }
        if !self.extends {
            return Ok(());
        }
        if self.profile.family != Family::Geodatabase {
            if ["-wal", "-journal"]
                .iter()
                .any(|ending| with_ending(&self.published, ending).metadata().is_ok_and(|m| m.len() > 0))
            {
                return Err(Error::io("the database has unfinished changes; close the program that has it open"));
            }
            return copy(&self.published, &self.path);
        }
        fs::create_dir(&self.path)?;
        self.old_files()?.iter().try_for_each(|name| copy(&self.published.join(name), &self.path.join(name)))
    }

    fn old_files(&self) -> Result<Vec<String>> {
        let entries = self.published.read_dir()?.collect::<Result<Vec<_>, _>>()?;
        let files = entries.iter().filter(|entry| is_visible(entry) && entry.path().is_file());
        Ok(files.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect())
    }

    /// Some drivers do not notice that a write has failed. A file that was cut short in that way cannot grow now either.
    pub fn check_room(&self) -> Result<()> {
        let probe = |path: &Path| {
            let mut file = fs::File::options().write(true).open(path)?;
            let size = file.seek(SeekFrom::End(0))?;
            file.write_all(&[0; PROBE_BYTES]).and(file.set_len(size))
        };
        self.new_files()?.iter().try_for_each(|path| probe(path).map_err(no_room))
    }

    /// Whether all that is written so far can be written once more, into one file.
    pub fn check_room_for_copy(&self) -> Result<()> {
        let sizes = self.new_files()?.into_iter().map(|path| Ok(path.metadata()?.len()));
        let mut zeros = io::repeat(0).take(sizes.sum::<io::Result<u64>>()? + FRAME_BYTES);
        let probe = with_ending(&self.path, ".room");
        let filled = fs::File::create(&probe).and_then(|mut file| io::copy(&mut zeros, &mut file));
        filled.and(fs::remove_file(probe)).map_err(no_room)
    }

    /// Frees the room of files that stay open.
    pub fn empty(&self) -> Result<()> {
        Ok(self.new_files()?.iter().try_for_each(|path| fs::File::create(path).map(drop))?)
    }

    fn new_files(&self) -> Result<Vec<PathBuf>> {
        let folder = if self.path.is_dir() { &self.path } else { &self.staging };
        let entries = folder.read_dir()?.collect::<Result<Vec<_>, _>>()?;
        Ok(entries.iter().map(fs::DirEntry::path).filter(|path| path.is_file()).collect())
    }

    /// Leaves the files where the host takes them from, and names the old ones that must go.
    pub fn finish(&self, context: &Context) -> Result<()> {
        if self.profile.family == Family::Geodatabase {
            for entry in self.path.read_dir()? {
                let name = entry?.file_name();
                fs::rename(self.path.join(&name), self.staging.join(&name))?;
            }
            fs::remove_dir(&self.path)?;
            if self.extends {
                self.old_files()?.iter().for_each(|name| context.supersede(name));
            }
            return Ok(());
        }
        if self.staging.read_dir()?.flatten().any(|entry| entry.path().is_dir()) {
            return Err(Error::unsupported("the driver has made a folder, and only files can be published"));
        }
        let stem = self.published.file_stem().unwrap_or_default().to_string_lossy();
        for extension in self.profile.sidecars().flat_map(|own| [own.to_owned(), own.to_uppercase()]) {
            context.supersede(&format!("{stem}.{extension}"));
        }
        Ok(())
    }
}

fn no_room(error: io::Error) -> Error {
    Error::io(format!("GDAL cannot complete it: {error}"))
}

/// The host stages in a hidden folder.
fn is_visible(entry: &fs::DirEntry) -> bool {
    !entry.file_name().as_encoded_bytes().starts_with(b".")
}

fn with_ending(path: &Path, ending: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(ending);
    name.into()
}

/// Without the permissions, which may forbid writing.
fn copy(from: &Path, to: &Path) -> Result<()> {
    io::copy(&mut fs::File::open(from)?, &mut fs::File::create(to)?)?;
    Ok(())
}
