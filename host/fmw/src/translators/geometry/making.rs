//! Transformers that give features a new geometry.

use serde_json::{Value, json};

use super::{either, is_attribute, number, only, required_number};
use crate::gap::Outcome;
use crate::node::Node;
use crate::translator::Translation;
use crate::translators::groups::shared::switch;

pub(super) fn vertex_creator(node: &Node<'_>) -> Outcome<Translation> {
    let modes = [("Add Point", "add"), ("Add", "add"), ("Replace with Point", "replace"), ("Replace", "replace")];
    let mode = either(node, &["MODE", "MODE_NAME"], &modes)?.ok_or_else(|| node.gap("no value for MODE"))?;
    // It is for the modes that insert and replace a vertex.
    node.inactive(&["INDEX"]);
    // An added vertex comes last, so there is nothing for its measure to lie between.
    only(node, &["MEASURE_TYPE"], &["Continuous", "Discrete"])?;
    let fillings = [
        ("Compute", "neighbor"),
        ("COMPUTE_NANS", "neighbor"),
        ("None (Drop Values)", "drop"),
        ("REMOVE_NANS", "drop"),
    ];
    let missing_heights = either(node, &["MISSING_VAL_MODE"], &fillings)?.unwrap_or("vertex");
    let ignores = switch(node, "IGNORE_DUPLICATES")?.or(switch(node, "ALLOW_DUPLICATES")?.map(|allows| !allows));
    let keeps_lines = switch(node, "CLOSE_LINES")? == Some(false);
    let ordinates = [required_number(node, "XVAL")?, required_number(node, "YVAL")?, number(node, "ZVAL")?];
    let removes = node.flag("REMOVE_ATTRIBUTES")?;
    let is_simple =
        |value: &Value| value.is_null() || value.as_str().is_some_and(|text| is_attribute(text) || !text.contains('@'));
    if removes && !ordinates.iter().all(is_simple) {
        return Err(node.gap("removing the attributes of an expression"));
    }
    let ([x, y, z], adds) = (ordinates, mode == "add");
    let settings = json!({
        "x": x, "y": y, "z": z, "mode": mode,
        "missing_heights": adds.then_some(missing_heights),
        "ignore_duplicates": (adds && ignores == Some(true)).then_some(true),
        "keep_lines": (adds && keeps_lines).then_some(true),
        "remove_attributes": removes.then_some(true),
        "crs": super::crs::system(node, "COORDSYS")?,
    });
    Ok(Translation::new("VertexCreator", settings))
}

fn old_vertex(node: &Node<'_>) -> Outcome<Value> {
    let (x, y) = (required_number(node, "XVALATTR")?, required_number(node, "YVALATTR")?);
    Ok(json!({ "x": x, "y": y, "z": number(node, "ZVALATTR")? }))
}

/// What is neither a point nor a line goes on as it is.
pub(super) fn point_adder(node: &Node<'_>) -> Outcome<Translation> {
    let mut settings = old_vertex(node)?;
    (settings["mode"], settings["missing_heights"]) = ("add".into(), "vertex".into());
    Ok(Translation::new("VertexCreator", settings).output("OUTPUT", "Output").output("OUTPUT", "<Rejected>"))
}

pub(super) fn point_replacer(node: &Node<'_>) -> Outcome<Translation> {
    Ok(Translation::new("VertexCreator", old_vertex(node)?).output("POINT", "Output"))
}

pub(super) fn box_replacer(node: &Node<'_>) -> Outcome<Translation> {
    let settings = json!({
        "min_x": required_number(node, "MINXVALATTR")?, "min_y": required_number(node, "MINYVALATTR")?,
        "max_x": required_number(node, "MAXXVALATTR")?, "max_y": required_number(node, "MAXYVALATTR")?,
    });
    Ok(Translation::new("2DBoxReplacer", settings))
}

pub(super) fn bounding_box_replacer(node: &Node<'_>) -> Outcome<Translation> {
    only(node, &["BOXTYPE", "BBTYPE"], &["2D Bounding Box", "Axis-Aligned", "BB"])?;
    Ok(Translation::new("BoundingBoxReplacer", json!({})))
}

pub(super) fn center(node: &Node<'_>) -> Outcome<&'static str> {
    let modes = [
        ("Center", "box"),
        ("Center Point", "box"),
        ("Center of Bounding Box", "box"),
        ("Center Point of Bounding Box", "box"),
        ("CENTEROFGRAV", "gravity"),
        ("Center of Gravity", "gravity"),
        ("Center of Gravity Point", "gravity"),
        ("Inside", "inside"),
        ("Inside Point", "inside"),
        ("Any Inside Point", "inside"),
    ];
    Ok(either(node, &["MODE", "POINTTYPE", "EXTRACTIONMODE"], &modes)?.unwrap_or("box"))
}

pub(super) fn center_point_replacer(node: &Node<'_>) -> Outcome<Translation> {
    let translation = Translation::new("CenterPointReplacer", json!({ "mode": center(node)? }));
    Ok(translation.output("CENTERPOINT", "Point").output("CENTERPOINT", "Untouched"))
}

pub(super) fn geometry_remover(node: &Node<'_>) -> Outcome<Translation> {
    Ok(Translation::new("GeometryRemover", json!({ "keep_crs": !node.flag("REMOVE_COORDSYS")? })))
}

/// FME's own binary form is not public. WKB stands in for it, which serves where the same workspace extracts and
/// replaces.
pub(super) fn encoding(node: &Node<'_>) -> Outcome<&'static str> {
    let encodings = [
        ("OGC Well Known Text", "wkt"),
        ("wkt", "wkt"),
        ("OGC Well Known Binary", "wkb"),
        ("wkb", "wkb"),
        ("FME Binary", "wkb"),
        ("Hex Encoded OGC Well Known Binary", "hex_wkb"),
        ("wkbhex", "hex_wkb"),
        ("Hex Encoded FME Binary", "hex_wkb"),
        ("fmehex", "hex_wkb"),
        ("GeoJSON", "geojson"),
    ];
    let encoding = either(node, &["KIND_LONG", "KIND"], &encodings)?.ok_or_else(|| node.gap("no value for KIND"))?;
    let precision = ["OGC_WKT_PRECISION_DISPLAY", "OGC_WKT_PRECISION"];
    if encoding == "wkt" {
        only(node, &precision, &["64-bit", "FLOAT_64"])?;
    }
    node.inactive(&precision);
    node.inactive(FOR_OTHER_ENCODINGS);
    Ok(encoding)
}

/// Older versions keep values for encodings that were not chosen.
const FOR_OTHER_ENCODINGS: &[&str] = &[
    "ELLIPSOID_NAME",
    "GEOHASH_PRECISION_DISPLAY",
    "ISO6709_FORMAT_CHOICE",
    "ISO6709_MAX_DECIMAL_PLACES",
    "LETTERING",
    "LEVELS_ATTR",
    "MSSQL_FORMAT_CHOICE",
    "OGEOSMS_URL_PREFIX",
    "OMIT_NAMESPACES_DISPLAY",
    "OUTPUT_POINT_DISPLAY",
    "PRECISION",
    "PREFER_POLYGON_OVER_SURFACE",
    "SRS_AXIS_ORDER_DISPLAY",
];

pub(super) fn geometry_replacer(node: &Node<'_>) -> Outcome<Translation> {
    let source = match (node.text("ATTR")?, node.expression("SOURCE")?) {
        (Value::String(attribute), _) => crate::values::value_of(&attribute).into(),
        (_, Value::Null) => "".into(),
        (_, source) => source,
    };
    let removes = node.flag("REMOVE_ATTRIBUTE")? && source.as_str().is_some_and(is_attribute);
    let settings = json!({ "source": source, "encoding": encoding(node)?, "remove_source": removes.then_some(true) });
    Ok(Translation::new("GeometryReplacer", settings))
}
