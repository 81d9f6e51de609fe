use arrow_array::builder::{ListBuilder, StringBuilder};
use geoferry_data::{Error, Result, Table};
use geoferry_expr::{AttributePath, Expression};
use geoferry_graph::{Context, Outlet, Stateless, Transformer};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::attribute_trimmer::Ends;
use crate::texts::{Texts, at_row, list_named, values_of};

/// Splits an attribute into a list of texts.
///
/// A missing, null or empty attribute has one empty part.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct AttributeSplitter {
    /// The attribute.
    attribute: AttributePath,
    /// The text between parts, or their widths, as in `3s10s` for 3 and 10 characters.
    delimiter: Expression,
    /// The name of the list, which replaces one of that name.
    #[serde(default = "list")]
    list: String,
    /// The ends of each part that lose their blanks.
    #[serde(default)]
    trim: Ends,
    /// Whether parts that are then empty are left out.
    #[serde(default)]
    drop_empty: bool,
}

fn list() -> String {
    "_list".into()
}

impl Transformer for AttributeSplitter {
    const NAME: &str = "AttributeSplitter";
    const OUTPUTS: &[&str] = &["Output"];

    fn attributes(&self) -> Vec<&AttributePath> {
        [self.delimiter.attributes(), vec![&self.attribute]].concat()
    }

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for AttributeSplitter {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, context: &Context) -> Result<()> {
        let texts = Texts::of_attribute(&self.attribute, &table)?;
        let (delimiters, mut lists) =
            (Texts::of(&self.delimiter, &table, context)?, ListBuilder::new(StringBuilder::new()));
        for row in 0..table.rows() {
            let mut add = |part| match self.trim.trim(part, char::is_whitespace) {
                "" if self.drop_empty => {}
                part => lists.values().append_value(part),
            };
            let (mut text, delimiter) = (texts.get(row), delimiters.get(row));
            if delimiter.is_empty() {
                return Err(at_row(&table, row)(Error::data("the delimiter is empty")));
            } else if let Some(widths) = widths_in(delimiter) {
                for width in widths {
                    let part;
                    (part, text) = text.split_at(text.char_indices().nth(width).map_or(text.len(), |(end, _)| end));
                    add(part);
                }
            } else {
                text.split(delimiter).for_each(add);
            }
            lists.append(true);
        }
        out.send(0, list_named(&self.list).set(&table, values_of(lists.finish()))?)
    }
}

fn widths_in(delimiter: &str) -> Option<Vec<usize>> {
    let width = |digits: &str| digits.parse().ok().filter(|_| !digits.starts_with(['0', '+']));
    delimiter.strip_suffix('s')?.split('s').map(width).collect()
}
