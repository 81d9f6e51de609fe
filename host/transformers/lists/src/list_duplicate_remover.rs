use std::collections::HashSet;

use geoferry_catalogue::Catalogue;
use geoferry_data::{Result, Table};
use geoferry_expr::{AttributePath, as_text};
use geoferry_graph::{Context, Outlet, Stateless, Transformer};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::elements::Elements;
use crate::list_path::ListPath;

/// Keeps only the first of a list's elements that have the same value.
///
/// Values are compared as text. Missing, null and empty are the same.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ListDuplicateRemover {
    /// The values, such as `parts{}` or `parts{}.name`. An element goes with all its members.
    list: ListPath,
}

impl Transformer for ListDuplicateRemover {
    const NAME: &str = "ListDuplicateRemover";
    const OUTPUTS: &[&str] = &["Output"];

    fn check(&self, _: &Catalogue) -> Result<()> {
        self.list.check_is_not_nested("list")
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        vec![&self.list.outer]
    }
}

impl Stateless for ListDuplicateRemover {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, _: &Context) -> Result<()> {
        let elements = Elements::of(&self.list, &table)?;
        let keys = elements.leaves()?.values;
        let (keys, mut seen) = (keys.cells()?, HashSet::new());
        let distinct = elements.rearranged(|_, items| {
            seen.clear();
            items.retain(|item| seen.insert(as_text(&keys.get(*item)).into_owned()));
            Ok(())
        })?;
        out.send(0, distinct)
    }
}
