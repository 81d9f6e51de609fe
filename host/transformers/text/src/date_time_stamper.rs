use chrono::{Local, SubsecRound};
use geoferry_catalogue::Catalogue;
use geoferry_data::{Error, Result, Table};
use geoferry_expr::{AttributePath, DateFormat, Moment, Purpose, Values};
use geoferry_graph::{Context, Outlet, Stateless, Transformer, mistake_in};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::date_time_converter::write_date;
use crate::yes;

/// Gives features the present date or time, as text.
///
/// The clock is read once for each batch of features.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct DateTimeStamper {
    /// The attribute for it.
    result: AttributePath,
    /// What it holds.
    #[serde(default)]
    stamp: Stamp,
    /// Whether it is in UTC, and not in local time.
    #[serde(default)]
    utc: bool,
    /// Whether a time has its offset from UTC.
    #[serde(default)]
    offset: bool,
    /// Whether a time has a fraction of a second.
    #[serde(default = "yes")]
    fraction: bool,
    /// `FME` as in `20240131143000`, `ISO`, or flags such as `%d.%m.%Y`.
    #[serde(default = "fme")]
    format: String,
}

#[derive(Clone, Copy, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Stamp {
    #[default]
    Datetime,
    Date,
    Time,
}

fn fme() -> String {
    "FME".into()
}

impl DateTimeStamper {
    fn now(&self) -> Result<String> {
        let now = Local::now().fixed_offset().trunc_subsecs(if self.fraction { 6 } else { 0 });
        let mut now = Moment::of_chrono(if self.utc { now.to_utc().fixed_offset() } else { now });
        now.offset = now.offset.filter(|_| self.offset);
        match self.stamp {
            Stamp::Datetime => {}
            Stamp::Date => (now.time, now.offset) = (None, None),
            Stamp::Time => now.date = None,
        }
        let (format, mut text) = (DateFormat::compile(&self.format, Purpose::Writing), String::new());
        let written = write_date(&format.map_err(Error::usage)?, now, &mut text);
        written.map(|()| text).ok_or_else(|| Error::usage("the format needs a part that the stamp lacks"))
    }
}

impl Transformer for DateTimeStamper {
    const NAME: &str = "DateTimeStamper";
    const OUTPUTS: &[&str] = &["Output"];

    fn check(&self, _: &Catalogue) -> Result<()> {
        self.now().map(drop).map_err(|error| mistake_in("format", error.message()))
    }

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for DateTimeStamper {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, _: &Context) -> Result<()> {
        out.send(0, self.result.set(&table, Values::constant(&self.now()?.into(), table.rows())?)?)
    }
}
