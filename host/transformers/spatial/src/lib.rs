//! Transformers that make, measure and overlay geometry.

mod geometry;

use geoferry_graph::Spec;

pub use geometry::{Figure, Predicate, to_geo};

pub const TRANSFORMERS: &[Spec] = &[];
