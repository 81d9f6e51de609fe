//! Transformers that make or change the geometry of each feature.

use geoferry_testkit::Trial;

use crate::{SQUARE, after, rows, shapes};

#[test]
fn geometries_are_moved_turned_and_scaled() {
    let moved = after(
        "Offsetter",
        "x = '@Value(id)'\nz = 5",
        &["POINT ZM (1 2 3 4)", "LINESTRING (0 0,1 1)", ""],
        "Offset",
        "WKT",
    );
    assert_eq!(moved, ["POINT ZM (2 2 8 4)", "LINESTRING (2 0,3 1)", ""]);
    assert_eq!(after("Rotator", "angle = 90\nx = 1", &["POINT (3 0)"], "Rotated", "WKT"), ["POINT (1 2)"]);
    assert_eq!(after("Scaler", "x = 2\ny = 3", &["POINT (1 1)"], "Scaled", "WKT"), ["POINT (2 3)"]);
    let shrunk = after("Scaler", "x = 0.5\ny = 0.5\nabout_center = true", &[SQUARE], "Scaled", "WKT");
    assert_eq!(shrunk, ["POLYGON ((1 1,3 1,3 3,1 3,1 1))"]);
    assert_eq!(after("CoordinateSwapper", "", &["POINT M (1 2 3)"], "Output", "WKT"), ["POINT M (2 1 3)"]);
}

#[test]
fn a_feature_without_its_number_is_rejected_as_it_came() {
    let trial = Trial::of("Offsetter", "x = '@Value(by)'").input("Input", "by,WKT\n1,POINT (0 0)\nfar,POINT (5 5)\n");
    let [moved, rejected] = trial.outputs(["Offset", "<Rejected>"]);
    assert_eq!(rows(&moved, "WKT"), ["POINT (1 0)"]);
    assert_eq!(rows(&rejected, "WKT fme_rejection_code"), ["POINT (5 5) INVALID_PARAMETER"]);
    Trial::of("Offsetter", "x = 'by'").input("Input", &shapes(&[])).run(&["Offset"]).fails().says("@Value(by)");
}

#[test]
fn heights_and_measures_are_set_and_taken() {
    let given = ["POINT M (1 2 9)", "LINESTRING Z (0 0 1,1 1 2)"];
    assert_eq!(
        after("3DForcer", "z = 7", &given, "Output", "WKT"),
        ["POINT ZM (1 2 7 9)", "LINESTRING Z (0 0 7,1 1 7)"]
    );
    assert_eq!(after("3DForcer", "z = 7\nkeep_heights = true", &given, "Output", "WKT")[1], given[1]);
    assert_eq!(after("2DForcer", "", &["POINT ZM (1 2 3 4)"], "2D", "WKT"), ["POINT M (1 2 4)"]);
    assert_eq!(after("MeasureRemover", "", &["POINT ZM (1 2 3 4)"], "Output", "WKT"), ["POINT Z (1 2 3)"]);
}

#[test]
fn rounding_and_generalizing_thin_lines_but_collapse_none() {
    let given = ["LINESTRING (0.04 14,0.01 11,1.25 -15)", "POLYGON ((0 0,0.01 0,0.01 1,0 1,0 0))"];
    let rounded = after("CoordinateRounder", "x = 1\ny = -1", &given, "Rounded", "WKT");
    assert_eq!(rounded, ["LINESTRING (0 10,1.3 -20)", "POLYGON ((0 0,0 0,0 0,0 0,0 0))"]);
    let given = ["LINESTRING Z (0 0 1,5 0.5 2,10 0 3,10 20 4)", "POLYGON ((0 0,0.5 0,0.5 0.5,0 0.5,0 0))"];
    assert_eq!(
        after("Generalizer", "tolerance = 1", &given, "Output", "WKT"),
        ["LINESTRING Z (0 0 1,10 0 3,10 20 4)", given[1]]
    );
}

#[test]
fn lines_are_closed() {
    let given = [
        "LINESTRING (0 0,4 0,4 4,0 4)",
        "LINESTRING Z (0 0 1,1 0 2,1 1 3,0 0 4)",
        "LINESTRING (0 0,1 1)",
        "POINT (1 1)",
    ];
    let closed = [SQUARE, "POLYGON Z ((0 0 1,1 0 2,1 1 3,0 0 1))", given[2], given[3]];
    assert_eq!(after("LineCloser", "", &given, "Area", "WKT"), closed);
}

#[test]
fn boxes_without_area_are_lines_and_points() {
    let given = ["LINESTRING Z (1 1 5,3 2 5)", "MULTIPOINT (1 1,1 4)", "POINT (2 2)"];
    let boxes = ["POLYGON ((1 1,1 2,3 2,3 1,1 1))", "LINESTRING (1 1,1 4)", "POINT (2 2)"];
    assert_eq!(after("BoundingBoxReplacer", "", &given, "Box", "WKT"), boxes);
    assert_eq!(
        after("2DBoxReplacer", "min_x = '@Value(id)'\nmin_y = 1\nmax_x = 3\nmax_y = 2", &[""], "Box", "WKT"),
        boxes[..1]
    );
}

#[test]
fn aggregates_are_taken_apart_by_one_level_or_by_all() {
    let given = ["GEOMETRYCOLLECTION (MULTIPOINT (1 1,2 2),CIRCULARSTRING (0 0,1 1,2 0))", SQUARE, ""];
    let parts = after("Deaggregator", "part_attribute = 'n'", &given, "Deaggregated", "id n WKT");
    assert_eq!(
        parts,
        ["1 0 MULTIPOINT ((1 1),(2 2))", "1 1 CIRCULARSTRING (0 0,1 1,2 0)", &format!("2 0 {SQUARE}"), "3 0"]
    );
    assert_eq!(
        after("Deaggregator", "recursive = true", &given, "Deaggregated", "WKT")[..2],
        ["POINT (1 1)", "POINT (2 2)"]
    );
}

#[test]
fn an_added_vertex_and_its_line_agree_on_heights() {
    let add = |more: &str, old: &str| {
        after("VertexCreator", &format!("x = 5\ny = 5\nmode = 'add'\n{more}"), &[old], "Output", "WKT").remove(0)
    };
    assert_eq!(add("", "POINT Z (0 0 3)"), "LINESTRING Z (0 0 3,5 5 0)");
    assert_eq!(add("missing_heights = 'neighbor'", "POINT Z (0 0 3)"), "LINESTRING Z (0 0 3,5 5 3)");
    assert_eq!(add("missing_heights = 'neighbor'\nz = 2", "POINT (0 0)"), "LINESTRING Z (0 0 2,5 5 2)");
    assert_eq!(add("missing_heights = 'drop'\nz = 2", "POINT (0 0)"), "LINESTRING (0 0,5 5)");
    assert_eq!(add("missing_heights = 'vertex'", "POINT Z (0 0 3)"), "LINESTRING (0 0,5 5)");
    assert_eq!(add("ignore_duplicates = true", "POINT (5 5)"), "POINT (5 5)");
    assert_eq!(add("", "LINESTRING (5 5,6 5,6 6)"), "POLYGON ((5 5,6 5,6 6,5 5))");
    assert_eq!(add("keep_lines = true", "LINESTRING (5 5,6 5,6 6)"), "LINESTRING (5 5,6 5,6 6,5 5)");
}

#[test]
fn a_vertex_without_its_height_is_flat() {
    let settings = "x = '@Value(a)'\ny = 1\nz = '@Value(h)'\nremove_attributes = true";
    let [points, rejected] = Trial::of("VertexCreator", settings)
        .input("Input", "id,a,h\n1,1,2\n2,1,\n3,1,high\n")
        .outputs(["Output", "<Rejected>"]);
    assert_eq!(rows(&points, "WKT"), ["POINT Z (1 1 2)", "POINT (1 1)"]);
    assert_eq!(points.lines().next().unwrap().split(',').count(), 2);
    assert_eq!(rows(&rejected, "h"), ["high"]);
}

#[test]
fn a_distance_with_a_unit_is_measured_on_the_ground() {
    let reach = |crs: &str, point: &str| {
        let trial = Trial::of("Bufferer", "distance = 1\nunit = 'kilometers'\nsegments = 1");
        let [csv] =
            trial.input_file("Input", "in.csv", shapes(&[point]), &format!("crs = '{crs}'")).outputs(["Buffered"]);
        let wkt = rows(&csv, "WKT").remove(0);
        let numbers = Vec::from_iter(wkt.split(['(', ')', ',', ' ']).flat_map(str::parse::<f64>));
        [0, 1].map(|axis| numbers.iter().skip(axis).step_by(2).copied().fold(f64::MIN, f64::max))
    };
    // At the equator a degree is 111,319.49 m to the east and 110,574.28 m to the north.
    let [east, north] = reach("LL84", "POINT (0 0)");
    assert!((east - 1e3 / 111_319.49).abs() < 1e-8 && (north - 1e3 / 110_574.28).abs() < 1e-8, "{east} {north}");
    // On its central meridian UTM's scale is 0.9996.
    let [east, _] = reach("UTM83-10", "POINT (500000 5450000)");
    assert!((east - 500_999.6).abs() < 1e-3, "{east}");
    let [east, _] = reach("TX83-CF", "POINT (2296583 10000000)");
    assert!((east - 2_296_583.0 - 3280.83).abs() < 0.5, "{east}");
    let trial = Trial::of("Bufferer", "distance = 1\nunit = 'feet'").input("Input", &shapes(&[SQUARE]));
    trial.run(&["Buffered"]).fails().says("needs a known CRS");
}

#[test]
fn a_crs_outlives_the_geometry_and_comes_before_it() {
    let scratch = geoferry_testkit::Scratch::new();
    scratch.write("in.csv", "id,code,WKT\n1,LL84,POINT (7 7)\n2,3857,POINT (7 7)\n3,LL84,POINT (7 7)\n");
    let workspace = "[readers.r]\ndataset = 'in.csv'\n\
        [transformers.a]\ntype = 'CoordinateSystemSetter'\ninput = 'r'\ncrs = '@Value(code)'\n\
        [transformers.b]\ntype = 'GeometryRemover'\ninput = 'a'\nkeep_crs = true\n\
        [transformers.c]\ntype = 'VertexCreator'\ninput = 'b'\nx = 180\ny = 0\n\
        [transformers.d]\ntype = 'Reprojector'\ninput = 'c'\nto = 'EPSG:3857'\nassume = 'EPSG:27700'\n\
        [transformers.e]\ntype = 'CoordinateRounder'\ninput = 'd'\nx = 0\ny = 0\n\
        [writers.w]\ndataset = 'out.csv'\ninput = 'e'\n";
    scratch.run_workspace(workspace, &[]).succeeds();
    assert_eq!(
        rows(&scratch.read("out.csv"), "id WKT"),
        ["1 POINT (20037508 0)", "2 POINT (180 0)", "3 POINT (20037508 0)"]
    );

    let trial = Trial::of("CoordinateSystemSetter", "crs = '@Value(code)'").input("Input", "code\nLL84\nnowhere\n");
    trial.run(&["Output"]).fails().says("row 2").says("nowhere");
    let trial =
        Trial::of("CoordinateSystemRemover", "").input_file("Input", "in.csv", shapes(&[SQUARE]), "crs = 'EPSG:3857'");
    let trial = trial.written_as("shp");
    trial.run(&["Output"]).succeeds();
    assert!(trial.scratch.exists("Output.shp") && !trial.scratch.exists("Output.prj"));
}
