//! A port of a reader, with the layers that leave by it.

use std::sync::Arc;

use geoferry_data::{Layer, Result, Table};
use geoferry_graph::{Context, Pairs};
use glob::MatchOptions;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Condition, Sql};
use crate::Pattern;
use crate::shaping::Shaping;
use crate::types::TypeName;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct FeatureType {
    /// The layer, if it is not named as the port is.
    pub layer: Option<String>,
    /// Also takes the layers that no other port names and that match this pattern, such as `road*`.
    #[schemars(with = "Option<String>")]
    like: Option<Glob>,
    /// The same with a regular expression.
    #[schemars(with = "Option<String>")]
    regex: Option<Pattern>,
    /// Whether letter case counts in `like`.
    #[serde(default)]
    case_sensitive: bool,
    /// Reader settings for these layers alone.
    #[serde(default)]
    pub settings: Pairs<String, String>,
    /// A condition on their rows, as with `--where`.
    #[serde(rename = "where")]
    #[schemars(with = "Option<String>")]
    pub condition: Option<Sql<Condition>>,
    /// A condition in the SQL of a GeoPackage or a database, which tests it.
    #[schemars(with = "Option<String>")]
    pub source_where: Option<Sql<String>>,
    /// The only columns to give. One that is absent gets a warning, unless a column's name differs from it only in
    /// punctuation and is given under it.
    select: Option<Vec<String>>,
    /// An FME data type for each of these columns.
    #[serde(default)]
    pub types: Pairs<String, TypeName>,
    /// Stands for the reader's `attributes`.
    pub attributes: Option<Shaping>,
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Glob(glob::Pattern);

impl TryFrom<String> for Glob {
    type Error = glob::PatternError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        glob::Pattern::new(&text).map(Self)
    }
}

/// The index of the feature type that takes the layer: by its name, then by that in any letter case, then by a pattern.
pub(super) fn route(types: &[(String, FeatureType)], layer: &str) -> Option<usize> {
    let names = || types.iter().map(|(port, own)| own.layer.as_ref().unwrap_or(port));
    let by_name = names().position(|name| name == layer);
    let by_name = by_name.or_else(|| names().position(|name| name.to_lowercase() == layer.to_lowercase()));
    by_name.or_else(|| types.iter().position(|(_, own)| own.matches(layer)))
}

impl FeatureType {
    fn matches(&self, layer: &str) -> bool {
        let options = MatchOptions { case_sensitive: self.case_sensitive, ..MatchOptions::new() };
        self.like.as_ref().is_some_and(|Glob(glob)| glob.matches_with(layer, options))
            || self.regex.as_ref().is_some_and(|Pattern(regex)| regex.is_match(layer))
    }

    pub fn is_merging(&self) -> bool {
        self.like.is_some() || self.regex.is_some()
    }

    /// Whether it cannot be read together with other feature types.
    pub fn needs_own_pass(&self) -> bool {
        !(self.settings.0.is_empty() && self.types.0.is_empty())
            || self.condition.is_some()
            || self.source_where.is_some()
    }

    pub fn selected(&self, table: Table, context: &Context) -> Result<Table> {
        let Some(names) = &self.select else { return Ok(table) };
        let (old, mut columns) = (table.layer(), Vec::new());
        let mut layer = Layer::new(&old.name, Vec::new(), old.geometry.clone());
        layer.metadata.clone_from(&old.metadata);
        let letters = |name: &str| String::from_iter(name.chars().filter(|letter| letter.is_alphanumeric()));
        for name in names {
            let is_alike = |own: &String| letters(own) == letters(name) && !names.contains(own);
            let found = old.index_of(name).or_else(|| old.attributes.iter().position(|own| is_alike(&own.name)));
            let Some(index) = found else {
                // The layers that a pattern takes are expected to differ.
                if !self.is_merging() {
                    context.warn(&format!("the layer \"{}\" has no column \"{name}\"", old.name), 0);
                }
                continue;
            };
            let mut attribute = old.attributes[index].clone();
            attribute.name.clone_from(name);
            layer.attributes.push(attribute);
            columns.push(table.columns()[index].clone());
        }
        table.reshaped(Arc::new(layer), columns, table.geometry().cloned())
    }
}
