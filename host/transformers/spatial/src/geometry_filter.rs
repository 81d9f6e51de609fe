use std::sync::Arc;

use geoferry_data::{Layer, Result, Table};
use geoferry_geometry::{GeometryType, Kind};
use geoferry_graph::{Context, Outlet, Stateless, Transformer};
use geoferry_tables::keep_rows;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const UNFILTERED: &str = "<Unfiltered>";

/// Sends each feature to the port of its kind of geometry. A multi-geometry is of the kind of its parts.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct GeometryFilter {
    /// The kinds that have a port. The others leave by `<Unfiltered>`.
    #[serde(default = "all")]
    types: Vec<Family>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
enum Family {
    Null,
    Point,
    Line,
    Arc,
    Area,
    Surface,
    Collection,
}

fn all() -> Vec<Family> {
    use Family::*;
    vec![Null, Point, Line, Arc, Area, Surface, Collection]
}

impl Family {
    fn of(kind: Kind) -> Self {
        match kind {
            Kind::Point | Kind::MultiPoint => Self::Point,
            Kind::LineString | Kind::MultiLineString | Kind::CompoundCurve | Kind::MultiCurve => Self::Line,
            Kind::CircularString => Self::Arc,
            Kind::Polygon | Kind::MultiPolygon | Kind::CurvePolygon | Kind::MultiSurface => Self::Area,
            Kind::PolyhedralSurface | Kind::Tin | Kind::Triangle => Self::Surface,
            Kind::GeometryCollection => Self::Collection,
        }
    }
}

impl GeometryFilter {
    fn port_of(&self, family: Family) -> usize {
        self.types.iter().position(|own| *own == family).unwrap_or(self.types.len())
    }
}

impl Transformer for GeometryFilter {
    const NAME: &str = "GeometryFilter";
    const OUTPUTS: &[&str] = &[UNFILTERED];

    fn outputs(&self) -> Vec<String> {
        self.types.iter().map(|family| format!("{family:?}")).chain([UNFILTERED.to_owned()]).collect()
    }

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for GeometryFilter {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, _: &Context) -> Result<()> {
        let port = |row| {
            let found = table.wkb(row).map(GeometryType::of).transpose()?;
            Ok(self.port_of(found.map_or(Family::Null, |found| Family::of(found.kind))))
        };
        let ports = (0..table.rows()).map(port).collect::<Result<Vec<_>>>()?;
        for port in 0..=self.types.len() {
            let mut layer = Layer::clone(table.layer());
            if let Some(field) = &mut layer.geometry {
                field.types = field.types.iter().filter(|found| self.port_of(Family::of(found.kind)) == port).collect();
            }
            let own = keep_rows(table.clone(), ports.iter().map(|own| *own == port).collect())?;
            out.send(port, own.described_as(Arc::new(layer))?)?;
        }
        Ok(())
    }
}
