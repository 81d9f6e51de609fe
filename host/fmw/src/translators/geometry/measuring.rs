//! Transformers that write facts about a geometry into attributes.

use serde_json::{Value, json};

use super::{either, name_or_none, number, only};
use crate::gap::Outcome;
use crate::node::Node;
use crate::translator::Translation;
use crate::translators::groups::shared::switch;

/// Unless it is a constant, FME works it out for each feature.
fn multiplier(node: &Node<'_>) -> Outcome<Value> {
    match number(node, "MULT")? {
        Value::String(text) if text.contains('@') => Err(node.gap("an expression in MULT")),
        Value::Object(_) => Err(node.gap("a conditional value in MULT")),
        constant => Ok(constant),
    }
}

pub(super) fn area_calculator(node: &Node<'_>) -> Outcome<Translation> {
    only(node, &["AREA_TYPE"], &["Plane Area"])?;
    let settings = json!({ "attribute": node.text("AREA_ATTR")?, "multiplier": multiplier(node)? });
    Ok(Translation::new("AreaCalculator", settings).never("<REJECTED>"))
}

pub(super) fn length_calculator(node: &Node<'_>) -> Outcome<Translation> {
    let settings =
        json!({ "attribute": node.text("LEN_ATTR")?, "dimension": node.text("DIM")?, "multiplier": multiplier(node)? });
    Ok(Translation::new("LengthCalculator", settings).never("<REJECTED>"))
}

pub(super) fn bounds_extractor(node: &Node<'_>) -> Outcome<Translation> {
    let pair = |axis: &str| {
        Outcome::Ok([name_or_none(node, &format!("{axis}MIN"))?, name_or_none(node, &format!("{axis}MAX"))?])
    };
    Ok(Translation::new("BoundsExtractor", json!({ "x": pair("X")?, "y": pair("Y")?, "z": pair("Z")? })))
}

pub(super) fn center_point_extractor(node: &Node<'_>) -> Outcome<Translation> {
    let settings = json!({
        "mode": super::making::center(node)?,
        "x": name_or_none(node, "CENTX")?, "y": name_or_none(node, "CENTY")?, "z": name_or_none(node, "CENTZ")?,
    });
    Ok(Translation::new("CenterPointExtractor", settings))
}

pub(super) fn coordinate_extractor(node: &Node<'_>) -> Outcome<Translation> {
    let by_label = either(node, &["MODE"], &[("All Coordinates", true), ("Specify Coordinate", false)])?;
    let takes_all = by_label.or(switch(node, "RECURSIVE")?) == Some(true);
    node.inactive(&["LIST_NAME", "IND", "X_ATTR", "Y_ATTR", "Z_ATTR"]);
    let mut settings = if takes_all {
        let list = Some(node.text("LIST_NAME")?).filter(|name| !name.is_null());
        json!({ "list": list.ok_or_else(|| node.gap("no value for LIST_NAME"))? })
    } else {
        json!({
            "index": node.text("IND")?,
            "x": name_or_none(node, "X_ATTR")?, "y": name_or_none(node, "Y_ATTR")?, "z": name_or_none(node, "Z_ATTR")?,
        })
    };
    settings["default_z"] = node.text("Z_DEFAULT")?;
    Ok(Translation::new("CoordinateExtractor", settings))
}

pub(super) fn geometry_extractor(node: &Node<'_>) -> Outcome<Translation> {
    let encoding = super::making::encoding(node)?;
    let is_ogc = node.fixed("KIND_LONG")?.contains("OGC") || node.fixed("KIND")?.starts_with("wk");
    if is_ogc {
        only(node, &["OGCVERSION"], &["1.2"])?;
    }
    node.inactive(&["OGCVERSION", "JSON_MAX_DIGITS"]);
    let settings = json!({
        "attribute": node.text("ATTR")?,
        "encoding": encoding,
        "decimals": if encoding == "geojson" { node.text("JSON_MAX_DIGITS")? } else { Value::Null },
        "mark_absence": (encoding != "geojson" && !is_ogc).then_some(true),
        "remove_geometry": node.flag("REMOVE_GEOMETRY")?.then_some(true),
    });
    Ok(Translation::new("GeometryExtractor", settings).never("<REJECTED>"))
}
