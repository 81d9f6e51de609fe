//! Finds formats from their `.db` and `.fmf` files, without loading a library.
//!
//! [`search_path`] says where to look, [`Catalogue::scan`] reads what is there, and each [`Format`] tells what it
//! can do, which settings it takes and where its library is. `docs/metafiles.md` describes the two kinds of file.

mod catalogue;
mod db;
mod fme_type;
mod folder;
mod format;
mod lookup;
mod metafile;
mod problem;
mod search_path;
mod setting;
mod suggest;
pub mod syntax;
mod text;
mod type_map;

pub use catalogue::Catalogue;
pub use fme_type::{FmeType, ParseFmeTypeError};
pub use folder::has_extension;
pub use format::{DatasetType, Direction, Format};
pub use lookup::LookupError;
pub use metafile::{GeometryMap, Metafile, NameCase, NameRule, NameRules};
pub use problem::Problem;
pub use search_path::search_path;
pub use setting::{Setting, SettingError, SettingKind};
pub use suggest::did_you_mean;
pub use type_map::TypeMap;
