//! Transformers that change the geometry of each feature.

use serde_json::json;

use super::{either, number, only, required_number};
use crate::gap::Outcome;
use crate::node::Node;
use crate::translator::Translation;
use crate::translators::groups::shared::{group_by, list};

pub(super) fn bufferer(node: &Node<'_>) -> Outcome<Translation> {
    only(node, &["MODE"], &["Area", "Area (2D)"])?;
    only(node, &["PRECISION"], &["Approx"])?;
    if !group_by(node)?.is_null() || !list(node)?.name.is_null() {
        return Err(node.gap("dissolving the buffers of a group"));
    }
    let caps = [
        ("Round", "round"),
        ("Arc", "round"),
        ("CAP_ROUND", "round"),
        ("CAP_ARC", "round"),
        ("Square", "square"),
        ("CAP_PROJECTING", "square"),
        ("None", "none"),
        ("CAP_BUTT", "none"),
    ];
    let corners = [
        ("Round", "round"),
        ("Arc", "round"),
        ("JOIN_ROUND", "round"),
        ("JOIN_ARC", "round"),
        ("Bevel", "bevel"),
        ("JOIN_BEVEL", "bevel"),
    ];
    node.inactive(&["MITER_LIMIT"]);
    let units = [
        ("None", None),
        ("Ground Units (None)", None),
        ("Meters", Some("meters")),
        ("KM", Some("kilometers")),
        ("Kilometers", Some("kilometers")),
        ("Feet", Some("feet")),
        ("Yards", Some("yards")),
        ("Miles", Some("miles")),
        ("Nautical Miles", Some("nautical_miles")),
    ];
    let angle = node.fixed("ANGLE")?;
    let segments = angle.trim().parse::<f64>().ok().map(|angle| 90.0 / angle);
    let segments = segments.filter(|count| (1.0..=255.0).contains(count) && (count - count.round()).abs() < 1e-9);
    let settings = json!({
        "distance": required_number(node, "OFFSET")?,
        "unit": either(node, &["OFFSET_UNITS"], &units)?.flatten(),
        "end_cap": either(node, &["CAP_STYLE"], &caps)?,
        "corner": either(node, &["CORNER_STYLE"], &corners)?,
        "segments": segments.ok_or_else(|| node.gap("this value of ANGLE").with(angle))?.round() as u8,
    });
    Ok(Translation::new("Bufferer", settings))
}

pub(super) fn offsetter(node: &Node<'_>) -> Outcome<Translation> {
    only(node, &["MODE"], &["Cartesian Coordinate", "Cartesian"])?;
    let settings = json!({ "x": number(node, "XOFF")?, "y": number(node, "YOFF")?, "z": number(node, "ZOFF")? });
    Ok(Translation::new("Offsetter", settings))
}

pub(super) fn rotator(node: &Node<'_>) -> Outcome<Translation> {
    let settings =
        json!({ "angle": required_number(node, "ANGLE")?, "x": number(node, "XORIG")?, "y": number(node, "YORIG")? });
    Ok(Translation::new("Rotator", settings))
}

pub(super) fn scaler(node: &Node<'_>) -> Outcome<Translation> {
    // The code of SCALE_ORIGIN: `*` switches on the step that finds the center.
    let by_code = either(node, &["DISABLE_FACTORIES"], &[("*", true), ("NOT_THIS_TIME", false)])?;
    let origins = [("Center Point", true), ("Coordinate Origin", false), ("Coordinate System Origin", false)];
    let settings = json!({
        "x": number(node, "XSCALE")?, "y": number(node, "YSCALE")?, "z": number(node, "ZSCALE")?,
        "about_center": either(node, &["SCALE_ORIGIN"], &origins)?.or(by_code),
    });
    Ok(Translation::new("Scaler", settings))
}

pub(super) fn coordinate_swapper(node: &Node<'_>) -> Outcome<Translation> {
    only(node, &["SWAP_TYPE"], &["X <-> Y"])?;
    Ok(Translation::new("CoordinateSwapper", json!({})))
}

pub(super) fn coordinate_rounder(node: &Node<'_>) -> Outcome<Translation> {
    let settings = json!({ "x": node.text("XPREC")?, "y": node.text("YPREC")?, "z": node.text("ZPREC")? });
    Ok(Translation::new("CoordinateRounder", settings))
}

pub(super) fn generalizer(node: &Node<'_>) -> Outcome<Translation> {
    only(node, &["ALG_TEXT", "ALGORITHM"], &["Douglas (Generalize)", "Douglas"])?;
    only(node, &["PRESERVE", "PRESERVE_PATHS"], &["no"])?;
    Ok(Translation::new("Generalizer", json!({ "tolerance": required_number(node, "TOLERANCE")? })))
}

pub(super) fn two_d_forcer(_: &Node<'_>) -> Outcome<Translation> {
    Ok(Translation::new("2DForcer", json!({})))
}

pub(super) fn three_d_forcer(node: &Node<'_>) -> Outcome<Translation> {
    let settings =
        json!({ "z": required_number(node, "ZVALATTR")?, "keep_heights": node.flag("KEEPZVAL")?.then_some(true) });
    Ok(Translation::new("3DForcer", settings))
}

pub(super) fn measure_remover(node: &Node<'_>) -> Outcome<Translation> {
    only(node, &["REMOVE_ALL"], &["yes"])?;
    Ok(Translation::new("MeasureRemover", json!({})))
}

pub(super) fn line_closer(node: &Node<'_>) -> Outcome<Translation> {
    only(node, &["CONNECT_Z_MODE"], &["First Wins"])?;
    Ok(Translation::new("LineCloser", json!({})))
}

pub(super) fn deaggregator(node: &Node<'_>) -> Outcome<Translation> {
    let levels = [("Flatten One Level", false), ("No", false), ("Flatten All Levels", true), ("Yes", true)];
    let is_recursive = either(node, &["MODE", "RECURSIVE"], &levels)? == Some(true);
    // These are for the mode that keeps the hierarchy.
    node.inactive(&["COPY_ATTR", "COPY_ATTR_LOOKUP", "ID_SELECTION", "ID_ATTR", "PARENT_ID_ATTR", "CHILD_ID_ATTR"]);
    // These are for LIST_ATTR, which stays unread.
    node.inactive(&["ATTR_ACCUM_MODE", "ATTR_ACCUM_MODE_LOOKUP", "ATTR_CONFLICT_RES", "ATTR_CONFLICT_RES_LOOKUP"]);
    node.inactive(&["LIST_ATTR_MODE", "LIST_ATTR_MODE_LOOKUP", "INCOMING_PREFIX"]);
    // No geometry here has a name, or is an instance of another.
    node.inactive(&["GEOM_NAME_FIELD", "GEOM_LABEL_FIELD", "EXPLODE_INSTANCES"]);
    let part_attribute = node.text("PART_NUMBER_FIELD")?;
    let settings = json!({
        "part_attribute": (!is_recursive).then_some(part_attribute),
        "recursive": is_recursive.then_some(true),
        "split_surfaces": node.flag("SPLIT_COMPOSITES")?.then_some(true),
    });
    Ok(Translation::new("Deaggregator", settings))
}
