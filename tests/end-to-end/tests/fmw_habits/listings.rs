//! The formats PATH and NULL.

use std::fs::File;
use std::time::{Duration, SystemTime};

use geoferry_testkit::dist;

use crate::*;

fn folder() -> Scratch {
    let scratch = Scratch::new();
    for name in ["b.CSV", "A.tar.gz", ".hidden", "c/Ä.csv", "c/deep/e.shp", "d.shp"] {
        scratch.write(&format!("in/{name}"), "123");
    }
    scratch
}

fn names(scratch: &Scratch, settings: &str) -> String {
    let run = geoferry(scratch, &format!("convert in - --from PATH --to csv --select path_filename {settings}"));
    Vec::from_iter(run.succeeds().stdout.lines().skip(1)).join(" ")
}

#[test]
fn settings_choose_what_is_listed() {
    let scratch = folder();
    for (settings, expected) in [
        ("", ".hidden A.tar.gz b.CSV c d.shp"),
        ("-r RECURSE=yes -r HIDDEN=no", "A.tar.gz b.CSV c deep e.shp Ä.csv d.shp"),
        ("-r RECURSE=yes -r TYPE=directory", "c deep"),
        ("-r PATTERN=? -r TYPE=file", ""),
        ("-r PATTERN=*.{csv,SHP}", "b.CSV d.shp"),
        ("-r PATTERN=*.shp -r RECURSE=yes", "e.shp d.shp"),
        (r"-r PATTERN=*\ä.*", "Ä.csv"),
        ("-r PATTERN=c/**/*.shp", "e.shp"),
    ] {
        assert_eq!(names(&scratch, settings), expected, "{settings}");
    }
    geoferry(&scratch, "convert in - --from PATH --to csv -r PATTERN=../*").exits(2).says("within the folder");
    geoferry(&scratch, "convert absent - --from PATH --to csv").fails().says("no such file or folder");
}

#[test]
#[cfg(unix)]
fn a_row_has_the_parts_of_the_path_and_the_properties() {
    let scratch = folder();
    let file = File::options().write(true).open(scratch.path("in/A.tar.gz")).unwrap();
    file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(86_400)).unwrap();
    let line = "convert in - --from PATH --to JSON -r PATTERN=a* -r PROPERTIES=yes";
    let rows = Run::of(scratch.command().args(line.split(' ')).env("TZ", "XXX-2")).succeeds().json();
    let parent = format!("{}/", scratch.path("in").canonicalize().unwrap().display());
    for (name, expected) in [
        ("path_unix", format!("{parent}A.tar.gz").as_str()),
        ("path_directory_windows", &parent.replace('/', "\\")),
        ("path_rootname", "A.tar"),
        ("path_extension", "gz"),
        ("path_type", "file"),
        ("path_modified_date", "1970-01-02T02:00:00+02:00"),
    ] {
        assert_eq!(rows[0][name], expected, "{name}");
    }
    assert_eq!((&rows[0]["path_filesize"], &rows[0]["path_readonly"]), (&3.into(), &false.into()));
}

#[test]
#[cfg(unix)]
fn a_link_back_up_is_listed_and_not_entered() {
    let scratch = folder();
    std::os::unix::fs::symlink(scratch.path("in"), scratch.path("in/c/up")).unwrap();
    assert_eq!(names(&scratch, "-r RECURSE=yes -r TYPE=directory"), "c deep up");
}

#[test]
fn a_listed_windows_path_leads_to_its_file() {
    let scratch = with_towns("jobs/in/towns.csv");
    let workspace = r#"
        format = 1
        windows_paths = true
        readers.files = { dataset = "in", format = "PATH" }
        transformers.each = { type = "FeatureReader", input = "files", dataset = "@Value(path_windows)" }
        writers.out = { dataset = "out.csv", input = "each.<Generic>" }"#;
    scratch.write("jobs/job.toml", workspace);
    geoferry(&scratch, "jobs/job.toml").succeeds();
    assert_eq!(scratch.read("jobs/out.csv"), TOWNS);
}

#[test]
fn the_listing_passes_the_plugin_check() {
    let (scratch, formats) = (folder(), dist().join("formats"));
    let words = ["plugin", "check", formats.to_str().unwrap(), "--format", "PATH", "--sample", "in"];
    assert!(scratch.geoferry(&words).succeeds().stdout.contains("10 passed, 0 failed"));
}

#[test]
fn null_counts_and_keeps_nothing() {
    let scratch = with_towns("towns.csv");
    geoferry(&scratch, "convert towns.csv nowhere --to NULL").succeeds().says("2 read, 2 written");
    geoferry(&scratch, "convert towns.csv towns.csv --to NULL --mode replace").succeeds();
    assert_eq!((scratch.files(), scratch.read("towns.csv")), (vec!["towns.csv".to_owned()], TOWNS.to_owned()));
}
