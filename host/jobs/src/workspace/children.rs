//! Checks the FME workspaces that another one runs.

use std::collections::HashSet;
use std::path::PathBuf;

use geoferry_catalogue::Catalogue;
use geoferry_dataset_transformers::identity;
use geoferry_fmw::{Finding, Gap, Purpose};
use geoferry_graph::Entry;

use super::mistakes::Mistakes;
use super::{Outside, Workspace};
use crate::is_fme_workspace;

impl Workspace {
    /// Of those whose path is the same for all features, and whose file is there.
    pub(super) fn findings_of_children(&self, formats: &Catalogue, seen: &mut HashSet<PathBuf>) -> Vec<Finding> {
        let customs = self.document.get("custom").into_iter().flat_map(|all| all.entries()).map(|own| &own.value);
        let nodes = [&self.document].into_iter().chain(customs).filter_map(|own| own.get("transformers"));
        let mut findings = Vec::new();
        for node in nodes.flat_map(|all| all.entries()) {
            let Some(file) = self.child_of(node).filter(|file| seen.insert(identity(file))) else { continue };
            let outside = Outside { is_checking: true, ..Outside::default() };
            match Self::load_from_fme(&file, outside, Purpose::Check) {
                Ok(child) => findings.extend(
                    child
                        .findings(formats, seen)
                        .into_iter()
                        .map(|own| Finding { node: format!("{}/{}", node.key, own.node), ..own }),
                ),
                Err(error) => {
                    let gap = Gap::new("WorkspaceRunner: a workspace that cannot be read").with(error);
                    findings.push(Finding::new(&node.key, &node.place, gap));
                }
            }
        }
        findings
    }

    fn child_of(&self, node: &Entry) -> Option<PathBuf> {
        node.value.get("type")?.read::<String>().ok().filter(|kind| kind == "WorkspaceRunner")?;
        let path = self.parameters.expanded(node.value.get("workspace")?, &mut Mistakes::default());
        let file = self.folder.join(path.read::<String>().ok()?.replace('\\', "/"));
        (is_fme_workspace(&file) && file.is_file()).then_some(file)
    }
}
