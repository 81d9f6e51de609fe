use geoferry_testkit::{Fmw, Scratch};

use crate::{exposing, run_text, shown, with_attributes, with_towns};

const CSV: [(&str, &str); 4] = [
    ("FEATURE_TYPE_NAME", "FORMAT_NAME"),
    ("DELIMITER", "auto"),
    ("SCAN_TYPES", "Yes"),
    ("ATTRIBUTE_READING", "DEFLINE"),
];

fn with_layers() -> Scratch {
    let scratch = Scratch::new();
    for (name, text) in [("roads", "n\n1\n2\n"), ("road_signs", "n\n3\n"), ("rivers", "n\n4\n")] {
        scratch.write(&format!("{name}.csv"), text);
    }
    scratch.geoferry(&["convert", "roads.csv", "road_signs.csv", "rivers.csv", "all.gpkg"]).succeeds();
    scratch
}

fn merging(workspace: Fmw, name: &str, filter: &str) -> Fmw {
    workspace.source(name, "R", &[], &[]).set(name, "MERGE_FILTER", filter)
}

#[test]
fn declared_columns_get_their_types_and_make_points() {
    let scratch = Scratch::new();
    scratch.write("in.csv", "code;x;y;n;extra\n007;7.5;47;12;a\n1.50;8;46;many;b\n");
    let columns =
        [("code", "varchar(2)"), ("x", "x_coordinate"), ("y", "y_coordinate"), ("n", "uint8"), ("gone", "string")];
    let workspace = Fmw::new().reader("R", "CSV2", "in.csv", &CSV).source("CSV", "R", &columns, &[]);
    let run = scratch.run_fmw(&shown(workspace.set("CSV", "READ_SELECT_ATTRS", "true"), "CSV"), &[]).succeeds();
    run.says("values that do not fit (uint8)").says("has no column \"gone\"");
    assert_eq!(
        scratch.read("out.csv"),
        "WKT,code,x,y,n\n\"POINT (7.5 47)\",007,7.5,47.0,12\n\"POINT (8 46)\",1.50,8.0,46.0,\n"
    );
}

#[test]
fn columns_that_are_not_declared_as_coordinates_make_no_geometry() {
    let scratch = Scratch::new();
    scratch.write("in.csv", "lon,lat,day,sum\n7,47,31/01/2024,\"1,234.5\"\n");
    let workspace = merging(Fmw::new().reader("R", "CSV2", "in.csv", &CSV), "CSV", "*");
    scratch.run_fmw(&shown(workspace, "CSV"), &[]).succeeds();
    assert_eq!(scratch.read("out.csv"), scratch.read("in.csv"));
}

#[test]
fn a_file_without_a_header_has_fmes_names() {
    let scratch = Scratch::new();
    scratch.write("in.csv", "a,01\nb,02\n");
    let reading = Fmw::new().reader("R", "CSV2", "in.csv", &[("FIELD_NAMES_LINE", "0"), ("DATA_START_LINE", "1")]);
    scratch
        .run_fmw(&shown(reading.source("in", "R", &[("col0", "string"), ("col1", "uint8")], &[]), "in"), &[])
        .succeeds();
    assert_eq!(scratch.read("out.csv"), "col0,col1\na,1\nb,2\n");
}

#[test]
fn an_exact_name_goes_before_a_merge_filter_and_other_layers_are_dropped() {
    let scratch = with_layers();
    let workspace = merging(Fmw::new().reader("R", "OGCGEOPACKAGE", "all.gpkg", &[]), "any", "road*");
    let workspace = workspace.source("roads", "R", &[], &[]).csv_writer("exact", ".").link("roads", "exact");
    scratch.run_fmw(&shown(workspace, "any"), &[]).succeeds();
    assert_eq!([scratch.read("exact.csv"), scratch.read("out.csv")], ["n\n1\n2\n", "n\n3\n"]);
}

#[test]
fn a_merge_filter_that_is_switched_off_takes_nothing() {
    let scratch = with_layers();
    let reading = Fmw::new().reader("R", "OGCGEOPACKAGE", "all.gpkg", &[]).body("R_MERGE_DEF R::rivers EXACT rivers");
    let reading = reading.source("rivers", "R", &[("geopackage_type", "text")], &[]).set("rivers", "MERGE_FILTER", "*");
    run_text(&scratch, &exposing(&shown(reading, "rivers"), &["geopackage_type"])).succeeds();
    assert_eq!(scratch.read("out.csv"), "n,geopackage_type\n4,geopackage_none\n");
}

#[test]
fn a_where_clause_is_the_databases_own_and_the_key_is_exposed() {
    let scratch = with_layers();
    let clause = Fmw::encode("n = (SELECT max(n) FROM roads)");
    let workspace = Fmw::new().reader("R", "OGCGEOPACKAGE", "all.gpkg", &[("EXPOSE_PRIMARY_KEY_ATTRIBUTE", "YES")]);
    let workspace = workspace.source("roads", "R", &[], &[("geopackage_where_clause", &clause)]);
    scratch
        .run_fmw(&shown(workspace.source("lakes", "R", &[], &[]), "roads"), &[])
        .succeeds()
        .says("no layer for the feature type \"lakes\"");
    assert_eq!(scratch.read("out.csv"), "fid,n\n2,2\n");
}

#[test]
fn several_files_give_their_names_and_line_numbers() {
    let scratch = Scratch::new();
    scratch.write("a b.csv", "n\n1\n\n2\n");
    scratch.write("c.csv", "n\n3\n");
    let workspace = Fmw::new().gui_parameter("GUI MULTIFILE FILES * Files:", "\"\"a b.csv\" \"c.csv\"\"");
    let columns =
        [("n", "int32"), ("fme_basename", "string"), ("fme_feature_type", "string"), ("csv_line_number", "uint64")];
    let workspace = workspace.reader("R", "CSV2", "$(FILES)", &CSV).source("CSV", "R", &columns, &[]);
    let text = exposing(&shown(workspace, "CSV"), &["fme_basename", "fme_feature_type", "csv_line_number"]);
    run_text(&scratch, &text).succeeds();
    let expected = "n,fme_basename,fme_feature_type,csv_line_number\n1,a b,CSV,2\n2,a b,CSV,4\n3,c,CSV,2\n";
    assert_eq!(scratch.read("out.csv"), expected);
}

#[test]
fn the_readers_limits_and_choice_of_types_apply() {
    let scratch = with_layers();
    let workspace = shown(merging(Fmw::new().reader("R", "OGCGEOPACKAGE", "all.gpkg", &[]), "any", "*"), "any");
    for (attributes, expected) in [
        ("FEATURE_TYPES=\"rivers roads\"", "n\n1\n2\n4\n"),
        ("START_FEATURE=\"2\" MAX_FEATURES=\"2\"", "n\n2\n3\n"),
        ("MAX_FEATURES_PER_FEATURE_TYPE=\"1\"", "n\n1\n3\n4\n"),
    ] {
        run_text(&scratch, &with_attributes(&workspace, "R", attributes)).succeeds();
        assert_eq!(scratch.read("out.csv"), expected, "{attributes}");
    }
}

#[test]
fn what_is_disabled_is_neither_read_nor_checked() {
    let scratch = with_towns();
    let workspace =
        Fmw::new().reader("R", "FFS", "gone.ffs", &[]).source("old", "R", &[], &[]).csv_reader("in", "towns.csv");
    let text = shown(workspace, "in").link("old", "out").text();
    scratch.write("job.fmw", &text);
    scratch.geoferry(&["check", "job.fmw"]).exits(3).says("the format FFS");
    run_text(&scratch, &text.replacen("ENABLED=\"true\"", "ENABLED=\"false\"", 1)).succeeds();
    assert_eq!(scratch.read("out.csv"), crate::TOWNS);
}

#[test]
fn options_are_found_through_macros_and_unknown_ones_are_refused() {
    let scratch = Scratch::new();
    scratch.write("in.csv", "a|b\n1,5|2\n");
    let workspace = Fmw::new().parameter("MARK", "|").reader("R", "CSV2", "in.csv", &[("DELIMITER", "$(MARK)")]);
    let workspace = shown(merging(workspace.body("R_SCAN_TYPES \\").body("   No"), "any", "*"), "any");
    scratch.run_fmw(&workspace, &[]).succeeds();
    assert_eq!(scratch.read("out.csv"), "a,b\n\"1,5\",2\n");
    scratch.check_fmw(&workspace.clone().body("R_SHUFFLE yes")).exits(3).says("CSV2 reader: the option SHUFFLE");
    scratch.check_fmw(&workspace.body("R_READ_SKIPPED_LINES Yes")).exits(3).says("this value of READ_SKIPPED_LINES");
}

#[test]
fn a_format_attribute_that_is_not_given_is_refused_only_if_it_is_used() {
    let scratch = Scratch::new();
    let reading = Fmw::new().reader("R", "MITAB", "in.tab", &[]).source("in", "R", &[("fme_color", "char(9)")], &[]);
    let check = |workspace: &Fmw| {
        scratch.write("job.fmw", exposing(workspace, &["fme_color"]));
        scratch.geoferry(&["check", "job.fmw"])
    };
    check(&shown(reading.clone(), "in")).succeeds();
    let workspace =
        reading.writer("W", "CSV2", ".", &[]).sink("out", "W", &[("fme_color", "string")], &[]).link("in", "out");
    check(&workspace).exits(3).says("MITAB reader: the attribute fme_color");
}

#[test]
fn the_folders_that_macos_adds_to_an_archive_are_passed_over() {
    let scratch = Scratch::new();
    let mut archive = zip::ZipWriter::new(std::fs::File::create(scratch.path("in.zip")).unwrap());
    for name in ["a.csv", "__MACOSX/old.gdb/._a00000001.gdbtable"] {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        std::io::Write::write_all(&mut archive, b"n\n1\n").unwrap();
    }
    archive.finish().unwrap();
    scratch
        .run_fmw(&shown(merging(Fmw::new().reader("R", "GENERIC", "in.zip", &[]), "any", "*"), "any"), &[])
        .succeeds();
    assert_eq!(scratch.read("out.csv"), "n\n1\n");
}

#[test]
fn a_path_may_lead_into_an_archive() {
    let scratch = with_layers();
    scratch.geoferry(&["convert", "all.gpkg", "all.csv.zip"]).succeeds();
    scratch.run_fmw(&shown(Fmw::new().csv_reader("in", "all.csv.zip\\ri*.csv"), "in"), &[]).succeeds();
    assert_eq!(scratch.read("out.csv"), "n\n4\n");
    scratch
        .run_fmw(&shown(Fmw::new().csv_reader("in", "all.csv.zip\\no*.csv"), "in"), &[])
        .fails()
        .says("has no such file");
}
