//! Transformers that scan, map and pivot schemas.

use geoferry_graph::Spec;

pub const TRANSFORMERS: &[Spec] = &[];
