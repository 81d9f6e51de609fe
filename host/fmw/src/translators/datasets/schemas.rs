//! SchemaScanner and SchemaMapper.

use serde_json::{Value, json};

use crate::datasets::embedded::{self, Reading, Set};
use crate::gap::Outcome;
use crate::node::Node;
use crate::translator::{Translation, Translator};
use crate::{values, words};

pub(super) const SCHEMA_SCANNER: Translator = Translator {
    fme_type: "SchemaScanner",
    versions: 1..=3,
    editor_only: &["TEST_STRING", "GROUP_PROCESSING_GROUP"],
    translate: scanner,
};

pub(super) const SCHEMA_MAPPER: Translator =
    Translator { fme_type: "SchemaMapper", versions: 1..=2, editor_only: &[], translate: mapper };

fn scanner(node: &Node<'_>) -> Outcome<Translation> {
    node.require("GROUP_BY_MODE", &["No", "Process At End (Blocking)"])?;
    node.require("HOLD", &["Yes"])?;
    node.require("DATE_OPTIONS_GROUP", &["NO_DATE"])?;
    let pattern = node.fixed("IGNORE_REGEXP")?;
    let mut patterns =
        Vec::from_iter((!pattern.is_empty()).then(|| pattern.replace('{', "\\{").replace("\\\\{", "\\{")));
    // The format attributes that our readers give all start so.
    if !node.choice("INCLUDE_FORMAT_ATTR", &[("", true), ("Yes", true), ("No", false)])? {
        patterns.push("^fme_|^multi_reader_|^csv_line_number$".into());
    }
    if pattern.split('{').skip(1).any(|rest| rest.starts_with(|letter: char| letter.is_ascii_digit())) {
        return Err(node.gap("a counted repetition in IGNORE_REGEXP"));
    }
    let flags = if node.flag("CASE")? { "" } else { "(?i)" };
    let empties = [("", false), ("IGNORE", true), ("SCANNER_DEFAULT", false), ("INFER_EMPTY_SCHEMA", false)];
    let settings = json!({
        "group_by": node.attributes("GROUP_BY")?,
        "types": if node.flag("UNBOUNDED_NUMBERS")? { "standard" } else { "explicit" },
        "text_widths": !node.flag("UNBOUNDED_STRINGS")?,
        "leading_zeros": node.flag("NUMERIC_ALLOW_LEADING_ZEROES")?,
        "ignore_empty": node.choice("EMPTY_ATTR_HANDLING", &empties)?,
        "ignore": (!patterns.is_empty()).then(|| format!("{flags}{}", patterns.join("|"))),
        "max_features": node.text("MAX_FEATURES")?,
        "name_attribute": node.text("SCHEMA_NAME_ATTR")?,
    });
    Ok(Translation::new("SchemaScanner", settings).never("<REJECTED>"))
}

fn mapper(node: &Node<'_>) -> Outcome<Translation> {
    let Reading { node: source, settings, .. } = embedded::reading(node)?;
    let mut own = embedded::Table::new();
    own.set("table", source.get("dataset").cloned());
    own.set("format", source.get("format").cloned());
    own.set("settings", settings);
    // A cell is compared and set as it is written.
    if source.get("format").is_some_and(|format| format == "CSV2") {
        own.table("settings")["INFER_TYPES"] = "no".into();
        node.raw("TABLE");
    } else {
        own.set("layer", node.text("TABLE")?);
    }
    node.require("PRESERVE_FEATURE_ORDER", &["PER_OUTPUT_PORT", "ACROSS_OUTPUT_PORTS"])?;
    node.require("IDXSOURCEATTR", &["fme_feature_type"])?;
    node.require("IDXDESTATTR", &["fme_feature_type"])?;
    let columns = |name| {
        let cells = words::cells(&node.raw(name).replace("$(FME_ASC_16)", "\"\""), ' ');
        Vec::from_iter(cells.iter().map(|cell| values::text(cell.trim_matches('"'))))
    };
    if let ([from], [to]) = (&columns("IDXSOURCECOL")[..], &columns("IDXDESTCOL")[..])
        && !(from.is_empty() && to.is_empty())
    {
        own.set("feature_types", json!({ "from": from, "to": to }));
    }
    let filters = columns("MATCH_ATTRS");
    own.set(
        "filters",
        Vec::from_iter(filters.chunks_exact(2).map(|pair| json!({ "name": pair[0], "value": pair[1] }))),
    );
    let (mut renamed, mut new) = (Vec::<Value>::new(), Vec::<Value>::new());
    for map in columns("MAP_ATTRS").chunks(3) {
        match map {
            [from, to, default] if default.is_empty() => renamed.push(json!({ "from": from, "to": to })),
            [from, name, value] if from.is_empty() => new.push(json!({ "name": name, "value": value })),
            _ => return Err(node.gap("an attribute map with a default value")),
        }
    }
    own.set("attributes", renamed);
    own.set("new_attributes", new);
    own.set("row_ids_attribute", node.text("ROW_ID_ATTR")?);
    Ok(Translation::new("SchemaMapper", own.into()))
}
