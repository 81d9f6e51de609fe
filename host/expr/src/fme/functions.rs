//! The table of FME's functions, from which the parser and the manual both take them.

mod dates;
mod feature;
pub mod geometry;
mod maths;
pub mod operators;
mod printf;
pub mod search;
mod text;

use std::fmt::Write;

use geoferry_data::Result;

use super::call::Call;
use super::operand::Operand;
use crate::tree::{Expr, Node};

const FAMILIES: &[(&str, &[&[Function]])] = &[
    ("Features", &[feature::FUNCTIONS]),
    ("Text", &[text::FUNCTIONS, search::FUNCTIONS, printf::FUNCTIONS]),
    ("Maths", &[maths::FUNCTIONS]),
    ("Dates", &[dates::FUNCTIONS]),
    ("Geometry", &[geometry::FUNCTIONS]),
];

type Kernel = fn(&Call<'_>) -> Result<Operand>;

#[derive(Debug)]
pub struct Function {
    /// With its `@`, unless it is an operator.
    pub name: &'static str,
    /// The parameters. `#` marks arithmetic, `&` an attribute's name, `=` a default, and `...` more of the last.
    signature: &'static str,
    summary: &'static str,
    pub kernel: Kernel,
    /// Its arguments alone decide its value.
    pub is_pure: bool,
}

pub struct Parameter {
    pub name: &'static str,
    pub default: Option<&'static str>,
    pub is_arithmetic: bool,
    pub is_attribute: bool,
}

const fn pure(name: &'static str, signature: &'static str, summary: &'static str, kernel: Kernel) -> Function {
    Function { name, signature, summary, kernel, is_pure: true }
}

/// A function that reads the feature, the clock or chance.
const fn live(name: &'static str, signature: &'static str, summary: &'static str, kernel: Kernel) -> Function {
    Function { name, signature, summary, kernel, is_pure: false }
}

impl Function {
    pub fn parameters(&self) -> Vec<Parameter> {
        let parameter = |word: &'static str| {
            let (name, default) = word.split_once('=').map_or((word, None), |(name, default)| (name, Some(default)));
            let (is_arithmetic, is_attribute) = (name.starts_with('#'), name.starts_with('&'));
            Parameter { name: name.trim_start_matches(['#', '&']), default, is_arithmetic, is_attribute }
        };
        self.signature.split(", ").filter(|word| !matches!(*word, "" | "...")).map(parameter).collect()
    }

    pub fn is_variadic(&self) -> bool {
        self.signature.ends_with("...")
    }

    /// The way to call it, with optional arguments in brackets.
    pub fn usage(&self) -> String {
        let shown = self.parameters().into_iter().map(|Parameter { name, default, .. }| match default {
            None => name.to_owned(),
            Some("" | " ") => format!("[{name}]"),
            Some(default) => format!("[{name}={default}]"),
        });
        let more = self.is_variadic().then(|| "...".to_owned());
        format!("{}({})", self.name, Vec::from_iter(shown.chain(more)).join(","))
    }
}

/// The function of this name in any letter case, or else what to tell the user.
pub fn named(name: &str) -> Result<&'static Function, String> {
    let all = || FAMILIES.iter().flat_map(|(_, tables)| tables.iter().copied().flatten());
    all().find(|function| function.name[1..].eq_ignore_ascii_case(name)).ok_or_else(|| {
        if name.eq_ignore_ascii_case("Count") {
            return "@Count is not supported; number features with a Counter".to_owned();
        }
        match super::closest(name, all().map(|function| &function.name[1..])) {
            Some(known) => format!("there is no function @{name}; did you mean @{known}?"),
            None => {
                format!("there is no function @{name}; for an @ that is only text, write <at>")
            }
        }
    })
}

/// What joins the parts of a text.
pub fn concatenation() -> &'static Function {
    &text::CONCATENATE
}

/// Only a date, or an attribute whose name is worked out for each feature, can have a type that the schema does not tell.
pub fn is_steady(expr: &Expr) -> bool {
    match &expr.node {
        Node::Invoke(call) if call.function.name == "@Value" => {
            matches!(&call.arguments[0].node, Node::Invoke(name) if name.function.name == "@CurrentAttribute")
        }
        Node::Invoke(call) if call.function.name == concatenation().name || call.function.name == "@DateTimeFormat" => {
            true
        }
        Node::Invoke(call) if dates::gives_dates(call.function.name) => false,
        Node::Choice { branches, otherwise } => {
            branches.iter().all(|(_, then)| is_steady(then)) && is_steady(otherwise)
        }
        _ => expr.children().into_iter().all(is_steady),
    }
}

/// The list of functions for the manual, in Markdown.
pub fn function_reference() -> String {
    let mut page = String::new();
    for (family, tables) in FAMILIES {
        page += &format!("### {family}\n\n| Function | Gives |\n|---|---|\n");
        for function in tables.iter().copied().flatten() {
            writeln!(page, "| `{}` | {} |", function.usage(), function.summary).expect("a String takes any text");
        }
        page.push('\n');
    }
    page
}
