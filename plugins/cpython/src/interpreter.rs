//! Which Python runs, and where our part of its code is.

use std::env;
use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};

use geoferry_data::{Error, Result};

/// In the folder of the `geoferry` program.
const START_SCRIPT: &str = "python/geoferry_start.py";

/// An interpreter that has been picked. Only [`Worker::start`](crate::Worker::start) shows whether it works.
#[derive(Clone, Debug)]
pub struct Python {
    pub(crate) program: PathBuf,
    /// The option or variable that names it.
    named_by: Option<&'static str>,
    pub(crate) start_script: PathBuf,
}

impl Python {
    /// `chosen` is the value of `--python`, and `home` the folder of the `geoferry` program.
    pub fn find(chosen: Option<&Path>, home: &Path) -> Result<Self> {
        let start_script = home.join(START_SCRIPT);
        if !start_script.is_file() {
            return Err(Error::io("geoferry's modules for Python are missing; install it again").in_file(start_script));
        }
        let (program, named_by) = pick(chosen, |name| env::var_os(name));
        Ok(Self { program, named_by, start_script })
    }

    /// The error for an interpreter that cannot be used. `fault` goes on from its name.
    pub(crate) fn unfit(&self, fault: impl fmt::Display) -> Error {
        let source = self.named_by.map_or("on PATH".into(), |name| format!("from {name}"));
        let remedy = "name Python 3.10 or later, or its virtual environment, with --python or GEOFERRY_PYTHON";
        Error::unsupported(format!("{} ({source}) {fault}; {remedy}", self.program.display()))
    }
}

fn pick(chosen: Option<&Path>, variable: impl Fn(&str) -> Option<OsString>) -> (PathBuf, Option<&'static str>) {
    let from = |name| Some((PathBuf::from(variable(name).filter(|value| !value.is_empty())?), name));
    let chosen = chosen.map(|path| (path.to_owned(), "--python"));
    match chosen.or_else(|| from("GEOFERRY_PYTHON")).or_else(|| from("VIRTUAL_ENV")) {
        // Links stay unresolved, because Python knows its virtual environment by the path that it was started from.
        Some((folder, name)) if folder.is_dir() => (folder.join("bin/python3"), Some(name)),
        Some((program, name)) => (program, Some(name)),
        None => ("python3".into(), None),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn picked(chosen: Option<&str>, variables: &[(&str, &str)]) -> String {
        let variable = |name: &str| variables.iter().find(|(key, _)| *key == name).map(|(_, value)| value.into());
        pick(chosen.map(Path::new), variable).0.display().to_string()
    }

    #[test]
    fn the_option_comes_before_the_variable_the_active_environment_and_the_path() {
        let variables = [("GEOFERRY_PYTHON", "python3.12"), ("VIRTUAL_ENV", "/")];
        assert_eq!(picked(Some("/opt/python"), &variables), "/opt/python");
        assert_eq!(picked(None, &variables), "python3.12");
        assert_eq!(picked(None, &[("GEOFERRY_PYTHON", ""), variables[1]]), "/bin/python3");
        assert_eq!(picked(None, &[]), "python3");
    }
}
