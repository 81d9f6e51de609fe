//! Transformers that send features to ports by their attributes.

use geoferry_testkit::Fmw;

use crate::{TOWNS, after_setting, clause, column, conditional, on};

fn tester(clauses: &[String], logic: &str, composite: &str) -> geoferry_testkit::FmwTrial {
    on(TOWNS, "Tester", 4, &[("TEST_CLAUSE", &clauses.join("\n")), ("BOOL_OP", logic), ("COMPOSITE_TEST", composite)])
}

fn passing(clauses: &[String], logic: &str, composite: &str) -> String {
    column(&tester(clauses, logic, composite).outputs(["PASSED", "FAILED"])[0], "name")
}

#[test]
fn a_tester_has_fmes_operators_and_modes() {
    for (mode, left, operator, right, names) in [
        ("TEST", "@Value(people)", ">", "50000", "Bern Biel"),
        ("STRING_TEST", "@Value(people)", ">", "50000", "Biel"),
        ("TEST", "@Value(canton)", "NOT_=", "BE", "Chur"),
        ("TEST", "@Value(canton)", "=", "gr", ""),
        ("CASE_INSENSITIVE_TEST", "@Value(canton)", "=", "gr", "Chur"),
        ("CASE_SENSITIVE_TEST", "@Value(name)", "CONTAINS", "h", "Thun Chur"),
        ("CASE_SENSITIVE_TEST", "@Value(name)", "BEGINS_WITH", "b", ""),
        ("NUM_TEST", "@Value(people)", "RANGE", "(38000,56000]", "Thun Biel"),
        ("TEST", "@Value(name)", "IN", "Biel,Thun", "Thun Biel"),
        ("TEST", "@Value(name)", "CONTAINS_REGEX", "(?<=h)ur", "Chur"),
        ("TEST", "@Value(name)", "TYPE", "INT", ""),
        ("TEST", "absent", "NOT_ATTRIBUTE_HAS_A_VALUE", "", "Bern Thun Chur Biel"),
        ("TEST", "name", "ATTRIBUTE_IS_MISSING", "", ""),
    ] {
        assert_eq!(passing(&[clause(mode, left, operator, right)], "OR", ""), names, "{mode} {operator} {right}");
    }
}

#[test]
fn clauses_are_joined_by_a_word_or_a_formula() {
    let clauses = [
        clause("TEST", "@Value(name)", "=", "Chur"),
        clause("TEST", "@Value(canton)", "=", "BE"),
        clause("TEST", "@Value(people)", "<", "50000"),
    ];
    assert_eq!(passing(&clauses[1..], "AND", "<Unused>"), "Thun");
    assert_eq!(passing(&clauses, "COMPOSITE", "1 OR 2 AND NOT 3"), "Bern Chur Biel");
    assert_eq!(passing(&clauses, "COMPOSITE", "(1 or 2) and 3"), "Thun Chur");
    tester(&clauses, "COMPOSITE", "1 AND 4").check().exits(3).says("composite test");
    tester(&[clause("TEST", "a", "ENCODABLE_IN", "x")], "OR", "").check().exits(3).says("operator ENCODABLE_IN");
}

#[test]
fn a_test_filter_may_name_a_port_twice_and_send_to_every_match() {
    let test = |left, right| {
        let clause = Fmw::encode(&clause("TEST", left, "=", right));
        format!(r#""BOOL_OP,OR,COMPOSITE_TEST,""""""1"""""",TEST_CLAUSE,{clause}""#)
    };
    let tests = [test("@Value(name)", "Thun"), test("@Value(canton)", "BE"), test("@Value(name)", "Chur")];
    let list = format!("{},small,{},bernese,{},small", tests[0], tests[1], tests[2]);
    for (mode, bernese) in [("FIRST", "Bern Biel"), ("ALL", "Bern Thun Biel")] {
        let parameters = [("TEST_LIST", &*list), ("DEFAULT_VALUE", "rest"), ("PASSED_TEST_GROUP_OUTPUT", mode)];
        let results = on(TOWNS, "TestFilter", 3, &parameters).outputs(["small", "bernese", "rest"]);
        assert_eq!(results.map(|csv| column(&csv, "name")), ["Thun Chur", bernese, ""]);
    }
}

#[test]
fn the_oldest_test_filter_has_escaped_each_test_as_a_whole() {
    let test = Fmw::encode(r#"TEST_CLAUSE,"TEST @Value(canton) = GR",TEST_LIST,"&canton,=,GR",BOOL_OP,OR"#);
    let results =
        on(TOWNS, "TestFilter", 0, &[("TEST_LIST", &format!("{test},east"))]).outputs(["east", "<UNFILTERED>"]);
    assert_eq!(results.map(|csv| column(&csv, "name")), ["Chur", "Bern Thun Biel"]);
}

#[test]
fn an_attribute_filter_tells_empty_null_missing_and_letter_case_apart() {
    let cases = [["n", "1", "a"], ["n", "2", "A"], ["n", "3", ""], ["n", "4", "FME_NULL_VALUE"], ["n", "5", "b"]];
    let parameters =
        [("ATTR_NAME", "x"), ("ATTR_VALUES", "<lt>Empty<gt>,<lt>Missing<gt>,<lt>Null<gt>,<lt>Unfiltered<gt>,a,A")];
    let value = conditional(&cases, "_FME_NO_OP_");
    let trial = after_setting("n\n1\n2\n3\n4\n5\n6\n", &[("x", &value)], "AttributeFilter", 6, &parameters);
    let results = trial.outputs(["A", "<EMPTY>", "<NULL>", "<UNFILTERED>", "<MISSING>"]);
    assert_eq!(results.map(|csv| column(&csv, "n")), ["2", "3", "4", "5", "6"]);
}

#[test]
fn a_feature_type_filter_goes_by_the_attribute_of_that_name() {
    let parameters = [("ATTRIBUTES", "<lt>Blank<gt>,<lt>Unfiltered<gt>,GR")];
    let trial = after_setting(TOWNS, &[("fme_feature_type", "@Value(canton)")], "FeatureTypeFilter", 4, &parameters);
    assert_eq!(trial.outputs(["GR", "<UNFILTERED>"]).map(|csv| column(&csv, "name")), ["Chur", "Bern Thun Biel"]);
}

#[test]
fn the_first_range_that_holds_a_number_wins() {
    let parameters = [("IN_ATTR", "people"), ("LUT", ",44000,small,44000,56000,middle")];
    let results = on(TOWNS, "AttributeRangeFilter", 0, &parameters).outputs(["small", "middle", "<UNFILTERED>"]);
    assert_eq!(results.map(|csv| column(&csv, "name")), ["Thun Chur", "Biel", "Bern"]);
}

#[test]
fn a_validator_tells_the_first_failure_and_lists_all() {
    let rules = "people$RANGE$<openbracket>0<comma>50000<closebracket>/\
        canton$ATTRIBUTE_UNIQUE$<Unused>/name,canton$MINIMUM_LENGTH$2";
    let [passed, failed] = on(TOWNS, "AttributeValidator", 5, &[("TABLE", rules)]).outputs(["PASSED", "FAILED"]);
    assert_eq!([column(&passed, "name"), column(&failed, "name")], ["Chur", "Bern Thun Biel"]);
    let biel = failed.lines().last().unwrap();
    assert_eq!(biel.matches("Attribute 'people' with value '56000' fails check for in Range '[0,50000]'").count(), 2);
    assert_eq!(biel.matches("Attribute 'canton' with value 'BE' fails check for uniqueness").count(), 1);
}
