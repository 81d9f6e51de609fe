use crate::{Step, chain, columns, csv_of, is_refused, output, shown};

const FLATTENER: Step<'_> = ("JSONFlattener", 7, &[("JSON_DOCUMENT", "@Value(j)"), ("RECURSIVE", "YES")]);

/// The same lists as columns of their own, as Arrow's, and as JSON, which a member of mixed type makes them.
fn in_each_form(steps: &[Step<'_>], port: &str, names: &[&str]) -> Vec<String> {
    let flat = "id,p{0}.k,p{0}.n,p{1}.k,p{1}.n,p{2}.k,p{2}.n\n0,oak,10,elm,9,oak,100\n";
    let typed = r#"{"p":[{"k":"oak","n":10},{"k":"elm","n":9},{"k":"oak","n":100}]}"#;
    let mixed = typed.replace('9', "\"9\"");
    let [first, others @ ..] = [flat.to_owned(), csv_of("j", &[typed]), csv_of("j", &[&mixed])].map(|csv| {
        let steps = [&[FLATTENER][..usize::from(csv != flat)], steps].concat();
        columns(&chain(&csv, &steps).outputs([port])[0], names)
    });
    assert_eq!(others, [first.clone(), first.clone()]);
    first
}

fn shown_after(step: Step<'_>, showing: Step<'_>) -> String {
    in_each_form(&[step, showing], "OUTPUT", &["shown"]).concat()
}

#[test]
fn a_concatenator_skips_missing_members_and_may_skip_empty_ones() {
    let csv = csv_of("j", &[r#"{"p":[{"k":"a"},{"x":1},{"k":""},{"k":"b"}]}"#, "{}"]);
    let joined = |drop| {
        let parameters = [("LIST_ATTR", "p{}.k"), ("SEP", ", "), ("VAL_ATTR", "b"), ("DROP_EMPTY_PARTS", drop)];
        output(&csv, &[FLATTENER, ("ListConcatenator", 4, &parameters)], &["b"])
    };
    assert_eq!(joined("No"), ["a, , b", ""]);
    assert_eq!(joined("Yes"), ["a, b", ""]);
    let nested = csv_of("j", &[r#"{"p":[{"q":[1,2]},{"q":[3]}]}"#, r#"{"p":[{"q":[4]}]}"#]);
    assert_eq!(output(&nested, &[FLATTENER, shown!("p{}.q{}")], &["shown"]), ["1;2;3", "4"]);
}

#[test]
fn a_sorter_moves_whole_elements_and_is_stable() {
    let sorted = |list, kind, order| {
        shown_after(("ListSorter", 4, &[("SRC_LIST", list), ("TYPE", kind), ("ORDER", order)]), shown!("p{}.n"))
    };
    assert_eq!(sorted("p{}.n", "Numeric", "Ascending"), "9;10;100");
    assert_eq!(sorted("p{}.n", "Alphabetic", "Increasing"), "10;100;9");
    assert_eq!(sorted("p{}.k", "Alphabetic", "Descending"), "10;100;9");
    let by_words = ("ListSorter", 4, &[("SRC_LIST", "p{}"), ("TYPE", "Numeric"), ("ORDER", "Ascending")][..]);
    chain("p{0},p{1}\noak,elm\n", &[by_words]).run(&["OUTPUT"]).fails().says("\"oak\" is not a number");
    is_refused(
        ("ListSorter", 4, &[("SRC_LIST", "p{}.q{}"), ("TYPE", "Numeric"), ("ORDER", "Ascending")]),
        "a nested list",
    );
}

#[test]
fn the_first_of_duplicates_stays() {
    assert_eq!(shown_after(("ListDuplicateRemover", 1, &[("SRC_LIST", "p{}.k")]), shown!("p{}.n")), "10;9");
}

#[test]
fn lists_are_counted_summed_and_ranged() {
    let steps: [Step<'_>; 3] = [
        ("ListElementCounter", 2, &[("LIST_NAME", "p{}"), ("CNT_ATTR", "count")]),
        ("ListSummer", 0, &[("SRC_LIST", "p{}.n"), ("RESULT", "sum")]),
        ("ListRangeExtractor", 0, &[("SRC_LIST", "p{}.n"), ("MIN", "min"), ("MAX", "max")]),
    ];
    let names = ["count", "sum", "min", "max"];
    assert_eq!(in_each_form(&steps, "OUTPUT", &names), ["3|119|9|100"]);
    assert_eq!(output("a\n1\n", &steps, &names), ["0|0||"]);
}

#[test]
fn a_histogram_starts_with_the_most_frequent() {
    let histogrammer = ("ListHistogrammer", 0, &[("SRC_LIST", "p{}.k"), ("LIST_NAME", "h")][..]);
    assert_eq!(shown_after(histogrammer, shown!("h{}.value")), "oak;elm");
    assert_eq!(shown_after(histogrammer, shown!("h{}.count")), "2;1");
}

#[test]
fn an_indexer_copies_the_members_of_one_element() {
    let indexer = ("ListIndexer", 3, &[("LIST_ATTR", "p{}"), ("INDEX", "-2"), ("PREFIX", "my_")][..]);
    assert_eq!(in_each_form(&[indexer], "OUTPUT", &["my_k", "my_n"]), ["elm|9"]);
    let indexer = ("ListIndexer", 2, &[("LIST_ATTR", "p{}"), ("INDEX", "@Value(i)")][..]);
    let trial = chain("i,k,p{0}.k\n0,old,new\n5,old,new\nlast,old,new\n", &[indexer]);
    let [output, rejected] = trial.outputs(["OUTPUT", "<REJECTED>"]);
    assert_eq!(columns(&output, &["k"]), ["new", "old"]);
    assert_eq!(columns(&rejected, &["i", "fme_rejection_code"]), ["last|INVALID_PARAMETER_LIST_INDEX"]);
}

#[test]
fn a_plain_list_stays_beside_its_element() {
    let indexer = ("ListIndexer", 0, &[("LIST_ATTR", "p{}"), ("INDEX", "1")][..]);
    let csv = csv_of("j", &[r#"{"p":["a","b"]}"#]);
    assert_eq!(output(&csv, &[FLATTENER, indexer, shown!("p{}")], &["p", "shown"]), ["b|a;b"]);
}

#[test]
fn a_searcher_finds_the_first_that_fits() {
    let search = |list, kind, value, case, port| {
        let parameters = [
            ("LIST_ATTR", list),
            ("MATCHTYPE", kind),
            ("ATTR_VALUE", value),
            ("CASE", case),
            ("INDEX_ATTR", "at"),
            ("INDEX_GROUP", "YES"),
        ];
        in_each_form(&[("ListSearcher", 9, &parameters)], port, if port == "FOUND" { &["at", "n"] } else { &["id"] })
    };
    assert_eq!(search("p{}.k", "FIRST_MATCHED_ENCODED", "OAK", "CASE_INSENSITIVE", "FOUND"), ["0|10"]);
    assert_eq!(search("p{}.k", "FIRST_MATCHED_ENCODED", "OAK", "CASE_SENSITIVE", "NOT_FOUND"), ["0"]);
    assert_eq!(search("p{}.k", "REGULAR_EXPRESSION_ENCODED", "^e.m", "", "FOUND"), ["1|9"]);
    assert_eq!(search("p{}.n", "FIRST_GREATER_THAN_ENCODED", "20", "", "FOUND"), ["2|100"]);
}

#[test]
fn lists_are_copied_renamed_and_removed() {
    assert_eq!(
        shown_after(("ListCopier", 1, &[("SRC_LIST", "p{}"), ("DEST_LIST", "q")]), shown!("q{}.k")),
        "oak;elm;oak"
    );
    assert_eq!(shown_after(("ListRemover", 1, &[("LIST_ATTRS", "p{}")]), shown!("p{}.k")), "");
    assert_eq!(shown_after(("ListKeeper", 0, &[]), shown!("p{}.k")), "");
    assert_eq!(shown_after(("ListKeeper", 0, &[("LIST_ATTRS", "p{}")]), shown!("p{}.k")), "oak;elm;oak");
    let renamer = [("LIST_ACTION", "Rename"), ("LIST_NAME", "p{}.k"), ("LIST_COMPONENT_NAMES", "p{},p{},k,kind")];
    let csv = csv_of("j", &[r#"{"p":[{"k":"a"},{"k":"b"}]}"#]);
    assert_eq!(output(&csv, &[FLATTENER, ("ListRenamer", 1, &renamer), shown!("p{}.kind")], &["shown"]), ["a;b"]);
}
