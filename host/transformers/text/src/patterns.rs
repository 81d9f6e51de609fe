//! Regular expressions like Perl's, which may differ from feature to feature.

use fancy_regex::{Captures, Regex};
use geoferry_data::{Error, Result};
use geoferry_expr::{Expression, as_text};
use geoferry_graph::mistake_in;

/// Keeps the last that was compiled.
pub struct Patterns {
    flags: &'static str,
    last: Option<(String, Regex)>,
    is_plain: bool,
}

impl Patterns {
    pub fn new(case_sensitive: bool) -> Self {
        Self { flags: if case_sensitive { "" } else { "(?i)" }, last: None, is_plain: false }
    }

    /// For patterns in which no character has a meaning.
    pub(crate) fn plain(case_sensitive: bool) -> Self {
        Self { is_plain: true, ..Self::new(case_sensitive) }
    }

    /// Finds a mistake in a setting that is the same for all features.
    pub fn check(setting: &str, pattern: &Expression) -> Result<()> {
        let Some(pattern) = pattern.constant() else { return Ok(()) };
        Self::new(true).compile(&as_text(pattern)).map(drop).map_err(|error| mistake_in(setting, error.message()))
    }

    pub fn matches<'t>(&mut self, pattern: &str, text: &'t str) -> Result<impl Iterator<Item = Result<Captures<'t>>>> {
        let compiled = match self.last.take() {
            Some(last) if last.0 == pattern => last,
            _ => (pattern.to_owned(), self.compile(pattern)?),
        };
        let (pattern, regex) = &*self.last.insert(compiled);
        let fault = move |error| Error::data(format!("the regular expression {pattern} failed: {error}"));
        Ok(regex.captures_iter(text).map(move |found| found.map_err(fault)))
    }

    fn compile(&self, pattern: &str) -> Result<Regex> {
        let own = if self.is_plain { fancy_regex::escape(pattern).into_owned() } else { without_word_ends(pattern) };
        // Once more without the flags, so that the position of a mistake is in what the user wrote.
        let regex =
            Regex::new(&format!("{}{own}", self.flags)).map_err(|error| Regex::new(&own).err().unwrap_or(error));
        regex.map_err(|error| Error::data(format!("cannot use the regular expression {pattern}: {error}")))
    }
}

/// To Perl `\<` and `\>` are plain characters, and to the library the ends of a word.
fn without_word_ends(pattern: &str) -> String {
    Vec::from_iter(pattern.split(r"\\").map(|part| part.replace(r"\<", r"\x3C").replace(r"\>", r"\x3E"))).join(r"\\")
}
