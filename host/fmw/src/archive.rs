//! Templates: zip archives that hold a workspace, and often its data.

use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use geoferry_catalogue::has_extension;
use geoferry_data::{Error, Result};
use zip::ZipArchive;

const LARGEST_WORKSPACE: u64 = 256 << 20;

pub(crate) struct Template {
    archive: ZipArchive<BufReader<File>>,
    file: PathBuf,
    /// Each file with its index.
    members: Vec<(PathBuf, usize)>,
}

fn unreadable(file: &Path, cause: impl std::fmt::Display) -> Error {
    Error::data(format!("this template is malformed: {cause}")).in_file(file)
}

impl Template {
    pub fn open(file: &Path) -> Result<Self> {
        let opened = File::open(file).map_err(|error| Error::io(error).in_file(file))?;
        let mut archive = ZipArchive::new(BufReader::new(opened)).map_err(|error| unreadable(file, error))?;
        let mut members = Vec::new();
        for index in 0..archive.len() {
            let entry = archive.by_index_raw(index).map_err(|error| unreadable(file, error))?;
            if entry.encrypted() {
                return Err(Error::unsupported("this template is encrypted").in_file(file));
            }
            if !entry.is_dir() && !entry.is_symlink() {
                let path = entry.enclosed_name().ok_or_else(|| unreadable(file, "a path leads out of the archive"))?;
                members.push((path, index));
            }
        }
        Ok(Self { archive, file: file.to_owned(), members })
    }

    /// The one at the top, or else the one that has the template's name. Others are there for it to run.
    pub fn workspace(&self) -> Result<PathBuf> {
        let all = self.members_with("fmw");
        let depth = all.iter().map(|path| path.components().count()).min();
        let top = Vec::from_iter(all.iter().filter(|path| Some(path.components().count()) == depth));
        let namesake = top.iter().find(|path| top.len() == 1 || path.file_stem() == self.file.file_stem());
        namesake.map(|&path| path.clone()).ok_or_else(|| match depth {
            None => unreadable(&self.file, "it holds no workspace"),
            Some(_) => Error::unsupported("this template holds several workspaces; unpack it, and name one of them")
                .in_file(&self.file),
        })
    }

    pub fn members_with(&self, extension: &str) -> Vec<PathBuf> {
        self.members.iter().map(|(path, _)| path).filter(|path| has_extension(path, extension)).cloned().collect()
    }

    pub fn read(&mut self, member: &Path) -> Result<Vec<u8>> {
        let index = self.members.iter().find(|(path, _)| path == member).map_or(usize::MAX, |(_, index)| *index);
        let entry = self.archive.by_index(index).map_err(|error| unreadable(&self.file, error))?;
        let mut bytes = Vec::new();
        entry.take(LARGEST_WORKSPACE + 1).read_to_end(&mut bytes).map_err(|error| unreadable(&self.file, error))?;
        if bytes.len() as u64 > LARGEST_WORKSPACE {
            return Err(unreadable(&self.file, format!("{} is too large", member.display())));
        }
        Ok(bytes)
    }

    /// It is not temporary, because a workspace writes beside itself.
    pub fn folder(&self) -> PathBuf {
        self.file.with_extension("unpacked")
    }

    /// Leaves alone what has been written there since the template was.
    pub fn unpack(&mut self) -> Result<()> {
        let modified = |path: &Path| fs::metadata(path).and_then(|metadata| metadata.modified()).ok();
        let (folder, saved) = (self.folder(), modified(&self.file));
        for (member, index) in &self.members {
            let path = folder.join(member);
            if modified(&path) > saved {
                continue;
            }
            let entry = self.archive.by_index(*index).map_err(|error| unreadable(&self.file, error))?;
            let size = entry.size();
            write_whole(entry, size, &path).map_err(|error| Error::io(error).in_file(&path))?;
        }
        Ok(())
    }
}

fn write_whole(entry: impl Read, size: u64, path: &Path) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    // One byte more reaches the end of the entry, where its checksum is compared.
    if io::copy(&mut entry.take(size.saturating_add(1)), &mut file)? != size {
        return Err(io::Error::other("its size is not what the template says"));
    }
    file.persist(path).map(drop).map_err(|error| error.error)
}
