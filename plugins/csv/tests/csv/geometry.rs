//! Geometry from WKT and from coordinate columns.

use crate::{read, refusal, rewritten};

#[test]
fn longitude_and_latitude_are_wgs84_and_stay_attributes() {
    let (layer, _) = read("Name;Lat;LON\nÉcole;48,855;2,351\nnowhere;;\n", &[]);
    assert_eq!(layer.wkts(), ["POINT (2.351 48.855)", ""]);
    assert_eq!((layer.epsg, layer.geometry_type.as_str()), (Some(4326), "Point"));
    assert_eq!(layer.column("LON")[0], 2.351);
}

#[test]
fn written_coordinates_are_not_passed_over_quietly() {
    let csv = "X,Y,lon,lat\n8,47,7,46\n";
    read(csv, &[]).1.says("comes from \"lon\" and \"lat\"").says("X_COLUMN=X");
    let (layer, run) = read(csv, &["X_COLUMN=X", "Y_COLUMN=Y"]);
    assert_eq!(layer.wkts(), ["POINT (8 47)"]);
    run.does_not_say("comes from");
}

#[test]
fn other_coordinates_have_no_known_system() {
    for header in ["X,Y", "easting,northing"] {
        let (layer, _) = read(format!("{header}\n500000.1,+05000000\n"), &[]);
        assert_eq!((layer.wkts(), layer.epsg), (vec!["POINT (500000.1 5000000)".to_owned()], None));
    }
    let (layer, run) = read("lon,lat\n1,2\n500000,5000000\n", &[]);
    assert_eq!(layer.epsg, None);
    run.says("line 3").says("--from-crs");
}

#[test]
fn geometry_does_not_depend_on_inferring_types() {
    let (layer, _) = read("x;y\n1,50;2,125\n", &["INFER_TYPES=no"]);
    assert_eq!(layer.wkts(), ["POINT (1.5 2.125)"]);
    assert_eq!(layer.column("x"), ["1,50"]);
}

#[test]
fn an_ambiguous_coordinate_needs_its_mark() {
    let csv = "x;y\n500,123;12,345\n";
    refusal(csv, &[]).says("line 2").says("DECIMAL");
    refusal(format!("{csv}n/a;n/a\n"), &["BAD_GEOMETRY=null"]).says("line 2").says("DECIMAL");
    assert_eq!(read(csv, &["DECIMAL=point"]).0.wkts(), ["POINT (500123 12345)"]);
    assert_eq!(read(csv, &["DECIMAL=comma"]).0.wkts(), ["POINT (500.123 12.345)"]);
}

#[test]
fn a_bad_coordinate_fails_or_is_counted() {
    let csv = "lon,lat\n1,2\n3,n/a\n5,\n";
    refusal(csv, &[]).says("line 3").says("\"lat\"").says("BAD_GEOMETRY=null");
    let (layer, run) = read(csv, &["BAD_GEOMETRY=null"]);
    assert_eq!(layer.wkts(), ["POINT (1 2)", "", ""]);
    assert_eq!(layer.column("lat")[1], "n/a");
    run.says("(2, from line 3)");
}

#[test]
fn bad_wkt_fails_or_stays_as_text() {
    let csv = "id,wkt\n1,POINT (1\n";
    refusal(csv, &[]).says("line 2").says("invalid WKT");
    let (layer, _) = read(csv, &["BAD_GEOMETRY=null"]);
    assert_eq!((layer.wkts(), layer.column("wkt")), (vec![String::new()], vec!["POINT (1".into()]));
}

#[test]
fn columns_that_only_have_the_names_are_attributes() {
    for csv in ["shape,n\nPolygon,1\n", "geometry,n\n,1\n", "size_x,size_y\n1,2\n"] {
        assert_eq!(rewritten(csv, &[]).0, csv);
    }
    let (out, run) = rewritten("lon,lat\n2°E,48°N\n", &[]);
    assert_eq!(out, "lon,lat\n2°E,48°N\n");
    run.says("no geometry");
}

#[test]
fn wkt_wins_over_coordinates_and_may_name_its_system() {
    let (layer, _) = read("lon,lat,geom\n9,45,\"SRID=32632;LINESTRING Z (1 2 3,4 5 6)\"\n", &[]);
    assert_eq!((layer.wkts(), layer.epsg), (vec!["LINESTRING Z (1 2 3,4 5 6)".to_owned()], Some(32632)));
    assert_eq!(layer.fields.len(), 2);
    refusal("n,geom\n1,SRID=4326;POINT (1 2)\n2,SRID=3857;POINT (1 2)\n", &[]).says("3857 and 4326");
}

#[test]
fn settings_choose_the_columns() {
    let csv = "from_lon,from_lat,to_lon,to_lat,h,route\n1,2,3,4,5,POINT (6 7)\n";
    read(csv, &[]).1.says("X_COLUMN");
    let (layer, _) = read(csv, &["X_COLUMN=TO_LON", "Y_COLUMN=to_lat", "Z_COLUMN=h"]);
    assert_eq!(layer.wkts(), ["POINT Z (3 4 5)"]);
    assert_eq!(read(csv, &["WKT_COLUMN=route"]).0.wkts(), ["POINT (6 7)"]);
    assert_eq!(rewritten("x,y\n1,2\n", &["GEOMETRY=none"]).0, "x,y\n1,2\n");
}
