use geoferry_catalogue::Catalogue;
use geoferry_data::{Result, Table};
use geoferry_expr::{AttributePath, Expression};
use geoferry_graph::{Context, Outlet, Stateless, Transformer};
use geoferry_tables::keep_columns;
use geoferry_text_transformers::Patterns;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::flat_names::{first_element, is_spared, paths_of};
use crate::runs::runs;

/// Removes the attributes whose names match a regular expression.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct BulkAttributeRemover {
    /// It may match any part of a name, and letter case counts. A part of a list is tried as `parts{0}.name`, for all
    /// elements alike.
    regex: Expression,
    /// Leaves those alone whose names start with `fme_`.
    #[serde(default)]
    spare_fme_attributes: bool,
}

impl Transformer for BulkAttributeRemover {
    const NAME: &str = "BulkAttributeRemover";
    const OUTPUTS: &[&str] = &["Output"];

    fn check(&self, _: &Catalogue) -> Result<()> {
        Patterns::check("regex", &self.regex)
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        self.regex.attributes()
    }

    fn is_steady(&self) -> bool {
        self.regex.constant().is_some()
    }
}

impl Stateless for BulkAttributeRemover {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, context: &Context) -> Result<()> {
        let mut patterns = Patterns::new(true);
        let send = |(run, texts): (Table, Vec<String>)| out.send(0, self.without(&run, &texts[0], &mut patterns)?);
        runs(&table, &[&self.regex], context)?.into_iter().try_for_each(send)
    }
}

impl BulkAttributeRemover {
    fn without(&self, table: &Table, regex: &str, patterns: &mut Patterns) -> Result<Table> {
        let (mut columns, mut parts) = (Vec::new(), Vec::new());
        for attribute in table.layer().attributes.iter().filter(|own| !is_spared(&own.name, self.spare_fme_attributes))
        {
            let (paths, mut matching) = (paths_of(attribute), Vec::new());
            for path in &paths {
                if patterns.matches(regex, &first_element(path))?.next().transpose()?.is_some() {
                    matching.push(AttributePath::parse(path));
                }
            }
            if matching.len() == paths.len() { columns.push(&attribute.name) } else { parts.extend(matching) }
        }
        let rest = keep_columns(table, |attribute| !columns.contains(&&attribute.name))?;
        parts.iter().try_fold(rest, |rest, part| part.remove(&rest))
    }
}
