//! Transformers that sort, join and summarise.

mod comparing;
mod joining;
mod ordering;
pub mod shared;
mod statistics;
mod summarising;

use crate::translator::Translator;

pub(super) const TRANSLATORS: &[Translator] = &[
    comparing::CHANGE_DETECTOR,
    comparing::MATCHER,
    joining::FEATURE_JOINER,
    joining::FEATURE_MERGER,
    ordering::DUPLICATE_FILTER,
    Translator { fme_type: "DuplicateRemover", ..ordering::DUPLICATE_FILTER },
    ordering::FEATURE_HOLDER,
    ordering::SORTER,
    statistics::WITH_A_PARAMETER_EACH,
    statistics::WITH_A_TABLE,
    summarising::AGGREGATOR,
    summarising::LIST_BUILDER,
    summarising::LIST_EXPLODER,
];
