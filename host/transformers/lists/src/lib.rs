//! Transformers that work on lists.

mod elements;
mod list_concatenator;
mod list_copier;
mod list_duplicate_remover;
mod list_element_counter;
mod list_histogrammer;
mod list_indexer;
mod list_keeper;
mod list_path;
mod list_range_extractor;
mod list_searcher;
mod list_sorter;
mod list_summer;

use geoferry_graph::Spec;

pub const TRANSFORMERS: &[Spec] = &[
    Spec::stateless::<list_concatenator::ListConcatenator>(),
    Spec::stateless::<list_copier::ListCopier>(),
    Spec::stateless::<list_duplicate_remover::ListDuplicateRemover>(),
    Spec::stateless::<list_element_counter::ListElementCounter>(),
    Spec::stateless::<list_histogrammer::ListHistogrammer>(),
    Spec::stateless::<list_indexer::ListIndexer>(),
    Spec::stateless::<list_keeper::ListKeeper>(),
    Spec::stateless::<list_range_extractor::ListRangeExtractor>(),
    Spec::stateless::<list_searcher::ListSearcher>(),
    Spec::stateless::<list_sorter::ListSorter>(),
    Spec::stateless::<list_summer::ListSummer>(),
];
