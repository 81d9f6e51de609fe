//! AttributeManager, AttributeCreator, AttributeRenamer, AttributeCopier and the values that they set.

use crate::{TOWNS, after_setting, column, conditional, header, on, output, table};

#[test]
fn a_manager_acts_row_by_row_in_both_layouts() {
    let rows = [
        ["name", "town (old)", "", "RENAME_SET_VALUE"],
        ["canton", "area", "@LowerCase(@CurrentAttribute())", "RENAME_SET_VALUE"],
        ["", "label", "@Value(town (old)): @Evaluate(@Value(people)/1000)k", "SET_TO"],
        ["people", "people", "", "REMOVE"],
        ["", "", "", "SET_TO"],
    ];
    // The type converts nothing, however narrow it is.
    let typed = rows.map(|[input, output, value, action]| [input, output, value, "varchar(1)", action]);
    for (version, table) in [(2, table(&rows)), (5, table(&typed))] {
        let result = output(&on(TOWNS, "AttributeManager", version, &[("ATTR_TABLE", &table)]));
        assert_eq!(header(&result), "town (old),area,label");
        assert_eq!(column(&result, "area"), "be be gr be");
        assert_eq!(column(&result, "label"), "Bern: 135k Thun: 44k Chur: 38k Biel: 56k");
    }
}

#[test]
fn a_conditional_value_takes_the_first_case_and_may_leave_the_attribute_alone() {
    let cases = [["name", "Bern", "capital"], ["name", "Thun", "FME_NULL_VALUE"], ["people", "135000.0", "late"]];
    let rows = table(&[["canton", "canton", &conditional(&cases, "_FME_NO_OP_"), "SET_TO"]]);
    assert_eq!(
        column(&output(&on(TOWNS, "AttributeManager", 4, &[("ATTR_TABLE", &rows)])), "canton"),
        "capital  GR BE"
    );
}

#[test]
fn old_creators_have_a_list_and_parameters_can_be_given() {
    let trial = on(TOWNS, "AttributeCreator", 4, &[("ATTR_LIST", "a,x<comma>$(P),b,\"\",c,<lt>at<gt>")]);
    let result = output(&trial.parameter("P", "1").with_options(&["--P", "2"]));
    assert!(result.contains("\"x,2\"") && result.contains("<at>"), "{result}");
}

#[test]
fn the_name_of_an_attribute_may_be_worked_out() {
    let rows = table(&[["", "in_@Value(canton)", "SET_TO", "@Value(name)"]]);
    let result = output(&on(TOWNS, "AttributeCreator", 9, &[("ATTR_TABLE", &rows)]));
    assert_eq!([column(&result, "in_BE"), column(&result, "in_GR")], ["Bern Thun  Biel", "  Chur "]);
}

fn adjacent(value: &str, substitute: Option<&str>, reach: &str) -> geoferry_testkit::FmwTrial {
    let parameters = [
        ("ATTR_TABLE", &*table(&[["", "x", value, "SET_TO"]])),
        ("MULTI_FEATURE_MODE", "YES"),
        ("NUM_PRIOR_FEATURES", reach),
        ("NUM_SUBSEQUENT_FEATURES", reach),
        ("NULL_ATTR_MODE_DISPLAY", if substitute.is_some() { "Default Value" } else { "No Substitution" }),
        ("NULL_ATTR_VALUE", substitute.unwrap_or("<Unused>")),
    ];
    // Each file is a table of its own.
    on("n\n1\n2\n", "AttributeManager", 4, &parameters).input("", "n\n3\n").input("", "n\n4\n5\n")
}

#[test]
fn adjacent_features_are_seen_across_tables() {
    let x = |value, substitute| column(&output(&adjacent(value, substitute, "2")), "x");
    assert_eq!(x("@Value(feature[-2].n)/@Value(feature[+2].n)", None), "/3 /4 1/5 2/ 3/");
    assert_eq!(x("@Evaluate(@Value(n)-@Value(feature[-1].n))", Some("10")), "-9 1 1 1 1");
    assert_eq!(x("@Evaluate(@Value(n)+@Value(feature[-1].x))", Some("0")), "1 3 6 10 15");
    adjacent("@Value(feature[-2].n)", None, "1").check().exits(3).says("adjacent feature");
}

#[test]
fn a_missing_input_attribute_removes_or_keeps_the_output_attribute() {
    let only_bern = conditional(&[["name", "Bern", "new"]], "_FME_NO_OP_");
    for (kind, version, action) in [("AttributeRenamer", 5, "RENAME_SET_DEFAULT"), ("AttributeCopier", 7, "COPY")] {
        let canton = |handling, default| {
            let rows = table(&[["rare", "canton", action, default]]);
            let parameters = [("ATTR_TABLE", &*rows), ("MISSING_INPUT_ATTRS", handling)];
            column(&output(&after_setting(TOWNS, &[("rare", &only_bern)], kind, version, &parameters)), "canton")
        };
        assert_eq!(canton("PRESERVE", ""), "new BE GR BE");
        assert_eq!(canton("REMOVE", ""), "new   ");
        assert_eq!(canton("REMOVE", "?"), "new ? ? ?");
    }
}

#[test]
fn the_oldest_lists_have_the_new_name_first() {
    let names = |kind, version, list| header(&output(&on(TOWNS, kind, version, &[("ATTR_LIST", list)])));
    assert_eq!(names("AttributeRenamer", 1, "town,name"), "town,canton,people");
    assert_eq!(names("AttributeRenamer", 2, "name,town,\"\""), "town,canton,people");
    assert_eq!(names("AttributeCopier", 2, "\"the town\",name"), "name,canton,people,the town");
}

#[test]
fn an_evaluator_makes_one_attribute_or_overwrites_several() {
    let made = [("VAL_ATTR", "c"), ("EXPRESSION", "(@Value(a)+$(N))*2")];
    assert_eq!(column(&output(&on("a\n1\n2\n", "ExpressionEvaluator", 2, &made).parameter("N", "5")), "c"), "12 14");
    let each = [
        ("ACTION", "Overwrite Existing Attributes"),
        ("ATTRLIST", "a b"),
        ("EXPRESSION", "@CurrentAttribute()+1"),
        ("NULL_ATTR_MODE", "OTHER_NULL_VALUE_2"),
        ("NULL_ATTR_VALUE", "100"),
    ];
    let result = output(&on("a,b\n1,\n2,7\n", "ExpressionEvaluator", 3, &each));
    assert_eq!([column(&result, "a"), column(&result, "b")], ["2 3", "101 8"]);
}

#[test]
fn small_setters_set_their_attributes() {
    let set = |kind, version, parameters: &[_]| {
        column(&output(&on("n\n1\n", kind, version, parameters).parameter("P", "p q")), "x")
    };
    assert_eq!(set("ParameterFetcher", 3, &[("ATTR_LIST", "x {$(P)}")]), "p q");
    assert_eq!(set("AttributeSetter", 2, &[("DEST_ATTR", "x"), ("VAL", "&n")]), "1");
    let id = set("UniqueIdentifierGenerator", 0, &[("UUID_ATTR", "x"), ("UUID_FORMAT", "GLOBAL_ID")]);
    assert!(id.len() == 38 && id.starts_with('{') && id == id.to_uppercase(), "{id}");
    let limits = [("MIN", "-0.1"), ("MAX", "0.1"), ("PLACES", "1"), ("RESULT_ATTR", "x")];
    let numbers = column(&output(&on(&format!("n\n{}", "1\n".repeat(200)), "RandomNumberGenerator", 3, &limits)), "x");
    let tenths = numbers.split(' ').map(|number| (number.parse::<f64>().unwrap() * 10.0).round() as i32);
    assert_eq!(std::collections::BTreeSet::from_iter(tenths), [-1, 0, 1].into());
}

#[test]
fn check_finds_an_unknown_function_even_in_a_case() {
    for value in ["@Frobnicate(1)".to_owned(), conditional(&[["name", "Bern", "@Frobnicate(1)"]], "")] {
        let rows = table(&[["", "x", "SET_TO", &value]]);
        on(TOWNS, "AttributeCreator", 9, &[("ATTR_TABLE", &rows)]).check().exits(3).says("the function @Frobnicate");
    }
    on(TOWNS, "AttributeManager", 5, &[("ATTR_TABLE", "a b c SHUFFLE")]).check().exits(3).says("layout of ATTR_TABLE");
}
