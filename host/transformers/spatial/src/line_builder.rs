use std::sync::Arc;

use geoferry_data::{Result, Table};
use geoferry_expr::AttributePath;
use geoferry_geometry::{GeometryType, Kind, TypeSet};
use geoferry_graph::{Context, Outlet, Pace, REJECTED, State, Stateful, Transformer};
use geoferry_group_transformers::Summarising;
use geoferry_tables::{Accumulation, Summary};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::geometry::{Flaw, Parts, flaw_of, leaves_of, same_position, straightened, vertices_of};
use crate::rejection::without_flawed;
use crate::rewriting::{Failure, rewritten};

/// Joins the points and lines of each group into one line, in the order in which they come.
///
/// A line that ends where it starts leaves by `Polygon` as one, and a lone point by `Point`. Arcs become short lines,
/// and other geometries are rejected. Groups leave in the order of their keys, except with `consecutive_groups`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct LineBuilder {
    /// Features that agree in these attributes are a group. Without any, all are one.
    #[serde(default)]
    group_by: Vec<AttributePath>,
    /// A line ends as soon as a feature of another group comes.
    #[serde(default)]
    consecutive_groups: bool,
    /// Leaves out a vertex that repeats the one before it.
    #[serde(default)]
    remove_duplicates: bool,
    /// Which other attributes the result has: none, those of the `first` feature, or each from the first that has it.
    #[serde(default)]
    accumulation: Accumulation,
    /// A list with an element for each feature.
    list: Option<String>,
    /// The attributes of each element, if not all.
    #[serde(default)]
    list_attributes: Vec<AttributePath>,
}

const KINDS: [Kind; 3] = [Kind::Point, Kind::LineString, Kind::Polygon];
const NO_PATH: Flaw = Flaw::of_type("it is neither a single point nor a single line");

impl Transformer for LineBuilder {
    const NAME: &str = "LineBuilder";
    const OUTPUTS: &[&str] = &["Point", "Line", "Polygon", REJECTED];

    fn attributes(&self) -> Vec<&AttributePath> {
        [&self.group_by, &self.list_attributes].into_iter().flatten().collect()
    }
}

impl Stateful for LineBuilder {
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
        let groups = Summarising::new(context, &self.group_by, summary).consecutive(self.consecutive_groups);
        Ok(Box::new(Building { settings: self, groups }))
    }
}

struct Building {
    settings: Arc<LineBuilder>,
    groups: Summarising,
}

fn flaw(wkb: Option<&[u8]>) -> Result<Option<Flaw>> {
    let Some(wkb) = wkb.map(straightened).transpose()? else { return Ok(Some(Flaw::NO_GEOMETRY)) };
    let mut kinds = Vec::new();
    // Formats that have only multi-lines give those for single ones too.
    for part in leaves_of(&wkb)? {
        kinds.push(GeometryType::of(part)?.kind);
    }
    Ok(flaw_of(&wkb).or((!matches!(kinds[..], [Kind::Point | Kind::LineString])).then_some(NO_PATH)))
}

impl LineBuilder {
    fn join(&self, members: &[u8], out: &mut Vec<u8>) -> Result<(), Failure> {
        let mut path = vertices_of(&straightened(members)?)?;
        if self.remove_duplicates {
            path.dedup_by(|one, other| same_position(one, other));
        }
        Parts::of_path(path, GeometryType::of(members)?.dimensions, true).write(false, out);
        Ok(())
    }
}

impl State for Building {
    fn accept(&mut self, _: usize, table: Table, out: &mut Outlet<'_>) -> Result<()> {
        let flaws = (0..table.rows()).map(|row| flaw(table.wkb(row))).collect::<Result<Vec<_>>>()?;
        self.groups.push(&without_flawed(table, &flaws, out)?)
    }

    fn finish(self: Box<Self>, out: &mut Outlet<'_>) -> Result<()> {
        let Self { settings, groups } = *self;
        groups.for_each(|_, groups| {
            let join = |row, new: &mut Vec<u8>| groups.wkb(row).map_or(Ok(()), |members| settings.join(members, new));
            let (joined, _) = rewritten(&groups, TypeSet::EMPTY, join)?;
            let port = |row| {
                let kind = GeometryType::of(joined.wkb(row).unwrap_or_default())?.kind;
                Ok(KINDS.iter().position(|own| *own == kind).unwrap_or_default())
            };
            let ports = (0..joined.rows()).map(port).collect::<Result<Vec<_>>>()?;
            out.deal(joined, &ports)
        })
    }
}
