//! `--isolate`, tried with the stock formats and with `plugins/unruly.c`.
#![cfg(unix)]

mod crashes;
mod exchange;
mod hangs;
mod library;
mod sameness;
mod stopping;

use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{env, fs, thread};

use geoferry_testkit::{Run, Scratch};

const READING: &str = "convert in.unruly out.csv --mode replace";
const WRITING: &str = "convert towns.csv out.unruly --mode replace";

/// Compiles `plugins/NAME.c` into the format of that name.
fn install(scratch: &Scratch, name: &str) {
    let line = format!("{}|A test format|FILE|BOTH|BOTH|YES|Files%*.{name}\n", name.to_uppercase());
    scratch.write(&format!("formats/{name}.db"), line);
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("plugins/{name}.c"));
    scratch.compile_c(&[source], &format!("formats/{name}.{}", env::consts::DLL_EXTENSION), &["-shared", "-fPIC"]);
}

/// The unruly format, a source for it and for CSV, targets that exist, and a temporary folder of its own.
fn with_unruly() -> Scratch {
    let scratch = Scratch::new();
    install(&scratch, "unruly");
    scratch.write("in.unruly", "");
    scratch.write("towns.csv", "name\nBern\nZug\nChur\n");
    scratch.write("out.csv", "old\n");
    scratch.write("out.unruly", "old\n");
    fs::create_dir(scratch.path("tmp")).unwrap();
    scratch
}

/// Sets a command up so that the plugin does `deed` in `call`. `line` is split at blanks.
fn unruly(scratch: &Scratch, mut command: Command, line: &str, call: &str, deed: &str) -> Command {
    ["pids.log", "stuck.log"].iter().for_each(|log| drop(scratch.write(log, "")));
    command.args(line.split_whitespace()).args(["--formats", "formats"]);
    command.env("TMPDIR", scratch.path("tmp")).env("UNRULY_AT", call).env("UNRULY_DOES", deed);
    command
}

fn isolated(scratch: &Scratch, line: &str, call: &str, deed: &str) -> Command {
    unruly(scratch, scratch.command(), &format!("{line} --isolate"), call, deed)
}

fn is_running(process: &str) -> bool {
    let state = match Path::new("/proc/self/stat").exists() {
        true => fs::read_to_string(format!("/proc/{process}/stat")).unwrap_or_default(),
        false => Run::of(Command::new("ps").args(["-o", "stat=", "-p", process])).stdout,
    };
    // An orphan stays a zombie for as long as nobody reaps it.
    state.rsplit(')').next().is_some_and(|state| !state.trim().is_empty() && !state.trim().starts_with('Z'))
}

#[track_caller]
fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let held = (0..12_000).any(|_| {
        thread::sleep(Duration::from_millis(10));
        holds()
    });
    assert!(held, "it never came about that {what}");
}

#[track_caller]
fn assert_nothing_is_left(scratch: &Scratch) {
    assert!(!scratch.read("pids.log").lines().any(is_running), "a child is still running");
    let names = |folder| fs::read_dir(scratch.path(folder)).unwrap().map(|entry| entry.unwrap().file_name());
    assert_eq!(names("tmp").next(), None);
    assert_eq!(names("").find(|name| name.to_string_lossy().starts_with('.') || name == "journal"), None);
}

#[track_caller]
fn assert_all_is_as_it_was(scratch: &Scratch) {
    assert_nothing_is_left(scratch);
    assert_eq!([scratch.read("out.csv"), scratch.read("out.unruly")], ["old\n"; 2]);
}
