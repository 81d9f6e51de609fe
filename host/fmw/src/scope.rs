//! What the macros mean in a workspace, or in one instance of a custom transformer.
//!
//! A macro whose value is plain text stays a parameter of our workspace. Any other is put in before translating.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use geoferry_graph::{Content, Entry, Place, Setting};
use regex::Regex;
use serde_json::Value;

use crate::element::Element;
use crate::gap::{Gap, Outcome};
use crate::macros::{Macros, OWN_FOLDER, replaced, without_a_value};
use crate::values;

pub(crate) const CONDITIONAL: &str = "FME_CONDITIONAL:";

static CALL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(@|<at>)[0-9A-Za-z_]+(\(|<openparen>)").expect("a valid pattern"));

pub(crate) fn is_expression(encoded: &str) -> bool {
    encoded.starts_with(CONDITIONAL) || CALL.is_match(encoded)
}

#[derive(Clone, PartialEq)]
pub(crate) enum Binding {
    /// Encoded, with the values of the macros in it.
    Text(String),
    /// The same, for a value that differs between features.
    Expression(String),
    /// A run can use it, but a translation cannot depend on it.
    Opaque(Gap),
    Refused(Gap),
}

impl Binding {
    /// Whether nodes that only pass the two on are translated alike.
    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Text(one), Self::Text(other)) => one.is_empty() == other.is_empty(),
            (Self::Opaque(_), Self::Opaque(_)) | (Self::Expression(_), Self::Expression(_)) => true,
            _ => self == other,
        }
    }
}

#[derive(Default)]
pub(crate) struct Scope {
    pub macros: Macros,
    bindings: HashMap<String, Binding>,
    /// Those that the translated settings refer to.
    pub used: RefCell<BTreeSet<String>>,
}

impl Scope {
    /// With the same values, of which none has been used.
    pub fn inner(&self) -> Self {
        let macros = Macros { pinned: RefCell::default(), ..self.macros.clone() };
        Self { macros, bindings: self.bindings.clone(), used: RefCell::default() }
    }

    pub fn define(&mut self, name: &str, binding: Binding) {
        self.macros.values.remove(name);
        match &binding {
            Binding::Text(value) | Binding::Expression(value) => {
                drop(self.macros.values.insert(name.into(), value.clone()))
            }
            Binding::Opaque(gap) | Binding::Refused(gap) => drop(self.macros.refused.insert(name.into(), gap.clone())),
        }
        self.bindings.insert(name.to_owned(), binding);
    }

    pub fn defines(&self, name: &str) -> bool {
        name == OWN_FOLDER || self.bindings.contains_key(name)
    }

    /// One that nothing defines is for the command line to give, unless it tells of an installation of FME.
    pub fn binding(&self, name: &str) -> Binding {
        match self.bindings.get(name) {
            Some(binding) => binding.clone(),
            None if name == OWN_FOLDER => Binding::Text(format!("$({OWN_FOLDER})")),
            None if name.starts_with("FME_") && !name.starts_with("FME_SHAREDRESOURCE_") => {
                Binding::Refused(Gap::new(format!("the macro {name}")).with(format!("give it with --{name} VALUE")))
            }
            None => Binding::Opaque(without_a_value(name)),
        }
    }

    /// What a macro with this value would be. This pins nothing.
    pub fn evaluate(&self, encoded: &str) -> Binding {
        let mut opaque = None;
        let value = replaced(encoded, &mut |name| match self.binding(name) {
            Binding::Text(value) | Binding::Expression(value) => Ok(Some(value)),
            Binding::Opaque(gap) => {
                opaque = Some(gap);
                Ok(Some(String::new()))
            }
            Binding::Refused(gap) => Err(gap),
        });
        match (value, opaque) {
            (Err(gap), _) => Binding::Refused(gap),
            (Ok(value), Some(gap)) if is_expression(&value) => Binding::Refused(gap),
            (Ok(_), Some(gap)) => Binding::Opaque(gap),
            (Ok(value), None) if is_expression(&value) => Binding::Expression(value),
            (Ok(value), None) => Binding::Text(value),
        }
    }

    /// With expressions in place of their macros. A value that is only an empty macro becomes empty.
    pub fn inlined(&self, encoded: &str) -> Outcome<String> {
        let is_alone = encoded.starts_with("$(") && encoded.find(')') == Some(encoded.len() - 1);
        replaced(encoded, &mut |name| match self.bindings.get(name) {
            Some(Binding::Expression(value)) if value.starts_with(CONDITIONAL) && !is_alone => {
                Err(Gap::new("a conditional value of a parameter, within other text").with(name))
            }
            Some(Binding::Text(value)) if !(value.is_empty() && is_alone) => Ok(None),
            Some(Binding::Text(_) | Binding::Expression(_)) => self.macros.resolve(&format!("$({name})")).map(Some),
            _ => Ok(None),
        })
    }

    pub fn inlined_node<'a>(&self, element: &'a Element) -> Outcome<Cow<'a, Element>> {
        let mut inlined = Cow::Borrowed(element);
        for (index, child) in element.children.iter().enumerate().filter(|(_, child)| child.name == "XFORM_PARM") {
            let value = self.inlined(child.get("PARM_VALUE"))?;
            if value != child.get("PARM_VALUE") {
                let name = ("PARM_NAME".to_owned(), child.get("PARM_NAME").to_owned());
                inlined.to_mut().children[index].attributes = vec![name, ("PARM_VALUE".to_owned(), value)];
            }
        }
        Ok(inlined)
    }

    /// Makes a setting of a translated value, and notes the macros in it.
    pub fn setting(&self, value: &Value, place: &Place) -> Outcome<Setting> {
        setting(value, place, &|text| replaced(text, &mut |name| self.note(name)))
    }

    fn note(&self, name: &str) -> Outcome<Option<String>> {
        match self.binding(name) {
            _ if name.contains("$(") => Err(Gap::new("a macro whose name depends on another").with(name)),
            Binding::Refused(gap) => Err(gap),
            Binding::Expression(_) => Ok(Some(values::text(&self.macros.resolve(&format!("$({name})"))?))),
            Binding::Text(_) | Binding::Opaque(_) => {
                self.used.borrow_mut().insert(name.to_owned());
                Ok(None)
            }
        }
    }
}

/// Nulls are left out.
pub(crate) fn setting(value: &Value, place: &Place, text_of: &dyn Fn(&str) -> Outcome<String>) -> Outcome<Setting> {
    let content = match value {
        Value::String(text) => return Ok(Setting::text(&text_of(text)?, place)),
        Value::Null => Content::Table(Vec::new()),
        Value::Bool(truth) => Content::Boolean(*truth),
        Value::Number(number) => {
            number.as_i64().map_or_else(|| Content::Real(number.as_f64().unwrap_or_default()), Content::Integer)
        }
        Value::Array(items) => {
            let items = items.iter().filter(|item| !item.is_null());
            Content::List(items.map(|item| setting(item, place, text_of)).collect::<Outcome<_>>()?)
        }
        Value::Object(entries) => {
            let entries = entries.iter().filter(|(_, value)| !value.is_null());
            let own = |(key, value): (&String, _)| Ok(entry(&text_of(key)?, setting(value, place, text_of)?));
            Content::Table(entries.map(own).collect::<Outcome<_>>()?)
        }
    };
    Ok(Setting { content, place: place.clone() })
}

/// For values whose macros need no noting.
pub(crate) fn plain_setting(value: &Value, place: &Place) -> Setting {
    setting(value, place, &|text| Ok(text.to_owned())).unwrap_or_else(|_| table(Vec::new(), place))
}

pub(crate) fn entry(key: &str, value: Setting) -> Entry {
    Entry { key: key.to_owned(), place: value.place.clone(), value }
}

pub(crate) fn table(entries: Vec<Entry>, place: &Place) -> Setting {
    Setting { content: Content::Table(entries), place: place.clone() }
}
