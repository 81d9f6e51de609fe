//! Python in workspaces and mapping files, run by the command with a real interpreter.

mod callers;
mod failures;
mod fme_files;
mod lifecycle;
mod order;
mod parameters;
mod values;

use geoferry_testkit::{Run, Scratch, project_root};

const TOWNS: &str = "name,canton,people\nBern,BE,135\nZug,ZG,31\nThun,BE,44\n";
const READ: &str = "[readers.source]\ndataset = 'towns.csv'\n";

fn with_towns() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("towns.csv", TOWNS);
    scratch
}

/// Allows scripts, in the Python that `make test` installs, which has fmetools.
#[track_caller]
fn run_file(scratch: &Scratch, job: &str, options: &[&str]) -> Run {
    let mut command = scratch.command();
    command.args(["run", job, "--allow-scripts", "--python"]).arg(project_root().join(".tools/python-tests"));
    Run::of(command.args(options))
}

#[track_caller]
fn run(scratch: &Scratch, workspace: &str, options: &[&str]) -> Run {
    scratch.write("job.toml", format!("format = 1\n{workspace}"));
    run_file(scratch, "job.toml", options)
}

/// Further settings may follow.
fn caller(name: &str, input: &str, symbol: &str, script: &str) -> String {
    let settings = format!("input = '{input}'\nsymbol = '{symbol}'\nscript = '''{script}'''");
    format!("[transformers.{name}]\ntype = 'PythonCaller'\n{settings}\n")
}

/// `input` is TOML.
fn writer(file: &str, input: &str) -> String {
    let name = file.replace('.', "_");
    format!("[writers.{name}]\ndataset = '{file}'\nmode = 'replace'\nlayer = 'result'\ninput = {input}\n")
}

/// The towns through a PythonCaller named `py`, whose symbol is `f`, into `out.csv`.
fn through(script: &str, settings: &str) -> String {
    format!("{READ}{}{settings}\n{}", caller("py", "source", "f", script), writer("out.csv", "'py'"))
}

#[track_caller]
fn result_of(workspace: &str, options: &[&str]) -> String {
    let scratch = with_towns();
    run(&scratch, workspace, options).succeeds();
    scratch.read("out.csv")
}
