//! A value as a setting.

use std::borrow::Cow;
use std::fmt;

use geoferry_data::Value;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde::de::{Deserializer, Error, MapAccess, Visitor};

use super::{node, only};
use crate::fme::substitute::substitute_in;
use crate::fme::{Expression, Test};
use crate::tree::Node;

#[derive(Deserialize)]
#[serde(field_identifier, rename_all = "lowercase")]
enum Key {
    Null,
    Missing,
    Text,
    Cases,
    Else,
    Value,
    Substitute,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    when: Test,
    then: Expression,
}

pub struct ExpressionVisitor;

impl<'de> Deserialize<'de> for Expression {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_newtype_struct("Expression", ExpressionVisitor)
    }
}

impl<'de> Visitor<'de> for ExpressionVisitor {
    type Value = Expression;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number, a boolean, text with @Functions, or a table with null, missing, text or cases")
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, deserializer: D) -> Result<Expression, D::Error> {
        deserializer.deserialize_any(self)
    }

    fn visit_bool<E: Error>(self, truth: bool) -> Result<Expression, E> {
        Ok(Expression::of_constant(truth.into()))
    }

    fn visit_i64<E: Error>(self, integer: i64) -> Result<Expression, E> {
        Ok(Expression::of_constant(integer.into()))
    }

    fn visit_u64<E: Error>(self, integer: u64) -> Result<Expression, E> {
        Ok(Expression::of_constant(integer.try_into().map_or(Value::Unsigned(integer), Value::Integer)))
    }

    fn visit_f64<E: Error>(self, real: f64) -> Result<Expression, E> {
        Ok(Expression::of_constant(real.into()))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Expression, E> {
        Expression::parse(text).map_err(E::custom)
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<Expression, M::Error> {
        let (mut cases, mut otherwise) = (None::<Vec<Case>>, None::<Expression>);
        let (mut value, mut substitute) = (None::<Expression>, None::<Expression>);
        while let Some(key) = map.next_key()? {
            let (name, constant) = match key {
                Key::Cases => {
                    cases = Some(map.next_value()?);
                    continue;
                }
                Key::Else => {
                    otherwise = Some(map.next_value()?);
                    continue;
                }
                Key::Value => {
                    value = Some(map.next_value()?);
                    continue;
                }
                Key::Substitute => {
                    substitute = Some(map.next_value()?);
                    continue;
                }
                Key::Text => ("text", Some(map.next_value::<String>()?.into())),
                Key::Null => ("null", map.next_value::<bool>()?.then_some(Value::Null)),
                Key::Missing => ("missing", map.next_value::<bool>()?.then_some(Value::Missing)),
            };
            if cases.is_some() || otherwise.is_some() {
                return Err(M::Error::custom(format!("\"{name}\" cannot go with \"cases\" or \"else\"")));
            }
            if value.is_some() || substitute.is_some() {
                return Err(M::Error::custom(format!("\"{name}\" cannot go with \"value\" or \"substitute\"")));
            }
            let constant = constant.ok_or_else(|| M::Error::custom(format!("\"{name}\" can only be true")))?;
            return only(name, map).map(|()| Expression::of_constant(constant));
        }
        if value.is_some() || substitute.is_some() {
            let constant = substitute.as_ref().and_then(Expression::constant);
            let (Some(value), Some(constant), None, None) = (value, constant, &cases, &otherwise) else {
                return Err(M::Error::custom("\"value\" goes with a constant \"substitute\", and with nothing else"));
            };
            let mut tree = value.tree();
            substitute_in(&mut tree, constant).map_err(M::Error::custom)?;
            return Ok(Expression::of_tree(tree));
        }
        let cases = cases.ok_or_else(|| M::Error::missing_field("cases"))?;
        let branches = cases.iter().map(|case| (case.when.tree(), case.then.tree())).collect();
        let otherwise = Box::new(otherwise.map_or(node(Node::Literal(Value::Missing)), |otherwise| otherwise.tree()));
        Ok(Expression::of_tree(node(Node::Choice { branches, otherwise })))
    }
}

impl JsonSchema for Expression {
    fn schema_name() -> Cow<'static, str> {
        "Expression".into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": ["string", "number", "boolean", "object"], "format": "expression" })
    }
}
