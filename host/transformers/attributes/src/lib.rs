//! Transformers that create, change and test attributes.

mod attribute_creator;
mod attribute_keeper;
mod attribute_manager;
mod attribute_remover;
mod attribute_renamer;
mod counter;
mod creator;
mod edits;
mod logger;
mod sampler;
mod tally;
mod terminator;
mod test_filter;
mod tester;

use geoferry_graph::Spec;

pub const TRANSFORMERS: &[Spec] = &[
    Spec::stateless::<attribute_creator::AttributeCreator>(),
    Spec::stateless::<attribute_keeper::AttributeKeeper>(),
    Spec::stateless::<attribute_manager::AttributeManager>(),
    Spec::stateless::<attribute_remover::AttributeRemover>(),
    Spec::stateless::<attribute_renamer::AttributeRenamer>(),
    Spec::stateful::<counter::Counter>(),
    Spec::stateful::<creator::Creator>(),
    Spec::stateful::<logger::Logger>(),
    Spec::stateful::<sampler::Sampler>(),
    Spec::stateful::<terminator::Terminator>(),
    Spec::stateless::<test_filter::TestFilter>(),
    Spec::stateless::<tester::Tester>(),
];
