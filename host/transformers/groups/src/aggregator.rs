use std::sync::Arc;

use geoferry_catalogue::Catalogue;
use geoferry_data::{Error, Result};
use geoferry_expr::AttributePath;
use geoferry_graph::{Context, Pace, State, Stateful, Transformer};
use geoferry_tables::{Accumulation, Parts, Summary};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::summarising::{Summarising, names};

/// Makes one feature of each group, with the geometries as its parts.
///
/// A sum, an average or a concatenation has the name of its attribute. Groups leave in the order of their keys.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Aggregator {
    /// Features that agree in these attributes are a group. Without any, all are one.
    #[serde(default)]
    group_by: Vec<AttributePath>,
    /// Ends a group as soon as a feature of another comes, and keeps the groups in their order.
    #[serde(default)]
    consecutive_groups: bool,
    /// Which other attributes the result has: none, those of the `first` feature, or each from the first that has it.
    #[serde(default)]
    accumulation: Accumulation,
    /// An attribute for the number of features.
    count_attribute: Option<String>,
    /// The attributes to add up.
    #[serde(default)]
    sum: Vec<AttributePath>,
    /// The attributes to average.
    #[serde(default)]
    average: Vec<AttributePath>,
    /// The attribute by which averages are weighted.
    weight: Option<AttributePath>,
    /// The attributes whose values are joined as text.
    #[serde(default)]
    concatenate: Vec<AttributePath>,
    /// What stands between those.
    #[serde(default = "comma")]
    separator: String,
    /// A list with an element for each feature.
    list: Option<String>,
    /// The attributes of each element, if not all.
    #[serde(default)]
    list_attributes: Vec<AttributePath>,
    /// `homogeneous` is a multi-point, multi-line or multi-polygon if all parts are of one kind.
    #[serde(default)]
    geometry: Geometry,
}

#[derive(Clone, Copy, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Geometry {
    #[default]
    Homogeneous,
    Collection,
    None,
}

fn comma() -> String {
    ",".into()
}

impl Transformer for Aggregator {
    const NAME: &str = "Aggregator";
    const OUTPUTS: &[&str] = &["Aggregate"];

    fn check(&self, _: &Catalogue) -> Result<()> {
        let made = Vec::from_iter([&self.group_by, &self.sum, &self.average, &self.concatenate].into_iter().flatten());
        match made.iter().enumerate().find(|(index, path)| made[..*index].contains(path)) {
            Some((_, path)) => {
                Err(Error::usage(format!("\"{path}\" can hold only one result; copy it to another name first")))
            }
            None => Ok(()),
        }
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        let lists = [&self.group_by, &self.sum, &self.average, &self.concatenate, &self.list_attributes];
        lists.into_iter().flatten().chain(&self.weight).collect()
    }
}

impl Stateful for Aggregator {
    fn pace(&self) -> Pace {
        Pace::Blocking
    }

    fn start(self: Arc<Self>, context: &Context) -> Result<Box<dyn State>> {
        let summary = Summary {
            accumulation: self.accumulation,
            count: self.count_attribute.clone(),
            sum: names(&self.sum),
            average: names(&self.average),
            weight: self.weight.as_ref().map(AttributePath::to_string),
            concatenate: names(&self.concatenate),
            separator: self.separator.clone(),
            list: self.list.clone(),
            list_attributes: names(&self.list_attributes),
            geometry: match self.geometry {
                Geometry::Homogeneous => Some(Parts::Homogeneous),
                Geometry::Collection => Some(Parts::Collection),
                Geometry::None => None,
            },
            ..Summary::default()
        };
        Ok(Box::new(Summarising::new(context, &self.group_by, summary).consecutive(self.consecutive_groups)))
    }
}
