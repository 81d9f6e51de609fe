//! A dataset as a plugin is given it, and as the user knows it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use geoferry_catalogue::Format;
use geoferry_data::{Error, ErrorKind, Result};

use crate::{MappingFile, Partition, Slice};

/// What one reader or writer opens.
#[derive(Clone, Debug)]
pub struct Dataset {
    pub format: Arc<Format>,
    /// Checked against the metafile, with its defaults filled in.
    pub settings: Vec<(String, String)>,
    /// What the plugin opens, which may be a staged, unpacked or spooled copy.
    pub location: PathBuf,
    /// What messages call it.
    pub shown: PathBuf,
    /// The prefix of its directives.
    pub keyword: String,
    /// The job's own mapping file, which is empty unless the user wrote one.
    pub directives: Arc<MappingFile>,
    /// All that a reader is to give of it.
    pub slice: Option<Slice>,
}

impl Dataset {
    /// A dataset with no settings, known by its location.
    pub fn new(format: Arc<Format>, location: PathBuf) -> Self {
        let (keyword, shown) = (format!("{}_1", format.name), crate::path_without_password(&location));
        Self { format, settings: Vec::new(), location, shown, keyword, directives: Arc::default(), slice: None }
    }

    /// The layers to ask a reader for.
    pub(crate) fn narrowed<'a>(&'a self, wanted: &'a [String]) -> &'a [String] {
        self.slice.as_ref().map_or(wanted, |slice| std::slice::from_ref(&slice.layer))
    }

    pub(crate) fn partition(&self) -> Option<&Partition> {
        self.slice.as_ref()?.partition.as_ref()
    }

    pub(crate) fn prefixes(&self) -> [&str; 2] {
        [&self.keyword, &self.format.name]
    }

    pub(crate) fn location_text(&self) -> Result<&str> {
        let not_unicode = || Error::usage("the path is not valid UTF-8; rename it").in_file(&self.shown);
        self.location.to_str().ok_or_else(not_unicode)
    }

    pub fn setting(&self, name: &str) -> Option<&str> {
        self.settings.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    /// The folder that the plugin works in and the one that it stands for, if they differ.
    fn stand_in(&self) -> Option<(&Path, &Path)> {
        if self.location == self.shown {
            None
        } else if self.location.is_dir() {
            Some((&self.location, &self.shown))
        } else {
            Some((self.location.parent()?, self.shown.parent().unwrap_or(Path::new(""))))
        }
    }

    /// The text with temporary paths replaced by those that the user knows.
    pub(crate) fn in_users_terms(&self, text: &str) -> String {
        let Some((temporary, known)) = self.stand_in() else { return text.to_owned() };
        let replaced =
            |text: &str, from: &Path, to: &Path| text.replace(&*from.to_string_lossy(), &to.to_string_lossy());
        replaced(&replaced(text, &self.location, &self.shown), &temporary.join(""), &known.join(""))
    }

    /// A plugin's error with a file that the user knows, and with the plugin named if it is at fault.
    pub(crate) fn locate(&self, mut error: Error) -> Error {
        if error.kind() == ErrorKind::Cancelled {
            return error;
        }
        let file = &mut error.position_mut().file;
        *file =
            Some(file.take().map_or(self.shown.clone(), |file| self.in_users_terms(&file.to_string_lossy()).into()));
        let is_bug = error.kind() == ErrorKind::Bug;
        error.reworded(|message| match self.in_users_terms(message) {
            message if is_bug => format!("{message} (a fault of the {} plugin)", self.format.name),
            message => message,
        })
    }
}
