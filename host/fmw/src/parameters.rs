//! The parameters that a workspace or a custom transformer declares.

mod published;

use geoferry_graph::Place;

pub(crate) use self::published::Published;
use crate::element::Element;
use crate::gap::Gap;
use crate::scope::CONDITIONAL;
use crate::words;

const FLAGS: &[&str] = &["OPTIONAL", "IGNORE", "WHOLE_LINE", "NO_EDIT", "LITERAL", "NO_CONDITIONAL"];
/// Their values are items between spaces.
const LISTS: &[&str] = &["ATTRLIST", "LISTBOX", "FEATURE_TYPES"];
const ENCODED: &[&str] = &["ENCODED", "TEXT_EDIT", "LOOKUP", "GEOMETRY_PICK"];
/// Their line has no word between the name and the prompt.
const WITHOUT_OPTIONS: &[&str] = &[
    "TEXT",
    "STRING",
    "INTEGER",
    "FLOAT",
    "PASSWORD",
    "DIRNAME",
    "DIRNAME_SRC",
    "COORDSYS",
    "MULTIDIR",
    "STRING_OR_NUM",
];

pub(crate) struct Parameter {
    pub name: String,
    pub place: Place,
    /// FME's type, such as `FILENAME_OR_ATTR`.
    kind: String,
    is_optional: bool,
    /// The words after the name: options such as the choices, and then the prompt.
    rest: Vec<String>,
    /// As [`Parameter::encoded`] gives it.
    pub default: String,
}

/// Newer files have the same parameters in two lists.
pub(crate) fn declared(root: &Element) -> Vec<Parameter> {
    let newer = root.children("USER_PARAMETERS").flat_map(|list| list.listed("PARAMETER_INFO", "INFO"));
    let mut parameters = Vec::<Parameter>::new();
    for parameter in root.listed("GLOBAL_PARAMETERS", "GLOBAL_PARAMETER").chain(newer).filter_map(Parameter::of) {
        if parameters.iter().all(|earlier| earlier.name != parameter.name) {
            parameters.push(parameter);
        }
    }
    parameters
}

impl Parameter {
    /// `None` for a heading or a message in the dialog.
    fn of(element: &Element) -> Option<Self> {
        let words = words::cells(element.get("GUI_LINE"), ' ');
        let flags = words.iter().skip(1).take_while(|word| FLAGS.contains(&word.as_str())).count();
        let [kind, name, rest @ ..] = words.get(1 + flags..)? else { return None };
        let kind = kind.to_uppercase();
        let is_optional = words[..=flags].iter().any(|flag| flag == "OPTIONAL" || flag == "IGNORE");
        let (name, place, rest) = (name.clone(), element.place.clone(), rest.to_vec());
        let parameter = Self { name, place, kind, is_optional, rest, default: String::new() };
        Some(Self { default: parameter.encoded(element.get("DEFAULT_VALUE")), ..parameter })
            .filter(|own| !["GROUP", "NAMEDGROUP", "MESSAGE", "TITLE"].contains(&own.kind.as_str()))
    }

    /// One that a file uses and does not declare.
    fn undeclared(name: &str, place: &Place) -> Self {
        let (kind, rest, default) = Default::default();
        Self { name: name.to_owned(), place: place.clone(), kind, is_optional: false, rest, default }
    }

    fn is_any_of(&self, kinds: &[&str]) -> bool {
        kinds.iter().any(|kind| self.kind.contains(kind))
    }

    /// Only some types are stored encoded. This encodes all, so that a value stays one cell wherever it is put.
    pub fn encoded(&self, stored: &str) -> String {
        if self.is_any_of(LISTS) || stored.starts_with(CONDITIONAL) {
            return stored.to_owned();
        }
        let literal = |text: &str| match self.is_any_of(ENCODED) || text.contains("<openparen>") {
            true => words::encode(&words::decode(text)),
            false => words::encode(text),
        };
        let (mut encoded, mut rest) = (String::new(), if stored == "<Unused>" { "" } else { stored });
        while let Some((before, (name, after))) =
            rest.split_once("$(").and_then(|(before, after)| Some((before, after.split_once(')')?)))
        {
            encoded.extend([literal(before).as_str(), "$(", name, ")"]);
            rest = after;
        }
        encoded + &literal(rest)
    }

    fn is_python(&self) -> bool {
        self.kind.ends_with("PYTHON_PARM")
    }

    /// Only the workspace's own can be in Python.
    pub fn script(&self) -> Option<Gap> {
        let places = [("PYTHON_PARM", "a custom transformer"), ("TCL_PARM", "Tcl")];
        let (_, place) = places.into_iter().find(|(end, _)| self.kind.ends_with(end))?;
        Some(Gap::new(format!("a scripted parameter in {place}")).with(&self.name))
    }

    pub fn prompt(&self) -> Option<String> {
        let base = self.kind.replace("_OR_ATTR", "").replace("_ENCODED", "");
        let has_options = !WITHOUT_OPTIONS.contains(&base.as_str()) && self.rest.len() > 1;
        let prompt = self.rest[usize::from(has_options)..].join(" ");
        Some(prompt.trim_end_matches([':', ' ']).replace("$(", "$$(")).filter(|prompt| !prompt.is_empty())
    }

    /// Each as the dialog shows it and as it is stored, decoded.
    fn choices(&self) -> Vec<(String, String)> {
        let listed = self.rest.first().filter(|_| self.kind.contains("CHOICE")).map_or("", String::as_str);
        let choice = |item: &str| {
            let aliased = item.split_once(',').filter(|_| self.kind.contains("LOOKUP"));
            let (shown, stored) = aliased.unwrap_or((item, item));
            (words::decode(shown.trim_matches('"')), words::decode(stored.trim_matches('"')))
        };
        listed.split('%').filter(|item| !item.is_empty()).map(choice).collect()
    }

    /// A value with which the nodes that need it can be checked.
    fn stand_in(&self) -> String {
        let usual = if self.kind.contains("COORDSYS") { "EPSG:4326" } else { "1" };
        self.choices().into_iter().next().map_or(usual.to_owned(), |(_, stored)| stored)
    }
}
