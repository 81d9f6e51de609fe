use geoferry_testkit::{Fmw, Scratch};

use crate::{Pairs, shown, towns_into, with_towns};

const COLUMNS: [(&str, &str); 2] = [("name", "text(2)"), ("people", "int")];

fn into_package(dataset_options: Pairs<'_>, name: &str, options: Pairs<'_>) -> Fmw {
    towns_into(Fmw::new().writer("W", "OGCGEOPACKAGE", "out.gpkg", dataset_options), name, &COLUMNS, options)
}

#[test]
fn a_table_is_added_to_or_dropped_or_goes_with_its_file() {
    let scratch = with_towns();
    let count =
        || scratch.sqlite("out.gpkg", "SELECT count(*), (SELECT group_concat(table_name) FROM gpkg_contents) FROM a");
    for name in ["a", "a", "b"] {
        scratch.run_fmw(&into_package(&[], name, &[("fme_table_handling", "CREATE_IF_MISSING")]), &[]).succeeds();
    }
    assert_eq!(count(), "6|a,b");
    scratch.sqlite("out.gpkg", "ALTER TABLE a ADD note DEFAULT 'kept'");
    scratch.run_fmw(&into_package(&[], "a", &[("fme_table_handling", "TRUNCATE_EXISTING")]), &[]).succeeds();
    assert_eq!(scratch.sqlite("out.gpkg", "SELECT count(*), min(note) FROM a"), "3|kept");
    scratch.run_fmw(&into_package(&[], "a", &[("fme_table_handling", "DROP_CREATE")]), &[]).succeeds();
    assert!(["3|a,b", "3|b,a"].contains(&count().as_str()));
    scratch.run_fmw(&into_package(&[("OVERWRITE_DATASET", "YES")], "a", &[]), &[]).succeeds();
    assert_eq!(count(), "3|a");
    assert_eq!(scratch.sqlite("out.gpkg", "SELECT name FROM a LIMIT 1"), "Bern");
}

#[test]
fn feature_types_that_are_written_differently_take_turns() {
    let scratch = with_towns();
    let workspace = into_package(&[], "log", &[]).sink("now", "W", &COLUMNS, &[("fme_table_handling", "DROP_CREATE")]);
    let workspace =
        workspace.link("in", "now").writer("S", "SQLITE3", "out.gpkg", &[]).sink("notes", "S", &COLUMNS, &[]);
    for _ in 0..2 {
        scratch.run_fmw(&workspace.clone().link("in", "notes"), &[]).succeeds().says("stays even if the job fails");
    }
    let counts =
        ["log", "now", "notes"].map(|table| scratch.sqlite("out.gpkg", &format!("SELECT count(*) FROM {table}")));
    assert_eq!(counts, ["6", "3", "6"]);
}

#[test]
fn a_primary_key_is_taken_from_the_features_or_counted() {
    let scratch = Scratch::new();
    scratch.write("towns.csv", "nr,WKT\n5,POINT Z (1 2 3)\n,POINT Z (4 5 6)\n");
    let options = [("geopackage_z_capability", "NOT_ALLOWED"), ("geopackage_geometry_column", "shape")];
    let workspace = towns_into(
        Fmw::new().writer("W", "OGCGEOPACKAGE", "out.gpkg", &[]),
        "a",
        &[("nr", "int,PrimaryKey")],
        &options,
    );
    scratch.run_fmw(&workspace.set("a", "FEAT_GEOMTYPE", "geopackage_multipoint"), &[]).succeeds();
    assert_eq!(
        scratch.sqlite("out.gpkg", "SELECT name, pk FROM pragma_table_info('a'); SELECT nr FROM a"),
        "nr|1\nshape|0\n5\n6"
    );
    assert_eq!(scratch.gdal_read("out.gpkg")[0].wkts(), ["MULTIPOINT ((1 2))", "MULTIPOINT ((4 5))"]);
}

#[test]
fn a_timestamp_without_a_zone_is_marked_as_utc() {
    let scratch = Scratch::new();
    scratch.write("towns.csv", "at\n20111202220144\n20111202220144.5-08:00\n");
    scratch
        .run_fmw(
            &towns_into(Fmw::new().writer("W", "OGCGEOPACKAGE", "out.gpkg", &[]), "a", &[("at", "datetime")], &[]),
            &[],
        )
        .succeeds();
    assert_eq!(scratch.sqlite("out.gpkg", "SELECT at FROM a"), "2011-12-02T22:01:44Z\n2011-12-02T22:01:44.500-08:00");
}

#[test]
fn rows_of_a_plain_database_are_inserted_updated_and_deleted() {
    let scratch = with_towns();
    let columns = [("name", "text,Unique"), ("people", "integer")];
    let writing = |operation| {
        let options = [("fme_feature_operation", operation), ("fme_match_columns", "name")];
        towns_into(Fmw::new().writer("W", "SQLITE3", "out.db", &[]), "towns", &columns, &options)
    };
    scratch.run_fmw(&writing("INSERT"), &[]).succeeds();
    let declared = scratch.sqlite("out.db", "SELECT sql FROM sqlite_master WHERE type = 'table'");
    assert_eq!(declared, r#"CREATE TABLE "towns" ("name" TEXT UNIQUE, "people" INTEGER)"#);
    scratch.run_fmw(&writing("INSERT"), &[]).fails().says("UNIQUE");
    for (operation, rows) in [("UPDATE", "name,people\nThun,1\n"), ("DELETE", "name,people\nBern,0\n")] {
        scratch.write("towns.csv", rows);
        scratch.run_fmw(&writing(operation), &[]).succeeds();
    }
    assert_eq!(scratch.sqlite("out.db", "SELECT * FROM towns"), "Thun|1\nBaar|25000");

    let reading = Fmw::new().reader("R", "SQLITE3", "out.db", &[]);
    let reading = reading.source("towns", "R", &[], &[("sqlite3_where_clause", "name LIKE 'b%'")]);
    scratch.run_fmw(&shown(reading, "towns"), &[]).succeeds();
    assert_eq!(scratch.read("out.csv"), "name,people\nBaar,25000\n");
}

#[test]
fn a_geopackages_own_tables_are_plain_ones_to_sqlite() {
    let scratch = with_towns();
    scratch.geoferry(&["convert", "towns.csv", "in.gpkg"]).succeeds();
    let reading = Fmw::new().reader("R", "SQLITE3", "in.gpkg", &[("ATTRIBUTE_READING", "DEFLINE")]);
    let reading = reading.source("gpkg_contents", "R", &[("table_name", "text")], &[]).set(
        "gpkg_contents",
        "READ_SELECT_ATTRS",
        "true",
    );
    scratch.run_fmw(&shown(reading, "gpkg_contents"), &[]).succeeds();
    assert_eq!(scratch.read("out.csv"), "table_name\ntowns\n");
}
