use fancy_regex::Captures;
use geoferry_catalogue::Catalogue;
use geoferry_data::{Error, Result, Table, Value};
use geoferry_expr::{AttributePath, Expression};
use geoferry_graph::{Context, Outlet, Stateless, Transformer};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::patterns::Patterns;
use crate::texts::{Texts, text_column};

/// What a column of text can hold.
const LONGEST_RESULT: usize = i32::MAX as usize;

/// Replaces a text, or the matches of a regular expression, wherever attributes have it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct StringReplacer {
    /// They are applied in this order.
    replacements: Vec<Replacement>,
    /// Whether `find` is a regular expression like Perl's. `\1` in `replace` is then its first group, and `\\` a backslash.
    #[serde(default)]
    regex: bool,
    /// Whether letter case counts.
    #[serde(default)]
    case_sensitive: bool,
    /// The value for an attribute in which nothing is found. Without one it stays.
    if_no_match: Option<Expression>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Replacement {
    /// The attributes, which become text.
    attributes: Vec<AttributePath>,
    /// What to find.
    find: Expression,
    /// What to put in its place, if anything.
    replace: Option<Expression>,
}

impl Transformer for StringReplacer {
    const NAME: &str = "StringReplacer";
    const OUTPUTS: &[&str] = &["Output"];

    fn check(&self, _: &Catalogue) -> Result<()> {
        self.replacements.iter().filter(|_| self.regex).try_for_each(|own| Patterns::check("replacements", &own.find))
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        let expressions = self.replacements.iter().flat_map(|own| own.replace.iter().chain([&own.find]));
        let in_expressions = expressions.chain(&self.if_no_match).flat_map(Expression::attributes);
        in_expressions.chain(self.replacements.iter().flat_map(|own| &own.attributes)).collect()
    }

    /// Otherwise it may give a value to an attribute that no feature had.
    fn is_steady(&self) -> bool {
        !self.regex && self.if_no_match.is_none()
    }
}

impl Stateless for StringReplacer {
    fn apply(&self, mut table: Table, out: &mut Outlet<'_>, context: &Context) -> Result<()> {
        let mut patterns = if self.regex { Patterns::new } else { Patterns::plain }(self.case_sensitive);
        let stand_ins = Texts::of_optional(self.if_no_match.as_ref(), &table, context)?;
        for Replacement { attributes, find, replace } in &self.replacements {
            let (sought, new) =
                (Texts::of(find, &table, context)?, Texts::of_optional(replace.as_ref(), &table, context)?);
            for attribute in attributes {
                let old = Texts::of_attribute(attribute, &table)?;
                let replaced = text_column(&table, |row, out| {
                    let is_found = self.replace(&mut patterns, old.get(row), sought.get(row), new.get(row), out)?;
                    Ok(match stand_ins.value(row) {
                        _ if is_found && out != old.get(row) => None,
                        stand_in if !is_found && stand_in != Value::Missing => Some(stand_in),
                        _ => Some(old.value(row)),
                    })
                })?;
                let missing = replaced.column.missing.as_ref().map_or(0, |missing| missing.count_set_bits());
                if attribute.exists_in(table.layer()) || missing < table.rows() {
                    table = attribute.set(&table, replaced)?;
                }
            }
        }
        out.send(0, table)
    }
}

impl StringReplacer {
    /// Gives whether there was a match.
    fn replace(&self, patterns: &mut Patterns, text: &str, sought: &str, new: &str, out: &mut String) -> Result<bool> {
        if sought.is_empty() {
            return Ok(false);
        }
        let mut done = None;
        for groups in patterns.matches(sought, text)? {
            let groups = groups?;
            let Some(whole) = groups.get(0) else { continue };
            out.push_str(&text[done.replace(whole.end()).unwrap_or(0).min(whole.start())..whole.start()]);
            if self.regex {
                expand(new, &groups, out)
            } else {
                out.push_str(new)
            }
            if out.len() > LONGEST_RESULT {
                return Err(Error::unsupported("the replacements give over 2 GiB of text"));
            }
        }
        out.extend(done.map(|done| &text[done..]));
        Ok(done.is_some())
    }
}

fn expand(mut template: &str, groups: &Captures<'_>, out: &mut String) {
    while let Some((before, after)) = template.split_once('\\') {
        let (meaning, rest) = match after.as_bytes().first() {
            Some(digit @ b'0'..=b'9') => {
                (groups.get(usize::from(digit - b'0')).map_or("", |group| group.as_str()), &after[1..])
            }
            _ => ("\\", after.strip_prefix('\\').unwrap_or(after)),
        };
        out.extend([before, meaning]);
        template = rest;
    }
    out.push_str(template);
}
