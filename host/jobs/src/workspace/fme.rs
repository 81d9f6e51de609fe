//! Workspaces that come from FME's files.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use geoferry_catalogue::Catalogue;
use geoferry_data::{Error, Result};
use geoferry_dataset_transformers::identity;
use geoferry_fmw::{Finding, Gap, Imported, Origin, Purpose, Request};
use geoferry_graph::{Place, Setting};

use super::builder::NOTHING_TO_RUN;
use super::{Outside, Workspace, types};
use crate::{JobFile, is_fme_workspace};

/// What the translation knows beside the document.
pub(super) struct Translated {
    purpose: Purpose,
    gaps: Vec<Finding>,
    origins: Vec<Origin>,
    place: Place,
}

fn translate(path: &Path, Outside { given, scripted, .. }: &Outside, purpose: Purpose) -> Result<Imported> {
    geoferry_fmw::import(Request { path, given, scripted, purpose, spec_of: types::named })
}

/// The settings that a TOML file would have to give, if all of FME's file is supported.
pub(crate) fn imported(path: &Path, given: &[(String, String)], formats: &Catalogue) -> Result<Setting, Vec<Error>> {
    let outside = Outside { given: given.to_vec(), is_checking: true, ..Outside::default() };
    Workspace::load_from_fme(path, outside.clone(), Purpose::Check).map_err(|error| vec![error])?.graph(formats)?;
    let Imported { document, gaps, .. } = translate(path, &outside, Purpose::Print).map_err(|error| vec![error])?;
    if gaps.is_empty() { Ok(document) } else { Err(gaps.iter().map(Finding::error).collect()) }
}

impl JobFile {
    /// The parameters of an FME workspace that have no default, or one that only FME can decrypt.
    pub fn needed_parameters(job: &Path, given: &[(String, String)]) -> Result<Vec<String>> {
        let outside = Outside { given: given.to_vec(), ..Outside::default() };
        if is_fme_workspace(job) { Ok(translate(job, &outside, Purpose::Check)?.needed) } else { Ok(Vec::new()) }
    }
}

impl Workspace {
    pub(super) fn load_from_fme(path: &Path, outside: Outside, purpose: Purpose) -> Result<Self> {
        let Imported { document, file, given, gaps, origins, .. } = translate(path, &outside, purpose)?;
        let translated = Translated { purpose, gaps, origins, place: document.place.clone() };
        Self::of(document, &file, Outside { given, ..outside }, Some(translated))
    }

    /// All that keeps a file of FME's from running. `seen` are the workspaces that have been checked on the way here.
    pub(super) fn findings(&self, formats: &Catalogue, seen: &mut HashSet<PathBuf>) -> Vec<Finding> {
        let Some(translated) = &self.translated else { return Vec::new() };
        self.findings_beside(translated, self.build(formats).1, formats, seen)
    }

    pub(super) fn findings_beside(
        &self,
        translated: &Translated,
        mistakes: Vec<Error>,
        formats: &Catalogue,
        seen: &mut HashSet<PathBuf>,
    ) -> Vec<Finding> {
        let mut findings = translated.findings(mistakes);
        // In a run, a workspace that another one runs is checked with the values that it is then given.
        if translated.purpose == Purpose::Check {
            seen.insert(identity(&translated.place.file));
            findings.extend(self.findings_of_children(formats, seen));
        }
        findings
    }
}

impl Translated {
    /// The gaps, and the builder's mistakes as gaps of their nodes: they are none of the workspace's author.
    fn findings(&self, mistakes: Vec<Error>) -> Vec<Finding> {
        let at = |place: &Place| (place.file.to_path_buf(), place.line);
        let origins = HashMap::<_, _>::from_iter(self.origins.iter().rev().map(|origin| (at(&origin.place), origin)));
        let mut findings = self.gaps.clone();
        for mistake in mistakes {
            let position = mistake.position();
            let (piece, detail) = mistake.message().split_once("; ").unwrap_or((mistake.message(), ""));
            match position.file.clone().zip(position.line).and_then(|key| origins.get(&key)) {
                Some(Origin { name, kind, place }) => {
                    findings.push(Finding::new(name, place, Gap::new(format!("{kind}: {piece}")).with(detail)));
                }
                None if piece == NOTHING_TO_RUN => {
                    let gap = Gap::new("a workspace in which nothing gives features");
                    findings.extend(self.gaps.is_empty().then(|| Finding::new("workspace", &self.place, gap)));
                }
                None => findings.push(Finding::new("workspace", &self.place, Gap::new(piece).with(detail))),
            }
        }
        let key = |Finding { place, gap, .. }: &Finding| {
            (place.file != self.place.file, at(place), gap.piece.clone(), gap.detail.clone())
        };
        findings.sort_by_cached_key(key);
        findings.dedup_by_key(|finding| key(finding));
        findings
    }
}
