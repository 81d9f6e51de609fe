//! Attribute types as users type them.

use arrow_schema::DataType;
use geoferry_catalogue::{FmeType, ParseFmeTypeError};
use geoferry_data::{Attribute, Result};
use geoferry_engine::Fit;
use geoferry_formats::attribute_of;
use geoferry_graph::Pairs;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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

/// A type, or `"any"` for that which the values have.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(inline, with = "String", description = "")]
pub(crate) struct ColumnType(Option<TypeName>);

impl TryFrom<String> for ColumnType {
    type Error = ParseFmeTypeError;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        (!name.eq_ignore_ascii_case("any")).then(|| TypeName::try_from(name)).transpose().map(Self)
    }
}

impl ColumnType {
    pub fn attribute(self, name: &str) -> Attribute {
        self.0.map_or_else(|| Attribute::new(name, DataType::Null), |TypeName(fme)| attribute_of(name, fme))
    }
}

#[derive(Clone, Copy, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum FitName {
    #[default]
    Exact,
    Nearest,
    Uncut,
}

impl From<FitName> for Fit {
    fn from(name: FitName) -> Self {
        match name {
            FitName::Exact => Self::Exact,
            FitName::Nearest => Self::Nearest,
            FitName::Uncut => Self::Uncut,
        }
    }
}

pub(crate) fn attributes_of(types: &Pairs<String, TypeName>) -> Vec<Attribute> {
    types.0.iter().map(|(name, TypeName(fme))| attribute_of(name, *fme)).collect()
}
