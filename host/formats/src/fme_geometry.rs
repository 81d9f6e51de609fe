//! Geometry in terms of FME's names, for `GEOM_MAP` and schema features.

use geoferry_catalogue::Format;
use geoferry_geometry::{Dimensions, GeometryType, Kind, TypeSet};

/// The name that a kind has on the right of a `GEOM_MAP` line.
pub fn fme_geometry_of(kind: Kind) -> &'static str {
    match kind {
        Kind::Point | Kind::MultiPoint => "fme_point",
        Kind::LineString | Kind::MultiLineString | Kind::CompoundCurve | Kind::MultiCurve => "fme_line",
        Kind::CircularString => "fme_arc",
        Kind::Polygon | Kind::MultiPolygon | Kind::CurvePolygon | Kind::MultiSurface => "fme_polygon",
        Kind::PolyhedralSurface | Kind::Tin | Kind::Triangle => "fme_surface",
        Kind::GeometryCollection => "fme_collection",
    }
}

/// The types that a schema feature's `fme_geometry` allows: empty if any may occur, and `None` if there is no geometry.
/// Each name is the format's own, one from the right of `GEOM_MAP`, or a value of `fme_type`.
pub fn declared_types(names: &[String], format: &Format) -> Option<TypeSet> {
    let map = &format.metafile.geometry_map;
    let mut sets = Vec::new();
    for name in names {
        // A format's name that stands for several of FME's allows them all.
        let mut meanings = Vec::from_iter(map.meanings(name));
        if meanings.is_empty() {
            meanings.push(name);
        }
        sets.extend(meanings.into_iter().filter_map(types_named));
    }
    sets.into_iter()
        .reduce(|all, more| if all.is_empty() || more.is_empty() { TypeSet::EMPTY } else { all.union(more) })
}

fn types_named(fme: &str) -> Option<TypeSet> {
    let fme = fme.to_ascii_lowercase();
    let meant: &[&str] = match fme.as_str() {
        "fme_no_geom" | "fme_undefined" | "fme_no_map" => return None,
        "fme_area" | "fme_donut" | "fme_ellipse" | "fme_rectangle" | "fme_rounded_rectangle" => &["fme_polygon"],
        "fme_line" | "fme_arc" => &["fme_line", "fme_arc"],
        "fme_text" => &["fme_point"],
        "fme_collection" => &[],
        other => &[other],
    };
    let kinds = Kind::ALL.into_iter().filter(|kind| meant.contains(&fme_geometry_of(*kind)));
    Some(kinds.flat_map(|kind| Dimensions::ALL.map(|dimensions| GeometryType::new(kind, dimensions))).collect())
}

/// What a layer without features is written as: its types without parts, curves, Z or M.
pub fn plainest(types: TypeSet) -> TypeSet {
    let plain = |found: GeometryType| found.kind.linear().without_surfaces().single();
    types.iter().map(|found| GeometryType::new(plain(found), Dimensions::XY)).collect()
}
