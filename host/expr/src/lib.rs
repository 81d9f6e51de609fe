//! The vectorised expression evaluator, with front ends for SQL and for FME's language.
//!
//! A front end turns text into the tree of `tree`. `check` holds that tree against a layer, and `evaluate` works it out
//! for a whole table, one node at a time. The languages share literals, logic, vectors, numbers, comparisons and
//! patterns. They disagree about null and about the types of results, so `fme` has nodes and functions of its own.

mod check;
mod compare;
mod convert;
mod evaluate;
mod fme;
mod functions;
mod implied;
mod like;
mod lookup;
mod number;
mod path;
mod scope;
mod set;
mod sql;
mod tree;
mod values;
mod vector;

use std::collections::HashSet;

use arrow_buffer::BooleanBuffer;
use geoferry_data::{Condition, Layer, Result, Table};

pub use crate::fme::{
    DateFormat, Expression, Interval, Moment, NANOS_A_SECOND, Purpose, Test, Unit, as_number, as_text,
    function_reference, is_blank, push_as, text_in,
};
pub use crate::path::AttributePath;
use crate::scope::{Scope, Warnings};
pub use crate::values::{Values, common_type, expanded};

/// A condition on rows.
///
/// ```
/// use geoferry_data::{Feature, Layer, Packer};
///
/// let mut packer = Packer::new(Layer::new("towns", vec![], None));
/// for people in [300, 1200] {
///     let mut town = Feature::new("towns");
///     town.set("people", people);
///     packer.push(town);
/// }
/// let table = packer.take_table()?;
///
/// let filter = geoferry_expr::Filter::parse_sql("PEOPLE > 1000")?;
/// filter.check(table.layer())?;
/// assert_eq!(Vec::from_iter(&filter.evaluate(&table)?), [false, true]);
/// # Ok::<(), geoferry_data::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Filter {
    condition: tree::Expr,
    /// Each mention of a column, in the order of the text.
    names: Vec<String>,
}

impl Filter {
    /// Reads what follows `WHERE` in SQL. Every error is a usage error with its position in `text`.
    pub fn parse_sql(text: &str) -> Result<Self> {
        sql::parse(text).map(|(condition, names)| Self { condition, names })
    }

    /// The columns that it reads, once each and as typed: a layer may spell them in another letter case.
    pub fn columns(&self) -> Vec<String> {
        let mut seen = HashSet::new();
        self.names.iter().filter(|name| seen.insert(*name)).cloned().collect()
    }

    /// Fails if `layer` lacks one of the columns, or if their types make no sense where they are used.
    pub fn check(&self, layer: &Layer) -> Result<()> {
        check::everything(&self.condition, layer).map_err(|error| error.in_layer(&layer.name))
    }

    /// Comparisons for a reader to make, which all the rows that are kept pass, and perhaps others too.
    pub fn implied_conditions(&self, layer: &Layer) -> Vec<Condition> {
        if self.check(layer).is_ok() { implied::conditions(&self.condition, layer) } else { Vec::new() }
    }

    /// Which rows to keep: those for which the condition is true, and neither false nor unknown.
    ///
    /// A column that the table lacks is null. No value in the table causes an error, but a name that fits two columns
    /// does, and so does a literal that is compared with dates or times and is not one.
    pub fn evaluate(&self, table: &Table) -> Result<BooleanBuffer> {
        let in_layer = |error: geoferry_data::Error| error.in_layer(&table.layer().name);
        check::temporal_literals(&self.condition, table.layer()).map_err(in_layer)?;
        Ok(evaluate::truths(&self.condition, &Scope::for_filter(table, &Warnings::default())).map_err(in_layer)?.yes)
    }
}
