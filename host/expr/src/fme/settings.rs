//! Expressions and tests as the settings of a transformer.
//!
//! The visitors are written out, because serde's untagged enums lose the position of a mistake. Each type first asks for
//! a newtype by name, from which a workspace learns how to keep text from outside as text.

mod expression;
mod test;

use serde::de::{Error, MapAccess};

use crate::tree::{Expr, Node, Place};

fn node(node: Node) -> Expr {
    Expr { node, place: Place::START }
}

/// Fails if a table goes on after `key`, which says all that there is to say.
fn only<'de, M: MapAccess<'de>>(key: &str, mut map: M) -> Result<(), M::Error> {
    match map.next_key::<String>()? {
        Some(other) => Err(M::Error::custom(format!("\"{other}\" cannot go with \"{key}\""))),
        None => Ok(()),
    }
}
