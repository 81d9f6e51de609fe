use std::sync::Arc;

use geoferry_data::Result;
use geoferry_expr::AttributePath;
use geoferry_graph::{Context, Pace, State, Stateful, Transformer};
use geoferry_tables::{Accumulation, Summary};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::summarising::{Summarising, names};

/// Makes one feature of each group, without geometry, and with a list that has an element for each of its features.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ListBuilder {
    /// The name of the list.
    #[serde(default = "list")]
    list: String,
    /// The attributes of each element, if not all.
    #[serde(default)]
    attributes: Vec<AttributePath>,
    /// Features that agree in these attributes are a group. Without any, all are one.
    #[serde(default)]
    group_by: Vec<AttributePath>,
    /// Ends a group as soon as a feature of another comes, and keeps the groups in their order.
    #[serde(default)]
    consecutive_groups: bool,
    /// Which other attributes the result has, as in the Aggregator.
    #[serde(default)]
    accumulation: Accumulation,
}

fn list() -> String {
    "_list".into()
}

impl Transformer for ListBuilder {
    const NAME: &str = "ListBuilder";
    const OUTPUTS: &[&str] = &["Output"];

    fn attributes(&self) -> Vec<&AttributePath> {
        self.group_by.iter().chain(&self.attributes).collect()
    }
}

impl Stateful for ListBuilder {
    fn pace(&self) -> Pace {
        Pace::Blocking
    }

    fn start(self: Arc<Self>, context: &Context) -> Result<Box<dyn State>> {
        let (list, list_attributes) = (Some(self.list.clone()), names(&self.attributes));
        let summary = Summary { accumulation: self.accumulation, list, list_attributes, ..Summary::default() };
        Ok(Box::new(Summarising::new(context, &self.group_by, summary).consecutive(self.consecutive_groups)))
    }
}
