use geoferry_testkit::{Fmw, Scratch};

use crate::{run_text, towns_into, with_attributes, with_towns};

const NAME: [(&str, &str); 1] = [("name", "string")];

#[test]
fn only_declared_columns_are_written_and_their_letter_case_counts() {
    let scratch = with_towns();
    let options = [("DELIMITER", "<semicolon>"), ("QUALIFY_FIELD_VALUES", "if_needed"), ("ROW_TERMINATION", "Windows")];
    let columns = [("people", "string"), ("NAME", "string"), ("fme_feature_type", "string")];
    let workspace = towns_into(Fmw::new().writer("W", "CSV2", "new\\folder", &options), "list", &columns, &[]);
    scratch.run_fmw(&workspace, &[]).succeeds().says("\"NAME\" is in the schema");
    let expected = "people;NAME;fme_feature_type\r\n134000;;towns\r\n43000;;towns\r\n25000;;towns\r\n";
    assert_eq!(scratch.read("new/folder/list.csv"), expected);
}

#[test]
fn a_csv_file_is_replaced_or_appended_to_and_has_fmes_dates() {
    let scratch = Scratch::new();
    scratch.write("towns.csv", "day\n2024-01-31\n");
    let with = |kind, options| towns_into(Fmw::new().writer("W", "CSV2", ".", &[]), "out", &[("day", kind)], options);
    for _ in 0..2 {
        scratch.run_fmw(&with("date", &[("csv_date_output_format", "ISO")]), &[]).succeeds();
    }
    scratch.run_fmw(&with("string", &[("csv_existing_file_handling", "No")]), &[]).succeeds();
    assert_eq!(scratch.read("out.csv"), "day\n2024-01-31\n20240131\n");
}

#[test]
fn a_feature_type_without_features_writes_nothing() {
    let scratch = Scratch::new();
    scratch.write("towns.csv", "name\n");
    scratch.run_fmw(&towns_into(Fmw::new().writer("W", "CSV2", ".", &[]), "out", &NAME, &[]), &[]).succeeds();
    assert!(!scratch.exists("out.csv"));
}

#[test]
fn feature_types_and_datasets_fan_out() {
    let scratch = with_towns();
    let workspace = towns_into(Fmw::new().writer("W", "OGCGEOPACKAGE", "out", &[]), "all", &[("name", "text")], &[]);
    let workspace = workspace.set("all", "FEATURE_TYPE_NAME", "in_@Value(name)");
    let fanned = |name| with_attributes(&workspace, "W", &format!("FANOUT_GROUP=\"YES\" FANOUT_EXPRESSION=\"{name}\""));
    run_text(&scratch, &fanned("@Value(kind).gpkg")).succeeds();
    let tables = |file| scratch.sqlite(file, "SELECT table_name FROM gpkg_contents ORDER BY 1");
    assert_eq!([tables("out/city.gpkg"), tables("out/town.gpkg")], ["in_Bern", "in_Baar\nin_Thun"]);

    scratch.write("towns.csv", "name,kind\nx,../up\n");
    run_text(&scratch, &fanned("@Value(kind).gpkg")).fails().says("names no dataset within the folder");
    assert!(!scratch.exists("up.gpkg"));
}

#[test]
fn values_that_do_not_fit_are_converted_with_a_warning() {
    let scratch = Scratch::new();
    scratch.write("towns.csv", "name,n,share\nLong name,007,0.126\nB,x,1\n");
    let columns = [("name", "char(4)"), ("n", "long"), ("share", "number(5,2)")];
    let workspace = towns_into(Fmw::new().writer("W", "SHAPEFILE", ".", &[]), "out", &columns, &[]);
    scratch
        .run_fmw(&workspace, &[])
        .succeeds()
        .says("\"name\": values that do not fit (text of at most 4)")
        .says("\"n\": values");
    scratch.geoferry(&["convert", "out.shp", "back.csv", "-w", "GEOMETRY=none"]).succeeds();
    assert_eq!(scratch.read("back.csv"), "name,n,share\nLong,7,0.13\nB,,1.0\n");
}

#[test]
fn the_writers_coordinate_system_is_reprojected_to_or_assumed() {
    let scratch = Scratch::new();
    let workspace = towns_into(Fmw::new().writer("W", "SHAPEFILE", ".", &[]), "out", &NAME, &[]);
    for text in ["lon,lat,name\n9,0,a\n", "x,y,name\n500000,0,a\n"] {
        scratch.write("towns.csv", text);
        run_text(&scratch, &with_attributes(&workspace, "W", "COORDSYS=\"UTM84-32N\"")).succeeds();
        let layer = &scratch.gdal_read("out.shp")[0];
        let x: f64 = layer.wkts()[0].trim_start_matches("POINT (").split(' ').next().unwrap().parse().unwrap();
        assert_eq!((layer.epsg, (x * 1000.0).round()), (Some(32632), 5e8));
    }
}

#[test]
fn a_name_without_an_extension_is_a_folder_whether_it_exists_or_not() {
    let scratch = with_towns();
    let workspace = towns_into(Fmw::new().writer("W", "GML", "made\\Output", &[]), "list", &NAME, &[]);
    for _ in 0..2 {
        scratch.run_fmw(&workspace, &[]).succeeds();
        assert_eq!(scratch.gdal_read("made/Output/list.gml")[0].rows.len(), 3);
    }
}

#[test]
fn one_file_is_written_into_an_archive() {
    let scratch = with_towns();
    let workspace = towns_into(Fmw::new().writer("W", "OGCGEOPACKAGE", "out.zip\\map.gpkg", &[]), "one", &NAME, &[]);
    let workspace = workspace.sink("two", "W", &NAME, &[]).link("in", "two");
    for _ in 0..2 {
        scratch.run_fmw(&workspace, &[]).succeeds();
    }
    let layers = scratch.gdal_read("/vsizip/out.zip/map.gpkg");
    assert_eq!(
        Vec::from_iter(layers.iter().map(|own| (&*own.name, own.column("name").len()))),
        [("one", 3), ("two", 3)]
    );
}

#[test]
fn what_a_writer_cannot_reproduce_is_refused() {
    let scratch = Scratch::new();
    let check = |format, options, columns, own| {
        scratch.check_fmw(&towns_into(Fmw::new().writer("W", format, "out", options), "out", columns, own)).exits(3)
    };
    check("XLSXW", &[("TEMPLATEFILE", "t.xlsx")], &NAME, &[]).says("XLSXW writer: the option TEMPLATEFILE");
    check("POSTGIS", &[], &[("name", "raster")], &[]).says("the type raster");
    check("FILEGDB", &[], &NAME, &[("fme_table_handling", "TRUNCATE_EXISTING")])
        .says("this value of fme_table_handling");
    check("FILEGDB", &[], &NAME, &[("fme_feature_operation", "UPDATE")]).says("updating or deleting rows");
}
