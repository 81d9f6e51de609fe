//! Encodings, templates, and files that cannot be read.

use std::io::{Cursor, Write};

use geoferry_testkit::Scratch;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::custom::doubler;
use crate::{Nodes, TOWNS, column, frame, with_towns};

fn tagging(tag: &str) -> String {
    frame().setter("set", "tag", tag).chain(&["towns", "set.OUTPUT", "out"]).text()
}

fn zipped(members: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in members {
        archive.start_file(*name, SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn the_declared_encoding_counts_and_lines_may_end_as_on_windows() {
    let latin = |text: String| Vec::from_iter(text.replace('\n', "\r\n").chars().map(|letter| letter as u8));
    let scratch = with_towns();
    scratch.write("job.fmw", latin(tagging("Zürich").replacen("UTF-8", "windows-1252", 1)));
    scratch.geoferry(&["job.fmw"]).succeeds();
    assert_eq!(column(&scratch, "tag"), "Zürich Zürich Zürich");
    scratch.write("job.fmw", latin(tagging("Zürich")));
    scratch.geoferry(&["check", "job.fmw"]).exits(1).says("not UTF-8");
}

#[test]
fn a_file_that_cannot_be_read_says_why() {
    let (scratch, whole) = (Scratch::new(), tagging("x"));
    let line = whole.lines().position(|line| line.contains("TERMINATE_REJECTED")).unwrap() + 1;
    for (text, code, message) in [
        ("FMW0001 abc".to_owned(), 3, "is encrypted".to_owned()),
        (whole.replace("WORKSPACE", "DV_WORKSPACE"), 3, "Data Virtualization".to_owned()),
        (String::new(), 1, "malformed".to_owned()),
        (whole[..whole.len() / 2].to_owned(), 1, "does not end with </WORKSPACE>".to_owned()),
        (
            whole.replace("TERMINATE_REJECTED=", "TERMINATE_REJECTED"),
            1,
            format!("line {line}, character 1: this file is malformed"),
        ),
    ] {
        scratch.write("job.fmw", text);
        scratch.geoferry(&["check", "job.fmw"]).exits(code).says(&message);
    }
}

#[test]
fn a_template_is_checked_in_place_and_unpacked_beside_itself_to_run() {
    let workspace = frame().transformer("it", "Own", 1, &[]).chain(&["towns", "In>it.Out", "out"]).text();
    let workspace = workspace.replace("towns.csv", "$(FME_MF_DIR)Data/towns.csv");
    let (scratch, own) = (Scratch::new(), doubler().linked_text("Own", &[]));
    scratch.write("job.fmwt", zipped(&[("inner.fmw", &workspace), ("Data/towns.csv", TOWNS), ("Own.fmx", &own)]));
    scratch.geoferry(&["check", "job.fmwt"]).succeeds();
    assert_eq!(scratch.files(), ["job.fmwt"]);
    scratch.geoferry(&["run", "job.fmwt"]).succeeds();
    assert!(scratch.read("job.unpacked/result/out.csv").contains("Bern,32"));
}

#[test]
fn a_template_must_hold_a_workspace_and_stay_in_its_folder() {
    let (scratch, workspace) = (Scratch::new(), tagging("x"));
    for (bytes, message) in [
        (b"no archive".to_vec(), "malformed"),
        (zipped(&[("towns.csv", TOWNS)]), "holds no workspace"),
        (zipped(&[("a.fmw", &workspace), ("b.fmw", &workspace)]), "several workspaces"),
        (zipped(&[("a.fmw", &workspace), ("../towns.csv", TOWNS)]), "leads out of the archive"),
    ] {
        scratch.write("in/job.fmwt", bytes);
        scratch.geoferry(&["run", "in/job.fmwt"]).fails().says(message);
        assert!(!scratch.exists("in/towns.csv") && !scratch.exists("in/job.unpacked"));
    }
}

#[test]
fn elements_that_are_nested_without_end_are_refused() {
    let scratch = Scratch::new();
    scratch.write("job.fmw", format!("#! <WORKSPACE>\n#! {}\n#! </WORKSPACE>\n", "<A>".repeat(200_000)));
    scratch.geoferry(&["check", "job.fmw"]).exits(1).says("malformed");
}
