//! The readers and writers that a mapping file declares, and the directives of each.

use std::sync::Arc;

use geoferry_catalogue::{Catalogue, Direction, Format};
use geoferry_data::{Error, Result};
use geoferry_engine::RequestedCrs;
use geoferry_formats::spellings;

use super::directives::Directives;
use super::text::Line;
use crate::values;

/// The type of a reader that goes by each file's extension.
pub(super) const GENERIC: &str = "GENERIC";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Reader,
    Writer,
}

impl Role {
    fn word(self) -> &'static str {
        if self == Self::Reader { "READER" } else { "WRITER" }
    }

    fn direction(self) -> Direction {
        if self == Self::Reader { Direction::Read } else { Direction::Write }
    }
}

/// A reader or a writer.
pub(super) struct Party<'a> {
    pub directives: &'a Directives,
    role: Role,
    pub type_line: &'a Line,
    /// `None` for a generic reader.
    pub format: Option<Arc<Format>>,
    pub keyword: String,
    pub member: Option<Member>,
}

/// A party's place in a multi-reader or multi-writer.
pub(super) struct Member {
    /// The keyword of the whole.
    pub of: String,
    pub id: String,
}

impl<'a> Party<'a> {
    pub fn all(directives: &'a Directives, catalogue: &Catalogue, role: Role) -> Result<Vec<Self>> {
        let word = role.word();
        let absent = || Error::data(format!("there is no {word}_TYPE line")).in_file(&directives.file);
        let type_line = directives.last(&[format!("{word}_TYPE")]).ok_or_else(absent)?;
        let keyword = directives.last(&[format!("{word}_KEYWORD")]).unwrap_or(type_line).text();
        let multi = format!("MULTI_{word}");
        if !type_line.text().eq_ignore_ascii_case(&multi) {
            return Ok(vec![Self::new(directives, catalogue, role, type_line, keyword, None)?]);
        }
        let starts = [&keyword, &multi].map(|prefix| format!("{}_TYPE{{", prefix.to_ascii_uppercase()));
        let mut parties: Vec<Self> = Vec::new();
        for line in directives.matching(|own| own.ends_with('}') && starts.iter().any(|start| own.starts_with(start))) {
            let id = line.directive().trim_end_matches('}').rsplit('{').next().unwrap_or_default().to_owned();
            if parties.iter().any(|party| party.id() == id) {
                return Err(line.failed("an earlier line has the same id"));
            }
            let own = directives.last(&[&keyword, &multi].map(|prefix| format!("{prefix}_KEYWORD{{{id}}}")));
            let member = Some(Member { of: keyword.clone(), id });
            parties.push(Self::new(directives, catalogue, role, line, own.unwrap_or(line).text(), member)?);
        }
        parties.sort_by_key(|party| party.id().parse::<u64>().unwrap_or(u64::MAX));
        if parties.is_empty() {
            Err(type_line.failed(format!("there is no {multi}_TYPE{{0}} line")))
        } else {
            Ok(parties)
        }
    }

    fn new(
        directives: &'a Directives,
        catalogue: &Catalogue,
        role: Role,
        type_line: &'a Line,
        keyword: String,
        member: Option<Member>,
    ) -> Result<Self> {
        let name = type_line.text();
        let format = match catalogue.by_name(&name) {
            Err(_) if role == Role::Reader && name.eq_ignore_ascii_case(GENERIC) => None,
            Err(error) => return Err(type_line.failed(error)),
            Ok(format) if format.supports(role.direction()) => Some(format),
            Ok(format) => {
                return Err(type_line.failed(format!("{} has no {}", format.name, role.word().to_lowercase())));
            }
        };
        Ok(Self { directives, role, type_line, format, keyword, member })
    }

    /// Empty unless it is one of several.
    pub fn id(&self) -> &str {
        self.member.as_ref().map_or("", |member| &member.id)
    }

    pub fn prefixes(&self) -> [&str; 2] {
        [&self.keyword, self.format.as_ref().map_or(GENERIC, |format| &format.name)]
    }

    /// The lines of a directive of the host's. A setting of that name, if the format has one, is the plugin's instead.
    pub fn lines(&self, suffix: &str) -> Vec<&'a Line> {
        let mut declared = self.format.iter().flat_map(|format| format.metafile.settings(self.role.direction()));
        if suffix != "DATASET" && declared.any(|setting| setting.name.eq_ignore_ascii_case(suffix)) {
            return Vec::new();
        }
        let mut names = Vec::new();
        if let Some(Member { of, id }) = &self.member {
            names.extend([format!("{of}_{suffix}{{{id}}}"), format!("MULTI_{}_{suffix}{{{id}}}", self.role.word())]);
            names.extend((id == "*").then(|| format!("{of}_{suffix}")));
        }
        names.extend(spellings(self.prefixes(), suffix));
        // A member's own two ways to say one thing should not disagree.
        let own = [names.first(), names.get(names.len() - 3)].map(|name| self.directives.all(name.as_slice()).pop());
        if let [Some(winner), Some(loser)] = own {
            self.directives.last_of(vec![loser, winner]);
        }
        self.directives.all(&names)
    }

    /// The last line of a directive, unless its value is empty.
    pub fn line(&self, suffix: &str) -> Option<&'a Line> {
        self.directives.last_of(self.lines(suffix)).filter(|line| !line.text().trim().is_empty())
    }

    /// The words of all the lines of a directive, less the empty ones; `None` if there is no line.
    pub fn list(&self, suffix: &str) -> Option<Vec<String>> {
        let lines = Some(self.lines(suffix)).filter(|lines| !lines.is_empty())?;
        Some(lines.iter().flat_map(|line| line.values()).filter(|word| !word.is_empty()).cloned().collect())
    }

    pub fn datasets(&self) -> Result<Vec<String>> {
        let absent = || self.type_line.failed(format!("there is no {}_DATASET line with a value", self.keyword));
        let names = self.list("DATASET").filter(|datasets| !datasets.is_empty()).ok_or_else(absent)?;
        names.iter().map(|name| Ok(self.directives.paths.locate(name)?.display().to_string())).collect()
    }

    pub fn crs(&self) -> Result<Option<RequestedCrs>> {
        self.line("COORDINATE_SYSTEM").map(|line| named_crs(line, &line.text())).transpose()
    }

    /// The checked settings, with the defaults. `preset` ones apply where the file says nothing.
    pub fn settings(&self, format: &Format, preset: &[(&str, &str)]) -> Result<Vec<(String, String)>> {
        if format.metafile.file.is_none() {
            return Ok(self.undeclared_settings());
        }
        let (direction, mut given) = (self.role.direction(), Vec::new());
        for setting in format.metafile.settings(direction) {
            given.extend(
                preset.iter().filter(|(name, _)| *name == setting.name).map(|pair| (pair.0.into(), pair.1.into())),
            );
            // An empty value, as from a macro that has none, leaves the default.
            let line = self.directives.last(&spellings([&self.keyword, &format.name], &setting.name));
            if let Some(line) = line.filter(|line| !line.text().is_empty()) {
                let pair = (setting.name.clone(), line.text());
                format.resolve_settings(direction, std::slice::from_ref(&pair)).map_err(|error| line.error(error))?;
                given.push(pair);
            }
        }
        format.resolve_settings(direction, &given).map_err(Error::data)
    }

    /// Without a metafile, every other line under the keyword is a setting.
    fn undeclared_settings(&self) -> Vec<(String, String)> {
        let start = format!("{}_", self.keyword.to_ascii_uppercase());
        let unused = Vec::from_iter(self.directives.unused().map(|line| line.directive().to_ascii_uppercase()));
        let own = self.directives.matching(|own| own.starts_with(&start) && unused.iter().any(|name| name == own));
        own.into_iter().rev().map(|line| (line.directive()[start.len()..].to_owned(), line.text())).collect()
    }
}

pub(super) fn named_crs(line: &Line, name: &str) -> Result<RequestedCrs> {
    values::crs(if name.eq_ignore_ascii_case("LL84") { "EPSG:4326" } else { name }).map_err(|error| line.failed(error))
}

/// A reader and a writer under one keyword would share their dataset.
pub(super) fn check_distinct(readers: &[Party<'_>], writers: &[Party<'_>]) -> Result<()> {
    let is_taken =
        |writer: &&Party<'_>| readers.iter().any(|reader| reader.keyword.eq_ignore_ascii_case(&writer.keyword));
    writers.iter().find(is_taken).map_or(Ok(()), |writer| {
        let remedy = "tell them apart with READER_KEYWORD and WRITER_KEYWORD";
        Err(writer.type_line.failed(format!("a reader has the keyword {} too; {remedy}", writer.keyword)))
    })
}
