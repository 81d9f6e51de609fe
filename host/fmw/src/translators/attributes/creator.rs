//! The Creator, and the forms in which it is given a geometry.

use serde_json::json;

use crate::gap::Outcome;
use crate::node::Node;
use crate::translator::Translation;
use crate::values::text;

type Vertex = Vec<f64>;
type Xml<'a> = roxmltree::Node<'a, 'a>;

#[derive(Clone, Copy)]
enum Form {
    Nothing,
    Object,
    /// With the number of dimensions.
    Coordinates(usize),
    Box,
}

pub(super) fn creator(node: &Node<'_>) -> Outcome<Translation> {
    let forms = [
        ("No Geometry", Form::Nothing),
        ("Geometry Object", Form::Object),
        ("2D Coordinate List", Form::Coordinates(2)),
        ("3D Coordinate List", Form::Coordinates(3)),
        ("2D Min/Max Box", Form::Box),
    ];
    let geometry = match node.choice("GEOMTYPE", &forms)? {
        Form::Nothing => Some(None),
        Form::Object => of_object(&node.fixed("GEOM")?),
        Form::Coordinates(dimensions) => numbers(&node.fixed("COORDS")?).and_then(|all| of_list(&all, dimensions)),
        Form::Box => numbers(&node.fixed("COORDS")?).and_then(|all| of_box(&all)).map(Some),
    };
    let geometry = geometry.ok_or_else(|| node.gap("this kind of geometry"))?;
    node.inactive(&["GEOM", "COORDS", "GEOJSON"]);
    let settings = json!({
        "count": node.text("NUM")?,
        "geometry": geometry,
        "crs": node.text("COORDSYS")?,
        "instance_attribute": text(node.raw("CRE_ATTR")),
    });
    let translation = Translation::new("Creator", settings);
    Ok(if node.flag("ATEND")? { translation.at_end() } else { translation })
}

fn numbers(text: &str) -> Option<Vec<f64>> {
    text.split_whitespace().map(|number| number.parse().ok()).collect()
}

fn path(vertices: &[Vertex]) -> String {
    let written = |vertex: &Vertex| Vec::from_iter(vertex.iter().map(f64::to_string)).join(" ");
    format!("({})", Vec::from_iter(vertices.iter().map(written)).join(", "))
}

fn wkt(kind: &str, paths: &[Vec<Vertex>]) -> Option<String> {
    let z = if paths.first()?.first()?.len() == 3 { " Z" } else { "" };
    let written = Vec::from_iter(paths.iter().map(|vertices| path(vertices))).join(", ");
    Some(if kind == "POLYGON" { format!("{kind}{z} ({written})") } else { format!("{kind}{z} {written}") })
}

/// The outer `None` is for what cannot be read, and the inner one for no geometry.
fn of_list(numbers: &[f64], dimensions: usize) -> Option<Option<String>> {
    let vertices = Vec::from_iter(numbers.chunks(dimensions).map(<[f64]>::to_vec));
    let kind = match &vertices[..] {
        [] => return Some(None),
        [.., last] if last.len() < dimensions => return None,
        [_] => "POINT",
        [first, _, _, .., last] if first == last => "POLYGON",
        _ => "LINESTRING",
    };
    wkt(kind, &[vertices]).map(Some)
}

fn of_box(numbers: &[f64]) -> Option<String> {
    let [west, south, east, north] = *numbers else { return None };
    of_list(&[west, south, west, north, east, north, east, south, west, south], 2)?
}

/// Reads FME's XML for a null, a point, a line, a polygon or a donut.
fn of_object(xml: &str) -> Option<Option<String>> {
    let document = roxmltree::Document::parse(xml).ok()?;
    let [shape] = elements(document.root_element())[..] else { return None };
    let (kind, paths) = match shape.tag_name().name() {
        "null" => return Some(None),
        "point" => ("POINT", vec![vertices(shape)?]),
        "line" => ("LINESTRING", vec![vertices(shape)?]),
        "polygon" => ("POLYGON", vec![ring(shape)?]),
        "donut" => ("POLYGON", elements(shape).into_iter().map(ring).collect::<Option<_>>()?),
        _ => return None,
    };
    wkt(kind, &paths).map(Some)
}

fn elements(parent: Xml<'_>) -> Vec<Xml<'_>> {
    parent.children().filter(Xml::is_element).collect()
}

fn vertices(parent: Xml<'_>) -> Option<Vec<Vertex>> {
    let vertex = |coord: Xml<'_>| {
        let numbers = ["x", "y", "z"].into_iter().map_while(|axis| coord.attribute(axis)).map(|text| text.parse().ok());
        numbers.collect::<Option<Vertex>>().filter(|vertex| coord.has_tag_name("coord") && vertex.len() >= 2)
    };
    elements(parent).into_iter().map(vertex).collect()
}

fn ring(polygon: Xml<'_>) -> Option<Vec<Vertex>> {
    let [line] = elements(polygon)[..] else { return None };
    let mut ring = vertices(line).filter(|_| line.has_tag_name("line"))?;
    if ring.first() != ring.last() {
        ring.push(ring[0].clone());
    }
    Some(ring)
}
