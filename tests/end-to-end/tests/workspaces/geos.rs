//! The spatial transformers agree with GEOS on Natural Earth's countries.

use geoferry_testkit::{Run, Scratch, dist, project_root};

fn agrees(transformer: &str) {
    let (scratch, root) = (Scratch::new(), project_root());
    let mut python = scratch.command_for(root.join(".tools/geos-peers/bin/python"));
    python.arg(root.join("tests/end-to-end/tests/workspaces/compare_with_geos.py"));
    Run::of(python.arg(dist().join("geoferry")).arg(transformer)).succeeds().says(" written");
}

#[test]
fn areas_and_lengths() {
    agrees("AreaCalculator");
    agrees("LengthCalculator");
}

#[test]
fn buffers() {
    agrees("Bufferer");
}

#[test]
fn unions() {
    agrees("Dissolver");
}

#[test]
fn clipping() {
    agrees("Clipper");
}

#[test]
fn relations() {
    agrees("SpatialFilter");
    agrees("PointOnAreaOverlayer");
    agrees("SpatialRelator");
}

#[test]
fn distances() {
    agrees("NeighborFinder");
}

#[test]
fn centers() {
    agrees("CenterPointReplacer");
}

#[test]
fn generalized_lines() {
    agrees("Generalizer");
}

#[test]
fn combined_lines() {
    agrees("LineCombiner");
}

#[test]
fn validity() {
    agrees("GeometryValidator");
}
