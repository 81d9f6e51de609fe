//! A mapping file's start-up and shut-down scripts.

use std::path::{Path, PathBuf};

use geoferry_data::Result;
use geoferry_graph::Script;
use geoferry_python_transformers::{JobScripts, Surroundings};

use super::MappingJob;
use super::text::Line;

impl MappingJob {
    pub fn scripts(&self) -> Result<JobScripts> {
        let script = |directive| self.directives.last(&[directive]).map(|line| self.script_at(line)).transpose();
        Ok(JobScripts { start_up: script("FME_BEGIN_PYTHON")?, shut_down: script("FME_END_PYTHON")? })
    }

    fn script_at(&self, line: &Line) -> Result<Script> {
        let file = self.path_at(line)?;
        let source = crate::text_file::read(&file).map_err(|error| line.failed(error))?;
        Ok(Script::new(file.parent().unwrap_or(Path::new("")), &source))
    }

    /// Scripts run in the current folder, where a mapping file's relative paths start.
    pub fn surroundings(&self, log_file: Option<PathBuf>) -> Result<Surroundings> {
        let folders = self.directives.all(&["FME_PYTHON_PATH"]).into_iter().map(|line| self.path_at(line));
        Ok(Surroundings {
            folder: PathBuf::new(),
            module_folders: folders.collect::<Result<_>>()?,
            macros: self.directives.shared.macros.clone().into_iter().collect(),
            log_file,
        })
    }

    fn path_at(&self, line: &Line) -> Result<PathBuf> {
        self.directives.paths.locate(&line.text()).map_err(|error| line.failed(error))
    }
}
