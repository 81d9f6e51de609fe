//! Transformers that set and change coordinate systems.

use serde_json::{Value, json};

use super::only;
use crate::gap::Outcome;
use crate::node::Node;
use crate::translator::Translation;

/// A coordinate system that is the same for all features. Null if it is to be read from the feature.
pub(super) fn system(node: &Node<'_>, name: &str) -> Outcome<Value> {
    if node.raw(name).eq_ignore_ascii_case("Read from feature") {
        return Ok(Value::Null);
    }
    known(node, node.text(name)?)
}

/// What depends on a macro or on the feature is checked when its value is known.
fn known(node: &Node<'_>, crs: Value) -> Outcome<Value> {
    match crs.as_str().filter(|text| !text.contains("$(") && !text.contains('@')) {
        Some(text) if geoferry_crs::Crs::parse(text).is_err() => Err(node.gap("this coordinate system").with(text)),
        _ => Ok(crs),
    }
}

/// In FME a feature's own coordinate system wins over the parameter, and one that has neither is only labelled.
pub(super) fn reprojector(node: &Node<'_>) -> Outcome<Translation> {
    // FME's manual says that it no longer has an effect.
    node.inactive(&["STROKE_ARCS"]);
    let to = Some(system(node, "DEST")?).filter(|to| !to.is_null()).ok_or_else(|| node.gap("no value for DEST"))?;
    let settings = json!({ "to": to, "assume": system(node, "SOURCE")?, "label_unknown": true });
    // What cannot be reprojected ends the job instead.
    Ok(Translation::new("Reprojector", settings).never("<REJECTED>"))
}

pub(super) fn csmap_reprojector(node: &Node<'_>) -> Outcome<Translation> {
    only(node, &["VERTICAL_GROUP"], &["no"])?;
    only(node, &["VERTICAL_HANDLING"], &["Ignore heights and leave them unchanged", "Ignore"])?;
    only(node, &["TRANSFORMATION"], &["<Auto>"])?;
    reprojector(node)
}

pub(super) fn setter(node: &Node<'_>) -> Outcome<Translation> {
    let crs = known(node, node.expression("COORDSYS")?)?;
    Ok(Translation::new("CoordinateSystemSetter", json!({ "crs": if crs.is_null() { "".into() } else { crs } })))
}

pub(super) fn remover(_: &Node<'_>) -> Outcome<Translation> {
    Ok(Translation::new("CoordinateSystemRemover", json!({})))
}
