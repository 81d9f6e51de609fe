use geoferry_catalogue::Catalogue;
use geoferry_data::{Result, Table};
use geoferry_expr::{AttributePath, Expression};
use geoferry_graph::{Context, Outlet, REJECTED, Stateless, Transformer};
use geoferry_tables::Number;
use geoferry_text_transformers::Rejections;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::elements::Elements;
use crate::list_path::ListPath;

/// Copies the members of one element of a list to the feature.
///
/// An element without members takes the list's name, and the list then stays as `name{}`. Nothing is copied to a name that
/// starts with `fme_`. A feature that lacks the element stays as it is, and one whose index is no integer is rejected.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ListIndexer {
    /// The list.
    list: ListPath,
    /// The element's number, from 0. The last is -1.
    index: Expression,
    /// What the copies get before their names.
    #[serde(default)]
    prefix: String,
    /// What they get after them.
    #[serde(default)]
    suffix: String,
}

impl Transformer for ListIndexer {
    const NAME: &str = "ListIndexer";
    const OUTPUTS: &[&str] = &["Output", REJECTED];

    fn check(&self, _: &Catalogue) -> Result<()> {
        self.list.check_has_no_member("list")
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        [self.index.attributes(), vec![&self.list.outer]].concat()
    }
}

impl Stateless for ListIndexer {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, context: &Context) -> Result<()> {
        let (elements, indexes) = (Elements::of(&self.list, &table)?, self.index.evaluate(&table, &context.session)?);
        let (indexes, mut rejections) = (indexes.cells()?, Rejections::new("INVALID_PARAMETER_LIST_INDEX", &table));
        let chosen = Vec::from_iter(elements.ranges.iter().enumerate().map(|(row, range)| {
            let value = indexes.get(row);
            let Some(index) = whole(Number::of(&value)) else {
                rejections.add(row, format!("the index \"{value}\" is not an integer"));
                return None;
            };
            let item = if index < 0 { range.end } else { range.start }.checked_add_signed(index.try_into().ok()?);
            item.filter(|item| range.contains(item))
        }));
        rejections.send(elements.demoted(&table, &chosen, &self.prefix, &self.suffix)?, table, out)
    }
}

/// Arithmetic on text gives reals.
fn whole(number: Option<Number>) -> Option<i64> {
    number.map(Number::to_real).filter(|real| real.fract() == 0.0).map(|real| real as i64)
}
