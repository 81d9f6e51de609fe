//! One transformer of an FME workspace, as a translator reads it.

use std::cell::RefCell;
use std::collections::HashSet;
use std::fmt::Display;

use serde_json::Value;

use crate::element::Element;
use crate::gap::{Gap, Outcome};
use crate::macros::Macros;
use crate::{editor_only, values, words};

const UNUSED: &str = "<Unused>";

/// It notes which parameters have been read: one that has a value and was never read makes the node unsupported.
pub struct Node<'a> {
    pub element: &'a Element,
    pub macros: &'a Macros,
    pub version: u32,
    read: RefCell<HashSet<String>>,
}

impl<'a> Node<'a> {
    pub fn new(element: &'a Element, macros: &'a Macros, version: u32) -> Self {
        Self { element, macros, version, read: RefCell::default() }
    }

    /// Names and encoded values of those that are neither empty nor inactive. This reads none of them.
    pub fn parameters(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let all = self.element.children("XFORM_PARM").map(|own| (own.get("PARM_NAME"), own.get("PARM_VALUE")));
        all.filter(|(_, value)| !value.is_empty() && *value != UNUSED)
    }

    /// The names of the output ports, in their order.
    pub fn outputs(&self) -> Vec<String> {
        self.element.children("OUTPUT_FEAT").map(|port| words::decode(port.get("NAME"))).collect()
    }

    /// Still encoded, with its macros. Empty if it is absent or inactive.
    pub fn raw(&self, name: &str) -> &'a str {
        self.read.borrow_mut().insert(name.to_owned());
        self.parameters().find(|(own, _)| *own == name).map_or("", |(_, value)| value)
    }

    /// Still encoded, with the values of its macros: for what must be split or compared.
    pub fn resolved(&self, name: &str) -> Outcome<String> {
        self.macros.resolve(self.raw(name))
    }

    /// Decoded, with the values of its macros.
    pub fn fixed(&self, name: &str) -> Outcome<String> {
        self.resolved(name).map(|text| words::decode(&text))
    }

    /// For a setting that is the same for all features. Null if it is empty, which leaves the setting out.
    pub fn text(&self, name: &str) -> Outcome<Value> {
        match self.expression(name)? {
            Value::String(text) if text.to_lowercase().contains("@value(") || text.contains("@Evaluate(") => {
                Err(self.gap(format!("an expression in {name}")))
            }
            Value::Object(_) => Err(self.gap(format!("a conditional value in {name}"))),
            value => Ok(value),
        }
    }

    /// For a setting that takes an expression. Null if it is empty.
    pub fn expression(&self, name: &str) -> Outcome<Value> {
        match self.raw(name) {
            "" => Ok(Value::Null),
            encoded => values::expression(encoded, self.macros),
        }
    }

    /// What the value stands for. Letter case, spaces and underscores do not count, and `""` matches an absent parameter.
    pub fn choice<T: Clone>(&self, name: &str, choices: &[(&str, T)]) -> Outcome<T> {
        let plain = |text: &str| text.replace([' ', '_'], "").to_lowercase();
        let value = self.fixed(name)?;
        let found = choices.iter().find(|(spelling, _)| plain(spelling) == plain(&value));
        found.map(|(_, meaning)| meaning.clone()).ok_or_else(|| self.gap(format!("this value of {name}")).with(value))
    }

    /// No if it is absent.
    pub fn flag(&self, name: &str) -> Outcome<bool> {
        self.choice(name, &[("", false), ("no", false), ("false", false), ("yes", true), ("true", true)])
    }

    /// The parameter must be absent or have one of these values, which are those that we reproduce.
    pub fn require(&self, name: &str, values: &[&str]) -> Outcome<()> {
        self.choice(name, &Vec::from_iter(values.iter().chain(&[""]).map(|value| (*value, ()))))
    }

    /// A list of names between spaces, such as Group By.
    pub fn attributes(&self, name: &str) -> Outcome<Vec<String>> {
        let cells = words::cells(&self.resolved(name)?, ' ');
        Ok(cells.iter().filter(|cell| !cell.is_empty()).map(|cell| values::text(cell)).collect())
    }

    /// For parameters that another one's value has switched off.
    pub fn inactive(&self, names: &[&str]) {
        self.read.borrow_mut().extend(names.iter().map(|&name| name.to_owned()));
    }

    /// One whose piece begins with the type.
    pub fn gap(&self, piece: impl Display) -> Gap {
        Gap::new(format!("{}: {piece}", self.element.get("TYPE")))
    }

    /// A gap for each parameter that may change results and was not read.
    pub fn unread(&self, own_editor_only: &[&str]) -> Vec<Gap> {
        let read = self.read.borrow();
        let is_left = |(name, value): &(&str, &str)| {
            !(read.contains(*name)
                || editor_only::PARAMETERS.contains(name)
                || own_editor_only.contains(name)
                || editor_only::VALUES.contains(value))
        };
        let left = self.parameters().filter(is_left);
        left.map(|(name, value)| self.gap(format!("the parameter {name}")).with(words::decode(value))).collect()
    }
}
