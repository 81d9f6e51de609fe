//! Transformers that make features of several, or fit them together.

use geoferry_testkit::Trial;

use crate::{after, rows, shapes};

#[test]
fn points_are_joined_in_their_order() {
    let csv = "way,n,WKT\nb,1,POINT (0 0)\nb,2,POINT (1 0)\na,3,POINT (7 7)\n\
        b,4,\"LINESTRING (1 0,1 1)\"\nb,5,POINT (0 0)\nc,6,\n";
    let built = |settings: &str| {
        let trial = Trial::of("LineBuilder", &format!("group_by = 'way'\naccumulation = 'first'\n{settings}"))
            .input("Input", csv);
        trial.outputs(["Point", "Line", "Polygon", "<Rejected>"]).map(|csv| rows(&csv, "n WKT").join("; "))
    };
    assert_eq!(built(""), ["3 POINT (7 7)", "", "1 POLYGON ((0 0,1 0,1 0,1 1,0 0))", "6"]);
    assert_eq!(built("remove_duplicates = true")[2], "1 POLYGON ((0 0,1 0,1 1,0 0))");
    assert_eq!(built("consecutive_groups = true")[1], "1 LINESTRING (0 0,1 0); 4 LINESTRING (1 0,1 1,0 0)");
}

#[test]
fn each_group_has_one_box() {
    let csv = "side,WKT\nw,POINT (0 0)\ne,POINT (9 9)\nw,\"LINESTRING Z (1 1 5,2 3 5)\"\nw,\n";
    let trial = Trial::of("BoundingBoxAccumulator", "group_by = 'side'").input("Input", csv);
    let [boxes, rejected] = trial.outputs(["BoundingBox", "<Rejected>"]);
    assert_eq!(rows(&boxes, "side WKT"), ["e POINT (9 9)", "w POLYGON ((0 0,0 3,2 3,2 0,0 0))"]);
    assert_eq!(rows(&rejected, "side"), ["w"]);
}

#[test]
fn lines_are_combined_up_to_junctions() {
    let given = [
        "LINESTRING (1 0,2 0)",
        "LINESTRING (1 0,0 0)",
        "MULTILINESTRING ((2 0,3 0),(3 0,4 0))",
        "LINESTRING (3 0,3 1)",
    ];
    let combined = |settings: &str| {
        after("LineCombiner", &format!("accumulation = 'first'\n{settings}"), &given, "Line", "id WKT")
    };
    assert_eq!(combined(""), ["1 LINESTRING (0 0,1 0,2 0,3 0)", "3 LINESTRING (3 0,4 0)", "4 LINESTRING (3 0,3 1)"]);
    assert_eq!(combined("keep_direction = true")[..2], ["1 LINESTRING (1 0,2 0,3 0)", "2 LINESTRING (1 0,0 0)"]);
    assert_eq!(combined("combine_on = 'id'").len(), 5);
    assert_eq!(combined("group_by = 'id'")[2], "3 LINESTRING (2 0,3 0,4 0)");
    let ring = ["LINESTRING Z (0 0 1,1 0 1,1 1 1)", "LINESTRING Z (0 0 1,1 1 2)"];
    assert_eq!(after("LineCombiner", "", &ring, "Line", "WKT"), ["LINESTRING Z (0 0 1,1 0 1,1 1 1,0 0 1)"]);
    assert_eq!(
        after("LineCombiner", "match_heights = true", &ring, "Line", "WKT"),
        ["LINESTRING Z (1 1 2,0 0 1,1 0 1,1 1 1)"]
    );
}

#[test]
fn later_ends_go_to_earlier_ones() {
    let given = ["LINESTRING (0 0,10 0)", "LINESTRING (10.8 0,20 0)", "POINT (11.5 0)", "LINESTRING (0.2 0,0 0.2)"];
    let ports = Trial::of("Snapper", "tolerance = 1").input("Input", &shapes(&given)).outputs([
        "Snapped",
        "Untouched",
        "Collapsed",
    ]);
    let expected = ["2 LINESTRING (10 0,20 0)", "1 LINESTRING (0 0,10 0); 3 POINT (11.5 0)", "4 POINT (0 0)"];
    assert_eq!(ports.map(|csv| rows(&csv, "id WKT").join("; ")), expected);
}

#[test]
fn a_tolerance_closes_narrow_gaps_only() {
    let given = [
        "POLYGON ((0 0,4 0,4 4,0 4,0 0))",
        "POLYGON ((4.01 0,8 0,8 2,4.01 2,4.01 0))",
        "POLYGON ((0 4.5,4 4.5,0 9,0 4.5))",
    ];
    assert_eq!(after("Dissolver", "count_attribute = 'n'", &given, "Area", "n"), ["1", "1", "1"]);
    let closed = after("Dissolver", "count_attribute = 'n'\ntolerance = 0.1", &given, "Area", "n WKT");
    assert!(closed[0].starts_with("2 POLYGON") && !closed[0].contains("),("), "{closed:?}");
    assert_eq!(closed[1..], [format!("1 {}", given[2])]);
}
