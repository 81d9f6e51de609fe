//! Attribute types as users type them.

use geoferry_catalogue::{FmeType, ParseFmeTypeError};
use geoferry_data::{Attribute, Result};
use geoferry_formats::attribute_of;
use geoferry_graph::Pairs;
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(inline, with = "String", description = "")]
pub(crate) struct TypeName(pub FmeType);

impl TryFrom<String> for TypeName {
    type Error = ParseFmeTypeError;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        match name.trim().to_lowercase() {
            name if name == "text" => Ok(FmeType::Buffer),
            name if name.starts_with("fme_") => name.parse(),
            name => format!("fme_{name}").parse(),
        }
        .map(Self)
    }
}

pub(crate) fn attributes_of(types: &Pairs<String, TypeName>) -> Vec<Attribute> {
    types.0.iter().map(|(name, TypeName(fme))| attribute_of(name, *fme)).collect()
}
