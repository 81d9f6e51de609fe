//! The ways in which features are laid out in a file.

use std::fs::File;

use geoferry_testkit::json;

use crate::*;

const WRITTEN: &str = r#"{"type":"Feature","properties":{"n":1},"geometry":{"type":"Point","coordinates":[1.0,2.0]}}"#;

#[test]
fn every_layout_gives_the_same_features() {
    let one = feature(r#"{"n":1}"#, POINT);
    let reversed = r#"{"geometry":{"coordinates":[1,2],"type":"Point"},"properties":{"n":1},"type":"Feature"}"#;
    let clean = points(&[r#"{"n":1}"#; 2]);
    let layouts = [
        format!("\u{feff}{clean}"),
        format!("{:#}", serde_json::from_str::<Value>(&clean).unwrap()).replace('\n', "\r\n"),
        format!(r#"{{"bbox":[1,2,1,2],"features":[{reversed},{reversed}],"type":"FeatureCollection"}}"#),
        format!("[{one},{one}]"),
        format!("{one}\r\n\r\n{one}"),
        format!("\x1e{one}\n\x1e{one}\n"),
        format!("\u{feff}{0}\n\u{feff}{0}\n", collection([one.clone()])),
        clean,
    ];
    for text in layouts {
        assert_eq!(lines_of(&text), [WRITTEN; 2], "{text}");
    }
}

#[test]
fn a_lone_feature_or_geometry_is_one_row() {
    assert_eq!(lines_of(feature(r#"{"n":1}"#, POINT)), [WRITTEN]);
    assert_eq!(lines_of(POINT), [WRITTEN.replace(r#""n":1"#, "")]);
}

#[test]
fn a_layer_without_features_is_written_and_read() {
    let (scratch, run) = convert(collection([]), "out.geojson", &[]);
    run.succeeds();
    assert_eq!(parsed(&scratch, "out.geojson"), json!({"type": "FeatureCollection", "name": "in", "features": []}));
    scratch.geoferry(&["convert", "out.geojson", "out.geojsonl"]).succeeds();
    assert_eq!(scratch.read("out.geojsonl"), "");
    scratch.geoferry(&["convert", "out.geojsonl", "back.geojson"]).succeeds();
    assert_eq!(each(&scratch, "back.geojson", ""), json!([]));
}

#[test]
fn the_name_and_description_are_kept_and_foreign_members_are_reported() {
    let text = r#"{"name":"Wells \"A\"","description":"Deep","licence":"CC0","type":"FeatureCollection",
        "features":[{"type":"Feature","title":"x","properties":null,"geometry":null}]}"#;
    let (scratch, run) = convert(text, "out.geojson", &[]);
    run.succeeds().says("\"licence\"").says("\"title\"");
    let out = parsed(&scratch, "out.geojson");
    assert_eq!((&out["name"], &out["description"]), (&json!("Wells \"A\""), &json!("Deep")));
}

#[test]
fn record_separators_follow_the_extension_or_the_setting() {
    let cases: [(&str, &[&str], &str); 6] = [
        ("out.geojsonl", &[], ""),
        ("out.ndjson", &[], ""),
        ("out.jsonl", &[], ""),
        ("out.geojsons", &[], "\x1e"),
        ("out.geojsons", &["-w", "RS=no"], ""),
        ("out.geojsonl", &["-w", "RS=yes"], "\x1e"),
    ];
    for (target, options, separator) in cases {
        let (scratch, run) = convert(points(&[r#"{"n":1}"#; 2]), target, options);
        run.succeeds();
        assert_eq!(scratch.read(target), format!("{separator}{WRITTEN}\n").repeat(2));
        assert_eq!(scratch.gdal_read(target)[0].column("n"), [1, 1]);
    }
}

#[test]
fn standard_input_and_output_stream() {
    let scratch = Scratch::new();
    let input = File::open(scratch.write("in.json", points(&[r#"{"n":1}"#]))).unwrap();
    let run =
        Run::of(scratch.command().args(["convert", "-", "-", "--from", "geojson", "--to", "ndjson"]).stdin(input));
    assert_eq!(run.succeeds().stdout, format!("{WRITTEN}\n"));
}

#[test]
fn a_large_file_is_the_same_on_any_number_of_threads() {
    const ROWS: usize = 60_000;
    let row = |n: usize| {
        // The last row decides a column's type and adds another.
        let value = if n + 1 == ROWS { r#"0.5,"late":true"# } else { "1.0" };
        let geometry = format!(r#"{{"type":"Point","coordinates":[{}.25,2.0]}}"#, n % 180);
        feature(&format!(r#"{{"n":{n},"text":"}},{{\"type\":\"Feature\"}}","value":{value}}}"#), &geometry)
    };
    let text = collection((0..ROWS).map(row)).replace(r#""value":1.0"#, r#""value":1"#);
    let expected: String = (0..ROWS).map(|n| row(n) + "\n").collect();
    for threads in ["1", "2", "7"] {
        let (scratch, run) = convert(&text, "out.geojsonl", &["--threads", threads]);
        run.succeeds();
        assert!(scratch.read("out.geojsonl") == expected, "the output differs on {threads} threads");
    }
}

#[test]
fn a_feature_may_be_larger_than_a_piece() {
    let line = format!(r#"{{"type":"LineString","coordinates":[{}[0.0,0.0]]}}"#, "[1.5,2.25],".repeat(300_000));
    assert!(lines_of(shapes(&[&line, "null", &line])) == [&line, "null", &line].map(|shape| feature("{}", shape)));
}
