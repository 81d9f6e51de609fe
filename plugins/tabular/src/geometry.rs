//! A row's geometry, from WKT or from coordinate columns.

use std::ops::Range;

use geoferry_plugin::geometry::{Coordinate, Dimensions, GeometryType, Kind, TypeSet, wkt, write_point};

use crate::evidence::Example;
use crate::numbers;
use crate::settings::Decimal;

/// One row's values.
pub trait Fields {
    fn offset(&self) -> u64;

    /// A value as text, or `None` for null. It need only be a description of a value that is stored in another form.
    fn text(&self, column: usize) -> Option<&str>;

    /// A value that is stored as a number.
    #[inline(always)]
    fn number(&self, _column: usize) -> Option<f64> {
        None
    }

    #[inline(always)]
    fn trimmed(&self, column: usize) -> &str {
        self.text(column).unwrap_or_default().trim_ascii()
    }
}

/// The columns of a point's ordinates.
#[derive(Clone, Copy, Debug)]
pub struct PointColumns {
    pub x: usize,
    pub y: usize,
    pub z: Option<usize>,
    pub is_lon_lat: bool,
}

/// Where geometry is to be found.
#[derive(Clone, Copy, Debug)]
pub enum GeometrySource {
    Wkt(usize),
    Points(PointColumns),
}

/// A value that should give a geometry and does not.
#[derive(Clone, Debug)]
pub struct BadGeometry {
    pub column: usize,
    pub value: Example,
    pub reason: String,
}

/// What was read beside the WKB.
#[derive(Default)]
pub struct Found {
    srid: Option<u32>,
    is_beyond_degrees: bool,
}

impl GeometrySource {
    pub fn columns(self) -> Vec<usize> {
        match self {
            Self::Wkt(column) => vec![column],
            Self::Points(PointColumns { x, y, z, .. }) => [x, y].into_iter().chain(z).collect(),
        }
    }

    /// Appends the row's WKB, or nothing if its fields are empty. `mark` gives a column's decimal mark, if that is known.
    #[inline]
    pub fn read(
        self,
        row: &impl Fields,
        mark: impl Fn(usize) -> Option<Decimal>,
        out: &mut Vec<u8>,
    ) -> Result<Found, Box<BadGeometry>> {
        let bad = |column, reason: String| {
            Box::new(BadGeometry { column, value: Example::new(row.offset(), row.trimmed(column).as_bytes()), reason })
        };
        match self {
            Self::Wkt(column) => match row.trimmed(column) {
                "" => Ok(Found::default()),
                text => match wkt::parse(text, out) {
                    Ok(parsed) => Ok(Found { srid: parsed.srid.filter(|&srid| srid != 0), ..Found::default() }),
                    Err(error) => Err(bad(column, format!("is {error}"))),
                },
            },
            Self::Points(PointColumns { x, y, z, .. }) => {
                if row.trimmed(x).is_empty() && row.trimmed(y).is_empty() {
                    return Ok(Found::default());
                }
                let ordinate = |column| {
                    row.number(column)
                        .or_else(|| ordinate(row.trimmed(column).as_bytes(), mark(column)))
                        .ok_or_else(|| bad(column, "is not a coordinate".to_owned()))
                };
                let mut point = Coordinate::xy(ordinate(x)?, ordinate(y)?);
                let z = z.filter(|&z| !row.trimmed(z).is_empty());
                if let Some(z) = z {
                    point.z = ordinate(z)?;
                }
                write_point(out, point, if z.is_some() { Dimensions::XYZ } else { Dimensions::XY });
                Ok(Found { srid: None, is_beyond_degrees: is_beyond_degrees(point.x, point.y) })
            }
        }
    }
}

/// Whatever the column's mark, a number that can only be read with the other one is a good coordinate.
#[inline(always)]
fn ordinate(text: &[u8], mark: Option<Decimal>) -> Option<f64> {
    numbers::short_real(text).filter(|_| mark != Some(Decimal::Comma)).or_else(|| any_ordinate(text, mark))
}

fn any_ordinate(text: &[u8], mark: Option<Decimal>) -> Option<f64> {
    let marks = match mark.unwrap_or_else(|| if text.contains(&b',') { Decimal::Comma } else { Decimal::Point }) {
        Decimal::Point => [Decimal::Point, Decimal::Comma],
        Decimal::Comma => [Decimal::Comma, Decimal::Point],
    };
    numbers::coordinate(text, marks[0]).or_else(|| numbers::coordinate(text, marks[1]))
}

#[inline(always)]
fn plain_ordinate(row: &impl Fields, column: usize) -> Option<f64> {
    match row.number(column) {
        None => numbers::short_real(row.text(column)?.as_bytes()),
        stored => stored,
    }
}

#[inline]
fn is_beyond_degrees(x: f64, y: f64) -> bool {
    x.abs() > 360.0 || y.abs() > 90.0
}

/// Whether a comma could be the decimal mark or group thousands.
fn is_ambiguous(text: &[u8]) -> bool {
    matches!(text, [.., b',', _, _, _])
        && [Decimal::Point, Decimal::Comma].iter().all(|mark| numbers::coordinate(text, *mark).is_some())
}

/// Whether text begins as WKT does, with more than the name of a kind.
pub fn resembles_wkt(text: &[u8]) -> bool {
    let starts_with =
        |word: &str| text.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word.as_bytes()));
    let has_body = || text.contains(&b'(') || text.ends_with(b"EMPTY");
    starts_with("SRID=") || (Kind::ALL.iter().any(|kind| starts_with(kind.name())) && has_body())
}

/// What the rows say of one place where geometry may be.
#[derive(Clone, Debug, Default)]
pub struct GeometryEvidence {
    pub types: TypeSet,
    pub bad_count: u64,
    pub first_bad: Option<Box<BadGeometry>>,
    /// Some bad value was meant as WKT.
    pub has_bad_wkt: bool,
    /// The lowest and the highest SRID.
    pub srids: Option<Range<u32>>,
    /// The first row that cannot be longitude and latitude.
    pub beyond_degrees: Option<u64>,
    /// The first coordinate, with its column, that needs the decimal mark to be known.
    pub ambiguous: Option<(usize, Example)>,
}

impl GeometryEvidence {
    /// `wkb` is only room to work in.
    #[inline]
    pub fn observe(&mut self, source: GeometrySource, row: &impl Fields, mark: Option<Decimal>, wkb: &mut Vec<u8>) {
        if let GeometrySource::Points(PointColumns { x, y, z, is_lon_lat }) = source {
            if let (Some(x), Some(y), true) =
                (plain_ordinate(row, x), plain_ordinate(row, y), z.is_none() && mark != Some(Decimal::Comma))
            {
                self.types.insert(GeometryType::new(Kind::Point, Dimensions::XY));
                self.beyond_degrees = self.beyond_degrees.or(is_beyond_degrees(x, y).then_some(row.offset()));
                return;
            }
            if !is_lon_lat && mark.is_none() && self.ambiguous.is_none() {
                let text = |column| row.trimmed(column).as_bytes();
                let column = [x, y].into_iter().find(|&column| is_ambiguous(text(column)));
                self.ambiguous = column.map(|column| (column, Example::new(row.offset(), text(column))));
            }
        }
        self.observe_any(source, row, mark, wkb);
    }

    fn observe_any(&mut self, source: GeometrySource, row: &impl Fields, mark: Option<Decimal>, wkb: &mut Vec<u8>) {
        wkb.clear();
        match source.read(row, |_| mark, wkb) {
            Ok(_) if wkb.is_empty() => {}
            Ok(found) => {
                if let Ok(geometry_type) = GeometryType::of(wkb) {
                    self.types.insert(geometry_type);
                }
                self.widen_srids(found.srid.map(|srid| srid..srid));
                self.beyond_degrees = self.beyond_degrees.or(found.is_beyond_degrees.then_some(row.offset()));
            }
            Err(bad) => {
                self.has_bad_wkt = self.has_bad_wkt || resembles_wkt(row.trimmed(bad.column).as_bytes());
                self.bad_count += 1;
                self.first_bad.get_or_insert(bad);
            }
        }
    }

    #[inline]
    fn widen_srids(&mut self, more: Option<Range<u32>>) {
        if let Some(more) = more {
            let known = self.srids.get_or_insert(more.clone());
            *known = known.start.min(more.start)..known.end.max(more.end);
        }
    }

    pub fn merge(&mut self, later: Self) {
        self.types = self.types.union(later.types);
        self.bad_count += later.bad_count;
        self.first_bad = self.first_bad.take().or(later.first_bad);
        self.has_bad_wkt |= later.has_bad_wkt;
        self.widen_srids(later.srids);
        self.beyond_degrees = self.beyond_degrees.or(later.beyond_degrees);
        self.ambiguous = self.ambiguous.take().or(later.ambiguous);
    }
}
