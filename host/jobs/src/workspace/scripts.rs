//! A workspace's scripted parameters, and its start-up and shut-down scripts.

use std::path::PathBuf;

use geoferry_data::Result;
use geoferry_python_transformers::{Interpreter, Surroundings};

use super::{Outside, Workspace};
use crate::RunArguments;

impl Workspace {
    /// Until they have run, the settings that use them are unknown, as while checking.
    pub fn waits_for_scripts(&self) -> bool {
        !self.parameters.waiting.is_empty()
    }

    /// What those that have yet to run, and are no nodes, are called in messages.
    pub fn script_names(&self) -> Vec<String> {
        let parameters = self.parameters.waiting.iter().map(|(name, _)| format!("the parameter {name}"));
        parameters.chain(self.scripts.names()).collect()
    }

    pub fn surroundings(&self, log_file: Option<PathBuf>) -> Surroundings {
        Surroundings { folder: self.folder.clone(), macros: self.parameters.macros(), log_file, ..Default::default() }
    }

    /// Runs the scripted parameters, and reads the workspace again, since their values may decide how FME's is translated.
    pub fn with_scripted_values(&self, arguments: &RunArguments, python: &Interpreter) -> Result<Self> {
        let mut parameters = self.parameters.clone();
        while let Some((name, script)) = parameters.waiting.first() {
            let surroundings = Surroundings { macros: parameters.macros(), ..self.surroundings(None) };
            let value = python.parameter(name, script, &surroundings)?;
            parameters = parameters.with_scripted(name, value, self.document.get("parameters"))?;
        }
        Self::load(&arguments.job, Outside { given: arguments.macros.clone(), ..parameters.outside() })
    }
}
