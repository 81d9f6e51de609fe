//! Picks a format by name or by file name, and explains when there is none.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use crate::suggest::did_you_mean;
use crate::{Catalogue, Direction, Format};

const MAX_PROBLEMS_SHOWN: usize = 5;

/// No format answers to a name or a file name. Displays as the whole message for the user, in several lines.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", lines.join("\n"))]
pub struct LookupError {
    lines: Vec<String>,
}

impl Catalogue {
    /// The format with this short name, else this alias, else this file extension, in any letter case.
    pub fn by_name(&self, name: &str) -> Result<Arc<Format>, LookupError> {
        let name = name.trim();
        let extension = name.trim_start_matches('.').to_lowercase();
        let formats = || self.formats().iter();
        let found = self
            .with_short_name(name)
            .or_else(|| formats().find(|format| format.aliases.iter().any(|alias| alias.eq_ignore_ascii_case(name))))
            .or_else(|| formats().find(|format| format.extensions.contains(&extension)));
        found.cloned().ok_or_else(|| {
            let names: BTreeSet<&str> = formats().map(|format| format.name.as_str()).collect();
            let others = formats().flat_map(|format| format.aliases.iter().chain(&format.extensions));
            let hint = did_you_mean(name, names.iter().copied().chain(others.map(String::as_str)));
            self.explain(
                format!("there is no format named '{name}'{hint}"),
                vec![format!("--from and --to take a format's name or file extension. Formats: {}", list(names))],
            )
        })
    }

    /// The format whose `FILTER` matches the file's name, among those that support `direction`. The longest glob
    /// wins, and of equals the first found.
    pub fn by_path(&self, path: &Path, direction: Direction) -> Result<Arc<Format>, LookupError> {
        // A database's URL goes by a glob such as `postgresql://*`, and may end in anything.
        let whole = path.to_string_lossy().to_lowercase();
        let scheme = whole.split_once("://").map(|(scheme, _)| format!("{scheme}://"));
        let scheme = scheme.filter(|scheme| self.formats().iter().any(|format| format.longest_match(scheme).is_some()));
        let file_name = scheme.unwrap_or_else(|| path.file_name().unwrap_or_default().to_string_lossy().to_lowercase());
        let best = self
            .formats()
            .iter()
            .filter_map(|format| Some((format, format.longest_match(&file_name)?)))
            .min_by_key(|&(format, length)| (!format.supports(direction), Reverse(length)));
        match best {
            Some((format, _)) if format.supports(direction) => Ok(Arc::clone(format)),
            _ => Err(self.no_format_for(path, direction, best.map(|(format, _)| &**format))),
        }
    }

    fn no_format_for(&self, path: &Path, direction: Direction, one_way: Option<&Format>) -> LookupError {
        let (verb, flag) = match direction {
            Direction::Read => ("read", "--from"),
            Direction::Write => ("written", "--to"),
        };
        let able = || self.formats().iter().filter(|format| format.supports(direction));
        let extensions: BTreeSet<&str> = able().flat_map(|format| format.extensions_for(direction)).collect();
        let shown = path.display();
        let headline = match (one_way, path.extension().map(|extension| extension.to_string_lossy())) {
            (Some(format), _) => format!("'{shown}' cannot be {verb}: {} has no {}", format.name, direction.role()),
            (None, Some(extension)) => {
                let hint = did_you_mean(&extension, extensions.iter().copied());
                format!("cannot tell the format of '{shown}': no format has the extension '{extension}'{hint}")
            }
            (None, None) => format!("cannot tell the format of '{shown}': it has no extension"),
        };
        let names = able().map(|format| format.name.as_str()).collect();
        let advice = vec![
            format!("Extensions that can be {verb}: {}", list(extensions)),
            format!("Or name the format with {flag}: {}", list(names)),
        ];
        self.explain(headline, advice)
    }

    fn explain(&self, headline: String, advice: Vec<String>) -> LookupError {
        let mut lines = vec![headline];
        lines.extend(if self.formats().is_empty() { self.how_to_get_formats() } else { advice });

        // A format that is listed is not absent, whatever else is wrong with it.
        let of_listed_format = |problem| self.formats().iter().any(|format| format.library().err() == Some(problem));
        let problems: Vec<_> = self.problems().iter().filter(|&problem| !of_listed_format(problem)).collect();
        if !problems.is_empty() {
            lines.push("The format may be absent because of:".to_owned());
            lines.extend(problems.iter().take(MAX_PROBLEMS_SHOWN).map(|problem| format!("  {problem}")));
        }
        if problems.len() > MAX_PROBLEMS_SHOWN {
            lines.push(format!("  and {} more", problems.len() - MAX_PROBLEMS_SHOWN));
        }
        LookupError { lines }
    }

    /// What to tell a user whose catalogue is empty, a line at a time: where it looked, and the remedies.
    pub fn how_to_get_formats(&self) -> Vec<String> {
        let mut lines = vec!["No formats were found. Looked in:".to_owned()];
        lines.extend(
            self.folders().iter().map(|folder| {
                format!("  {}{}", folder.display(), if folder.exists() { "" } else { " (does not exist)" })
            }),
        );
        lines.push(
            "Keep the `formats` folder beside the geoferry binary, run `make install`, \
             or name a folder with --formats or GEOFERRY_FORMATS."
                .to_owned(),
        );
        lines
    }
}

fn list(items: BTreeSet<&str>) -> String {
    if items.is_empty() { "none".to_owned() } else { Vec::from_iter(items).join(", ") }
}
