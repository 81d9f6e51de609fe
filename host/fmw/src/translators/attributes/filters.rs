//! Transformers that send features to ports by their attributes.

use std::collections::HashMap;

use serde_json::{Map, Value, json};

use super::{attribute, if_so, rows};
use crate::gap::Outcome;
use crate::node::Node;
use crate::translator::Translation;
use crate::values::{tests, text};
use crate::words::{cells, decode};

/// FME's and ours.
type PortNames = Vec<(String, String)>;

const UNFILTERED: &str = "<Unfiltered>";

pub(super) fn tester(node: &Node<'_>) -> Outcome<Translation> {
    let test =
        tests::of_clauses(node.raw("TEST_CLAUSE"), node.raw("BOOL_OP"), node.raw("COMPOSITE_TEST"), node.macros)?;
    Ok(Translation::new("Tester", json!({ "test": test })))
}

/// A Tester's parameters as names and values between commas. Older versions escape the whole, newer each value.
fn nested_test(node: &Node<'_>, packed: &str) -> Outcome<Value> {
    let parts = match packed.contains(',') {
        true => Vec::from_iter(cells(packed, ',').iter().map(|part| decode(part))),
        false => cells(&decode(packed), ','),
    };
    let named: HashMap<&str, &str> = parts.as_chunks().0.iter().map(|[name, value]| (&**name, &**value)).collect();
    let part = |name| named.get(name).copied().unwrap_or_default();
    tests::of_clauses(part("TEST_CLAUSE"), part("BOOL_OP"), part("COMPOSITE_TEST"), node.macros)
}

pub(super) fn test_filter(node: &Node<'_>) -> Outcome<Translation> {
    let (mut ports, mut outputs) = (Map::new(), Vec::new());
    for [test, port] in rows(node, "TEST_LIST", ',')? {
        // Several tests may lead to one of FME's ports.
        let mut names = (1..).map(|count| if count == 1 { text(&port) } else { format!("{} {count}", text(&port)) });
        let ours = names.find(|name| !name.is_empty() && !ports.contains_key(name)).unwrap_or_default();
        ports.insert(ours.clone(), nested_test(node, &test)?);
        outputs.push((decode(&port), ours));
    }
    let fme =
        Some(node.fixed("DEFAULT_VALUE")?).filter(|port| !port.is_empty()).unwrap_or_else(|| "<UNFILTERED>".into());
    let is_usual = fme.eq_ignore_ascii_case(UNFILTERED) && !ports.contains_key(&fme);
    if !outputs.iter().any(|(own, _)| *own == fme) {
        outputs.push((fme.clone(), if is_usual { UNFILTERED.into() } else { fme.clone() }));
    }
    let every = node.choice("PASSED_TEST_GROUP_OUTPUT", &[("", false), ("FIRST", false), ("ALL", true)])?;
    let settings = json!({ "ports": ports, "otherwise": (!is_usual).then_some(fme), "every_match": if_so(every) });
    Ok(Translation { outputs, ..Translation::new("TestFilter", settings) })
}

/// The values that have ports of their own, and the names of all ports.
fn listed_ports(node: &Node<'_>, name: &str, special: &[&str]) -> Outcome<(Vec<String>, PortNames)> {
    let mut outputs = Vec::from_iter(special.iter().map(|&port| (port.to_uppercase(), port.to_owned())));
    let mut listed = Vec::new();
    for cell in cells(&node.resolved(name)?, ',') {
        let (value, fme) = (text(&cell), decode(&cell));
        if !value.is_empty() && !listed.contains(&value) && !special.iter().any(|port| port.eq_ignore_ascii_case(&fme))
        {
            outputs.push((fme.clone(), fme));
            listed.push(value);
        }
    }
    Ok((listed, outputs))
}

pub(super) fn attribute_filter(node: &Node<'_>) -> Outcome<Translation> {
    let (values, outputs) = listed_ports(node, "ATTR_VALUES", &["<Empty>", "<Missing>", "<Null>", UNFILTERED])?;
    let settings = json!({ "attribute": attribute(node, "ATTR_NAME")?, "values": values });
    Ok(Translation { outputs, ..Translation::new("AttributeFilter", settings) })
}

pub(super) fn feature_type_filter(node: &Node<'_>) -> Outcome<Translation> {
    let (types, outputs) = listed_ports(node, "ATTRIBUTES", &["<Blank>", UNFILTERED])?;
    Ok(Translation { outputs, ..Translation::new("FeatureTypeFilter", json!({ "feature_types": types })) })
}

pub(super) fn range_filter(node: &Node<'_>) -> Outcome<Translation> {
    let table: Vec<[String; 3]> = rows(node, "LUT", ',')?;
    let end = |cell: &str| (!cell.is_empty()).then(|| text(cell));
    let ranges = table.iter().map(|[from, to, port]| json!({ "from": end(from), "to": end(to), "port": text(port) }));
    let settings = json!({ "attribute": attribute(node, "IN_ATTR")?, "ranges": Vec::from_iter(ranges) });
    let outputs = HashMap::<_, _>::from_iter(table.iter().map(|[.., port]| (decode(port), decode(port))));
    Ok(Translation { outputs: outputs.into_iter().collect(), ..Translation::new("AttributeRangeFilter", settings) })
}

pub(super) fn validator(node: &Node<'_>) -> Outcome<Translation> {
    let table = node.resolved("TABLE")?;
    let rule = |row: &str| {
        let [attributes, check, value] = Vec::from_iter(row.split([';', '$']))[..] else {
            return Err(node.gap("this layout of TABLE"));
        };
        let (check, value) = match check {
            "ATTRIBUTE_HAS_A_VALUE" => ("has_a_value", None),
            "ATTRIBUTE_UNIQUE" => ("unique", None),
            "NOT_ATTRIBUTE_VALUE_NULL" => ("not_null", None),
            "TYPE" => ("type", Some(tests::type_name(value)?.to_owned())),
            "RANGE" => ("in_range", Some(text(value))),
            "IN" => ("in", Some(text(value))),
            "MATCHES_REGEX" | "CONTAINS_REGEX" => ("contains_regex", Some(text(value))),
            "MINIMUM_LENGTH" => ("minimum_length", Some(text(value))),
            "MAXIMUM_LENGTH" => ("maximum_length", Some(text(value))),
            _ => return Err(node.gap(format!("the rule {check}"))),
        };
        if value.as_deref().is_some_and(crate::values::is_computed) {
            return Err(node.gap("an expression in a rule"));
        }
        Ok(json!({ "attributes": Vec::from_iter(attributes.split(',').map(text)), "check": check, "value": value }))
    };
    let rules = table.split('/').filter(|row| !row.is_empty()).map(rule).collect::<Outcome<Vec<_>>>()?;
    Ok(Translation::new("AttributeValidator", json!({ "rules": rules })))
}
