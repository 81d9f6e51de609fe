//! What is known of each format beyond what its driver declares.
//!
//! A profile lets the writer choose a form that loses nothing. It is not trusted: reading back finds what it misses.

use geoferry_plugin::geometry::Kind;
use geoferry_plugin::{Error, Result, WriterSupport};

use crate::ffi::{Driver, FieldType, Gdal};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Family {
    Geodatabase,
    MapInfo,
    Gml,
    Kml,
    Dxf,
    SpatiaLite,
    Other,
}

pub struct Profile {
    pub family: Family,
    /// The format's name in the writer's messages.
    pub label: Option<&'static str>,
    /// In order of preference. Empty if the user chooses.
    pub drivers: &'static [&'static str],
    /// Those by which the driver knows what to write. Empty if it takes any.
    pub extensions: &'static [&'static str],
    /// The text of the format's own `.fmf`, whose parameters the host does not pass on.
    metafile: &'static str,
    pub supports: &'static [WriterSupport],
    /// Types that the driver takes in some version and does not keep.
    pub lacks: &'static [FieldType],
    /// Kinds of geometry that are written as a feature for each member.
    pub splits: &'static [Kind],
    /// In bytes.
    pub longest_name: Option<usize>,
    /// Column names that the driver uses itself.
    pub reserved: &'static [&'static str],
}

const OTHER: Profile = Profile {
    family: Family::Other,
    label: None,
    drivers: &[],
    extensions: &[],
    metafile: "",
    supports: &[WriterSupport::UtcOffsets, WriterSupport::Curves],
    lacks: &[],
    splits: &[],
    longest_name: None,
    reserved: &[],
};

const MAPINFO: Profile = Profile {
    family: Family::MapInfo,
    label: Some("MapInfo"),
    drivers: &["MapInfo File"],
    supports: &[WriterSupport::OnlyOneLayer],
    lacks: &[FieldType::Int64, FieldType::Real32, FieldType::Json],
    splits: &[Kind::MultiPoint, Kind::GeometryCollection],
    longest_name: Some(31),
    ..OTHER
};

impl Profile {
    pub fn of(format: &str) -> &'static Self {
        use FieldType::*;
        match format {
            "FILEGDB" => &Self {
                family: Family::Geodatabase,
                label: Some("a File Geodatabase"),
                drivers: &["OpenFileGDB"],
                lacks: &[Int64, Date, Time, Boolean, Json],
                longest_name: Some(64),
                ..OTHER
            },
            "MAPINFO" => &Self { extensions: &["tab"], metafile: include_str!("../mapinfo.fmf"), ..MAPINFO },
            "MIF" => &Self { extensions: &["mif"], metafile: include_str!("../mif.fmf"), ..MAPINFO },
            "GML" => &Self {
                family: Family::Gml,
                label: Some("GML"),
                drivers: &["GML"],
                metafile: include_str!("../gml.fmf"),
                supports: &[WriterSupport::UtcOffsets, WriterSupport::Curves, WriterSupport::Missing],
                lacks: &[Binary, Json],
                reserved: &["geometryProperty", "boundedBy"],
                ..OTHER
            },
            "OGCKML" => &Self {
                family: Family::Kml,
                label: Some("KML"),
                drivers: &["LIBKML", "KML"],
                extensions: &["kml", "kmz"],
                supports: &[WriterSupport::OnlyLonLat],
                lacks: &[Boolean, Int16, Int64, Real32, Json, Binary, Date, Time, DateTime],
                ..OTHER
            },
            "ACAD" => &Self {
                family: Family::Dxf,
                label: Some("DXF"),
                drivers: &["DXF"],
                supports: &[],
                splits: &[Kind::MultiPoint, Kind::MultiLineString, Kind::MultiPolygon, Kind::GeometryCollection],
                ..OTHER
            },
            "SPATIALITE" => &Self {
                family: Family::SpatiaLite,
                label: Some("SpatiaLite"),
                drivers: &["SQLite"],
                reserved: &["ogc_fid"],
                supports: &[WriterSupport::UtcOffsets],
                ..OTHER
            },
            "IGDS" => &Self { drivers: &["DGN"], ..OTHER },
            "OSM" => &Self { drivers: &["OSM"], ..OTHER },
            "TOPOJSON" => &Self { drivers: &["TopoJSON"], ..OTHER },
            _ => &OTHER,
        }
    }

    /// The extensions of the other files that belong to a dataset.
    pub fn sidecars(&self) -> impl Iterator<Item = &'static str> {
        let lists = self.metafile.lines().filter_map(|line| line.strip_prefix("FORMAT_PARAMETER SIDECARS "));
        lists.flat_map(|list| list.trim_matches('"').split(' '))
    }

    /// Whether replacing some layers keeps the others.
    pub fn is_container(&self) -> bool {
        matches!(self.family, Family::Geodatabase | Family::SpatiaLite)
    }

    /// The format's driver, or else the one that the user has named, if any.
    pub fn driver(&self, gdal: &'static Gdal, named: Option<String>) -> Result<Option<Driver>> {
        let named = named.filter(|name| !name.is_empty());
        let names = Vec::from_iter(self.drivers.iter().copied().chain(named.as_deref()));
        let Some(first) = names.first() else { return Ok(None) };
        let (major, minor) = gdal.version;
        let absent =
            || format!("this machine's GDAL {major}.{minor} has no vector driver \"{first}\"; see ogrinfo --formats");
        names.iter().find_map(|name| Driver::named(gdal, name)).map(Some).ok_or_else(|| Error::unsupported(absent()))
    }
}
