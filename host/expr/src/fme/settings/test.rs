//! A test as a setting.

use std::borrow::Cow;
use std::fmt;

use geoferry_data::Value;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde::de::{Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::expression::ExpressionVisitor;
use super::{node, only};
use crate::fme::clause::{Clause, Right};
use crate::fme::ordering::Mode;
use crate::fme::test_operator::Operator;
use crate::fme::{Expression, Test};
use crate::path::AttributePath;
use crate::sql;
use crate::tree::{Expr, Node};

#[derive(Deserialize)]
#[serde(field_identifier, rename_all = "snake_case")]
enum Key {
    All,
    Any,
    Not,
    Left,
    Operator,
    Right,
    CaseSensitive,
    Compare,
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Written {
    operator: Operator,
    is_negated: bool,
}

impl TryFrom<String> for Written {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Operator::parse(&text).map(|(operator, is_negated)| Self { operator, is_negated })
    }
}

#[derive(Default)]
struct Parts {
    left: Option<Expression>,
    operator: Option<Written>,
    right: Option<Right>,
    case_sensitive: Option<bool>,
    mode: Option<Mode>,
}

impl Parts {
    fn is_empty(&self) -> bool {
        matches!(self, Self { left: None, operator: None, right: None, case_sensitive: None, mode: None })
    }

    fn into_test<E: Error>(self) -> Result<Test, E> {
        let mut left = self.left.ok_or_else(|| E::missing_field("left"))?.tree();
        let Written { operator, is_negated } = self.operator.ok_or_else(|| E::missing_field("operator"))?;
        // Nobody asks whether a constant is null, so here plain text is the name of an attribute, as in FME.
        if let (false, Some(Value::Text(name))) = (operator.has_right_side(), left.literal()) {
            left.node = Node::Attribute(AttributePath::parse(name));
        }
        let right = self.right.unwrap_or(Right::Nothing);
        let clause = Clause::new(left, operator, right, self.mode.unwrap_or_default(), self.case_sensitive)
            .map_err(E::custom)?;
        let clause = node(Node::Clause(Box::new(clause)));
        Ok(Test::of_tree(if is_negated { node(Node::Not(Box::new(clause))) } else { clause }))
    }
}

struct TestVisitor;

impl<'de> Deserialize<'de> for Test {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_newtype_struct("Sql", TestVisitor)
    }
}

impl<'de> Visitor<'de> for TestVisitor {
    type Value = Test;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a condition in SQL, [left, operator, right], or a table with all, any, not or left")
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, deserializer: D) -> Result<Test, D::Error> {
        deserializer.deserialize_any(self)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Test, E> {
        let advice =
            if text.contains('@') { ". A test with @Functions is written [left, operator, right]" } else { "" };
        let (condition, _) = sql::parse(text).map_err(|error| E::custom(format!("{error}{advice}")))?;
        // A feature passes or fails, so what is unknown to SQL fails.
        Ok(Test::of_tree(node(Node::Is(Box::new(condition), true))))
    }

    fn visit_seq<S: SeqAccess<'de>>(self, mut items: S) -> Result<Test, S::Error> {
        let (left, operator, right) = (items.next_element()?, items.next_element::<Written>()?, items.next_element()?);
        if operator.is_none() || items.next_element::<IgnoredAny>()?.is_some() {
            return Err(S::Error::custom("a test is [left, operator] or [left, operator, right]"));
        }
        Parts { left, operator, right, ..Parts::default() }.into_test()
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<Test, M::Error> {
        let trees = |tests: Vec<Test>| -> Vec<Expr> { tests.iter().map(Test::tree).collect() };
        let mut parts = Parts::default();
        while let Some(key) = map.next_key()? {
            let mut logic = None;
            match key {
                Key::Left => parts.left = Some(map.next_value()?),
                Key::Operator => parts.operator = Some(map.next_value()?),
                Key::Right => parts.right = Some(map.next_value()?),
                Key::CaseSensitive => parts.case_sensitive = Some(map.next_value()?),
                Key::Compare => parts.mode = Some(map.next_value()?),
                Key::All => logic = Some(("all", Node::All(trees(map.next_value()?)))),
                Key::Any => logic = Some(("any", Node::Any(trees(map.next_value()?)))),
                Key::Not => logic = Some(("not", Node::Not(Box::new(map.next_value::<Test>()?.tree())))),
            }
            if let Some((name, logic)) = logic {
                if !parts.is_empty() {
                    return Err(M::Error::custom(format!("\"{name}\" cannot go with the parts of a comparison")));
                }
                return only(name, map).map(|()| Test::of_tree(node(logic)));
            }
        }
        parts.into_test()
    }
}

/// Takes what an expression may be, and also a list of constants.
struct RightVisitor;

impl<'de> Deserialize<'de> for Right {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_newtype_struct("Expression", RightVisitor)
    }
}

fn one(expression: Expression) -> Right {
    Right::One(expression.tree())
}

impl<'de> Visitor<'de> for RightVisitor {
    type Value = Right;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value, or a list of constants")
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, deserializer: D) -> Result<Right, D::Error> {
        deserializer.deserialize_any(self)
    }

    fn visit_bool<E: Error>(self, truth: bool) -> Result<Right, E> {
        ExpressionVisitor.visit_bool(truth).map(one)
    }

    fn visit_i64<E: Error>(self, integer: i64) -> Result<Right, E> {
        ExpressionVisitor.visit_i64(integer).map(one)
    }

    fn visit_u64<E: Error>(self, integer: u64) -> Result<Right, E> {
        ExpressionVisitor.visit_u64(integer).map(one)
    }

    fn visit_f64<E: Error>(self, real: f64) -> Result<Right, E> {
        ExpressionVisitor.visit_f64(real).map(one)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Right, E> {
        ExpressionVisitor.visit_str(text).map(one)
    }

    fn visit_map<M: MapAccess<'de>>(self, map: M) -> Result<Right, M::Error> {
        ExpressionVisitor.visit_map(map).map(one)
    }

    fn visit_seq<S: SeqAccess<'de>>(self, mut items: S) -> Result<Right, S::Error> {
        let mut constants = Vec::new();
        while let Some(item) = items.next_element::<Expression>()? {
            constants.push(item.constant().cloned().ok_or_else(|| S::Error::custom("a list holds only constants"))?);
        }
        Ok(Right::List(constants))
    }
}

impl JsonSchema for Test {
    fn schema_name() -> Cow<'static, str> {
        "Test".into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": ["string", "array", "object"], "format": "test" })
    }
}
