//! Transformers that set an attribute or a few.

use serde_json::{Map, Value, json};

use super::{REJECTED, attribute, either, rows, with_substitute};
use crate::gap::Outcome;
use crate::node::Node;
use crate::translator::Translation;
use crate::values::{self, text};

fn creating(attribute: String, value: Value) -> Translation {
    Translation::new("AttributeCreator", json!({ "attributes": { attribute: value } }))
}

pub(super) fn attribute_setter(node: &Node<'_>) -> Outcome<Translation> {
    Ok(creating(attribute(node, "DEST_ATTR")?, values::attribute_value(node.raw("VAL"), node.macros)?))
}

pub(super) fn feature_type_extractor(node: &Node<'_>) -> Outcome<Translation> {
    Ok(creating(attribute(node, "DEST_ATTR")?, "@Value(fme_feature_type)".into()))
}

pub(super) fn expression_evaluator(node: &Node<'_>) -> Outcome<Translation> {
    let actions = [
        ("", false),
        ("OUTGOING", false),
        ("Create New Attribute", false),
        ("SELECTED", true),
        ("Overwrite Existing Attributes", true),
    ];
    let attributes = match either(node, "ATTRCHOICE_ACTION", "ACTION", &actions)? {
        true => node.attributes("ATTRLIST")?,
        false => vec![attribute(node, "VAL_ATTR")?],
    };
    node.inactive(&["ATTRLIST", "VAL_ATTR"]);
    if node.raw("EXPRESSION").is_empty() {
        return Err(node.gap("no expression"));
    }
    let value = match values::arithmetic(node.raw("EXPRESSION"), node.macros)? {
        Value::String(number) if !number.starts_with("@Evaluate(") => format!("@Evaluate({number})").into(),
        value => value,
    };
    Ok(Translation::new(
        "ExpressionEvaluator",
        json!({ "attributes": attributes, "value": with_substitute(node, value)? }),
    ))
}

/// The list is one of Tcl's, in which braces may enclose an item.
pub(super) fn parameter_fetcher(node: &Node<'_>) -> Outcome<Translation> {
    let bare = |item: &str| item.strip_prefix('{').and_then(|item| item.strip_suffix('}')).unwrap_or(item).to_owned();
    let pair = |[name, value]: [String; 2]| Ok((text(&bare(&name)), values::expression(&bare(&value), node.macros)?));
    let attributes = rows(node, "ATTR_LIST", ' ')?.into_iter().map(pair).collect::<Outcome<Map<_, _>>>()?;
    Ok(Translation::new("ParameterFetcher", json!({ "attributes": attributes })))
}

pub(super) fn identifier_generator(node: &Node<'_>) -> Outcome<Translation> {
    let format = node.choice("UUID_FORMAT", &[("", "uuid"), ("UUID_ONLY", "uuid"), ("GLOBAL_ID", "global_id")])?;
    let settings = json!({ "attribute": attribute(node, "UUID_ATTR")?, "format": format });
    Ok(Translation::new("UniqueIdentifierGenerator", settings))
}

/// Each number with so many decimals between the ends is as likely as any other.
pub(super) fn random_number_generator(node: &Node<'_>) -> Outcome<Translation> {
    let number = |name: &str| {
        let number = node.fixed(name)?.trim().parse::<f64>().ok().filter(|number| number.is_finite());
        number.ok_or_else(|| node.gap(format!("an expression in {name}")))
    };
    let places = number("PLACES")? as i32;
    let scaled = |end: f64| (end * 10f64.powi(places) * 1e6).round() / 1e6;
    let (least, most) = (scaled(number("MIN")?).ceil(), scaled(number("MAX")?).floor());
    if least > most || !(0..=15).contains(&places) {
        return Err(node.gap("these limits and decimal places"));
    }
    let steps = format!("@floor(@rand()*{})+({least})", most - least + 1.0);
    let value = if places == 0 { format!("@Evaluate({steps})") } else { format!("@Evaluate(({steps})/1e{places})") };
    Ok(creating(attribute(node, "RESULT_ATTR")?, value.into()).never(REJECTED))
}

pub(super) fn color_setter(node: &Node<'_>) -> Outcome<Translation> {
    node.require("GROUP_PROCESSING_GROUP", &["No"])?;
    node.require("RANDOM_COLOR_CAP", &["0"])?;
    let schemes = [("MANUAL", false), ("Fixed", false), ("RANDOM", true)];
    let settings = if either(node, "ALGORITHM", "MODE", &schemes)? {
        either(node, "RANDOM_MODE_LOOKUP", "RANDOM_MODE", &[("Attributes", ())])?;
        json!({ "random_by": node.attributes("ATTR_GROUP")? })
    } else {
        json!({ "color": node.text("COLOR")?, "fill_color": node.text("FILL_COLOR")? })
    };
    Ok(Translation::new("FeatureColorSetter", settings).never(REJECTED))
}
