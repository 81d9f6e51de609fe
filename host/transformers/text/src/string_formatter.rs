use arrow_buffer::BooleanBuffer;
use geoferry_catalogue::Catalogue;
use geoferry_data::{Error, Result, Table, Value};
use geoferry_expr::{AttributePath, Expression};
use geoferry_graph::{Context, Outlet, Stateless, Transformer, mistake_in};
use geoferry_tables::{keep_columns, keep_rows};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::texts::{Texts, text_column};

const VALUE: &str = "value";

/// Rewrites attributes by a `printf` format, as `@Format` does.
///
/// Missing, null and empty values stay. One that the format cannot take fails the job.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct StringFormatter {
    /// The attributes, which become text.
    attributes: Vec<AttributePath>,
    /// A format with one of `d i f e E x X o s`, such as `%05d` or `%.2f`.
    format: String,
}

impl StringFormatter {
    fn expression(&self) -> Result<Expression> {
        let format = self.format.replace('<', "<lt>").replace('@', "<at>").replace('"', "<quote>");
        let format = format.replace('\\', "<backslash>");
        let expression = Expression::parse(&format!("@Format(\"{format}\",@Value({VALUE}))"));
        expression.map_err(|_| mistake_in("format", "write a format with one field, such as %05d or %.2f"))
    }
}

impl Transformer for StringFormatter {
    const NAME: &str = "StringFormatter";
    const OUTPUTS: &[&str] = &["Output"];

    fn check(&self, _: &Catalogue) -> Result<()> {
        self.expression().map(drop)
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        self.attributes.iter().collect()
    }

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for StringFormatter {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, context: &Context) -> Result<()> {
        let (expression, mut formatted) = (self.expression()?, table.clone());
        for attribute in self.attributes.iter().filter(|attribute| attribute.exists_in(table.layer())) {
            let old = Texts::of_attribute(attribute, &table)?;
            let alone = AttributePath::parse(VALUE).set(&keep_columns(&table, |_| false)?, attribute.get(&table)?)?;
            let filled = keep_rows(alone, BooleanBuffer::collect_bool(table.rows(), |row| !old.get(row).is_empty()))?;
            let new = Texts::of(&expression, &filled, context)?;
            let mut new = (0..filled.rows()).map(|row| new.value(row));
            let column = text_column(&table, |row, _| match old.get(row) {
                "" => Ok(Some(old.value(row))),
                text => new.next().filter(Value::is_present).map(Some).ok_or_else(|| {
                    let message = format!("\"{text}\" does not fit the format {}", self.format);
                    Error::data(message).in_column(attribute.as_str())
                }),
            })?;
            formatted = attribute.set(&formatted, column)?;
        }
        out.send(0, formatted)
    }
}
