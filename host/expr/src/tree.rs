//! The expression tree, which front ends build and the evaluator reads.

use std::fmt::Display;

use geoferry_data::{Error, Value};

use crate::fme::{Clause, Invocation};
use crate::path::AttributePath;
use crate::set::ValueSet;

/// No front end builds a deeper tree, so code may recurse over one.
pub const MAX_DEPTH: usize = 200;

/// A position in the expression's text, counted from 1.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub line: u64,
    pub character: u64,
}

impl Place {
    pub const START: Self = Self { line: 1, character: 1 };

    /// A usage error here. Most expressions are one line, so the first is not named.
    pub fn error(self, message: impl Display) -> Error {
        let error = Error::usage(message).at_character(self.character);
        if self.line > 1 { error.at_line(self.line) } else { error }
    }
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub node: Node,
    pub place: Place,
}

#[derive(Clone, Debug)]
pub enum Node {
    Literal(Value<'static>),
    /// `may_be_text` is set where it is quoted in a way that people mistake for a text literal.
    Column {
        name: String,
        may_be_text: bool,
    },
    Not(Box<Expr>),
    /// Chains of `AND` and of `OR` are flat, so that their length adds no depth.
    All(Vec<Expr>),
    Any(Vec<Expr>),
    IsNull(Box<Expr>),
    /// Whether a condition has this truth value. Never unknown.
    Is(Box<Expr>, bool),
    /// Whether the value passes each comparison. There are two for `BETWEEN`.
    Compare(Box<Expr>, Vec<(Comparison, Expr)>),
    /// `literals` indexes those of `items` that are literals.
    In {
        value: Box<Expr>,
        items: Vec<Expr>,
        literals: Box<ValueSet>,
    },
    Like {
        value: Box<Expr>,
        pattern: Box<Expr>,
        escape: Option<char>,
        ignore_case: bool,
    },
    /// With a `subject`, the first of each pair is a value to compare it with, and otherwise a condition.
    Case {
        subject: Option<Box<Expr>>,
        branches: Vec<(Expr, Expr)>,
        otherwise: Box<Expr>,
    },
    Call(Function, Vec<Expr>),
    /// Unlike a column, it is named in its exact letter case and may be part of a list.
    Attribute(AttributePath),
    /// One of FME's functions or operators.
    Invoke(Box<Invocation>),
    /// A `Case` whose result has one type, and is null where a condition is unknown.
    Choice {
        branches: Vec<(Expr, Expr)>,
        otherwise: Box<Expr>,
    },
    /// One of the Tester's comparisons. Never unknown.
    Clause(Box<Clause>),
}

impl Expr {
    pub fn literal(&self) -> Option<&Value<'static>> {
        if let Node::Literal(value) = &self.node { Some(value) } else { None }
    }

    /// The nodes directly below this one.
    pub fn children(&self) -> Vec<&Self> {
        fn of_branches<'a>(branches: &'a [(Expr, Expr)], otherwise: &'a Expr) -> impl Iterator<Item = &'a Expr> {
            branches.iter().flat_map(|(when, then)| [when, then]).chain([otherwise])
        }
        match &self.node {
            Node::Literal(_) | Node::Column { .. } | Node::Attribute(_) => Vec::new(),
            Node::Not(only) | Node::IsNull(only) | Node::Is(only, _) => vec![only],
            Node::All(all) | Node::Any(all) | Node::Call(_, all) => all.iter().collect(),
            Node::Compare(value, tests) => [&**value].into_iter().chain(tests.iter().map(|test| &test.1)).collect(),
            Node::In { value, items, .. } => [&**value].into_iter().chain(items).collect(),
            Node::Like { value, pattern, .. } => vec![value, pattern],
            Node::Case { subject, branches, otherwise } => {
                subject.as_deref().into_iter().chain(of_branches(branches, otherwise)).collect()
            }
            Node::Choice { branches, otherwise } => of_branches(branches, otherwise).collect(),
            Node::Invoke(invocation) => invocation.arguments.iter().collect(),
            Node::Clause(clause) => clause.operands.iter().collect(),
        }
    }

    /// Shows `visit` this node and all below it, in the order of the text.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        self.children().into_iter().for_each(|child| child.walk(visit));
    }

    pub fn depth(&self) -> usize {
        1 + self.children().into_iter().map(Self::depth).max().unwrap_or(0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

/// What a cast yields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Boolean,
    Integer,
    Real,
    /// A number, rounded to so many decimals if they are given.
    Numeric(Option<i8>),
    /// Text, cut to so many characters if they are given.
    Text(Option<usize>),
    Date,
    Time,
    DateTime,
}

/// Something worked out from the values of one row. Front ends see to the number of arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    Arithmetic(Arithmetic),
    Cast(Target),
    Concatenate,
    Coalesce,
    NullIf,
    /// Equality in which null equals null, so that it is never unknown.
    Same,
    Lower,
    Upper,
    Trim {
        start: bool,
        end: bool,
    },
    Length,
    Substring,
    Replace,
    Abs,
    Round,
    Floor,
    Ceiling,
}
