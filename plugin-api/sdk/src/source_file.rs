//! A file that several tasks read at once.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use crate::{Error, Result};

/// Reads ranges of a file from any thread. A range past the end is an error before anything is allocated, so a length
/// taken from the file is safe to pass. Errors name the file and the position.
#[derive(Debug)]
pub struct SourceFile {
    file: File,
    path: PathBuf,
    size: u64,
}

impl SourceFile {
    pub fn open(path: impl Into<PathBuf>) -> Result<Self> {
        let path = path.into();
        let opened = File::open(&path).and_then(|file| Ok((file.metadata()?.len(), file)));
        let (size, file) = opened.map_err(|error| Error::io(error).in_file(&path))?;
        Ok(Self { file, path, size })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The length in bytes when it was opened.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// Exactly `length` bytes from `offset`.
    pub fn read(&self, offset: u64, length: usize) -> Result<Vec<u8>> {
        self.check_range(offset, length)?;
        read_new(&self.file, offset, length).map_err(|error| Error::io(error).in_file(&self.path).at_byte(offset))
    }

    /// At most `length` bytes from `offset`; fewer at the end of the file.
    pub fn read_up_to(&self, offset: u64, length: usize) -> Result<Vec<u8>> {
        let offset = offset.min(self.size);
        self.read(offset, usize::try_from(self.size - offset).map_or(length, |left| left.min(length)))
    }

    /// Fills `buffer` from `offset`.
    pub fn read_into(&self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        self.check_range(offset, buffer.len())?;
        read_exact_at(&self.file, buffer, offset).map_err(|error| Error::io(error).in_file(&self.path).at_byte(offset))
    }

    fn check_range(&self, offset: u64, length: usize) -> Result<()> {
        if offset.checked_add(length as u64).is_some_and(|end| end <= self.size) {
            return Ok(());
        }
        let message =
            format!("the file is cut short: {length} bytes are needed here, but it ends at byte {}", self.size);
        Err(Error::data(message).in_file(&self.path).at_byte(offset))
    }
}

/// The memory is not filled with zeros first, which would take half as long as the reading.
#[cfg(unix)]
fn read_new(file: &File, offset: u64, length: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(length);
    while bytes.len() < length {
        let position = offset + bytes.len() as u64;
        match rustix::io::pread(file, rustix::buffer::spare_capacity(&mut bytes), position) {
            Ok(0) => return Err(io::ErrorKind::UnexpectedEof.into()),
            Ok(_) | Err(rustix::io::Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
    }
    bytes.truncate(length);
    Ok(bytes)
}

#[cfg(windows)]
fn read_new(file: &File, offset: u64, length: usize) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; length];
    read_exact_at(file, &mut bytes, offset).map(|()| bytes)
}

#[cfg(unix)]
fn read_exact_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, buffer, offset)
}

#[cfg(windows)]
fn read_exact_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    let mut filled = 0;
    while filled < buffer.len() {
        match std::os::windows::fs::FileExt::seek_read(file, &mut buffer[filled..], offset + filled as u64)? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            read => filled += read,
        }
    }
    Ok(())
}
