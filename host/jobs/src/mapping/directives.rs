//! Looks up a mapping file's lines, and notices those that nothing asks for.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use geoferry_catalogue::did_you_mean;
use geoferry_data::Result;
use geoferry_formats::{MappingFile, Session};
use geoferry_graph::Paths;

use super::text::Line;

/// These concern FME's log and editor, and not the result.
const HARMLESS_PREFIXES: [&str; 5] = ["LOG_", "FME_DEBUG", "FME_GEOMETRY_HANDLING", "FME_PYTHON_", "MAPPING_FILE_ID"];

pub(super) struct Directives {
    pub file: PathBuf,
    pub paths: Paths,
    /// What plugins see.
    pub shared: Arc<MappingFile>,
    /// Each with whether it has been asked for.
    lines: Vec<(Line, Cell<bool>)>,
    asked: RefCell<BTreeSet<String>>,
    warnings: RefCell<BTreeSet<String>>,
}

impl Directives {
    pub fn new(file: &Path, lines: Vec<Line>, macros: BTreeMap<String, String>, paths: Paths) -> Self {
        let shared = Arc::new(MappingFile { lines: lines.iter().map(|line| line.words.clone()).collect(), macros });
        let lines = lines.into_iter().map(|line| (line, Cell::new(false))).collect();
        Self { file: file.to_owned(), paths, shared, lines, asked: RefCell::default(), warnings: RefCell::default() }
    }

    /// The lines whose directive, in upper case, `is_wanted`.
    pub fn matching(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<&Line> {
        let wanted = self.lines.iter().filter(|(line, _)| is_wanted(&line.directive().to_ascii_uppercase()));
        wanted.inspect(|(_, is_used)| is_used.set(true)).map(|(line, _)| line).collect()
    }

    /// The lines of the first of these directives that has any.
    pub fn all(&self, spellings: &[impl AsRef<str>]) -> Vec<&Line> {
        self.asked.borrow_mut().extend(spellings.iter().map(|spelling| spelling.as_ref().to_owned()));
        let of_each = spellings.iter().map(|spelling| self.matching(|own| own.eq_ignore_ascii_case(spelling.as_ref())));
        // All are collected first, because a line that another overrides is no mistake.
        Vec::from_iter(of_each).into_iter().find(|lines| !lines.is_empty()).unwrap_or_default()
    }

    pub fn last(&self, spellings: &[impl AsRef<str>]) -> Option<&Line> {
        self.last_of(self.all(spellings))
    }

    /// For a directive that takes one value. The user hears of the others.
    pub fn last_of<'a>(&self, mut lines: Vec<&'a Line>) -> Option<&'a Line> {
        let last = lines.pop()?;
        for line in lines.into_iter().filter(|line| line.values() != last.values()) {
            self.warn(line, &format!("this has no effect, as another {} line overrides it", last.directive()));
        }
        Some(last)
    }

    pub fn warn(&self, line: &Line, text: &str) {
        self.warnings.borrow_mut().insert(line.error(text).to_string());
    }

    pub fn unused(&self) -> impl Iterator<Item = &Line> {
        self.lines.iter().filter(|(_, is_used)| !is_used.get()).map(|(line, _)| line)
    }

    /// A plugin may fetch any line, so only one that is a slip away from a known directive is an error.
    pub fn check_unused(&self, session: &Session) -> Result<()> {
        self.warnings.borrow().iter().for_each(|warning| session.warn(warning, 0));
        let asked = self.asked.borrow();
        for line in self.unused() {
            let directive = line.directive().to_ascii_uppercase();
            if HARMLESS_PREFIXES.iter().any(|prefix| directive.starts_with(prefix)) {
                continue;
            }
            if let Some((_, id)) = directive.split_once('{').filter(|_| directive.starts_with("MULTI_"))
                && !self
                    .lines
                    .iter()
                    .any(|(line, _)| line.directive().to_ascii_uppercase().ends_with(&format!("_TYPE{{{id}")))
            {
                return Err(line.failed(format!("no _TYPE{{{id} line declares this reader or writer")));
            }
            let mut hints = asked.iter().map(|known| likeness(&directive, known)).filter(|hint| !hint.is_empty());
            if let Some(hint) = hints.next() {
                return Err(line.error(format!("there is no directive {}{hint}", line.directive())));
            }
            let warning = format!("{} means nothing to geoferry, though a plugin may fetch it", line.directive());
            session.warn(&line.error(warning).to_string(), 0);
        }
        Ok(())
    }
}

/// Compares what follows the whole words that both begin with, or a long keyword would make all its directives alike.
fn likeness(typed: &str, known: &str) -> String {
    let upper = known.to_ascii_uppercase();
    let shared = typed.split_inclusive('_').zip(upper.split_inclusive('_')).take_while(|(one, other)| one == other);
    let start: usize = shared.map(|(word, _)| word.len()).sum();
    let (typed, rest) = (&typed[start..], &upper[start..]);
    let is_slip = start > 0 && typed.len().abs_diff(rest.len()) <= 2 && !did_you_mean(typed, [rest]).is_empty();
    if is_slip { format!(" (did you mean {known}?)") } else { String::new() }
}
