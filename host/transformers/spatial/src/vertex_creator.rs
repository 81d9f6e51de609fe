use std::sync::Arc;

use geoferry_catalogue::Catalogue;
use geoferry_data::{Layer, Result, Table, Value};
use geoferry_expr::{AttributePath, Expression, Values, as_number, as_text};
use geoferry_formats::parse_crs;
use geoferry_geometry::{Coordinate, Dimensions, GeometryType, Kind, TypeSet, write_point};
use geoferry_graph::{Context, Outlet, REJECTED, Stateless, Transformer, mistake_in};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::geometry::{Flaw, Parts, same_place, vertices_of, with_zeros};
use crate::numbers::Numeric;
use crate::rewriting::{Failure, rewritten};

const NO_COORDINATE: Flaw =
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
    /// The height. Where it is missing or empty, the vertex has none.
    z: Option<Expression>,
    /// With `add`, nothing becomes a point, a point a line, and a line that closes a polygon.
    #[serde(default)]
    mode: Mode,
    /// Where only the line or only the vertex has heights, the other gets `zero` or that of its `neighbor`, or they
    /// `drop`. With `vertex` the line has heights only if the vertex does.
    #[serde(default)]
    missing_heights: MissingHeights,
    /// A vertex that repeats the last one is not added.
    #[serde(default)]
    ignore_duplicates: bool,
    /// A line that closes stays a line.
    #[serde(default)]
    keep_lines: bool,
    /// Removes the attributes that `x`, `y` and `z` read.
    #[serde(default)]
    remove_attributes: bool,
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

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum MissingHeights {
    #[default]
    Zero,
    Neighbor,
    Drop,
    Vertex,
}

fn dimensions_of(has_z: bool) -> Dimensions {
    if has_z { Dimensions::XYZ } else { Dimensions::XY }
}

impl VertexCreator {
    fn ordinates(&self) -> impl Iterator<Item = &Expression> {
        [&self.x, &self.y].into_iter().chain(&self.z)
    }

    fn crs(&self) -> Option<&str> {
        self.crs.as_deref().filter(|crs| !crs.is_empty())
    }

    /// The vertex has NaN for a height that it lacks.
    fn write(&self, mut vertex: Coordinate, old: Option<&[u8]>, wkb: &mut Vec<u8>) -> Result<(), Failure> {
        let has_z = !vertex.z.is_nan();
        let Some(old) = old.filter(|_| self.mode == Mode::Add) else {
            write_point(wkb, vertex, dimensions_of(has_z));
            return Ok(());
        };
        let (GeometryType { kind, mut dimensions }, mut path) = (GeometryType::of(old)?, vertices_of(old)?);
        if !matches!(kind, Kind::Point | Kind::LineString) {
            return Err(NO_PATH.into());
        }
        let last = path.last().copied().unwrap_or(vertex);
        if self.missing_heights == MissingHeights::Neighbor {
            (vertex.z, vertex.m) = (if has_z { vertex.z } else { last.z }, last.m);
            path.iter_mut().filter(|_| !dimensions.z).for_each(|own| own.z = vertex.z);
        }
        let repeats = same_place(&last, &vertex) && (!has_z || !dimensions.z || last.z == vertex.z);
        if path.is_empty() || !(self.ignore_duplicates && repeats) {
            path.push(vertex);
        }
        dimensions.m &= self.missing_heights != MissingHeights::Drop;
        dimensions.z = match self.missing_heights {
            MissingHeights::Zero | MissingHeights::Neighbor => dimensions.z || has_z,
            MissingHeights::Drop => has_z && (dimensions.z || path.len() == 1),
            MissingHeights::Vertex => has_z,
        };
        Parts::of_path(with_zeros(path), dimensions, !self.keep_lines).write(false, wkb);
        Ok(())
    }

    /// The points' types, as far as they are known. Only the values tell whether heights from an attribute are there.
    fn types(&self, source: &Table, made: &Table) -> TypeSet {
        if self.mode == Mode::Add && source.geometry().is_some() {
            return TypeSet::EMPTY;
        }
        let found =
            (0..made.rows()).filter(|_| !self.is_steady()).flat_map(|row| GeometryType::of(made.wkb(row)?).ok());
        let may_have_z =
            self.z.as_ref().is_some_and(|z| z.attributes().iter().all(|path| path.exists_in(source.layer())));
        let found = TypeSet::from_iter(found);
        if found.is_empty() { GeometryType::new(Kind::Point, dimensions_of(may_have_z)).into() } else { found }
    }
}

impl Transformer for VertexCreator {
    const NAME: &str = "VertexCreator";
    const OUTPUTS: &[&str] = &["Output", REJECTED];

    fn check(&self, _: &Catalogue) -> Result<()> {
        Numeric([("x", &self.x), ("y", &self.y)]).check()?;
        self.z.iter().try_for_each(|z| Numeric([("z", z)]).check())?;
        self.crs().iter().try_for_each(|crs| parse_crs(crs).map(drop).map_err(|error| mistake_in("crs", error)))
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        self.ordinates().flat_map(Expression::attributes).collect()
    }

    fn is_steady(&self) -> bool {
        self.z.as_ref().is_none_or(|z| z.constant().is_some())
    }
}

impl Stateless for VertexCreator {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, context: &Context) -> Result<()> {
        let values = self.ordinates().map(|own| own.evaluate(&table, &context.session)).collect::<Result<Vec<_>>>()?;
        let cells = values.iter().map(Values::cells).collect::<Result<Vec<_>>>()?;
        let number = |value: &Value<'_>| as_number(value).filter(|own| own.is_finite()).ok_or(NO_COORDINATE);
        let (made, rejections) = rewritten(&table, TypeSet::EMPTY, |row, wkb| {
            let z = cells.get(2).map_or(Value::Missing, |cells| cells.get(row));
            let z = number(&z).or_else(|flaw| if as_text(&z).is_empty() { Ok(f64::NAN) } else { Err(flaw) })?;
            let place = Coordinate::xy(number(&cells[0].get(row))?, number(&cells[1].get(row))?);
            self.write(Coordinate { z, ..place }, table.wkb(row), wkb)
        })?;
        let mut layer = Layer::clone(made.layer());
        if let Some(field) = &mut layer.geometry {
            field.types = self.types(&table, &made);
            field.crs = self.crs().map(str::to_owned).or(field.crs.take());
        }
        let mut used_up = self.attributes().into_iter().filter(|_| self.remove_attributes);
        rejections.send(
            &table,
            used_up.try_fold(made.described_as(Arc::new(layer))?, |made, path| path.remove(&made))?,
            out,
        )
    }
}
