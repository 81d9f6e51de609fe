//! The options of a reader, a writer or a feature type, as a format's table reads them.

use std::cell::RefCell;
use std::collections::HashSet;
use std::fmt::Display;

use super::mentions::is_among;
use crate::gap::{Gap, Outcome};
use crate::macros::Macros;
use crate::words;

/// In every format, these concern the editor, checks that FME makes for itself, or only the speed.
const NO_EFFECT: &str = "QUERY_FEATURE_TYPES_FOR_MERGE_FILTERS CREATE_FEATURE_TABLES_FROM_DATA TABLELIST \
    DESTINATION_DATASETTYPE_VALIDATION COORDINATE_SYSTEM_GRANULARITY SUPPORTED_READER_ARCHIVE_EXTENSIONS \
    PLUGIN_MAX_CHANNELS UNENCODED_ATTR_PREFIX ENCODED_ATTRS ENCODE_FEATURE_TYPE_AND_ATTR_NAMES MIME_TYPE \
    READER_META_ATTRIBUTES EXPOSED_ATTRS ATTRIBUTE_READING ATTRIBUTE_READING_HISTORIC _MERGE_SCHEMAS UPDATE_FEATURE_TYPES";

/// The same for all formats.
const ONLY: &str = "ALWAYS_CREATE_FEATURE_TYPES=no USE_SEARCH_ENVELOPE=no CLIP_TO_ENVELOPE=no";

/// It notes which have been read: one that has a value, was never read and is in no list is a gap.
pub struct Options<'a> {
    /// As in "CSV2 reader".
    owner: String,
    /// Encoded. Of several with one name, the last counts.
    values: Vec<(String, String)>,
    pub macros: &'a Macros,
    read: RefCell<HashSet<String>>,
}

impl<'a> Options<'a> {
    pub fn new(owner: String, mut values: Vec<(String, String)>, macros: &'a Macros) -> Self {
        let is_inactive = |value: &str| value.starts_with("FME_DISCLOSURE_") || words::decode(value) == "<Unused>";
        values.iter_mut().filter(|(_, value)| is_inactive(value)).for_each(|(_, value)| value.clear());
        Self { owner, values, macros, read: RefCell::default() }
    }

    /// From a list of names and values between commas.
    pub fn of_list(owner: String, list: &str, macros: &'a Macros) -> Self {
        let cells = words::cells(list, ',');
        let pairs =
            cells.chunks(2).map(|pair| (pair[0].clone(), words::decode(pair.get(1).map_or("", String::as_str))));
        Self::new(owner, pairs.collect(), macros)
    }

    /// Further options of the same owner.
    pub fn others(&self, values: Vec<(String, String)>) -> Self {
        Self::new(self.owner.clone(), values, self.macros)
    }

    pub fn owner(&self) -> &str {
        &self.owner
    }

    /// Still encoded, with its macros. Empty if it is absent or inactive.
    pub fn raw(&self, name: &str) -> &str {
        self.all(name).last().copied().unwrap_or_default()
    }

    /// As [`Options::raw`], for one that is given several times.
    pub fn all(&self, name: &str) -> Vec<&str> {
        self.read.borrow_mut().insert(name.to_owned());
        self.values.iter().filter(|(own, _)| own == name).map(|(_, value)| value.as_str()).collect()
    }

    /// Decoded, with the values of its macros.
    pub fn fixed(&self, name: &str) -> Outcome<String> {
        self.macros.resolve(self.raw(name)).map(|text| words::decode(&text))
    }

    /// What the value stands for. Letter case, spaces and underscores do not count, and `""` matches an absent option.
    pub fn choice<T: Clone>(&self, name: &str, choices: &[(&str, T)]) -> Outcome<T> {
        let plain = |text: &str| text.replace([' ', '_'], "").to_lowercase();
        let value = self.fixed(name)?;
        let found = choices.iter().find(|(spelling, _)| plain(spelling) == plain(&value));
        found.map(|(_, meaning)| meaning.clone()).ok_or_else(|| self.refused(name))
    }

    pub fn flag(&self, name: &str, if_absent: bool) -> Outcome<bool> {
        self.choice(name, &[("", if_absent), ("no", false), ("false", false), ("yes", true), ("true", true)])
    }

    /// `None` if it is absent.
    pub fn number(&self, name: &str) -> Outcome<Option<u64>> {
        let text = self.fixed(name)?;
        (!text.trim().is_empty()).then(|| text.trim().parse().map_err(|_| self.refused(name))).transpose()
    }

    pub fn gap(&self, piece: impl Display) -> Gap {
        Gap::new(format!("{}: {piece}", self.owner))
    }

    /// For a value that we do not reproduce.
    pub fn refused(&self, name: &str) -> Gap {
        self.gap(format!("this value of {name}")).with(self.fixed(name).unwrap_or_default())
    }

    /// A gap for each that may change results and is not reproduced. The lists are those of [`super::format::Side`].
    pub fn unread(&self, no_effect: &str, only: &str) -> Vec<Gap> {
        let mut gaps = Vec::new();
        for (name, allowed) in only.split_whitespace().chain(ONLY.split(' ')).filter_map(|rule| rule.split_once('=')) {
            if !self.read.borrow().contains(name) {
                let choices = Vec::from_iter(allowed.split('|').chain([""]).map(|value| (value, ())));
                gaps.extend(self.choice(name, &choices).err());
            }
        }
        let is_listed = |name: &str| is_among(name, no_effect) || is_among(name, NO_EFFECT);
        for (name, value) in &self.values {
            let is_folded = name.to_uppercase().ends_with("_GROUP") && value.eq_ignore_ascii_case("no");
            if self.read.borrow().contains(name)
                || is_listed(name)
                || is_folded
                || name.ends_with("EXPOSE_FORMAT_ATTRS")
            {
                continue;
            }
            match self.fixed(name) {
                Ok(value) if value.trim().is_empty() => {}
                // It may be a password.
                Ok(_) if name.contains("PASS") || name.contains("AUTH") => {
                    gaps.push(self.gap(format!("the option {name}")))
                }
                Ok(value) => gaps.push(self.gap(format!("the option {name}")).with(value)),
                Err(gap) => gaps.push(gap),
            }
        }
        gaps
    }
}
