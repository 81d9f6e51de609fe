//! How many of the FME workspaces in a folder can run, and what keeps the others from it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fs;
use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};

use geoferry_catalogue::{Catalogue, has_extension};
use geoferry_data::{Error, ErrorKind, Result};
use geoferry_fmw::{Finding, Gap, Purpose, SHARED_FOLDERS};
use geoferry_graph::Place;
use serde_json::{Value, json};

use super::{Outside, Workspace};
use crate::JobFile;

pub struct Survey {
    workspaces: Vec<Checked>,
}

struct Checked {
    file: PathBuf,
    /// Further files with the same content.
    copies: Vec<PathBuf>,
    findings: Vec<Finding>,
}

struct Missing<'a> {
    piece: &'a str,
    blocks: usize,
    /// The workspaces that lack nothing else.
    blocks_alone: usize,
}

/// Links to folders are not followed, as they may go in a circle.
fn workspaces_in(folder: &Path, files: &mut Vec<PathBuf>) -> Result<()> {
    let failed = |error| Error::io(error).in_file(folder);
    let mut entries: Vec<_> = fs::read_dir(folder).and_then(Iterator::collect).map_err(failed)?;
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in entries {
        if entry.file_type().map_err(failed)?.is_dir() {
            workspaces_in(&entry.path(), files)?;
        } else if has_extension(&entry.path(), "fmw") && entry.path().is_file() {
            files.push(entry.path());
        }
    }
    Ok(())
}

fn findings_of(file: &Path, given: &[(String, String)], formats: &Catalogue) -> Vec<Finding> {
    let outside = Outside { given: given.to_vec(), is_checking: true, ..Outside::default() };
    match Workspace::load_from_fme(file, outside, Purpose::Check) {
        Ok(workspace) => workspace.findings(formats, &mut HashSet::new()),
        Err(error) => {
            let piece = match error.kind() {
                ErrorKind::Data => "a malformed file",
                ErrorKind::Unsupported => "an encrypted file, or one that is no job",
                _ => "a file that cannot be read",
            };
            let place = Place { file: file.into(), line: error.position().line.unwrap_or(1), character: 1 };
            vec![Finding::new("workspace", &place, Gap::new(piece).with(error.message()))]
        }
    }
}

impl JobFile {
    /// Checks each distinct `.fmw` file in the folder and below it.
    pub fn survey(folder: &Path, given: &[(String, String)], formats: &Catalogue) -> Result<Survey> {
        if let Some((name, _)) = given.iter().find(|(name, _)| name != SHARED_FOLDERS) {
            return Err(Error::usage(format!("--{name}: a folder is checked with the defaults of its parameters")));
        }
        let mut files = Vec::new();
        workspaces_in(folder, &mut files)?;
        if files.is_empty() {
            return Err(Error::usage("there is no .fmw workspace in this folder or below it").in_file(folder));
        }
        let (mut workspaces, mut by_content) = (Vec::<Checked>::new(), HashMap::new());
        for file in files {
            let content = fs::read(&file).map_err(|_| file.clone()).map(|bytes| {
                let mut hasher = DefaultHasher::new();
                hasher.write(&bytes);
                (bytes.len(), hasher.finish())
            });
            match workspaces.len() {
                next if *by_content.entry(content.clone()).or_insert(next) == next => {
                    workspaces.push(Checked { findings: findings_of(&file, given, formats), file, copies: Vec::new() });
                }
                _ => workspaces[by_content[&content]].copies.push(file),
            }
        }
        Ok(Survey { workspaces })
    }
}

impl Survey {
    pub fn total(&self) -> usize {
        self.workspaces.len()
    }

    pub fn supported(&self) -> usize {
        self.workspaces.iter().filter(|own| own.findings.is_empty()).count()
    }

    fn missing(&self) -> Vec<Missing<'_>> {
        let mut missing = BTreeMap::new();
        for workspace in &self.workspaces {
            let pieces = BTreeSet::from_iter(workspace.findings.iter().map(|own| own.gap.piece.as_str()));
            for &piece in &pieces {
                let own = missing.entry(piece).or_insert(Missing { piece, blocks: 0, blocks_alone: 0 });
                own.blocks += 1;
                own.blocks_alone += usize::from(pieces.len() == 1);
            }
        }
        let mut missing = Vec::from_iter(missing.into_values());
        missing.sort_by_key(|own| std::cmp::Reverse((own.blocks, own.blocks_alone)));
        missing
    }

    pub fn lines(&self) -> Vec<String> {
        let (supported, total) = (self.supported(), self.total());
        // Rounded down, so that 100% means all.
        let share = (supported * 1000 / total) as f64 / 10.0;
        let files = total + self.workspaces.iter().map(|own| own.copies.len()).sum::<usize>();
        let mut lines =
            vec![format!("{supported} of {total} distinct workspaces can run ({share:.1}%); files: {files}")];
        if supported < total {
            lines.extend([String::new(), "Blocks  Alone  Missing".to_owned()]);
        }
        lines.extend(
            self.missing().iter().map(|own| format!("{:>6} {:>6}  {}", own.blocks, own.blocks_alone, own.piece)),
        );
        lines
    }

    pub fn json(&self) -> Value {
        let gap = |Finding { node, place, gap }: &Finding| json!({ "node": node, "piece": gap.piece, "detail": gap.detail, "file": place.file.to_string_lossy(), "line": place.line });
        let workspace = |Checked { file, copies, findings }: &Checked| {
            json!({
                "file": file.to_string_lossy(),
                "copies": Vec::from_iter(copies.iter().map(|copy| copy.to_string_lossy())),
                "success": findings.is_empty(),
                "gaps": Vec::from_iter(findings.iter().map(gap)),
            })
        };
        let piece = |own: &Missing<'_>| json!({ "piece": own.piece, "blocks": own.blocks, "alone": own.blocks_alone });
        json!({
            "total": self.total(),
            "supported": self.supported(),
            "missing": Vec::from_iter(self.missing().iter().map(piece)),
            "workspaces": Vec::from_iter(self.workspaces.iter().map(workspace)),
        })
    }
}
