//! WKB as a geometry object.

use geoferry_plugin::geometry::{Coordinate, Coordinates, Cursor, GeometryType, Kind};
use geoferry_plugin::number::write_real;
use geoferry_plugin::{Error, Result};

use super::feature::close;

const NO_PLACE: &str = "JSON has no NaN or infinity, so a geometry with such an x or y would become null";
const NO_HEIGHT: &str = "JSON has no NaN or infinity, so a position with such a height would lose it";

/// What was written, and what was adapted on the way.
#[derive(Default)]
pub struct GeometryCounts {
    pub written: u64,
    pub measured: u64,
    pub surfaces: u64,
    pub empty_points: u64,
    /// Whether a position cannot be longitude and latitude.
    pub is_out_of_range: bool,
}

#[derive(Clone, Copy)]
pub struct Style {
    pub keeps_winding: bool,
    pub decimals: Option<usize>,
}

/// Appends a geometry or null. If it had to be changed, the result says how.
pub fn write_geometry(
    wkb: Option<&[u8]>,
    style: Style,
    out: &mut Vec<u8>,
    counts: &mut GeometryCounts,
) -> Result<Option<&'static str>> {
    let Some(wkb) = wkb else {
        out.extend_from_slice(b"null");
        return Ok(None);
    };
    let start = out.len();
    let mut encoder = Encoder { cursor: Cursor::new(wkb), out, counts, style, lacks_place: false, lacks_height: false };
    let geometry_type = encoder.object()?;
    let Encoder { lacks_place, lacks_height, .. } = encoder;
    if lacks_place {
        out.truncate(start);
        out.extend_from_slice(b"null");
        return Ok(Some(NO_PLACE));
    }
    counts.written += 1;
    counts.measured += u64::from(geometry_type.dimensions.m);
    Ok(lacks_height.then_some(NO_HEIGHT))
}

#[inline(never)]
fn rounded(ordinates: [f64; 3], decimals: usize) -> [f64; 3] {
    ordinates.map(|ordinate| format!("{ordinate:.decimals$}").parse().unwrap_or(ordinate))
}

struct Encoder<'a> {
    cursor: Cursor<'a>,
    out: &'a mut Vec<u8>,
    counts: &'a mut GeometryCounts,
    style: Style,
    lacks_place: bool,
    lacks_height: bool,
}

impl Encoder<'_> {
    /// The host has validated the WKB, which bounds the recursion.
    fn object(&mut self) -> Result<GeometryType> {
        let geometry_type = self.cursor.header()?;
        let kind = geometry_type.kind.without_surfaces();
        self.counts.surfaces += u64::from(kind != geometry_type.kind);
        self.out.extend_from_slice(br#"{"type":""#);
        self.out.extend_from_slice(kind.name().as_bytes());
        if kind == Kind::GeometryCollection {
            self.out.extend_from_slice(br#"","geometries":"#);
            self.array(|this, _| this.object().map(|_| true))?;
        } else {
            self.out.extend_from_slice(br#"","coordinates":"#);
            if !self.coordinates(geometry_type)? {
                self.out.extend_from_slice(b"[]");
            }
        }
        self.out.push(b'}');
        Ok(geometry_type)
    }

    /// Returns whether anything was written, which is not so for an empty point.
    fn coordinates(&mut self, GeometryType { kind, dimensions }: GeometryType) -> Result<bool> {
        match kind.without_surfaces() {
            Kind::Point => {
                let point = self.cursor.point(dimensions)?.get(0);
                if point.is_empty() {
                    return Ok(false);
                }
                self.position(point, dimensions.z);
            }
            Kind::LineString => {
                let line = self.cursor.sequence(dimensions)?;
                self.line(line, false);
            }
            Kind::Polygon => self.array(|this, index| {
                let ring = this.cursor.sequence(dimensions)?;
                // RFC 7946, 3.1.6: outer rings run counter-clockwise, and holes clockwise.
                let area = if this.style.keeps_winding { 0.0 } else { ring.signed_area() };
                this.line(ring, if index == 0 { area < 0.0 } else { area > 0.0 });
                Ok(true)
            })?,
            Kind::MultiPoint | Kind::MultiLineString | Kind::MultiPolygon => self.array(|this, _| {
                let member = this.cursor.header()?;
                let is_written = this.coordinates(member)?;
                this.counts.empty_points += u64::from(!is_written);
                Ok(is_written)
            })?,
            other => return Err(Error::unsupported(format!("GeoJSON cannot hold a {other}"))),
        }
        Ok(true)
    }

    /// Reads a count, and makes an array of what `element` writes that many times.
    fn array(&mut self, mut element: impl FnMut(&mut Self, usize) -> Result<bool>) -> Result<()> {
        self.out.push(b'[');
        for index in 0..self.cursor.count()? {
            if element(self, index)? {
                self.out.push(b',');
            }
        }
        close(self.out, b']');
        Ok(())
    }

    fn line(&mut self, line: Coordinates<'_>, is_reversed: bool) {
        self.out.push(b'[');
        let count = line.len();
        for index in 0..count {
            self.position(line.get(if is_reversed { count - 1 - index } else { index }), line.dimensions().z);
            self.out.push(b',');
        }
        close(self.out, b']');
    }

    #[inline(always)]
    fn position(&mut self, Coordinate { x, y, z, .. }: Coordinate, has_z: bool) {
        if !(x.abs() <= 180.0 && y.abs() <= 90.0) {
            self.counts.is_out_of_range = true;
            self.lacks_place |= !(x.is_finite() && y.is_finite());
        }
        let [x, y, z] = self.style.decimals.map_or([x, y, z], |decimals| rounded([x, y, z], decimals));
        self.out.push(b'[');
        write_real(x, self.out);
        self.out.push(b',');
        write_real(y, self.out);
        if z.is_finite() {
            self.out.push(b',');
            write_real(z, self.out);
        } else {
            self.lacks_height |= has_z;
        }
        self.out.push(b']');
    }
}
