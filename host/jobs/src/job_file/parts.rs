//! A workspace that runs once for each part of its data.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use geoferry_data::{Error, Result};
use geoferry_dataset_transformers::identity;
use geoferry_formats::{Mode, Part, part_as_text, part_of_text};
use geoferry_graph::{Divisible, Environment, GraphPart};

use super::{JobFile, Kind};
use crate::workspace::as_one;
use crate::{Job, RunArguments};

/// The runs that together do a workspace's work.
pub struct Division {
    /// Each as text for [`RunArguments::for_part`].
    pub parts: Vec<String>,
    /// Each writer's name, the folder in which its parts belong, and what to do about those that are there.
    pub writers: Vec<(String, PathBuf, Mode)>,
}

impl RunArguments {
    /// `targets` has for each writer the path to write instead of its own, without an extension.
    pub fn for_part(self, part: &str, targets: BTreeMap<String, String>) -> Result<Self> {
        let ((is_first, sources), _) = part_of_text(part)?;
        Ok(Self { part: Some(GraphPart { is_first, sources, targets }), ..self })
    }
}

impl JobFile {
    /// Each reader is divided into about `parts`. Fails, before it opens a dataset, if a node needs all the data.
    pub fn divide(&self, job: &Job, parts: Option<NonZeroU32>) -> Result<Division> {
        let Kind::Workspace(workspace) = &self.kind else {
            let error = Error::unsupported("only a workspace can run on parts of its data, and this is a mapping file");
            return Err(error.in_file(&self.arguments.job));
        };
        if let Some(script) = workspace.script_names().first() {
            let message = format!("the workspace cannot run on parts of its data, as {script} would run for each");
            return Err(Error::unsupported(message).in_file(&self.arguments.job));
        }
        let paths = self.arguments.paths(&workspace.folder, workspace.windows_paths);
        let environment = Arc::new(Environment::new(job.session.clone(), job.catalogue.clone(), paths, self.mode()));
        let graph = workspace.graph(&job.catalogue).map_err(|mistakes| as_one(&mistakes))?;
        let divide = || -> Result<Division> {
            let Divisible { readers, writers } = Divisible::of(&graph, &environment)?;
            let mut shares = Vec::new();
            for (name, divide) in readers {
                let own = divide(parts)?;
                check_apart(&own, &writers)?;
                shares.push((name, own));
            }
            let count = shares.iter().map(|(_, own)| own.len()).fold(1, usize::max);
            let part = |index: usize| {
                let sources = shares.iter().map(|(name, own)| (name, own.get(index).cloned().unwrap_or_default()));
                part_as_text(&(index == 0, BTreeMap::from_iter(sources)), None)
            };
            Ok(Division { parts: (0..count).map(part).collect::<Result<_>>()?, writers })
        };
        divide().map_err(|error| workspace.for_the_user(error))
    }
}

/// A pattern could otherwise take in what an earlier run has written.
fn check_apart(parts: &[Part], writers: &[(String, PathBuf, Mode)]) -> Result<()> {
    for portion in parts.iter().flat_map(|part| &part.portions) {
        let source = identity(Path::new(&portion.path));
        if let Some((writer, ..)) = writers.iter().find(|(_, folder, _)| source.starts_with(folder)) {
            let message =
                format!("it is read, and lies where {writer} writes its parts; give that writer a folder of its own");
            return Err(Error::usage(message).in_file(&portion.path));
        }
    }
    Ok(())
}
