//! Transformers that call databases, servers and programs.

mod databases;
mod http;
mod programs;

use crate::translator::Translator;

pub(super) const TRANSLATORS: &[Translator] = &[
    databases::DATABASE_JOINER,
    databases::INLINE_QUERIER,
    databases::JOINER,
    databases::SQL_CREATOR,
    databases::SQL_EXECUTOR,
    http::HTTP_CALLER,
    http::HTTP_FETCHER,
    programs::SYSTEM_CALLER,
    programs::WORKSPACE_RUNNER,
];
