use geoferry_testkit::{Fmw, Scratch, json};

use crate::{Pairs, exposing, run_text, shown, towns_into, with_towns};

const PLACES: &str = "lon,lat,name,n\n7.123456789,47,Bern,1\n8,46.5,Chur,2\n";

fn sheet(scratch: &Scratch, name: &str) -> String {
    scratch.geoferry(&["convert", "out.xlsx", "-", "--to", "csv", "--layer", name]).succeeds().stdout
}

#[test]
fn sheets_are_added_appended_to_dropped_and_overwritten() {
    let scratch = with_towns();
    let run = |dataset_options: Pairs<'_>, name, options: Pairs<'_>| {
        let columns = [("name", "string(2,version;1)"), ("people", "number(9,version;1)")];
        let writer = Fmw::new().writer("W", "XLSXW", "out.xlsx", dataset_options);
        scratch.run_fmw(&towns_into(writer, name, &columns, options), &[]).succeeds();
        Vec::from_iter(scratch.gdal_read("out.xlsx").iter().map(|own| own.name.clone()))
    };
    run(&[], "a", &[]);
    assert_eq!(sheet(&scratch, "a"), "name,people\nBern,134000\nThun,43000\nBaar,25000\n");
    run(&[], "b", &[]);
    run(&[], "a", &[]);
    assert_eq!([sheet(&scratch, "a").lines().count(), sheet(&scratch, "b").lines().count()], [7, 4]);
    assert_eq!(run(&[], "a", &[("xlsx_drop_sheet", "Yes")]).len(), 2);
    assert_eq!(sheet(&scratch, "a"), sheet(&scratch, "b"));
    assert_eq!(run(&[("OVERWRITE_FILE", "Yes")], "c", &[]).len(), 1);
}

#[test]
fn a_sheet_is_read_with_its_row_numbers_and_its_text() {
    let scratch = Scratch::new();
    scratch.write("list.csv", "code,n\n12,1\n,\n13,2\n");
    scratch.geoferry(&["convert", "list.csv", "in.xlsx", "-r", "EMPTY_ROWS=keep"]).succeeds();
    let columns = [("code", "char(2)"), ("n", "number(1,0)"), ("xlsx_row_id", "number(11,0)")];
    let workspace = Fmw::new().reader("R", "XLSXR", "in.xlsx", &[]).source("list", "R", &columns, &[]);
    let workspace = workspace.writer("W", "GEOJSON", "out.json", &[]).sink("all", "W", &[], &[]).set(
        "all",
        "DYNAMIC_SCHEMA",
        "true",
    );
    let text = exposing(&workspace.link("list", "all"), &["xlsx_row_id"]);
    run_text(&scratch, &text).succeeds();
    let written: serde_json::Value = serde_json::from_str(&scratch.read("out.json")).unwrap();
    let properties =
        Vec::from_iter(written["features"].as_array().unwrap().iter().map(|own| own["properties"].clone()));
    assert_eq!(
        properties,
        [json!({"code": "12", "n": 1, "xlsx_row_id": 2}), json!({"code": "13", "n": 2, "xlsx_row_id": 4})]
    );
}

#[test]
fn geojson_is_flattened_and_rounded() {
    let scratch = Scratch::new();
    let point = r#""geometry":{"type":"Point","coordinates":[7.126,47]}"#;
    scratch
        .write("in.geojson", format!(r#"{{"type":"Feature",{point},"properties":{{"a":{{"b":{{"c":1}},"d":"x"}}}}}}"#));
    let workspace =
        Fmw::new().reader("R", "GEOJSON", "in.geojson", &[("FLATTEN_MODE", "ALL_LEVELS")]).source("in", "R", &[], &[]);
    let workspace = workspace.writer(
        "W",
        "GEOJSON",
        "out.json",
        &[("MAX_COORDINATE_PRECISION", "2"), ("WGS84_REPROJECTION", "Yes")],
    );
    scratch
        .run_fmw(&workspace.sink("out", "W", &[("a.b.c", "int"), ("a.d", "string")], &[]).link("in", "out"), &[])
        .succeeds();
    let written: serde_json::Value = serde_json::from_str(&scratch.read("out.json")).unwrap();
    let feature = &written["features"][0];
    assert_eq!(
        [&feature["properties"], &feature["geometry"]["coordinates"]],
        [&json!({"a.b.c": 1, "a.d": "x"}), &json!([7.13, 47.0])]
    );
}

#[test]
fn what_is_written_through_gdal_is_read_back() {
    for (format, dataset, source, options, [text, whole]) in [
        ("MITAB", "tabs", "tabs\\places.tab", &[][..], ["char(9)", "integer"]),
        ("MIF", "mifs", "mifs\\places.mif", &[], ["char(9)", "integer"]),
        ("FILEGDB", "out.gdb", "out.gdb", &[("OVERWRITE_GEODB", "YES")], ["text(9)", "int"]),
        ("GML", "out.gml", "out.gml", &[("TARGET_NS_PREFIX", "fme")], ["xml_char(9)", "xml_int32"]),
        ("OGCKML", "out.kml", "out.kml", &[], ["kml_char(9)", "kml_int32"]),
        ("SPATIALITE", "out.sqlite", "out.sqlite", &[("OVERWRITE_DATASET", "Yes")], ["string(9)", "integer"]),
    ] {
        let scratch = Scratch::new();
        scratch.write("towns.csv", PLACES.replace("name", "title"));
        let columns = [("title", text), ("n", whole)];
        for _ in 0..2 {
            scratch
                .run_fmw(&towns_into(Fmw::new().writer("W", format, dataset, options), "places", &columns, &[]), &[])
                .succeeds();
        }
        let reading = Fmw::new().reader("R", format, source, &[]).source("places", "R", &columns, &[]);
        let copying = reading.writer("W", "CSV2", ".", &[]).sink(
            "out",
            "W",
            &[("title", "string"), ("n", "string"), ("y", "y_coordinate")],
            &[],
        );
        scratch.run_fmw(&copying.link("places", "out"), &[]).succeeds();
        let rows = Vec::from_iter(scratch.read("out.csv").lines().skip(1).map(|row| {
            let (attributes, y) = row.rsplit_once(',').unwrap();
            format!("{attributes},{:.3}", y.parse::<f64>().unwrap())
        }));
        assert_eq!(rows, ["Bern,1,47.000", "Chur,2,46.500"], "{format}");
    }
}

#[test]
fn white_space_around_text_does_not_stop_a_gml_writer() {
    let scratch = Scratch::new();
    scratch.write("towns.csv", "title,n\n\"\nBern\",1\n");
    let workspace =
        towns_into(Fmw::new().writer("W", "GML", "out.gml", &[]), "places", &[("title", "xml_buffer")], &[]);
    scratch.run_fmw(&workspace, &[]).succeeds().says("white space at the ends");
    assert!(scratch.read("out.gml").contains("Bern<"));
}

#[test]
fn a_geodatabase_keeps_its_tables_unless_it_is_overwritten() {
    let scratch = with_towns();
    let run = |name, overwrite| {
        let writer = Fmw::new().writer("W", "OPENFILEGDB", "out.gdb", &[("OVERWRITE_GEODB", overwrite)]);
        scratch.run_fmw(&towns_into(writer, name, &[("name", "text(9)")], &[]), &[])
    };
    let names = || Vec::from_iter(scratch.gdal_read("out.gdb").into_iter().map(|layer| layer.name));
    run("a", "NO").succeeds();
    run("b", "NO").succeeds();
    run("a", "NO").fails().says("rows cannot be added to it");
    assert_eq!(names(), ["a", "b"]);
    run("c", "YES").succeeds();
    assert_eq!(names(), ["c"]);
}

#[test]
fn the_generic_reader_and_writer_take_the_format_that_is_chosen() {
    let scratch = with_towns();
    let writer = Fmw::new().parameter("FORMAT", "CSV2").writer("W", "GENERIC", "made", &[("FORMAT", "$(FORMAT)")]);
    let workspace = towns_into(writer, "list", &[("name", "varchar(9)")], &[]);
    scratch.run_fmw(&workspace, &[]).succeeds();
    scratch.run_fmw(&workspace, &["--FORMAT", "OGCGEOPACKAGE"]).succeeds();
    let reading = Fmw::new().reader("R", "GENERIC", "made\\job.gpkg", &[("REAL_FORMAT", "GUESS_FROM_EXTENSION")]);
    scratch.run_fmw(&shown(reading.source("list", "R", &[], &[]), "list"), &[]).succeeds();
    assert_eq!(
        [scratch.read("made/list.csv"), scratch.read("out.csv")],
        ["name\nBern\nThun\nBaar\n", "fid,name\n1,Bern\n2,Thun\n3,Baar\n"]
    );
}
