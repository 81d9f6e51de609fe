//! The parameters that are scripts, and those that scripts read.

use std::collections::HashMap;

use geoferry_graph::Entry;

use super::{Published, Settled, text_of_default};
use crate::gap::{Finding, Gap};
use crate::macros::references;
use crate::parameters::Parameter;
use crate::scope::{Binding, is_expression};
use crate::{scripts, words};

/// Scripts run in the order of the file, also where a default needs a later one first.
pub(super) fn earlier_scripts(parameter: &Parameter, waiting: &HashMap<String, Parameter>) -> Vec<String> {
    let is_earlier = |own: &&Parameter| own.is_python() && own.place.line < parameter.place.line;
    let mut earlier = Vec::from_iter(waiting.values().filter(|_| parameter.is_python()).filter(is_earlier));
    earlier.sort_by_key(|own| own.place.line);
    earlier.into_iter().map(|own| own.name.clone()).collect()
}

impl Published {
    pub(super) fn settle_script(&mut self, parameter: Parameter) {
        let name = &parameter.name;
        let binding = match self.scripted.iter().find(|(own, _)| own == name) {
            Some((_, text)) if !is_expression(text) && !text.contains("$(") => Binding::Text(words::encode(text)),
            Some(_) => Binding::Opaque(
                Gap::new("a function or a macro in the value of a script, where the translation needs it").with(name),
            ),
            None => Binding::Opaque(Gap::new(scripts::AWAITED).with(format!("give it with --{name} VALUE"))),
        };
        self.scope.define(name, binding);
        self.scope.used.borrow_mut().extend(references(&parameter.default));
        self.settled.push(Settled { parameter, default: None, is_given: false });
    }

    /// A parameter that a script looks up in `fme.macroValues` is in use. `entries` are all of our workspace so far.
    pub fn note_those_that_scripts_read<'a>(&self, entries: impl Iterator<Item = &'a Entry>) -> Vec<Finding> {
        let parameters = || self.settled.iter().map(|own| &own.parameter);
        let own = Vec::from_iter(parameters().filter(|own| own.is_python()).map(|own| text_of_default(&own.default)));
        let mut texts = Vec::from_iter(own.iter().map(String::as_str));
        for entry in entries {
            texts.extend(scripts::texts_in(&entry.value));
        }
        texts.retain(|text| scripts::reads_macros(text));
        let mut gaps = Vec::new();
        for Parameter { name, place, .. } in parameters() {
            let spellings = ['"', '\''].map(|quote| format!("{quote}{name}{quote}"));
            match self.scope.binding(name) {
                _ if !texts.iter().any(|text| spellings.iter().any(|quoted| text.contains(quoted))) => {}
                Binding::Text(_) | Binding::Opaque(_) => self.scope.used.borrow_mut().extend([name.clone()]),
                Binding::Refused(gap) => gaps.push(Finding::new(name, place, gap)),
                Binding::Expression(_) => {
                    gaps.push(Finding::new(name, place, Gap::new("a function in a parameter that a script reads")));
                }
            }
        }
        gaps
    }
}
