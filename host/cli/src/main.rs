//! The `geoferry` command.

mod check;
mod convert;
mod exchange;
mod ffi;
mod formats;
mod import;
mod info;
mod isolated_plugin;
mod log;
mod macros;
mod plugin;
mod run;
mod terminal;
mod transformers;

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use geoferry_data::{Error, ErrorKind};
use geoferry_jobs::{CommonArguments, ExchangeArguments, RunArguments};

const EXAMPLES: &str = "\
Examples:
  geoferry convert roads.shp roads.gpkg
  geoferry convert towns.csv towns.geojson --where \"people > 1000\"
  geoferry convert map.gpkg shapes/ --to shp --to-crs EPSG:25832
  geoferry info map.gpkg
  geoferry run job.toml --report run.html
  geoferry job.fmw --SourceDataset roads.shp --map-path 'C:\\FMEData=./data'";

const PARAMETERS: &str = "Any other --NAME VALUE sets the parameter or the macro NAME.";

/// Converts spatial data between formats, quickly and without losing any.
#[derive(Parser)]
#[command(name = "geoferry", version, after_help = EXAMPLES, args_override_self = true)]
struct Arguments {
    #[command(subcommand)]
    command: Command,

    #[command(flatten)]
    common: CommonArguments,

    /// Also show what plugins log for their authors
    #[arg(long, short, global = true, display_order = 100)]
    verbose: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Convert one or more sources to a target
    #[command(after_help = EXAMPLES, override_usage = "geoferry convert [OPTIONS] SOURCE... TARGET")]
    Convert(convert::Arguments),
    /// Run a workspace, an FME workspace or a mapping file
    #[command(after_help = PARAMETERS)]
    Run(RunArguments),
    /// Find the mistakes in a job without running it
    Check(check::Arguments),
    /// Print an FME workspace as a TOML workspace
    Import(import::Arguments),
    /// Run a job for 1Exchange, and always leave a summary.json
    #[command(after_help = PARAMETERS)]
    Exchange(ExchangeArguments),
    /// Describe the layers of a source
    Info(info::Arguments),
    /// List the formats, or describe one with its settings
    Formats(formats::Arguments),
    /// List the transformers, or describe one with its ports and settings
    Transformers(transformers::Arguments),
    /// Start a format plugin, or check one
    #[command(subcommand)]
    Plugin(plugin::Action),
}

fn main() -> ExitCode {
    if let Some(status) = isolated_plugin::run_if_asked() {
        return status;
    }
    ffi::keep_freed_memory();
    let (status, is_translation) = match macros::with_parameter_file(env::args_os().collect()) {
        Ok(words) => {
            let call = macros::spelled_out(words, Arguments::command());
            let supervised = (call.command == Some("exchange")).then(|| exchange::supervise_if_asked(&call.words));
            (supervised.flatten().unwrap_or_else(|| obey(&call.words)), call.is_translation())
        }
        Err(error) => (failure(&error, false), true),
    };
    if is_translation && !exchange::is_child() {
        terminal::say(if status == ExitCode::SUCCESS { "Translation was SUCCESSFUL" } else { "Translation FAILED." });
    }
    status
}

fn obey(words: &[OsString]) -> ExitCode {
    let Arguments { command, common, verbose } = match Arguments::try_parse_from(words) {
        Ok(arguments) => arguments,
        Err(help_or_mistake) => {
            // There is nowhere left to report a failure to.
            let _ = help_or_mistake.print();
            return ExitCode::from(if help_or_mistake.use_stderr() { 2 } else { 0 });
        }
    };
    log::to_standard_error(verbose);
    let outcome = match &command {
        Command::Convert(arguments) => convert::run(&common, arguments),
        Command::Run(arguments) => run::run(&common, arguments),
        Command::Check(arguments) => check::run(&common, arguments),
        Command::Import(arguments) => import::run(&common, arguments),
        Command::Exchange(arguments) => exchange::run(&common, arguments),
        Command::Transformers(arguments) => transformers::run(arguments),
        Command::Info(arguments) => info::run(&common, arguments),
        Command::Formats(arguments) => formats::run(&common, arguments),
        Command::Plugin(action) => plugin::run(&common, action),
    };
    outcome.map_or_else(|error| failure(&error, matches!(command, Command::Check(_))), |()| ExitCode::SUCCESS)
}

fn failure(error: &Error, is_checking: bool) -> ExitCode {
    terminal::say(&format!("error: {error}"));
    ExitCode::from(match error.kind() {
        ErrorKind::Usage => 2,
        ErrorKind::Unsupported if is_checking => 3,
        _ => 1,
    })
}

/// Where the program really is: an installed `geoferry` is a link to it.
fn program_folder() -> Option<PathBuf> {
    Some(program()?.parent()?.to_owned())
}

fn program() -> Option<PathBuf> {
    env::current_exe().ok()?.canonicalize().ok()
}
