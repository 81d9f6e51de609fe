//! Geometries taken apart into points, lines and polygons.

use std::ops::Range;

use geoferry_geometry::{Coordinates, Cursor, GeometryType, Kind, WkbError, has_curves, linearise};

pub type Vertex = [f64; 2];

/// In the order in which they are drawn.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    Area,
    Line,
    Point,
}

#[derive(Default)]
pub struct Shapes {
    vertices: Vec<Vertex>,
    paths: Vec<Range<usize>>,
    /// Each with its colour and its paths.
    shapes: Vec<(Form, u8, Range<usize>)>,
}

pub struct Shape<'a> {
    pub form: Form,
    pub colour: u8,
    paths: &'a [Range<usize>],
    vertices: &'a [Vertex],
}

impl<'a> Shape<'a> {
    /// A polygon's rings, or else one path. None is empty.
    pub fn paths(&self) -> impl Iterator<Item = &'a [Vertex]> {
        self.paths.iter().map(|path| &self.vertices[path.clone()])
    }
}

impl Shapes {
    /// Gives the first of the forms that the geometry has, if any of it can be drawn.
    pub fn add(&mut self, wkb: &[u8], colour: u8) -> Option<Form> {
        let mut straight = Vec::new();
        if has_curves(wkb).ok()? {
            linearise(wkb, &mut straight).ok()?;
        }
        let (mut cursor, before) = (Cursor::new(if straight.is_empty() { wkb } else { &straight }), self.shapes.len());
        let geometry_type = cursor.header().ok()?;
        self.read(&mut cursor, geometry_type, colour).ok()?;
        self.shapes[before..].iter().map(|(form, ..)| *form).min()
    }

    pub fn vertices(&self) -> usize {
        self.vertices.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = Shape<'_>> {
        self.shapes.iter().map(|(form, colour, paths)| Shape {
            form: *form,
            colour: *colour,
            paths: &self.paths[paths.clone()],
            vertices: &self.vertices,
        })
    }

    pub fn clear(&mut self) {
        self.vertices.clear();
        self.paths.clear();
        self.shapes.clear();
    }

    fn read(&mut self, cursor: &mut Cursor<'_>, own: GeometryType, colour: u8) -> Result<(), WkbError> {
        let first_path = self.paths.len();
        let form = match own.kind {
            Kind::Point => {
                self.add_path(cursor.point(own.dimensions)?);
                Form::Point
            }
            Kind::LineString => {
                self.add_path(cursor.sequence(own.dimensions)?);
                Form::Line
            }
            Kind::Polygon | Kind::Triangle => {
                for _ in 0..cursor.count()? {
                    self.add_path(cursor.sequence(own.dimensions)?);
                }
                Form::Area
            }
            _ => {
                for _ in 0..cursor.count()? {
                    let member = cursor.header()?;
                    self.read(cursor, member, colour)?;
                }
                return Ok(());
            }
        };
        if self.paths.len() > first_path {
            self.shapes.push((form, colour, first_path..self.paths.len()));
        }
        Ok(())
    }

    fn add_path(&mut self, coordinates: Coordinates<'_>) {
        let start = self.vertices.len();
        self.vertices.extend(coordinates.xy().filter(|[x, y]| x.is_finite() && y.is_finite()));
        if self.vertices.len() > start {
            self.paths.push(start..self.vertices.len());
        }
    }
}
