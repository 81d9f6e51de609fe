//! Transformers that take facts from a geometry.

use geoferry_testkit::{Scratch, Trial};

use crate::{SQUARE, after, rows, shapes};

const HOOK: &str = "POLYGON ((0 0,6 0,6 2,2 2,2 6,0 6,0 0))";

#[test]
fn a_vertex_is_counted_through_all_parts() {
    let given = ["MULTILINESTRING Z ((0 0 1,1 1 2),(2 2 3,3 4 5))", "LINESTRING (7 8,9 9)"];
    assert_eq!(after("CoordinateExtractor", "index = -2", &given, "Output", "_x _y _z"), ["2 2 3", "7 8"]);
    assert_eq!(after("CoordinateExtractor", "default_z = -9", &given, "Output", "_z"), ["1", "-9"]);
    assert_eq!(after("CoordinateExtractor", "index = -1\nz = 'id'", &given, "Output", "id"), ["5", "2"]);
    let trial = Trial::of("CoordinateExtractor", "index = 2").input("Input", &shapes(&[given[0], given[1], ""]));
    assert_eq!(
        rows(&trial.outputs(["Output", "<Rejected>"])[1], "id fme_rejection_code"),
        ["2 INVALID_PARAMETER_INDEX", "3 INVALID_GEOMETRY_TYPE"]
    );

    let trial =
        Trial::of("CoordinateExtractor", "list = 'all'").input("Input", &shapes(&given[1..])).written_as("geojson");
    let written: serde_json::Value = serde_json::from_str(&trial.outputs(["Output"])[0]).unwrap();
    let all = &written["features"][0]["properties"]["all"];
    assert_eq!([&all[0]["y"], &all[1]["x"], &all[1]["z"]].map(|own| own.as_f64()), [8.0, 9.0, 0.0].map(Some));
}

#[test]
fn bounds_follow_arcs_and_are_zero_where_there_are_none() {
    let given = ["LINESTRING Z (1 10 100,2 -20 150)", "CIRCULARSTRING (-5 0,3 4,5 0)", ""];
    let bounds = after("BoundsExtractor", "", &given, "Output", "_xmin _xmax _ymin _ymax _zmin _zmax");
    assert_eq!(bounds, ["1 2 -20 10 100 150", "-5 5 0 5 0 0", "0 0 0 0 0 0"]);
}

#[test]
fn centers_differ_by_mode() {
    let given = [HOOK, "LINESTRING Z (0 0 0,3 0 0,4 0 8)", ""];
    assert_eq!(after("CenterPointReplacer", "", &given, "Point", "WKT"), ["POINT (3 3)", "POINT Z (2 0 4)"]);
    assert_eq!(
        after("CenterPointReplacer", "mode = 'gravity'", &given, "Point", "WKT"),
        ["POINT (2.2 2.2)", "POINT Z (2 0 1)"]
    );
    assert_eq!(after("CenterPointReplacer", "mode = 'inside'", &given, "Untouched", "id"), ["2", "3"]);
    let slope = "POLYGON Z ((0 0 0,6 0 6,0 6 0,0 0 0))";
    let trial = Trial::of("CenterPointExtractor", "mode = 'gravity'").input("Input", &shapes(&[SQUARE, slope, ""]));
    let [centers, rejected] = trial.outputs(["Output", "<Rejected>"]);
    assert_eq!(
        [rows(&centers, "_inside_x _inside_y _inside_z"), rows(&rejected, "id")].concat(),
        ["2 2 0", "2 2 2", "3"]
    );
}

#[test]
fn every_encoding_comes_back() {
    let given =
        ["MULTIPOLYGON Z (((0 0 1,1 0 2,0.1 1 3,0 0 1)))", "GEOMETRYCOLLECTION (POINT (1 2),LINESTRING (0 0,1 1))", ""];
    for encoding in ["wkt", "wkb", "hex_wkb", "geojson"] {
        let scratch = Scratch::new();
        scratch.write("in.csv", shapes(&given));
        let workspace = format!(
            "[readers.r]\ndataset = 'in.csv'\n\
             [transformers.a]\ntype = 'GeometryExtractor'\ninput = 'r'\nencoding = '{encoding}'\n\
             remove_geometry = true\n\
             [transformers.b]\ntype = 'GeometryReplacer'\ninput = 'a'\nencoding = '{encoding}'\n\
             source = '@Value(_geometry)'\nremove_source = true\n\
             [writers.w]\ndataset = 'out.csv'\ninput = 'b'\n"
        );
        scratch.run_workspace(&workspace, &[]).succeeds();
        assert_eq!(rows(&scratch.read("out.csv"), "WKT"), given, "{encoding}");
        assert!(!scratch.read("out.csv").contains("_geometry"));
    }
}

#[test]
fn the_absence_of_a_geometry_is_an_empty_value_unless_it_is_marked() {
    assert_eq!(after("GeometryExtractor", "", &[""], "Output", "_geometry"), [""]);
    assert_eq!(after("GeometryExtractor", "mark_absence = true", &[""], "Output", "_geometry"), ["POINT EMPTY"]);
    assert_eq!(after("GeometryReplacer", "source = ''", &[SQUARE], "Output", "WKT"), [SQUARE]);
    assert_eq!(after("GeometryReplacer", "source = 'POINT EMPTY'", &[SQUARE], "Output", "WKT"), [""]);
}

#[test]
fn encodings_are_the_standard_ones() {
    let encoded =
        |settings: &str| after("GeometryExtractor", settings, &["POINT (1 2.26)"], "Output", "_geometry").remove(0);
    assert_eq!(encoded("encoding = 'geojson'\ndecimals = 1"), r#"{"type":"Point","coordinates":[1,2.3]}"#);
    assert_eq!(encoded("encoding = 'hex_wkb'"), "0101000000000000000000F03F14AE47E17A140240");
    let feature = r#"{""type"":""Feature"",""geometry"":{""type"":""LineString"",""coordinates"":[[0,0],[1,1,5]]}}"#;
    let csv = format!("id,text\n1,\"{feature}\"\n2,{{\n3,\n");
    let trial = Trial::of("GeometryReplacer", "source = '@Value(text)'\nencoding = 'geojson'").input("Input", &csv);
    trial.run(&["Output", "<Rejected>"]).succeeds().says("keep what they had");
    let [lines, rejected] = ["Output", "<Rejected>"].map(|port| trial.written(port));
    assert_eq!([rows(&lines, "WKT"), rows(&rejected, "id")].concat(), ["LINESTRING Z (0 0 0,1 1 5)", "", "2"]);
    let trial =
        Trial::of("GeometryReplacer", "source = '@Value(text)'").input("Input", "text\nPOINT (1 2)\nPOINT (1 x)\n");
    trial.run(&["Output"]).fails().says("row 2").says("character 10");
}

#[test]
fn a_mixed_collection_is_parted_if_asked() {
    let given = [
        "GEOMETRYCOLLECTION (POINT (1 1),CIRCULARSTRING (0 0,1 1,2 0),POINT (2 2))",
        "GEOMETRYCOLLECTION (POINT (3 3))",
    ];
    assert_eq!(after("GeometryFilter", "", &given, "Point", "id"), ["2"]);
    let trial =
        Trial::of("GeometryFilter", "types = ['Point', 'Curve']\nhomogenize = true").input("Input", &shapes(&given));
    let [points, curves] = trial.outputs(["Point", "Curve"]);
    assert_eq!(
        [rows(&points, "WKT"), rows(&curves, "id")].concat(),
        ["MULTIPOINT ((1 1),(2 2))", "MULTIPOINT ((3 3))", "1"]
    );
}

#[test]
fn the_narrowest_kind_wins() {
    let given = [SQUARE, "POLYGON ((0 0,9 0,0 9,0 0),(1 1,1 2,2 1,1 1))", "MULTIPOLYGON (((0 0,1 0,0 1,0 0)))"];
    let trial =
        Trial::of("GeometryFilter", "types = ['Area', 'Donut']\ndetailed = true").input("Input", &shapes(&given));
    assert_eq!(trial.outputs(["Area", "Donut", "<Unfiltered>"]).map(|csv| rows(&csv, "id").concat()), ["1", "2", "3"]);
    Trial::of("GeometryFilter", "types = 'Donut'")
        .input("Input", &shapes(&given))
        .run(&["Donut"])
        .fails()
        .says("detailed");
}

#[test]
fn a_failed_geometry_has_its_reason() {
    let given = ["POLYGON ((0 0,2 2,2 0,0 2,0 0))", "LINESTRING (0 0,2 2,2 0,0 2)", SQUARE, ""];
    let failed = after(
        "GeometryValidator",
        "checks = ['valid', 'simple']\nreason_attribute = 'why'",
        &given,
        "Failed",
        "id why",
    );
    assert_eq!(failed, ["1 a ring crosses or touches itself", "2 it meets itself"]);
}
