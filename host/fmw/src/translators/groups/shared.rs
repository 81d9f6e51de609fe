//! Parameters that many transformers have: Group By, attribute accumulation and Generate List.

use serde_json::{Value, json};

use crate::gap::Outcome;
use crate::node::Node;

/// Newer versions store a choice twice: as its label, and as its code under the name with one of these endings.
const MIRRORS: [&str; 4] = ["", "_LOOKUP", "_LU", "_VAL"];

/// What a choice and its mirrors stand for. `None` if none of them has a value.
pub fn mirrored<T: Clone + PartialEq>(node: &Node<'_>, name: &str, choices: &[(&str, T)]) -> Outcome<Option<T>> {
    let mut meaning = None;
    for own in MIRRORS.map(|ending| format!("{name}{ending}")) {
        if matches!(node.resolved(&own)?.as_str(), "" | "<Unused>") {
            continue;
        }
        let found = node.choice(&own, choices)?;
        if meaning.get_or_insert_with(|| found.clone()) != &found {
            return Err(node.gap(format!("two values of {name}")));
        }
    }
    Ok(meaning)
}

/// A check box above other parameters. `None` in versions that do not have it.
pub fn switch(node: &Node<'_>, name: &str) -> Outcome<Option<bool>> {
    mirrored(node, name, &[("yes", true), ("no", false)])
}

/// The attributes of Group By, and whether a group ends as soon as a feature of another comes.
pub fn groups(node: &Node<'_>) -> Outcome<(Vec<String>, bool)> {
    const ORDERED: [&str; 4] = ["GROUP_BY_MODE", "ORDERED", "GROUPS_ORDERED", "FME_PROCESS_GROUPS_ORDERED"];
    // The number of processes that share the groups.
    node.inactive(&["FME_PROCESS_COUNTDISP", "GROUP_BY", "GRP_BY"]);
    node.inactive(&ORDERED);
    if switch(node, "GROUP_PROCESSING_GROUP")? == Some(false) {
        return Ok((Vec::new(), false));
    }
    let attributes = [node.attributes("GROUP_BY")?, node.attributes("GRP_BY")?].concat();
    let modes = [
        ("no", false),
        ("Process At End (Blocking)", false),
        ("When All Features Received", false),
        ("yes", true),
        ("By Group", true),
        ("Process When Group Changes (Advanced)", true),
        ("When Group Changes (Advanced)", true),
    ];
    let mut is_consecutive = false;
    for name in ORDERED.into_iter().filter(|_| !attributes.is_empty()) {
        is_consecutive |= mirrored(node, name, &modes)? == Some(true);
    }
    Ok((attributes, is_consecutive))
}

/// The setting `group_by`, for a transformer that completes its groups only at the end.
pub fn group_by(node: &Node<'_>) -> Outcome<Value> {
    match groups(node)? {
        (_, true) => Err(node.gap("groups that end when the group changes")),
        (attributes, false) => Ok(listed(attributes)),
    }
}

/// Null for none, which leaves the setting out.
pub fn listed(names: Vec<String>) -> Value {
    if names.is_empty() { Value::Null } else { names.into() }
}

/// The setting `accumulation` from a parameter such as `ACCUM_ATTRS`, which older versions call `ACCUM_ATTRS_NAME`.
pub fn accumulation(node: &Node<'_>, name: &str) -> Outcome<Option<&'static str>> {
    let modes = [
        ("Drop Incoming Attributes", "drop"),
        ("None", "drop"),
        ("Use Attributes From One Feature", "first"),
        ("Get Attributes From One Representative Feature", "first"),
        ("One", "first"),
        ("Merge Incoming Attributes", "merge"),
        ("All", "merge"),
        ("Yes", "merge"),
    ];
    let code = mirrored(node, name, &modes)?;
    Ok(mirrored(node, &format!("{name}_NAME"), &modes)?.or(code))
}

/// Values for the settings `merge`, `conflict` and `prefix`.
pub struct Merging {
    pub merge: &'static str,
    pub conflict: &'static str,
    pub prefix: Value,
}

/// Reads `ATTR_ACCUM_MODE`, `ATTR_CONFLICT_RES` and the prefix. `original` and `incoming` are the words by which the
/// dialog calls the feature that goes on and the one whose attributes it gets, such as "Requestor" and "Supplier".
pub fn merging(node: &Node<'_>, original: &[&str], incoming: &[&str], prefix: &str) -> Outcome<Merging> {
    let spelled = |patterns: &[&str], words: &[&str], meaning: &'static str| {
        let spellings = patterns.iter().flat_map(|pattern| words.iter().map(|word| pattern.replace('#', word)));
        Vec::from_iter(spellings.map(|spelling| (spelling, meaning)))
    };
    let choose = |name, choices: &[(String, &'static str)]| {
        mirrored(node, name, &Vec::from_iter(choices.iter().map(|(spelling, meaning)| (spelling.as_str(), *meaning))))
    };
    let (original, incoming) = ([original, &["Original"]].concat(), [incoming, &["Incoming"]].concat());
    let modes = [
        spelled(&["Merge #", "Merge", "Handle Conflict"], &incoming, "merge"),
        spelled(&["Prefix #", "Prefix"], &incoming, "prefix"),
        spelled(&["Only Use #", "# Only", "Only #"], &incoming, "replace"),
    ];
    let winner = ["Use #", "Prefer #", "# If Conflict", "#"];
    let conflicts = [spelled(&winner, &original, "original"), spelled(&winner, &incoming, "incoming")];
    let merge = choose("ATTR_ACCUM_MODE", &modes.concat())?.unwrap_or("merge");
    let conflict = choose("ATTR_CONFLICT_RES", &conflicts.concat())?;
    let prefix = node.text(prefix)?;
    Ok(match merge {
        "prefix" => Merging { merge, conflict: conflict.unwrap_or("incoming"), prefix },
        _ => Merging { merge, conflict: conflict.unwrap_or("original"), prefix: Value::Null },
    })
}

/// Values for the settings `list` and `list_attributes`. Both are null if no list is made.
#[derive(Default)]
pub struct List {
    pub name: Value,
    pub attributes: Value,
}

/// Generate List, with the check box and the name in these parameters. `family` stands before `LIST_ATTRS_TO_INCLUDE`.
pub fn list_in(node: &Node<'_>, check_box: &str, name: &str, family: &str) -> Outcome<List> {
    let selection = format!("{family}LIST_ATTRS_TO_INCLUDE");
    let modes = [("All Attributes", false), ("All", false), ("Selected Attributes", true), ("Selected", true)];
    let is_selected = mirrored(node, &format!("{selection}_MODE"), &modes)? == Some(true);
    let (list, mut attributes) = (node.text(name)?, node.attributes(&selection)?);
    let is_wanted = switch(node, check_box)? != Some(false);
    let Some(list) = list.as_str().filter(|_| is_wanted) else { return Ok(List::default()) };
    // A list among the attributes is named with each of its members, and is taken whole.
    attributes.iter_mut().for_each(|name| name.truncate(name.find("{}").unwrap_or(name.len())));
    attributes.dedup();
    // With nothing selected the elements have no members, so that FME makes no list.
    if is_selected && attributes.is_empty() {
        return Ok(List::default());
    }
    let attributes = if is_selected { json!(attributes) } else { Value::Null };
    Ok(List { name: list.trim_end_matches("{}").into(), attributes })
}

/// Generate List under its usual names.
pub fn list(node: &Node<'_>) -> Outcome<List> {
    list_in(node, "GENERATE_LIST_GROUP", "LIST_NAME", "")
}

/// Reads `PRESERVE_FEATURE_ORDER`: whether features must keep their order across the output ports too.
pub fn keeps_order_across_ports(node: &Node<'_>) -> Outcome<bool> {
    let orders = [("Per Output Port", false), ("Across Output Ports", true)];
    Ok(mirrored(node, "PRESERVE_FEATURE_ORDER", &orders)? == Some(true))
}
