//! Transformers that read and write datasets and schemas.

mod feature_reader;
mod feature_writer;
mod schemas;

use crate::translator::Translator;

pub(super) const TRANSLATORS: &[Translator] =
    &[feature_reader::FEATURE_READER, feature_writer::FEATURE_WRITER, schemas::SCHEMA_SCANNER, schemas::SCHEMA_MAPPER];
