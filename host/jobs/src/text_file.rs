//! Reads the text of a workspace or of a job's metadata.

use std::fs;
use std::path::Path;

use geoferry_data::{Error, Result};

pub(crate) fn read(path: &Path) -> Result<String> {
    let bytes = fs::read(path).map_err(|error| Error::io(error).in_file(path))?;
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        (text, _, true) => {
            let line = text.chars().take_while(|letter| *letter != char::REPLACEMENT_CHARACTER).filter(|c| *c == '\n');
            Err(Error::data("this is not UTF-8; save the file as UTF-8").in_file(path).at_line(line.count() as u64 + 1))
        }
    }
}
