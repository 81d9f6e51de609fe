use geoferry_catalogue::Catalogue;
use geoferry_data::{Result, Table, Value};
use geoferry_expr::{AttributePath, DateFormat, Expression, Moment, Purpose, as_text};
use geoferry_graph::{Context, Outlet, REJECTED, Stateless, Transformer, mistake_in};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::rejections::Rejections;
use crate::texts::{Texts, text_column};
use crate::yes;

/// Rewrites dates and times in another format.
///
/// A format is `FME` as in `20240131143000`, `ISO`, or flags such as `%d.%m.%Y`. A feature is rejected if one of its values
/// is no date in the input format. That value is then null, and is quoted in `fme_rejection_message`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct DateTimeConverter {
    /// The attributes, which become text.
    attributes: Vec<AttributePath>,
    /// The format that they have, if not FME's or ISO's. After a final `$` no text may follow. Typed dates need none.
    input_format: Option<Expression>,
    /// The format that they get.
    output_format: Expression,
    /// Whether a day that its month lacks, the hour 24 and the second 60 roll forward.
    #[serde(default = "yes")]
    repair: bool,
    /// Whether missing, null and empty values stay as they are. Otherwise their features are rejected.
    #[serde(default)]
    pass_blanks: bool,
}

impl Transformer for DateTimeConverter {
    const NAME: &str = "DateTimeConverter";
    const OUTPUTS: &[&str] = &["Output", REJECTED];

    fn check(&self, _: &Catalogue) -> Result<()> {
        let check = |setting, format: Option<&Expression>, purpose| match format.and_then(Expression::constant) {
            Some(format) => {
                Formats::new(purpose).get(&as_text(format)).map(drop).map_err(|why| mistake_in(setting, why))
            }
            None => Ok(()),
        };
        check("input_format", self.input_format.as_ref(), Purpose::Reading)?;
        check("output_format", Some(&self.output_format), Purpose::Writing)
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        let formats = self.input_format.iter().chain([&self.output_format]);
        formats.flat_map(Expression::attributes).chain(&self.attributes).collect()
    }

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for DateTimeConverter {
    fn apply(&self, mut table: Table, out: &mut Outlet<'_>, context: &Context) -> Result<()> {
        let inputs = Texts::of_optional(self.input_format.as_ref(), &table, context)?;
        let outputs = Texts::of(&self.output_format, &table, context)?;
        let (mut readers, mut writers) = (Formats::new(Purpose::Reading), Formats::new(Purpose::Writing));
        let mut rejections = Rejections::new("INVALID_INPUT", &table);
        for attribute in &self.attributes {
            let (values, texts) = (attribute.get(&table)?, Texts::of_attribute(attribute, &table)?);
            let cells = values.cells()?;
            let mut convert = |row, out: &mut String| {
                let (text, input, output) = (texts.get(row), inputs.get(row), outputs.get(row));
                let reader = readers.get(input)?;
                let date = Moment::of_typed(&cells.get(row)).or_else(|| self.read(text.trim(), input, reader));
                let input = if input.is_empty() { "FME or ISO" } else { input };
                let date = date.ok_or_else(|| format!("\"{text}\" in {attribute} is no date in the format {input}"))?;
                write_date(writers.get(output)?, date, out)
                    .ok_or_else(|| format!("\"{text}\" in {attribute} lacks a part of the format {output}"))
            };
            let new = text_column(&table, |row, out| {
                if self.pass_blanks && texts.get(row).is_empty() {
                    return Ok(Some(texts.value(row)));
                }
                Ok(convert(row, out).err().map(|reason| {
                    rejections.add(row, reason);
                    Value::Null
                }))
            })?;
            if attribute.exists_in(table.layer()) {
                table = attribute.set(&table, new)?;
            }
        }
        rejections.send(table.clone(), table, out)
    }
}

impl DateTimeConverter {
    fn read(&self, text: &str, format: &str, compiled: &DateFormat) -> Option<Moment> {
        // The library reads both standard forms by either name, and FME's alone is a way to validate.
        if format == "FME" && ![6, 8, 14].contains(&text.bytes().take_while(u8::is_ascii_digit).count()) {
            return None;
        }
        if self.repair { compiled.read_repairing(text) } else { compiled.read(text) }
    }
}

pub(crate) fn write_date(format: &DateFormat, date: Moment, out: &mut String) -> Option<()> {
    let mut bytes = std::mem::take(out).into_bytes();
    format.write(date, &mut bytes)?;
    *out = String::from_utf8(bytes).ok()?;
    Some(())
}

/// Keeps the last that was compiled.
struct Formats {
    purpose: Purpose,
    text: String,
    compiled: DateFormat,
}

impl Formats {
    fn new(purpose: Purpose) -> Self {
        Self { purpose, text: String::new(), compiled: DateFormat::Fme }
    }

    fn get(&mut self, text: &str) -> Result<&DateFormat, String> {
        if text != self.text {
            self.compiled = DateFormat::compile(if text.is_empty() { "FME" } else { text }, self.purpose)?;
            text.clone_into(&mut self.text);
        }
        Ok(&self.compiled)
    }
}
