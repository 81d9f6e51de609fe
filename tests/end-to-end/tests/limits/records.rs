//! The number of columns, and the size of fields and records.

use std::fs::File;
use std::io::Write;

use geoferry_testkit::{Scratch, Value, json};

use crate::{MIB, holding, lengthen, refusal};

#[test]
fn a_csv_row_has_at_most_65536_fields() {
    let names = |count: usize, separator| Vec::from_iter((0..count).map(|n| format!("c{n}"))).join(separator);
    let widest = holding("wide.csv", names(65_536, ",")).geoferry(&["info", "wide.csv", "--json"]).succeeds().json();
    assert_eq!(widest["layers"][0]["columns"].as_array().unwrap().len(), 65_536);
    for separator in [",", ";", "\t"] {
        refusal(&holding("wide.csv", names(65_537, separator)), "wide.csv").says("65536 columns").says("line 1");
    }
    let late = format!("a,b\n1,2\n{}3\n", ",".repeat(10 * MIB));
    refusal(&holding("wide.csv", late), "wide.csv").says("65536 columns").says("line 3");
}

#[test]
fn a_csv_line_is_at_most_256_mib() {
    let scratch = holding("long.csv", "a,b\n1,2\n");
    lengthen(&scratch, "long.csv", 300 * MIB);
    refusal(&scratch, "long.csv").says("256 MiB").says("line 3");
}

#[test]
fn geojson_has_at_most_20000_properties_and_100_of_a_name() {
    let feature = |properties: &str| format!(r#"{{"type": "Feature", "geometry": null, "properties": {properties}}}"#);
    let many = Value::from_iter((0..20_001).map(|n| (format!("c{n}"), json!(n))));
    refusal(&holding("wide.geojson", feature(&many.to_string())), "wide.geojson").says("20000 different");
    let repeated = format!("{{{}}}", [r#""a": 1"#; 101].join(","));
    refusal(&holding("wide.geojson", feature(&repeated)), "wide.geojson").says("more than 100 times");
}

#[cfg(feature = "slow")]
#[test]
fn a_geojson_feature_is_at_most_1_gib() {
    let text = format!(r#"{{"type": "Feature", "properties": {{"a": "{}"}}}}"#, "x".repeat(1025 * MIB));
    refusal(&holding("long.geojson", text), "long.geojson").says("1 GiB");
}

#[test]
fn a_gpx_point_is_at_most_64_mib_and_a_file_of_them_is_not() {
    let point = |bytes| format!("<wpt lat='1' lon='2'><desc>{}</desc></wpt>", "x".repeat(bytes));
    refusal(&holding("long.gpx", format!("<gpx>\n{}</gpx>", point(65 * MIB))), "long.gpx")
        .says("64 MiB")
        .says("line 2");
    let scratch = holding("long.gpx", format!("<gpx>{}</gpx>", point(MIB).repeat(66)));
    assert_eq!(scratch.geoferry(&["info", "long.gpx", "--json"]).succeeds().json()["layers"][0]["rows"], 66);
}

fn written(name: &str) -> Scratch {
    let scratch = holding("t.csv", "WKT,n\nPOINT (1 2),1\n");
    scratch.geoferry(&["convert", "t.csv", name]).succeeds();
    scratch
}

#[test]
fn a_flatgeobuf_header_is_at_most_10_mib_and_a_feature_1_gib() {
    let scratch = written("big.fgb");
    let whole = scratch.read_bytes("big.fgb");
    let header_size = u32::from_le_bytes(whole[8..12].try_into().unwrap()) as usize;
    // The index of one feature has two nodes of 40 bytes.
    for (at, size, limit) in [(8, 11 * MIB, "10 MiB"), (12 + header_size + 80, 1025 * MIB, "1 GiB")] {
        scratch.write("big.fgb", [&whole[..at], &(size as u32).to_le_bytes(), &whole[at + 4..]].concat());
        lengthen(&scratch, "big.fgb", at + 4 + size);
        refusal(&scratch, "big.fgb").says(limit);
    }
}

#[test]
fn a_parquet_footer_is_at_most_256_mib() {
    let scratch = holding("big.parquet", "PAR1");
    lengthen(&scratch, "big.parquet", 258 * MIB);
    let mut file = File::options().append(true).open(scratch.path("big.parquet")).unwrap();
    file.write_all(&[(257 * MIB as u32).to_le_bytes(), *b"PAR1"].concat()).unwrap();
    refusal(&scratch, "big.parquet").says("256 MiB");
}

#[test]
fn a_geopackage_table_has_at_most_2000_columns() {
    let scratch = written("wide.gpkg");
    let columns = String::from_iter((0..2000).map(|n| format!(", c{n}")));
    let sql = format!("UPDATE sqlite_master SET sql = 'CREATE TABLE t (fid{columns})' WHERE name = 't'");
    scratch.write("widen.sql", format!(".dbconfig defensive off\nPRAGMA writable_schema = ON; {sql};"));
    scratch.sqlite("wide.gpkg", ".read widen.sql");
    refusal(&scratch, "wide.gpkg").says("too many columns");
}

#[test]
fn a_shape_is_at_most_1_gib() {
    let scratch = written("big.shp");
    let mut index = scratch.read_bytes("big.shx");
    index[104..108].copy_from_slice(&(1025 * MIB as u32 / 2).to_be_bytes());
    scratch.write("big.shx", index);
    lengthen(&scratch, "big.shp", 1026 * MIB);
    refusal(&scratch, "big.shp").says("1 GiB").says("row 1");
}

/// A FoxPro table in which each row names the one memo.
fn with_memo(rows: u32, length: usize) -> Scratch {
    let mut table = [&[0xF5, 124, 1, 1][..], &rows.to_le_bytes(), &[65, 0, 11, 0]].concat();
    table.resize(32, 0);
    table.extend(b"note\0\0\0\0\0\0\0M\0\0\0\0\x0a");
    table.resize(64, 0);
    let scratch = holding("notes.dbf", [table, b"\r".into(), b"          1".repeat(rows as usize)].concat());
    scratch.write("notes.fpt", [&[0; 512][..], &1u32.to_be_bytes(), &(length as u32).to_be_bytes()].concat());
    lengthen(&scratch, "notes.fpt", 520 + length);
    scratch
}

#[test]
fn a_memo_is_at_most_256_mib_and_so_are_its_copies() {
    refusal(&with_memo(1, 257 * MIB), "notes.dbf").says("longer than the limit of 256 MiB").says("row 1");
    let scratch = with_memo(300, MIB);
    refusal(&scratch, "notes.dbf").says("repeat the same memos").says("CHUNK_BYTES");
    scratch.geoferry(&["info", "notes.dbf", "-r", "CHUNK_BYTES=100"]).succeeds();
}
