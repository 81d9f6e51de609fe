mod rule;

use std::collections::HashSet;
use std::sync::Arc;

use geoferry_catalogue::Catalogue;
use geoferry_data::{Attribute, Error, Layer, Result, Table};
use geoferry_expr::{AttributePath, Expression};
use geoferry_graph::{Context, Outlet, Stateless, Transformer};
use geoferry_text_transformers::Patterns;
use schemars::JsonSchema;
use serde::Deserialize;

use self::rule::{Rule, Way};
use crate::edits::named;
use crate::flat_names::{first_element, is_spared, paths_of};
use crate::runs::runs;

/// Renames many attributes by one rule.
///
/// Give one of `add_prefix`, `add_suffix`, `remove_prefix`, `remove_suffix`, `find`, `regex` and `case`. An attribute
/// replaces any that has its new name. The rule sees a part of a list as `parts{0}.name`, and applies to all elements
/// alike.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct BulkAttributeRenamer {
    /// Those to rename, if not all.
    attributes: Option<Vec<AttributePath>>,
    /// Leaves those alone whose names start with `fme_`.
    #[serde(default)]
    spare_fme_attributes: bool,
    /// Makes copies under the new names.
    #[serde(default)]
    keep_originals: bool,
    /// Text to put before each name.
    add_prefix: Option<Expression>,
    /// Text to put after each name.
    add_suffix: Option<Expression>,
    /// Text to take off the start of a name.
    remove_prefix: Option<Expression>,
    /// Text to take off the end of a name.
    remove_suffix: Option<Expression>,
    /// Text to replace wherever it is in a name.
    find: Option<Expression>,
    /// A regular expression whose matches to replace.
    regex: Option<Expression>,
    /// What to put for `find` or `regex`. With the latter, `\1` is the first group.
    replace: Option<Expression>,
    /// The letter case to give each name.
    case: Option<Case>,
    /// Whether letter case counts in what is sought.
    #[serde(default = "yes")]
    case_sensitive: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Case {
    Upper,
    Lower,
}

fn yes() -> bool {
    true
}

impl Transformer for BulkAttributeRenamer {
    const NAME: &str = "BulkAttributeRenamer";
    const OUTPUTS: &[&str] = &["Output"];

    fn check(&self, _: &Catalogue) -> Result<()> {
        if self.ways().count() + self.case.iter().count() != 1 {
            return Err(Error::usage(
                "give exactly one of add_prefix, add_suffix, remove_prefix, remove_suffix, find, regex and case",
            ));
        }
        self.regex.iter().try_for_each(|regex| Patterns::check("regex", regex))
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        self.attributes.iter().flatten().chain(self.texts().into_iter().flat_map(Expression::attributes)).collect()
    }

    fn is_steady(&self) -> bool {
        self.texts().iter().all(|text| text.constant().is_some())
    }
}

impl BulkAttributeRenamer {
    fn ways(&self) -> impl Iterator<Item = (Way, &Expression)> {
        let all = [
            (Way::AddPrefix, &self.add_prefix),
            (Way::AddSuffix, &self.add_suffix),
            (Way::RemovePrefix, &self.remove_prefix),
            (Way::RemoveSuffix, &self.remove_suffix),
            (Way::Find, &self.find),
            (Way::Regex, &self.regex),
        ];
        all.into_iter().filter_map(|(way, text)| Some((way, text.as_ref()?)))
    }

    /// That of the rule, and then the replacement.
    fn texts(&self) -> Vec<&Expression> {
        self.ways().map(|(_, text)| text).chain(&self.replace).collect()
    }

    /// The old path and the new one for each part of the attribute.
    fn moves(&self, attribute: &Attribute, rule: &mut Rule) -> Result<Vec<(String, String)>> {
        let new_path = |old: String| {
            let is_chosen = match &self.attributes {
                Some(chosen) => chosen.iter().any(|path| path.covers(&old)),
                None => !is_spared(&old, self.spare_fme_attributes),
            };
            let new = match is_chosen {
                true if old.contains("{}") => rule.apply(&first_element(&old))?.replace("{0}", "{}"),
                true => rule.apply(&old)?,
                false => old.clone(),
            };
            if new.is_empty() || new.matches("{}").count() != old.matches("{}").count() {
                return Err(Error::data(format!("\"{old}\" cannot be renamed to \"{new}\"")));
            }
            Ok((old, new))
        };
        paths_of(attribute).into_iter().map(new_path).collect()
    }
}

/// The new name of the column, if nothing else changes.
fn new_root(moves: &[(String, String)]) -> Option<String> {
    let root_of = |(old, new): &(String, String)| match old.find("{}") {
        Some(brace) => new.strip_suffix(&old[brace..]).map(str::to_owned),
        None => Some(new.clone()),
    };
    let first = root_of(moves.first()?)?;
    moves.iter().all(|own| root_of(own).as_ref() == Some(&first)).then_some(first)
}

impl Stateless for BulkAttributeRenamer {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, context: &Context) -> Result<()> {
        let way = match self.case {
            Some(Case::Upper) => Way::Upper,
            _ => self.ways().next().map_or(Way::Lower, |(way, _)| way),
        };
        let mut rule = Rule { way, texts: Vec::new(), patterns: Patterns::new(self.case_sensitive) };
        for (run, texts) in runs(&table, &self.texts(), context)? {
            rule.texts = texts;
            out.send(0, self.renamed(&run, &mut rule)?)?;
        }
        Ok(())
    }
}

impl BulkAttributeRenamer {
    fn renamed(&self, table: &Table, rule: &mut Rule) -> Result<Table> {
        let (mut layer, mut whole, mut parts) = (Layer::clone(table.layer()), Vec::new(), Vec::new());
        for (attribute, column) in layer.attributes.into_iter().zip(table.columns()) {
            let moves = self.moves(&attribute, rule)?;
            let is_unchanged = moves.iter().all(|(old, new)| old == new);
            if is_unchanged || self.keep_originals {
                whole.push((false, attribute.clone(), column.clone()));
            }
            match new_root(&moves) {
                _ if is_unchanged => {}
                _ if self.keep_originals => parts.extend(moves.into_iter().filter(|(old, new)| old != new)),
                Some(root) if !attribute.name.ends_with("{}") => {
                    whole.push((true, named(attribute, &root), column.clone()))
                }
                _ => parts.extend(moves),
            }
        }
        // Those that FME has as attributes, and we as properties of the feature.
        for path in self.attributes.iter().flatten().filter(|path| path.as_str() == "fme_feature_type") {
            if table.layer().index_of(path.as_str()).is_none() {
                parts.push((path.to_string(), rule.apply(path.as_str())?));
            }
        }
        let renamed = HashSet::<String>::from_iter(whole.iter().filter(|own| own.0).map(|own| own.1.name.clone()));
        let mut taken = HashSet::new();
        whole.reverse();
        whole.retain(|(is_renamed, own, _)| {
            (*is_renamed || !renamed.contains(&own.name)) && taken.insert(own.name.clone())
        });
        let columns;
        (layer.attributes, columns) = whole.into_iter().rev().map(|(_, attribute, column)| (attribute, column)).unzip();
        let result = table.reshaped(Arc::new(layer), columns, table.geometry().cloned())?;
        let set = |result: Table, (old, new): &(String, String)| {
            AttributePath::parse(new).set(&result, AttributePath::parse(old).get(table)?)
        };
        parts.iter().try_fold(result, set)
    }
}
