//! The `.fmf` file: a format's settings, type maps and naming rules.

mod def_line;
mod geometry_map;
mod gui;
mod name_rules;
mod parser;

use std::path::{Path, PathBuf};

pub use geometry_map::GeometryMap;
pub use name_rules::{NameCase, NameRule, NameRules};

use crate::{Direction, Problem, Setting, TypeMap};

/// What a format's `.fmf` file declares. The default stands for a format that has none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Metafile {
    /// The file that was read, if any.
    pub file: Option<PathBuf>,
    /// `ATTR_TYPE_MAP`.
    pub type_map: TypeMap,
    /// The `GEOM_MAP` lines.
    pub geometry_map: GeometryMap,
    /// Limits on the names of attributes and feature types.
    pub name_rules: NameRules,
    /// `GEOMETRY_TYPE_FIELD`: the attribute that holds the format's own name for a feature's geometry.
    pub geometry_type_field: Option<String>,
    /// The names and values that FME puts on a writer's DEF lines beside the attributes.
    pub def_line_options: Vec<(String, String)>,
    pub(crate) aliases: Vec<String>,
    /// In upper case.
    pub(crate) format_type: Option<String>,
    pub(crate) dynamic_library: Option<String>,
    pub(crate) plugin_name: Option<String>,
    reader_settings: Vec<Setting>,
    writer_settings: Vec<Setting>,
    reader_pairs: Vec<ReaderPair>,
    parameters: Vec<(String, String)>,
}

/// A name and value of the `SOURCE_READER` line.
#[derive(Clone, Debug, PartialEq)]
struct ReaderPair {
    name: String,
    value: String,
    /// The macro, when the value is written as just `$(NAME)`: a reader setting of that name replaces the value.
    setting: Option<String>,
}

impl Metafile {
    /// Reads a metafile and the files that it includes.
    pub fn read(file: &Path) -> Result<Self, Problem> {
        parser::parse(file)
    }

    /// The reader's or the writer's settings, in the order declared.
    pub fn settings(&self, direction: Direction) -> &[Setting] {
        match direction {
            Direction::Read => &self.reader_settings,
            Direction::Write => &self.writer_settings,
        }
    }

    /// The pairs of the `SOURCE_READER` line when every setting has its default. Names lose a leading `-` or `-_`.
    pub fn source_reader_pairs(&self) -> Vec<(String, String)> {
        self.source_reader_pairs_with(&[])
    }

    /// Like [`Self::source_reader_pairs`], but a value written `$(NAME)` is taken from `settings` if it is there.
    pub fn source_reader_pairs_with(&self, settings: &[(String, String)]) -> Vec<(String, String)> {
        let value_of = |name: &str| {
            let given = settings.iter().rfind(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value);
            given.or_else(|| {
                self.reader_settings[crate::setting::position(&self.reader_settings, name)?].default.as_ref()
            })
        };
        let resolve = |pair: &ReaderPair| {
            (pair.name.clone(), pair.setting.as_deref().and_then(value_of).unwrap_or(&pair.value).clone())
        };
        self.reader_pairs.iter().map(resolve).collect()
    }

    /// The value of the last `FORMAT_PARAMETER` with this name, in any letter case.
    pub fn parameter(&self, name: &str) -> Option<&str> {
        self.parameters.iter().rfind(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }
}
