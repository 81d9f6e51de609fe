//! What the check takes, and the stock formats under it.

use std::env::consts::DLL_EXTENSION;

use geoferry_testkit::dist;

use crate::*;

#[test]
fn every_stock_format_passes() {
    let scratch = Scratch::new();
    let run = check(&scratch, &[dist().join("formats").to_str().unwrap(), "--json", "--timeout", "200"]);
    let report = run.json();
    let formats = report["formats"].as_array().unwrap();
    for format in formats {
        assert_eq!(rules_that("failed", format), [""; 0], "{format:#}");
        let may_skip: &[&str] = match format["name"].as_str().unwrap() {
            "OGCGEOPACKAGE" => &[],
            // Its datasets are folders.
            "FILEGDB" => &["constraints", "damaged-input", "partitions"],
            // The check cannot write these, so their plugins' tests give it samples.
            "IGDS" | "NULL" | "OSM" | "PATH" | "POSTGIS" | "TOPOJSON" => continue,
            "FLATGEOBUF" | "PARQUET" | "SHAPEFILE" | "SQLITE3" => &["constraints"],
            _ => &["constraints", "partitions"],
        };
        assert!(rules_that("skipped", format).iter().all(|rule| may_skip.contains(&&**rule)), "{format:#}");
    }
    for name in ["CSV2", "GEOJSON", "GEOJSONSEQ", "GPX", "OGCGEOPACKAGE", "SHAPEFILE"] {
        assert!(formats.iter().any(|format| format["name"] == name), "{name} was not checked");
    }
    run.succeeds();
}

#[test]
fn a_library_stands_for_its_formats_and_settings_reach_them() {
    let (scratch, library) = (Scratch::new(), dist().join(format!("formats/geojson.{DLL_EXTENSION}")));
    let geojson = |more: &[&str]| check(&scratch, &[&[library.to_str().unwrap(), "--rule", "write"], more].concat());
    let names = |run: Run| Vec::from_iter(run.json()["formats"].as_array().unwrap().iter().map(|f| f["name"].clone()));
    assert_eq!(names(geojson(&["--json"]).succeeds()), ["GEOJSON", "GEOJSONSEQ"]);
    assert_eq!(names(geojson(&["--json", "--format", "jsonl", "-w", "RS=yes"]).succeeds()), ["GEOJSONSEQ"]);
    geojson(&["-w", "KEEP_WINDNG=yes"]).exits(2).says("KEEP_WINDING");

    scratch.write("latin.csv", b"name\nZ\xFCrich\n");
    let library = dist().join(format!("formats/csv.{DLL_EXTENSION}"));
    let csv = [library.to_str().unwrap(), "--rule", "valid-data", "--sample", "latin.csv"];
    assert_prints(&check(&scratch, &csv).fails(), "while reading latin.csv");
    check(&scratch, &[&csv[..], &["-r", "ENCODING=windows-1252"]].concat()).succeeds();
}

#[test]
fn a_reader_alone_needs_a_sample_and_says_so() {
    let scratch = misbehaving("INPUT", &["-DWITHOUT_WRITER", "-DFAULT=\"closes-twice\""]);
    let run = check(&scratch, &["bad"]).succeeds();
    assert_prints(&run, "there is nothing to read; pass --sample FILE");
    assert_prints(&run, "the format has no writer");

    scratch.write("mine.bad", "feature\ta\t\t\n");
    let failed = |run: Run| rules_that("failed", &run.fails().json()["formats"][0]);
    assert!(failed(check(&scratch, &["bad", "--json", "--sample", "mine.bad"])).contains(&"repeated-close".into()));
    scratch.write("bad/samples/shipped.bad", "feature\ta\t\t\n");
    assert!(failed(check(&scratch, &["bad", "--json"])).contains(&"repeated-close".into()));
    assert_eq!(scratch.read("bad/samples/shipped.bad"), "feature\ta\t\t\n");
}

#[test]
fn a_writer_alone_is_held_to_what_needs_no_reader() {
    let report = check(&misbehaving("OUTPUT", &[]), &["bad", "--json"]).succeeds().json();
    let passed = [
        "declaration",
        "unopened",
        "write",
        "failed-open",
        "repeated-close",
        "abort",
        "independence",
        "rollback",
        "released",
    ];
    assert_eq!(rules_that("passed", &report["formats"][0]), passed);
}

#[test]
fn what_is_no_plugin_is_explained() {
    let scratch = Scratch::new();
    check(&scratch, &["absent"]).fails().says("absent");
    scratch.write("empty/notes.txt", "");
    check(&scratch, &["empty"]).fails().says("the folder has no .db file");
    scratch.write("unbuilt/mine.db", "MINE|Mine|FILE|BOTH|BOTH|YES|Mine%*.mine\n");
    assert_prints(&check(&scratch, &["unbuilt"]).fails(), "its library is missing");
    check(&scratch, &["unbuilt", "--rule", "speed"]).exits(2).says("the rules are declaration, unopened");
    check(&scratch, &["unbuilt", "--sample", "absent.mine"]).fails().says("there is no such sample");
    scratch.write(&format!("unbuilt/mine.{DLL_EXTENSION}"), "text");
    assert_prints(&check(&scratch, &["unbuilt"]).fails(), "is no shared library");
    scratch.write("garbled/mine.db", "MINE|Mine\n");
    assert_prints(&check(&scratch, &["garbled"]).fails(), "mine.db:1");
}

#[test]
fn the_manual_lists_every_rule() {
    let manual = std::fs::read_to_string(project_root().join("docs/plugin-check.md")).unwrap();
    let scratch = Scratch::new();
    scratch.write("unbuilt/mine.db", "MINE|Mine|FILE|BOTH|BOTH|YES|\n");
    for rule in check(&scratch, &["unbuilt", "--json"]).json()["formats"][0]["rules"].as_array().unwrap() {
        assert!(manual.contains(&format!("| `{}` |", rule["rule"].as_str().unwrap())), "{rule}");
    }
}
