//! `geoferry exchange`. The job runs in a child process, so that whatever ends it, the parent can say so in `summary.json`.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader};
use std::process::{self, Command, ExitCode, ExitStatus, Stdio};
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};
use std::{env, thread};

use geoferry_data::{Error, Result};
use geoferry_jobs::{CommonArguments, ExchangeArguments, Summary, exchange_folder};
use serde_json::json;

use crate::{convert, terminal};

/// Set for the child, whose standard input stays open for as long as the parent lives.
const IS_CHILD: &str = "GEOFERRY_EXCHANGE_CHILD";
const TIME_TO_CLEAR_UP: Duration = Duration::from_secs(10);
const MOST_LINES: usize = 200;

/// The child's part.
pub fn run(common: &CommonArguments, arguments: &ExchangeArguments) -> Result<()> {
    let started = Instant::now();
    thread::spawn(|| {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        // The summary will say that the job has failed, so it must change nothing more.
        terminal::CANCEL.store(true, Ordering::Relaxed);
        thread::sleep(TIME_TO_CLEAR_UP);
        process::exit(1);
    });
    let file = arguments.load()?;
    convert::report(&terminal::run_job(common, file.loss_policy(), |job| job.run(&file))?, started);
    Ok(())
}

pub fn is_child() -> bool {
    env::var_os(IS_CHILD).is_some()
}

/// The parent's part. It reads the words itself, because a mistake among them must reach the summary too.
pub fn supervise_if_asked(words: &[OsString]) -> Option<ExitCode> {
    if is_child() || words.iter().any(|word| word == "--help" || word == "-h") {
        return None;
    }
    let (folder, resources) = (value_of("--OUTPUT_FOLDER", words)?, value_of("--FME_SHAREDRESOURCE_DATA", words));
    let summary = exchange_folder(&folder, resources.as_deref()).and_then(|folder| Summary::begin(&folder));
    Some(summary.and_then(|summary| supervise(words, &summary)).unwrap_or_else(|error| {
        terminal::say(&format!("error: {error}"));
        ExitCode::FAILURE
    }))
}

fn value_of(option: &str, words: &[OsString]) -> Option<String> {
    let words = Vec::from_iter(words.iter().map(|word| word.to_string_lossy()));
    (0..words.len()).rev().find_map(|index| match words[index].strip_prefix(option)? {
        "" => words.get(index + 1).map(|value| value.to_string()),
        rest => rest.strip_prefix('=').map(str::to_owned),
    })
}

fn supervise(words: &[OsString], summary: &Summary) -> Result<ExitCode> {
    let (status, log) = run_child(words).map_err(Error::io)?;
    if status.success() {
        return summary.succeed().map(|()| ExitCode::SUCCESS);
    }
    let text = format!("\n{}", log.join("\n"));
    let mut errors = Vec::from_iter(text.split("\nerror: ").skip(1).map(|error| error.trim().to_owned()));
    if errors.is_empty() || status.code().is_none() {
        errors.push(format!("the job was killed, or a plugin crashed ({status})"));
        terminal::say(&format!("error: {}", errors[errors.len() - 1]));
    }
    summary.fail(&errors, json!({ "exitStatus": status.code(), "log": log }))?;
    Ok(ExitCode::from(if status.code() == Some(2) { 2 } else { 1 }))
}

/// Gives the last lines of its messages too, which are passed on as they come.
fn run_child(words: &[OsString]) -> io::Result<(ExitStatus, Vec<String>)> {
    let mut command = Command::new(env::current_exe()?);
    let mut child =
        command.args(&words[1..]).env(IS_CHILD, "1").stdin(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    // `wait` would close it.
    let _lifeline = child.stdin.take();
    let mut log = Vec::new();
    for line in child.stderr.take().into_iter().flat_map(|pipe| BufReader::new(pipe).split(b'\n')) {
        let line = String::from_utf8_lossy(&line?).into_owned();
        terminal::say(&line);
        if log.len() == MOST_LINES {
            log.remove(0);
        }
        log.push(line);
    }
    Ok((child.wait()?, log))
}
