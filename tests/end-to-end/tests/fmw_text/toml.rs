use geoferry_testkit::Trial;

use crate::{columns, csv_of};

#[track_caller]
fn result(transformer: &str, settings: &str, value: &str) -> String {
    let [output] = Trial::of(transformer, settings).input("Input", &csv_of("a", &[value])).outputs(["Output"]);
    columns(&output, &["a"]).concat()
}

#[test]
fn settings_have_defaults() {
    let replacer = "replacements = { attributes = 'a', find = 'ST', replace = 'Street' }";
    assert_eq!(result("StringReplacer", replacer, "Main st"), "Main Street");
    assert_eq!(result("AttributeTrimmer", "attributes = 'a'", " x y\t"), "x y");
    assert_eq!(result("StringPadder", "attributes = 'a'\nwidth = 3\nside = 'right'", "x"), "x  ");
    assert_eq!(result("StringFormatter", "attributes = 'a'\nformat = '%.1f (m, \"high\")'", "3"), "3.0 (m, \"high\")");
    assert_eq!(result("DateTimeConverter", "attributes = 'a'\noutput_format = '%d.%m.%Y'", "2024-01-31"), "31.01.2024");
    assert_eq!(
        result("DateTimeCalculator", "start = '@Value(a)'\nadd = 'P1D'\nresult = 'a'", "2024-02-28"),
        "20240229"
    );
    assert_eq!(result("JSONFormatter", "document = '@Value(a)'\nresult = 'a'", "[ 1, { } ]"), "[1,{}]");
    let every = "document = '@Value(a)'\nqueries = { a = 'json[*][\"n\"]' }";
    assert_eq!(result("JSONExtractor", every, r#"[{"n":1},{},{"n":2}]"#), "[ 1, 2 ]");
}

#[test]
fn mistakes_in_settings_are_named() {
    let fails = |transformer, settings, words| {
        Trial::of(transformer, settings).input("Input", "a\n1\n").run(&["Output"]).fails().says(words);
    };
    fails("JSONExtractor", "document = '{}'\nqueries = { a = 'json[x]' }", "from character 6 on");
    fails("JSONFlattener", "", "give either document or file");
    fails("DateTimeCalculator", "start = '20240101'\nresult = 'b'", "give one of add, subtract and end");
    fails("DateTimeConverter", "attributes = 'a'\noutput_format = '%Q'", "%Q");
    fails("ListElementCounter", "list = 'p{}.k'\nresult = 'n'", "name a whole list");
    fails("StringPairReplacer", "attribute = 'a'\npairs = [['x']]\nresult = 'a'", "pair 1");
}

#[test]
fn the_arrays_of_a_file_are_lists() {
    let feature = |p| format!(r#"{{"type":"Feature","geometry":null,"properties":{{"id":1,"p":{p}}}}}"#);
    let features = ["[10,9]", "null", "[]", "[3,null,2]"].map(feature).join(",");
    let trial = Trial::of("ListSorter", "list = 'p'").input_file(
        "Input",
        "in.geojson",
        format!(r#"{{"type":"FeatureCollection","features":[{features}]}}"#),
        "",
    );
    assert_eq!(columns(&trial.outputs(["Output"])[0], &["p"]), ["[9,10]", "", "[]", "[null,2,3]"]);
}
