//! The ports and attributes of the spatial transformers. `geos` checks their geometry.

use geoferry_testkit::Trial;

use crate::column;

const SQUARES: &str = "zone,size,WKT\na,1,\"POLYGON ((0 0,2 0,2 2,0 2,0 0))\"\nb,2,\"POLYGON ((2 0,4 0,4 2,2 2,2 0))\"\nc,4,\"POLYGON ((9 9,10 9,10 10,9 9))\"\n";
const POINTS: &str = "id,WKT\np,POINT (1 1)\nq,POINT (2 1)\nr,POINT (7 2)\n";

fn wkts(trial: &Trial, port: &str) -> Vec<String> {
    trial.scratch.gdal_read(&format!("{port}.csv"))[0].wkts()
}

#[test]
fn points_are_made_and_reprojected() {
    let trial =
        Trial::of("VertexCreator", "x = '@Value(a)'\ny = 2\nmode = 'add'").input("Input", "a,WKT\n5,POINT (0 0)\n6,\n");
    trial.run(&["Output"]).succeeds();
    assert_eq!(wkts(&trial, "Output"), ["LINESTRING (0 0,5 2)", "POINT (6 2)"]);

    let trial = Trial::of("Reprojector", "from = 'EPSG:4326'\nto = 'EPSG:3857'")
        .input("Input", "id,WKT\n1,POINT (180 0)\n")
        .written_as("gpkg");
    trial.run(&["Reprojected"]).succeeds();
    let layer = &trial.scratch.gdal_read("Reprojected.gpkg")[0];
    assert!(layer.epsg == Some(3857) && layer.wkts()[0].starts_with("POINT (20037508.34"), "{:?}", layer.wkts());
}

#[test]
fn geometries_are_parted_by_kind() {
    let trial = Trial::of("GeometryFilter", "types = ['point', 'null']")
        .input("Input", "id,WKT\na,\"MULTIPOINT (1 1,2 2)\"\nb,\nc,\"LINESTRING (0 0,1 1)\"\n");
    assert_eq!(trial.outputs(["Point", "Null", "<Unfiltered>"]).map(|csv| column(&csv, "id")), ["a", "b", "c"]);
}

#[test]
fn a_dissolver_sums_what_it_merges_and_rejects_what_is_no_area() {
    let trial = Trial::of("Dissolver", "sum = 'size'\ncount_attribute = 'n'")
        .input("Input", &format!("{SQUARES}d,8,POINT (1 1)\n"));
    let [areas, rejected] = trial.outputs(["Area", "<Rejected>"]);
    assert_eq!([column(&areas, "size"), column(&areas, "n"), column(&rejected, "zone")], ["3 4", "2 1", "d"]);
}

#[test]
fn a_clipper_gives_a_piece_for_each_clipper() {
    let trial = Trial::of("Clipper", "merge = 'merge'")
        .input("Clipper", SQUARES)
        .input("Candidate", "id,WKT\nroad,\"LINESTRING (1 1,5 1)\"\n");
    assert_eq!(column(&trial.outputs(["Inside", "Outside"])[0], "zone"), "a b");
    assert_eq!(
        [wkts(&trial, "Inside"), wkts(&trial, "Outside")].concat(),
        ["LINESTRING (1 1,2 1)", "LINESTRING (2 1,4 1)", "LINESTRING (4 1,5 1)"]
    );
}

#[test]
fn points_and_areas_learn_of_each_other() {
    let trial = Trial::of("PointOnAreaOverlayer", "merge = 'merge'").input("Point", POINTS).input("Area", SQUARES);
    let [points, areas] = trial.outputs(["Point", "Area"]);
    assert_eq!([column(&points, "_overlaps"), column(&points, "zone")], ["1 2 0", "a a "]);
    assert_eq!([column(&areas, "_overlaps"), column(&areas, "id")], ["2 1 0", "p q "]);
}

#[test]
fn a_spatial_filter_compares_only_within_groups() {
    let trial = Trial::of("SpatialFilter", "predicates = 'intersects'\ngroup_by = 'zone'").input("Filter", SQUARES);
    let trial = trial.input("Candidate", "id,zone,WKT\np,a,POINT (1 1)\nq,b,POINT (1 1)\nr,a,\n");
    assert_eq!(trial.outputs(["Passed", "Failed"]).map(|csv| column(&csv, "id")), ["p", "r q"]);
}

#[test]
fn a_neighbour_is_found_within_the_distance() {
    let trial = Trial::of("NeighborFinder", "max_distance = 2\nmerge = 'merge'")
        .input("Base", POINTS)
        .input("Candidate", "well,WKT\nw,POINT (2 2.5)\nfar,POINT (50 50)\n");
    let [matched, bases, candidates] = trial.outputs(["Matched", "UnmatchedBase", "UnmatchedCandidate"]);
    assert_eq!([column(&matched, "well"), column(&bases, "id"), column(&candidates, "well")], ["w w", "r", "far"]);
    assert!(column(&matched, "_distance").ends_with(" 1.5"));
}

#[test]
fn different_coordinate_systems_are_not_compared() {
    let trial = Trial::of("SpatialFilter", "predicates = 'intersects'").input_file(
        "Filter",
        "a.csv",
        SQUARES,
        "crs = 'EPSG:2056'",
    );
    trial.input_file("Candidate", "b.csv", POINTS, "crs = 'EPSG:4326'").run(&["Passed"]).fails().says("Reprojector");
}

#[test]
fn a_buffer_covers_a_ring_that_crosses_itself() {
    let rows = "id,WKT\n1,\"POLYGON ((0 0,100 0,100 100,1 100,-1 102,1 102,0 100,0 0))\"\n2,\"POLYGON ((0 0,4 4,4 0,0 4,0 0))\"\n";
    let trial = Trial::of("Bufferer", "distance = 1").input("Input", rows);
    let areas = Trial::of("AreaCalculator", "").input("Input", &trial.outputs(["Buffered"])[0]).outputs(["Output"]);
    let areas = Vec::from_iter(column(&areas[0], "_area").split(' ').map(|area| area.parse::<f64>().unwrap().round()));
    assert_eq!(areas, [10411.0, 30.0]);
}

#[test]
fn a_dissolver_warns_of_heights_that_it_adds_and_of_sums_that_it_repeats() {
    let rows = "n,WKT\n1,\"POLYGON Z ((0 0 7,2 0 7,2 2 7,0 0 7))\"\n2,\"MULTIPOLYGON (((1 0,3 0,3 1,1 0)),((8 8,9 8,9 9,8 8)))\"\n";
    let trial = Trial::of("Dissolver", "sum = 'n'").input("Input", rows);
    trial.run(&["Area"]).succeeds().says("were given 0").says("count in full");
    assert!(trial.written("Area").contains("3 1 0") && !trial.written("Area").contains("NaN"));
}
