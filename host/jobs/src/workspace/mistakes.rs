//! Gathers the mistakes of a workspace, so that the user sees them all at once.

use geoferry_data::{Error, ErrorKind, Result};
use geoferry_graph::{Content, Entry, Setting, SettingError};
use serde::de::DeserializeOwned;

#[derive(Clone, Default)]
pub(super) struct Mistakes(Vec<Error>);

impl Mistakes {
    pub fn push(&mut self, error: Error) {
        self.0.push(error);
    }

    pub fn extend(&mut self, errors: impl IntoIterator<Item = Error>) {
        self.0.extend(errors);
    }

    pub fn keep<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.push(error)).ok()
    }

    /// `None` if the setting is absent, wrong or not yet known.
    pub fn read<T: DeserializeOwned>(&mut self, setting: Option<&Setting>) -> Option<T> {
        match setting?.read() {
            Ok(value) => Some(value),
            Err(SettingError::Mistake(error)) => self.keep(Err(error)),
            Err(SettingError::Unknown) => None,
        }
    }

    /// The entries of a setting that must be a table if it is there.
    pub fn table<'a>(&mut self, setting: Option<&'a Setting>) -> &'a [Entry] {
        let Some(setting) = setting else { return &[] };
        match setting.content {
            Content::Table(_) | Content::Unknown => {}
            Content::List(_) => {
                self.push(setting.place.error("this takes a table with names, as in [readers.NAME], not a list"))
            }
            _ => self.push(setting.place.error("this takes a table")),
        }
        setting.entries()
    }

    /// Once each, though a custom transformer is checked for each of its instances.
    pub fn in_order(mut self) -> Vec<Error> {
        let key = |error: &Error| {
            let at = error.position();
            (at.file.clone(), at.line, at.character, error.message().to_owned())
        };
        self.0.sort_by_cached_key(key);
        self.0.dedup_by_key(|error| key(error));
        self.0
    }
}

/// One error that tells of all. It is `Unsupported` only if nothing else is wrong.
pub fn as_one(mistakes: &[Error]) -> Error {
    let is_sound = mistakes.iter().all(|mistake| mistake.kind() == ErrorKind::Unsupported);
    let text = Vec::from_iter(mistakes.iter().map(Error::to_string)).join("\nerror: ");
    Error::new(if is_sound { ErrorKind::Unsupported } else { ErrorKind::Data }, text)
}
