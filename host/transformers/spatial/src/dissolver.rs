mod cleaning;

use std::collections::BTreeMap;
use std::sync::Arc;

use geo::InteriorPoint;
use geo::coordinate_position::CoordPos;
use geoferry_catalogue::Catalogue;
use geoferry_data::{GeometryBuilder, Result};
use geoferry_expr::AttributePath;
use geoferry_geometry::{GeometryType, Kind, TypeSet, has_curves};
use geoferry_graph::{Context, Outlet, Pace, REJECTED, State, Stateful, Transformer, mistake_in};
use geoferry_tables::{Accumulation, Summariser, Summary, on_pool, with_geometry};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::geometry::{Flaw, Predicate, Prepared, Shape, Tree, envelope_of, geometry_of, locate, union};
use crate::relating::{self, Indexed, Matches, Relation, Tables, unless_area};

const FEATURES_A_TASK: usize = 2048;

/// Merges areas that overlap or share an edge. Each polygon that results is a feature.
///
/// A polygon that meets no other stays exactly as it was. A multi-polygon counts in full towards the sums of each
/// polygon that it has a part in, with a warning. For one feature to a group with true sums, take the geometry from a
/// Dissolver and an Aggregator, and merge in the sums of a second Aggregator. Each group is indexed.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Dissolver {
    /// Only areas that agree in these attributes are merged.
    #[serde(default)]
    group_by: Vec<AttributePath>,
    /// Outlines that are this near are first drawn together, so that narrow gaps close. It is in the unit of the
    /// coordinates.
    #[serde(default)]
    tolerance: f64,
    /// Which other attributes a polygon has: none, those of its `first` feature, or each from the first that has it.
    #[serde(default)]
    accumulation: Accumulation,
    /// An attribute for the number of features that have a part in the polygon.
    count_attribute: Option<String>,
    /// The attributes to add up.
    #[serde(default)]
    sum: Vec<AttributePath>,
    /// The attributes to average.
    #[serde(default)]
    average: Vec<AttributePath>,
    /// A list with an element for each feature.
    list: Option<String>,
    /// The attributes of each element, if not all.
    #[serde(default)]
    list_attributes: Vec<AttributePath>,
}

/// The polygons of some clusters.
struct Dissolved {
    geometry: GeometryBuilder,
    sources: Matches,
    curves: u64,
    without_area: u64,
    /// Features that have a part in several polygons.
    shared: u64,
    given_heights: u64,
}

/// The sets of areas that are linked by meeting, in the order of their first members.
fn clusters(areas: &Arc<Indexed>, context: &Context) -> Result<Vec<Vec<usize>>> {
    let mut leaders = Vec::from_iter(0..areas.len());
    let leader_of = |leaders: &mut [usize], mut number: usize| {
        while leaders[number] != number {
            leaders[number] = leaders[leaders[number]];
            number = leaders[number];
        }
        number
    };
    for number in 0..areas.len() {
        context.session.check_cancelled()?;
        let own = areas.shape(number);
        areas.tree.for_each(&own.envelope, |other| {
            let (one, another) = (leader_of(&mut leaders, number), leader_of(&mut leaders, other));
            if other > number && one != another && Predicate::Intersects.holds_for(&own, &areas.shape(other)) {
                leaders[one.max(another)] = one.min(another);
            }
        });
    }
    let mut clusters = BTreeMap::<usize, Vec<usize>>::new();
    (0..areas.len()).for_each(|number| clusters.entry(leader_of(&mut leaders, number)).or_default().push(number));
    Ok(clusters.into_values().collect())
}

impl Dissolved {
    fn of(areas: &Indexed, clusters: &[Vec<usize>]) -> Result<Self> {
        let mut all = Self {
            geometry: GeometryBuilder::new(0, 0),
            sources: Matches::default(),
            curves: 0,
            without_area: 0,
            shared: 0,
            given_heights: 0,
        };
        for cluster in clusters {
            let first = areas.wkb(cluster[0]);
            if cluster.len() == 1 && matches!(GeometryType::of(first)?.kind, Kind::Polygon | Kind::CurvePolygon) {
                all.push(first, cluster);
                continue;
            }
            let polygons = union(&Vec::from_iter(cluster.iter().map(|number| areas.shape(*number).wkb)));
            let sources = sources_of(&polygons, areas, cluster);
            all.curves += cluster.iter().filter(|number| has_curves(areas.wkb(**number)) == Ok(true)).count() as u64;
            let mut used = sources.concat();
            used.sort_unstable();
            all.shared += used.chunk_by(usize::eq).filter(|uses| uses.len() > 1).count() as u64;
            used.dedup();
            let dimensions = Vec::from_iter(
                cluster.iter().flat_map(|number| GeometryType::of(areas.wkb(*number))).map(|own| own.dimensions),
            );
            let most = dimensions.iter().fold(dimensions[0], |all, own| all.union(*own));
            all.given_heights += dimensions.iter().filter(|own| **own != most).count() as u64;
            all.without_area += (cluster.len() - used.len()) as u64;
            // A sliver that rounding has cut off has no interior point of a feature in it.
            let or_first = |own: &'_ Vec<usize>| if own.is_empty() { cluster[..1].to_vec() } else { own.clone() };
            polygons.iter().zip(&sources).for_each(|(polygon, own)| all.push(polygon, &or_first(own)));
        }
        Ok(all)
    }

    fn push(&mut self, wkb: &[u8], sources: &[usize]) {
        self.geometry.push(Some(wkb));
        self.sources.numbers.extend(sources);
        self.sources.end_row();
    }
}

/// For each polygon, the features that have a part in it.
fn sources_of(polygons: &[Vec<u8>], areas: &Indexed, cluster: &[usize]) -> Vec<Vec<usize>> {
    if polygons.len() == 1 {
        return vec![cluster.to_vec()];
    }
    let prepared = Vec::from_iter(polygons.iter().map(|_| Prepared::default()));
    let shapes = Vec::from_iter(polygons.iter().zip(&prepared).map(|(wkb, prepared)| Shape::new(wkb, prepared)));
    let (tree, mut sources) = (Tree::new(shapes.iter().map(|shape| shape.envelope)), vec![Vec::new(); polygons.len()]);
    for &number in cluster {
        let parts = match geometry_of(areas.shape(number).wkb) {
            geo::Geometry::MultiPolygon(parts) => parts.0,
            geo::Geometry::GeometryCollection(mixed) => {
                mixed.into_iter().flat_map(geo::MultiPolygon::try_from).flatten().collect()
            }
            _ => Vec::new(),
        };
        for inner in parts.iter().filter_map(InteriorPoint::interior_point) {
            tree.for_each(&envelope_of([inner]), |polygon| {
                if sources[polygon].last() != Some(&number) && locate(&shapes[polygon], inner.0) != CoordPos::Outside {
                    sources[polygon].push(number);
                }
            });
        }
    }
    sources
}

impl Transformer for Dissolver {
    const NAME: &str = "Dissolver";
    const OUTPUTS: &[&str] = &["Area", REJECTED];

    fn check(&self, _: &Catalogue) -> Result<()> {
        if self.tolerance >= 0.0 { Ok(()) } else { Err(mistake_in("tolerance", "it is 0 or more")) }
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        [&self.group_by, &self.sum, &self.average, &self.list_attributes].into_iter().flatten().collect()
    }
}

impl Stateful for Dissolver {
    fn pace(&self) -> Pace {
        Pace::Blocking
    }

    fn start(self: Arc<Self>, context: &Context) -> Result<Box<dyn State>> {
        relating::start(self, context)
    }
}

impl Relation for Dissolver {
    const INDEXED: usize = 0;

    fn group_by(&self) -> &[AttributePath] {
        &self.group_by
    }

    fn flaw(&self, _: usize, found: Option<GeometryType>, usual: Option<Flaw>) -> Option<Flaw> {
        unless_area(found, usual)
    }

    fn relate(
        self: &Arc<Self>,
        areas: &Arc<Indexed>,
        _: Tables<'_>,
        context: &Context,
        out: &mut Outlet<'_>,
    ) -> Result<()> {
        let Some(field) = areas.field() else { return Ok(()) };
        let cleaned = (self.tolerance > 0.0).then(|| cleaning::cleaned(areas, self.tolerance, context)).transpose()?;
        let areas = &cleaned.map_or_else(|| areas.clone(), Arc::new);
        let names = |paths: &[AttributePath]| paths.iter().map(AttributePath::to_string).collect();
        let summary = Summary {
            accumulation: self.accumulation,
            keep: names(&self.group_by),
            count: self.count_attribute.clone(),
            sum: names(&self.sum),
            average: names(&self.average),
            list: self.list.clone(),
            list_attributes: names(&self.list_attributes),
            ..Summary::default()
        };
        let mut summariser = Summariser::new(&summary, areas.members.rows(&[])?.layer())?;
        areas.members.tables().iter().try_for_each(|table| summariser.observe(table))?;
        let clusters = clusters(areas, context)?;
        let portions = clusters.chunks(FEATURES_A_TASK).chain(clusters.is_empty().then_some(&[][..]));
        let task = |portion: &[Vec<usize>]| {
            let (areas, portion) = (areas.clone(), portion.to_vec());
            Ok(move || Dissolved::of(&areas, &portion))
        };
        for dissolved in on_pool(&context.session, portions.map(task)) {
            let Dissolved { geometry, sources, curves, without_area, shared, given_heights } = dissolved?;
            let warnings = [
                ("arcs became straight segments", curves),
                ("features without any area are left out", without_area),
                ("areas without Z or M were given 0, as they meet ones that have it", given_heights),
                (
                    "features count in full towards the sums of several polygons",
                    if self.sum.is_empty() { 0 } else { shared },
                ),
            ];
            warnings.iter().filter(|(_, count)| *count > 0).for_each(|(text, count)| context.warn(text, *count));
            let polygons = summariser.push(&areas.members.rows(&sources.numbers)?, sources.ends())?;
            out.send(
                0,
                with_geometry(&polygons, Some((field.clone().with_types(TypeSet::EMPTY), geometry.finish()?)))?,
            )?;
        }
        summariser.warnings().iter().for_each(|(text, count)| context.warn(text, *count));
        Ok(())
    }
}
