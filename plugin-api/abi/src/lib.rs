//! The C contract between geoferry and its format plugins.
//!
//! `geoferry_plugin.h` is generated from this crate, and its preamble (`preamble.h`) states the rules that hold for
//! every function. The structs of version 1 never change once released; new abilities arrive by `get_extension`.

mod arrow;
mod error;
mod feature;
mod host;
mod layout;
mod mapping_file;
mod partition;
mod reader;
mod value;
mod writer;

pub use arrow::*;
pub use error::*;
pub use feature::*;
pub use host::*;
pub use layout::*;
pub use mapping_file::*;
pub use partition::*;
pub use reader::*;
pub use value::*;
pub use writer::*;

/// What `geoferry_abi_version` returns.
pub const GF_ABI_VERSION: u32 = 1;
