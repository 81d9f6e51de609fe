//! Sorter, DuplicateFilter and FeatureHolder.

use serde_json::json;

use super::shared::{self, mirrored};
use crate::gap::Outcome;
use crate::node::Node;
use crate::translator::{Translation, Translator};
use crate::{values, words};

pub(super) const SORTER: Translator =
    Translator { fme_type: "Sorter", versions: 2..=4, editor_only: &[], translate: sorter };

pub(super) const DUPLICATE_FILTER: Translator =
    Translator { fme_type: "DuplicateFilter", versions: 3..=6, editor_only: &[], translate: duplicate_filter };

pub(super) const FEATURE_HOLDER: Translator =
    Translator { fme_type: "FeatureHolder", versions: 0..=1, editor_only: &[], translate: feature_holder };

fn sorter(node: &Node<'_>) -> Outcome<Translation> {
    let (cells, mut by) = (words::cells(&node.resolved("SORT_PARM")?, ' '), Vec::new());
    let mut rest = &cells[..];
    while let [attribute, method, order, after @ ..] = rest {
        let unknown = |word| node.gap("this way to sort").with(word);
        let compare = match method.as_str() {
            "ALPHA" => "text",
            "NUMERIC" => "numbers",
            "NATURAL" => "natural",
            _ => return Err(unknown(method)),
        };
        if !matches!(order.as_str(), "ASCENDING" | "DESCENDING") {
            return Err(unknown(order));
        }
        let blanks = match after.first().map(String::as_str) {
            Some("NON_VALUES_AFTER_VALUES") => Some("last"),
            Some("NON_VALUES_BEFORE_VALUES") => Some("first"),
            _ => None,
        };
        let (attribute, order) = (values::text(attribute), order.to_lowercase());
        by.push(json!({ "attribute": attribute, "compare": compare, "order": order, "blanks": blanks }));
        rest = &after[usize::from(blanks.is_some())..];
    }
    if by.is_empty() || !rest.is_empty() {
        return Err(node.gap("an incomplete table of keys"));
    }
    let (group_by, consecutive) = shared::groups(node)?;
    let settings =
        json!({ "by": by, "group_by": shared::listed(group_by), "consecutive_groups": consecutive.then_some(true) });
    Ok(Translation::new("Sorter", settings))
}

fn duplicate_filter(node: &Node<'_>) -> Outcome<Translation> {
    let consecutive = mirrored(node, "INPUT_ORDERED_CHOICE", &[("yes", true), ("no", false)])? == Some(true);
    // Features always keep their order across the ports.
    shared::keeps_order_across_ports(node)?;
    let keys = node.attributes("KEYATTR")?;
    if keys.is_empty() {
        return Err(node.gap("no key attribute is chosen"));
    }
    let settings = json!({ "keys": keys, "consecutive_groups": consecutive.then_some(true) });
    Ok(Translation::new("DuplicateFilter", settings))
}

fn feature_holder(node: &Node<'_>) -> Outcome<Translation> {
    if !shared::groups(node)?.0.is_empty() {
        return Err(node.gap("Group By"));
    }
    Ok(Translation::new("FeatureHolder", json!({})))
}
