//! A C program that links `dist/libgeoferry`.

use geoferry_testkit::{Run, Scratch, dist, json, project_root};

const TOWNS: &str = "name,people,lon,lat\nBern,134000,7.45,46.95\nZug,31000,8.52,47.17\n";

fn client(scratch: &Scratch, arguments: &[&str]) -> Run {
    if !scratch.exists("client") {
        let folder = dist().display().to_string();
        let flags = [&format!("-L{folder}"), &format!("-Wl,-rpath,{folder}"), "-lgeoferry"];
        scratch.compile_c(&[project_root().join("host/capi/tests/client.c")], "client", &flags);
    }
    // Cargo puts its own folders on the library path, and the library there has no formats beside it.
    let mut command = scratch.command_for(scratch.path("client"));
    Run::of(command.env_remove("LD_LIBRARY_PATH").env_remove("DYLD_FALLBACK_LIBRARY_PATH").args(arguments))
}

fn with_towns() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("towns.csv", TOWNS);
    scratch
}

#[test]
fn it_converts_and_reports_the_counts() {
    let scratch = with_towns();
    let report = client(&scratch, &["convert", "towns.csv", "out.gpkg", "--where", "people > 50000"]).succeeds().json();
    let expected =
        json!({"read": 2, "written": 1, "filtered": 1, "rejected": 0, "outputs": ["out.gpkg"], "notices": []});
    assert_eq!(report, expected);
    assert_eq!(scratch.gdal_read("out.gpkg")[0].wkts(), ["POINT (7.45 46.95)"]);
    assert_eq!(client(&scratch, &["info", "out.gpkg"]).succeeds().json()["layers"][0]["rows"], 1);
    assert_eq!(client(&scratch, &[]).succeeds().stdout.trim(), env!("CARGO_PKG_VERSION"));
}

#[test]
fn it_runs_a_mapping_file() {
    let (scratch, job) = (Scratch::new(), project_root().join("examples/cities.fme"));
    let report = client(&scratch, &["run", job.to_str().unwrap(), "--macro", "MIN_PEOPLE=2000000"]).succeeds().json();
    assert_eq!(report["written"], 4);
    assert_eq!(scratch.gdal_read("large-cities/large.shp")[0].rows.len(), 4);
}

#[test]
fn it_reads_an_arrow_stream_that_outlives_its_job() {
    let scratch = with_towns();
    let read = client(&scratch, &["read", "towns.csv", "--select", "name,people"]).succeeds();
    assert_eq!(read.stdout, "name:u people:i geometry:z \nBern\nZug\n");
    let none = client(&scratch, &["read", "towns.csv", "--select", "name", "--where", "people < 0"]).succeeds();
    assert_eq!(none.stdout, "name:u geometry:z \n");
}

#[test]
fn a_long_stream_is_whole_and_can_be_left_early() {
    let scratch = Scratch::new();
    let rows: String = (0..400_000).map(|row| format!("town {row}\n")).collect();
    scratch.write("many.csv", format!("name\n{rows}"));
    assert!(client(&scratch, &["read", "many.csv"]).succeeds().stdout == format!("name:u \n{rows}"));
    assert_eq!(client(&scratch, &["peek", "many.csv"]).succeeds().stdout, "name:u \n");
}

#[test]
fn a_later_fault_is_an_error_of_the_stream() {
    let scratch = with_towns();
    scratch.write("both/a.csv", TOWNS);
    scratch.write("both/b.csv", TOWNS);
    client(&scratch, &["read", "both"]).fails().says("stream:").says("--layer");
}

#[test]
fn failures_have_a_status_and_a_message() {
    let scratch = with_towns();
    client(&scratch, &["convert", "absent.csv", "out.gpkg"]).fails().says("absent.csv: there is no such file");
    client(&scratch, &["read", "towns.csv", "--wher", "1"]).exits(2).says("--wher");
    client(&scratch, &["cancel", "towns.csv", "out.gpkg"]).fails().says("cancelled");
    assert!(!scratch.exists("out.gpkg"));
    client(&scratch, &["twice", "towns.csv", "out.gpkg"]).exits(2).says("runs once");
}

#[test]
fn the_report_of_a_failure_has_its_kind_and_position() {
    let scratch = Scratch::new();
    scratch.write("towns.csv", "name,people\nBern,1\n\"Zug,2\n");
    let error = &client(&scratch, &["convert", "towns.csv", "out.gpkg"]).fails().json()["error"];
    assert_eq!([&error["kind"], &error["file"], &error["line"]], [&json!("data"), &json!("towns.csv"), &json!(3)]);
}

#[test]
fn it_writes_an_arrow_stream_in_each_mode() {
    let scratch = Scratch::new();
    let write = |more: &[&str]| client(&scratch, &[&["write", "out.gpkg", "--geometry", "place"], more].concat());
    assert_eq!(write(&["--from-crs", "EPSG:4326"]).succeeds().json()["written"], 4);
    assert_eq!(scratch.gdal_read("out.gpkg")[0].wkts(), ["POINT (7 46)", "POINT (8 47)"].repeat(2));
    write(&[]).fails().says("exists already");
    write(&["--from-crs", "EPSG:4326", "--mode", "append"]).succeeds();
    assert_eq!(scratch.gdal_read("out.gpkg")[0].rows.len(), 8);
    write(&["--layer", "out", "--mode", "replace"]).succeeds();
    assert_eq!(scratch.gdal_read("out.gpkg")[0].rows.len(), 4);
}

#[test]
fn a_write_that_fails_releases_its_stream_and_leaves_nothing() {
    let scratch = Scratch::new();
    client(&scratch, &["break", "out.gpkg"]).fails().says("<stream>: the line went dead");
    client(&scratch, &["write", "out.gpkg", "--geometry", "name"]).fails().says("row 1");
    client(&scratch, &["write", "out.gpkg", "--wher", "1"]).exits(2).says("--wher");
    client(&scratch, &["write", "folder/", "--to", "csv"]).exits(2).says("--layer");
    assert_eq!(client(&scratch, &["interrupt", "out.csv"]).fails().json()["error"]["kind"], "cancelled");
    assert_eq!(scratch.files(), ["client"]);
}
