//! Transformers that sort, join and summarise features.

mod aggregator;
mod change_detector;
mod duplicate_filter;
mod feature_holder;
mod feature_joiner;
mod feature_merger;
mod join;
mod likeness;
mod list_builder;
mod list_exploder;
mod matcher;
mod sorter;
mod statistics_calculator;
mod summarising;

use geoferry_graph::Spec;

pub use summarising::{Members, Summarising};

pub const TRANSFORMERS: &[Spec] = &[
    Spec::stateful::<aggregator::Aggregator>(),
    Spec::stateful::<change_detector::ChangeDetector>(),
    Spec::stateful::<duplicate_filter::DuplicateFilter>(),
    Spec::stateful::<feature_holder::FeatureHolder>(),
    Spec::stateful::<feature_joiner::FeatureJoiner>(),
    Spec::stateful::<feature_merger::FeatureMerger>(),
    Spec::stateful::<list_builder::ListBuilder>(),
    Spec::stateless::<list_exploder::ListExploder>(),
    Spec::stateful::<matcher::Matcher>(),
    Spec::stateful::<sorter::Sorter>(),
    Spec::stateful::<statistics_calculator::StatisticsCalculator>(),
];
