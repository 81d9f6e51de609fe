use geoferry_catalogue::Catalogue;
use geoferry_data::{Result, Table};
use geoferry_expr::AttributePath;
use geoferry_graph::{Context, Outlet, Stateless, Transformer, mistake_in};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::texts::{Texts, text_column};
use crate::yes;

/// Replaces several texts in one pass, so that no replacement is replaced again.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct StringPairReplacer {
    /// The attribute to read.
    attribute: AttributePath,
    /// Old and new texts, such as `[["St", "Street"], ["Rd", "Road"]]`. Of two that start at one place, the first counts.
    pairs: Vec<Vec<String>>,
    /// Whether letter case counts.
    #[serde(default = "yes")]
    case_sensitive: bool,
    /// The attribute for the result.
    result: AttributePath,
}

impl Transformer for StringPairReplacer {
    const NAME: &str = "StringPairReplacer";
    const OUTPUTS: &[&str] = &["Output"];

    fn check(&self, _: &Catalogue) -> Result<()> {
        match self.pairs.iter().position(|pair| pair.len() != 2) {
            Some(index) => Err(mistake_in("pairs", format!("pair {} has not two texts", index + 1))),
            None => Ok(()),
        }
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        vec![&self.attribute]
    }

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for StringPairReplacer {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, _: &Context) -> Result<()> {
        let texts = Texts::of_attribute(&self.attribute, &table)?;
        let replaced = text_column(&table, |row, out| {
            let mut rest = texts.get(row);
            while let Some(first) = rest.chars().next() {
                let found = self.pairs.iter().find_map(|pair| Some((pair[1].as_str(), self.after(&pair[0], rest)?)));
                let new;
                (new, rest) = found.unwrap_or_else(|| rest.split_at(first.len_utf8()));
                out.push_str(new);
            }
            Ok(None)
        })?;
        out.send(0, self.result.set(&table, replaced)?)
    }
}

impl StringPairReplacer {
    /// What follows `old`, if the text starts with that.
    fn after<'a>(&self, old: &str, text: &'a str) -> Option<&'a str> {
        let is_same = |one: char, other: char| {
            one == other || (!self.case_sensitive && one.to_lowercase().eq(other.to_lowercase()))
        };
        let mut rest = text.chars();
        let is_start = old.chars().all(|wanted| rest.next().is_some_and(|found| is_same(found, wanted)));
        (is_start && !old.is_empty()).then_some(rest.as_str())
    }
}
