//! The innermost array: a struct of `x`, `y`, `z` and `m`, or lists of a fixed size in which they are interleaved.

use arrow_array::cast::AsArray;
use arrow_array::types::Float64Type;
use arrow_array::{Array, FixedSizeListArray, StructArray};
use arrow_buffer::NullBuffer;
use arrow_schema::DataType;
use geoferry_geometry::Dimensions;

pub struct Vertices<'a> {
    pub dimensions: Dimensions,
    /// Each begins with the first vertex's value, and has the next one `stride` further on.
    ordinates: Vec<&'a [f64]>,
    stride: usize,
    /// A vertex is null if any of its ordinates is.
    nulls: Option<NullBuffer>,
}

impl<'a> Vertices<'a> {
    pub fn of(array: &'a dyn Array) -> Option<Self> {
        let vertices = match array.data_type() {
            DataType::FixedSizeList(item, _) => Self::interleaved(array.as_fixed_size_list(), item.name())?,
            _ => Self::separated(array.as_struct_opt()?)?,
        };
        (vertices.ordinates.len() == vertices.dimensions.count()).then_some(vertices)
    }

    fn separated(vertices: &'a StructArray) -> Option<Self> {
        let has = |name| vertices.column_by_name(name).is_some();
        let columns = ["x", "y", "z", "m"].into_iter().filter_map(|name| vertices.column_by_name(name));
        let ordinates = columns.map(|column| Some(&column.as_primitive_opt::<Float64Type>()?.values()[..]));
        let any_null = |nulls: Option<NullBuffer>, more| NullBuffer::union(nulls.as_ref(), more);
        Some(Self {
            dimensions: Dimensions { z: has("z"), m: has("m") },
            ordinates: ordinates.collect::<Option<_>>()?,
            stride: 1,
            nulls: vertices.columns().iter().map(|column| column.nulls()).fold(vertices.nulls().cloned(), any_null),
        })
    }

    /// Only the items' name tells M from Z.
    fn interleaved(vertices: &'a FixedSizeListArray, item_name: &str) -> Option<Self> {
        let (values, stride) = (vertices.values().as_primitive_opt::<Float64Type>()?, vertices.value_length() as usize);
        let m = stride == 4 || item_name == "xym";
        let is_whole = |vertex: usize| (vertex * stride..(vertex + 1) * stride).all(|index| values.is_valid(index));
        let whole = (values.null_count() > 0).then(|| NullBuffer::from_iter((0..vertices.len()).map(is_whole)));
        Some(Self {
            dimensions: Dimensions { z: stride > 2 + usize::from(m), m },
            ordinates: (0..stride).map(|first| values.values().get(first..).unwrap_or_default()).collect(),
            stride,
            nulls: NullBuffer::union(vertices.nulls(), whole.as_ref()),
        })
    }

    #[inline]
    pub fn ordinates_of(&self, vertex: usize) -> Option<impl Iterator<Item = f64>> {
        let is_valid = self.nulls.as_ref().is_none_or(|nulls| nulls.is_valid(vertex));
        is_valid.then(|| self.ordinates.iter().map(move |values| values[vertex * self.stride]))
    }
}
