use geoferry_catalogue::Catalogue;
use geoferry_data::{GeometryBuilder, GeometryField, Result, Table};
use geoferry_expr::{AttributePath, Expression, Values, as_number};
use geoferry_formats::parse_crs;
use geoferry_geometry::{Coordinate, Dimensions, GeometryType, Kind, TypeSet, write_point};
use geoferry_graph::{Context, Outlet, REJECTED, Stateless, Transformer, mistake_in};
use geoferry_tables::{keep_rows, with_geometry};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::geometry::{Flaw, Parts};
use crate::rejection::without_flawed;

const NO_NUMBER: Flaw =
    Flaw { code: "INVALID_PARAMETER_COORDINATE", message: "a coordinate is missing, or is no number" };
const NO_PATH: Flaw = Flaw::of_type("a vertex can be added only to a point or a line; mode = \"replace\" takes any");

/// Makes a point of values, or adds a vertex to a point or a line.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct VertexCreator {
    /// The x or longitude, such as `"@Value(east)"`.
    x: Expression,
    /// The y or latitude.
    y: Expression,
    /// The height.
    z: Option<Expression>,
    /// With `add`, nothing becomes a point, a point a line, and a line that closes a polygon.
    #[serde(default)]
    mode: Mode,
    /// The CRS of the result. Otherwise the feature keeps its own.
    crs: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Mode {
    #[default]
    Replace,
    Add,
}

impl VertexCreator {
    fn ordinates(&self) -> impl Iterator<Item = &Expression> {
        [&self.x, &self.y].into_iter().chain(&self.z)
    }

    fn dimensions(&self) -> Dimensions {
        if self.z.is_some() { Dimensions::XYZ } else { Dimensions::XY }
    }

    fn write(&self, vertex: Coordinate, old: Option<&[u8]>, wkb: &mut Vec<u8>) -> Result<(), Flaw> {
        let Some(old) = old.filter(|_| self.mode == Mode::Add) else {
            write_point(wkb, vertex, self.dimensions());
            return Ok(());
        };
        let found = GeometryType::of(old).ok().filter(|found| matches!(found.kind, Kind::Point | Kind::LineString));
        let (dimensions, old) = (found.ok_or(NO_PATH)?.dimensions.union(self.dimensions()), Parts::of(old));
        let mut path = [old.points, old.lines.concat(), vec![vertex]].concat();
        path.iter_mut().for_each(|own| {
            [&mut own.z, &mut own.m].into_iter().filter(|value| value.is_nan()).for_each(|value| *value = 0.0)
        });
        let mut parts = Parts::without_any(dimensions);
        match path[..] {
            [only] => parts.points.push(only),
            [first, _, _, .., last] if (first.x, first.y) == (last.x, last.y) => parts.polygons.push(vec![path]),
            _ => parts.lines.push(path),
        }
        parts.write(false, wkb);
        Ok(())
    }
}

impl Transformer for VertexCreator {
    const NAME: &str = "VertexCreator";
    const OUTPUTS: &[&str] = &["Output", REJECTED];

    fn check(&self, _: &Catalogue) -> Result<()> {
        for (key, expression) in ["x", "y", "z"].into_iter().zip(self.ordinates()) {
            if let Some(text) = expression.constant().filter(|constant| as_number(constant).is_none()) {
                return Err(mistake_in(
                    key,
                    format!("\"{text}\" is no number; an attribute is written @Value({text})"),
                ));
            }
        }
        self.crs.iter().try_for_each(|crs| parse_crs(crs).map(drop).map_err(|error| mistake_in("crs", error)))
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        self.ordinates().flat_map(Expression::attributes).collect()
    }

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for VertexCreator {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, context: &Context) -> Result<()> {
        let values = self.ordinates().map(|own| own.evaluate(&table, &context.session)).collect::<Result<Vec<_>>>()?;
        let cells = values.iter().map(Values::cells).collect::<Result<Vec<_>>>()?;
        let (mut geometry, mut flaws, mut wkb) = (GeometryBuilder::new(table.rows(), 0), Vec::new(), Vec::new());
        for row in 0..table.rows() {
            let ordinate = |axis: usize| {
                cells
                    .get(axis)
                    .map_or(Some(0.0), |cells| as_number(&cells.get(row)).filter(|own| own.is_finite()))
                    .ok_or(NO_NUMBER)
            };
            wkb.clear();
            let vertex = ordinate(0).and_then(|x| Ok(Coordinate { x, y: ordinate(1)?, z: ordinate(2)?, m: 0.0 }));
            flaws.push(vertex.and_then(|vertex| self.write(vertex, table.wkb(row), &mut wkb)).err());
            geometry.push(flaws[row].is_none().then_some(&wkb[..]));
        }
        let mut field = table.layer().geometry.clone().unwrap_or_else(|| GeometryField::new(None));
        field.crs = self.crs.clone().or(field.crs);
        let makes_points = self.mode == Mode::Replace || table.geometry().is_none();
        field.types =
            if makes_points { GeometryType::new(Kind::Point, self.dimensions()).into() } else { TypeSet::EMPTY };
        let made = with_geometry(&table, Some((field, geometry.finish()?)))?;
        out.send(0, keep_rows(made, flaws.iter().map(Option::is_none).collect())?)?;
        without_flawed(table, &flaws, out).map(drop)
    }
}
