//! How one of FME's formats becomes one of ours.

use serde_json::{Map, Value};

use super::feature_type::FeatureType;
use super::options::Options;
use crate::gap::{Gap, Outcome};

pub type Table = Map<String, Value>;

pub struct Format {
    /// FME's short names, between spaces.
    pub names: &'static str,
    pub ours: &'static str,
    pub reader: Option<Side<Reading>>,
    pub writer: Option<Side<Writing>>,
}

/// The lists hold the dataset's options and those of its feature types, between spaces.
pub struct Side<T> {
    /// Those that cannot change a value that is read or written. `NAME*` is all that start so.
    pub no_effect: &'static str,
    /// Those of which only some values are reproduced, as in `NAME=yes|auto`. They may also be absent.
    pub only: &'static str,
    /// It is called for each feature type with the dataset's options, and for a reader also with a blank feature type.
    pub translate: fn(&Options<'_>, &FeatureType<'_>, &mut T) -> Outcome<()>,
}

#[derive(Default)]
pub struct Reading {
    /// Settings of the node. It comes with `dataset` and `format`, and may get `merge` or `feature_types_from_file_names`.
    pub node: Table,
    /// The plugin's reader settings.
    pub settings: Table,
    /// The reader's `attributes`.
    pub attributes: Table,
    /// Further settings of the feature type, such as `layer`, `where` and `types`.
    pub own: Table,
    /// The format attributes that are given, other than those of all formats, between spaces.
    pub provides: &'static str,
    /// A format attribute that holds the number of the row, and what is added to that.
    pub row_number: Option<(&'static str, u64)>,
    /// A format attribute such as `postgis_type`, whose values are like `postgis_multipoint` and `postgis_none`.
    pub geometry_attribute: &'static str,
    /// Only the declared columns are given, whatever the options say.
    pub selects: bool,
    /// Declared columns whose values differ from FME's, which matters only if they are used.
    pub unlike: Vec<String>,
    /// The dataset tests a WHERE clause itself.
    pub has_own_sql: bool,
}

#[derive(Default)]
pub struct Writing {
    /// Settings of the node. It comes with `dataset`, `format` and `fit`, and needs `mode`.
    pub node: Table,
    /// The plugin's writer settings.
    pub settings: Table,
    /// Those that are lists between commas, to which each feature type adds.
    pub lists: Vec<(&'static str, String)>,
    /// The settings of the layer. It comes with `attributes` and `geometry`, as far as the feature type declares them.
    pub layer: Table,
    /// The format attributes that are honoured or change nothing but the look, between spaces. `NAME*` is all that start so.
    pub accepts: &'static str,
    /// Feature types whose `node` or `settings` differ may get writers of their own.
    pub is_shareable: bool,
    /// The same, if those write one after another: each keeps what the others have written.
    pub can_take_turns: bool,
    pub holds_one_layer: bool,
}

/// Shortens the tables.
pub trait Set {
    fn set(&mut self, key: &str, value: impl Into<Value>);

    /// The table under the key, which is made if there is none.
    fn table(&mut self, key: &str) -> &mut Value;
}

impl Set for Table {
    fn set(&mut self, key: &str, value: impl Into<Value>) {
        match value.into() {
            Value::Null => drop(self.shift_remove(key)),
            Value::Object(own) if own.is_empty() => drop(self.shift_remove(key)),
            Value::Array(own) if own.is_empty() => drop(self.shift_remove(key)),
            value => drop(self.insert(key.to_owned(), value)),
        }
    }

    fn table(&mut self, key: &str) -> &mut Value {
        self.entry(key).or_insert_with(|| Table::new().into())
    }
}

impl Format {
    pub fn named(name: &str) -> Outcome<&'static Self> {
        let found = super::formats::all().find(|own| own.names.split(' ').any(|own| own.eq_ignore_ascii_case(name)));
        found.ok_or_else(|| Gap::new(format!("the format {name}")))
    }

    pub fn reading(name: &str) -> Outcome<(&'static str, &'static Side<Reading>)> {
        let format = Self::named(name)?;
        Ok((format.ours, format.reader.as_ref().ok_or_else(|| Gap::new(format!("reading the format {name}")))?))
    }

    pub fn writing(name: &str) -> Outcome<(&'static str, &'static Side<Writing>)> {
        let format = Self::named(name)?;
        Ok((format.ours, format.writer.as_ref().ok_or_else(|| Gap::new(format!("writing the format {name}")))?))
    }
}

impl<T> Side<T> {
    pub fn unread(&self, options: &Options<'_>) -> Vec<Gap> {
        options.unread(self.no_effect, self.only)
    }
}
