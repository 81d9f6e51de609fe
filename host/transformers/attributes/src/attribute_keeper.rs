use geoferry_data::{Result, Table};
use geoferry_expr::AttributePath;
use geoferry_graph::{Context, Needs, Outlet, Stateless, Transformer};
use geoferry_tables::keep_columns;
use schemars::JsonSchema;
use serde::Deserialize;

/// Without these a deletion would become an insertion, and a schema a record.
const FOR_WRITERS: [&str; 2] = ["fme_db_operation", "fme_schema_handling"];

/// Removes all attributes but some.
///
/// The geometry stays, and so do `fme_db_operation` and `fme_schema_handling`, which tell a writer what to do. Attributes
/// keep their order, except that a list of which only a part is kept comes last.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct AttributeKeeper {
    /// Those to keep. `parts{}` is a whole list, and `parts{}.name` one member of each element.
    attributes: Vec<AttributePath>,
    /// Those whose names start with one of these stay too. FME keeps all that start with `fme_`.
    #[serde(default)]
    prefixes: Vec<String>,
}

impl Transformer for AttributeKeeper {
    const NAME: &str = "AttributeKeeper";
    const OUTPUTS: &[&str] = &["Output"];

    fn attributes(&self) -> Vec<&AttributePath> {
        self.attributes.iter().collect()
    }

    fn needs(&self, _: &[bool]) -> Option<Needs> {
        Needs::of(self.attributes(), true).filter(|_| self.prefixes.is_empty())
    }

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for AttributeKeeper {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, _: &Context) -> Result<()> {
        let layer = table.layer();
        let is_whole = |path: &AttributePath, name: &str| {
            path.covers(name) || (path.as_str().strip_suffix("{}") == Some(name) && path.list_in(layer).is_some())
        };
        let stays = |name: &str| {
            FOR_WRITERS.iter().any(|known| known.eq_ignore_ascii_case(name))
                || self.prefixes.iter().any(|prefix| name.starts_with(prefix))
                || self.attributes.iter().any(|path| is_whole(path, name))
        };
        let whole = keep_columns(&table, |attribute| stays(&attribute.name))?;
        let is_part =
            |path: &&AttributePath| path.list_in(layer).is_some() && path.exists_in(layer) && !stays(path.root());
        let mut parts = self.attributes.iter().filter(is_part);
        out.send(0, parts.try_fold(whole, |kept, part| part.set(&kept, part.get(&table)?))?)
    }
}
