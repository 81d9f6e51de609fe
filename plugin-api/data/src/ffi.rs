//! The data model in the C contract's types, for the host and the SDK alike. Plugins do not need it.
#![allow(unsafe_code)]

mod error;
mod strings;
mod structure;
mod table;
mod texts;
mod value;

pub use error::{HeldError, error_from_c};
pub use strings::{HeldStrings, c_string, strings_from_c, text_from_c};
pub use table::{Trust, batch_from_c, batch_to_c, release_table, schema_from_c, schema_to_c, slice_from_c};
pub(crate) use texts::as_texts;
pub use value::{ValueArena, kind_from_c, value_from_c};
