//! Transformers that compare the features of two inputs.

use geoferry_testkit::{Scratch, Trial};
use serde_json::{Value, json};

use crate::{SQUARE, rows, shapes};

const ZONES: &str = "zone,size,WKT\na,1,\"POLYGON ((0 0,2 0,2 2,0 2,0 0))\"\nb,2,\"POLYGON ((2 0,4 0,4 2,2 2,2 0))\"\n";

#[test]
fn a_requestor_learns_how_it_is_related() {
    let settings = "predicates = ['within', 'intersects']\nmerge = 'merge'\nlist = 'found'\nlist_attributes = 'zone'";
    let requestors = shapes(&["POINT (1 1)", "POINT (2 1)", ""]);
    let trial = Trial::of("SpatialRelator", settings)
        .input("Requestor", &requestors)
        .input("Supplier", ZONES)
        .written_as("geojson");
    let written: Value = serde_json::from_str(&trial.outputs(["Output"])[0]).unwrap();
    let of = |row: usize| &written["features"][row]["properties"];
    assert_eq!([0, 1, 2].map(|row| of(row)["_related_suppliers"].clone()), [1, 2, 0]);
    assert_eq!(of(0)["found"], json!([{ "zone": "a", "de9im": "0FFFFF212", "pass": ["WITHIN", "INTERSECTS"] }]));
    assert_eq!(of(1)["found"][1], json!({ "zone": "b", "de9im": "F0FFFF212", "pass": ["INTERSECTS"] }));
    assert_eq!(of(1)["size"], 1);
}

#[test]
fn a_single_clipper_or_filter_is_the_first() {
    let road = shapes(&["LINESTRING (1 1,5 1)", "POINT (3 1)"]);
    let trial = Trial::of("Clipper", "single_clipper = true\nclipped_attribute = 'cut'")
        .input("Clipper", ZONES)
        .input("Candidate", &road);
    let [outside, rejected] = trial.outputs(["Outside", "<Rejected>"]);
    assert_eq!(
        [rows(&outside, "cut WKT"), rows(&rejected, "zone")].concat(),
        ["yes LINESTRING (2 1,5 1)", "no POINT (3 1)", "b"]
    );
    let trial = Trial::of("SpatialFilter", "single_filter = true").input("Filter", ZONES).input("Candidate", &road);
    assert_eq!(rows(&trial.outputs(["Failed", "<Rejected>"])[0], "id"), ["2"]);
}

#[test]
fn a_corner_cut_into_a_slope_lies_on_it() {
    let slope = shapes(&["POLYGON Z ((-4 -4 0,6 -4 10,6 6 20,-4 6 10,-4 -4 0))"]);
    let trial =
        Trial::of("Clipper", "planar_heights = true").input("Clipper", &shapes(&[SQUARE])).input("Candidate", &slope);
    let inside = rows(&trial.outputs(["Inside"])[0], "WKT").concat();
    assert!(["0 0 8", "4 0 12", "4 4 16", "0 4 12"].iter().all(|corner| inside.contains(corner)), "{inside}");
}

#[test]
fn candidates_keep_their_order_where_the_ports_rejoin() {
    for (kind, areas, ports) in
        [("SpatialFilter", "Filter", "'t.Passed', 't.Failed'"), ("Clipper", "Clipper", "'t.Inside', 't.Outside'")]
    {
        let scratch = Scratch::new();
        scratch.write("zones.csv", ZONES);
        scratch.write("points.csv", shapes(&["POINT (9 9)", "POINT (1 1)", "POINT (8 8)", "POINT (3 1)"]));
        let workspace = format!(
            "[readers.z]\ndataset = 'zones.csv'\n[readers.p]\ndataset = 'points.csv'\n\
             [transformers.t]\ntype = '{kind}'\ninputs = {{ {areas} = 'z', Candidate = 'p' }}\n\
             [writers.w]\ndataset = 'out.csv'\ninput = [{ports}]\n"
        );
        scratch.run_workspace(&workspace, &[]).succeeds();
        assert_eq!(rows(&scratch.read("out.csv"), "id"), ["1", "2", "3", "4"], "{kind}");
    }
}

#[test]
fn multi_points_may_count_one_by_one() {
    let trial = Trial::of("PointOnAreaOverlayer", "deaggregate = true");
    let [points, areas] =
        trial.input("Point", &shapes(&["MULTIPOINT (1 1,1 0.5,9 9)"])).input("Area", ZONES).outputs(["Point", "Area"]);
    assert_eq!([rows(&points, "_overlaps").concat(), rows(&areas, "_overlaps").concat()], ["110", "20"]);
}

#[test]
fn a_neighbor_tells_which_way_it_runs() {
    let trial = Trial::of("NeighborFinder", "").input("Base", &shapes(&["POINT (0 2)"]));
    let [matched] = trial.input("Candidate", &shapes(&["LINESTRING (5 5,0 0)"])).outputs(["Matched"]);
    assert_eq!(rows(&matched, "_angle _candidate_angle _candidate_label_angle"), ["315 225 45"]);
}
