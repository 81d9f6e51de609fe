use geoferry_catalogue::Catalogue;
use geoferry_data::{Result, Table, Value};
use geoferry_expr::{AttributePath, Expression};
use geoferry_graph::{Context, Outlet, REJECTED, Stateless, Transformer};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::json::{Documents, Layout, check_source};
use crate::texts::text_column;

/// Lays out a JSON document, and may drop its empty values.
///
/// A feature without a JSON object or array is rejected.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct JsonFormatter {
    /// The JSON text.
    document: Option<Expression>,
    /// Instead of that, a file or a URL that holds it.
    file: Option<Expression>,
    /// The attribute for the new text.
    result: AttributePath,
    /// What indents each level, such as three spaces or a tab. Without it the text has no blanks between values.
    indent: Option<String>,
    /// Whether nulls are dropped.
    #[serde(default)]
    drop_nulls: bool,
    /// Whether empty strings are dropped.
    #[serde(default)]
    drop_empty_strings: bool,
    /// Whether arrays and objects that are then empty are dropped.
    #[serde(default)]
    drop_empty_containers: bool,
    /// A list for what is wrong with a rejected document, with `message`, `line`, `column` and `severity`.
    errors_list: Option<String>,
}

impl Transformer for JsonFormatter {
    const NAME: &str = "JSONFormatter";
    const OUTPUTS: &[&str] = &["Output", REJECTED];

    fn check(&self, _: &Catalogue) -> Result<()> {
        check_source(self.document.as_ref(), self.file.as_ref())
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        self.document.iter().chain(&self.file).flat_map(Expression::attributes).collect()
    }
}

impl Stateless for JsonFormatter {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, context: &Context) -> Result<()> {
        let mut documents = Documents::new(self.document.as_ref(), self.file.as_ref(), &table, context)?;
        let layout = self.indent.as_deref().map_or(Layout::Compact, Layout::Indented);
        let texts = text_column(&table, |row, _| {
            Ok(documents.get(row).map(|mut document| {
                self.prune(&mut document);
                layout.text_of(&document).into()
            }))
        })?;
        let rejected = documents.with_errors(&table, self.errors_list.as_deref())?;
        documents.rejections(&table).send(self.result.set(&table, texts)?, rejected, out)
    }
}

impl JsonFormatter {
    /// Gives whether the value itself is to stay.
    fn prune(&self, value: &mut Value<'_>) -> bool {
        match value {
            Value::List(items) => {
                items.retain_mut(|item| self.prune(item));
                !(self.drop_empty_containers && items.is_empty())
            }
            Value::Record(members) => {
                members.retain_mut(|(_, member)| self.prune(member));
                !(self.drop_empty_containers && members.is_empty())
            }
            Value::Text(text) => !(self.drop_empty_strings && text.is_empty()),
            Value::Null => !self.drop_nulls,
            _ => true,
        }
    }
}
