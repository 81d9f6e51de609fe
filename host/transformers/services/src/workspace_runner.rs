use std::sync::Arc;

use geoferry_data::{ErrorKind, Result, Table};
use geoferry_expr::{AttributePath, Expression};
use geoferry_graph::{Context, Located, OnParts, Outlet, Pace, Pairs, State, Stateful, Transformer};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::initiator::{Initiator, check_visible};

const SUCCEEDED: usize = 0;
const FAILED: usize = 1;
const SUMMARY: usize = 2;

/// Runs another workspace for each feature, one after another.
///
/// That job has this one's `--map-path` and `--allow-scripts`, and publishes what it writes when it ends. If it fails,
/// the feature leaves by `Failed` with `_failure_message`. A workspace that is not supported or lacks a parameter stops
/// this job too, and so do jobs that are nested too deeply. `Summary` gives one feature, with the number of jobs in
/// `_proc_count`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct WorkspaceRunner {
    /// The `.toml` or `.fmw` file. It may come from the feature.
    workspace: Located<Expression>,
    /// Values for its parameters: `{ SOURCE = "@Value(path)" }`.
    #[serde(default)]
    parameters: Pairs<String, Expression>,
    /// Sends the feature to `Succeeded` even if its job fails, as FME does when it does not wait. A warning remains.
    #[serde(default)]
    ignore_failures: bool,
}

impl Transformer for WorkspaceRunner {
    const NAME: &str = "WorkspaceRunner";
    const OUTPUTS: &[&str] = &["Succeeded", "Failed", "Summary"];

    fn attributes(&self) -> Vec<&AttributePath> {
        let values = self.parameters.0.iter().map(|(_, value)| value);
        values.chain([&self.workspace.0]).flat_map(Expression::attributes).collect()
    }
}

impl Stateful for WorkspaceRunner {
    fn pace(&self) -> Pace {
        Pace::Expanding
    }

    fn on_parts(self: Arc<Self>, _: &Context) -> Result<OnParts> {
        Ok(OnParts::HAS_EFFECTS)
    }

    fn start(self: Arc<Self>, context: &Context) -> Result<Box<dyn State>> {
        Ok(Box::new(Running { settings: self, context: context.clone(), jobs: 0 }))
    }
}

struct Running {
    settings: Arc<WorkspaceRunner>,
    context: Context,
    jobs: i64,
}

impl State for Running {
    fn accept(&mut self, _: usize, table: Table, out: &mut Outlet<'_>) -> Result<()> {
        let Self { settings, context, jobs } = self;
        if table.rows() == 0 {
            return out.send(SUCCEEDED, table);
        }
        for feature in Initiator::each(&table, context) {
            let (mut feature, mut parameters) = (feature?, Vec::new());
            for (name, value) in &settings.parameters.0 {
                parameters.push((name.clone(), feature.text(value)?));
            }
            check_visible(context, parameters.iter().map(|(_, value)| value))?;
            *jobs += 1;
            let workspace = context.locate(&feature.text(&settings.workspace.0)?)?;
            let Err(error) = context.run_job(&workspace, &parameters) else {
                out.send(SUCCEEDED, feature.table)?;
                continue;
            };
            if matches!(error.kind(), ErrorKind::Cancelled | ErrorKind::Usage | ErrorKind::Unsupported | ErrorKind::Bug)
            {
                return Err(error);
            }
            context.warn(&format!("a job failed: {error}"), 1);
            if settings.ignore_failures {
                out.send(SUCCEEDED, feature.table)?;
            } else {
                feature.set("_failure_message", error.to_string())?;
                out.send(FAILED, feature.table)?;
            }
        }
        Ok(())
    }

    fn finish(self: Box<Self>, out: &mut Outlet<'_>) -> Result<()> {
        if !self.context.is_linked(SUMMARY) {
            return Ok(());
        }
        let mut summary = Initiator::blank(&self.context)?;
        summary.set("_proc_count", self.jobs)?;
        out.send(SUMMARY, summary.table)
    }
}
