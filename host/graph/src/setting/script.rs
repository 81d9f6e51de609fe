//! Settings that are Python source.

use std::borrow::Cow;
use std::path::Path;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;

use super::{Content, Piece, Place, Provenance, Setting};

pub(super) const NAME: &str = "Script";

/// Source code, with the values of parameters kept apart from it so that they cannot become code.
///
/// While a workspace is only checked, it is empty if it depends on a parameter without a value.
#[derive(Clone, Debug, Deserialize)]
pub struct Script(Vec<String>);

impl Script {
    pub fn new(folder: &Path, source: &str) -> Self {
        Self(vec![folder.display().to_string(), source.to_owned()])
    }

    /// That of the file in which it is written.
    pub fn folder(&self) -> &Path {
        Path::new(&self.0[0])
    }

    /// What the author wrote and the value of a parameter, in turn. The first and the last are the author's.
    pub fn parts(&self) -> &[String] {
        &self.0[1..]
    }
}

/// The list that serde reads a script from.
pub(super) fn as_list(pieces: &[Piece], place: &Place) -> Setting {
    let Script(mut texts) = Script::new(place.file.parent().unwrap_or(Path::new("")), "");
    for Piece { text, provenance } in pieces {
        match texts.last_mut() {
            Some(code) if *provenance == Provenance::Written => code.push_str(text),
            _ => texts.extend([text.clone(), String::new()]),
        }
    }
    Setting {
        content: Content::List(texts.iter().map(|text| Setting::text(text, place)).collect()),
        place: place.clone(),
    }
}

impl JsonSchema for Script {
    fn schema_name() -> Cow<'static, str> {
        NAME.into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string" })
    }
}
