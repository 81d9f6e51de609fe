//! Transformers that make, measure and overlay geometry.

mod area_calculator;
mod bufferer;
mod clipper;
mod dissolver;
mod geometry;
mod geometry_filter;
mod length_calculator;
mod neighbor_finder;
mod point_on_area_overlayer;
mod rejection;
mod relating;
mod reprojector;
mod spatial_filter;
mod units;
mod vertex_creator;

use geoferry_graph::Spec;

pub use geometry::{Figure, Predicate};

pub const TRANSFORMERS: &[Spec] = &[
    Spec::stateless::<area_calculator::AreaCalculator>(),
    Spec::stateless::<bufferer::Bufferer>(),
    Spec::stateful::<clipper::Clipper>(),
    Spec::stateful::<dissolver::Dissolver>(),
    Spec::stateless::<geometry_filter::GeometryFilter>(),
    Spec::stateless::<length_calculator::LengthCalculator>(),
    Spec::stateful::<neighbor_finder::NeighborFinder>(),
    Spec::stateful::<point_on_area_overlayer::PointOnAreaOverlayer>(),
    Spec::stateless::<reprojector::Reprojector>(),
    Spec::stateful::<spatial_filter::SpatialFilter>(),
    Spec::stateless::<vertex_creator::VertexCreator>(),
];
