//! Loads format plugins and drives the reader and writer protocols.
//!
//! Everything above this crate sees checked [`Table`](geoferry_data::Table)s, whichever path a plugin takes.

mod admit;
mod dataset;
mod dispatch;
mod feature_path;
mod ffi;
pub mod fit;
mod fme_geometry;
pub mod fme_habits;
mod fme_types;
mod isolate;
mod loss;
mod mapping_file;
mod origin;
mod part;
mod reader;
mod rejects;
mod secrets;
mod services;
mod session;
mod writer;

pub use admit::{admit, table_of};
pub use dataset::Dataset;
pub use dispatch::{Reader, Writer, divide, read_schema};
pub use feature_path::layer_of;
pub use ffi::library::check_library;
pub use ffi::reader::PluginReader;
pub use ffi::watch::{Loan, Watcher, watch};
pub use ffi::writer::{PluginWriter, Step};
pub use fme_geometry::{declared_types, fme_geometry_of, plainest};
pub use fme_types::{attribute_of, declared_attribute, fme_type_of};
pub use isolate::{CHILD_COMMAND, serve_as_child};
pub use loss::{Loss, LossPolicy, Verdict};
pub use mapping_file::{FetchMode, MappingFile, is_yes, spellings};
pub use origin::RowOrigin;
pub use part::{Part, Partition, Portion, Slice, part_as_text, part_of_text};
pub use reader::{ReadScope, ReaderSupport};
pub use rejects::{Rejection, Rejects};
pub use secrets::{error_without_passwords, path_without_password};
pub use services::{Mode, Services, Target, parse_crs};
pub use session::{Notice, Session, SessionOptions};
pub use writer::WriterSupport;
