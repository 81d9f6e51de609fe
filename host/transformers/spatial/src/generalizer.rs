use geo::Simplify;
use geoferry_catalogue::Catalogue;
use geoferry_data::{Result, Table};
use geoferry_expr::{AttributePath, Expression};
use geoferry_graph::{Context, Outlet, REJECTED, Stateless, Transformer};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::geometry::{Flaw, flaw_of, straightened, thinned};
use crate::numbers::Numeric;
use crate::rewriting::{change, types_of};

/// Leaves out vertices of lines and rings, by the method of Douglas and Peucker.
///
/// Each is taken by itself, so neighbours may come apart. Arcs stay as they are, and so does a ring that would
/// collapse.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Generalizer {
    /// How far the result may be from a vertex that is left out, in the unit of the coordinates.
    tolerance: Expression,
}

impl Generalizer {
    fn numeric(&self) -> Numeric<'_, 1> {
        Numeric([("tolerance", &self.tolerance)])
    }
}

impl Transformer for Generalizer {
    const NAME: &str = "Generalizer";
    const OUTPUTS: &[&str] = &["Output", REJECTED];

    fn check(&self, _: &Catalogue) -> Result<()> {
        self.numeric().check()
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        self.numeric().attributes()
    }

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for Generalizer {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, context: &Context) -> Result<()> {
        let (tolerances, types) = (self.numeric().evaluate(&table, context)?, types_of(&table));
        change(table, types, out, |row, old, new| {
            let [tolerance] = tolerances.get(row)?;
            if flaw_of(&straightened(old)?) == Some(Flaw::NOT_FINITE) {
                return Err(Flaw::NOT_FINITE.into());
            }
            Ok(thinned(old, new, |path| {
                let line = geo::LineString::from_iter(path.iter().map(|at| (at.x, at.y)));
                line.simplify_idx(tolerance).into_iter().map(|index| path[index]).collect()
            })?)
        })
    }
}
