//! Translates FME's workspace files into geoferry's workspaces. All knowledge of FME's parameter names is here.

mod archive;
mod custom;
pub mod datasets;
mod document;
pub mod editor_only;
pub mod element;
mod flow;
pub mod gap;
mod header;
mod import;
mod library;
pub mod macros;
pub mod node;
mod options;
mod parameters;
pub mod predefined;
mod scope;
pub mod translator;
pub mod translators;
pub mod values;
pub mod words;

pub use gap::{Finding, Gap};
pub use import::{Imported, Origin, Purpose, Request, import};
