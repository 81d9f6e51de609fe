use geoferry_catalogue::Catalogue;
use geoferry_data::{Result, Table};
use geoferry_expr::{AttributePath, Expression};
use geoferry_graph::{Context, Outlet, Pairs, Stateless, Transformer, mistake_in};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::edits::{self, IfMissing, Reads};

/// Gives attributes other names.
///
/// An attribute keeps its place and type, and replaces any that has its new name. A feature that lacks it keeps what it
/// has under the new name.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct AttributeRenamer {
    /// The new name for each old one, applied in this order. `"parts{}" = "pieces{}"` renames a list, and
    /// `"parts{}.a" = "parts{}.b"` a member.
    attributes: Pairs<AttributePath, AttributePath>,
    /// Values, by the new names, for features that have the attribute under neither name.
    #[serde(default)]
    defaults: Pairs<AttributePath, Expression>,
}

impl Transformer for AttributeRenamer {
    const NAME: &str = "AttributeRenamer";
    const OUTPUTS: &[&str] = &["Output"];

    fn check(&self, _: &Catalogue) -> Result<()> {
        let pairs = &self.attributes.0;
        for (index, (_, new)) in pairs.iter().enumerate() {
            if pairs[index + 1..].iter().any(|(old, _)| old == new) {
                let message = format!(
                    "\"{new}\" would be replaced before it is renamed; rename it first, or go by way of a third name"
                );
                return Err(mistake_in("attributes", message));
            }
        }
        let stray = self.defaults.0.iter().find(|(name, _)| pairs.iter().all(|(_, new)| new != name));
        stray.map_or(Ok(()), |(name, _)| Err(mistake_in("defaults", format!("nothing is renamed to \"{name}\""))))
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        let mut reads = Reads::default();
        for (old, new) in &self.attributes.0 {
            // A default shows that the attribute is expected to be absent.
            reads.step(Some(old).filter(|_| self.defaults.0.iter().all(|(name, _)| name != new)), Some(new));
        }
        self.defaults.0.iter().for_each(|(_, value)| reads.step(value.attributes(), None));
        reads.from_input
    }

    fn is_steady(&self) -> bool {
        self.defaults.0.iter().all(|(_, value)| value.is_steady())
    }
}

impl Stateless for AttributeRenamer {
    fn apply(&self, mut table: Table, out: &mut Outlet<'_>, context: &Context) -> Result<()> {
        for (old, new) in &self.attributes.0 {
            table = edits::rename(&table, old, new, IfMissing::Keep)?;
        }
        for (name, default) in &self.defaults.0 {
            table = edits::set_default(&table, name, default, context)?;
        }
        out.send(0, table)
    }
}
