//! `geoferry plugin`.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use clap::{Args, Subcommand, ValueEnum, value_parser};
use geoferry_conformance::{Assignment, Check, FormatReport, Request};
use geoferry_data::{Error, Result};
use geoferry_jobs::{CommonArguments, parse_setting};
use geoferry_scaffold::Language;

use crate::terminal;

#[derive(Subcommand)]
pub enum Action {
    /// Make the folder NAME with a small format that works
    New(NewArguments),
    /// Hold a plugin to the contract, and say what to change
    Check(CheckArguments),
}

#[derive(Args)]
pub struct NewArguments {
    /// The name of the folder and of the format, and its file extension
    name: String,

    /// The language to write it in
    #[arg(long, value_enum, ignore_case = true)]
    lang: LanguageName,
}

#[derive(ValueEnum, Clone, Copy)]
enum LanguageName {
    /// One file that handles a feature at a time, and needs only a C compiler
    C,
    /// A crate that handles tables, with a copy of the SDK
    Rust,
    /// One module on FME's pluginbuilder API, with nothing to build
    Python,
}

#[derive(Args)]
pub struct CheckArguments {
    /// A plugin's folder, its library or its module, or a folder of several plugins
    path: PathBuf,

    /// Check only this one of the formats there
    #[arg(long, value_name = "NAME")]
    format: Option<String>,

    /// Run only this rule, and the basic ones before it (repeatable)
    #[arg(long = "rule", value_name = "NAME")]
    rules: Vec<String>,

    /// A dataset to read (repeatable), besides those in the plugin's folder `samples` and those that its writer makes
    #[arg(long = "sample", value_name = "FILE")]
    samples: Vec<PathBuf>,

    /// A reader setting (repeatable)
    #[arg(short = 'r', long = "reader-setting", value_name = "KEY=VALUE", value_parser = parse_setting)]
    reader_settings: Vec<(String, String)>,

    /// A writer setting (repeatable)
    #[arg(short = 'w', long = "writer-setting", value_name = "KEY=VALUE", value_parser = parse_setting)]
    writer_settings: Vec<(String, String)>,

    /// How long one rule may take before it counts as a hang
    #[arg(long, value_name = "SECONDS", default_value_t = 60, value_parser = value_parser!(u32).range(1..))]
    timeout: u32,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(common: &CommonArguments, action: &Action) -> Result<()> {
    match action {
        Action::New(arguments) => new(common, arguments),
        Action::Check(arguments) => check(common, arguments),
    }
}

fn new(common: &CommonArguments, NewArguments { name, lang }: &NewArguments) -> Result<()> {
    let language = match lang {
        LanguageName::C => Language::C,
        LanguageName::Rust => Language::Rust,
        LanguageName::Python => Language::Python,
    };
    let catalogue = common.catalogue(crate::program_folder().as_deref())?;
    geoferry_scaffold::create(Path::new(""), name, language)?;
    if let Ok(known) = catalogue.by_name(name) {
        terminal::say(&format!("warning: {name} already means {}, which this plugin would hide", known.long_name));
    }
    let building = if language == Language::Python { String::new() } else { format!("\n  make -C {name}") };
    terminal::say(&format!("made {name}; next:{building}\n  geoferry plugin check {name}"));
    Ok(())
}

fn check(common: &CommonArguments, arguments: &CheckArguments) -> Result<()> {
    let check = Check::new(Request {
        path: arguments.path.clone(),
        format: arguments.format.clone(),
        rules: arguments.rules.clone(),
        samples: arguments.samples.clone(),
        reader_settings: arguments.reader_settings.clone(),
        writer_settings: arguments.writer_settings.clone(),
        timeout: Duration::from_secs(arguments.timeout.into()),
        program: crate::program(),
        python: common.python.clone(),
    })?;
    if let Some(assignment) = Assignment::of_this_process() {
        return check.serve(&assignment);
    }
    let program = env::current_exe()?;
    let child = || {
        let mut command = Command::new(&program);
        command.args(env::args_os().skip(1));
        command
    };
    let show = |format: &FormatReport| if arguments.json { Ok(()) } else { terminal::print(&format.lines()) };
    let report = check.run(child, show)?;
    terminal::print(&if arguments.json { vec![format!("{:#}", report.to_json())] } else { report.closing_lines() })?;
    match report.failures() {
        0 => Ok(()),
        _ => Err(Error::data("the check has failed").in_file(&arguments.path)),
    }
}
