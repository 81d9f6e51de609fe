//! Everything in `examples`.

use std::process::Command;

use geoferry_testkit::{Run, Scratch, json, project_root, serde_json};

use crate::declared;

fn examples() -> Scratch {
    let scratch = Scratch::new();
    Run::of(Command::new("cp").arg("-R").arg(project_root().join("examples/.")).arg(scratch.path(""))).succeeds();
    for file in scratch.files().iter().filter(|file| file.split('/').any(|part| part == "output")) {
        std::fs::remove_file(scratch.path(file)).unwrap();
    }
    scratch
}

#[track_caller]
fn run(job: &str) -> Scratch {
    let scratch = examples();
    scratch.geoferry(&["check", job]).succeeds();
    scratch.geoferry(&["run", job]).succeeds();
    // They replace their results.
    scratch.geoferry(&[job]).succeeds();
    scratch
}

#[test]
fn cities() {
    let scratch = run("cities.toml");
    let sql = "SELECT (SELECT count(*) FROM large), count(*), min(label) FROM small";
    assert_eq!(scratch.sqlite("output/cities.gpkg", sql), "7|5|BERN (Switzerland)");
}

#[test]
fn a_schema_from_a_table_with_a_schema_mapper() {
    let (scratch, file) = (run("schema-from-table/job.toml"), "schema-from-table/output/town.gpkg");
    assert_eq!(
        declared(&scratch, file, "parks"),
        "fid INTEGER, geom POINT, park_name TEXT(40), hectares REAL, managed_by TEXT(20)"
    );
    assert_eq!(
        scratch.sqlite(file, "SELECT park_name, hectares, managed_by FROM parks"),
        "Riverside|12.5|City\nOld Quarry|3.25|City"
    );
    assert_eq!(scratch.sqlite(file, "SELECT school_name, pupils FROM schools"), "Elm Street|420");
}

#[test]
fn csv_files_at_urls_are_fanned_out() {
    let (scratch, server) = (examples(), run("csv-urls/job.toml"));
    let site = format!("http://{}/csv-urls/site", server.serve());
    scratch.geoferry(&["run", "csv-urls/job.toml", "--SITE", &site]).succeeds();
    for name in ["trees", "benches", "fountains"] {
        let [original, copy] = ["site", "output"].map(|folder| format!("csv-urls/{folder}/{name}.csv"));
        assert_eq!(scratch.read(&copy), server.read(&copy));
        assert_eq!(scratch.read(&copy).replace(".0\n", "\n"), scratch.read(&original));
    }
}

#[test]
fn a_constructed_schema() {
    let (scratch, file) = (run("constructed-schema/job.toml"), "constructed-schema/output/cities.gpkg");
    assert_eq!(
        declared(&scratch, file, "cities"),
        "fid INTEGER, geom POINT, name TEXT(30), population MEDIUMINT, visited DATE"
    );
    assert_eq!(scratch.sqlite(file, "SELECT count(name), count(visited) FROM cities"), "12|0");
}

#[test]
fn a_scanned_schema() {
    let (scratch, file) = (run("schema-scanner/job.toml"), "schema-scanner/output/cities.gpkg");
    assert!(declared(&scratch, file, "cities").contains("country TEXT(13), capital BOOLEAN, thousands"));
    assert_eq!(scratch.sqlite(file, "SELECT thousands FROM cities WHERE name = 'Bern'"), "135");
}

#[test]
fn a_pivot() {
    let scratch = run("pivot/job.toml");
    let fees = "district,street,2024,2025,Total\nNorth,Elm,120,150,270\nNorth,Oak,80,,80\nSouth,Ash,,200,200\n";
    assert_eq!(scratch.read("pivot/output/fees.csv"), fees);
    assert_eq!(crate::column(&scratch.read("pivot/output/totals.csv"), "Total"), "350 200 550");
}

#[test]
fn a_blocked_loop() {
    let scratch = run("blocked-loop/job.toml");
    assert_eq!(
        scratch.read("blocked-loop/output/arrived.csv"),
        "river,reached,steps\nRhine,Rhine,1\nAare,Rhine,2\nReuss,Rhine,3\n"
    );
    assert_eq!(scratch.read("blocked-loop/output/circling.csv"), "river,steps\nRing Canal,5\nMill Race,5\n");
}

#[test]
fn a_download_an_upload_and_a_conflict() {
    let scratch = examples();
    let geoferry = |line: &str| {
        let mut command = scratch.command();
        Run::of(
            command
                .current_dir(scratch.path("exchange"))
                .env("FME_SHAREDRESOURCE_DATA", "output")
                .args(line.split(' ')),
        )
    };
    let summary = |job| {
        serde_json::from_str::<serde_json::Value>(&scratch.read(&format!("exchange/output/{job}/summary.json")))
            .unwrap()
    };
    geoferry("convert hydrants.csv output/assets.gpkg --from-crs EPSG:2056").succeeds();

    geoferry("exchange download.toml --INPUT_FOLDER download --OUTPUT_FOLDER output/download").succeeds();
    assert_eq!(summary("download"), json!({ "success": true }));
    assert_eq!(scratch.sqlite("exchange/output/download/job-41.gpkg", "SELECT asset FROM hydrants"), "H1\nH2");

    geoferry("exchange upload.toml --INPUT_FOLDER upload --OUTPUT_FOLDER output/upload").succeeds();
    assert_eq!(summary("upload"), json!({ "success": true }));
    assert_eq!(
        scratch.sqlite("exchange/output/assets.gpkg", "SELECT asset, state FROM hydrants"),
        "H2|repaired\nH3|good\nH4|new"
    );

    geoferry("exchange download.toml --INPUT_FOLDER conflict --OUTPUT_FOLDER output/conflict").fails().says("CONFLICT");
    assert_eq!(summary("conflict")["success"], false);
    assert!(!scratch.exists("exchange/output/conflict/job-42.gpkg"));
}
