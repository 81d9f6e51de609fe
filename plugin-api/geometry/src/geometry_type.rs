//! A kind of geometry together with its dimensions.

use std::{fmt, str::FromStr};

use crate::{Kind, WkbError, normalise::AnyHeader};

/// Which ordinates a vertex has beside x and y.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Dimensions {
    // M is declared first so that the derived order is that of the ISO codes: XY, XYZ, XYM, XYZM.
    /// Vertices have a measure.
    pub m: bool,
    /// Vertices have a height.
    pub z: bool,
}

impl Dimensions {
    /// Neither height nor measure.
    pub const XY: Self = Self { z: false, m: false };
    /// Height only.
    pub const XYZ: Self = Self { z: true, m: false };
    /// Measure only.
    pub const XYM: Self = Self { z: false, m: true };
    /// Height and measure.
    pub const XYZM: Self = Self { z: true, m: true };
    /// All four, in the order of the ISO codes.
    pub const ALL: [Self; 4] = [Self::XY, Self::XYZ, Self::XYM, Self::XYZM];

    /// The number of ordinates in a vertex: 2, 3 or 4.
    #[inline]
    pub const fn count(self) -> usize {
        2 + self.z as usize + self.m as usize
    }

    /// The number of bytes in a vertex.
    #[inline]
    pub const fn vertex_size(self) -> usize {
        self.count() * size_of::<f64>()
    }

    /// The ordinates that either has.
    #[inline]
    pub const fn union(self, other: Self) -> Self {
        Self { z: self.z || other.z, m: self.m || other.m }
    }

    /// The WKT tag: nothing, `Z`, `M` or `ZM`.
    pub const fn tag(self) -> &'static str {
        ["", "Z", "M", "ZM"][self.index()]
    }

    pub(crate) fn from_tag(tag: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|dimensions| dimensions.tag().eq_ignore_ascii_case(tag))
    }

    /// The position in [`Self::ALL`], which is also the thousands of the ISO code.
    #[inline]
    pub(crate) const fn index(self) -> usize {
        self.z as usize + 2 * self.m as usize
    }
}

impl fmt::Display for Dimensions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "XY{}", self.tag())
    }
}

/// What a WKB header says. As text it reads `Point`, `MultiPolygon Z` or `Point ZM`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GeometryType {
    pub kind: Kind,
    pub dimensions: Dimensions,
}

impl GeometryType {
    /// The type with this kind and these dimensions.
    #[inline]
    pub const fn new(kind: Kind, dimensions: Dimensions) -> Self {
        Self { kind, dimensions }
    }

    /// The ISO WKB code: the kind's code, plus 1000 for Z and 2000 for M.
    #[inline]
    pub const fn iso_code(self) -> u32 {
        self.kind.code() + 1000 * self.dimensions.index() as u32
    }

    /// The type with this ISO WKB code.
    #[inline]
    pub fn from_iso_code(code: u32) -> Option<Self> {
        Some(Self::new(Kind::from_code(code % 1000)?, *Dimensions::ALL.get(code as usize / 1000)?))
    }

    /// The type of a geometry in any flavour of WKB. Only the header is read.
    #[inline]
    pub fn of(wkb: &[u8]) -> Result<Self, WkbError> {
        if let [1, code, 0, 0, 0, ..] = *wkb
            && let Some(kind) = Kind::from_code(code.into())
        {
            return Ok(Self::new(kind, Dimensions::XY));
        }
        Ok(AnyHeader::of(wkb)?.geometry_type)
    }

    /// The same dimensions with another kind.
    #[inline]
    pub const fn with_kind(self, kind: Kind) -> Self {
        Self::new(kind, self.dimensions)
    }

    /// Reads a kind's name and any tag after it, in any letter case: `POINT`, `PointZM`, `Point Z`.
    pub(crate) fn from_name(name: &str) -> Option<Self> {
        Kind::ALL.into_iter().find_map(|kind| {
            let (start, tag) = name.split_at_checked(kind.name().len())?;
            if !start.eq_ignore_ascii_case(kind.name()) {
                return None;
            }
            Some(Self::new(kind, Dimensions::from_tag(tag.trim_ascii_start())?))
        })
    }
}

impl fmt::Display for GeometryType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.dimensions {
            Dimensions::XY => f.pad(self.kind.name()),
            dimensions => f.pad(&format!("{} {}", self.kind, dimensions.tag())),
        }
    }
}

/// Text that names no [`GeometryType`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("'{0}' is not a geometry type; write one such as Point, LineString M or MultiPolygon Z")]
pub struct UnknownGeometryType(String);

impl FromStr for GeometryType {
    type Err = UnknownGeometryType;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::from_name(text.trim()).ok_or_else(|| UnknownGeometryType(text.to_owned()))
    }
}
