use std::sync::Arc;

use geoferry_catalogue::Catalogue;
use geoferry_data::{GeometryBuilder, Layer, Result, Table};
use geoferry_geometry::{Cursor, GeometryType, Kind, TypeSet};
use geoferry_graph::{Context, Outlet, Stateless, Transformer, mistake_in};
use geoferry_tables::{aggregated, keep_rows, take_rows};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::geometry::leaves_of;
use crate::rewriting::with_shapes;

const UNFILTERED: &str = "<Unfiltered>";

/// Sends each feature to the port of its kind of geometry. A multi-geometry or a collection is of the kind of its
/// parts, if they have one.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct GeometryFilter {
    /// The kinds that have a port. The others leave by `<Unfiltered>`. `Curve` takes lines and arcs that have no port
    /// of their own.
    #[serde(default = "usual")]
    types: Vec<Family>,
    /// A mixed collection becomes a feature for each kind of its parts.
    #[serde(default)]
    homogenize: bool,
    /// Tells multi-geometries from single ones, a `Path` of several segments from a `Line`, and a `Donut` from a
    /// `Polygon`, which is a `SimpleArea`. The narrowest kind that has a port wins.
    #[serde(default)]
    detailed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
enum Family {
    Null,
    Point,
    Curve,
    Line,
    Arc,
    Area,
    Surface,
    Collection,
    Path,
    SimpleArea,
    Polygon,
    Donut,
    MultiPoint,
    MultiCurve,
    MultiArea,
}

const FIRST_DETAILED: usize = Family::Path as usize;

fn usual() -> Vec<Family> {
    use Family::*;
    vec![Null, Point, Line, Arc, Area, Surface, Collection]
}

impl GeometryFilter {
    /// The port of the narrowest family that has one.
    fn port_of(&self, kind: Option<Kind>, has_holes: bool) -> usize {
        use Family as F;
        let families: &[Family] = match (kind, self.detailed) {
            (None, _) => &[F::Null],
            (Some(Kind::MultiPoint), true) => &[F::MultiPoint],
            (Some(Kind::MultiLineString | Kind::MultiCurve), true) => &[F::MultiCurve],
            (Some(Kind::MultiPolygon | Kind::MultiSurface), true) => &[F::MultiArea],
            (Some(Kind::CompoundCurve), true) => &[F::Path, F::Curve],
            (Some(Kind::Polygon | Kind::CurvePolygon), true) if has_holes => &[F::Donut, F::Area],
            (Some(Kind::Polygon | Kind::CurvePolygon), true) => &[F::Polygon, F::SimpleArea, F::Area],
            (Some(Kind::Point | Kind::MultiPoint), _) => &[F::Point],
            (Some(Kind::LineString | Kind::MultiLineString | Kind::CompoundCurve | Kind::MultiCurve), _) => {
                &[F::Line, F::Curve]
            }
            (Some(Kind::CircularString), _) => &[F::Arc, F::Curve],
            (Some(Kind::Polygon | Kind::MultiPolygon | Kind::CurvePolygon | Kind::MultiSurface), _) => &[F::Area],
            (Some(Kind::PolyhedralSurface | Kind::Tin | Kind::Triangle), _) => &[F::Surface],
            (Some(Kind::GeometryCollection), _) => &[F::Collection],
        };
        families.iter().find_map(|family| self.types.iter().position(|own| own == family)).unwrap_or(self.types.len())
    }

    fn port_for(&self, wkb: Option<&[u8]>) -> Result<usize> {
        let Some(wkb) = wkb else { return Ok(self.port_of(None, false)) };
        let mut cursor = Cursor::new(wkb);
        let kind = match cursor.header()?.kind {
            Kind::GeometryCollection if !self.detailed => match &sorted_parts(wkb)?[..] {
                [alike] => GeometryType::of(alike[0])?.kind,
                _ => Kind::GeometryCollection,
            },
            kind => kind,
        };
        Ok(self.port_of(Some(kind), self.detailed && kind.dimension() == Some(2) && cursor.count()? > 1))
    }

    /// Those of the types that may leave by the port.
    fn types_at(&self, port: usize, types: TypeSet) -> TypeSet {
        if !self.detailed && types.iter().any(|own| own.kind == Kind::GeometryCollection) {
            return TypeSet::EMPTY;
        }
        types
            .iter()
            .filter(|own| [false, true].iter().any(|has_holes| self.port_of(Some(own.kind), *has_holes) == port))
            .collect()
    }
}

/// The points, the curves and the areas of a collection, as far as it has any.
fn sorted_parts(wkb: &[u8]) -> Result<Vec<Vec<&[u8]>>> {
    let mut sorted = vec![Vec::new(); 3];
    for part in leaves_of(wkb)? {
        sorted[usize::from(GeometryType::of(part)?.kind.dimension().unwrap_or_default())].push(part);
    }
    sorted.retain(|alike| !alike.is_empty());
    Ok(sorted)
}

fn homogenized(table: Table) -> Result<Table> {
    let is_collection = |wkb: &&[u8]| GeometryType::of(wkb).is_ok_and(|own| own.kind == Kind::GeometryCollection);
    if !(0..table.rows()).any(|row| table.wkb(row).filter(is_collection).is_some()) {
        return Ok(table);
    }
    let (mut rows, mut geometry) = (Vec::new(), GeometryBuilder::new(table.rows(), 0));
    for row in 0..table.rows() {
        let sorted = table.wkb(row).filter(is_collection).map(sorted_parts).transpose()?.unwrap_or_default();
        if sorted.is_empty() {
            geometry.push(table.wkb(row));
        }
        for alike in sorted {
            geometry.push_with(|wkb| aggregated(&alike, geoferry_tables::Parts::Homogeneous, wkb))?;
        }
        rows.resize(geometry.rows(), row);
    }
    with_shapes(&take_rows(&table, rows)?, TypeSet::EMPTY, geometry.finish()?)
}

impl Transformer for GeometryFilter {
    const NAME: &str = "GeometryFilter";
    const OUTPUTS: &[&str] = &[UNFILTERED];

    fn outputs(&self) -> Vec<String> {
        self.types.iter().map(|family| format!("{family:?}")).chain([UNFILTERED.to_owned()]).collect()
    }

    fn check(&self, _: &Catalogue) -> Result<()> {
        match self.types.iter().find(|family| !self.detailed && **family as usize >= FIRST_DETAILED) {
            Some(family) => Err(mistake_in("types", format!("{family:?} needs detailed = true"))),
            None => Ok(()),
        }
    }

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for GeometryFilter {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, _: &Context) -> Result<()> {
        let table = if self.homogenize { homogenized(table)? } else { table };
        let ports = (0..table.rows()).map(|row| self.port_for(table.wkb(row))).collect::<Result<Vec<_>>>()?;
        for port in 0..=self.types.len() {
            let mut layer = Layer::clone(table.layer());
            layer.geometry.iter_mut().for_each(|field| field.types = self.types_at(port, field.types));
            let own = keep_rows(table.clone(), ports.iter().map(|own| *own == port).collect())?;
            out.send(port, own.described_as(Arc::new(layer))?)?;
        }
        Ok(())
    }
}
