//! Gives a value to attributes that have none, for the span of one expression.

use geoferry_data::Value;

use super::clause::{Clause, Right};
use super::ordering::Mode;
use super::test_operator::Operator;
use crate::tree::{Expr, Node};

/// Makes each `@Value` give `substitute` where it is missing, null or empty.
pub fn substitute_in(expr: &mut Expr, substitute: &Value<'static>) -> Result<(), String> {
    let below: Vec<&mut Expr> = match &mut expr.node {
        Node::Attribute(_) => return wrap(expr, substitute),
        Node::Invoke(call) if call.function.name == "@Value" => return wrap(expr, substitute),
        Node::Invoke(call) => call.arguments.iter_mut().collect(),
        Node::Clause(clause) if !clause.is_about_presence() => clause.operands.iter_mut().collect(),
        Node::Choice { branches, otherwise } => {
            branches.iter_mut().flat_map(|(when, then)| [when, then]).chain([&mut **otherwise]).collect()
        }
        Node::Not(only) => vec![only],
        Node::All(terms) | Node::Any(terms) => terms.iter_mut().collect(),
        _ => Vec::new(),
    };
    below.into_iter().try_for_each(|child| substitute_in(child, substitute))
}

fn wrap(value: &mut Expr, substitute: &Value<'static>) -> Result<(), String> {
    let place = value.place;
    let has_value = Clause::new(value.clone(), Operator::HasValue, Right::Nothing, Mode::Automatic, None)?;
    let branches = vec![(Expr { node: Node::Clause(Box::new(has_value)), place }, value.clone())];
    value.node =
        Node::Choice { branches, otherwise: Box::new(Expr { node: Node::Literal(substitute.clone()), place }) };
    Ok(())
}
