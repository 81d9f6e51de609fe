//! What the JSON transformers share.

mod documents;
mod flatten;
mod layout;
mod query;

pub use documents::{Documents, check_source};
pub use flatten::flatten;
pub use layout::{Layout, as_attribute};
pub use query::{Query, type_name};

/// The code of a feature that is rejected for its document.
pub const INVALID_JSON: &str = "INVALID_JSON";
