//! The child process, which runs one rule on one format.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use geoferry_data::{Error, Result};
use serde_json::json;

use crate::bench::{Bench, Stop};
use crate::journal::Journal;
use crate::{Check, RULES};

const VARIABLE: &str = "GEOFERRY_CHECK_ASSIGNMENT";

/// What a parent asks of a child.
pub struct Assignment {
    pub(crate) format: String,
    pub(crate) rule: String,
    /// Shared by all rules of the format, each of which has a subfolder of its own name.
    pub(crate) folder: PathBuf,
}

impl Assignment {
    /// `None` unless this process is the child of a check.
    pub fn of_this_process() -> Option<Self> {
        let [format, rule, folder]: [String; 3] = serde_json::from_str(&env::var(VARIABLE).ok()?).ok()?;
        Some(Self { format, rule, folder: folder.into() })
    }

    pub(crate) fn give_to(&self, command: &mut Command) {
        command.env(VARIABLE, json!([self.format, self.rule, self.folder.to_string_lossy()]).to_string());
    }

    pub(crate) fn own_folder(&self) -> PathBuf {
        self.folder.join(&self.rule)
    }
}

impl Check {
    /// Loads the plugin into this process and runs the assigned rule. What it finds goes to the parent.
    pub fn serve(&self, assignment: &Assignment) -> Result<()> {
        let subject = self.subjects.iter().find(|subject| subject.format.name == assignment.format);
        let (Some(subject), Some(rule)) = (subject, RULES.iter().find(|rule| rule.name == assignment.rule)) else {
            return Err(Error::io("the plugin's files changed during the check"));
        };
        let journal: &'static Journal = Box::leak(Box::new(Journal::create(&assignment.own_folder())?));
        if !geoferry_formats::watch(journal) {
            return Err(Error::bug("a process can run only one rule"));
        }
        journal.doing("loading the library");
        match (rule.run)(&Bench::new(subject.clone(), self.request.clone(), assignment, journal)) {
            Ok(()) => {}
            Err(Stop::Skipped(reason)) => journal.skip(&reason),
            Err(Stop::Failed(error)) => journal.error(&error.to_string()),
        }
        journal.done();
        Ok(())
    }
}
