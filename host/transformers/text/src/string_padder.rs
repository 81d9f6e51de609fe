use geoferry_data::{Result, Table, Value};
use geoferry_expr::{AttributePath, Expression};
use geoferry_graph::{Context, Outlet, REJECTED, Stateless, Transformer};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::rejections::Rejections;
use crate::texts::{Texts, text_column, whole_number};

const WIDEST: i64 = 1 << 16;

/// Widens attributes to a number of characters.
///
/// Longer values and nulls stay. A feature is rejected unless its width is an integer of at most 65,536.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct StringPadder {
    /// The attributes, which become text.
    attributes: Vec<AttributePath>,
    /// The number of characters.
    width: Expression,
    /// What to fill with, if not a blank. Only its first character counts.
    character: Option<Expression>,
    /// The end at which to fill.
    #[serde(default)]
    side: Side,
    /// Whether empty and missing values are filled too.
    #[serde(default)]
    pad_empty: bool,
}

#[derive(Clone, Copy, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Side {
    #[default]
    Left,
    Right,
}

impl Transformer for StringPadder {
    const NAME: &str = "StringPadder";
    const OUTPUTS: &[&str] = &["Output", REJECTED];

    fn attributes(&self) -> Vec<&AttributePath> {
        self.character.iter().chain([&self.width]).flat_map(Expression::attributes).chain(&self.attributes).collect()
    }

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for StringPadder {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, context: &Context) -> Result<()> {
        let fillers = Texts::of_optional(self.character.as_ref(), &table, context)?;
        let (widths, mut padded) = (Texts::of(&self.width, &table, context)?, table.clone());
        let mut rejections = Rejections::new("INVALID_PARAMETER_DESIRED_STRING_LENGTH", &table);
        let widths = Vec::from_iter((0..table.rows()).map(|row| {
            whole_number(widths.get(row)).filter(|width| *width <= WIDEST).unwrap_or_else(|| {
                rejections.add(row, format!("\"{}\" is not a width", widths.get(row)));
                0
            })
        }));
        for attribute in self.attributes.iter().filter(|own| self.pad_empty || own.exists_in(table.layer())) {
            let old = Texts::of_attribute(attribute, &table)?;
            let new = text_column(&table, |row, out| {
                let text = old.get(row);
                if old.value(row) == Value::Null || (text.is_empty() && !self.pad_empty) {
                    return Ok(Some(old.value(row)));
                }
                let filler = fillers.get(row).chars().next().unwrap_or(' ');
                let filling = (text.chars().count() as i64..widths[row]).map(|_| filler);
                match self.side {
                    Side::Left => out.extend(filling.chain(text.chars())),
                    Side::Right => out.extend(text.chars().chain(filling)),
                }
                Ok(None)
            })?;
            padded = attribute.set(&padded, new)?;
        }
        rejections.send(padded, table, out)
    }
}
