//! Transformers that call databases, servers and programs.

mod http;
mod programs;

use crate::translator::Translator;

pub(super) const TRANSLATORS: &[Translator] = &[http::HTTP_CALLER, programs::SYSTEM_CALLER, programs::WORKSPACE_RUNNER];
