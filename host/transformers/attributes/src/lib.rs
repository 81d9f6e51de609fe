//! Transformers that create, change and test attributes.

use geoferry_graph::Spec;

pub const TRANSFORMERS: &[Spec] = &[];
