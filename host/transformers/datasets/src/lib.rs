//! Readers and writers as nodes of a graph.

mod feature_reader;
mod feature_writer;
mod file_copier;
mod lookup_table;
mod pattern;
mod reader;
mod schema_from_table;
mod schema_reader;
mod shaping;
mod source;
mod statement;
mod types;
mod writer;

use geoferry_graph::Spec;

pub use lookup_table::LookupTable;
pub use pattern::Pattern;
pub use reader::Sql;
pub use source::{Source, identity};
pub use statement::Statement;

pub const READER: Spec = Spec::stateful::<reader::Reader>();
pub const WRITER: Spec = Spec::stateful::<writer::Writer>();

/// A reader whose `format` is one of these names is of that type.
pub const SCHEMA_READERS: &[Spec] =
    &[Spec::stateful::<schema_reader::SchemaReader>(), Spec::stateful::<schema_from_table::SchemaFromTable>()];

pub const TRANSFORMERS: &[Spec] = &[
    Spec::stateful::<feature_reader::FeatureReader>(),
    Spec::stateful::<feature_writer::FeatureWriter>(),
    Spec::stateful::<file_copier::FileCopier>(),
];

/// The output for schema features.
pub const SCHEMA: &str = "<Schema>";
