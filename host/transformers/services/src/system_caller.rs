use std::process::{Command, Stdio};
use std::sync::Arc;

use geoferry_data::{Error, Result, Table};
use geoferry_expr::{AttributePath, Expression};
use geoferry_graph::{Context, OnParts, Outlet, Pace, State, Stateful, Transformer};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::initiator::{Initiator, check_visible};

/// Runs a command for each feature, and waits for it. The job needs `--allow-scripts`.
///
/// The command runs in `sh`, in the workspace's folder, and what it prints goes to standard error. A command that fails
/// is a warning, unless `exit_code_attribute` takes its code.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SystemCaller {
    /// The command, such as `'gzip -- "$1"'`.
    command: String,
    /// The values of `$1`, `$2` and so on. Whatever they hold, the shell does not take it for a command.
    #[serde(default)]
    arguments: Vec<Expression>,
    /// An attribute for the exit code.
    exit_code_attribute: Option<String>,
}

impl Transformer for SystemCaller {
    const NAME: &str = "SystemCaller";
    const OUTPUTS: &[&str] = &["Output"];

    fn attributes(&self) -> Vec<&AttributePath> {
        self.arguments.iter().flat_map(Expression::attributes).collect()
    }
}

impl Stateful for SystemCaller {
    fn pace(&self) -> Pace {
        Pace::Expanding
    }

    fn on_parts(self: Arc<Self>, _: &Context) -> Result<OnParts> {
        Ok(OnParts::HAS_EFFECTS)
    }

    fn start(self: Arc<Self>, context: &Context) -> Result<Box<dyn State>> {
        context.check_scripts_allowed()?;
        Ok(Box::new(Calling { settings: self, context: context.clone() }))
    }
}

struct Calling {
    settings: Arc<SystemCaller>,
    context: Context,
}

impl State for Calling {
    fn accept(&mut self, _: usize, table: Table, out: &mut Outlet<'_>) -> Result<()> {
        let Self { settings, context } = self;
        if table.rows() == 0 {
            return out.send(0, table);
        }
        for feature in Initiator::each(&table, context) {
            let mut feature = feature?;
            let arguments = settings.arguments.iter().map(|value| feature.text(value)).collect::<Result<Vec<_>>>()?;
            check_visible(context, &arguments)?;
            let mut shell = Command::new("sh");
            shell.args(["-c", &settings.command, "sh"]).args(arguments).current_dir(context.paths.folder.join("."));
            let status = shell.stdin(Stdio::null()).stdout(std::io::stderr()).status();
            let status = status.map_err(|error| Error::io(format!("the command cannot be started: {error}")))?;
            context.session.check_cancelled()?;
            match (&settings.exit_code_attribute, status.code()) {
                (Some(name), Some(code)) => feature.set(name, i64::from(code))?,
                _ if status.success() => {}
                _ => context.warn(&format!("commands failed with {status}"), 1),
            }
            out.send(0, feature.table)?;
        }
        Ok(())
    }
}
