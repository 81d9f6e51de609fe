use std::sync::{Arc, LazyLock};

use geoferry_catalogue::Catalogue;
use geoferry_data::{Layer, Result, Table};
use geoferry_expr::{AttributePath, Expression};
use geoferry_graph::{Context, OnParts, Outlet, Pace, REJECTED, Script, State, Stateful, Transformer};
use geoferry_tables::{ExternalSort, Keys};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::instance::{self, Instance};
use crate::outputs::Outputs;

/// All scripts of a job have the same globals.
static GLOBALS: LazyLock<Expression> = LazyLock::new(|| Expression::of_constant("__main__".into()));

/// Gives each feature to a function or an object in [Python](python-scripts.md). The job needs `--allow-scripts`.
///
/// A function changes its feature, which then leaves by `Output`. An object gets features by `input`, and sends any
/// number on by `self.pyoutput`. An exception fails the job.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct PythonCaller {
    /// The source code. It may be left out where `symbol` is in a module.
    script: Option<Script>,
    /// The function, class or object: its name in the script, or `module.name`.
    #[serde(default = "usual_symbol")]
    symbol: String,
    /// Features with the same values come together, and the object's `process_group` follows each group.
    #[serde(default)]
    group_by: Vec<AttributePath>,
    /// A group ends where those values change, so that features need not wait.
    #[serde(default)]
    consecutive_groups: bool,
    /// Further ports, which the script names in `pyoutput(feature, output_tag=...)`.
    #[serde(default)]
    outputs: Vec<String>,
}

fn usual_symbol() -> String {
    "FeatureProcessor".into()
}

impl Transformer for PythonCaller {
    const NAME: &str = "PythonCaller";
    const OUTPUTS: &[&str] = instance::OUTPUTS;

    fn outputs(&self) -> Vec<String> {
        instance::ports(&self.outputs)
    }

    fn check(&self, _: &Catalogue) -> Result<()> {
        instance::check_ports(&self.outputs)
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        self.group_by.iter().collect()
    }

    fn shares(&self) -> Option<(&'static str, &Expression)> {
        Some(("Python module", &GLOBALS))
    }
}

impl Stateful for PythonCaller {
    fn pace(&self) -> Pace {
        if self.group_by.is_empty() || self.consecutive_groups { Pace::Streaming } else { Pace::Blocking }
    }

    fn on_parts(self: Arc<Self>, _: &Context) -> Result<OnParts> {
        Ok(instance::ON_PARTS)
    }

    fn start(self: Arc<Self>, context: &Context) -> Result<Box<dyn State>> {
        let ports = self.outputs();
        Ok(Box::new(Calling {
            instance: Instance::new(context, self.script.as_ref(), &self.symbol, &ports)?,
            sort: (self.pace() == Pace::Blocking).then(|| ExternalSort::new(&context.session, &context.memory)),
            group: None,
            layers: Vec::new(),
            is_unused: ports.iter().map(|port| port != REJECTED).collect(),
            context: context.clone(),
            settings: self,
        }))
    }
}

struct Calling {
    settings: Arc<PythonCaller>,
    context: Context,
    instance: Instance,
    /// Where features wait for the rest of their group.
    sort: Option<ExternalSort>,
    /// The key of the group that has begun.
    group: Option<Vec<u8>>,
    /// The first of each feature type that has come.
    layers: Vec<Arc<Layer>>,
    /// For each port, whether it still owes the nodes behind it a table.
    is_unused: Vec<bool>,
}

impl Calling {
    fn feed(&mut self, table: &Table, keys: Option<&Keys>, outputs: &mut Outputs) -> Result<()> {
        let mut group_starts = Vec::new();
        for (row, key) in keys.into_iter().flat_map(|keys| keys.iter()).enumerate() {
            if self.group.as_deref() != Some(key) && self.group.replace(key.to_vec()).is_some() {
                group_starts.push(row);
            }
        }
        if table.rows() == 0 { Ok(()) } else { self.instance.feed(table, &group_starts, outputs) }
    }
}

impl State for Calling {
    fn accept(&mut self, _: usize, table: Table, out: &mut Outlet<'_>) -> Result<()> {
        if self.layers.iter().all(|known| known.name != table.layer().name) {
            self.layers.push(table.layer().clone());
        }
        let group_by = &self.settings.group_by;
        let keys = (!group_by.is_empty()).then(|| Keys::of_groups(&table, group_by)).transpose()?;
        if let Some(sort) = &mut self.sort {
            return sort.push(table, keys.unwrap_or_default());
        }
        let mut outputs = Outputs::caused_by(&self.context.name, self.is_unused.len(), &table);
        self.feed(&table, keys.as_ref(), &mut outputs)?;
        outputs.send(out)?.into_iter().for_each(|port| self.is_unused[port] = false);
        Ok(())
    }

    fn finish(mut self: Box<Self>, out: &mut Outlet<'_>) -> Result<()> {
        // Nothing goes on before the script has closed, or a later script would see its globals at a chance moment.
        let mut outputs = Outputs::waiting(&self.context.name, self.is_unused.len(), &self.context.memory);
        for sorted in self.sort.take().map(ExternalSort::finish).transpose()?.into_iter().flatten() {
            let (table, keys) = sorted?;
            self.feed(&table, Some(&keys), &mut outputs)?;
        }
        let Self { instance, group, layers, mut is_unused, .. } = *self;
        instance.close(group.is_some(), &mut outputs)?;
        outputs.send(out)?.into_iter().for_each(|port| is_unused[port] = false);
        // Only where no feature tells a writer its columns, as these may be the very ones that the script removes.
        for port in (0..is_unused.len()).filter(|port| is_unused[*port]) {
            layers.iter().try_for_each(|layer| out.send(port, Table::empty(layer.clone())))?;
        }
        Ok(())
    }
}
