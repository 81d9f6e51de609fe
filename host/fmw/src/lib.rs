//! Translates FME's workspace files into geoferry's workspaces. All knowledge of FME's parameter names is here.

mod archive;
mod custom;
mod datasets;
mod document;
mod editor_only;
mod element;
mod flow;
mod gap;
mod header;
mod import;
mod library;
mod macros;
mod node;
mod options;
mod parameters;
pub mod predefined;
mod scope;
mod scripts;
mod translator;
mod translators;
mod values;
mod words;

pub use gap::{Finding, Gap};
pub use import::{Imported, Origin, Purpose, Request, import};
pub use library::SHARED_FOLDERS;
