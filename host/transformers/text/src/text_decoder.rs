use geoferry_data::{Error, Result, Table};
use geoferry_expr::{AttributePath, Expression};
use geoferry_graph::{Context, Outlet, Stateless, Transformer};
use percent_encoding::percent_decode_str;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::texts::{Texts, text_column};

/// Undoes the percent encoding of a URL.
///
/// A `+` stays one. Bytes that are not UTF-8 fail the job.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct TextDecoder {
    /// The encoded text.
    text: Expression,
    /// The attribute for the plain text.
    result: AttributePath,
}

impl Transformer for TextDecoder {
    const NAME: &str = "TextDecoder";
    const OUTPUTS: &[&str] = &["Output"];

    fn attributes(&self) -> Vec<&AttributePath> {
        self.text.attributes()
    }

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for TextDecoder {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, context: &Context) -> Result<()> {
        let texts = Texts::of(&self.text, &table, context)?;
        let decoded = text_column(&table, |row, out| {
            let text = percent_decode_str(texts.get(row)).decode_utf8();
            out.push_str(&text.map_err(|error| Error::data(format!("the decoded text is not UTF-8: {error}")))?);
            Ok(None)
        })?;
        out.send(0, self.result.set(&table, decoded)?)
    }
}
