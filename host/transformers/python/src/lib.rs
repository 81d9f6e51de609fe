//! A job's Python: PythonCaller, PythonCreator, scripted parameters, and start-up and shut-down scripts.
//!
//! All of them run in one [`Interpreter`], so that they share their globals as in FME. `docs/python-scripts.md` describes them.

mod instance;
mod interpreter;
mod lifecycle;
mod outputs;
mod python_caller;
mod python_creator;
mod services;

use geoferry_graph::Spec;

pub use self::interpreter::Interpreter;
pub use self::lifecycle::{JobScripts, Outcome, Surroundings};
pub use self::services::Message;

pub const TRANSFORMERS: &[Spec] =
    &[Spec::stateful::<python_caller::PythonCaller>(), Spec::stateful::<python_creator::PythonCreator>()];
