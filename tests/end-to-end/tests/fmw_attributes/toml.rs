//! What TOML workspaces have beyond what the translations use.

use geoferry_testkit::Trial;

use crate::{TOWNS, column};

fn on_towns(transformer: &str, settings: &str) -> Trial {
    Trial::of(transformer, settings).input("Input", TOWNS)
}

fn value(expression: &str) -> String {
    let [output] = on_towns("AttributeCreator", &format!("attributes.x = {expression}")).outputs(["Output"]);
    column(&output, "x")
}

#[test]
fn a_copier_and_a_mapper_work_without_defaults() {
    let [copied] = on_towns("AttributeCopier", "attributes = { name = 'town', absent = 'canton' }").outputs(["Output"]);
    assert_eq!(copied.lines().nth(1), Some("Bern,BE,135000,Bern"));
    let [mapped] = on_towns("AttributeValueMapper", "attribute = 'canton'\nmap = { BE = 'Berne' }").outputs(["Output"]);
    assert_eq!(column(&mapped, "canton"), "Berne Berne GR Berne");
}

#[test]
fn regular_expressions_look_around_and_refer_back() {
    assert_eq!(value(r"'@ReplaceRegEx(@Value(name),(?<=h)(u),\1\1)'"), "Bern Thuun Chuur Biel");
    assert_eq!(value(r"'@SubstringRegularExpression(@Value(people),(\d)\1,matchNum=1)'"), " 00  ");
    assert_eq!(value(r"'@FindRegEx(a<b,\<)'"), "1 1 1 1");
}

#[test]
fn random_colours_follow_the_attributes() {
    let [output] = on_towns("FeatureColorSetter", "random_by = 'canton'").outputs(["Colored"]);
    let colours = Vec::from_iter(output.lines().skip(1).map(|line| line.split('"').nth(1).unwrap()));
    assert!(colours[0] == colours[1] && colours[0] != colours[2], "{output}");
}

#[test]
fn an_exploder_makes_a_list() {
    let [output] = Trial::of("AttributeExploder", "list = 'all'").input("Input", "a,b\n1,x\n").outputs(["Output"]);
    let expected = r#"[{"_attr_name":"a","_attr_value":"1"},{"_attr_name":"b","_attr_value":"x"}]"#;
    assert!(output.replace("\"\"", "\"").contains(expected), "{output}");
}

#[test]
fn settings_that_make_no_sense_are_refused() {
    for (transformer, settings, words) in [
        ("AttributeManager", "actions = { copy = 'a', value = 1 }", "an action has"),
        ("AdjacentAttributeManager", "actions = { set = 'a', value = '@Value(feature[-101].a)' }", "over 100"),
        ("AttributeCreator", "attributes.a = { value = 1, substitute = '@Value(b)' }", "constant"),
        ("AttributeFilter", "attribute = 'a'\nvalues = ['x', 'x']", "further port"),
        ("AttributeValidator", "rules = { attributes = 'a', check = 'in_range' }", "needs a value"),
        ("BulkAttributeRenamer", "add_prefix = 'a'\ncase = 'upper'", "exactly one"),
        ("BulkAttributeRemover", "regex = '('", "regular expression"),
        ("Counter", "global = true", "needs a name"),
        ("Counter", "start = 'x'", "whole number"),
        ("FeatureColorSetter", "color = '255,0,0'", "from 0 to 1"),
    ] {
        on_towns(transformer, settings).run(&[]).fails().says(words);
    }
}
