//! The format JSON.

use geoferry_testkit::json;

use crate::*;

fn copied(content: &str, options: &str) -> Run {
    let scratch = Scratch::new();
    scratch.write("in.json", content);
    geoferry(&scratch, &format!("convert in.json - --from JSON --to JSON {options}"))
}

#[test]
fn values_layers_and_geometry_survive() {
    let text = r#"[
{"json_featuretype":"stops","id":123456789012345678901234567890,"tags":{"a":[]},"json_geometry":"POINT (1 2.5)"},
{"json_featuretype":"stops","id":"02","note":null},
{"json_featuretype":"lines","open":true}
]
"#;
    assert_eq!(copied(text, "").succeeds().stdout, text);
}

#[test]
fn a_query_finds_the_rows() {
    let text = r#"{"pages": [{"a]": [{"n": 1}, [2, 3]]}, {"a]": [{"n": 4}]}, 5]}"#;
    let rows = |query: &str| copied(text, &format!("-w WRITE_LAYER=no -r QUERY={query}"));
    let all = json!([{"n": 1}, {"attribute0": 2, "attribute1": 3}, {"n": 4}]);
    assert_eq!(rows(r#"json["pages"][*]["a]"][*]"#).succeeds().json(), all);
    assert_eq!(rows(r#"json["pages"][1][*][0]"#).succeeds().json(), json!([{"n": 4}]));
    assert_eq!(rows(r#"json["absent"]"#).succeeds().says("finds no rows").json(), json!([]));
    rows(r#"json["pages"][2]"#).fails().says("an object or an array");
    rows("pages[0]").exits(2).says("QUERY");
}

#[test]
fn each_line_may_be_a_document() {
    let lines = "{\"a\": {\"n\": 1}}\r\n\r\n{\"a\": {\"n\": 2}}\r\n";
    let rows = |text: &str, options: &str| copied(text, &format!("-w WRITE_LAYER=no{options}")).succeeds().json();
    assert_eq!(rows(lines, ""), json!([{"a": {"n": 1}}, {"a": {"n": 2}}]));
    assert_eq!(rows(lines, r#" -r QUERY=json["a"]"#), json!([{"n": 1}, {"n": 2}]));
    assert_eq!(rows("[1]\n[2]\n", ""), json!([{"attribute0": 1}, {"attribute0": 2}]));
}

#[test]
fn nested_values_do_not_depend_on_the_layout() {
    let indented = r#"{"a": {
        "b c": [ "\" x", "\\" , 1.50 ]
    }}"#;
    let line = r#"{"a":{"b c":["\" x","\\",1.50]}}"#;
    assert_eq!(copied(indented, "-w WRITE_LAYER=no").succeeds().stdout, format!("[\n{line}\n]\n"));
}

#[test]
fn other_encodings_are_refused_with_their_line() {
    let scratch = Scratch::new();
    scratch.write("in.json", b"[\n{\"town\": \"Z\xfcrich\"}]");
    geoferry(&scratch, "info in.json --from JSON").fails().says("in.json, line 2").says("save the file as UTF-8");
}

#[test]
fn flattening_makes_columns_and_lists() {
    let text = r#"{"at": {"town": {"name": "Bern"}}, "stops": [{"to": {"x": 1}}, {"to": {"x": 2}}], "none": []}"#;
    let expected = json!([{"json_featuretype": "in", "at.town.name": "Bern", "stops": [{"to.x": 1}, {"to.x": 2}]}]);
    assert_eq!(copied(text, "-r FLATTEN=yes").succeeds().json(), expected);
}

#[test]
fn faults_are_placed() {
    copied("\n", "").fails().says("empty");
    copied("{\"a\": 1}\n{\"a\": ", "").fails().says("line 2");
    copied("[{\"a\": 1},\n{\"a\": }]", "").fails().says("line 2");
    copied("[{\"a\": 1},\n{\"a\": 1, \"a\": 2}]", "").fails().says("in.json, line 2").says("two values");
    copied(&format!("{{\"a\": {}{}}}", "[".repeat(99), "]".repeat(99)), "-r FLATTEN=yes").fails().says("nested");
}
