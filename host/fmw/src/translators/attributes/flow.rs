//! Transformers that count, pick, copy or watch features as they pass, or carry values between them.

use serde_json::{Value, json};

use super::{REJECTED, attribute, either, if_so, unless_empty};
use crate::gap::Outcome;
use crate::node::Node;
use crate::translator::Translation;
use crate::values;

/// A Logger holds its lines until the job ends.
const MOST_LOGGED: i64 = 100_000;

/// Group By, and whether a group ends where its values change.
fn groups(node: &Node<'_>) -> Outcome<(Option<Vec<String>>, Option<bool>)> {
    let is_off = !node.raw("GROUP_PROCESSING_GROUP").is_empty() && !node.flag("GROUP_PROCESSING_GROUP")?;
    let group_by = unless_empty(node.attributes("GROUP_BY")?).filter(|_| !is_off);
    let modes = [
        ("", false),
        ("No", false),
        ("Process At End (Blocking)", false),
        ("Yes", true),
        ("Process When Group Changes (Advanced)", true),
    ];
    let is_consecutive = either(node, "GROUP_BY_MODE", "FME_PROCESS_GROUPS_ORDERED", &modes)? && group_by.is_some();
    Ok((group_by, if_so(is_consecutive)))
}

fn is_global(node: &Node<'_>) -> Outcome<bool> {
    node.choice("SCOPE", &[("Global", true), ("Local", false)])
}

fn number(node: &Node<'_>, name: &str) -> Outcome<Value> {
    let encoded = node.raw(name);
    match values::integer(encoded) {
        _ if encoded.is_empty() => Ok(Value::Null),
        Some(integer) => Ok(integer.into()),
        None => values::arithmetic(encoded, node.macros),
    }
}

pub(super) fn counter(node: &Node<'_>) -> Outcome<Translation> {
    let ((group_by, consecutive), global) = (groups(node)?, is_global(node)?);
    let is_named = global || values::is_computed(&node.resolved("DOMAIN")?);
    let settings = json!({
        "attribute": attribute(node, "CNT_ATTR")?,
        "start": number(node, "START")?,
        "name": if is_named { values::expression(node.raw("DOMAIN"), node.macros)? } else { Value::Null },
        "global": if_so(global),
        "group_by": group_by,
        "consecutive_groups": consecutive,
        "group_id_attribute": node.text("GRP_CNT_ATTR")?,
    });
    // A start that is no whole number fails the job, where FME would reject the feature.
    let translation = Translation::new("Counter", settings);
    Ok(if values::is_computed(node.raw("START")) { translation } else { translation.never(REJECTED) })
}

pub(super) fn modulo_counter(node: &Node<'_>) -> Outcome<Translation> {
    let (attribute, name) = (attribute(node, "CNT_ATTR")?, values::expression(node.raw("DOMAIN"), node.macros)?);
    let settings = json!({ "attribute": attribute, "name": name, "global": true, "modulo": node.text("MOD")? });
    Ok(Translation::new("Counter", settings))
}

pub(super) fn sampler(node: &Node<'_>) -> Outcome<Translation> {
    node.require("FME_PROCESS_COUNTDISP", &["No Parallelism"])?;
    let kinds = [
        ("First N Features", "first"),
        ("-1", "first"),
        ("Last N Features", "last"),
        ("0", "last"),
        ("Every Nth Feature", "every"),
        ("1", "every"),
    ];
    let kind = either(node, "SAMPLE_TYPE_LONG", "SAMPLE_TYPE_MULTIPLIER", &kinds)?;
    let orders = [("", false), ("No", false), ("ORIGINAL", false), ("LAST", false), ("Yes", true), ("RANDOM", true)];
    let (random, (group_by, consecutive)) = (either(node, "SAMPLE_MODE", "MODE", &orders)?, groups(node)?);
    let rate = node.text("RATE")?;
    let settings =
        json!({ kind: rate, "random": if_so(random), "group_by": group_by, "consecutive_groups": consecutive });
    Ok(Translation::new("Sampler", settings))
}

pub(super) fn cloner(node: &Node<'_>) -> Outcome<Translation> {
    let settings = json!({ "copies": number(node, "COPIES")?, "number_attribute": values::text(node.raw("COPYATT")) });
    Ok(Translation::new("Cloner", settings))
}

pub(super) fn terminator(node: &Node<'_>) -> Outcome<Translation> {
    Ok(Translation::new("Terminator", json!({ "message": node.expression("MESSAGE")? })))
}

pub(super) fn logger(node: &Node<'_>) -> Outcome<Translation> {
    let limit = node.fixed("MAXFEATS")?.parse::<i64>().ok();
    let shown = [("", true), ("LOG_ONLY", true), ("LOG_RECORD", true), ("NONE", false)];
    let severities = [("", None), ("INFO", None), ("WARN", Some("warning")), ("ERROR", Some("warning"))];
    let settings = json!({
        "message": node.expression("MESSAGE")?,
        "limit": limit.map(|limit| if limit < 0 { MOST_LOGGED } else { limit.min(MOST_LOGGED) }),
        "show_feature": node.choice("LOG_FEATURE", &shown)?,
        "severity": node.choice("SEVERITY", &severities)?,
    });
    Ok(Translation::new("Logger", settings))
}

/// All its parameters are about how the viewer shows the features.
pub(super) fn inspector(node: &Node<'_>) -> Outcome<Translation> {
    node.inactive(&Vec::from_iter(node.parameters().map(|(name, _)| name)));
    super::plain("Inspector")
}

/// A local variable belongs to one instance of a custom transformer.
fn variable(node: &Node<'_>) -> Outcome<(Value, Option<bool>)> {
    Ok((values::expression(node.raw("VARNAME"), node.macros)?, if_so(!is_global(node)?)))
}

pub(super) fn variable_setter(node: &Node<'_>) -> Outcome<Translation> {
    let ((name, local), value) = (variable(node)?, values::expression(node.raw("VALUE"), node.macros)?);
    Ok(Translation::new("VariableSetter", json!({ "name": name, "local": local, "value": value })))
}

pub(super) fn variable_retriever(node: &Node<'_>) -> Outcome<Translation> {
    let ((name, local), attribute) = (variable(node)?, attribute(node, "VALUE_ATTR")?);
    let settings = json!({ "name": name, "local": local, "attribute": attribute });
    Ok(Translation::new("VariableRetriever", settings).never(REJECTED))
}
