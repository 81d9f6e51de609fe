//! Datasets from other programs.

use std::fs;

use geoferry_testkit::{Scratch, dist, json};

use crate::fixtures::{column, convert, features, gml, layer_names, line, point, with_features, with_towns};

#[test]
fn what_ogr2ogr_writes_is_read_with_longitude_first() {
    let scratch = with_towns();
    let drivers = [("OpenFileGDB", "gdb"), ("GML", "gml"), ("LIBKML", "kml"), ("LIBKML", "kmz"), ("SQLite", "sqlite")];
    for (driver, extension) in drivers {
        let name = format!("towns.{extension}");
        scratch.ogr2ogr(&["-f", driver, &name, "data.geojson", "-nln", "towns"]).succeeds();
        let read = features(&scratch, &name);
        assert_eq!(read[1]["geometry"], point(8.5, 47.25), "in {name}");
        let own = &read[1]["properties"];
        assert_eq!(json!([own["town"], own["people"], own["area"]]), json!(["Zürich", 421000, 87.25]), "in {name}");
    }
}

#[test]
fn a_box_finds_what_its_envelope_touches() {
    let corner = line(json!([[0, 0], [10, 0], [10, 10]]));
    let shapes = [corner, line(json!([[20, 20], [21, 21]])), point(2.0, 8.0), point(30.0, 8.0), json!(null)];
    let scratch = with_features(&Vec::from_iter((1..).zip(shapes).map(|(n, shape)| (json!({"n": n}), shape))));
    for target in ["out.sqlite", "out.gml", "out.tab"] {
        convert(&scratch, &format!("data.geojson {target}")).succeeds();
        assert_eq!(column(&scratch, &format!("{target} --bbox 1,7,2,9"), "n"), json!([1, 3]), "in {target}");
    }
    convert(&scratch, "data.geojson out.gdb").succeeds();
    convert(&scratch, "out.gdb found.gpkg --bbox 1,7,2,9").succeeds().says("2 read, 2 written");
}

#[test]
fn a_stream_and_a_feature_loop_give_the_same() {
    let scratch = Scratch::new();
    let rows = "1,1,2020-01-02,a,\"CIRCULARSTRING ZM (0 0 5 1,1 1 5 2,2 0 5 3)\"\n2,,,,\"POINT ZM (1 2 3 4)\"\n3,0,1969-12-31,é,\n";
    scratch.write("in.csv", format!("n,flag,day,label,WKT\n{rows}"));
    scratch.write("in.csvt", "Integer,Integer(Boolean),Date,String,WKT");
    scratch.ogr2ogr(&["in.gpkg", "in.csv", "-oo", "KEEP_GEOM_COLUMNS=NO"]).succeeds();
    let [streamed, looped] = ["yes", "no"].map(|stream| {
        convert(&scratch, &format!("in.gpkg {stream}.gpkg --from GDAL -r ARROW_STREAM={stream}")).succeeds();
        scratch.gdal_read(&format!("{stream}.gpkg")).remove(0)
    });
    assert_eq!(streamed, looped);
    assert_eq!(streamed.wkts(), scratch.gdal_read("in.gpkg")[0].wkts());
}

#[test]
fn missing_null_and_empty_differ_in_gml() {
    let scratch = Scratch::new();
    let members =
        ["<t:a>x</t:a><t:b>y</t:b>", "<t:a>x</t:a><t:b></t:b>", "<t:a>x</t:a><t:b xsi:nil=\"true\"/>", "<t:a>x</t:a>"];
    scratch.write("sites.gml", gml("", "", &members));
    let found = Vec::from_iter(features(&scratch, "sites.gml").iter().map(|row| row["properties"].get("b").cloned()));
    assert_eq!(found, [Some(json!("y")), Some(json!("")), Some(json!(null)), None]);
}

#[test]
fn text_of_no_declared_encoding_needs_the_setting() {
    let scratch = Scratch::new();
    scratch.write(
        "old.mif",
        "Version 300\nCharset \"Neutral\"\nDelimiter \",\"\nColumns 1\n town Char(9)\nData\n\nPoint 1 2\n",
    );
    scratch.write("old.mid", b"\"Z\xFCrich\"\n");
    convert(&scratch, "old.mif out.csv").fails().says("row 1, column \"town\"").says("-r ENCODING=");
    convert(&scratch, "old.mif out.csv -r ENCODING=1252").succeeds();
    assert!(scratch.read("out.csv").contains("Zürich"));
}

#[test]
fn damage_is_an_error_that_names_the_file() {
    let scratch = with_towns();
    for (name, part) in [
        ("a.gml", "a.gml"),
        ("b.kml", "b.kml"),
        ("c.tab", "c.map"),
        ("d.dxf", "d.dxf"),
        ("e.gdb", "e.gdb/a00000009.gdbtable"),
    ] {
        convert(&scratch, &format!("data.geojson {name}")).succeeds();
        let bytes = scratch.read_bytes(part);
        scratch.write(part, &bytes[..if name == "d.dxf" { bytes.len() / 3 } else { bytes.len() * 2 / 3 }]);
        convert(&scratch, &format!("{name} out.gpkg")).fails().says(name).says("GDAL");
        assert!(!scratch.exists("out.gpkg"));
    }
}

#[test]
fn warnings_name_the_file() {
    let scratch = with_towns();
    convert(&scratch, "data.geojson out.gml").succeeds();
    convert(&scratch, "out.gml out.csv -r OPEN_OPTIONS=COLOUR=red")
        .succeeds()
        .says("out.gml: GDAL warns")
        .says("COLOUR");
    convert(&scratch, "out.gml other.csv -r OPEN_OPTIONS=red").says("KEY=VALUE");
    assert!(!scratch.exists("other.csv"));
}

#[test]
fn a_geodatabase_is_found_in_a_folder_and_under_another_name() {
    let scratch = with_towns();
    convert(&scratch, "data.geojson towns.gdb").succeeds();
    fs::rename(scratch.path("towns.gdb"), scratch.path("renamed")).unwrap();
    assert_eq!(column(&scratch, "renamed --from FILEGDB", "town"), json!(["Bern", "Zürich"]));
    fs::create_dir(scratch.path("delivery")).unwrap();
    fs::rename(scratch.path("renamed"), scratch.path("delivery/towns.gdb")).unwrap();
    assert_eq!(column(&scratch, "delivery", "town"), json!(["Bern", "Zürich"]));
}

#[test]
fn the_formats_that_are_only_read() {
    let scratch = with_towns();
    let nodes = "<node id='1' lat='46.5' lon='7.5'><tag k='name' v='Well'/></node><node id='2' lat='47' lon='8'/>";
    let way = "<way id='3'><nd ref='1'/><nd ref='2'/><tag k='highway' v='path'/></way>";
    scratch.write("map.osm", format!("<?xml version='1.0'?>\n<osm version='0.6'>{nodes}{way}</osm>"));
    convert(&scratch, "map.osm map.gpkg").succeeds().says("2 read");
    assert_eq!(column(&scratch, "map.osm --layer lines", "highway"), json!(["path"]));

    let objects = json!({"paths": {"type": "GeometryCollection", "geometries": [{"type": "LineString", "arcs": [0]}]}});
    scratch.write("map.topojson", format!("{{\"type\":\"Topology\",\"objects\":{objects},\"arcs\":[[[1,2],[3,4]]]}}"));
    assert_eq!(layer_names(&scratch, "map.topojson"), ["paths"]);

    scratch
        .ogr2ogr(&[
            "-f",
            "DGN",
            "plan.dgn",
            "data.geojson",
            "-sql",
            "SELECT FID AS Level FROM \"data\"",
            "-skipfailures",
        ])
        .succeeds();
    convert(&scratch, "plan.dgn plan.gpkg").succeeds().says("2 read");

    for (format, sample) in [("OSM", "map.osm"), ("TOPOJSON", "map.topojson"), ("IGDS", "plan.dgn")] {
        let formats = dist().join("formats");
        let run = scratch.geoferry(&[
            "plugin",
            "check",
            formats.to_str().unwrap(),
            "--format",
            format,
            "--sample",
            sample,
            "--timeout",
            "200",
        ]);
        run.succeeds().does_not_say("nothing to read");
    }
}

#[test]
fn a_sidecar_that_is_absent_is_named() {
    let scratch = with_towns();
    for (file, sidecar) in [("t.mif", "t.mid"), ("t.tab", "t.map"), ("t.gml", "t.xsd")] {
        convert(&scratch, &format!("data.geojson {file}")).succeeds();
        convert(&scratch, &format!("{file} - --to geojson")).succeeds().does_not_say("beside");
        fs::remove_file(scratch.path(sidecar)).unwrap();
    }
    convert(&scratch, "t.mif - --to geojson").fails().says(".mid");
    convert(&scratch, "t.tab - --to geojson").fails().says(".map");
    convert(&scratch, "t.gml - --to geojson").succeeds().says("guesses types");
}

#[test]
fn a_geodatabase_without_a_file_of_a_table_is_refused() {
    for file in ["a0000000a.gdbtable", "a0000000a.gdbtablx"] {
        let scratch = with_towns();
        scratch.write("later.csv", "n\n1\n");
        convert(&scratch, "data.geojson later.csv out.gdb").succeeds();
        fs::remove_file(scratch.path("out.gdb").join(file)).unwrap();
        convert(&scratch, "out.gdb out.gpkg").fails().says("layer \"later\"").says(file);
        convert(&scratch, "out.gdb out.gpkg --layer data").succeeds().says("2 written");
    }
}

#[test]
fn styles_and_the_words_of_text_objects_are_not_dropped_quietly() {
    let scratch = with_towns();
    for plain in ["plain.tab", "plain.mif", "plain.kml", "plain.dxf"] {
        convert(&scratch, &format!("data.geojson {plain}")).succeeds().does_not_say("style");
        convert(&scratch, &format!("{plain} - --to csv")).succeeds().does_not_say("style");
    }
    let objects = "Point 1 2\n Symbol (35,255,12)\nLine 0 0 1 1\n Pen (3,2,255)\nPoint 3 4\nText \"Hi\"\n 1 1 2 2\n";
    scratch.write("map.mif", format!("Version 300\nCharset \"Neutral\"\nColumns 1\n n Integer\nData\n\n{objects}"));
    scratch.write("map.mid", "1\n2\n3\n4\n");
    convert(&scratch, "map.mif - --to csv").succeeds().says("was not read (2)").says("without their words (1)");
}
