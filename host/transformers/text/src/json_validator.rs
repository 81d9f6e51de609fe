use arrow_buffer::BooleanBuffer;
use geoferry_catalogue::Catalogue;
use geoferry_data::{Result, Table};
use geoferry_expr::{AttributePath, Expression};
use geoferry_graph::{Context, Outlet, Stateless, Transformer};
use geoferry_tables::keep_rows;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::json::{Documents, check_source};

/// Parts the features that have a well-formed JSON object or array from the others.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct JsonValidator {
    /// The JSON text.
    document: Option<Expression>,
    /// Instead of that, a file or a URL that holds it.
    file: Option<Expression>,
    /// A list for the first thing that is wrong, with `message`, `line`, `column` and `severity`.
    errors_list: Option<String>,
}

impl Transformer for JsonValidator {
    const NAME: &str = "JSONValidator";
    const OUTPUTS: &[&str] = &["Passed", "Failed"];

    fn check(&self, _: &Catalogue) -> Result<()> {
        check_source(self.document.as_ref(), self.file.as_ref())
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        self.document.iter().chain(&self.file).flat_map(Expression::attributes).collect()
    }
}

impl Stateless for JsonValidator {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, context: &Context) -> Result<()> {
        let mut documents = Documents::new(self.document.as_ref(), self.file.as_ref(), &table, context)?;
        let is_valid = BooleanBuffer::collect_bool(table.rows(), |row| documents.get(row).is_some());
        let with_errors = documents.with_errors(&table, self.errors_list.as_deref())?;
        out.send(0, keep_rows(table, is_valid.clone())?)?;
        out.send(1, keep_rows(with_errors, !&is_valid)?)
    }
}
