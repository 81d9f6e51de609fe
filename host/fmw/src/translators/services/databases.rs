//! SQLCreator, SQLExecutor, DatabaseJoiner and InlineQuerier.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value, json};

use crate::datasets::embedded;
use crate::gap::Outcome;
use crate::node::Node;
use crate::translator::{Translation, Translator};
use crate::translators::groups::shared::{self, mirrored};
use crate::{values, words};

/// What the editor shows of the result. The choice of schema features matters only for a port that we lack.
const SHOWN: &[&str] = &[
    "EXPOSED_ATTRIBUTE_LIST",
    "ATTRIBUTE_TYPES",
    "FORMAT_ATTRIBUTE_TYPES",
    "GEOMETRY_TYPES",
    "OUTPUT_FEATURES_DISPLAY",
];

pub(super) const SQL_CREATOR: Translator =
    Translator { fme_type: "SQLCreator", versions: 2..=5, editor_only: SHOWN, translate: sql_creator };

pub(super) const SQL_EXECUTOR: Translator =
    Translator { fme_type: "SQLExecutor", versions: 6..=12, editor_only: SHOWN, translate: sql_executor };

pub(super) const DATABASE_JOINER: Translator = Translator {
    fme_type: "DatabaseJoiner",
    versions: 6..=8,
    editor_only: &["ATTRIBUTE_TYPES", "FORMAT_ATTRIBUTE_TYPES", "CACHE_SIZE", "PREFETCH_EXHAUSTIVE"],
    translate: database_joiner,
};

pub(super) const JOINER: Translator = Translator { fme_type: "Joiner", versions: 3..=5, ..DATABASE_JOINER };

pub(super) const INLINE_QUERIER: Translator = Translator {
    fme_type: "InlineQuerier",
    versions: 1..=2,
    editor_only: &["QUERY_SCHEMA"],
    translate: inline_querier,
};

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

static DELIMITER: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*FME_SQL_DELIMITER\s+(\S)"));
static QUERY: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?is)^(\s|\(|--[^\n]*\n|/\*.*?\*/)*(SELECT|WITH|VALUES)\b"));
static FUNCTION: LazyLock<Regex> = LazyLock::new(|| pattern(r"@([A-Za-z]\w*)\(([^()]*\))?"));

/// One statement that reads. Of FME's functions it may hold those that are named.
fn statement(node: &Node<'_>, encoded: &str, functions: &[&str]) -> Outcome<String> {
    let text = values::text(encoded);
    let declared = DELIMITER.captures(&text);
    let (start, delimiter) = declared.as_ref().map_or((0, ";"), |found| (found.get_match().end(), &found[1]));
    let sql = text[start..].trim().trim_end_matches(delimiter).trim_end();
    let typed = if sql.starts_with("$(") { words::decode(&node.macros.resolve(sql)?) } else { sql.to_owned() };
    if !QUERY.is_match(&typed) {
        return Err(node.gap("a statement that is not a query"));
    }
    if declared.is_some() && sql.contains(delimiter) {
        return Err(node.gap("several statements"));
    }
    for call in FUNCTION.captures_iter(sql) {
        if call.get(2).is_none() || !functions.iter().any(|name| name.eq_ignore_ascii_case(&call[1])) {
            return Err(node.gap("a function in SQL").with(&call[1]));
        }
    }
    Ok(sql.to_owned())
}

fn query(node: &Node<'_>, functions: &[&str]) -> Outcome<Value> {
    let mut settings = Value::from(embedded::source(node)?);
    settings["sql"] = statement(node, node.raw("SQL_STATEMENT"), functions)?.into();
    settings["crs"] = Some(node.fixed("COORDSYS")?).filter(|crs| !crs.is_empty()).into();
    node.require("OUTPUT_FEATURES", &["DATA_ONLY", "BASED_ON_CONNECTIONS"])?;
    Ok(settings)
}

fn sql_creator(node: &Node<'_>) -> Outcome<Translation> {
    Ok(Translation::new("SQLCreator", query(node, &[])?))
}

fn sql_executor(node: &Node<'_>) -> Outcome<Translation> {
    let mut settings = query(node, &["Value"])?;
    let conflicts = [
        ("Result Attributes Only", None),
        ("RESULT_ONLY", None),
        ("Keep Result Attributes if Conflict", Some("original")),
        ("PREFER_RESULT", Some("original")),
        ("Keep Initiator Attributes if Conflict", Some("incoming")),
        ("PREFER_QUERY", Some("incoming")),
    ];
    let geometries = [
        ("Result Geometry Only", false),
        ("RESULT_ONLY", false),
        ("Initiator Geometry Only", true),
        ("QUERY_ONLY", true),
    ];
    let conflict = mirrored(node, "COMBINE_ATTRS", &conflicts)?.flatten();
    settings["initiator_attributes"] = conflict.is_some().into();
    settings["conflict"] = conflict.into();
    settings["ignore_nulls"] = node.flag("ATTR_IGNORE_NULLS")?.then_some(true).into();
    settings["initiator_geometry"] = mirrored(node, "COMBINE_GEOM", &geometries)?.into();
    Ok(Translation::new("SQLExecutor", settings))
}

/// The cells of a list that is encoded twice.
fn inner_cells(encoded: &str, separator: char) -> Vec<String> {
    words::cells(&words::decode(encoded), separator).iter().map(|cell| values::text(cell)).collect()
}

fn database_joiner(node: &Node<'_>) -> Outcome<Translation> {
    let (mut settings, is_old) = (Value::from(embedded::source(node)?), node.version <= JOINER.versions.into_inner().1);
    let keys = inner_cells(&node.resolved("JOIN_KEYS")?, ' ');
    let (pairs @ [_, ..], []) = keys.as_chunks() else { return Err(node.gap("an incomplete table of keys")) };
    let rules = [
        ("Match First (1:0..1+)", "first"),
        ("MATCH_FIRST", "first"),
        ("Match All (1:M)", "all"),
        ("MATCH_ALL", "all"),
        ("Must Match Exactly One (1:1)", "exactly_one"),
        ("MUST_MATCH_ONE", "exactly_one"),
        ("Must Match Zero or One (1:0..1)", "at_most_one"),
    ];
    // Without a port for rejected features, the last two rules end the job.
    let rules = if is_old { &rules[..4] } else { &rules };
    settings["matches"] = mirrored(node, "MATCH_RULE_DISPLAY", rules)?.or(mirrored(node, "MATCH_RULE", rules)?).into();
    let results = [("Create a feature for each match", false), ("Add fields on a list attribute", true)];
    let is_listed =
        mirrored(node, "MATCH_MULTIPLE_DISPLAY", &results)?.or(shared::switch(node, "LIST_MULTIPLE_RESULTS")?);
    settings["list"] = Some(node.text("JOINED_LIST_NAME")?).filter(|_| is_listed == Some(true)).into();
    // The one table of a CSV file has the name of the format.
    settings["layer"] = Some(node.text("TABLE")?).filter(|_| !node.raw("FORMAT").starts_with("CSV")).into();
    settings["on"] = pairs.iter().map(|[attribute, column]| (attribute.clone(), column.clone())).collect();
    settings["columns"] = inner_cells(&node.resolved("ADDED_FIELDS")?, ' ').into();
    let merging = shared::merging(node, &[], &["Joined"], "JOINED_PREFIX")?;
    settings["merge"] = merging.merge.into();
    settings["prefix"] = merging.prefix;
    settings["conflict"] =
        if node.raw("ATTR_ACCUM_MODE").is_empty() && is_old { "incoming" } else { merging.conflict }.into();
    node.inactive(&["ATTR_ACCUM_MODE_RESOLVED"]);
    // Features always keep their order across the ports.
    shared::keeps_order_across_ports(node)?;
    let translation = Translation::new("DatabaseJoiner", settings);
    Ok(if is_old { translation.output("JOINED", "Joined").output("JOINED", "Unjoined") } else { translation })
}

fn inline_querier(node: &Node<'_>) -> Outcome<Translation> {
    let (tables, queries) = (words::cells(&node.resolved("TABLE_DEF")?, ','), words::cells(node.raw("QUERY_DEF"), ','));
    let ((tables, []), (queries, [])) = (tables.as_chunks(), queries.as_chunks()) else {
        return Err(node.gap("an incomplete table"));
    };
    let table = |[name, columns]: &[String; 2]| {
        let columns = words::cells(&words::decode(columns), ',');
        let column = |[name, kind]: &[String; 2]| (values::text(name), affinity(kind));
        (values::text(name), columns.as_chunks().0.iter().map(column).collect::<Value>())
    };
    let query = |[name, sql, geometry]: &[String; 3]| match geometry.as_str() {
        "FIRST" => Ok((values::text(name), statement(node, sql, &[])?.into())),
        _ => Err(node.gap("this choice of geometry").with(geometry)),
    };
    let queries = queries.iter().map(query).collect::<Outcome<Map<_, _>>>()?;
    let settings = json!({ "tables": tables.iter().map(table).collect::<Value>(), "queries": queries });
    // Links in older files know an input only by its place among these.
    let names = tables.iter().map(|[name, _]| words::decode(name));
    Ok(names.fold(Translation::new("InlineQuerier", settings), |with, name| with.input(&name, &name)))
}

/// As SQLite reads a declared type.
fn affinity(declared: &str) -> &'static str {
    let kinds: [(&[&str], _); 4] = [
        (&["int"], "integer"),
        (&["char", "clob", "text"], "text"),
        (&["blob"], "blob"),
        (&["real", "floa", "doub"], "real"),
    ];
    let found = kinds.into_iter().find(|(parts, _)| parts.iter().any(|part| declared.to_lowercase().contains(part)));
    found.map_or("numeric", |(_, affinity)| affinity)
}
