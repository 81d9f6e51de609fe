use arrow_array::StringArray;
use arrow_buffer::BooleanBuffer;
use geoferry_data::{Result, Table};
use geoferry_graph::{Context, Outlet, Stateless, Transformer};
use geoferry_tables::{keep_rows, with_array};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::geometry::{Flaw, flaw_of, invalidity, is_simple, straightened};

/// Parts the geometries that are valid by OGC's Simple Features from those that are not. It repairs none.
///
/// They are judged in the plane, with arcs as short lines. A feature without geometry passes.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct GeometryValidator {
    /// `valid` asks for sound rings and for areas that do not overlap, and `simple` for lines that do not cross and
    /// points that do not repeat.
    #[serde(default = "valid")]
    checks: Vec<Check>,
    /// An attribute that says why a feature failed.
    reason_attribute: Option<String>,
}

#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Check {
    Valid,
    Simple,
}

fn valid() -> Vec<Check> {
    vec![Check::Valid]
}

impl GeometryValidator {
    fn fault(&self, wkb: &[u8]) -> Result<Option<String>> {
        let wkb = straightened(wkb)?;
        let of_check = |check: &Check| match check {
            Check::Valid => invalidity(&wkb),
            Check::Simple if flaw_of(&wkb) == Some(Flaw::NOT_FINITE) => Ok(Some(Flaw::NOT_FINITE.message.into())),
            Check::Simple => Ok((!is_simple(&wkb)?).then(|| "it meets itself".into())),
        };
        self.checks.iter().find_map(|check| of_check(check).transpose()).transpose()
    }
}

impl Transformer for GeometryValidator {
    const NAME: &str = "GeometryValidator";
    const OUTPUTS: &[&str] = &["Passed", "Failed"];

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for GeometryValidator {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, context: &Context) -> Result<()> {
        let fault = |row| {
            context.session.check_cancelled()?;
            table.wkb(row).map_or(Ok(None), |wkb| self.fault(wkb))
        };
        let faults = (0..table.rows()).map(fault).collect::<Result<Vec<_>>>()?;
        let passes = BooleanBuffer::from_iter(faults.iter().map(Option::is_none));
        out.send(0, keep_rows(table.clone(), passes.clone())?)?;
        let failed = keep_rows(table, !&passes)?;
        match &self.reason_attribute {
            Some(name) => {
                out.send(1, with_array(&failed, name, StringArray::from_iter_values(faults.iter().flatten()))?)
            }
            None => out.send(1, failed),
        }
    }
}
