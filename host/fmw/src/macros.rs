//! The values of `$(NAME)` in one document or one instance of a custom transformer.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};

use crate::gap::{Gap, Outcome};

/// It stays a reference, so that an imported workspace can be moved.
pub(crate) const OWN_FOLDER: &str = "FME_MF_DIR";
const MOST_LEVELS: usize = 16;
/// Macros that each use the one before twice would otherwise fill the memory.
const LONGEST_TEXT: usize = 16 << 20;

#[derive(Clone, Default)]
pub struct Macros {
    /// Encoded as they would be in a parameter.
    pub values: HashMap<String, String>,
    /// Those whose value decided how something was translated, so that an imported workspace cannot vary them.
    pub pinned: RefCell<BTreeSet<String>>,
    /// Why some have no value.
    pub refused: HashMap<String, Gap>,
}

impl Macros {
    /// Puts in the present values, except that of `FME_MF_DIR`. The text stays encoded.
    pub fn resolve(&self, text: &str) -> Outcome<String> {
        self.resolve_at(text, 0)
    }

    fn resolve_at(&self, text: &str, level: usize) -> Outcome<String> {
        replaced(text, &mut |name| {
            if name == OWN_FOLDER {
                return Ok(None);
            }
            self.pinned.borrow_mut().insert(name.to_owned());
            match self.values.get(name) {
                Some(_) if level == MOST_LEVELS => Err(Gap::new("a macro that refers to itself").with(name)),
                Some(value) => self.resolve_at(value, level + 1).map(Some),
                None => Err(self.refused.get(name).cloned().unwrap_or_else(|| without_a_value(name))),
            }
        })
    }
}

pub(crate) fn without_a_value(name: &str) -> Gap {
    Gap::new("a macro without a value, where the translation needs one").with(name)
}

/// Replaces each `$(NAME)`, inner ones first. One for which `value_of` gives nothing stays, under its plain name.
pub(crate) fn replaced(text: &str, value_of: &mut dyn FnMut(&str) -> Outcome<Option<String>>) -> Outcome<String> {
    if !text.contains("$(") {
        return Ok(text.to_owned());
    }
    let (mut whole, mut open) = (String::new(), Vec::new());
    for part in text.split_inclusive(['(', ')']) {
        whole.push_str(part);
        if part.ends_with("$(") && !part.ends_with("$$(") {
            open.push(whole.len() - "$(".len());
        } else if let Some(start) = open.pop_if(|_| part.ends_with(')')) {
            let reference = whole.split_off(start);
            let name = plain_name(&reference["$(".len()..reference.len() - 1]);
            whole.push_str(&value_of(name)?.unwrap_or_else(|| format!("$({name})")));
            if whole.len() > LONGEST_TEXT.max(text.len()) {
                return Err(Gap::new("a text that its macros make too long"));
            }
        }
    }
    Ok(whole)
}

/// The names that a text refers to.
pub(crate) fn references(text: &str) -> Vec<String> {
    let mut names = Vec::new();
    let _ = replaced(text, &mut |name| {
        names.push(name.to_owned());
        Ok(Some(String::new()))
    });
    names
}

/// FME has several names for one value, which differ in how it is escaped.
fn plain_name(name: &str) -> &str {
    let name = name.strip_suffix("$encode").unwrap_or(name);
    let name = name.strip_suffix("_ENCODED").filter(|_| name.starts_with("FME_")).unwrap_or(name);
    match name.strip_prefix(OWN_FOLDER) {
        Some("_USERTYPED" | "_DOS" | "_MASTER" | "_MASTER_USERTYPED") => OWN_FOLDER,
        _ => name,
    }
}
