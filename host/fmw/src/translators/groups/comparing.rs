//! ChangeDetector and Matcher.

use serde_json::{Value, json};

use super::shared::{self, mirrored, switch};
use crate::gap::Outcome;
use crate::node::Node;
use crate::translator::{Translation, Translator};

const HEADINGS: &[&str] = &["ADVANCED_OUTPUT_OPTIONS", "ATTRIBUTE_COMPARISONS_GROUP", "UPDATED_MATCH_GROUP"];

pub(super) const CHANGE_DETECTOR: Translator =
    Translator { fme_type: "ChangeDetector", versions: 2..=4, editor_only: HEADINGS, translate: change_detector };

pub(super) const MATCHER: Translator =
    Translator { fme_type: "Matcher", versions: 5..=8, editor_only: HEADINGS, translate: matcher };

/// The settings that say when features are alike.
fn likeness(node: &Node<'_>) -> Outcome<Value> {
    let strategies = [
        ("Match Selected Attributes", "selected"),
        ("MATCH", "selected"),
        ("Match All Except Selected Attributes", "except"),
        ("EXCEPT", "except"),
        ("Match All Attributes", "all"),
        ("ALL", "all"),
    ];
    let (strategy, names) = (mirrored(node, "MATCH_STRATEGY", &strategies)?, node.attributes("MATCHATTRS")?);
    let (attributes, except) = match strategy.filter(|_| switch(node, "ATTR_MATCH_GROUP") != Ok(Some(false))) {
        Some("all") => (None, None),
        Some("except") => (None, Some(names)),
        Some(_) => (Some(names), None),
        None => (Some(Vec::new()), None),
    };
    node.inactive(&["ATTR_MATCH_GROUP"]);
    node.require("CHECK_TYPES_AND_ENCODINGS", &["No"])?;
    let ordinates = [("NONE", "none"), ("2D", "xy"), ("3D", "xyz"), ("FULL", "full")];
    let geometry = mirrored(node, "MATCH", &ordinates)?;
    let geometry = if switch(node, "GEOM_MATCH_GROUP")? == Some(false) { None } else { geometry }.unwrap_or("none");
    let exact: [(_, &[_]); 5] = [
        ("LENIENT_MATCH", &["No"]),
        ("CHECK_COORDINATE_SYSTEMS", &["No"]),
        ("VECTOR_TOLERANCE", &["0", "0.0"]),
        ("EXTRA_VERTEX_TOLERANCE", &["0", "0.0"]),
        ("INTERIOR_VERTEX_TOLERANCE", &["0", "0.0"]),
    ];
    for (name, values) in exact {
        if geometry == "none" { node.inactive(&[name]) } else { node.require(name, values)? }
    }
    // Geometries have neither names nor traits here.
    node.inactive(&["BLANK_AND_MISSING_NAMES_TRAITS_DIFFER"]);
    let blanks_differ = node.flag("BLANK_AND_MISSING_DIFFER")?.then_some(true);
    Ok(json!({ "attributes": attributes, "except": except, "geometry": geometry, "blanks_differ": blanks_differ }))
}

fn change_detector(node: &Node<'_>) -> Outcome<Translation> {
    let mut settings = likeness(node)?;
    if node.version > 2 {
        let sides = [
            ("Output Original", "original"),
            ("Original", "original"),
            ("Output Revised", "revised"),
            ("Revised", "revised"),
            ("Output Both", "both"),
            ("Both", "both"),
        ];
        settings["keys"] = shared::listed(node.attributes("PREEMPTIVE_ATTRS")?);
        settings["unchanged"] = mirrored(node, "UNCHANGED_OUTPUT", &sides)?.into();
        settings["operations"] = if node.flag("UPSERT_MODE")? { "upsert" } else { "plain" }.into();
        settings["list"] = node.text("UPDATED_LIST_NAME")?;
    }
    Ok(Translation::new("ChangeDetector", settings).output("ADDED", "Inserted"))
}

fn matcher(node: &Node<'_>) -> Outcome<Translation> {
    let (mut settings, list) = (likeness(node)?, shared::list_in(node, "GENERATE_LIST_GROUP", "SM_LIST_NAME", "")?);
    settings["id_attribute"] = node.text("CNT_ATTR")?;
    // Older versions number the sets as a Counter does.
    settings["first_id"] = u32::from(node.version > 6).into();
    settings["count_attribute"] = node.text("SM_COUNT_ATTR")?;
    settings["list"] = list.name;
    settings["list_attributes"] = list.attributes;
    Ok(Translation::new("Matcher", settings))
}
