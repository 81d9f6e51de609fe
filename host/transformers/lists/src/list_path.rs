//! A setting that names a list, and perhaps a member of its elements.

use std::borrow::Cow;

use geoferry_data::Result;
use geoferry_expr::AttributePath;
use geoferry_graph::mistake_in;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;

/// `a`, `a{}`, `a{}.b` or `a{}.b{}.c`.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct ListPath {
    /// The outermost list, as `a{}`.
    pub outer: AttributePath,
    /// What is taken from the elements at each depth. Empty text takes the element itself.
    pub members: Vec<String>,
}

impl ListPath {
    /// `a` of `a{}.b`.
    pub fn name(&self) -> &str {
        self.outer.as_str().trim_end_matches("{}")
    }

    pub fn check_is_not_nested(&self, setting: &str) -> Result<()> {
        match self.members.len() {
            1 => Ok(()),
            _ => Err(mistake_in(setting, "a list within each element of another is not supported here")),
        }
    }

    pub fn check_has_no_member(&self, setting: &str) -> Result<()> {
        match &self.members[..] {
            [member] if member.is_empty() => Ok(()),
            _ => Err(mistake_in(setting, format!("name a whole list, such as {}", self.outer))),
        }
    }
}

impl TryFrom<String> for ListPath {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let (name, rest) = text.split_once("{}").unwrap_or((&text, ""));
        let member = |piece: &str| {
            let member = if piece.is_empty() { Some("") } else { piece.strip_prefix('.') };
            member.filter(|member| !name.is_empty() && !member.contains('{')).map(str::to_owned)
        };
        let members = rest.split("{}").map(member).collect::<Option<_>>();
        let members = members.ok_or_else(|| format!("\"{text}\" names no list; write parts{{}} or parts{{}}.name"))?;
        Ok(Self { outer: AttributePath::parse(&format!("{name}{{}}")), members })
    }
}

impl JsonSchema for ListPath {
    fn schema_name() -> Cow<'static, str> {
        AttributePath::schema_name()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        AttributePath::json_schema(generator)
    }
}
