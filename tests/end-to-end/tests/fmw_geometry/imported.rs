//! The transformers with FME's parameters.

use geoferry_testkit::{Fmw, FmwTrial, Scratch};

use crate::{SQUARE, rows, shapes};

type Parameters<'a> = &'a [(&'a str, &'a str)];

const WKT: &str = "OGC Well Known Text";
const ZONE: &str = "zone,id,WKT\nold,9,\"POLYGON ((0 0,4 0,4 4,0 4,0 0))\"\n";

/// What leaves by `port`. FME's CSV has no geometry, so that goes in and out as text, in the column `text`.
#[track_caller]
fn through(
    (kind, version, parameters): (&str, u32, Parameters<'_>),
    inputs: Parameters<'_>,
    port: &str,
    columns: &str,
) -> Vec<String> {
    let (scratch, mut workspace) = (Scratch::new(), Fmw::new().transformer("subject", kind, version, parameters));
    for (index, (input, csv)) in inputs.iter().enumerate() {
        let [reader, replacer, file] = [format!("in{index}"), format!("shape{index}"), format!("in{index}.csv")];
        scratch.write(&file, csv.replacen("WKT", "text", 1));
        let source =
            [("KIND_LONG", WKT), ("SOURCE", "<at>Value<openparen>text<closeparen>"), ("REMOVE_ATTRIBUTE", "Yes")];
        workspace = workspace.csv_reader(&reader, &file).transformer(&replacer, "GeometryReplacer", 10, &source);
        workspace = workspace.link(&reader, &replacer).link(&format!("{replacer}.OUTPUT"), &format!("subject.{input}"));
    }
    let workspace = workspace
        .transformer(
            "text",
            "GeometryExtractor",
            17,
            &[("KIND_LONG", WKT), ("KIND", "wkt"), ("ATTR", "text"), ("OGCVERSION", "1.2")],
        )
        .csv_writer("result", "out")
        .link(&format!("subject.{port}"), "text")
        .link("text.OUTPUT", "result");
    scratch.run_fmw(&workspace, &[]).succeeds();
    rows(&scratch.read("out/result.csv"), columns)
}

#[track_caller]
fn one(kind: &str, version: u32, parameters: Parameters<'_>, wkts: &[&str], port: &str, columns: &str) -> String {
    through((kind, version, parameters), &[("", &shapes(wkts))], port, columns).join("; ")
}

#[test]
fn numeric_fields_do_arithmetic() {
    let offsets = [
        ("MODE_LOOKUP", "CARTESIAN"),
        ("MODE", "Cartesian Coordinate"),
        ("XOFF", "@Value(id)/2"),
        ("YOFF", "2*3"),
        ("ZOFF", "0"),
    ];
    assert_eq!(one("Offsetter", 1, &offsets, &["POINT (0 0)"], "OFFSET", "text"), "POINT (0.5 6)");
    assert_eq!(
        one("3DForcer", 2, &[("ZVALATTR", "@Value(id)"), ("KEEPZVAL", "No")], &["POINT (0 0)"], "OUTPUT", "text"),
        "POINT Z (0 0 1)"
    );
    assert_eq!(one("Rotator", 0, &[("ANGLE", "180")], &["POINT (1 2)"], "ROTATED", "text"), "POINT (-1 -2)");
}

#[test]
fn versions_of_the_vertex_creator_treat_heights_differently() {
    let old = [("MODE_NAME", "Add Point"), ("XVAL", "1"), ("YVAL", "1")];
    assert_eq!(one("VertexCreator", 1, &old, &["POINT Z (0 0 5)"], "OUTPUT", "text"), "LINESTRING (0 0,1 1)");
    let new =
        [&old[..], &[("MISSING_VAL_MODE", "Compute"), ("IGNORE_DUPLICATES", "No"), ("CLOSE_LINES", "Yes")]].concat();
    assert_eq!(one("VertexCreator", 5, &new, &["POINT Z (0 0 5)"], "OUTPUT", "text"), "LINESTRING Z (0 0 5,1 1 5)");
    let adder = [("XVALATTR", "1"), ("YVALATTR", "1")];
    assert_eq!(
        one("2DPointAdder", 2, &adder, &[SQUARE, "POINT (0 0)"], "OUTPUT", "text"),
        format!("{SQUARE}; LINESTRING (0 0,1 1)")
    );
}

#[test]
fn the_reprojectors_source_is_only_for_features_without_a_crs() {
    let [to, from] = [("DEST", "SPHERICAL_MERCATOR"), ("SOURCE", "LL84")];
    assert!(
        one("Reprojector", 5, &[to, from], &["POINT (180 0)"], "REPROJECTED", "text").starts_with("POINT (20037508.34")
    );
    assert_eq!(
        one("Reprojector", 4, &[to, ("SOURCE", "Read from feature")], &["POINT (180 0)"], "REPROJECTED", "text"),
        "POINT (180 0)"
    );

    let scratch = Scratch::new();
    scratch.write("in.csv", "id\n1\n");
    let workspace = Fmw::new()
        .csv_reader("in", "in.csv")
        .transformer("set", "CoordinateSystemSetter", 0, &[("COORDSYS", "EPSG:3857")])
        .transformer("point", "VertexCreator", 6, &[("MODE", "REPLACE"), ("XVAL", "180"), ("YVAL", "0")])
        .transformer("move", "Reprojector", 6, &[to, from])
        .transformer("x", "CoordinateExtractor", 4, &[("MODE", "Specify Coordinate"), ("IND", "0"), ("X_ATTR", "east")])
        .csv_writer("result", "out");
    let links = [
        ("in", "set"),
        ("set.OUTPUT", "point"),
        ("point.OUTPUT", "move"),
        ("move.REPROJECTED", "x"),
        ("x.OUTPUT", "result"),
    ];
    scratch.run_fmw(&links.iter().fold(workspace, |workspace, (from, to)| workspace.link(from, to)), &[]).succeeds();
    assert_eq!(rows(&scratch.read("out/result.csv"), "east"), ["180"]);
}

#[test]
fn ports_of_the_geometry_filter_come_from_the_file() {
    let given = ["CIRCULARSTRING (0 0,1 1,2 0)", "MULTILINESTRING ((0 0,1 1))", "POINT EMPTY"];
    assert_eq!(one("GeometryFilter", 7, &[("BREAK_AGG", "No")], &given, "LINE", "id"), "2");
    assert_eq!(one("GeometryFilter", 8, &[("FILTER_MODE", "SIMPLE")], &given, "Curve", "id"), "1; 2");
    assert_eq!(one("GeometryFilter", 8, &[("FILTER_MODE", "COMPLETE")], &given, "Curve", "id"), "1");
    assert_eq!(one("GeometryFilter", 8, &[("FILTER_MODE", "SIMPLE")], &given, "Null", "id"), "3");
}

#[test]
fn a_word_for_one_side_means_what_it_does_in_that_dialog() {
    let points = shapes(&["POINT (1 1)"]);
    let filter = [
        ("PREDICATES", "WITHIN CONTAINS"),
        ("PREDATTR", "how"),
        ("ATTR_ACCUM_MODE", "Merge Filter"),
        ("ATTR_CONFLICT_RES", "Use Candidate"),
    ];
    let passed =
        through(("SpatialFilter", 12, &filter), &[("Filter", ZONE), ("Candidate", &points)], "PASSED", "id zone how");
    assert_eq!(passed, ["1 old CONTAINS"]);
    let finder = [
        ("K", "1"),
        ("TREAT_POLYGON_AS", "Lines"),
        ("ATTR_ACCUM_MODE", "Merge Candidate"),
        ("ATTR_CONFLICT_RES", "Use Candidate"),
    ];
    assert_eq!(
        through(("NeighborFinder", 19, &finder), &[("BASE", &points), ("CANDIDATE", ZONE)], "MATCHED", "id _distance"),
        ["9 1"]
    );
    let overlayer = [
        ("OV_ATTR", "n"),
        ("ATTR_ACCUM_GROUP", "YES"),
        ("ATTR_ACCUM_MODE", "HANDLE_CONFLICT"),
        ("ATTR_CONFLICT_RES", "ORIGINAL_IF_CONFLICT"),
    ];
    assert_eq!(
        through(("PointOnAreaOverlayer", 10, &overlayer), &[("POINT", &points), ("AREA", ZONE)], "POINT", "id zone n"),
        ["1 old 1"]
    );
    let relator =
        [("PREDICATES", "WITHIN"), ("SUCCESS_ATTR", "n"), ("MERGE_ATTR_GROUP", "NO"), ("GENERATE_LIST_GROUP", "NO")];
    assert_eq!(
        through(("SpatialRelator", 11, &relator), &[("Requestor", &points), ("Supplier", ZONE)], "Output", "n"),
        ["1"]
    );
    let (clipper, road) =
        ([("CLIP_TYPE", "Multiple Clippers"), ("CLIPPED_ATTR", "_clipped")], shapes(&["LINESTRING (1 1,5 1)"]));
    let inside =
        through(("Clipper", 13, &clipper), &[("CLIPPER", ZONE), ("CLIPPEE", &road)], "INSIDE", "_clipped text");
    assert_eq!(inside, ["yes LINESTRING (1 1,4 1)"]);
}

#[test]
fn features_are_measured_and_combined() {
    let area = [("AREA_ATTR", "a"), ("AREA_TYPE", "Plane Area"), ("MULT", ".5")];
    assert_eq!(one("AreaCalculator", 3, &area, &[SQUARE], "OUTPUT", "a"), "8");
    assert_eq!(one("CenterPointReplacer", 3, &[("POINTTYPE", "CENTER")], &[SQUARE], "POINT", "text"), "POINT (2 2)");
    assert_eq!(one("BoundsExtractor", 2, &[("XMAX", "east")], &[SQUARE], "OUTPUT", "east"), "4");
    let buffer =
        [("OFFSET", "1"), ("ANGLE", "90"), ("CAP_STYLE", "Square"), ("CORNER_STYLE", "Arc"), ("OFFSET_UNITS", "NONE")];
    assert!(one("Bufferer", 17, &buffer, &["POINT (5 5)"], "BUFFERED", "text").contains("6 6"));
    let (first, points) = ("Use Attributes From One Feature", ["POINT (0 0)", "POINT (1 2)"]);
    assert_eq!(
        one("LineBuilder", 7, &[("ACCUM_INPUT_ATTRS", first)], &points, "LINE", "id text"),
        "1 LINESTRING (0 0,1 2)"
    );
    let boxed = one("BoundingBoxAccumulator", 6, &[("ACCUM_ATTRS_NAME", first)], &points, "BOUNDING_BOX", "text");
    assert_eq!(boxed, "POLYGON ((0 0,0 2,1 2,1 0,0 0))");
    let dissolver = [("ACCUM_INPUT_ATTRS_LOOKUP", "One"), ("DIS_ATTR", "n"), ("CLEANING_TOLERANCE", ".001")];
    assert_eq!(one("Dissolver", 18, &dissolver, &[SQUARE, SQUARE], "AREA", "id n"), "1 2");
    let parts = [("RECURSIVE", "No"), ("PART_NUMBER_FIELD", "n")];
    assert_eq!(
        one("Deaggregator", 12, &parts, &["MULTIPOINT (1 1,2 2)"], "DEAGGREGATED", "n text"),
        "0 POINT (1 1); 1 POINT (2 2)"
    );
}

#[test]
fn what_is_not_reproduced_is_refused() {
    let cases: [(&str, u32, Parameters<'_>, &str); 7] = [
        ("Reprojector", 5, &[("DEST", "_AZMED_")], "_AZMED_"),
        ("Bufferer", 17, &[("OFFSET", "1"), ("ANGLE", "22.5"), ("MODE", "SOLID")], "MODE"),
        ("Bufferer", 17, &[("OFFSET", "1"), ("ANGLE", "22.5"), ("GROUP_BY", "id")], "dissolving"),
        ("GeometryReplacer", 10, &[("SOURCE", "x"), ("KIND_LONG", "GML")], "KIND_LONG"),
        ("GeometryValidator", 8, &[("REPAIR", "Yes")], "repairing"),
        ("Deaggregator", 12, &[("LIST_ATTR", "parts{}")], "LIST_ATTR"),
        ("VertexCreator", 6, &[("MODE", "ADD"), ("MODE_NAME", "Replace with Point")], "two values"),
    ];
    for (kind, version, parameters, reason) in cases {
        FmwTrial::of(kind, version, parameters).input("", "id\n1\n").check().exits(3).says(reason);
    }
}
