//! A use of one of FME's functions or operators.

use std::sync::{Arc, OnceLock};

use geoferry_data::{Layer, Result, Table, Value};

use super::call::Call;
use super::functions::Function;
use super::operand::Operand;
use super::pattern::Regex;
use super::time::DateFormat;
use crate::evaluate::operand;
use crate::path::AttributePath;
use crate::scope::{Scope, Warnings};
use crate::tree::{Expr, Node, Place};

#[derive(Clone, Debug)]
pub struct Invocation {
    pub function: &'static Function,
    /// One for each parameter: the parser fills in the defaults.
    pub arguments: Vec<Expr>,
    /// What a literal argument was compiled to.
    pub regex: OnceLock<Regex>,
    pub date_format: OnceLock<DateFormat>,
}

impl Invocation {
    /// The node, or its value if that is known already. Fails if a literal argument makes no sense.
    pub fn node(function: &'static Function, arguments: Vec<Expr>, place: Place) -> Result<Expr> {
        let invocation = Self { function, arguments, regex: OnceLock::new(), date_format: OnceLock::new() };
        let stand_in = |argument: &Expr| Operand::Constant(argument.literal().cloned().unwrap_or(Value::Missing));
        let operands = Vec::from_iter(invocation.arguments.iter().map(stand_in));
        // A kernel checks its literals before it looks at a row, so a run on no rows finds their mistakes.
        invocation.rehearse(&operands, 0)?;
        let is_known = invocation.arguments.iter().all(|argument| argument.literal().is_some());
        let value = if is_known { invocation.folded(&operands) } else { None };
        Ok(Expr { node: value.map_or_else(|| Node::Invoke(Box::new(invocation)), Node::Literal), place })
    }

    pub fn evaluate(&self, scope: &Scope<'_>) -> Result<Operand> {
        let operands = self.arguments.iter().map(|argument| operand(argument, scope)).collect::<Result<Vec<_>>>()?;
        if let Some(value) = self.folded(&operands) {
            return Ok(Operand::Constant(value));
        }
        (self.function.kernel)(&Call { invocation: self, operands: &operands, scope })
    }

    /// The one value for all rows. A warning, a failure or a null is left to the kernel, which knows their rows and type.
    fn folded(&self, operands: &[Operand]) -> Option<Value<'static>> {
        if !self.function.is_pure || !operands.iter().all(|operand| matches!(operand, Operand::Constant(_))) {
            return None;
        }
        let result = self.rehearse(operands, 1).ok()??;
        Some(result.vector().ok()?.get(0).into_owned()).filter(Value::is_present)
    }

    /// Runs the kernel on features that have nothing. `None` if it warns.
    fn rehearse(&self, operands: &[Operand], rows: usize) -> Result<Option<Operand>> {
        let table = Table::new(Arc::new(Layer::new("", Vec::new(), None)), rows, Vec::new(), None)?;
        let (current, warnings) = (AttributePath::parse(""), Warnings::default());
        let scope = Scope::new(&table, Some(&current), &warnings);
        let result = (self.function.kernel)(&Call { invocation: self, operands, scope: &scope })?;
        Ok(warnings.is_empty().then_some(result))
    }
}
