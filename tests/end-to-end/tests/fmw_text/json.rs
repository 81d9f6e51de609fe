use geoferry_testkit::{Fmw, Scratch};

use crate::{chain, columns, csv_of, is_refused, output, shown};

const DOCUMENT: (&str, &str) = ("JSON_DOCUMENT", "@Value(j)");
const TOWN: &str =
    r#"{"name":"Åre","at":{"x":13.1,"z":null},"lifts":[{"id":1,"top":{"z":1274}},{"id":2}],"tags":["a","b"]}"#;

#[test]
fn a_flattener_makes_dotted_names_and_lists() {
    let flattener = ("JSONFlattener", 7, &[DOCUMENT, ("RECURSIVE", "YES"), ("NEW_ATTRIBUTES", "name buffer")][..]);
    let text = [("PARM_LINE", "@Value(lifts{0}.top.z)/@Value(lifts{1}.id)/@Value(tags{1})"), ("VAL_ATTR", "b")];
    let csv = csv_of("j", &[TOWN, r#"{"id":"new","tags":"none"}"#]);
    assert_eq!(
        output(&csv, &[flattener, ("StringConcatenator", 6, &text)], &["id", "name", "at.x", "tags", "b"]),
        ["0|Åre|13.1||1274/2/b", "new|||none|//"]
    );
    assert_eq!(output(&csv_of("j", &[r#"[{"a":1},{"a":2}]"#]), &[flattener, shown!("array{}.a")], &["shown"]), ["1;2"]);
}

#[test]
fn a_flattener_may_leave_inner_values_as_text() {
    let parameters = [DOCUMENT, ("RECURSIVE", "No"), ("RECURSIVE_LOOKUP", "NO"), ("PREFIX_STRING", "t_")];
    assert_eq!(
        output(&csv_of("j", &[TOWN]), &[("JSONFlattener", 6, &parameters)], &["t_name", "t_at"]),
        [r#"Åre|{ "x" : 13.1, "z" : null }"#]
    );
}

#[test]
fn what_is_not_json_is_rejected_with_its_position() {
    let trial = chain(&csv_of("j", &["{}", "{\"a\":\n1,}"]), &[("JSONFlattener", 7, &[DOCUMENT])]);
    trial.run(&["OUTPUT"]).fails().says("line 2 column 3");
    let trial =
        chain(&csv_of("j", &["[1]", "[1", "", "7"]), &[("JSONValidator", 3, &[DOCUMENT, ("ERROR_LIST_ATTR", "e")])]);
    assert_eq!(trial.outputs(["PASSED", "FAILED"]).map(|csv| columns(&csv, &["id"]).concat()), ["0", "123"]);
}

#[test]
fn an_extractor_answers_queries() {
    let queries = [
        ("x", r#"json["at"]["x"]"#),
        ("second", r#"json["lifts"][1]"#),
        ("joined", r#"json["name"] + " has " + json["lifts"].size"#),
        ("kind", r#"json["tags"].type"#),
        ("id", r#"json["none"]"#),
    ];
    let table = queries.map(|(name, query)| format!("{name} {}", Fmw::encode(query))).join(" ");
    let trial = chain(&csv_of("j", &[TOWN]), &[("JSONExtractor", 6, &[DOCUMENT, ("EXTRACT_QUERY_TABLE", &table)])]);
    trial.run(&["EVALUATED"]).succeeds().says("documents lack what the query for id names");
    assert_eq!(
        columns(&trial.written("EVALUATED"), &queries.map(|(name, _)| name)),
        [r#"13.1|{ "id" : 2 }|Åre has 2|array|"#]
    );
    is_refused(("JSONExtractor", 6, &[DOCUMENT, ("EXTRACT_QUERY_TABLE", "a json[*]")]), "[*]");
}

#[test]
fn a_fragmenter_makes_a_feature_of_each_value() {
    let fragments = |query, flatten, names: &[&str]| {
        let parameters = [
            ("JSON_ATTR", "j"),
            ("JSON_QUERY", query),
            ("EXPLODE_FORMAT", "JSON"),
            ("EXTRACT_ATTR", flatten),
            ("RECURSIVE", "YES"),
            ("REJECT_EMPTY_LISTS", "YES"),
        ];
        let trial = chain(&csv_of("j", &[TOWN, "{}"]), &[("JSONFragmenter", 9, &parameters)]);
        let [fragments, rejected] = trial.outputs(["FRAGMENTS", "<REJECTED>"]);
        assert_eq!(columns(&rejected, &["id", "j"]), ["1|{}"]);
        columns(&fragments, names)
    };
    assert_eq!(fragments(r#"json["lifts"][*]"#, "Yes", &["id", "top.z", "json_index"]), ["1|1274|0", "2||1"]);
    assert_eq!(
        fragments(r#"json["at"] + json["tags"][*]"#, "No", &["id", "j", "json_type", "json_index"]),
        [r#"0|{ "x" : 13.1, "z" : null }|object|at"#, "0|a|string|0", "0|b|string|1"]
    );
}

#[test]
fn a_formatter_indents_a_file_and_drops_nulls() {
    let parameters = [
        ("READ_FROM_FILE", "YES"),
        ("FILEPATH_OR_URL", "some.json"),
        ("FORMAT", "Pretty Print"),
        ("INDENT_STYLE", "2 spaces"),
        ("REMOVE_NULLS", "Yes"),
        ("OUTPUT_ATTR", "b"),
    ];
    let trial = chain("a\n1\n", &[("JSONFormatter", 4, &parameters)]);
    trial.scratch.write("some.json", r#"{"a":[1,null,2],"b":{"c":12345678901234567890123,"d":null}}"#);
    assert_eq!(
        columns(&trial.outputs(["OUTPUT"])[0], &["b"]),
        ["{\n  \"a\" : [ 1, 2 ],\n  \"b\" : {\n    \"c\" : 12345678901234567890123\n  }\n}"]
    );
}

#[test]
fn a_document_may_be_at_a_url() {
    let server = Scratch::new();
    server.write("town.json", TOWN);
    let address = server.serve();
    let csv =
        csv_of("url", &[&format!("http://{address}/town.json"), &format!("http://{address}/none.json?key=secret")]);
    let trial = chain(&csv, &[("JSONFlattener", 7, &[("READ_FROM_FILE", "YES"), ("FILEPATH_OR_URL", "@Value(url)")])]);
    let [output, rejected] = trial.outputs(["OUTPUT", "<REJECTED>"]);
    assert_eq!(columns(&output, &["name"]), ["Åre"]);
    assert_eq!(
        columns(&rejected, &["fme_rejection_message"]),
        ["cannot read the URL: the server has no such file (HTTP status 404)"]
    );
}

#[test]
fn a_deeply_nested_document_loses_nothing() {
    let deep = "[".repeat(5000) + &"]".repeat(5000);
    let formatter = ("JSONFormatter", 4, &[DOCUMENT, ("FORMAT", "Linear"), ("OUTPUT_ATTR", "b")][..]);
    assert_eq!(output(&csv_of("j", &[&deep]), &[formatter], &["b"]), [deep]);
}
