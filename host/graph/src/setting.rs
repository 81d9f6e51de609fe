//! Settings as a front end has read them: a tree that knows where each part was written.

mod deserializer;
mod error;
mod located;
mod pairs;
mod script;
mod text;

use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use geoferry_data::Error;
use serde::de::DeserializeOwned;

pub use self::error::SettingError;
pub use self::located::Located;
pub(crate) use self::located::{is_relative, is_windows_absolute};
pub use self::pairs::Pairs;
pub use self::script::Script;
pub use self::text::{Piece, Provenance};

/// A position in a workspace, counted from 1.
#[derive(Clone, Debug)]
pub struct Place {
    pub file: Arc<Path>,
    pub line: u64,
    pub character: u64,
}

impl Place {
    pub fn error(&self, message: impl Display) -> Error {
        self.locate(Error::data(message))
    }

    pub fn locate(&self, error: Error) -> Error {
        error.in_file(&self.file).at_line(self.line).at_character(self.character)
    }
}

#[derive(Clone, Debug)]
pub struct Setting {
    pub content: Content,
    pub place: Place,
}

#[derive(Clone, Debug)]
pub enum Content {
    Boolean(bool),
    Integer(i64),
    Real(f64),
    Text(Vec<Piece>),
    List(Vec<Setting>),
    Table(Vec<Entry>),
    /// It depends on a parameter that has no value, as when a workspace is only checked.
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: String,
    /// The key's.
    pub place: Place,
    pub value: Setting,
}

impl Setting {
    /// Text from the workspace's author.
    pub fn text(text: &str, place: &Place) -> Self {
        let piece = Piece { text: text.to_owned(), provenance: Provenance::Written };
        Self { content: Content::Text(vec![piece]), place: place.clone() }
    }

    /// The error for each key of a table that is not among the known ones.
    pub fn unknown_keys(&self, known: &[&str]) -> Vec<Error> {
        let unknown = self.entries().iter().filter(|entry| !known.contains(&entry.key.as_str()));
        unknown.map(|entry| entry.place.error(error::no_such_setting(&entry.key, known))).collect()
    }

    /// Text stands for a number or a truth where one is wanted, one item for a list of it, and choices may have any case.
    pub fn read<T: DeserializeOwned>(&self) -> Result<T, SettingError> {
        T::deserialize(deserializer::Reader::new(self)).map_err(|error| error.at(&self.place))
    }

    /// Empty unless it is a table.
    pub fn entries(&self) -> &[Entry] {
        if let Content::Table(entries) = &self.content { entries } else { &[] }
    }

    pub fn get(&self, key: &str) -> Option<&Setting> {
        self.entries().iter().find(|entry| entry.key == key).map(|entry| &entry.value)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Setting> {
        let Content::Table(entries) = &mut self.content else { return None };
        entries.iter_mut().find(|entry| entry.key == key).map(|entry| &mut entry.value)
    }

    pub fn remove(&mut self, key: &str) -> Option<Setting> {
        let Content::Table(entries) = &mut self.content else { return None };
        entries.iter().position(|entry| entry.key == key).map(|index| entries.remove(index).value)
    }

    /// Those of a list, or else the setting itself.
    pub fn items(&self) -> &[Setting] {
        if let Content::List(items) = &self.content { items } else { std::slice::from_ref(self) }
    }
}
