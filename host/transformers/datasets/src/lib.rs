//! Readers and writers as nodes of a graph.

use geoferry_graph::Spec;

pub const TRANSFORMERS: &[Spec] = &[];
