//! GeoArrow's native encodings, which are lists of lists of vertices, as WKB.

mod vertices;

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::{Array, BinaryArray};
use geoferry_data::{Error, GeometryBuilder, Result};
use geoferry_geometry::{GeometryType, Kind, WkbWriter};

use self::vertices::Vertices;

/// The kind that a native encoding of this name holds, such as `multipolygon`.
pub fn native_kind(encoding: &str) -> Option<Kind> {
    Kind::from_name(encoding).filter(|kind| *kind <= Kind::MultiPolygon)
}

/// A column in a native encoding.
pub struct Native<'a> {
    rows: &'a dyn Array,
    pub geometry_type: GeometryType,
    /// Outermost first.
    levels: Vec<Level<'a>>,
    vertices: Vertices<'a>,
}

struct Level<'a> {
    lists: &'a dyn Array,
    offsets: Offsets<'a>,
}

enum Offsets<'a> {
    Small(&'a [i32]),
    Large(&'a [i64]),
}

impl<'a> Level<'a> {
    /// Also gives the lists' items.
    fn of(lists: &'a dyn Array) -> Option<(Self, &'a dyn Array)> {
        let small = lists.as_list_opt().map(|lists| (Offsets::Small(lists.value_offsets()), lists.values()));
        let large = || lists.as_list_opt().map(|lists| (Offsets::Large(lists.value_offsets()), lists.values()));
        small.or_else(large).map(|(offsets, items)| (Self { lists, offsets }, items.as_ref()))
    }

    fn items_of(&self, lists: Range<usize>) -> Range<usize> {
        match self.offsets {
            Offsets::Small(offsets) => offsets[lists.start] as usize..offsets[lists.end] as usize,
            Offsets::Large(offsets) => offsets[lists.start] as usize..offsets[lists.end] as usize,
        }
    }
}

impl<'a> Native<'a> {
    /// `None` if the column is not laid out as that kind is.
    pub fn new(rows: &'a dyn Array, kind: Kind) -> Option<Self> {
        let depth = usize::from(kind.dimension()?) + usize::from(kind != kind.single());
        let (mut levels, mut inner) = (Vec::new(), rows);
        for _ in 0..depth {
            let (level, items) = Level::of(inner)?;
            levels.push(level);
            inner = items;
        }
        let vertices = Vertices::of(inner)?;
        Some(Self { rows, geometry_type: GeometryType::new(kind, vertices.dimensions), levels, vertices })
    }

    /// An error's row counts from `first_row`.
    pub fn to_wkb(&self, first_row: u64) -> Result<BinaryArray> {
        let vertices = self.levels.iter().fold(0..self.rows.len(), |lists, level| level.items_of(lists));
        let bytes = vertices.len() * self.geometry_type.dimensions.vertex_size() + self.rows.len() * 16;
        let mut wkb = GeometryBuilder::new(self.rows.len(), bytes);
        for row in 0..self.rows.len() {
            if self.rows.is_null(row) {
                wkb.push(None);
                continue;
            }
            let null_part = || Error::data("a part or a coordinate of the geometry is null");
            wkb.push_with(|out| self.geometry(&mut WkbWriter::new(out), self.geometry_type.kind, 0, row).ok_or(()))
                .map_err(|()| null_part().at_row(first_row + row as u64 + 1))?;
        }
        wkb.finish()
    }

    fn geometry(&self, out: &mut WkbWriter<'_>, kind: Kind, depth: usize, index: usize) -> Option<()> {
        out.header(self.geometry_type.with_kind(kind));
        self.body(out, (kind != kind.single()).then(|| kind.single()), depth, index)
    }

    /// Writes a vertex, or a list's length and items. Only a list of members gives them headers.
    fn body(&self, out: &mut WkbWriter<'_>, members: Option<Kind>, depth: usize, index: usize) -> Option<()> {
        let Some(level) = self.levels.get(depth) else {
            self.vertices.ordinates_of(index)?.for_each(|ordinate| out.ordinate(ordinate));
            return Some(());
        };
        if level.lists.is_null(index) {
            return None;
        }
        let mut items = level.items_of(index..index + 1);
        out.count(items.len());
        items.try_for_each(|item| match members {
            Some(kind) => self.geometry(out, kind, depth + 1, item),
            None => self.body(out, None, depth + 1, item),
        })
    }
}
