//! Values and conditions as transformers use them.

use std::sync::Arc;

use arrow_buffer::BooleanBuffer;
use geoferry_data::{Error, Result, Table, Value};
use geoferry_formats::Session;

use super::clause::{Clause, Right};
use super::ordering::Mode;
use super::test_operator::Operator;
use super::{functions, parse};
use crate::path::AttributePath;
use crate::scope::{Scope, Warnings};
use crate::tree::{Expr, Node, Place};
use crate::values::Values;
use crate::{check, evaluate};

/// A value for each feature: a constant, text with `@Functions`, or a conditional.
///
/// ```
/// use geoferry_data::Value;
/// use geoferry_expr::Expression;
///
/// let sum = Expression::parse("@Evaluate(2 + 3 * 4)")?;
/// assert_eq!(sum.constant(), Some(&Value::Integer(14)));
/// let greeting = Expression::parse("Dear @Value(name)")?;
/// assert_eq!(greeting.attributes()[0].as_str(), "name");
/// # Ok::<(), geoferry_data::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Expression(Arc<Program>);

/// A condition for each feature.
#[derive(Clone, Debug)]
pub struct Test(Arc<Program>);

#[derive(Debug)]
struct Program {
    root: Expr,
    attributes: Vec<AttributePath>,
    /// Text that is compared with a constant, and so may be a name that lacks its `@Value`.
    bare_texts: Vec<String>,
}

impl Expression {
    /// Reads text with `@Functions`. Every error is a usage error with its position in `text`.
    pub fn parse(text: &str) -> Result<Self> {
        parse::template(text).map(Self::of_tree)
    }

    /// The name is without its `@`.
    pub fn has_function(name: &str) -> bool {
        functions::named(name).is_ok()
    }

    pub fn of_constant(value: Value<'static>) -> Self {
        Self::of_tree(Expr { node: Node::Literal(value), place: Place::START })
    }

    pub(super) fn of_tree(root: Expr) -> Self {
        Self(Program::new(root))
    }

    pub(super) fn tree(&self) -> Expr {
        self.0.root.clone()
    }

    /// Its value, if that is the same for every feature.
    pub fn constant(&self) -> Option<&Value<'static>> {
        self.0.root.literal()
    }

    /// Whether it is `@CurrentAttribute()` and no more.
    pub fn is_current_attribute(&self) -> bool {
        let Node::Invoke(call) = &self.0.root.node else { return false };
        call.function.name == "@Value" && self.is_steady()
    }

    pub fn evaluate(&self, table: &Table, session: &Session) -> Result<Values> {
        self.0.run(table, None, session, evaluate::operand)?.into_values(table.rows())
    }

    /// As [`Expression::evaluate`], for the attribute that `@CurrentAttribute()` is to name.
    pub fn evaluate_for(&self, current: &AttributePath, table: &Table, session: &Session) -> Result<Values> {
        self.0.run(table, Some(current), session, evaluate::operand)?.into_values(table.rows())
    }

    /// As [`Expression::evaluate_for`], but only `rows` can warn or fail, and only their values mean anything.
    pub fn evaluate_among(
        &self,
        rows: &BooleanBuffer,
        current: &AttributePath,
        table: &Table,
        session: &Session,
    ) -> Result<Values> {
        let work = |root: &Expr, scope: &Scope<'_>| evaluate::operand(root, &scope.within(rows));
        self.0.run(table, Some(current), session, work)?.into_values(table.rows())
    }

    /// Those that it names literally, once each.
    pub fn attributes(&self) -> Vec<&AttributePath> {
        self.0.attributes.iter().collect()
    }

    /// Whether the result's type depends only on the table's schema, and never on its values.
    pub fn is_steady(&self) -> bool {
        functions::is_steady(&self.0.root)
    }
}

impl Test {
    pub(super) fn of_tree(root: Expr) -> Self {
        Self(Program::new(root))
    }

    pub(super) fn tree(&self) -> Expr {
        self.0.root.clone()
    }

    /// The comparison that is written `[left, operator, right]`, of an attribute with a constant.
    pub fn of_attribute(attribute: &AttributePath, operator: &str, right: &str) -> Result<Self> {
        let (operator, is_negated) = Operator::parse(operator).map_err(Error::usage)?;
        let at_start = |node| Expr { node, place: Place::START };
        let right = match operator.has_right_side() {
            true => Right::One(at_start(Node::Literal(right.to_owned().into()))),
            false => Right::Nothing,
        };
        let clause = Clause::new(at_start(Node::Attribute(attribute.clone())), operator, right, Mode::Automatic, None);
        let clause = at_start(Node::Clause(Box::new(clause.map_err(Error::usage)?)));
        Ok(Self::of_tree(if is_negated { at_start(Node::Not(Box::new(clause))) } else { clause }))
    }

    /// The rows that pass.
    pub fn evaluate(&self, table: &Table, session: &Session) -> Result<BooleanBuffer> {
        Ok(self.0.run(table, None, session, evaluate::truths)?.yes)
    }

    /// As [`Test::evaluate`], but only `rows` can pass, warn or fail.
    pub fn evaluate_among(&self, rows: &BooleanBuffer, table: &Table, session: &Session) -> Result<BooleanBuffer> {
        Ok(&self.0.run(table, None, session, |root, scope| evaluate::truths(root, &scope.within(rows)))?.yes & rows)
    }

    /// Those that it names literally, once each. SQL may spell them in another letter case than the layer does.
    pub fn attributes(&self) -> Vec<&AttributePath> {
        self.0.attributes.iter().collect()
    }
}

impl Program {
    fn new(root: Expr) -> Arc<Self> {
        let (mut attributes, mut bare_texts) = (Vec::new(), Vec::new());
        root.walk(&mut |expr| {
            let path = match &expr.node {
                Node::Attribute(path) => path.clone(),
                Node::Column { name, .. } => AttributePath::of_column(name),
                Node::Clause(clause) if clause.operands.iter().all(|operand| operand.literal().is_some()) => {
                    return bare_texts
                        .extend(clause.operands[0].literal().map(|left| super::as_text(left).into_owned()));
                }
                _ => return,
            };
            if !attributes.contains(&path) {
                attributes.push(path);
            }
        });
        Arc::new(Self { root, attributes, bare_texts })
    }

    fn run<T>(
        &self,
        table: &Table,
        current: Option<&AttributePath>,
        session: &Session,
        work: impl FnOnce(&Expr, &Scope<'_>) -> Result<T>,
    ) -> Result<T> {
        check::temporal_literals(&self.root, table.layer())?;
        for name in self.bare_texts.iter().filter(|text| table.layer().index_of(text).is_some()) {
            session.warn(&format!("a test compares the text \"{name}\"; the attribute is written @Value({name})"), 0);
        }
        let warnings = Warnings::default();
        let result = work(&self.root, &Scope::new(table, current, &warnings));
        warnings.tell(session);
        result
    }
}
