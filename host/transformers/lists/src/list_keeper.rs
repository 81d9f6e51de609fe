use arrow_schema::DataType;
use geoferry_catalogue::Catalogue;
use geoferry_data::{Attribute, Encoding, Result, Table, Value};
use geoferry_expr::AttributePath;
use geoferry_graph::{Context, Outlet, Stateless, Transformer};
use geoferry_tables::keep_columns;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::elements::json_column;
use crate::list_path::ListPath;

/// Removes all lists but some. JSON arrays are lists too. Other attributes stay.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ListKeeper {
    /// Those to keep.
    #[serde(default)]
    lists: Vec<ListPath>,
}

impl Transformer for ListKeeper {
    const NAME: &str = "ListKeeper";
    const OUTPUTS: &[&str] = &["Output"];

    fn check(&self, _: &Catalogue) -> Result<()> {
        self.lists.iter().try_for_each(|list| list.check_has_no_member("lists"))
    }
}

impl Stateless for ListKeeper {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, _: &Context) -> Result<()> {
        let is_named = |name: &str| self.lists.iter().any(|list| list.name() == name || list.outer.covers(name));
        let is_list = |own: &Attribute| own.name.contains('{') || matches!(own.data_type, DataType::List(_));
        let mut kept = keep_columns(&table, |attribute| is_named(&attribute.name) || !is_list(attribute))?;
        let layer = kept.layer().clone();
        for attribute in layer.attributes.iter().filter(|own| own.encoding == Encoding::Json && !is_named(&own.name)) {
            kept = without_arrays(&kept, &AttributePath::parse(&attribute.name))?;
        }
        out.send(0, kept)
    }
}

fn without_arrays(table: &Table, name: &AttributePath) -> Result<Table> {
    let old = name.get(table)?;
    let cells = old.cells()?;
    let is_array = |value: &Value<'_>| matches!(value, Value::Json(text) if text.starts_with('['));
    let values = || (0..table.rows()).map(|row| cells.get(row));
    if values().filter(Value::is_present).all(|value| is_array(&value)) {
        return name.remove(table);
    }
    name.set(table, json_column(values().map(|value| if is_array(&value) { Value::Missing } else { value }))?)
}
