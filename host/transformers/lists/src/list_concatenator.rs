use geoferry_data::{Result, Table, Value};
use geoferry_expr::{AttributePath, Expression, text_in};
use geoferry_graph::{Context, Outlet, Stateless, Transformer};
use geoferry_text_transformers::{Texts, text_column};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::elements::Elements;
use crate::list_path::ListPath;

/// Joins the values of a list into one text.
///
/// Without a list the text is empty. If the result takes the list's name, the list stays as `name{}`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ListConcatenator {
    /// The values, such as `parts{}`, `parts{}.name` or `parts{}.owners{}`.
    list: ListPath,
    /// What goes between them, if anything.
    separator: Option<Expression>,
    /// The attribute for the text.
    result: AttributePath,
    /// Whether empty and null values are left out.
    #[serde(default)]
    drop_empty: bool,
}

impl Transformer for ListConcatenator {
    const NAME: &str = "ListConcatenator";
    const OUTPUTS: &[&str] = &["Output"];

    fn attributes(&self) -> Vec<&AttributePath> {
        self.separator.iter().flat_map(Expression::attributes).chain([&self.list.outer]).collect()
    }
}

impl Stateless for ListConcatenator {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, context: &Context) -> Result<()> {
        let leaves = Elements::of(&self.list, &table)?.leaves()?;
        let (cells, mut scratch) = (leaves.values.cells()?, Vec::new());
        let separators = Texts::of_optional(self.separator.as_ref(), &table, context)?;
        let joined = text_column(&table, |row, joined| {
            let mut separator = "";
            for value in leaves.ranges[row].clone().map(|leaf| cells.get(leaf)) {
                let text = text_in(&value, &mut scratch);
                if value != Value::Missing && !(self.drop_empty && text.is_empty()) {
                    joined.extend([std::mem::replace(&mut separator, separators.get(row)), text]);
                }
            }
            Ok(None)
        })?;
        out.send(0, self.result.overlay(&table, joined)?)
    }
}
