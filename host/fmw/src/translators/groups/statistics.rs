//! StatisticsCalculator.

use serde_json::{Value, json};

use super::shared;
use crate::gap::Outcome;
use crate::node::Node;
use crate::translator::{Translation, Translator};
use crate::values;

pub(super) const WITH_A_PARAMETER_EACH: Translator = Translator {
    fme_type: "StatisticsCalculator",
    versions: 6..=8,
    editor_only: &[],
    translate: with_a_parameter_each,
};

pub(super) const WITH_A_TABLE: Translator =
    Translator { fme_type: "StatisticsCalculator", versions: 9..=11, editor_only: &[], translate: with_a_table };

/// Ours, the word in the table of newer versions, and the parameter of older ones.
const STATISTICS: [(&str, &str, &str); 13] = [
    ("min", "MIN", "MIN_ATTR"),
    ("max", "MAX", "MAX_ATTR"),
    ("median", "MEDIAN", "MEDIAN_ATTR"),
    ("total_count", "COUNT", "COUNT_ATTR"),
    ("numeric_count", "NUMERIC_COUNT", "NUMERIC_ATTR"),
    ("value_count", "VALUE_COUNT", ""),
    ("sum", "SUM", "SUM_ATTR"),
    ("range", "RANGE", "RANGE_ATTR"),
    ("mean", "MEAN", "MEAN_ATTR"),
    ("stdev", "STDEV", "STDEV_ATTR"),
    ("stdev_p", "STDEV_P", "STDEVP_ATTR"),
    ("mode", "MODE", "MODE_ATTR"),
    ("histogram", "HISTOGRAM", "HISTO_ATTR"),
];

fn translation(node: &Node<'_>, results: Vec<Value>) -> Outcome<Translation> {
    if results.is_empty() {
        return Err(node.gap("no statistic is chosen"));
    }
    Ok(Translation::new("StatisticsCalculator", json!({ "results": results, "group_by": shared::group_by(node)? })))
}

fn with_a_parameter_each(node: &Node<'_>) -> Outcome<Translation> {
    let attributes = node.attributes("STATS_ATTRS")?;
    let choices = [("For multiple results only", attributes.len() > 1), ("For all results", true)];
    let (prepends, has_histogram) =
        (node.choice("PREPEND_ATTR_NAME_CHOICE", &choices)?, node.flag("COMPUTE_HISTOGRAM")?);
    let mut results = Vec::new();
    for attribute in &attributes {
        for (statistic, _, parameter) in STATISTICS {
            let Value::String(name) = node.text(parameter)? else { continue };
            let name = if prepends { format!("{attribute}.{name}") } else { name };
            if statistic != "histogram" || has_histogram {
                results.push(json!({ "attribute": attribute, "statistic": statistic, "name": name }));
            }
        }
    }
    translation(node, results)
}

fn with_a_table(node: &Node<'_>) -> Outcome<Translation> {
    node.require("ADV_GROUP", &["NO"])?;
    node.require("ATTR_ACCUM_MODE", &["None"])?;
    let modes = [("", Some(false)), ("NUMERIC", Some(false)), ("LEXICAL", Some(true)), ("PER_ATTR", None)];
    let are_all_text = node.choice("CALCULATION_MODE", &modes)?;
    let (table, suffixes) = (node.resolved("FEAT_STATS")?, node.resolved("STATISTIC_SUFFIX_RENAME_MAP")?);
    let rows = Vec::from_iter(table.split(';').filter(|row| !row.is_empty()));
    let suffixes = Vec::from_iter(suffixes.split([',', ';']));
    // Upgrading from a version with a parameter for each statistic keeps the names by these two parameters.
    let prepends = node.choice("PREPEND_ATTR_NAME_OBS", &[("", true), ("Yes", true), ("No", rows.len() > 1)])?;
    let mut results = Vec::new();
    for row in rows {
        let mut cells = row.split(',');
        let attribute = values::text(cells.next().unwrap_or_default());
        let is_text = are_all_text.unwrap_or_else(|| cells.clone().any(|cell| cell == "LEXICAL"));
        for word in cells.filter(|cell| !matches!(*cell, "" | "<Unused>" | "NUMERIC_MODE" | "LEXICAL")) {
            let known = STATISTICS.iter().find(|(_, own, _)| *own == word);
            let (statistic, ..) = known.ok_or_else(|| node.gap("this statistic or mode").with(word))?;
            let as_text = match word {
                "MIN" | "MAX" if is_text => Some(true),
                _ if is_text && !matches!(word, "COUNT" | "VALUE_COUNT") => {
                    return Err(node.gap("this statistic of text").with(word));
                }
                _ => None,
            };
            let renamed =
                suffixes.as_chunks().0.iter().find(|[own, _]| *own == word).map(|[_, name]| values::text(name));
            let name = match renamed {
                Some(suffix) if prepends => Some(format!("{attribute}.{suffix}")),
                None if !prepends => return Err(node.gap("a statistic without a name").with(word)),
                name => name,
            };
            results.push(json!({ "attribute": attribute, "statistic": statistic, "name": name, "as_text": as_text }));
        }
    }
    translation(node, results)
}
