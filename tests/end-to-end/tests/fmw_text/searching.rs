use crate::{chain, columns, csv_of, is_refused, output};

fn replaced(values: &[&str], find: &str, replace: &str, more: &[(&str, &str)]) -> Vec<String> {
    let parameters = [&[("SRC_ATTRS", "a"), ("FIND_TEXT", find), ("REPLACE_TEXT", replace)], more].concat();
    output(&csv_of("a", values), &[("StringReplacer", 5, &parameters)], &["a"])
}

#[test]
fn plain_text_has_no_meaning_and_any_letter_case() {
    assert_eq!(replaced(&["a.B a.b axb"], "A.b", r"\1", &[("REGEXP", "NO"), ("CASE", "NO")]), [r"\1 \1 axb"]);
    assert_eq!(replaced(&["a.B a.b"], "a.b", "", &[("CASE", "YES")]), ["a.B "]);
    assert_eq!(replaced(&["a b"], " ", "@Value(id)", &[]), ["a0b"]);
    assert_eq!(replaced(&["a<space>b<c>"], "<space>", ", ", &[]), ["a, b<c>"]);
}

#[test]
fn regular_expressions_are_like_perls() {
    let regex = |text, find, replace| replaced(&[text], find, replace, &[("REGEXP", "YES"), ("CASE", "YES")]);
    assert_eq!(regex("Bobby", "b*", ""), ["Boy"]);
    assert_eq!(regex("Bobby", "(b*y)", r"--\1\\\1"), [r"Bo--bby\bby"]);
    assert_eq!(regex("n 1234567", r"(?<=\d)(?=(\d{3})+$)", ","), ["n 1,234,567"]);
    assert_eq!(regex("aabcc", r"(.)\1", r"\1"), ["abc"]);
    assert_eq!(regex("a{12}.<b>", r"{[0-9]+}|\<b\>", ""), ["a."]);
    assert_eq!(regex("", "^$", "none"), ["none"]);
}

#[test]
fn a_value_without_a_match_may_be_replaced_whole() {
    assert_eq!(replaced(&["ax", "b"], "x", "y", &[("NO_MATCH", "_FME_NO_OP_")]), ["ay", "b"]);
    assert_eq!(replaced(&["ax", "b"], "x", "y", &[("NO_MATCH", "other")]), ["ay", "other"]);
}

#[test]
fn the_rows_of_a_table_of_replacements_apply_in_turn() {
    let table = [("STR_REPLACE_TABLE", "a,b x y a y<dollar>  b ^ _"), ("REGEXP", "YES")];
    assert_eq!(output("a,b\nxax,xb\n", &[("StringReplacer", 6, &table)], &["a", "b"]), ["ya|_yb"]);
}

#[test]
fn a_bad_regular_expression_is_found_before_the_run() {
    let bad = [("SRC_ATTRS", "a"), ("FIND_TEXT", "(a"), ("REGEXP", "YES")];
    chain("a\n1\n", &[("StringReplacer", 5, &bad)]).check().exits(3).says("cannot use the regular expression (a");
    is_refused(
        ("StringReplacer", 3, &[bad[0], ("FIND_TEXT", "a"), bad[2], ("REPLACE_TEXT", "[&]")]),
        "& in the replacement",
    );
}

#[test]
fn a_searcher_lists_matches_and_groups() {
    let parameters = [
        ("STRING_TO_SEARCH", "@Value(a)"),
        ("REGEXP", r"([a-z])(\d+)"),
        ("CASE", "no"),
        ("MATCHED_RESULT_ATTR", "first"),
        ("MATCHES_ATTR", "all"),
        ("MATCHED_PARTS_ATTR", "parts"),
    ];
    let text =
        "@Value(first) @Value(all{1}.match)@Value(all{1}.startIndex) @Value(parts{3}.part)@Value(parts{3}.startIndex)";
    let trial = chain("a\né E18 r7\nnone\n", &[("StringSearcher", 5, &parameters)]).with(|workspace| {
        let line = geoferry_testkit::Fmw::encode(text);
        workspace
            .transformer("show", "StringConcatenator", 6, &[("PARM_LINE", &line), ("VAL_ATTR", "b")])
            .csv_writer("shown", ".")
            .link("subject.MATCHED", "show")
            .link("show.OUTPUT", "shown")
    });
    let [others] = trial.outputs(["NOT_MATCHED"]);
    assert_eq!(columns(&trial.scratch.read("shown.csv"), &["b"]), ["E18 r76 77"]);
    assert_eq!(columns(&others, &["a"]), ["none"]);
    assert!(!others.contains("first"));
}

#[test]
fn pairs_are_replaced_in_one_pass() {
    let parameters =
        [("SRC_ATTR", "a"), ("MAP", r#"a b b a NB New\ B "x y" """#), ("CASE", "no"), ("RESULT_ATTR", "b")];
    assert_eq!(output("a\nAb nb x y.\n", &[("StringPairReplacer", 1, &parameters)], &["b"]), ["ba New B ."]);
}
