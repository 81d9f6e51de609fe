use std::sync::OnceLock;

use geoferry_catalogue::Catalogue;
use geoferry_data::{Error, Result, Table};
use geoferry_engine::{Reprojection, RequestedCrs};
use geoferry_formats::RowOrigin;
use geoferry_graph::{Context, Outlet, Stateless, Transformer, mistake_in};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::rewriting::with_crs;

/// Reprojects features, and says at the end which operation it used.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Reprojector {
    /// The CRS to reproject to: a code such as `EPSG:27700`, WKT or a PROJ string.
    to: String,
    /// The features' CRS, whatever they say.
    from: Option<String>,
    /// The CRS of features that have none.
    assume: Option<String>,
    /// Features whose CRS is still unknown are taken to be in `to` already, with a warning, instead of ending the job.
    #[serde(default)]
    label_unknown: bool,
    #[serde(skip)]
    reprojection: OnceLock<Result<Reprojection>>,
}

impl Reprojector {
    fn assumed(&self) -> Option<&str> {
        self.assume.as_deref().filter(|crs| !crs.is_empty())
    }

    fn systems(&self) -> Result<(Option<RequestedCrs>, RequestedCrs)> {
        let parse = |key, definition| RequestedCrs::parse(definition).map_err(|error| mistake_in(key, error));
        Ok((self.from.as_deref().map(|from| parse("from", from)).transpose()?, parse("to", &self.to)?))
    }
}

impl Transformer for Reprojector {
    const NAME: &str = "Reprojector";
    const OUTPUTS: &[&str] = &["Reprojected"];

    fn check(&self, _: &Catalogue) -> Result<()> {
        self.assumed().map(RequestedCrs::parse).transpose().map_err(|error| mistake_in("assume", error))?;
        self.systems().map(drop)
    }

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for Reprojector {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, context: &Context) -> Result<()> {
        let is_assumed = table.layer().crs().is_none() && self.assumed().is_some();
        let table = if is_assumed { with_crs(&table, self.assumed())? } else { table };
        if self.from.is_none() && table.layer().crs().is_none() {
            if self.label_unknown {
                let located = (0..table.rows()).filter(|row| table.wkb(*row).is_some()).count();
                if located > 0 {
                    context.warn("features of no known CRS were given the new one, and not moved", located as u64);
                }
                return out.send(0, with_crs(&table, Some(&self.to))?);
            }
            let Some(row) = (0..table.rows()).find(|row| table.wkb(*row).is_some()) else { return out.send(0, table) };
            let error = Error::data("the CRS is unknown; name it with the setting from, or with the reader's crs");
            return Err(RowOrigin::place_in(&table, error, Some(row)));
        }
        let start = || self.systems().and_then(|(from, to)| Reprojection::new(&context.session, from, to));
        out.send(0, self.reprojection.get_or_init(start).as_ref().map_err(Error::clone)?.apply(table)?)
    }

    fn finish(&self) -> Result<()> {
        self.reprojection.get().into_iter().flatten().try_for_each(Reprojection::finish)
    }
}
