//! Transformers that sort, join and summarise features.

mod aggregator;
mod duplicate_filter;
mod feature_joiner;
mod feature_merger;
mod join;
mod list_builder;
mod list_exploder;
mod sorter;
mod statistics_calculator;
mod summarising;

use geoferry_graph::Spec;

pub const TRANSFORMERS: &[Spec] = &[
    Spec::stateful::<aggregator::Aggregator>(),
    Spec::stateful::<duplicate_filter::DuplicateFilter>(),
    Spec::stateful::<feature_joiner::FeatureJoiner>(),
    Spec::stateful::<feature_merger::FeatureMerger>(),
    Spec::stateful::<list_builder::ListBuilder>(),
    Spec::stateless::<list_exploder::ListExploder>(),
    Spec::stateful::<sorter::Sorter>(),
    Spec::stateful::<statistics_calculator::StatisticsCalculator>(),
];
