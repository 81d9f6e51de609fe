//! Transformers that keep, remove, rename or explode many attributes at once.

use crate::{Parameters, TOWNS, after_setting, column, header, on, output};

const LIST: Parameters<'_> = &[("parts{0}.kind", "k"), ("parts{0}.size", "s")];

#[test]
fn a_keeper_keeps_fmes_attributes_and_a_remover_takes_lists() {
    let keeper = after_setting(TOWNS, &[("fme_color", "red")], "AttributeKeeper", 3, &[("KEEP_ATTRS", "people,name")]);
    let kept = output(&keeper);
    assert_eq!([header(&kept), column(&kept, "fme_color")], ["name,people", "red red red red"]);
    let parameters = [("REMOVE_ATTRS", "canton"), ("LIST_ATTRS", "parts<opencurly><closecurly>")];
    assert_eq!(header(&output(&after_setting(TOWNS, LIST, "AttributeRemover", 1, &parameters))), "name,people");
}

#[test]
fn a_bulk_remover_matches_names_and_the_members_of_lists() {
    let result = output(&after_setting(TOWNS, LIST, "BulkAttributeRemover", 3, &[("ATTR_EXP", "^.a|kind")]));
    assert_eq!(header(&result), "people");
    let result = output(&after_setting(TOWNS, LIST, "BulkAttributeRemover", 3, &[("ATTR_EXP", "kind")]));
    assert!(result.contains("size") && !result.contains("kind"), "{result}");
}

fn renamed(csv: &str, action: &str, others: Parameters<'_>) -> String {
    let usual = [("PATTERN_ACTION_DISP", action), ("ATTRCHOICE", "All Attributes")];
    header(&output(&on(csv, "BulkAttributeRenamer", 5, &[others, &usual].concat())))
}

#[test]
fn a_bulk_renamer_renames_all_at_once() {
    assert_eq!(renamed("a,x_a\n1,2\n", "ADDPREFIX", &[("REPLACE_STR", "x_")]), "x_a,x_x_a");
    assert_eq!(renamed("a,x.a,xyb\n1,2,3\n", "REMOVEPREFIX", &[("REPLACE_STR", "x.")]), "a,xyb");
    assert_eq!(renamed("Ab,cD\n1,2\n", "CASECHANGE", &[("CASE_CHANGE_TYPE", "lower")]), "ab,cd");
    let swap = [("REPLACE_PATTERN", "^(A)(.)$"), ("REPLACE_STR", r"\2\1"), ("CASE_DISP", "NO")];
    assert_eq!(renamed("ab,cd\n1,2\n", "PCREGEXPREPLACE", &swap), "ba,cd");
    let copy = [("ATTRCHOICE_ACTION", "SELECTED"), ("ATTRLIST", "b"), ("REPLACE_STR", "2"), ("MODE_CHOICE", "COPY")];
    assert_eq!(renamed("a,b\n1,2\n", "ADDSUFFIX", &copy), "a,b,b2");
}

#[test]
fn the_rule_may_differ_between_features() {
    let canton = geoferry_testkit::Fmw::encode("_@Value(canton)");
    let parameters = [
        ("PATTERN_ACTION_DISP", "ADDSUFFIX"),
        ("ATTRCHOICE", "Selected Attributes"),
        ("ATTRLIST", "name"),
        ("REPLACE_STR", &canton),
    ];
    let result = output(&on(TOWNS, "BulkAttributeRenamer", 5, &parameters));
    assert_eq!([column(&result, "name_BE"), column(&result, "name_GR")], ["Bern Thun  Biel", "  Chur "]);
    let result = output(&on("a,b,drop\n1,2,a\n3,4,b\n", "BulkAttributeRemover", 3, &[("ATTR_EXP", "&drop")]));
    assert_eq!([column(&result, "a"), column(&result, "b")], [" 3", "2 "]);
}

#[test]
fn a_suffix_goes_on_the_members_of_a_list() {
    let parameters = [("PATTERN_ACTION_DISP", "ADDSUFFIX"), ("ATTRCHOICE", "All Attributes"), ("REPLACE_STR", "_x")];
    let result = output(&after_setting("n\n1\n", LIST, "BulkAttributeRenamer", 5, &parameters));
    assert!(result.contains("kind_x") && result.contains("size_x") && !result.contains("parts_x"), "{result}");
}

#[test]
fn an_exploder_makes_a_feature_of_each_attribute() {
    let parameters = [
        ("EXPLODING_TYPE", "Features"),
        ("ATTR_NAME_LABEL", "key"),
        ("ATTR_VALUE_LABEL", "value"),
        ("IGNORE_REGEXP", "^FME_|^csv_|size"),
        ("KEEP_ATTRIBUTES", "No"),
    ];
    let result = output(&after_setting("n\n1\n2\n", LIST, "AttributeExploder", 3, &parameters));
    assert_eq!([header(&result), column(&result, "value")], ["key,value", "1 k 2 k"]);
    assert_eq!(column(&result, "key"), "n parts{0}.kind n parts{0}.kind");
}
