//! FME's options for the plain formats.

use geoferry_testkit::{Value, json};

use crate::*;

type Pairs<'a> = &'a [(&'a str, &'a str)];

fn from_to(reader: (&str, &str, Pairs<'_>), layer: &str, writer: (&str, Pairs<'_>), columns: Pairs<'_>) -> Fmw {
    Fmw::new()
        .reader("IN_1", reader.0, reader.1, reader.2)
        .source(layer, "IN_1", &[], &[])
        .writer("OUT_1", writer.0, "out.txt", writer.1)
        .sink("rows", "OUT_1", columns, &[])
        .link(layer, "rows")
}

const AS_JSON: (&str, Pairs<'_>) = ("JSON", &[("WRITE_GEOMETRY", "NO"), ("WRITE_FEATURE_TYPE_KEY", "NO")]);

fn written(scratch: &Scratch) -> Value {
    serde_json::from_str(&scratch.read("out.txt")).unwrap()
}

#[test]
fn lines_are_read_and_written() {
    let scratch = Scratch::new();
    scratch.write("in.txt", b"title\nZ\xFCrich\n");
    let reader: Pairs<'_> = &[("SKIP_LINES", "1"), ("ENCODING", "windows-1252")];
    let writer: Pairs<'_> = &[("END_OF_LINE", "Windows"), ("ENCODING", "UTF-8"), ("OVERWRITE_FILE", "NO")];
    let workspace =
        from_to(("TEXTLINE", "in.txt", reader), "text_line", ("TEXTLINE", writer), &[("text_line_data", "buffer")]);
    let workspace = workspace.set("rows", "FEAT_GEOMTYPE", "text_line_none");
    for _ in 0..2 {
        scratch.run_fmw(&workspace, &[]).succeeds().does_not_say("warning");
    }
    assert_eq!(scratch.read("out.txt"), "\u{feff}Zürich\r\nZürich\r\n");
}

#[test]
fn json_is_queried_and_flattened() {
    let scratch = Scratch::new();
    scratch.write("in.json", r#"{"items": [{"id": 7, "at": {"town": "Bern"}, "other": 1}]}"#);
    let query = format!("stops {}", Fmw::encode(r#"json["items"][*]"#));
    let reader =
        [("SCAN_MODE", "QUERY"), ("QUERY_TABLE", &query), ("FLATTEN_MODE", "ALL_LEVELS"), ("GEOMETRY_FORMAT", "None")];
    let workspace = from_to(("JSON", "in.json", &reader), "stops", AS_JSON, &[("id", "int"), ("at.town", "string")]);
    scratch.run_fmw(&workspace, &[]).succeeds();
    assert_eq!(written(&scratch), json!([{"id": 7, "at.town": "Bern"}]));
}

#[test]
fn a_listing_is_filtered_and_null_takes_anything() {
    let scratch = with_towns("in/deep/towns.csv");
    scratch.write("in/other.txt", "");
    let options = [("GLOB_PATTERN", "*.csv"), ("RECURSE_DIRECTORIES", "YES"), ("RETRIEVE_FILE_PROPERTIES", "YES")];
    let columns = [("path_rootname", "string"), ("path_filesize", "int")];
    scratch
        .run_fmw(&from_to(("PATH", "in", &options), "PATH", ("NULL", &[]), &columns), &[])
        .succeeds()
        .says("1 written");
    assert!(!scratch.exists("out.txt"));
    scratch.run_fmw(&from_to(("PATH", "in", &options), "PATH", AS_JSON, &columns), &[]).succeeds();
    assert_eq!(written(&scratch), json!([{"path_rootname": "towns", "path_filesize": TOWNS.len()}]));
}

#[test]
fn what_is_not_reproduced_is_refused() {
    for (format, option, value) in [
        ("PATH", "MODIFIED_AFTER", "20240101"),
        ("PATH", "GLOB_PATTERN", "C:/other/*.csv"),
        ("TEXTLINE", "READ_BOTTOM_UP", "Yes"),
        ("JSON", "GEOMETRY_FORMAT", "GeoJSON"),
    ] {
        let workspace = from_to((format, "in", &[(option, value)]), "all", AS_JSON, &[]);
        Scratch::new().check_fmw(&workspace).exits(3).says(value);
    }
}
