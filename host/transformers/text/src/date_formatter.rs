use geoferry_catalogue::Catalogue;
use geoferry_data::{Result, Table, Value};
use geoferry_expr::{AttributePath, DateFormat, Expression, Moment, Purpose};
use geoferry_graph::{Context, Outlet, Stateless, Transformer, mistake_in};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::date_time_converter::write_date;
use crate::texts::{Texts, text_column};

/// Rewrites dates in another format, as the DateTimeConverter does, but rejects nothing.
///
/// A day that its month lacks rolls forward, and a fraction after the last field is dropped. Blank values stay.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct DateFormatter {
    /// The attributes, which become text.
    attributes: Vec<AttributePath>,
    /// The format that they have, such as `%d.%m.%Y`.
    input_format: String,
    /// The format that they get.
    output_format: String,
    /// The value for what is no date in that format. Without one it stays, and a warning counts it.
    if_invalid: Option<Expression>,
}

impl DateFormatter {
    fn formats(&self) -> Result<(DateFormat, DateFormat)> {
        let input = DateFormat::compile(&format!("{}$", self.input_format), Purpose::Reading);
        let output = DateFormat::compile(&self.output_format, Purpose::Writing);
        Ok((
            input.map_err(|reason| mistake_in("input_format", reason))?,
            output.map_err(|reason| mistake_in("output_format", reason))?,
        ))
    }
}

impl Transformer for DateFormatter {
    const NAME: &str = "DateFormatter";
    const OUTPUTS: &[&str] = &["Output"];

    fn check(&self, _: &Catalogue) -> Result<()> {
        self.formats().map(drop)
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        self.if_invalid.iter().flat_map(Expression::attributes).chain(&self.attributes).collect()
    }

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for DateFormatter {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, context: &Context) -> Result<()> {
        let ((input, output), mut formatted) = (self.formats()?, table.clone());
        let stand_ins = Texts::of_optional(self.if_invalid.as_ref(), &table, context)?;
        for attribute in self.attributes.iter().filter(|attribute| attribute.exists_in(table.layer())) {
            let (values, texts) = (attribute.get(&table)?, Texts::of_attribute(attribute, &table)?);
            let cells = values.cells()?;
            let new = text_column(&table, |row, out| {
                let text = texts.get(row).trim();
                let date = Moment::of_typed(&cells.get(row)).or_else(|| input.read_repairing(text));
                let date = date.or_else(|| input.read_repairing(text.rsplit_once('.')?.0));
                Ok(match date.and_then(|date| write_date(&output, date, out)) {
                    Some(()) => None,
                    None if text.is_empty() => Some(texts.value(row)),
                    None if stand_ins.value(row) != Value::Missing => Some(stand_ins.value(row)),
                    None => {
                        context.warn(&format!("values of {attribute} are not in the format {}", self.input_format), 1);
                        Some(texts.value(row))
                    }
                })
            })?;
            formatted = attribute.set(&formatted, new)?;
        }
        out.send(0, formatted)
    }
}
