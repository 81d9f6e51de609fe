use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array, ListArray, StructArray};
use arrow_buffer::{BooleanBuffer, NullBuffer, OffsetBuffer};
use arrow_schema::{DataType, Field};
use geoferry_data::{Attribute, Column, Result, Table};
use geoferry_expr::{AttributePath, Values};
use geoferry_geometry::{Coordinate, GeometryType};
use geoferry_graph::{Context, Outlet, REJECTED, Stateless, Transformer};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::geometry::{Flaw, Path, vertices_of};
use crate::numbers::{with_reals, with_some_reals};
use crate::rewriting::{Failure, Rejections};

/// Writes the coordinates of one vertex into attributes, or those of all into a list.
///
/// Vertices are counted through all parts and rings. A feature that lacks the one asked for is rejected.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct CoordinateExtractor {
    /// Which vertex: 0 is the first, and -1 the last.
    #[serde(default)]
    index: i64,
    /// The attribute for x. With empty text there is none.
    #[serde(default = "x")]
    x: String,
    /// The attribute for y.
    #[serde(default = "y")]
    y: String,
    /// The attribute for the height.
    #[serde(default = "z")]
    z: String,
    /// The height of a geometry that has none. Otherwise the attribute is not set, and a list has 0.
    default_z: Option<f64>,
    /// Instead of those attributes, a list with the members `x`, `y` and `z` for every vertex.
    list: Option<String>,
}

const NO_VERTEX: Flaw = Flaw { code: "INVALID_PARAMETER_INDEX", message: "it has no vertex at that index" };

fn x() -> String {
    "_x".into()
}

fn y() -> String {
    "_y".into()
}

fn z() -> String {
    "_z".into()
}

impl CoordinateExtractor {
    /// `last_resort` is their height if neither the geometry nor the settings give one.
    fn vertices(&self, wkb: Option<&[u8]>, last_resort: f64) -> Result<Path> {
        let Some(wkb) = wkb else { return Ok(Vec::new()) };
        let mut vertices = vertices_of(wkb)?;
        if !GeometryType::of(wkb)?.dimensions.z {
            vertices.iter_mut().for_each(|vertex| vertex.z = self.default_z.unwrap_or(last_resort));
        }
        Ok(vertices)
    }

    fn chosen(&self, wkb: Option<&[u8]>) -> Result<Coordinate, Failure> {
        let vertices = self.vertices(Some(wkb.ok_or(Flaw::NO_GEOMETRY)?), f64::NAN)?;
        let index = if self.index < 0 { vertices.len() as i64 + self.index } else { self.index };
        Ok(*usize::try_from(index).ok().and_then(|index| vertices.get(index)).ok_or(NO_VERTEX)?)
    }

    fn listed(&self, table: &Table, name: &str) -> Result<Table> {
        let paths = (0..table.rows()).map(|row| self.vertices(table.wkb(row), 0.0)).collect::<Result<Vec<_>>>()?;
        let member = |name: &str, of: fn(&Coordinate) -> f64| {
            let values: ArrayRef = Arc::new(Float64Array::from_iter_values(paths.iter().flatten().map(of)));
            (Arc::new(Field::new(name, DataType::Float64, true)), values)
        };
        let items: ArrayRef =
            Arc::new(StructArray::from(vec![member("x", |at| at.x), member("y", |at| at.y), member("z", |at| at.z)]));
        let is_filled = BooleanBuffer::from_iter(paths.iter().map(|path| !path.is_empty()));
        let field = Arc::new(Field::new_list_field(items.data_type().clone(), true));
        let offsets = OffsetBuffer::from_lengths(paths.iter().map(Vec::len));
        let mut column =
            Column::new(Arc::new(ListArray::try_new(field, offsets, items, Some(NullBuffer::new(is_filled.clone())))?));
        column.missing = Some(!&is_filled);
        let attribute = Attribute::new("", column.values.data_type().clone());
        AttributePath::parse(&format!("{}{{}}", name.trim_end_matches("{}"))).set(table, Values { attribute, column })
    }
}

impl Transformer for CoordinateExtractor {
    const NAME: &str = "CoordinateExtractor";
    const OUTPUTS: &[&str] = &["Output", REJECTED];

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for CoordinateExtractor {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, _: &Context) -> Result<()> {
        if let Some(name) = &self.list {
            return out.send(0, self.listed(&table, name)?);
        }
        let mut rejections = Rejections::default();
        let noted = |row| Ok(rejections.note(row, self.chosen(table.wkb(row)))?.unwrap_or(Coordinate::EMPTY));
        let chosen = (0..table.rows()).map(noted).collect::<Result<Vec<_>>>()?;
        let made = with_reals(table.clone(), &self.x, chosen.iter().map(|at| at.x))?;
        let made = with_reals(made, &self.y, chosen.iter().map(|at| at.y))?;
        let heights = Float64Array::from_iter(chosen.iter().map(|at| Some(at.z).filter(|z| !z.is_nan())));
        let made = with_some_reals(made, &self.z, heights, Some(chosen.iter().map(|at| at.z.is_nan()).collect()))?;
        rejections.send(&table, made, out)
    }
}
