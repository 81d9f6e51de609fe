//! Transformers that create, change and test attributes.

mod bulk;
mod creator;
mod filters;
mod flow;
mod managers;
mod mappers;
mod setters;

use std::ops::RangeInclusive;

use serde_json::{Value, json};

use crate::gap::Outcome;
use crate::node::Node;
use crate::translator::{Translation, Translator};
use crate::{values, words};

type Translate = fn(&Node<'_>) -> Outcome<Translation>;

const fn translator(
    fme_type: &'static str,
    versions: RangeInclusive<u32>,
    editor_only: &'static [&'static str],
    translate: Translate,
) -> Translator {
    Translator { fme_type, versions, editor_only, translate }
}

/// We keep the order across ports whatever these say.
const ORDER: &[&str] = &["PRESERVE_FEATURE_ORDER", "PRESERVE_FEATURE_ORDER_LOOKUP"];
/// The editor's idea of the schema. A writer's feature type has its own copy of that.
const SCHEMA: &[&str] = &["USER_EXPOSED_ATTRIBUTES", "USER_MODIFIED_ATTRIBUTE_TYPES"];
/// What the dialog tries a regular expression on.
const SAMPLE: &[&str] = &["TEST_STRING"];
/// The clauses tell all that the first two do.
const TESTER: &[&str] = &["TEST_MODE", "TEST_LIST", "TEST_DESCRIPTION", "COMPOSITE_MSG", "PRESERVE_FEATURE_ORDER"];
const FEATURE_TYPES: &[&str] = &["ATTRIBUTE_INFO", "PRESERVE_FEATURE_ORDER"];
const BULK_MODE: &[&str] = &["CREATE_BULK_MODE_FEATURES", "OUTPUT_ON_ATTRIBUTE_CHANGE"];

pub(super) const TRANSLATORS: &[Translator] = &[
    translator("AttributeCopier", 1..=8, &[], managers::copier),
    translator("AttributeCreator", 1..=12, SCHEMA, managers::creator),
    translator("AttributeExploder", 1..=4, SAMPLE, bulk::exploder),
    translator("AttributeExposer", 0..=3, &["ATTR_LIST", "ATTR_TABLE"], |_| plain("AttributeExposer")),
    translator("AttributeFilter", 4..=7, ORDER, filters::attribute_filter),
    translator("AttributeKeeper", 0..=4, BULK_MODE, bulk::keeper),
    translator("AttributeManager", 1..=6, SCHEMA, managers::manager),
    translator("AttributeRangeFilter", 0..=1, ORDER, filters::range_filter),
    translator("AttributeRangeMapper", 1..=2, &[], mappers::range_mapper),
    translator("AttributeRemover", 0..=2, &[], bulk::remover),
    translator("AttributeRenamer", 1..=6, &[], managers::renamer),
    translator("AttributeRounder", 2..=5, &[], mappers::rounder),
    translator("AttributeSetter", 2..=3, &[], setters::attribute_setter),
    translator("AttributeValidator", 3..=6, ORDER, filters::validator),
    translator("AttributeValueMapper", 4..=8, &[], mappers::value_mapper),
    translator("BulkAttributeRemover", 2..=4, SAMPLE, bulk::bulk_remover),
    translator("BulkAttributeRenamer", 2..=6, SAMPLE, bulk::bulk_renamer),
    translator("Cloner", 0..=1, &[], flow::cloner),
    translator("Counter", 2..=5, &[], flow::counter),
    translator("Creator", 4..=9, &[], creator::creator),
    translator("ExpressionEvaluator", 1..=4, &[], setters::expression_evaluator),
    translator("FeatureColorSetter", 2..=3, &[], setters::color_setter),
    translator("FeatureTypeExtractor", 0..=1, &[], setters::feature_type_extractor),
    translator("FeatureTypeFilter", 1..=5, FEATURE_TYPES, filters::feature_type_filter),
    translator("Inspector", 1..=6, &[], flow::inspector),
    translator("Logger", 2..=5, &["FEATURE_TYPE", "MAXCOORDS"], flow::logger),
    translator("ModuloCounter", 1..=1, &[], flow::modulo_counter),
    translator("NoFeaturesTester", 1..=6, &[], |_| plain("NoFeaturesTester")),
    translator("NullAttributeMapper", 1..=4, SAMPLE, mappers::null_mapper),
    translator("ParameterFetcher", 3..=5, &[], setters::parameter_fetcher),
    translator("RandomNumberGenerator", 2..=3, &[], setters::random_number_generator),
    translator("Sampler", 1..=6, &[], flow::sampler),
    translator("Terminator", 2..=4, &[], flow::terminator),
    translator("TestFilter", 0..=4, ORDER, filters::test_filter),
    translator("Tester", 1..=5, TESTER, filters::tester),
    translator("UUIDGenerator", 0..=1, &[], setters::identifier_generator),
    translator("UniqueIdentifierGenerator", 0..=1, &[], setters::identifier_generator),
    translator("VariableRetriever", 2..=5, &[], flow::variable_retriever),
    translator("VariableSetter", 2..=4, &[], flow::variable_setter),
];

const REJECTED: &str = "<REJECTED>";

fn plain(kind: &'static str) -> Outcome<Translation> {
    Ok(Translation::new(kind, json!({})))
}

/// The rows of a parameter, with their cells still encoded.
fn rows<const WIDTH: usize>(node: &Node<'_>, name: &str, separator: char) -> Outcome<Vec<[String; WIDTH]>> {
    let cells = words::cells(node.raw(name), separator);
    match cells.as_chunks() {
        (rows, []) => Ok(rows.to_vec()),
        _ => Err(node.gap(format!("this layout of {name}"))),
    }
}

/// The name of an attribute, which must be given and be the same for all features.
fn attribute(node: &Node<'_>, name: &str) -> Outcome<String> {
    match node.text(name)? {
        Value::String(attribute) => Ok(attribute),
        _ => Err(node.gap(format!("no attribute in {name}"))),
    }
}

/// A choice that newer versions store as a code, older ones as a label, and some in both ways.
fn either<T: Clone>(node: &Node<'_>, code: &str, label: &str, choices: &[(&str, T)]) -> Outcome<T> {
    node.inactive(&[label]);
    node.choice(if node.raw(code).is_empty() { label } else { code }, choices)
}

/// Leaves out a list that is empty.
fn unless_empty(list: Vec<String>) -> Option<Vec<String>> {
    (!list.is_empty()).then_some(list)
}

/// Leaves out what is no.
fn if_so(is_so: bool) -> Option<bool> {
    is_so.then_some(true)
}

/// Applies the choice of what stands for an attribute without a value.
fn with_substitute(node: &Node<'_>, value: Value) -> Outcome<Value> {
    let choices = [
        ("", false),
        ("NO_OP", false),
        ("No Substitution", false),
        ("OTHER_NULL_VALUE_2", true),
        ("Default Value", true),
    ];
    let substitute = node.raw("NULL_ATTR_VALUE");
    if !either(node, "NULL_ATTR_MODE", "NULL_ATTR_MODE_DISPLAY", &choices)? || value.is_number() {
        return Ok(value);
    }
    Ok(json!({ "value": value, "substitute": values::attribute_value(substitute, node.macros)? }))
}
