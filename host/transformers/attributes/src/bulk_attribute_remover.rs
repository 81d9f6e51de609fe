use geoferry_catalogue::Catalogue;
use geoferry_data::{Result, Table};
use geoferry_expr::{AttributePath, Expression};
use geoferry_graph::{Context, Outlet, Stateless, Transformer};
use geoferry_tables::keep_columns;
use geoferry_text_transformers::Patterns;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::flat_names::{first_element, is_spared, paths_of};

/// Removes the attributes whose names match a regular expression.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct BulkAttributeRemover {
    /// It may match any part of a name, and letter case counts. A part of a list is tried as `parts{0}.name`, for all
    /// elements alike.
    regex: String,
    /// Leaves those alone whose names start with `fme_`.
    #[serde(default)]
    spare_fme_attributes: bool,
}

impl Transformer for BulkAttributeRemover {
    const NAME: &str = "BulkAttributeRemover";
    const OUTPUTS: &[&str] = &["Output"];

    fn check(&self, _: &Catalogue) -> Result<()> {
        Patterns::check("regex", &Expression::of_constant(self.regex.clone().into()))
    }

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for BulkAttributeRemover {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, _: &Context) -> Result<()> {
        let (mut patterns, mut columns, mut parts) = (Patterns::new(true), Vec::new(), Vec::new());
        for attribute in table.layer().attributes.iter().filter(|own| !is_spared(&own.name, self.spare_fme_attributes))
        {
            let (paths, mut matching) = (paths_of(attribute), Vec::new());
            for path in &paths {
                if patterns.matches(&self.regex, &first_element(path))?.next().transpose()?.is_some() {
                    matching.push(AttributePath::parse(path));
                }
            }
            if matching.len() == paths.len() { columns.push(&attribute.name) } else { parts.extend(matching) }
        }
        let rest = keep_columns(&table, |attribute| !columns.contains(&&attribute.name))?;
        out.send(0, parts.iter().try_fold(rest, |rest, part| part.remove(&rest))?)
    }
}
