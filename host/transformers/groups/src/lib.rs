//! Transformers that sort, join and summarise features.

use geoferry_graph::Spec;

pub const TRANSFORMERS: &[Spec] = &[];
