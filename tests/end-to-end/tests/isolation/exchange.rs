//! A 1Exchange job leaves a summary whatever ends it.

use std::process::{Command, Stdio};

use geoferry_testkit::{Run, Scratch, Value, serde_json};

use crate::{is_running, unruly, wait_until, with_unruly};

fn exchange(scratch: &Scratch, deed: &str) -> Command {
    scratch.write("in/job-metadata.xml", "<job/>");
    scratch.write("job.toml", "format = 1\n[readers.r]\ndataset = 'towns.csv'\n[writers.w]\ndataset = 'out.unruly'\nmode = 'replace'\ninput = 'r'\n");
    unruly(scratch, scratch.command(), "exchange job.toml --INPUT_FOLDER in --OUTPUT_FOLDER out", "writer write", deed)
}

#[track_caller]
fn assert_failed(scratch: &Scratch, cause: &str) {
    let summary: Value = serde_json::from_str(&scratch.read("out/summary.json")).unwrap();
    assert!(summary["success"] == false && summary["errors"][0].as_str().unwrap().contains(cause), "{summary}");
    assert_eq!(scratch.read("out.unruly"), "old\n");
}

#[test]
fn a_crash_is_in_the_summary() {
    let scratch = with_unruly();
    Run::of(&mut exchange(&scratch, "segfault")).fails();
    assert_failed(&scratch, "SIGSEGV");
}

#[test]
fn a_killed_parent_leaves_a_failure_and_takes_the_job_with_it() {
    let scratch = with_unruly();
    scratch.write("out/summary.json", "{\"success\": true}");
    let mut parent = exchange(&scratch, "wait to be cancelled").stderr(Stdio::null()).spawn().unwrap();
    wait_until("the plugin got stuck", || !scratch.read("stuck.log").is_empty());
    parent.kill().and_then(|()| parent.wait()).unwrap();
    wait_until("the job ended", || !scratch.read("pids.log").lines().any(is_running));
    assert_failed(&scratch, "stopped before it had finished");
}
