use std::f64::consts::TAU;

use geoferry_testkit::json;

use crate::fixtures::*;

#[test]
fn every_shape_type_is_read_as_gdal_wrote_it() {
    for (tag, more) in [("", ""), (" Z", " 7"), (" M", " 8"), (" ZM", " 7 8.5")] {
        for (kind, body) in [
            ("POINT", "(0.1 2#)"),
            ("MULTIPOINT", "((1 2#),(3 4#))"),
            ("LINESTRING", "(1 2#,3 4#)"),
            ("MULTILINESTRING", "((1 2#,3 4#),(5 6#,7 8#))"),
            ("POLYGON", "((0 0#,0 9#,9 9#,0 0#),(1 5#,2 6#,1 6#,1 5#))"),
            ("MULTIPOLYGON", "(((0 0#,0 1#,1 1#,0 0#)),((5 5#,5 6#,6 6#,5 5#)))"),
        ] {
            let wkt = format!("{kind}{tag} {}", body.replace('#', more));
            let scratch = geoferry_testkit::Scratch::new();
            scratch.write("in.csv", format!("n,WKT\n1,\"{wkt}\"\n2,\n"));
            let layer_type = format!("{kind}{}", tag.trim());
            scratch.ogr2ogr(&["in.shp", "in.csv", "-nlt", &layer_type, "-a_srs", "EPSG:25832"]).succeeds();
            let layer = read(&scratch, "in.shp", &["--select", "n"]);
            assert_eq!((layer.wkts(), layer.epsg), (vec![wkt, String::new()], Some(25832)));
        }
    }
}

#[test]
fn a_z_type_has_measures_only_if_some_vertex_has_one() {
    let unmeasured = [point(11, &[1.0, 2.0, 3.0, -1e39]), point(11, &[1.0, 2.0, 3.0])];
    assert_eq!(read(&shapefile(11, &unmeasured), "in.shp", &[]).wkts(), ["POINT Z (1 2 3)"; 2]);

    let scratch = shapefile(11, &[&unmeasured[..], &[point(11, &[1.0, 2.0, 3.0, 4.0])]].concat());
    let wkts = read(&scratch, "in.shp", &["-r", "CHUNK_BYTES=1"]).wkts();
    assert_eq!(wkts[2], "POINT ZM (1 2 3 4)");
    assert!(wkts[..2].iter().all(|wkt| wkt.eq_ignore_ascii_case("POINT ZM (1 2 3 nan)")), "{wkts:?}");
}

#[test]
fn a_measure_never_becomes_a_height() {
    let scratch = shapefile(21, &[point(21, &[1.0, 2.0, 7.0])]);
    convert(&scratch, "in.shp", "out.geojson", &[]).succeeds();
    assert_eq!(layer(&scratch, "out.geojson").wkts(), ["POINT (1 2)"]);
}

/// Each polygon as the first x of each of its rings.
fn arrangement(code: i32, rings: &[Vec<[f64; 2]>], heights: &[f64]) -> Vec<Vec<f64>> {
    let wkt = read(&shapefile(code, &[parts(code, rings, &[], heights)]), "in.shp", &[]).wkts().remove(0);
    let first_x = |ring: &str| ring.trim_start_matches('(').split(' ').next().unwrap().parse().unwrap();
    wkt[wkt.find('(').unwrap()..].split(")),").map(|polygon| polygon.split("),").map(first_x).collect()).collect()
}

#[test]
fn holes_go_to_the_shell_that_contains_them() {
    let (cw, ccw) = (clockwise, counter_clockwise);
    let arranged = |rings: &[Vec<[f64; 2]>]| arrangement(5, rings, &[]);
    assert_eq!(arranged(&[cw(0.0, 10.0), cw(20.0, 30.0), ccw(2.0, 4.0)]), [vec![0.0, 2.0], vec![20.0]]);
    assert_eq!(arranged(&[cw(2.0, 4.0), cw(0.0, 10.0)]), [[0.0, 2.0]], "a hole that comes first, wound as a shell");
    assert_eq!(arranged(&[ccw(0.0, 10.0), ccw(20.0, 30.0)]), [[0.0], [20.0]], "shells wound as holes");
    let nested = [ccw(3.0, 7.0), cw(0.0, 10.0), cw(2.0, 8.0), ccw(1.0, 9.0)];
    assert_eq!(arranged(&nested), [[0.0, 1.0], [2.0, 3.0]], "a lake on an island in a lake");
    let touching = vec![[0.0, 5.0], [3.0, 4.0], [3.0, 6.0], [0.0, 5.0]];
    assert_eq!(arranged(&[cw(0.0, 10.0), touching]), [[0.0, 0.0]]);
    let triangle = vec![[0.0, 0.0], [0.0, 10.0], [10.0, 0.0], [0.0, 0.0]];
    assert_eq!(arranged(&[triangle.clone(), ccw(8.0, 9.0)]), [[0.0], [8.0]], "inside the box but not the ring");
    assert_eq!(arranged(&[triangle, cw(4.0, 6.0)]), [[0.0], [4.0]], "overlapping shells");
}

#[test]
fn a_roof_is_no_hole_in_the_floor() {
    let heights = [&[0.0, 3.0][..], &[0.0; 5], &[3.0; 5]].concat();
    assert_eq!(arrangement(15, &[clockwise(0.0, 10.0), clockwise(2.0, 8.0)], &heights), [[0.0], [2.0]]);
}

#[test]
fn a_huge_polygon_keeps_its_holes_and_islands() {
    let on_circle = |i: u32| [f64::sin, f64::cos].map(|f| 1000.0 * f(f64::from(i % 200_000) / 200_000.0 * TAU));
    let mut rings = vec![(0..=200_000).map(on_circle).collect::<Vec<_>>()];
    for (i, j) in (0..150).flat_map(|i| (0..150).map(move |j| (f64::from(i), f64::from(j)))) {
        for corner in [0.0, 800.0] {
            let moved = |[x, y]: [f64; 2]| [x + i + corner, y + j + corner];
            rings.push(counter_clockwise(0.0, 0.5).into_iter().map(moved).collect());
        }
    }
    let polygons = arrangement(5, &rings, &[]);
    assert_eq!((polygons[0].len(), polygons.len()), (1 + 150 * 150, 1 + 150 * 150));
}

#[test]
fn the_layer_has_only_the_geometry_types_that_occur() {
    let with_hole = parts(5, &[clockwise(0.0, 9.0), counter_clockwise(1.0, 2.0)], &[], &[]);
    let two_shells = parts(5, &[clockwise(0.0, 1.0), clockwise(2.0, 3.0)], &[], &[]);
    assert_eq!(read(&shapefile(5, &[with_hole]), "in.shp", &[]).geometry_type, "Polygon");
    assert_eq!(read(&shapefile(5, &[two_shells]), "in.shp", &[]).geometry_type, "Multi Polygon");
    let empty = read(&shapefile(3, &[]), "in.shp", &[]);
    assert_eq!((empty.geometry_type.as_str(), empty.rows.len()), ("Line String", 0));
}

#[test]
fn a_multipatch_becomes_its_triangles_and_faces() {
    let square = vec![[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]];
    let all = [square.clone(), square, clockwise(0.0, 9.0), counter_clockwise(1.0, 2.0)];
    let scratch = shapefile(31, &[parts(31, &all, &[0, 1, 2, 3], &[5.0; 20])]);
    let expected = "MULTIPOLYGON Z (((0 0 5,0 1 5,1 0 5,0 0 5)),((1 0 5,0 1 5,1 1 5,1 0 5)),\
        ((0 0 5,0 1 5,1 0 5,0 0 5)),((0 0 5,1 0 5,1 1 5,0 0 5)),\
        ((0 0 5,0 9 5,9 9 5,9 0 5,0 0 5),(1 1 5,2 1 5,2 2 5,1 2 5,1 1 5)))";
    assert_eq!(read(&scratch, "in.shp", &[]).wkts(), [expected]);
}

#[test]
fn sidecars_may_be_in_any_case_or_missing() {
    let scratch = points(2);
    std::fs::rename(scratch.path("in.dbf"), scratch.path("IN.Dbf")).unwrap();
    remove(&scratch, "in.shx");
    scratch.write("in.PRJ", "\u{feff}GEOGCS[\"GCS_WGS_1984\",DATUM[\"D_WGS_1984\",SPHEROID[\"WGS_1984\",6378137.0,298.257223563]],PRIMEM[\"Greenwich\",0.0],UNIT[\"Degree\",0.0174532925199433]]\r\n");
    let layer = read(&scratch, "in.shp", &[]);
    assert_eq!((layer.column("v"), layer.epsg), (vec![json!(0), json!(1)], Some(4326)));

    remove(&scratch, "IN.Dbf");
    convert(&scratch, "in.shp", "out.gpkg", &[]).succeeds().says("no .dbf");
    assert_eq!(scratch.gdal_read("out.gpkg")[0].wkts(), ["POINT (0 0)", "POINT (1 1)"]);
}

#[test]
fn the_index_decides_where_records_are() {
    let scratch = points(3);
    let shx = scratch.read_bytes("in.shx");
    scratch.write("in.shx", [&shx[..100], &shx[116..], &[0; 8], &shx[100..108]].concat());
    assert_eq!(read(&scratch, "in.shp", &[]).wkts(), ["POINT (2 2)", "", "POINT (0 0)"]);
}

#[test]
fn a_deleted_record_takes_its_shape_with_it() {
    let scratch = points(3);
    patch(&scratch, "in.dbf", 65 + 10, b"*");
    convert(&scratch, "in.shp", "out.gpkg", &[]).succeeds().says("deleted");
    let layer = layer(&scratch, "out.gpkg");
    assert_eq!(layer.column("v"), [0, 2]);
    assert_eq!(layer.wkts(), ["POINT (0 0)", "POINT (2 2)"]);
}

#[test]
fn counts_that_disagree_keep_every_row_and_warn() {
    let scratch = points(2);
    scratch.write("in.dbf", column_dbf(b'N', 1, 0, &[b"7"]));
    convert(&scratch, "in.shp", "short.gpkg", &[]).succeeds().says("2 shapes").says("1 records");
    assert_eq!(layer(&scratch, "short.gpkg").column("v"), [json!(7), json!(null)]);

    scratch.write("in.dbf", column_dbf(b'N', 1, 0, &[b"7", b"8", b"9"]));
    convert(&scratch, "in.shp", "long.gpkg", &[]).succeeds().says("3 records");
    assert_eq!(layer(&scratch, "long.gpkg").wkts(), ["POINT (0 0)", "POINT (1 1)", ""]);
}

#[test]
fn threads_and_chunks_do_not_change_the_files() {
    let ring = |i: u32| parts(5, &[clockwise(0.0, 9.0), counter_clockwise(i.into(), f64::from(i) + 0.5)], &[], &[]);
    let scratch =
        shapefile(5, &(0..3000).map(|i| if i % 7 == 0 { vec![0; 4] } else { ring(i % 20) }).collect::<Vec<_>>());
    patch(&scratch, "in.dbf", 65 + 50, b"*");
    let written = [("1", "67108864"), ("2", "1"), ("5", "5000")].map(|(threads, chunk)| {
        let options = ["--mode", "replace", "--threads", threads, "-r", &format!("CHUNK_BYTES={chunk}")];
        convert(&scratch, "in.shp", "out.shp", &options).succeeds();
        // A .dbf begins with today's date.
        ["out.shp", "out.shx", "out.dbf"].map(|name| scratch.read_bytes(name).split_off(4))
    });
    assert!(written[0] == written[1] && written[0] == written[2]);
    assert_eq!(layer(&scratch, "out.shp").rows.len(), 2999);
}

#[test]
fn a_loop_in_one_of_several_rings_becomes_a_hole_only_if_it_is_one() {
    let read_with_island = |ring: &[[f64; 2]]| {
        let rings = [ring.to_vec(), vec![[20., 20.], [20., 21.], [21., 21.], [20., 20.]]];
        let wkt = read(&shapefile(5, &[parts(5, &rings, &[], &[])]), "in.shp", &[]).wkts().remove(0);
        wkt.strip_suffix(",((20 20,20 21,21 21,20 20)))").unwrap().replace("MULTIPOLYGON (", "")
    };
    let inwards = [[0., 0.], [0., 5.], [2., 4.], [2., 6.], [0., 5.], [0., 9.], [9., 9.], [9., 0.], [0., 0.]];
    assert_eq!(read_with_island(&inwards), "((0 5,0 9,9 9,9 0,0 0,0 5),(2 4,2 6,0 5,2 4))");
    let from_the_loop = [[2., 4.], [2., 6.], [0., 5.], [0., 9.], [9., 9.], [9., 0.], [0., 0.], [0., 5.], [2., 4.]];
    assert_eq!(read_with_island(&from_the_loop), "((0 9,9 9,9 0,0 0,0 5,0 9),(2 6,0 5,2 4,2 6))");
    let outwards = [[0., 0.], [0., 5.], [5., 5.], [5., 9.], [9., 9.], [5., 5.], [5., 0.], [0., 0.]];
    assert_eq!(read_with_island(&outwards), "((0 0,0 5,5 5,5 9,9 9,5 5,5 0,0 0))");
}
