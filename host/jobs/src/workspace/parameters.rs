//! Gives parameters their values, and puts those where `$(NAME)` stands.

mod declaration;

use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::Arc;

use geoferry_catalogue::did_you_mean;
use geoferry_data::{Error, Result};
use geoferry_graph::{Content, Entry, Piece, Place, Provenance, Script, Setting};

use self::declaration::Declaration;
use super::mistakes::Mistakes;
use crate::exchange::{FOLDERS, Metadata};

const OWN_FOLDER: &str = "FME_MF_DIR";
const METADATA: &str = "job.";
/// Parameters that each use the one before twice would otherwise fill the memory.
const LONGEST_TEXT: usize = 16 << 20;

/// What a workspace is told from outside.
#[derive(Clone, Default)]
pub(crate) struct Outside {
    pub given: Vec<(String, String)>,
    /// What the scripts of parameters have returned so far.
    pub scripted: Vec<(String, String)>,
    pub metadata: Option<Metadata>,
    /// Parameters may stay without a value.
    pub is_checking: bool,
    /// A given name that is no parameter is no error, as when another workspace runs this one.
    pub passes_over_unknown: bool,
}

#[derive(Clone)]
pub(super) struct Parameters {
    /// Later ones hide earlier ones.
    values: Vec<(String, Setting)>,
    outside: Arc<Outside>,
    home: Arc<Home>,
    /// The values of those that are declared to be secret.
    pub secrets: Vec<String>,
    /// Given names that are no parameters.
    pub passed_over: Vec<String>,
    /// Those whose script has yet to run, in their order.
    pub waiting: Vec<(String, Script)>,
}

/// Where a workspace is.
#[derive(Clone)]
pub(super) struct Home {
    pub file: PathBuf,
    /// In FME's files, `FME_MF_DIR` is the workspace's folder within linked transformers too.
    pub is_imported: bool,
}

fn text_from(provenance: Provenance, text: &str, place: &Place) -> Setting {
    Setting { content: Content::Text(vec![Piece { text: text.to_owned(), provenance }]), place: place.clone() }
}

fn unknown(place: &Place) -> Setting {
    Setting { content: Content::Unknown, place: place.clone() }
}

impl Outside {
    fn given(&self, name: &str) -> Option<&str> {
        self.given.iter().rfind(|(own, _)| own == name).map(|(_, value)| value.as_str())
    }

    fn value(&self, name: &str, place: &Place) -> Result<Option<Setting>> {
        let Some(key) = name.strip_prefix(METADATA) else {
            return Ok(self.given(name).map(|text| text_from(Provenance::Given, text, place)));
        };
        let in_file = self.metadata.as_ref().map(|metadata| metadata.value(key)).transpose()?.flatten();
        Ok(self.given(name).or(in_file).map(|text| text_from(Provenance::Data, text, place)))
    }
}

impl Parameters {
    /// Fails if the command line does not suit the declarations.
    pub fn of_workspace(
        declared: Option<&Setting>,
        outside: Outside,
        home: Home,
        mistakes: &mut Mistakes,
    ) -> Result<Self> {
        let mut parameters = Self {
            values: Vec::new(),
            outside: Arc::new(outside),
            home: Arc::new(home),
            secrets: Vec::new(),
            passed_over: Vec::new(),
            waiting: Vec::new(),
        };
        let entries = mistakes.table(declared);
        let names = || entries.iter().map(|entry| entry.key.as_str());
        let is_known = |name: &str| names().chain(FOLDERS).any(|own| own == name) || name.starts_with(METADATA);
        let given = parameters.outside.given.iter().map(|(name, _)| name);
        parameters.passed_over = given.filter(|name| !is_known(name)).cloned().collect();
        if let Some(name) = parameters.passed_over.first().filter(|_| !parameters.outside.passes_over_unknown) {
            let (hint, all) = (did_you_mean(name, names()), geoferry_engine::listed(&Vec::from_iter(names())));
            return Err(Error::usage(format!(
                "--{name} is neither an option nor a parameter{hint}; the parameters are: {all}"
            )));
        }
        let mut lacking = Vec::new();
        for entry in entries {
            let declaration = Declaration::of(&parameters.expanded(&entry.value, mistakes), mistakes);
            let value = match parameters.outside.value(&entry.key, &entry.place)? {
                Some(given) => {
                    Some(declaration.typed(given).map_err(|cause| Error::usage(format!("--{}: {cause}", entry.key)))?)
                }
                None => match &declaration.script {
                    Some(script) => Some(parameters.value_of_script(entry, script, &declaration)?),
                    None => declaration.default.clone(),
                },
            };
            let secret = value.as_ref().filter(|_| declaration.is_secret).and_then(|value| value.read::<String>().ok());
            parameters.secrets.extend(secret.filter(|secret| !secret.is_empty()));
            if value.is_none() && !parameters.outside.is_checking {
                let help = declaration.help.map(|help| format!(" ({help})")).unwrap_or_default();
                lacking.push(format!("--{} VALUE{help}", entry.key));
            }
            parameters.values.push((entry.key.clone(), value.unwrap_or_else(|| unknown(&entry.place))));
        }
        if lacking.is_empty() {
            Ok(parameters)
        } else {
            Err(Error::usage(format!("the job needs {}", lacking.join(", "))))
        }
    }

    /// It is unknown until the script has run.
    fn value_of_script(&mut self, entry: &Entry, script: &Script, declaration: &Declaration) -> Result<Setting> {
        let Some((_, text)) = self.outside.scripted.iter().find(|(name, _)| *name == entry.key) else {
            self.waiting.push((entry.key.clone(), script.clone()));
            return Ok(unknown(&entry.place));
        };
        let value = text_from(Provenance::Scripted, text, &entry.place);
        declaration.typed(value).map_err(|cause| entry.place.error(format!("the script of {}: {cause}", entry.key)))
    }

    /// The workspace's own again, now that a script has given its value.
    pub fn with_scripted(&self, name: &str, value: String, declared: Option<&Setting>) -> Result<Self> {
        let mut outside = self.outside();
        outside.scripted.push((name.to_owned(), value));
        Self::of_workspace(declared, outside, Home::clone(&self.home), &mut Mistakes::default())
    }

    pub fn outside(&self) -> Outside {
        Outside::clone(&self.outside)
    }

    /// All that have a value, as text. The items of a list have commas between them, as on the command line.
    pub fn macros(&self) -> Vec<(String, String)> {
        let place = Place { file: self.home.file.as_path().into(), line: 1, character: 1 };
        let predefined = geoferry_fmw::predefined::values(&self.home.file);
        let others = predefined.iter().chain(&self.outside.given).map(|(name, _)| name.as_str());
        let names = self.values.iter().map(|(name, _)| name.as_str()).chain(others).chain([OWN_FOLDER]);
        let with_text = |name: &str| {
            let items: Vec<String> = self.value(name, &place).ok()?.read().ok()?;
            Some((name.to_owned(), items.join(",")))
        };
        names.filter_map(with_text).collect()
    }

    /// Without the workspace's own, as a linked transformer sees them.
    pub fn only_from_outside(&self) -> Self {
        Self { values: Vec::new(), ..self.clone() }
    }

    /// With those of a custom transformer. Without an `instance`, one that has no default has no value.
    pub fn with(mut self, declared: &[Entry], instance: Option<&Setting>, mistakes: &mut Mistakes) -> Self {
        for entry in declared {
            let declaration = Declaration::of(&self.expanded(&entry.value, mistakes), mistakes);
            let scripted = entry.value.get("script");
            mistakes
                .extend(scripted.map(|own| own.place.error("only the workspace's own parameters can have a script")));
            let set = instance.and_then(|instance| instance.get(&entry.key));
            mistakes.extend(set.and_then(|value| Some(value.place.error(declaration.check_choice(value).err()?))));
            let value = set.cloned().or(declaration.default).unwrap_or_else(|| {
                mistakes
                    .extend(instance.map(|own| own.place.error(format!("the setting \"{}\" is missing", entry.key))));
                unknown(&entry.place)
            });
            self.values.push((entry.key.clone(), value));
        }
        self
    }

    /// What cannot be worked out is unknown.
    pub fn expanded(&self, setting: &Setting, mistakes: &mut Mistakes) -> Setting {
        let place = &setting.place;
        let content = match &setting.content {
            Content::Text(pieces) => {
                let text = String::from_iter(pieces.iter().map(|piece| &*piece.text));
                return mistakes.keep(self.text(&text, place)).unwrap_or_else(|| unknown(place));
            }
            Content::List(items) => Content::List(items.iter().map(|item| self.expanded(item, mistakes)).collect()),
            Content::Table(entries) => {
                let entries = Vec::from_iter(entries.iter().map(|entry| {
                    let key = mistakes.keep(self.text(&entry.key, &entry.place));
                    let value = self.expanded(&entry.value, mistakes);
                    Some(Entry { key: mistakes.read(key.as_ref())?, place: entry.place.clone(), value })
                }));
                Option::from_iter(entries).map_or(Content::Unknown, Content::Table)
            }
            other => other.clone(),
        };
        Setting { content, place: place.clone() }
    }

    fn text(&self, text: &str, place: &Place) -> Result<Setting> {
        let written = |text: &str| Piece { text: text.to_owned(), provenance: Provenance::Written };
        let (mut pieces, mut rest, mut is_known) = (Vec::new(), text, true);
        while let Some((before, after)) = rest.split_once("$(") {
            pieces.push(written(before));
            if before.ends_with('$') {
                pieces.push(written("("));
                rest = after;
                continue;
            }
            let unclosed = || place.error("a $( is not closed; for a $( that is only text, write $$(");
            let name;
            (name, rest) = after.split_once(')').ok_or_else(unclosed)?;
            let value = self.value(name, place)?;
            if name == OWN_FOLDER || FOLDERS.contains(&name) && self.outside.metadata.is_some() {
                // Its value ends in a separator.
                rest = rest.strip_prefix('/').unwrap_or(rest);
            }
            // As data, a number cannot join a minus sign before it into a comment.
            let number = |text: String| Piece { text, provenance: Provenance::Data };
            match value.content {
                _ if text.len() == name.len() + "$()".len() => return Ok(value),
                Content::Text(own) => pieces.extend(own),
                Content::Boolean(truth) => pieces.push(written(&truth.to_string())),
                Content::Integer(integer) => pieces.push(number(integer.to_string())),
                Content::Real(real) => pieces.push(number(real.to_string())),
                Content::Unknown => is_known = false,
                Content::List(_) | Content::Table(_) => {
                    return Err(place.error(format!("$({name}) is a list or a table, so it must stand alone")));
                }
            }
            if pieces.iter().map(|piece| piece.text.len() + 1).sum::<usize>() > LONGEST_TEXT {
                return Err(place.error("with its parameters this text is too long"));
            }
        }
        pieces.push(written(rest));
        pieces.retain(|piece| !piece.text.is_empty() || piece.provenance != Provenance::Written);
        Ok(if is_known { Setting { content: Content::Text(pieces), place: place.clone() } } else { unknown(place) })
    }

    fn value(&self, name: &str, place: &Place) -> Result<Setting> {
        if let Some((_, value)) = self.values.iter().rfind(|(own, _)| own == name) {
            return Ok(value.clone());
        }
        if name == OWN_FOLDER {
            let file = if self.home.is_imported { self.home.file.as_path() } else { &place.file };
            let file = std::path::absolute(file).map_err(Error::io)?;
            let folder = file.parent().unwrap_or(Path::new("")).display().to_string();
            let folder = format!("{}{MAIN_SEPARATOR}", folder.trim_end_matches(MAIN_SEPARATOR));
            return Ok(text_from(Provenance::Given, &folder, place));
        }
        if let Some((_, text)) = geoferry_fmw::predefined::values(&self.home.file).iter().find(|(own, _)| own == name) {
            return Ok(text_from(Provenance::Given, text, place));
        }
        if !FOLDERS.contains(&name) && !name.starts_with(METADATA) {
            let known = self.values.iter().map(|(own, _)| own.as_str()).chain(FOLDERS).chain([OWN_FOLDER]);
            let hint = did_you_mean(name, known);
            return Err(place.error(format!("there is no parameter {name}{hint}; declare it under [parameters]")));
        }
        let value = self.outside.value(name, place).map_err(|error| place.error(error))?;
        value.or_else(|| self.outside.is_checking.then(|| unknown(place))).ok_or_else(|| {
            place.error(match self.outside.metadata.as_ref().zip(name.strip_prefix(METADATA)) {
                Some((metadata, key)) => metadata.lacks(key),
                None => format!("$({name}) has no value; give one with --{name} VALUE"),
            })
        })
    }
}
