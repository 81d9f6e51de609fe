use geoferry_data::{Error, Result, Table};
use geoferry_expr::{AttributePath, Expression};
use geoferry_graph::{Context, Outlet, Stateless, Transformer};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::texts::{Texts, text_column, whole_number};

/// Takes a range of characters from a text.
///
/// They count from 0, and the last is -1. What lies outside the text is left out. An index that is no integer fails the job.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SubstringExtractor {
    /// The text.
    text: Expression,
    /// The first character to take.
    start: Expression,
    /// The last character to take.
    end: Expression,
    /// The attribute for them.
    result: AttributePath,
}

impl Transformer for SubstringExtractor {
    const NAME: &str = "SubstringExtractor";
    const OUTPUTS: &[&str] = &["Output"];

    fn attributes(&self) -> Vec<&AttributePath> {
        [&self.text, &self.start, &self.end].into_iter().flat_map(Expression::attributes).collect()
    }

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for SubstringExtractor {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, context: &Context) -> Result<()> {
        let texts = Texts::of(&self.text, &table, context)?;
        let (starts, ends) = (Texts::of(&self.start, &table, context)?, Texts::of(&self.end, &table, context)?);
        let parts = text_column(&table, |row, out| {
            let text = texts.get(row);
            let position = |index: &str| match whole_number(index) {
                Some(index) if index < 0 => Ok(index + text.chars().count() as i64),
                Some(index) => Ok(index),
                None => Err(Error::data(format!("the index \"{index}\" is not an integer"))),
            };
            let (start, end) = (position(starts.get(row))?.max(0), position(ends.get(row))?.saturating_add(1).max(0));
            out.extend(text.chars().take(end as usize).skip(start as usize));
            Ok(None)
        })?;
        out.send(0, self.result.set(&table, parts)?)
    }
}
