//! `geoferry check` of a workspace and of a folder.

use geoferry_testkit::{Fmw, Scratch};
use serde_json::json;

use crate::{Nodes, frame, with_towns};

fn with_unknown(kinds: &[&str]) -> Fmw {
    let add = |workspace: Fmw, kind: &&str| workspace.transformer(kind, kind, 1, &[]).link("towns", kind);
    kinds.iter().fold(frame().link("towns", "out"), add)
}

#[test]
fn all_that_is_unsupported_is_listed_by_node_and_stops_the_job_before_it_starts() {
    let workspace = with_unknown(&["Teleporter"]).transformer("newer", "Sorter", 99, &[]);
    let workspace = workspace.transformer("odd", "Junction", 0, &[("SPEED", "high")]);
    let workspace = workspace.setter("wrong", "a", &Fmw::encode("@Teleport(1)")).root("BEGIN_TCL", "puts<space>1");
    let workspace = workspace.chain(&["Teleporter.OUTPUT", "newer.SORTED", "odd.Output", "wrong"]);
    let scratch = with_towns();
    for run in [scratch.check_fmw(&workspace).exits(3), scratch.run_fmw(&workspace, &[]).exits(1)] {
        run.says("Teleporter: not supported: the transformer Teleporter")
            .says("newer: not supported: Sorter version 99")
            .says("odd: not supported: Junction: the parameter SPEED (high)")
            .says("wrong: not supported")
            .says("workspace: not supported: a start-up or shut-down script in Tcl");
    }
    assert!(!scratch.exists("result"));
}

#[test]
fn a_link_from_a_port_that_we_lack_is_a_gap() {
    let workspace = frame().below("small", "4").chain(&["towns", "small.UNSURE", "out"]);
    Scratch::new().check_fmw(&workspace).exits(3).says("not supported").says("UNSURE");
    let scratch = Scratch::new();
    scratch.write("job.fmw", workspace.text().replace("fo 2 UNSURE", "1"));
    scratch.geoferry(&["check", "job.fmw"]).exits(3).says("written in an unknown way");
}

#[test]
fn it_opens_no_dataset() {
    Scratch::new().check_fmw(&with_unknown(&[])).succeeds();
}

#[test]
fn a_setting_of_the_workspace_is_a_gap_unless_it_concerns_the_editor_or_does_nothing() {
    let scratch = Scratch::new();
    scratch.check_fmw(&with_unknown(&[]).root("ZOOM_SCALE", "80").root("BEGIN_PYTHON", "#<space>none<lf>")).succeeds();
    scratch.check_fmw(&with_unknown(&[]).root("IGNORE_READER_FAILURE", "Yes")).exits(3).says("IGNORE_READER_FAILURE");
    scratch.check_fmw(&with_unknown(&[]).root("DESTINATION", "VISUALIZER")).exits(3).says("redirected");
    let stroking = with_unknown(&[]).root("FME_STROKE_MAX_DEVIATION", "0.1");
    scratch.check_fmw(&stroking).succeeds();
    scratch.check_fmw(&stroking.reader("MITAB_1", "MITAB", "a.tab", &[])).exits(3).says("FME_STROKE_MAX_DEVIATION");
    scratch.check_fmw(&Fmw::new()).exits(3).says("nothing gives features");
}

#[test]
fn a_folder_gives_the_share_that_can_run_and_ranks_what_is_missing() {
    let scratch = Scratch::new();
    scratch.write("all/good.fmw", with_unknown(&[]).text());
    scratch.geoferry(&["check", "all"]).succeeds();
    scratch.write("all/old/copy.fmw", with_unknown(&[]).text());
    scratch.write("all/one.FMW", with_unknown(&["Zapper"]).text());
    scratch.write("all/old/two.fmw", with_unknown(&["Beamer", "Zapper"]).text());
    scratch.write("all/broken.fmw", "nothing");
    let lines = [
        "1 of 4 distinct workspaces can run (25.0%); files: 5",
        "",
        "Blocks  Alone  Missing",
        "     2      1  the transformer Zapper",
        "     1      1  a malformed file",
        "     1      0  the transformer Beamer",
    ];
    assert_eq!(Vec::from_iter(scratch.geoferry(&["check", "all"]).exits(3).stdout.lines()), lines);
    let report = scratch.geoferry(&["check", "all", "--json"]).exits(3).json();
    assert_eq!([&report["supported"], &report["total"]], [1, 4]);
    assert_eq!(report["workspaces"][1]["copies"], json!(["all/old/copy.fmw"]));
    assert_eq!(report["workspaces"][3]["gaps"][0]["node"], "Zapper");
}

#[test]
fn a_workspace_that_another_runs_is_checked_too() {
    let running = |workspace: Fmw, file| {
        let parameters = [("WORKSPACE_FILE", file), ("BLOCKING", "Yes")];
        workspace.transformer("runner", "WorkspaceRunner", 2, &parameters).link("towns", "runner").text()
    };
    let scratch = Scratch::new();
    scratch.write("job.fmw", running(with_unknown(&[]), "$(FME_MF_DIR)child.fmw"));
    scratch.geoferry(&["check", "job.fmw"]).succeeds();
    scratch.write("child.fmw", running(with_unknown(&["Zapper"]), "job.fmw"));
    scratch.geoferry(&["check", "job.fmw"]).exits(3).says("runner/Zapper: not supported");
}

#[test]
fn a_mode_that_would_keep_a_target_is_refused_rather_than_ignored() {
    let scratch = with_towns();
    for mode in ["create", "append"] {
        scratch.run_fmw(&frame().link("towns", "out"), &["--mode", mode]).exits(2).says("--mode cannot keep a target");
    }
    assert!(!scratch.exists("result"));
}
