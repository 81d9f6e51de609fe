//! FileCopier, and the File Copy writer that becomes one.

use crate::*;

fn files() -> Scratch {
    let scratch = Scratch::new();
    for name in ["in/a.txt", "in/b.csv", "in/deep/a.txt"] {
        scratch.write(name, name);
    }
    scratch
}

/// `rows` have a source and a new name. `more` are lines of TOML.
fn copy(scratch: &Scratch, rows: &str, more: &str) -> Run {
    scratch.write("list.csv", format!("from,to\n{rows}"));
    let workspace = r#"
        readers.list.dataset = "list.csv"
        [transformers.copy]
        type = "FileCopier"
        input = "list"
        source = "@Value(from)"
        name = "@Value(to)"
        folder = "out""#;
    scratch.run_workspace(&format!("{workspace}\n{more}"), &[])
}

fn in_folder(scratch: &Scratch, folder: &str) -> String {
    let files = scratch.files();
    Vec::from_iter(files.iter().filter_map(|name| name.strip_prefix(folder))).join(" ")
}

#[test]
fn a_source_is_a_file_a_folder_or_a_pattern() {
    for (rows, more, expected) in [
        ("in/a.txt,\nin/b.csv,c.csv\n", "", "a.txt c.csv"),
        ("in,unused\n", "", "a.txt b.csv deep/a.txt"),
        ("in/,\n", "skip_subfolders = true\nkeep_folder_name = true", "in/a.txt in/b.csv"),
        ("in/*.CSV,\n", "subfolder = 'x/y'", "x/y/b.csv"),
        ("absent,\nin/a.txt,\n", "skip_absent = true", "a.txt"),
    ] {
        let scratch = files();
        copy(&scratch, rows, more).succeeds();
        assert_eq!(in_folder(&scratch, "out/"), expected, "{rows}");
        assert_eq!(in_folder(&scratch, "in/"), "a.txt b.csv deep/a.txt");
    }
}

#[test]
fn a_job_that_fails_has_copied_and_moved_nothing() {
    for (rows, cause) in [
        ("absent,", "no file or folder \"absent\""),
        ("in/deep/a.txt,", "exists already"),
        ("in/b.csv,../b.csv", "not be within the folder"),
    ] {
        let scratch = files();
        copy(&scratch, &format!("in/a.txt,\n{rows}\n"), "move = true").fails().says(cause);
        assert_eq!(scratch.files(), ["in/a.txt", "in/b.csv", "in/deep/a.txt", "job.toml", "list.csv"]);
    }
}

#[test]
fn only_a_file_whose_copy_is_in_place_is_removed() {
    for (choice, left, copied) in
        [("replace", "a.txt b.csv", "in/deep/a.txt"), ("skip", "b.csv deep/a.txt", "in/a.txt")]
    {
        let scratch = files();
        let more = format!("move = true\nif_exists = '{choice}'");
        copy(&scratch, "in/a.txt,\nin/deep/a.txt,\n", &more).succeeds().says("warning");
        assert_eq!((in_folder(&scratch, "in/"), scratch.read("out/a.txt")), (left.into(), copied.into()));
    }
}

#[test]
fn files_may_swap_their_names_or_keep_them() {
    let scratch = Scratch::new();
    for name in ["a", "b", "c"] {
        scratch.write(&format!("out/{name}"), name);
    }
    copy(&scratch, "out/a,b\nout/b,a\nout/c,c\n", "move = true\nif_exists = 'replace'").succeeds();
    assert_eq!(["out/a", "out/b", "out/c"].map(|name| scratch.read(name)), ["b", "a", "c"]);
}

#[test]
fn a_workspace_moves_the_files_that_it_lists() {
    let scratch = files();
    let table = format!("\"\" filecopy_source_dataset SET_TO {}", Fmw::encode("@Value(path_windows)"));
    let workspace = Fmw::new()
        .reader("PATH_1", "PATH", r"C:\Data\IN", &[("GLOB_PATTERN", "*.txt"), ("TYPE", "FILE")])
        .source("PATH", "PATH_1", &[("path_windows", "buffer")], &[])
        .transformer("name", "AttributeCreator", 9, &[("ATTR_TABLE", &table)])
        .writer(
            "FILECOPY_1",
            "FILECOPY",
            r"C:\Data\out",
            &[("FILE_OPERATION", "MOVE"), ("FEATURE_TYPE_NAMES_AS_FOLDERS", "YES")],
        )
        .sink("done", "FILECOPY_1", &[], &[])
        .link("PATH", "name")
        .link("name.OUTPUT", "done");
    scratch.run_fmw(&workspace, &["--map-path", r"C:\Data=."]).succeeds().says("1 read, 1 written");
    assert_eq!(
        (in_folder(&scratch, "in/"), scratch.read("out/done/a.txt")),
        ("b.csv deep/a.txt".into(), "in/a.txt".into())
    );
}
