//! FME's test clauses, such as `TEST <at>Value<openparen>a<closeparen> > 0`, and the logic that joins them.

use serde_json::{Value, json};

use super::{composite, expression};
use crate::gap::{Gap, Outcome};
use crate::macros::Macros;
use crate::words::cells;

const WITH_RIGHT_SIDE: &[(&str, &str)] = &[
    ("=", "="),
    ("==", "="),
    ("!=", "!="),
    ("<", "<"),
    ("<=", "<="),
    (">", ">"),
    (">=", ">="),
    ("IN", "in"),
    ("RANGE", "in range"),
    ("LIKE", "like"),
    ("CONTAINS", "contains"),
    ("BEGINS_WITH", "begins with"),
    ("ENDS_WITH", "ends with"),
    ("CONTAINS_REGEX", "contains regex"),
    ("MATCHES_REGEX", "contains regex"),
    ("TYPE", "type is"),
];

const OF_ONE_ATTRIBUTE: &[(&str, &str)] = &[
    ("ATTRIBUTE_HAS_A_VALUE", "has a value"),
    ("ATTRIBUTE_HAS_VALUE", "has a value"),
    ("ATTRIBUTE_VALUE_NULL", "is null"),
    ("ATTRIBUTE_IS_EMPTY", "is empty"),
    ("ATTRIBUTE_IS_MISSING", "is missing"),
];

const TYPES: &[(&str, &str)] = &[
    ("INT", "integer"),
    ("NUM", "numeric"),
    ("DOUBLE", "double"),
    ("FLOAT", "float"),
    ("BOOLEAN", "boolean"),
    ("ALPHA", "alpha"),
    ("ALNUM", "alphanumeric"),
    ("DIGIT", "digit"),
    ("DATE", "date"),
    ("JSON", "json"),
];

fn ours(table: &[(&str, &'static str)], fme: &str) -> Option<&'static str> {
    table.iter().find(|(own, _)| *own == fme).map(|(_, ours)| *ours)
}

/// The word that "type is" takes for one of FME's.
pub fn type_name(fme: &str) -> Outcome<&'static str> {
    ours(TYPES, fme).ok_or_else(|| Gap::new("a test for this type").with(fme))
}

/// Reads `BOOL_OP;OR;COMPOSITE_TEST;1;TEST a = b;TEST c = d`, as a conditional value holds it.
pub fn packed(test: &str, macros: &Macros) -> Outcome<Value> {
    match &Vec::from_iter(test.split(';'))[..] {
        ["BOOL_OP", logic, "COMPOSITE_TEST", composite, clauses @ ..] => {
            of_clauses(&clauses.join("\n"), logic, composite, macros)
        }
        ["BOOL_OP", logic, clauses @ ..] => of_clauses(&clauses.join("\n"), logic, "", macros),
        _ => Err(Gap::new("a test that cannot be read").with(test)),
    }
}

/// `clauses` has one on each line. `logic` is AND, OR, or COMPOSITE for a formula such as `1 AND (2 OR 3)`.
pub fn of_clauses(clauses: &str, logic: &str, composite: &str, macros: &Macros) -> Outcome<Value> {
    let lines = clauses.lines().filter(|line| !line.trim().is_empty());
    let tests = lines.map(|line| clause(line, macros)).collect::<Outcome<Vec<_>>>()?;
    match macros.resolve(logic)?.to_uppercase().as_str() {
        _ if tests.is_empty() => Err(Gap::new("a test without clauses")),
        "AND" => Ok(composite::joined("all", tests)),
        "OR" => Ok(composite::joined("any", tests)),
        "COMPOSITE" => composite::read(&super::text(&macros.resolve(composite)?), &tests)
            .ok_or_else(|| Gap::new("a composite test that cannot be read").with(composite)),
        other => Err(Gap::new("this way to join test clauses").with(other)),
    }
}

fn clause(line: &str, macros: &Macros) -> Outcome<Value> {
    let parts = cells(line, ' ');
    let (mode, left, operator, right) = match &parts[..] {
        [mode, left, operator] => (mode, left, operator, ""),
        [mode, left, operator, right] => (mode, left, operator, right.as_str()),
        _ => return Err(Gap::new("a test clause that cannot be read").with(line)),
    };
    let operator = super::text(&macros.resolve(operator)?);
    let (not, operator) = operator.strip_prefix("NOT_").map_or(("", operator.as_str()), |plain| ("not ", plain));
    let left = expression(left, macros)?;
    if let Some(operator) = ours(OF_ONE_ATTRIBUTE, operator) {
        return Ok(json!([left, format!("{not}{operator}")]));
    }
    let right = match operator {
        "TYPE" => type_name(&macros.resolve(right)?)?.into(),
        _ => expression(right, macros)?,
    };
    let operator = ours(WITH_RIGHT_SIDE, operator).ok_or_else(|| Gap::new(format!("the test operator {operator}")))?;
    let operator = format!("{not}{operator}");
    let (compare, case_sensitive) = match mode.as_str() {
        "TEST" => return Ok(json!([left, operator, right])),
        "NUM_TEST" => ("numbers", None),
        "DATETIME_TEST" => ("dates", None),
        "STRING_TEST" | "CASE_SENSITIVE_TEST" => ("text", None),
        "CASE_INSENSITIVE_TEST" => ("text", Some(false)),
        _ => return Err(Gap::new(format!("the comparison mode {mode}"))),
    };
    Ok(json!({
        "left": left, "operator": operator, "right": right, "compare": compare, "case_sensitive": case_sensitive,
    }))
}
