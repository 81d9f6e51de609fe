//! Transformers that call databases, servers and programs.

mod http_caller;
mod initiator;
mod system_caller;
mod workspace_runner;

use geoferry_graph::Spec;

pub const TRANSFORMERS: &[Spec] = &[
    Spec::stateful::<http_caller::HttpCaller>(),
    Spec::stateful::<system_caller::SystemCaller>(),
    Spec::stateful::<workspace_runner::WorkspaceRunner>(),
];
