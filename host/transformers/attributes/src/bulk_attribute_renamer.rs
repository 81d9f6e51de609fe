use std::collections::HashSet;
use std::sync::Arc;

use geoferry_catalogue::Catalogue;
use geoferry_data::{Attribute, Error, Layer, Result, Table};
use geoferry_expr::{AttributePath, Expression};
use geoferry_graph::{Context, Outlet, Stateless, Transformer};
use geoferry_text_transformers::Patterns;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::edits::named;
use crate::flat_names::{first_element, is_spared, paths_of};

/// Renames many attributes by one rule.
///
/// Give one of `add_prefix`, `add_suffix`, `remove_prefix`, `remove_suffix`, `find`, `regex` and `case`. An attribute
/// replaces any that has its new name. The rule sees a part of a list as `parts{0}.name`, and applies to all elements alike.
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
    add_prefix: Option<String>,
    /// Text to put after each name.
    add_suffix: Option<String>,
    /// Text to take off the start of a name.
    remove_prefix: Option<String>,
    /// Text to take off the end of a name.
    remove_suffix: Option<String>,
    /// Text to replace wherever it is in a name.
    find: Option<String>,
    /// A regular expression whose matches to replace.
    regex: Option<String>,
    /// What to put for `find` or `regex`. With the latter, `\1` is the first group.
    #[serde(default)]
    replace: String,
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
        let rules =
            [&self.add_prefix, &self.add_suffix, &self.remove_prefix, &self.remove_suffix, &self.find, &self.regex];
        if rules.into_iter().flatten().count() + self.case.iter().count() != 1 {
            return Err(Error::usage(
                "give exactly one of add_prefix, add_suffix, remove_prefix, remove_suffix, find, regex and case",
            ));
        }
        self.regex.iter().try_for_each(|regex| Patterns::check("regex", &Expression::of_constant(regex.clone().into())))
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        self.attributes.iter().flatten().collect()
    }

    fn is_steady(&self) -> bool {
        true
    }
}

fn escaped(text: &str) -> String {
    text.chars().map(|character| format!("\\x{{{:x}}}", u32::from(character))).collect()
}

impl BulkAttributeRenamer {
    fn pattern(&self) -> Option<String> {
        let plain = |text: &Option<String>| text.as_deref().filter(|text| !text.is_empty()).map(escaped);
        let anchored = plain(&self.remove_prefix).map(|start| format!("^{start}"));
        anchored.or(plain(&self.remove_suffix).map(|end| end + "$")).or(plain(&self.find)).or(self.regex.clone())
    }

    fn changed(&self, name: &str, patterns: &mut Patterns) -> Result<String> {
        let Some(pattern) = self.pattern() else {
            let [prefix, suffix] = [&self.add_prefix, &self.add_suffix].map(|text| text.as_deref().unwrap_or(""));
            return Ok(match self.case {
                Some(Case::Upper) => name.to_uppercase(),
                Some(Case::Lower) => name.to_lowercase(),
                None => format!("{prefix}{name}{suffix}"),
            });
        };
        let (mut changed, mut done) = (String::new(), 0);
        for groups in patterns.matches(&pattern, name)? {
            let groups = groups?;
            let Some(whole) = groups.get(0) else { continue };
            changed += &name[done..whole.start()];
            let mut characters = self.replace.chars().peekable();
            while let Some(character) = characters.next() {
                let is_escape = character == '\\' && self.regex.is_some();
                match characters.next_if(|next| is_escape && next.is_ascii_digit()).and_then(|digit| digit.to_digit(10))
                {
                    Some(group) => changed += groups.get(group as usize).map_or("", |found| found.as_str()),
                    None => changed.push(character),
                }
            }
            done = whole.end();
        }
        Ok(changed + &name[done..])
    }

    /// The old path and the new one for each part of the attribute.
    fn moves(&self, attribute: &Attribute, patterns: &mut Patterns) -> Result<Vec<(String, String)>> {
        let new_path = |old: String| {
            let is_chosen = match &self.attributes {
                Some(chosen) => chosen.iter().any(|path| path.covers(&old)),
                None => !is_spared(&old, self.spare_fme_attributes),
            };
            let new = match is_chosen {
                true if old.contains("{}") => self.changed(&first_element(&old), patterns)?.replace("{0}", "{}"),
                true => self.changed(&old, patterns)?,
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
    fn apply(&self, table: Table, out: &mut Outlet<'_>, _: &Context) -> Result<()> {
        let (mut patterns, mut layer) = (Patterns::new(self.case_sensitive), Layer::clone(table.layer()));
        let (mut whole, mut parts) = (Vec::new(), Vec::new());
        for (attribute, column) in layer.attributes.into_iter().zip(table.columns()) {
            let moves = self.moves(&attribute, &mut patterns)?;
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
                parts.push((path.to_string(), self.changed(path.as_str(), &mut patterns)?));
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
            AttributePath::parse(new).set(&result, AttributePath::parse(old).get(&table)?)
        };
        out.send(0, parts.iter().try_fold(result, set)?)
    }
}
