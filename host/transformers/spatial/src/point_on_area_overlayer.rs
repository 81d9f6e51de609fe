use std::sync::Arc;

use arrow_array::Int64Array;
use geoferry_data::{Result, Table};
use geoferry_expr::AttributePath;
use geoferry_geometry::GeometryType;
use geoferry_graph::{Context, Outlet, Pace, REJECTED, State, Stateful, Transformer};
use geoferry_tables::{Conflict, Merge, with_array};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::geometry::{Flaw, Predicate, Shape};
use crate::relating::{self, Gift, Indexed, Matches, Members, Relation, Tables, unless_area};

const POINTS: usize = 0;
const AREAS: usize = 1;

/// Tells each point which areas it lies in, and each area which points lie in it. A point on an outline lies in the
/// area.
///
/// The areas are indexed. If they leave with attributes of the points, the points are held in memory too.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct PointOnAreaOverlayer {
    /// The attribute for the number of areas that a point is in, and of points in an area.
    #[serde(default = "overlaps")]
    count_attribute: String,
    /// Whether and how features get the attributes of the others, each from the first that has it.
    merge: Option<Merge>,
    /// What those get before their names with `prefix`.
    #[serde(default)]
    prefix: String,
    /// Whose value wins where both have one: the feature's `original`, or the other's.
    #[serde(default)]
    conflict: Conflict,
    /// A list on each point, with an element for each of its areas.
    point_list: Option<String>,
    /// A list on each area, with an element for each of its points.
    area_list: Option<String>,
    /// The attributes of each element of `point_list`, if not all.
    #[serde(default)]
    point_list_attributes: Vec<AttributePath>,
    /// Those of `area_list`.
    #[serde(default)]
    area_list_attributes: Vec<AttributePath>,
    /// Each part of a multi-point or a multi-polygon becomes a feature of its own.
    #[serde(default)]
    deaggregate: bool,
    /// Only features that agree in these attributes are compared.
    #[serde(default)]
    group_by: Vec<AttributePath>,
}

fn overlaps() -> String {
    "_overlaps".into()
}

impl PointOnAreaOverlayer {
    fn gift<'a>(&'a self, list: &'a Option<String>, list_attributes: &'a [AttributePath]) -> Gift<'a> {
        let Self { merge, prefix, conflict, .. } = self;
        Gift { merge: *merge, prefix, conflict: *conflict, list: list.as_ref(), list_attributes }
    }

    /// The points as they came, as they leave, and their areas.
    fn locate(&self, areas: &Indexed, points: Table) -> Result<(Table, Table, Matches)> {
        let mut matches = Matches::default();
        let wkbs = Vec::from_iter((0..points.rows()).filter_map(|row| points.wkb(row)));
        let envelopes = Vec::from_iter(wkbs.iter().map(|wkb| Shape::envelope_of(wkb)));
        let mut pairs = areas.tree.pairs(&envelopes);
        pairs.retain(|&(row, area)| {
            let point = Shape::with_envelope(wkbs[row as usize], envelopes[row as usize], None);
            Predicate::Intersects.holds_for(&areas.shape(area as usize), &point)
        });
        pairs.sort_unstable();
        let mut pairs = pairs.into_iter().peekable();
        for row in 0..wkbs.len() as u32 {
            matches
                .numbers
                .extend(std::iter::from_fn(|| pairs.next_if(|pair| pair.0 == row)).map(|pair| pair.1 as usize));
            matches.end_row();
        }
        let located =
            self.gift(&self.point_list, &self.point_list_attributes).give(points.clone(), &areas.members, &matches)?;
        let counts = Int64Array::from_iter_values(matches.ranges().map(|own| own.len() as i64));
        Ok((points, with_array(&located, &self.count_attribute, counts)?, matches))
    }
}

impl Transformer for PointOnAreaOverlayer {
    const NAME: &str = "PointOnAreaOverlayer";
    const INPUTS: &[&str] = &["Point", "Area"];
    const OUTPUTS: &[&str] = &["Point", "Area", REJECTED];

    fn attributes(&self) -> Vec<&AttributePath> {
        [&self.group_by, &self.point_list_attributes, &self.area_list_attributes].into_iter().flatten().collect()
    }
}

impl Stateful for PointOnAreaOverlayer {
    fn pace(&self) -> Pace {
        Pace::Blocking
    }

    fn start(self: Arc<Self>, context: &Context) -> Result<Box<dyn State>> {
        relating::start(self, context)
    }
}

impl Relation for PointOnAreaOverlayer {
    const INDEXED: usize = AREAS;

    fn group_by(&self) -> &[AttributePath] {
        &self.group_by
    }

    fn deaggregates(&self) -> bool {
        self.deaggregate
    }

    fn flaw(&self, input: usize, found: Option<GeometryType>, usual: Option<Flaw>) -> Option<Flaw> {
        let unless_point =
            found.filter(|found| found.kind.dimension() != Some(0)).map(|_| Flaw::of_type("it is not a point"));
        if input == AREAS { unless_area(found, usual) } else { usual.or(unless_point) }
    }

    fn relate(
        self: &Arc<Self>,
        areas: &Arc<Indexed>,
        points: Tables<'_>,
        context: &Context,
        out: &mut Outlet<'_>,
    ) -> Result<()> {
        let gift = self.gift(&self.area_list, &self.area_list_attributes);
        let holds_points = gift.is_any() && context.is_linked(AREAS);
        let (mut counts, mut held, mut pairs, mut points_before) = (vec![0; areas.len()], Vec::new(), Vec::new(), 0);
        for next in self.for_each_table(areas, points, context, Self::locate) {
            let (points, located, matches) = next?;
            matches.numbers.iter().for_each(|area| counts[*area] += 1);
            if holds_points {
                for (point, own) in (points_before..).zip(matches.ranges()) {
                    pairs.extend(matches.numbers[own].iter().map(|area| (*area, point)));
                }
                points_before += points.rows();
                held.push(points);
            }
            out.send(POINTS, located)?;
        }
        pairs.sort_unstable();
        let (points, mut pairs) = (Members::new(&held, &context.session)?, pairs.into_iter().peekable());
        for (table, first) in areas.numbered_tables() {
            let mut matches = Matches::default();
            for area in first..first + table.rows() {
                matches.numbers.extend(std::iter::from_fn(|| pairs.next_if(|pair| pair.0 == area)).map(|pair| pair.1));
                matches.end_row();
            }
            let counts = Int64Array::from(counts[first..first + table.rows()].to_vec());
            out.send(AREAS, with_array(&gift.give(table.clone(), &points, &matches)?, &self.count_attribute, counts)?)?;
        }
        Ok(())
    }
}
