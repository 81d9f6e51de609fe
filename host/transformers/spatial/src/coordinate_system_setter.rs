use std::collections::HashMap;

use geoferry_catalogue::Catalogue;
use geoferry_crs::Crs;
use geoferry_data::{Error, Result, Table};
use geoferry_expr::{AttributePath, Expression, as_text};
use geoferry_formats::RowOrigin;
use geoferry_graph::{Context, Outlet, Stateless, Transformer, mistake_in};
use geoferry_tables::take_rows;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::rewriting::with_crs;

/// Says which CRS features are in, and moves no point. A geometry that is made later is in that CRS too.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct CoordinateSystemSetter {
    /// A code such as `EPSG:27700`, a name, WKT or a PROJ string. It may come from an attribute. With empty text the
    /// CRS is unknown.
    crs: Expression,
}

/// Makes the CRS of features unknown, and moves no point.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct CoordinateSystemRemover {}

/// `None` for empty text.
fn known(definition: &str) -> Result<Option<&str>> {
    let definition = Some(definition.trim()).filter(|own| !own.is_empty());
    definition.map(|own| Crs::parse(own).map(|_| own).map_err(Error::data)).transpose()
}

impl Transformer for CoordinateSystemSetter {
    const NAME: &str = "CoordinateSystemSetter";
    const OUTPUTS: &[&str] = &["Output"];
    const SENDS_IN_PARTS: bool = true;

    fn check(&self, _: &Catalogue) -> Result<()> {
        self.crs
            .constant()
            .map_or(Ok(()), |crs| known(&as_text(crs)).map(drop).map_err(|error| mistake_in("crs", error)))
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        self.crs.attributes()
    }

    fn is_steady(&self) -> bool {
        self.crs.constant().is_some()
    }
}

impl Stateless for CoordinateSystemSetter {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, context: &Context) -> Result<()> {
        if let Some(crs) = self.crs.constant() {
            return out.send(0, with_crs(&table, known(&as_text(crs))?)?);
        }
        if table.rows() == 0 {
            return out.send(0, table);
        }
        let definitions = self.crs.evaluate(&table, &context.session)?;
        let (definitions, mut rows_of) = (definitions.cells()?, HashMap::<String, Vec<usize>>::new());
        (0..table.rows())
            .for_each(|row| rows_of.entry(as_text(&definitions.get(row)).into_owned()).or_default().push(row));
        let mut parts = Vec::from_iter(rows_of);
        parts.sort_unstable_by_key(|(_, rows)| rows[0]);
        for (definition, rows) in parts {
            let crs = known(&definition).map_err(|error| RowOrigin::place_in(&table, error, Some(rows[0])))?;
            out.send(0, with_crs(&take_rows(&table, rows)?, crs)?)?;
        }
        Ok(())
    }
}

impl Transformer for CoordinateSystemRemover {
    const NAME: &str = "CoordinateSystemRemover";
    const OUTPUTS: &[&str] = &["Output"];

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for CoordinateSystemRemover {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, _: &Context) -> Result<()> {
        out.send(0, with_crs(&table, None)?)
    }
}
