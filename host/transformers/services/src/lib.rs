//! Transformers that call databases, servers and programs.

mod database_joiner;
mod http_caller;
mod initiator;
mod inline_querier;
mod sql;
mod system_caller;
mod workspace_runner;

use geoferry_graph::Spec;

pub const TRANSFORMERS: &[Spec] = &[
    Spec::stateful::<database_joiner::DatabaseJoiner>(),
    Spec::stateful::<http_caller::HttpCaller>(),
    Spec::stateful::<inline_querier::InlineQuerier>(),
    Spec::stateful::<sql::SqlCreator>(),
    Spec::stateful::<sql::SqlExecutor>(),
    Spec::stateful::<system_caller::SystemCaller>(),
    Spec::stateful::<workspace_runner::WorkspaceRunner>(),
];
