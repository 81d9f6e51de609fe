//! Transformers that scan, map and pivot schemas.

mod attribute_pivoter;
mod schema_mapper;
mod schema_scanner;

use geoferry_graph::Spec;

pub const TRANSFORMERS: &[Spec] = &[
    Spec::stateful::<attribute_pivoter::AttributePivoter>(),
    Spec::stateful::<schema_mapper::SchemaMapper>(),
    Spec::stateful::<schema_scanner::SchemaScanner>(),
];
