//! Transformers that create, change and test attributes.

mod adjacent_attribute_manager;
mod attribute_copier;
mod attribute_creator;
mod attribute_exploder;
mod attribute_exposer;
mod attribute_filter;
mod attribute_keeper;
mod attribute_manager;
mod attribute_range_filter;
mod attribute_remover;
mod attribute_renamer;
mod attribute_rounder;
mod attribute_validator;
mod attribute_value_mapper;
mod bulk_attribute_remover;
mod bulk_attribute_renamer;
mod cloner;
mod counter;
mod creator;
mod edits;
mod expression_evaluator;
mod feature_color_setter;
mod feature_type_filter;
mod flat_names;
mod inspector;
mod logger;
mod no_features_tester;
mod null_attribute_mapper;
mod parameter_fetcher;
mod runs;
mod sampler;
mod tally;
mod terminator;
mod test_filter;
mod tester;
mod unique_identifier_generator;
mod value_ports;
mod variable_retriever;
mod variable_setter;
mod variables;

use geoferry_graph::Spec;

pub const TRANSFORMERS: &[Spec] = &[
    Spec::stateful::<adjacent_attribute_manager::AdjacentAttributeManager>(),
    Spec::stateless::<attribute_copier::AttributeCopier>(),
    Spec::stateless::<attribute_creator::AttributeCreator>(),
    Spec::stateful::<attribute_exploder::AttributeExploder>(),
    Spec::stateless::<attribute_exposer::AttributeExposer>(),
    Spec::stateless::<attribute_filter::AttributeFilter>(),
    Spec::stateless::<attribute_keeper::AttributeKeeper>(),
    Spec::stateless::<attribute_manager::AttributeManager>(),
    Spec::stateless::<attribute_range_filter::AttributeRangeFilter>(),
    Spec::stateless::<attribute_remover::AttributeRemover>(),
    Spec::stateless::<attribute_renamer::AttributeRenamer>(),
    Spec::stateless::<attribute_rounder::AttributeRounder>(),
    Spec::stateful::<attribute_validator::AttributeValidator>(),
    Spec::stateless::<attribute_value_mapper::AttributeValueMapper>(),
    Spec::stateless::<bulk_attribute_remover::BulkAttributeRemover>(),
    Spec::stateless::<bulk_attribute_renamer::BulkAttributeRenamer>(),
    Spec::stateful::<cloner::Cloner>(),
    Spec::stateful::<counter::Counter>(),
    Spec::stateful::<creator::Creator>(),
    Spec::stateless::<expression_evaluator::ExpressionEvaluator>(),
    Spec::stateless::<feature_color_setter::FeatureColorSetter>(),
    Spec::stateless::<feature_type_filter::FeatureTypeFilter>(),
    Spec::stateless::<inspector::Inspector>(),
    Spec::stateful::<logger::Logger>(),
    Spec::stateful::<no_features_tester::NoFeaturesTester>(),
    Spec::stateless::<null_attribute_mapper::NullAttributeMapper>(),
    Spec::stateless::<parameter_fetcher::ParameterFetcher>(),
    Spec::stateful::<sampler::Sampler>(),
    Spec::stateful::<terminator::Terminator>(),
    Spec::stateless::<test_filter::TestFilter>(),
    Spec::stateless::<tester::Tester>(),
    Spec::stateless::<unique_identifier_generator::UniqueIdentifierGenerator>(),
    Spec::stateful::<variable_retriever::VariableRetriever>(),
    Spec::stateful::<variable_setter::VariableSetter>(),
];
