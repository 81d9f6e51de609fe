//! Writing the tables that a program supplies.

use std::path::PathBuf;

use clap::Args;
use geoferry_data::{Error, Result, Table};
use geoferry_engine::{Conversion, Output, Supply};
use geoferry_formats::{LossPolicy, error_without_passwords};

use super::Job;
use crate::arguments::TargetArguments;
use crate::values;

/// What `geoferry_write` takes.
#[derive(Args, Clone, Debug)]
pub struct WriteArguments {
    #[arg(value_name = "TARGET")]
    path: PathBuf,

    /// The layer's name [default: that of the target's file]
    #[arg(long, value_name = "NAME")]
    layer: Option<String>,

    /// The tables' CRS, whatever they say
    #[arg(long, value_name = "CRS")]
    from_crs: Option<String>,

    /// Reproject to this CRS
    #[arg(long, value_name = "CRS")]
    to_crs: Option<String>,

    /// Go on, and count it, where a value would change or a row would go
    #[arg(long)]
    allow_loss: bool,

    #[command(flatten)]
    target: TargetArguments,
}

impl WriteArguments {
    pub fn loss_policy(&self) -> LossPolicy {
        LossPolicy::new(self.allow_loss, self.target.rejects.is_some())
    }
}

impl Job {
    /// `open` is given the layer's name, and gives at least one table of it.
    pub fn write<T: Iterator<Item = Result<Table>>>(
        &self,
        arguments: &WriteArguments,
        open: impl FnOnce(String) -> Result<T>,
    ) -> Result<Conversion> {
        let WriteArguments { path, layer, from_crs, to_crs, target, .. } = arguments;
        let crs = |option: &str, text: &Option<String>| {
            text.as_deref().map(values::crs).transpose().map_err(|error| Error::usage(format!("{option}: {error}")))
        };
        let (from_crs, to_crs) = (crs("--from-crs", from_crs)?, crs("--to-crs", to_crs)?);
        let (destination, rejects) = self.destinations(path, target, &[])?;
        let output = Output { to_crs, fan_out: target.fan_out.clone(), ..Output::new(destination) };
        let written = Supply::new(&self.session, output, rejects).and_then(|supply| {
            let name = layer.clone().or_else(|| supply.implied_layer()).filter(|name| !name.is_empty());
            let name = name.ok_or_else(|| Error::usage("the layer needs a name; give it with --layer"))?;
            supply.write(open(name)?, from_crs)
        });
        written.map_err(|error| error_without_passwords(error, &[path]))
    }

    /// Adds to the warnings; `count` is 0 if there is nothing to count.
    pub fn warn(&self, text: &str, count: u64) {
        self.session.warn(text, count);
    }
}
