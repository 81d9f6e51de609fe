use geoferry_testkit::{Scratch, json};

use crate::fixtures::*;

fn table(letter: u8, width: u8, decimals: u8, values: &[&[u8]]) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("in.dbf", column_dbf(letter, width, decimals, values));
    scratch
}

#[test]
fn each_type_has_values_and_nulls() {
    let scratch = Scratch::new();
    let fields = [
        ("c", b'C', 9, 0),
        ("i", b'N', 4, 0),
        ("r", b'N', 24, 15),
        ("f", b'F', 19, 11),
        ("d", b'D', 8, 0),
        ("l", b'L', 1, 0),
    ];
    let rows: [&[&[u8]]; 4] = [
        &[b" a b", b" -12", b"     123.450000000000003", b" 1.50000000000e+003", b"20240229", b"T"],
        &[b"x\0junk", b"+7", b"68,5", b"-.5", b"00010101", b"n"],
        &[b"", b"****", b"************************", b"", b"00000000", b"?"],
        &[b"\0\0\0\0\0\0\0\0\0", b"", b"", b"\0\0", b"", b" "],
    ];
    scratch.write("in.dbf", dbf(&fields, &rows));
    let layer = read(&scratch, "in.dbf", &[]);
    assert_eq!(layer.geometry_type, "None");
    let rows: Vec<_> = layer.rows.iter().map(|row| json!(row.attributes)).collect();
    assert_eq!(rows[0], json!({"c": "a b", "i": -12, "r": 123.45, "f": 1500.0, "d": "2024-02-29", "l": true}));
    assert_eq!(rows[1], json!({"c": "x", "i": 7, "r": 68.5, "f": -0.5, "d": "0001-01-01", "l": false}));
    assert!(layer.rows[2..].iter().all(|row| row.attributes.values().all(|value| value.is_null())));

    scratch.geoferry(&["info", "in.dbf"]).succeeds().says("TRIM_LEADING_BLANKS=no keeps them (1)");
    assert_eq!(read(&scratch, "in.dbf", &["-r", "TRIM_LEADING_BLANKS=no"]).column("c")[0], " a b");
}

#[test]
fn wide_numbers_keep_every_digit() {
    let cases: [(u8, u8, [&str; 2]); 4] = [
        (20, 0, ["9007199254740993", "-9223372036854775808"]),
        (20, 0, ["1", "99999999999999999999"]),
        (22, 2, ["0.25", "123456789012345678.91"]),
        (50, 0, ["1", "1234567890123456789012345678901234567890123"]),
    ];
    for (width, decimals, values) in cases {
        let scratch = table(b'N', width, decimals, &values.map(str::as_bytes));
        let lines = csv_lines(&scratch, "in.dbf", &["-r", "CHUNK_BYTES=1"]);
        assert_eq!(lines.iter().map(|line| line.trim_matches('"')).collect::<Vec<_>>(), values);
    }
    assert_eq!(read(&table(b'N', 20, 0, &[b"5"]), "in.dbf", &[]).fields[0].1, "Integer64");
    assert_eq!(read(&table(b'N', 30, 16, &[b"0.3000000000000000"]), "in.dbf", &[]).fields[0].1, "Real");
}

#[test]
fn a_value_against_its_type_fails_or_widens_the_column() {
    for (letter, value, widened) in
        [(b'N', "1.5", json!(1.5)), (b'N', "n/a", json!("n/a")), (b'D', "20230231", json!("20230231"))]
    {
        let scratch = table(letter, 8, 0, &[b"", value.as_bytes()]);
        convert(&scratch, "in.dbf", "out.gpkg", &[]).fails().says("row 2").says(value).says("CHECK_ALL_ROWS");
        assert_eq!(read(&scratch, "in.dbf", &["-r", "CHECK_ALL_ROWS=yes"]).column("v"), [json!(null), widened]);
    }
}

#[test]
fn the_encoding_comes_from_the_setting_the_cpg_or_the_language_byte() {
    let scratch = points(1);
    scratch.write("in.dbf", column_dbf(b'C', 20, 0, &[b"\xd6\xd0\xce\xc4"]));
    convert(&scratch, "in.shp", "out.gpkg", &[]).fails().says("in.dbf").says("row 1").says("ENCODING");
    patch(&scratch, "in.dbf", 29, &[0x4D]);
    assert_eq!(read(&scratch, "in.shp", &[]).column("v"), ["中文"]);
    scratch.write("in.cpg", "1252\r\n");
    assert_eq!(read(&scratch, "in.shp", &[]).column("v"), ["ÖÐÎÄ"]);
    assert_eq!(read(&scratch, "in.shp", &["-r", "ENCODING=cp1251"]).column("v"), ["ЦРОД"]);
    convert(&scratch, "in.shp", "out.gpkg", &["-r", "ENCODING=klingon"]).exits(2).says("klingon");
}

#[test]
fn half_a_character_is_left_out_only_in_a_declared_encoding() {
    let scratch = table(b'C', 3, 0, &["жж".as_bytes()]);
    convert(&scratch, "in.dbf", "out.gpkg", &[]).fails().says("ENCODING");
    scratch.write("in.cpg", "UTF-8");
    convert(&scratch, "in.dbf", "out.gpkg", &[]).succeeds().says("part of a character");
    assert_eq!(layer(&scratch, "out.gpkg").column("v"), ["ж"]);
}

#[test]
fn fields_of_one_name_stay_apart() {
    let scratch = Scratch::new();
    scratch.write("in.dbf", dbf(&[("a", b'N', 1, 0), ("a", b'N', 1, 0), ("", b'N', 1, 0)], &[&[b"1", b"2", b"3"]]));
    assert_eq!(json!(read(&scratch, "in.dbf", &[]).rows[0].attributes), json!({"a": 1, "a_2": 2, "field_3": 3}));
}

#[test]
fn foxpro_types_and_null_flags_are_read() {
    let scratch = Scratch::new();
    let fields = [
        ("i", b'I', 4, 0),
        ("b", b'B', 8, 0),
        ("y", b'Y', 8, 4),
        ("t", b'T', 8, 0),
        ("m", b'M', 4, 0),
        ("_NullFlags", b'0', 1, 0),
    ];
    let noon = [2_440_589u32.to_le_bytes(), 43_200_000u32.to_le_bytes()].concat();
    let rows: [&[&[u8]]; 2] = [
        &[&(-5i32).to_le_bytes(), &0.1f64.to_le_bytes(), &12_345i64.to_le_bytes(), &noon, &8u32.to_le_bytes(), &[0]],
        &[&[0; 4], &[0; 8], &[0; 8], &[0; 8], &[0; 4], &[1]],
    ];
    scratch.write("in.dbf", dbf(&fields, &rows));
    patch(&scratch, "in.dbf", 0, &[0x30]);
    patch(&scratch, "in.dbf", 32 + 18, &[2]);
    convert(&scratch, "in.dbf", "out.csv", &[]).fails().says(".fpt");
    scratch.write("in.fpt", [&[0, 0, 0, 9, 0, 0, 0, 64][..], &[0; 504], &[0, 0, 0, 1, 0, 0, 0, 4], b"memo"].concat());
    assert_eq!(csv_lines(&scratch, "in.dbf", &[]), ["-5,0.1,1.2345,1970-01-02T12:00:00,memo", ",0.0,0.0000,,"]);
}

#[test]
fn dbase_memos_are_read() {
    let scratch = table(b'M', 10, 0, &[b"         1", b"", b"         2"]);
    let counted = [&[0xFF, 0xFF, 8, 0, 12, 0, 0, 0][..], b"four", &[0; 500]].concat();
    scratch.write("in.dbt", [&[0; 512][..], &counted, &[b'x'; 600], &[0x1A]].concat());
    assert_eq!(read(&scratch, "in.dbf", &[]).column("v"), [json!("four"), json!(null), json!("x".repeat(600))]);
}
