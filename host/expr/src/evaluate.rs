//! Works a tree out for a table, one node at a time.

use arrow_buffer::BooleanBuffer;
use geoferry_data::{Cells, Encoding, Result, Value};

use crate::fme::{self, Operand};
use crate::lookup::{self, Found};
use crate::path::AttributePath;
use crate::scope::Scope;
use crate::tree::{Comparison, Expr, Function, Node, Place};
use crate::vector::{Truths, Vector, borrowed};
use crate::{compare, functions, like};

pub fn truths(expr: &Expr, scope: &Scope<'_>) -> Result<Truths> {
    Ok(vector(expr, scope)?.into_truths(scope.rows()))
}

/// The values in a column of their own, whose type does not depend on them.
pub fn operand(expr: &Expr, scope: &Scope<'_>) -> Result<Operand> {
    match &expr.node {
        Node::Literal(value) => Ok(Operand::Constant(value.clone())),
        Node::Attribute(path) => Operand::of_attribute(path, scope.table),
        Node::Invoke(invocation) => invocation.evaluate(scope),
        Node::Choice { branches, otherwise } => fme::choose(branches, otherwise, scope),
        _ => Ok(Operand::of_truths(truths(expr, scope)?)),
    }
}

fn vector<'a>(expr: &'a Expr, scope: &Scope<'a>) -> Result<Vector<'a>> {
    let rows = scope.rows();
    let all = |truth| Truths::constant(rows, Some(truth));
    Ok(Vector::Truths(match &expr.node {
        Node::Literal(value) => return Ok(Vector::Constant(borrowed(value))),
        Node::Column { name, .. } => return column(name, expr.place, scope),
        Node::Call(function, arguments) => return call(*function, arguments, scope),
        Node::Case { subject, branches, otherwise } => return case(subject.as_deref(), branches, otherwise, scope),
        Node::Not(condition) => truths(condition, scope)?.negated(),
        // A row that is settled must not warn or fail in a later term.
        Node::All(terms) => {
            terms.iter().try_fold(all(true), |sum, term| truths(term, &scope.within(&!&sum.no)).map(|t| sum.and(&t)))?
        }
        Node::Any(terms) => terms
            .iter()
            .try_fold(all(false), |sum, term| truths(term, &scope.within(&!&sum.yes)).map(|t| sum.or(&t)))?,
        Node::Clause(clause) => Truths::known(clause.evaluate(scope)?),
        Node::Attribute(_) | Node::Invoke(_) | Node::Choice { .. } => operand(expr, scope)?.vector()?.into_truths(rows),
        Node::IsNull(value) => vector(value, scope)?.is_null(rows),
        Node::Is(condition, wanted) => {
            let Truths { yes, no } = truths(condition, scope)?;
            Truths::known(if *wanted { yes } else { no })
        }
        Node::Compare(value, tests) => {
            let value = vector(value, scope)?;
            tests.iter().try_fold(all(true), |sum, (comparison, other)| {
                vector(other, scope).map(|other| sum.and(&compare::vectors(&value, *comparison, &other, rows)))
            })?
        }
        // Not even null is in an empty list.
        Node::In { items, .. } if items.is_empty() => all(false),
        Node::In { value, items, literals } => {
            let value = vector(value, scope)?;
            let mut others = items.iter().filter(|item| item.literal().is_none());
            others.try_fold(value.test(rows, |value| literals.contains(value)), |sum, item| {
                vector(item, scope).map(|item| sum.or(&compare::vectors(&value, Comparison::Equal, &item, rows)))
            })?
        }
        Node::Like { value, pattern, escape, ignore_case } => {
            like::vectors(&vector(value, scope)?, &vector(pattern, scope)?, *escape, *ignore_case, rows)
        }
    }))
}

fn column<'a>(name: &str, place: Place, scope: &Scope<'a>) -> Result<Vector<'a>> {
    let table = scope.table;
    Ok(match (lookup::find(table.layer(), name, place)?, table.geometry()) {
        (Some(Found::Attribute(index)), _) => {
            let (attribute, column) = (&table.layer().attributes[index], &table.columns()[index]);
            let plain = (attribute.encoding != Encoding::Json).then_some(column.values.as_ref());
            Vector::Column { cells: Cells::new(attribute, column)?, plain }
        }
        (Some(Found::Geometry), Some(wkb)) => Vector::Geometry(wkb),
        (None, _) if scope.is_in_workspace && AttributePath::parse(name).exists_in(table.layer()) => {
            let values = AttributePath::parse(name).get(table)?;
            let cells = values.cells()?;
            Vector::Computed((0..table.rows()).map(|row| cells.get(row).into_owned()).collect())
        }
        _ => Vector::Constant(Value::Null),
    })
}

fn call<'a>(function: Function, arguments: &[Expr], scope: &Scope<'_>) -> Result<Vector<'a>> {
    let arguments = arguments.iter().map(|argument| vector(argument, scope)).collect::<Result<Vec<_>>>()?;
    let mut values = Vec::with_capacity(arguments.len());
    let mut result = |row| {
        values.clear();
        values.extend(arguments.iter().map(|argument| argument.get(row)));
        functions::call(function, &values).unwrap_or(Value::Null)
    };
    let is_constant = arguments.iter().all(|argument| matches!(argument, Vector::Constant(_)));
    Ok(if is_constant {
        Vector::Constant(result(0))
    } else {
        Vector::Computed((0..scope.rows()).map(result).collect())
    })
}

fn case<'a>(
    subject: Option<&Expr>,
    branches: &[(Expr, Expr)],
    otherwise: &Expr,
    scope: &Scope<'_>,
) -> Result<Vector<'a>> {
    let rows = scope.rows();
    let subject = subject.map(|subject| vector(subject, scope)).transpose()?;
    let mut results = vec![Value::Null; rows];
    let mut fill = |chosen: &BooleanBuffer, result| {
        let result = vector(result, scope)?;
        chosen.set_indices().for_each(|row| results[row] = result.get(row).into_owned());
        Result::<()>::Ok(())
    };
    let mut open = BooleanBuffer::new_set(rows);
    for (when, result) in branches {
        let holds = match &subject {
            Some(subject) => compare::vectors(subject, Comparison::Equal, &vector(when, scope)?, rows).yes,
            None => truths(when, scope)?.yes,
        };
        fill(&(&open & &holds), result)?;
        open = &open & &!&holds;
    }
    fill(&open, otherwise)?;
    Ok(Vector::Computed(results))
}
