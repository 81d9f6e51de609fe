use geoferry_catalogue::Catalogue;
use geoferry_data::{Result, Table};
use geoferry_expr::AttributePath;
use geoferry_graph::{Context, Outlet, Stateless, Transformer};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::elements::with_columns_gathered;
use crate::list_path::ListPath;

/// Copies a list with all its members.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ListCopier {
    /// The list.
    list: ListPath,
    /// The name of the copy, which replaces a list of that name.
    result: ListPath,
}

impl Transformer for ListCopier {
    const NAME: &str = "ListCopier";
    const OUTPUTS: &[&str] = &["Output"];

    fn check(&self, _: &Catalogue) -> Result<()> {
        self.list.check_has_no_member("list")?;
        self.result.check_has_no_member("result")
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        vec![&self.list.outer]
    }
}

impl Stateless for ListCopier {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, _: &Context) -> Result<()> {
        let gathered = with_columns_gathered(&table, &self.list.outer)?;
        if !self.list.outer.exists_in(gathered.layer()) {
            return out.send(0, table);
        }
        out.send(0, self.result.outer.overlay(&table, self.list.outer.get(&gathered)?)?)
    }
}
