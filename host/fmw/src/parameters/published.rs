//! Gives a workspace's parameters their values, and declares them in ours.

mod scripted;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;

use geoferry_graph::{Entry, Place};
use serde_json::json;

use super::{LISTS, Parameter, declared};
use crate::element::Element;
use crate::gap::{Finding, Gap};
use crate::import::{Purpose, Request};
use crate::macros::{references, replaced, without_a_value};
use crate::scope::{Binding, Scope, entry, is_expression, plain_setting};
use crate::{predefined, scripts, values, words};

const MOST_LEVELS: usize = 100;

pub(crate) struct Published {
    pub scope: Scope,
    /// The command line's values, with what a choice stores in place of what it shows.
    pub given: Vec<(String, String)>,
    /// Those in use that have no value of their own. It is complete after [`Published::declarations`].
    pub needed: Vec<String>,
    /// What the scripts of parameters have returned so far.
    scripted: Vec<(String, String)>,
    /// Each after those that its default uses.
    settled: Vec<Settled>,
    place: Place,
    is_checking: bool,
}

struct Settled {
    parameter: Parameter,
    /// Encoded. Without it, the command line must give a value.
    default: Option<String>,
    /// The value is the command line's, so the default's macros do not matter.
    is_given: bool,
}

impl Published {
    /// While checking, a parameter that lacks a value gets one, so that no node goes unchecked.
    pub fn of(root: &Element, file: &Path, &Request { given, scripted, purpose, .. }: &Request<'_>) -> Self {
        let (scope, needed, settled) = Default::default();
        let (place, is_checking) = (root.place.clone(), purpose == Purpose::Check);
        let mut published =
            Self { scope, given: given.to_vec(), needed, scripted: scripted.to_vec(), settled, place, is_checking };
        for (name, value) in predefined::values(file) {
            published.scope.define(&name, Binding::Text(words::encode(&value)));
        }
        let parameters = declared(root);
        let names = Vec::from_iter(parameters.iter().map(|own| own.name.clone()));
        let mut waiting = HashMap::from_iter(names.iter().cloned().zip(parameters));
        for (name, _) in given {
            waiting.entry(name.clone()).or_insert_with(|| Parameter::undeclared(name, &root.place));
        }
        for name in names.iter().chain(given.iter().map(|(name, _)| name)) {
            if let Some(parameter) = waiting.remove(name) {
                published.settle(parameter, &mut waiting, &mut Vec::new());
            }
        }
        published
    }

    /// `within` are those whose defaults lead here.
    fn settle(&mut self, parameter: Parameter, waiting: &mut HashMap<String, Parameter>, within: &mut Vec<String>) {
        let name = parameter.name.clone();
        within.push(name.clone());
        let used = [references(&parameter.default), scripted::earlier_scripts(&parameter, waiting)].concat();
        // FME Flow's parameters have themselves as their default.
        let is_circular = within.len() > MOST_LEVELS || used.iter().any(|other| within.contains(other));
        for other in used.iter().filter(|_| !is_circular && (parameter.is_python() || parameter.script().is_none())) {
            let is_open = !self.scope.defines(other) && matches!(self.scope.binding(other), Binding::Opaque(_));
            let undeclared = || is_open.then(|| Parameter::undeclared(other, &parameter.place));
            if let Some(other) = waiting.remove(other).or_else(undeclared) {
                self.settle(other, waiting, within);
            }
        }
        within.pop();
        if parameter.is_python() {
            if self.given.iter().all(|(own, _)| *own != name) {
                return self.settle_script(parameter);
            }
            // The value takes the place of the script.
            return self.settle(
                Parameter { kind: "TEXT".into(), default: String::new(), ..parameter },
                waiting,
                within,
            );
        }

        // Only FME can decrypt a password, so it is a value that the run must be given, like one without a default.
        let is_hidden = self.is_checking && parameter.default.starts_with("fme_decrypt");
        let is_lacking = is_circular || is_hidden || parameter.default.is_empty() && !parameter.is_optional;
        let stand_in = || self.is_checking.then(|| words::encode(&parameter.stand_in()));
        let default = if is_lacking { stand_in() } else { Some(parameter.default.clone()) };
        let given = self.take_given(&parameter);
        self.needed.extend((is_lacking && given.is_none()).then(|| name.clone()));
        let binding = match (parameter.script(), &given, &default) {
            (Some(gap), ..) => Binding::Refused(gap),
            (None, Some(text), _) if is_expression(text) || text.contains("$(") => Binding::Opaque(
                Gap::new("a function or a macro in a value from the command line, where the translation needs it")
                    .with(&name),
            ),
            (None, Some(text), _) => Binding::Text(text_of_given(&parameter, text)),
            (None, None, Some(default)) if default.starts_with("fme_decrypt") => {
                Binding::Refused(Gap::new("an encrypted password").with(format!("give it with --{name} VALUE")))
            }
            (None, None, Some(default)) => self.scope.evaluate(default),
            (None, None, None) => Binding::Opaque(without_a_value(&name)),
        };
        self.scope.define(&name, binding);
        self.settled.push(Settled { parameter, default, is_given: given.is_some() });
    }

    fn take_given(&mut self, parameter: &Parameter) -> Option<String> {
        let (_, text) = self.given.iter_mut().rfind(|(name, _)| *name == parameter.name)?;
        let choices = parameter.choices();
        let as_stored = choices.iter().find(|(_, stored)| stored == text);
        if let Some((_, stored)) = as_stored.or_else(|| choices.iter().find(|(shown, _)| shown == text)) {
            text.clone_from(stored);
        }
        Some(text.clone())
    }

    /// A scripted parameter runs whether or not it is used.
    pub fn gaps(&self) -> impl Iterator<Item = Finding> {
        let parameters = self.settled.iter().map(|own| &own.parameter);
        let gap = |own: &Parameter| match own.is_python() {
            true => scripts::source(&own.default).err(),
            false => own.script().map(|gap| gap.with("")),
        };
        parameters.filter_map(move |own| Some(Finding::new(&own.name, &own.place, gap(own)?)))
    }

    /// The entries of `[parameters]`, once all nodes have been translated.
    pub fn declarations(&mut self) -> Vec<Entry> {
        let pinned = self.with_those_in_defaults(self.scope.macros.pinned.take());
        let used = self.with_those_in_defaults(self.scope.used.take().union(&pinned).cloned().collect());
        for name in &used {
            if !self.scope.defines(name) && matches!(self.scope.binding(name), Binding::Opaque(_)) {
                self.settle(Parameter::undeclared(name, &self.place), &mut HashMap::new(), &mut Vec::new());
            }
        }
        self.needed.retain(|name| used.contains(name));
        let (mut entries, mut left_out) = (Vec::new(), HashSet::new());
        for settled in &self.settled {
            let Settled { parameter: Parameter { name, kind, place, .. }, default, is_given } = settled;
            if settled.parameter.is_python() {
                let script = text_of_default(&settled.parameter.default);
                entries.push(entry(name, plain_setting(&json!({ "script": script }), place)));
                continue;
            }
            let (binding, is_used) = (self.scope.binding(name), used.contains(name));
            let is_sound = |default: &&String| {
                references(default).iter().all(|other| !left_out.contains(other) && self.scope.defines(other))
                    && !is_expression(default)
                    && !default.starts_with("fme_decrypt")
            };
            let is_plain = matches!(binding, Binding::Text(_) | Binding::Opaque(_));
            if !is_plain || kind.is_empty() && !is_used {
                left_out.insert(name.clone());
                // Only a name that the workspace does not know is the command line's mistake.
                self.given.retain(|(own, _)| own != name || kind.is_empty());
                continue;
            }
            let default = default.as_ref().filter(is_sound).map(|default| text_of_default(default));
            let fixed = match (&binding, self.given.iter().rfind(|(own, _)| own == name)) {
                (Binding::Text(_), Some((_, text))) if *is_given => Some(text.clone()),
                (Binding::Text(_), _) => default.clone(),
                _ => None,
            };
            let fixed = fixed.filter(|_| pinned.contains(name));
            let declaration = json!({
                "default": fixed.clone().or(default).or_else(|| (!is_used).then(String::new)),
                "help": settled.parameter.prompt(),
                "choices": fixed.map(|only| [only]),
                "secret": kind.starts_with("PASSWORD").then_some(true),
            });
            entries.push(entry(name, plain_setting(&declaration, place)));
        }
        entries
    }

    fn with_those_in_defaults(&self, mut names: BTreeSet<String>) -> BTreeSet<String> {
        for Settled { parameter, default, is_given } in self.settled.iter().rev() {
            if names.contains(&parameter.name) && !is_given {
                names.extend(default.iter().flat_map(|default| references(default)));
            }
        }
        names
    }
}

fn text_of_given(parameter: &Parameter, text: &str) -> String {
    if parameter.is_any_of(LISTS) { text.to_owned() } else { words::encode(text) }
}

fn text_of_default(encoded: &str) -> String {
    values::text(&replaced(encoded, &mut |_| Ok(None)).unwrap_or_default())
}
