//! Transformers that make, measure and overlay geometry.

mod area_calculator;
mod bounding_box_accumulator;
mod bounds_extractor;
mod box_replacers;
mod bufferer;
mod center_point_extractor;
mod center_point_replacer;
mod clipper;
mod coordinate_extractor;
mod coordinate_rounder;
mod coordinate_swapper;
mod coordinate_system_setter;
mod deaggregator;
mod dimension_forcers;
mod dissolver;
mod generalizer;
mod geometry;
mod geometry_extractor;
mod geometry_filter;
mod geometry_remover;
mod geometry_replacer;
mod geometry_validator;
mod length_calculator;
mod line_builder;
mod line_closer;
mod line_combiner;
mod neighbor_finder;
mod numbers;
mod offsetter;
mod point_on_area_overlayer;
mod rejection;
mod relating;
mod reprojector;
mod rewriting;
mod rotator;
mod scaler;
mod snapper;
mod spatial_filter;
mod spatial_relator;
mod units;
mod vertex_creator;

use geoferry_graph::Spec;

pub use geometry::{Figure, Predicate};

pub const TRANSFORMERS: &[Spec] = &[
    Spec::stateless::<box_replacers::TwoDBoxReplacer>(),
    Spec::stateless::<dimension_forcers::TwoDForcer>(),
    Spec::stateless::<dimension_forcers::ThreeDForcer>(),
    Spec::stateless::<area_calculator::AreaCalculator>(),
    Spec::stateful::<bounding_box_accumulator::BoundingBoxAccumulator>(),
    Spec::stateless::<box_replacers::BoundingBoxReplacer>(),
    Spec::stateless::<bounds_extractor::BoundsExtractor>(),
    Spec::stateless::<bufferer::Bufferer>(),
    Spec::stateless::<center_point_extractor::CenterPointExtractor>(),
    Spec::stateless::<center_point_replacer::CenterPointReplacer>(),
    Spec::stateful::<clipper::Clipper>(),
    Spec::stateless::<coordinate_extractor::CoordinateExtractor>(),
    Spec::stateless::<coordinate_rounder::CoordinateRounder>(),
    Spec::stateless::<coordinate_swapper::CoordinateSwapper>(),
    Spec::stateless::<coordinate_system_setter::CoordinateSystemRemover>(),
    Spec::stateless::<coordinate_system_setter::CoordinateSystemSetter>(),
    Spec::stateless::<deaggregator::Deaggregator>(),
    Spec::stateful::<dissolver::Dissolver>(),
    Spec::stateless::<generalizer::Generalizer>(),
    Spec::stateless::<geometry_extractor::GeometryExtractor>(),
    Spec::stateless::<geometry_filter::GeometryFilter>(),
    Spec::stateless::<geometry_remover::GeometryRemover>(),
    Spec::stateless::<geometry_replacer::GeometryReplacer>(),
    Spec::stateless::<geometry_validator::GeometryValidator>(),
    Spec::stateless::<length_calculator::LengthCalculator>(),
    Spec::stateful::<line_builder::LineBuilder>(),
    Spec::stateless::<line_closer::LineCloser>(),
    Spec::stateful::<line_combiner::LineCombiner>(),
    Spec::stateless::<dimension_forcers::MeasureRemover>(),
    Spec::stateful::<neighbor_finder::NeighborFinder>(),
    Spec::stateless::<offsetter::Offsetter>(),
    Spec::stateful::<point_on_area_overlayer::PointOnAreaOverlayer>(),
    Spec::stateless::<reprojector::Reprojector>(),
    Spec::stateless::<rotator::Rotator>(),
    Spec::stateless::<scaler::Scaler>(),
    Spec::stateful::<snapper::Snapper>(),
    Spec::stateful::<spatial_filter::SpatialFilter>(),
    Spec::stateful::<spatial_relator::SpatialRelator>(),
    Spec::stateless::<vertex_creator::VertexCreator>(),
];
