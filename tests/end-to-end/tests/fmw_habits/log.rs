//! The log in FME's layout.

use crate::*;

/// The level and the text of each line, with runs of blanks as one.
#[track_caller]
fn entries(log: &str) -> Vec<String> {
    let entry = |line: &str| {
        let fields = Vec::from_iter(line.splitn(5, '|'));
        assert_eq!(Vec::from_iter(fields[..4].iter().map(|field| field.len())), [19, 6, 5, 6], "{line}");
        Vec::from_iter(fields[3..].iter().flat_map(|field| field.split_whitespace())).join(" ")
    };
    log.lines().map(entry).filter(|entry| !entry.starts_with("STATS =")).collect()
}

#[test]
fn the_log_beside_the_workspace_ends_with_the_summaries() {
    let scratch = with_towns("towns.csv");
    for _ in 0..2 {
        scratch.run_fmw(&copying("towns.csv", "out"), &[]).succeeds();
    }
    let entries = entries(&scratch.read("job.log"));
    let first = entries.iter().position(|entry| entry == "STATS Features Read Summary").expect("a summary");
    let expected = [
        "STATS towns 2",
        "STATS Total Features Read 2",
        "STATS Features Written Summary",
        "STATS copy 2",
        "STATS Total Features Written 2",
        "INFORM Translation was SUCCESSFUL with 0 warning(s) (2 feature(s) output)",
    ];
    assert_eq!(entries[first + 1..entries.len() - 2], expected);
    assert!(entries[entries.len() - 1].starts_with("INFORM END - ProcessID: "));
}

#[test]
fn the_workspace_names_its_log_and_may_append_to_it() {
    let scratch = with_towns("towns.csv");
    let workspace = copying("towns.csv", "out").parameter("LOG", r"C:\Logs\$(WORKSPACE_NAME).txt");
    let workspace = workspace.root("LOG_FILE", "$(LOG)").body("LOG_APPEND YES");
    scratch.run_fmw(&workspace, &["--map-path", r"C:\Logs=logs"]).succeeds();
    scratch.run_fmw(&workspace, &["--LOG", "logs/job.txt"]).succeeds();
    assert_eq!(scratch.read("logs/job.txt").matches("Translation was SUCCESSFUL").count(), 2);
    assert!(!scratch.exists("job.log"));
}

#[test]
fn a_failure_is_logged_also_if_the_workspace_cannot_be_read() {
    let scratch = Scratch::new();
    scratch.run_fmw(&copying("absent.csv", "out"), &[]).fails();
    let verdict = "INFORM Translation FAILED with 1 error(s) and 0 warning(s) (0 feature(s) output)".to_owned();
    let first = entries(&scratch.read("job.log"));
    assert!(first.contains(&verdict), "{first:#?}");
    assert!(first.iter().any(|entry| entry.starts_with("ERROR") && entry.contains("absent.csv")), "{first:#?}");

    scratch.write("broken.fmw", "#! <WORKSPACE");
    geoferry(&scratch, "broken.fmw").fails();
    assert!(entries(&scratch.read("broken.log")).contains(&verdict));
}

#[test]
fn passwords_stay_out() {
    let scratch = Scratch::new();
    let workspace = copying("$(KEY).csv", "out").gui_parameter("GUI PASSWORD KEY Key:", "").parameter("OTHER", "");
    scratch.run_fmw(&workspace, &["--KEY", "hunter2", "--OTHER", "swordfish"]).fails();
    let log = scratch.read("job.log");
    assert!(log.contains("***.csv") && !log.contains("hunter2") && !log.contains("swordfish"), "{log}");

    scratch.write("servers.csv", "url\npostgresql://ann:hunter2@localhost/gis\n");
    let workspace = r#"
        readers.servers.dataset = "servers.csv"
        transformers.show = { type = "Logger", input = "servers" }"#;
    scratch.run_workspace(workspace, &["--log-file", "run.log"]).succeeds();
    let log = scratch.read("run.log");
    assert!(log.contains("ann:***@localhost") && !log.contains("hunter2"), "{log}");
}

#[test]
fn a_file_that_is_no_log_is_kept() {
    let scratch = with_towns("towns.csv");
    let workspace = copying("towns.csv", "out");
    scratch.run_fmw(&workspace, &["--log-file", "towns.csv"]).exits(2).says("not a log");
    assert!(!scratch.exists("out"));
    scratch.run_fmw(&workspace.root("LOG_FILE", "towns.csv"), &[]).succeeds().says("warning: there is no log");
    assert_eq!(scratch.read("towns.csv"), TOWNS);
}
