//! Settings that name a dataset.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::path::{MAIN_SEPARATOR, Path};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{Deserialize, Deserializer, Error, Visitor};

use super::{Piece, Provenance, SettingError};

pub(super) const NAME: &str = "Located";

/// A path or a URL, as text or as an expression. [`Environment::locate`](crate::Environment::locate) says where it is.
///
/// While a workspace is only checked, it is empty if it depends on a parameter without a value.
#[derive(Clone, Debug)]
pub struct Located<T = String>(pub T);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Located<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Inner<T>(PhantomData<T>);
        impl<'de, T: Deserialize<'de>> Visitor<'de> for Inner<T> {
            type Value = Located<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a path or a URL")
            }

            fn visit_newtype_struct<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
                T::deserialize(deserializer).map(Located)
            }
        }
        deserializer.deserialize_newtype_struct(NAME, Inner(PhantomData))
    }
}

impl<T> JsonSchema for Located<T> {
    fn schema_name() -> Cow<'static, str> {
        "Path".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string" })
    }
}

pub(crate) fn is_relative(name: &str) -> bool {
    let is_rooted = name.starts_with('\\') || is_windows_absolute(name);
    name != "-" && !name.contains("://") && !is_rooted && Path::new(name).is_relative()
}

/// Whether it begins with a drive, as `C:\data`, or with a server, as `\\host\data`.
pub(crate) fn is_windows_absolute(name: &str) -> bool {
    matches!(name.as_bytes(), [b'A'..=b'Z' | b'a'..=b'z', b':', b'/' | b'\\', ..] | [b'\\', b'\\', ..])
}

/// A path from the command line starts where the user is, and not at the workspace. Data cannot choose the folder.
pub(super) fn anchored(pieces: &[Piece], workspace: &Path) -> Result<Vec<Piece>, SettingError> {
    let leaves_folder = |piece: &&Piece| piece.text.contains(['/', '\\']) || piece.text == "..";
    if let Some(piece) = pieces.iter().filter(|piece| piece.provenance == Provenance::Data).find(leaves_folder) {
        return Err(SettingError::custom(format!("the job's value {:?} cannot be part of a path", piece.text)));
    }
    let is_given = pieces.first().is_some_and(|first| first.provenance == Provenance::Given);
    let is_elsewhere = workspace.parent().is_some_and(|folder| !folder.as_os_str().is_empty());
    let mut pieces = pieces.to_vec();
    if is_given && is_elsewhere && is_relative(&String::from_iter(pieces.iter().map(|piece| &*piece.text))) {
        let here = std::env::current_dir().map_err(SettingError::custom)?;
        pieces.insert(0, Piece { text: format!("{}{MAIN_SEPARATOR}", here.display()), provenance: Provenance::Given });
    }
    Ok(pieces)
}
