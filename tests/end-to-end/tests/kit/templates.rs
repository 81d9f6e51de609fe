//! What `geoferry plugin new` makes.

use std::env::consts::{DLL_EXTENSION, DLL_PREFIX};
use std::fs;
use std::process::Command;

use geoferry_testkit::dist;

use crate::*;

const TOWNS: &str = r#"{"type":"FeatureCollection","name":"towns","features":[
{"type":"Feature","properties":{"name":"Zü\trich\n%41\\n","people":421878,"share":0.30000000000000004,"day":"2024-02-29",
"seen":"2024-02-29T08:05:00+01:00","tags":["a","b"],"any":1},"geometry":{"type":"Point","coordinates":[8.54,47.37,408.5]}},
{"type":"Feature","properties":{"name":"","people":null,"seen":"2024-02-29T08:05:00-03:30","any":{"b":[1]}},"geometry":null}]}"#;

/// Runs a lone copy of the program, which has no checkout and no `dist` around it.
fn new_plugin(name: &str, language: &str) -> Scratch {
    let scratch = Scratch::new();
    // Another process copies it: a file that this one had open for writing could be busy when it is run.
    Run::of(Command::new("cp").arg(dist().join("geoferry")).arg(scratch.path("geoferry"))).succeeds();
    let mut lone = scratch.command_for(scratch.path("geoferry"));
    Run::of(lone.args(["plugin", "new", name, "--lang", language])).succeeds().says(&format!("plugin check {name}"));
    scratch
}

fn passes_and_loses_nothing(scratch: &Scratch, name: &str) {
    let report = check(scratch, &[name, "--json"]).succeeds().json();
    let format = &report["formats"][0];
    assert_eq!(rules_that("skipped", format), ["constraints", "partitions"]);
    for rule in format["rules"].as_array().unwrap().iter().filter(|rule| rule["status"] == "passed") {
        assert_eq!(rule["notes"].as_array().unwrap().len(), 0, "something was changed or left out: {rule}");
    }

    let file = format!("towns.{name}");
    scratch.write("towns.geojson", TOWNS);
    scratch.geoferry(&["--formats", name, "convert", "towns.geojson", &file, "-w", "COMMENT=my\tfirst"]).succeeds();
    assert!(scratch.read(&file).lines().next().unwrap().ends_with("first"));
    scratch.geoferry(&["--formats", name, "convert", &file, "back.geojson"]).succeeds();
    scratch.geoferry(&["convert", "towns.geojson", "direct.geojson"]).succeeds();
    assert_eq!(scratch.read("back.geojson"), scratch.read("direct.geojson"));

    scratch.write(&file, scratch.read(&file) + "nonsense\n");
    scratch.geoferry(&["--formats", name, "convert", &file, "bad.geojson"]).fails().says("line ");
}

#[test]
fn the_c_template_builds_passes_and_installs() {
    let scratch = new_plugin("my-pins", "c");
    let make = |target: &str| {
        let flags = ["-C", "my-pins", "CC=cc", "CFLAGS=-O2 -Wall -Wextra -Werror", target];
        Run::of(scratch.command_for("make").args(flags).env("GEOFERRY", scratch.path("geoferry"))).succeeds()
    };
    make("build");
    passes_and_loses_nothing(&scratch, "my-pins");
    assert_prints(&make("check"), "15 passed, 0 failed, 2 skipped");
    make("install");
    assert_prints(&scratch.geoferry(&["formats", "my_pins"]).succeeds(), "COMMENT");
}

#[test]
fn the_python_template_passes() {
    passes_and_loses_nothing(&new_plugin("my-pins", "python"), "my-pins");
}

#[test]
fn the_rust_template_passes() {
    let scratch = new_plugin("pins", "rust");
    let deps = std::env::current_exe().unwrap();
    let built = deps.ancestors().nth(2).unwrap().join(format!("examples/{DLL_PREFIX}template.{DLL_EXTENSION}"));
    fs::copy(&built, scratch.path(&format!("pins/pins.{DLL_EXTENSION}"))).expect("`make build` builds the example");
    passes_and_loses_nothing(&scratch, "pins");
}

#[test]
fn the_rust_templates_manifests_stand_alone() {
    let scratch = new_plugin("Type-2", "rust");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(scratch.path("Type-2")).args(["tree", "--offline", "--edges", "normal", "--prefix", "none"]);
    let tree = Run::of(&mut cargo).succeeds().stdout;
    assert_eq!(tree.lines().filter(|line| line.starts_with("geoferry-") && !line.contains("Type-2")).count(), 0);
    assert!(["plugin", "data", "geometry", "abi"].iter().all(|name| tree.contains(&format!("geoferry-{name} "))));
}

/// It compiles Arrow.
#[test]
#[cfg(feature = "slow")]
fn the_rust_template_builds_on_its_own() {
    let scratch = new_plugin("pins", "rust");
    let mut make = Command::new("make");
    let built = make.current_dir(scratch.path("pins")).env_remove("CARGO_TARGET_DIR").output().unwrap();
    let said = String::from_utf8_lossy(&built.stderr);
    assert!(built.status.success() && !said.contains("warning:"), "{said}");
    passes_and_loses_nothing(&scratch, "pins");
}

#[test]
fn bad_names_and_existing_folders_are_refused() {
    let scratch = Scratch::new();
    let new = |name: &str, language: &str| scratch.geoferry(&["plugin", "new", "--lang", language, "--", name]);
    for name in ["", "a b", "../up", "a/b", "9lives", "-x", "a|b", "a.b", "é", &"x".repeat(41)] {
        new(name, "c").exits(2).says("cannot name a plugin");
    }
    scratch.write("taken/mine.txt", "mine");
    new("taken", "c").fails().says("exists already");
    assert_eq!(scratch.files(), ["taken/mine.txt"]);
    new("gpx", "c").succeeds().says("warning: gpx already means");
}
