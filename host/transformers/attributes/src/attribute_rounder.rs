use arrow_buffer::BooleanBuffer;
use geoferry_data::{Result, Table};
use geoferry_expr::{AttributePath, Expression, as_number, is_blank};
use geoferry_graph::{Context, Outlet, Stateless, Transformer};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::edits;

/// Rounds the numbers in some attributes.
///
/// What is no number stays as it is, with a warning unless it is empty, null or missing.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct AttributeRounder {
    /// Those to round.
    attributes: Vec<AttributePath>,
    /// How many decimals to keep. -1 rounds to tens.
    #[serde(default)]
    decimals: i8,
    /// With `nearest`, halves go away from zero.
    #[serde(default)]
    direction: Direction,
}

#[derive(Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Direction {
    #[default]
    Nearest,
    Up,
    Down,
}

impl Transformer for AttributeRounder {
    const NAME: &str = "AttributeRounder";
    const OUTPUTS: &[&str] = &["Output"];

    fn attributes(&self) -> Vec<&AttributePath> {
        self.attributes.iter().collect()
    }
}

impl Stateless for AttributeRounder {
    fn apply(&self, mut table: Table, out: &mut Outlet<'_>, context: &Context) -> Result<()> {
        let function = match self.direction {
            Direction::Nearest => "round",
            Direction::Up => "ceil",
            Direction::Down => "floor",
        };
        let rounded = Expression::parse(&format!("@{function}(@CurrentAttribute(),{})", self.decimals))?;
        for target in &self.attributes {
            let old = target.get(&table)?;
            if old.attribute.data_type.is_integer() && self.decimals >= 0 {
                continue;
            }
            let cells = old.cells()?;
            let numbers = BooleanBuffer::collect_bool(table.rows(), |row| as_number(&cells.get(row)).is_some());
            let others = (!&numbers).set_indices().filter(|row| !is_blank(&cells.get(*row))).count();
            if others > 0 {
                context.warn(&format!("\"{target}\" was not rounded where it is no number"), others as u64);
            }
            let new = rounded.evaluate_among(&numbers, target, &table, &context.session)?;
            table = edits::set_among(&table, &numbers, target, &new)?;
        }
        out.send(0, table)
    }
}
