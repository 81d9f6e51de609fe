//! The scripts that run before and after a job's features.

use std::collections::BTreeMap;
use std::path::PathBuf;

use geoferry_cpython::{Request, text};
use geoferry_data::{Error, ErrorKind, Result, Value};
use geoferry_graph::Script;

use crate::Interpreter;
use crate::interpreter::{locked, whole_path, with_script};

const START_UP: &str = "start-up script";
const SHUT_DOWN: &str = "shut-down script";

/// What scripts know of their job.
#[derive(Default)]
pub struct Surroundings {
    /// Where they run. Modules are looked for there too.
    pub folder: PathBuf,
    /// Further folders of modules.
    pub module_folders: Vec<PathBuf>,
    /// `fme.macroValues`.
    pub macros: Vec<(String, String)>,
    pub log_file: Option<PathBuf>,
}

#[derive(Clone)]
pub struct JobScripts {
    pub start_up: Option<Script>,
    pub shut_down: Option<Script>,
}

/// How a job has ended.
pub struct Outcome<'a> {
    pub failure: Option<&'a Error>,
    pub read: u64,
    pub written: u64,
    pub read_by_type: &'a BTreeMap<String, u64>,
    pub written_by_type: &'a BTreeMap<String, u64>,
}

/// What a job that has begun still needs at its end.
pub(crate) struct Begun {
    surroundings: Surroundings,
    shut_down: Option<Script>,
}

impl JobScripts {
    /// What they are called in messages.
    pub fn names(&self) -> Vec<String> {
        let both = [(START_UP, &self.start_up), (SHUT_DOWN, &self.shut_down)];
        both.iter().filter(|(_, script)| script.is_some()).map(|(label, _)| format!("the {label}")).collect()
    }
}

fn blame(label: &str, error: Error) -> Error {
    if error.kind() == ErrorKind::Cancelled {
        error
    } else {
        error.reworded(|message| format!("the {label}: {message}"))
    }
}

fn counts(by_type: &BTreeMap<String, u64>) -> Value<'_> {
    Value::Record(by_type.iter().map(|(name, count)| (name.into(), Value::Unsigned(*count))).collect())
}

impl Interpreter {
    /// What the script of a parameter returns, as text.
    pub fn parameter(&self, name: &str, script: &Script, surroundings: &Surroundings) -> Result<String> {
        let label = format!("parameter {name}");
        self.prepare(surroundings)?;
        let reply = self.call(with_script(Request::new("scripts.parameter"), &label, script)?);
        reply.and_then(|reply| Ok(text(reply.value()?)?.into_owned())).map_err(|error| blame(&label, error))
    }

    /// Comes before any node runs Python. A shut-down script that cannot be compiled stops the job here.
    pub fn begin(&self, surroundings: Surroundings, JobScripts { start_up, shut_down }: JobScripts) -> Result<()> {
        self.prepare(&surroundings)?;
        self.run("scripts.check", SHUT_DOWN, shut_down.as_ref())?;
        *locked(&self.begun) = Some(Begun { surroundings, shut_down });
        self.run("scripts.run", START_UP, start_up.as_ref())
    }

    /// Runs the shut-down script of a job that has begun, whatever its outcome, and lets Python end.
    pub fn end(&self, outcome: &Outcome<'_>) -> Result<()> {
        let begun = locked(&self.begun).take();
        if let Some(Begun { surroundings, shut_down: Some(script) }) = begun {
            self.revive();
            self.prepare(&surroundings)?;
            let request = Request::new("scripts.tell_outcome")
                .with(outcome.failure.map_or(Value::Null, |failure| failure.to_string().into()))
                .with(Value::Unsigned(outcome.read))
                .with(Value::Unsigned(outcome.written));
            self.call(request.with(counts(outcome.read_by_type)).with(counts(outcome.written_by_type)))?;
            self.run("scripts.run", SHUT_DOWN, Some(&script))?;
        }
        self.finish().and_then(|()| self.services.finish())
    }

    fn prepare(&self, Surroundings { folder, module_folders, macros, log_file }: &Surroundings) -> Result<()> {
        let macros = macros.iter().map(|(name, value)| (name.into(), value.as_str().into())).collect();
        let request = Request::new("scripts.prepare")
            .with(whole_path(folder)?)
            .with_texts(module_folders.iter().map(|folder| whole_path(folder)).collect::<Result<Vec<_>>>()?)
            .with(Value::Record(macros))
            .with(log_file.as_deref().map(whole_path).transpose()?.unwrap_or_default());
        self.call(request).map(drop)
    }

    fn run(&self, function: &str, label: &str, script: Option<&Script>) -> Result<()> {
        let Some(script) = script else { return Ok(()) };
        self.call(with_script(Request::new(function), label, script)?).map(drop).map_err(|error| blame(label, error))
    }
}
