//! Regular expressions. Those that look around or refer back need a slower engine than the others.

use std::ops::Range;
use std::sync::Arc;

use geoferry_data::Error;
use regex::{CaptureLocations, RegexBuilder};

use super::call::{Fault, Outcome};

#[derive(Clone, Debug)]
pub enum Regex {
    Linear(regex::Regex),
    Backtracking(Arc<fancy_regex::Regex>),
}

fn gave_up(error: fancy_regex::Error) -> Fault {
    Fault::Fatal(Error::data(format!("a regular expression failed: {error}")))
}

impl Regex {
    pub fn compile(pattern: &str, case_sensitive: bool) -> Result<Self, String> {
        // To Perl these are plain characters, and to both libraries the ends of a word.
        let parts = pattern.split(r"\\").map(|part| part.replace(r"\<", r"\x3C").replace(r"\>", r"\x3E"));
        let own = Vec::from_iter(parts).join(r"\\");
        RegexBuilder::new(&own).case_insensitive(!case_sensitive).build().map(Self::Linear).or_else(|error| {
            let flags = if case_sensitive { "" } else { "(?i)" };
            // The lines before the last draw the pattern.
            let message = error.to_string();
            let reason = message.lines().last().unwrap_or_default().trim_start_matches("error: ");
            let is_beyond_it = reason.contains("look-around") || reason.contains("backreferences");
            let reason = match fancy_regex::Regex::new(&format!("{flags}{own}")) {
                _ if !is_beyond_it => reason.to_owned(),
                Ok(regex) => return Ok(Self::Backtracking(regex.into())),
                Err(error) => error.to_string(),
            };
            Err(format!("cannot use the regular expression {pattern}: {reason}"))
        })
    }

    #[inline]
    pub fn is_match(&self, text: &str) -> Outcome<bool> {
        match self {
            Self::Linear(regex) => Ok(regex.is_match(text)),
            Self::Backtracking(regex) => regex.is_match(text).map_err(gave_up),
        }
    }

    #[inline]
    pub fn matches<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Outcome<Range<usize>>> {
        let (mut linear, mut backtracking) = match self {
            Self::Linear(regex) => (Some(regex.find_iter(text)), None),
            Self::Backtracking(regex) => (None, Some(regex.find_iter(text))),
        };
        std::iter::from_fn(move || match &mut linear {
            Some(matches) => matches.next().map(|found| Ok(found.range())),
            None => backtracking.as_mut()?.next().map(|found| found.map(|found| found.range()).map_err(gave_up)),
        })
    }
}

/// Reads the groups of matches into one buffer, which is made anew only for another pattern.
#[derive(Default)]
pub struct Groups(Option<(String, CaptureLocations)>);

impl Groups {
    /// `whole` is a match that has been found already, so finding it again cannot fail.
    pub fn get(&mut self, regex: &Regex, text: &str, whole: Range<usize>, group: usize) -> Option<Range<usize>> {
        let regex = match regex {
            _ if group == 0 => return Some(whole),
            Regex::Linear(regex) => regex,
            Regex::Backtracking(regex) => {
                return Some(regex.captures_from_pos(text, whole.start).ok()??.get(group)?.range());
            }
        };
        self.0.take_if(|(pattern, _)| pattern != regex.as_str());
        let (_, locations) = self.0.get_or_insert_with(|| (regex.as_str().to_owned(), regex.capture_locations()));
        regex.captures_read_at(locations, text, whole.start)?;
        locations.get(group).map(|(start, end)| start..end)
    }
}
