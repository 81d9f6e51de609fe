use std::sync::Arc;

use geoferry_data::{Result, Table};
use geoferry_expr::AttributePath;
use geoferry_geometry::TypeSet;
use geoferry_graph::{Context, Outlet, Pace, REJECTED, State, Stateful, Transformer};
use geoferry_group_transformers::Summarising;
use geoferry_tables::{Accumulation, Summary, keep_rows};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::box_replacers::write_bounding_box;
use crate::geometry::Flaw;
use crate::rejection::without_flawed;
use crate::rewriting::rewritten;

/// Makes one feature of each group, with the rectangle around all its geometries, or a line or a point if that has no
/// area.
///
/// Groups leave in the order of their keys. A feature without geometry is rejected.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct BoundingBoxAccumulator {
    /// Features that agree in these attributes are a group. Without any, all are one.
    #[serde(default)]
    group_by: Vec<AttributePath>,
    /// Which other attributes the result has: none, those of the `first` feature, or each from the first that has it.
    #[serde(default)]
    accumulation: Accumulation,
    /// A list with an element for each feature.
    list: Option<String>,
    /// The attributes of each element, if not all.
    #[serde(default)]
    list_attributes: Vec<AttributePath>,
}

impl Transformer for BoundingBoxAccumulator {
    const NAME: &str = "BoundingBoxAccumulator";
    const OUTPUTS: &[&str] = &["BoundingBox", REJECTED];

    fn attributes(&self) -> Vec<&AttributePath> {
        [&self.group_by, &self.list_attributes].into_iter().flatten().collect()
    }
}

impl Stateful for BoundingBoxAccumulator {
    fn pace(&self) -> Pace {
        Pace::Blocking
    }

    fn start(self: Arc<Self>, context: &Context) -> Result<Box<dyn State>> {
        let summary = Summary {
            accumulation: self.accumulation,
            list: self.list.clone(),
            list_attributes: self.list_attributes.iter().map(AttributePath::to_string).collect(),
            geometry: Some(geoferry_tables::Parts::Collection),
            ..Summary::default()
        };
        Ok(Box::new(Accumulating(Summarising::new(context, &self.group_by, summary))))
    }
}

struct Accumulating(Summarising);

fn boxes(table: &Table) -> Result<Table> {
    Ok(rewritten(table, TypeSet::EMPTY, |row, new| table.wkb(row).map_or(Ok(()), |old| write_bounding_box(old, new)))?
        .0)
}

impl State for Accumulating {
    fn accept(&mut self, _: usize, table: Table, out: &mut Outlet<'_>) -> Result<()> {
        let boxed = boxes(&table)?;
        let flaws = Vec::from_iter((0..table.rows()).map(|row| boxed.wkb(row).is_none().then_some(Flaw::NO_GEOMETRY)));
        without_flawed(table, &flaws, out)?;
        self.0.push(&keep_rows(boxed, flaws.iter().map(Option::is_none).collect())?)
    }

    fn finish(self: Box<Self>, out: &mut Outlet<'_>) -> Result<()> {
        self.0.for_each(|_, groups| out.send(0, boxes(&groups)?))
    }
}
