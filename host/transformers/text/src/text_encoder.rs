use geoferry_data::{Result, Table};
use geoferry_expr::{AttributePath, Expression};
use geoferry_graph::{Context, Outlet, Stateless, Transformer};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::texts::{Texts, text_column};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// Percent-encodes a text for use in a URL. Only ASCII letters, digits and `-._~` stay.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct TextEncoder {
    /// The plain text.
    text: Expression,
    /// The attribute for the encoded text.
    result: AttributePath,
}

impl Transformer for TextEncoder {
    const NAME: &str = "TextEncoder";
    const OUTPUTS: &[&str] = &["Output"];

    fn attributes(&self) -> Vec<&AttributePath> {
        self.text.attributes()
    }

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for TextEncoder {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, context: &Context) -> Result<()> {
        let texts = Texts::of(&self.text, &table, context)?;
        let encoded = text_column(&table, |row, out| {
            out.extend(utf8_percent_encode(texts.get(row), RESERVED));
            Ok(None)
        })?;
        out.send(0, self.result.set(&table, encoded)?)
    }
}
