use arrow_schema::DataType;
use geoferry_data::{Attribute, Result, Table};
use geoferry_expr::{AttributePath, Expression};
use geoferry_graph::{Context, Outlet, Stateless, Transformer};
use schemars::JsonSchema;
use serde::Deserialize;

/// Sets attributes to a text that is made of constants and other attributes.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct StringConcatenator {
    /// The text, such as `"@Value(street) @Value(number)"`. `@CurrentAttribute()` is the old value of each result.
    text: Expression,
    /// The attributes for it, which are set in this order.
    results: Vec<AttributePath>,
}

impl Transformer for StringConcatenator {
    const NAME: &str = "StringConcatenator";
    const OUTPUTS: &[&str] = &["Output"];

    fn attributes(&self) -> Vec<&AttributePath> {
        self.text.attributes()
    }

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for StringConcatenator {
    fn apply(&self, mut table: Table, out: &mut Outlet<'_>, context: &Context) -> Result<()> {
        for result in &self.results {
            let values = self.text.evaluate_for(result, &table, &context.session)?;
            table = result.set(&table, values.converted(Attribute::new("", DataType::Utf8), &table)?)?;
        }
        out.send(0, table)
    }
}
