use geoferry_catalogue::Catalogue;
use geoferry_data::{Result, Table, Value};
use geoferry_expr::{AttributePath, is_blank};
use geoferry_graph::{Context, Outlet, Stateless, Transformer};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::value_ports::{self, UNFILTERED};

/// Sends each feature to the port that is named as its feature type.
///
/// An attribute `fme_feature_type` counts in place of the feature type.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct FeatureTypeFilter {
    /// Those that have a port.
    feature_types: Vec<String>,
}

impl Transformer for FeatureTypeFilter {
    const NAME: &str = "FeatureTypeFilter";
    const OUTPUTS: &[&str] = &["<Blank>", UNFILTERED];

    fn outputs(&self) -> Vec<String> {
        self.feature_types.iter().cloned().chain(Self::OUTPUTS.iter().map(|&port| port.to_owned())).collect()
    }

    fn check(&self, _: &Catalogue) -> Result<()> {
        value_ports::check("feature_types", &self.outputs())
    }
}

impl Stateless for FeatureTypeFilter {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, _: &Context) -> Result<()> {
        let attribute = AttributePath::parse("fme_feature_type");
        let unlisted = |value: &Value<'_>| self.feature_types.len() + usize::from(!is_blank(value));
        let layer = table.layer();
        if layer.index_of(attribute.as_str()).is_none() {
            // The other ports must not learn the columns of this feature type.
            let listed = self.feature_types.iter().position(|own| *own == layer.name);
            return out.send(listed.unwrap_or_else(|| unlisted(&layer.name.as_str().into())), table.clone());
        }
        let outputs = value_ports::indexes(&table, &attribute, self.feature_types.iter(), unlisted)?;
        out.deal(table, &outputs)
    }
}
