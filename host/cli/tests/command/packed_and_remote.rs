//! `.gz` files, and sources on a web server.

use std::fs;
use std::process::Command;

use geoferry_testkit::{Run, Scratch};

use crate::{TOWNS, layer_sizes, sizes, with_samples};

fn gzip(scratch: &Scratch, arguments: &[&str]) -> Run {
    Run::of(Command::new("gzip").current_dir(scratch.path("")).args(arguments)).succeeds()
}

#[test]
fn a_gz_is_read_alone_or_in_a_folder_and_is_written() {
    let scratch = with_samples();
    gzip(&scratch, &["towns.csv"]);
    scratch.geoferry(&["convert", ".", "out.gpkg"]).succeeds();
    assert_eq!(layer_sizes(&scratch, "out.gpkg"), sizes([("roads", 1), ("towns", 3)]));

    scratch.geoferry(&["convert", "towns.csv.gz", "copy.csv.gz", "-w", "GEOMETRY=none"]).succeeds();
    assert_eq!(gzip(&scratch, &["-dc", "copy.csv.gz"]).stdout, TOWNS);
    scratch.geoferry(&["convert", "roads.csv", "copy.csv.gz"]).fails().says("exists already");
    scratch.geoferry(&["convert", "roads.csv", "roads.shp.gz"]).exits(2).says("write a .zip");
}

#[test]
fn every_member_of_a_gz_is_read_and_a_cut_one_is_an_error() {
    let scratch = Scratch::new();
    scratch.write("a", "n\n1\n");
    scratch.write("b", "2\n");
    gzip(&scratch, &["a", "b"]);
    let both = [scratch.read_bytes("a.gz"), scratch.read_bytes("b.gz")].concat();
    scratch.write("both.csv.gz", &both);
    assert_eq!(scratch.geoferry(&["convert", "both.csv.gz", "-", "--to", "csv"]).succeeds().stdout, "n\n1\n2\n");
    scratch.write("cut.csv.gz", &both[..both.len() - 3]);
    scratch.geoferry(&["info", "cut.csv.gz"]).fails().says("cut.csv.gz: it cannot be unpacked");
}

fn fetch(scratch: &Scratch, url: &str) -> Run {
    let mut command = scratch.command();
    Run::of(command.args(["convert", url, "out.gpkg", "--mode", "replace"]))
}

#[test]
fn a_url_is_read_like_a_file_with_its_sidecars() {
    let (server, scratch) = (with_samples(), Scratch::new());
    server.geoferry(&["convert", "towns.csv", "my towns.shp", "--from-crs", "EPSG:4326"]).succeeds();
    server.geoferry(&["convert", "roads.csv", "packed.zip", "--to", "shp"]).succeeds();
    fs::remove_file(server.path("my towns.cpg")).unwrap();
    let address = server.serve();
    for path in ["my%20towns.shp?v=1", "packed.zip", "moved.csv"] {
        fetch(&scratch, &format!("http://{address}/{path}")).succeeds();
    }
    assert_eq!(layer_sizes(&scratch, "out.gpkg"), sizes([("moved", 3), ("my towns", 3), ("roads", 1)]));
    let towns = &scratch.gdal_read("out.gpkg")[0];
    assert_eq!((towns.epsg, towns.column("people")[0].as_i64()), (Some(4326), Some(134_000)));
}

#[test]
fn a_failed_download_names_its_cause_and_not_the_password() {
    let (server, scratch) = (with_samples(), Scratch::new());
    server.write("bad.geojson", "{");
    let address = server.serve();
    let cases = [
        ("absent.csv", "404"),
        ("private.csv", "HTTP status 403"),
        ("cut.csv", "the download broke off"),
        ("bad.geojson?token=hunter2", "line 1"),
        ("page", "--from"),
    ];
    for (path, cause) in cases {
        let run = fetch(&scratch, &format!("http://ann:hunter2@{address}/{path}"));
        assert_ne!(run.says(cause).does_not_say("hunter2").code, 0);
    }
    assert_eq!(scratch.files(), [""; 0]);
}

#[test]
fn formats_through_gdal_get_their_sidecars_too() {
    let (server, scratch) = (Scratch::new(), Scratch::new());
    server.write("t.csv", "zip,x,y\n08001,1,2\n");
    let address = server.serve();
    for name in ["t.gml", "t.mif", "t.tab"] {
        server.geoferry(&["convert", "t.csv", name, "-w", "ROUND_NUMBERS=yes"]).succeeds();
        fetch(&scratch, &format!("http://{address}/{name}")).succeeds();
        assert_eq!(scratch.gdal_read("out.gpkg")[0].column("zip"), ["08001"], "{name}");
    }
}
