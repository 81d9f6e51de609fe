use geoferry_testkit::FmwTrial;

use crate::{chain, columns, csv_of, is_refused, output, shown};

fn split(version: u32, values: &[&str], delimiter: &str, trim: &str, drop_empty: &str) -> Vec<String> {
    let parameters = [
        ("ATTR_NAME", "a"),
        ("DELIMITER", delimiter),
        ("LIST_NAME", "_list"),
        (if version < 5 { "TRIM_OPTION" } else { "TRIM_TYPE" }, trim),
        ("DROP_EMPTY_PARTS", drop_empty),
    ];
    output(&csv_of("a", values), &[("AttributeSplitter", version, &parameters), shown!("_list{}")], &["shown"])
}

#[test]
fn a_splitter_trims_parts_before_it_drops_empty_ones() {
    assert_eq!(split(3, &["a , ,b,", ""], ",", "Both", "No"), ["a;;b;", ""]);
    assert_eq!(split(5, &["a , ,b,"], ",", "BOTH", "YES"), ["a;b"]);
    assert_eq!(split(5, &["a -> b ->c"], "->", "LEFT", "NO"), ["a ;b ;c"]);
    assert_eq!(split(5, &["a b  c"], " ", "BOTH", "NO"), ["a;b;;c"]);
}

#[test]
fn a_splitter_takes_widths() {
    assert_eq!(split(4, &["åäö12345", "ab"], "3s2s", "Both", "No"), ["åäö;12", "ab;"]);
}

#[test]
fn a_list_may_have_the_name_of_the_attribute_that_is_split() {
    let splitter = [("ATTR_NAME", "a"), ("DELIMITER", "-"), ("LIST_NAME", "a"), ("TRIM_TYPE", "BOTH")];
    let joiner = [("PARM_LINE", "@Value(a{1}) of @Value(a)"), ("VAL_ATTR", "b")];
    assert_eq!(
        output("a\nx-y\n", &[("AttributeSplitter", 5, &splitter), ("StringConcatenator", 6, &joiner)], &["b"]),
        ["y of x-y"]
    );
}

#[test]
fn a_concatenator_reads_each_layout() {
    let csv = "a,b\nx,7\n";
    let oldest = FmwTrial::of("StringConcatenator", 5, &[("PARM_LINE", "&a,<comma>,&b"), ("VAL_ATTR", "c")]);
    assert_eq!(columns(&oldest.input("", csv).outputs(["OUTPUT"])[0], &["c"]), ["x,7"]);
    let noted =
        [("ACTION", "Create New Attribute"), ("PARM_LINE", "fme_basicstring:2%9:a:@Value(b)"), ("VAL_ATTR", "c")];
    assert_eq!(output(csv, &[("StringConcatenator", 7, &noted)], &["c"]), ["a:7"]);
    let each = [
        ("ACTION", "Overwrite Existing Attributes"),
        ("ATTRLIST", "a b"),
        ("PARM_LINE", "[@Value(@CurrentAttribute())]"),
    ];
    assert_eq!(output(csv, &[("StringConcatenator", 7, &each)], &["a", "b"]), ["[x]|[7]"]);
}

#[test]
fn a_substring_includes_its_end_and_counts_from_either_side() {
    let part = |start, end| {
        let parameters = [("SRC_STRING", "@Value(a)"), ("START", start), ("END", end), ("RESULT_ATTR", "b")];
        output("a,n\nGöteborg,2\nA,0\n", &[("SubstringExtractor", 2, &parameters)], &["b"])
    };
    assert_eq!(part("1", "3"), ["öte", ""]);
    assert_eq!(part("-4", "-1"), ["borg", "A"]);
    assert_eq!(part("0", "-2"), ["Götebor", ""]);
    assert_eq!(part("@Value(n)", "@Value(n)+1"), ["te", "A"]);
    let oldest = [("SRC_ATTR", "a b"), ("START", "0"), ("END", "0"), ("RESULT_ATTR", "c")];
    assert_eq!(output("a b\nxy\n", &[("SubstringExtractor", 0, &oldest)], &["c"]), ["x"]);
}

#[test]
fn letter_case_changes() {
    let changed = |version, scope, case| {
        let parameters = [("ATTRCHOICE", scope), ("ATTRLIST", "a"), ("CHANGE_TYPE", case)];
        output("a,b\nélan (NEW) x-ray_gun,Other\n", &[("StringCaseChanger", version, &parameters)], &["a", "b"])
    };
    assert_eq!(changed(6, "SELECTED", "upper"), ["ÉLAN (NEW) X-RAY_GUN|Other"]);
    assert_eq!(changed(5, "All Attributes", "lowercase"), ["élan (new) x-ray_gun|other"]);
    assert_eq!(changed(5, "Selected Attributes", "Title case"), ["Élan (new) x-ray_gun|Other"]);
    assert_eq!(changed(5, "Selected Attributes", "Full Title Case"), ["Élan (New) X-Ray_Gun|Other"]);
}

#[test]
fn a_trimmer_may_keep_one_character() {
    let trimmed = |to_none| {
        let parameters =
            [("SRC_ATTRS", "\"a b\",c"), ("TRIM_CHARS", "0x"), ("TRIM_TYPE", "Left"), ("TRIM_TO_NONE", to_none)];
        output("a b,c\nx010,xx0\n", &[("AttributeTrimmer", 3, &parameters)], &["a b", "c"])
    };
    assert_eq!(trimmed("Yes"), ["10|"]);
    assert_eq!(trimmed("No"), ["10|0"]);
}

#[test]
fn a_formatter_leaves_blanks_and_fails_at_what_is_no_number() {
    let rounding = [("StringFormatter", 1, &[("SRC_ATTRS", "a"), ("FORMAT", ".2f")][..])];
    assert_eq!(output("id,a\n1,2.345678\n2,\n3,7\n", &rounding, &["a"]), ["2.35", "", "7.00"]);
    chain("a\nmany\n", &rounding).run(&["OUTPUT"]).fails().says("\"many\" does not fit the format %.2f");
    assert_eq!(
        output("a\nab\n", &[("StringFormatter", 1, &[("SRC_ATTRS", "a"), ("FORMAT", "04s")])], &["a"]),
        ["00ab"]
    );
    is_refused(("StringFormatter", 1, &[("SRC_ATTRS", "a"), ("FORMAT", ".3g")]), "FORMAT");
}

#[test]
fn a_padder_rejects_a_width_that_is_no_number() {
    let padded = |blank| {
        let parameters = [
            ("SRC_ATTRS", "a"),
            ("WIDTH", "@Value(n)"),
            ("PADCHAR", "0"),
            ("SIDE", "Left"),
            ("BLANK_ATTRIBUTE", blank),
        ];
        chain("a,n\né,3\nlong,2\n\"\",2\nx,wide\n", &[("StringPadder", 3, &parameters)])
            .outputs(["OUTPUT", "<REJECTED>"])
    };
    let [output, rejected] = padded("No");
    assert_eq!(columns(&output, &["a"]), ["00é", "long", ""]);
    assert_eq!(columns(&rejected, &["a", "fme_rejection_code"]), ["x|INVALID_PARAMETER_DESIRED_STRING_LENGTH"]);
    assert_eq!(columns(&padded("Yes")[0], &["a"]), ["00é", "long", "00"]);
}

#[test]
fn a_path_comes_apart_at_either_separator() {
    let parameters = [
        ("SRC_ATTR", "@Value(a)"),
        ("DIRPATH_ATTR", "p"),
        ("DIRNAME_ATTR", "d"),
        ("FULLNAME_ATTR", "f"),
        ("ROOTNAME_ATTR", "r"),
        ("EXTENSION_ATTR", "e"),
    ];
    let csv = csv_of("a", &[r"C:\data\city\roads.shp.zip", "/srv/v1.2/README"]);
    assert_eq!(
        output(&csv, &[("FilenamePartExtractor", 3, &parameters)], &["p", "d", "f", "r", "e"]),
        [r"C:\data\city\|city|roads.shp.zip|roads.shp|zip", "/srv/v1.2/|v1.2|README|README|"]
    );
}

#[test]
fn length_is_in_characters() {
    let length = ("StringLengthCalculator", 1, &[("SRC_ATTR", "a"), ("LENGTH_ATTR", "n")][..]);
    assert_eq!(output(&csv_of("a", &["Åre", ""]), &[length], &["n"]), ["3", "0"]);
}

#[test]
fn percent_encoding_goes_both_ways() {
    let encoder = [("ENCODING_TYPE", "URL_ENCODE"), ("STRING_TO_ENCODE", "@Value(a)"), ("DEST_ATTR", "b")];
    let decoder = [("ENCODING_TYPE", "URL (Percent Encoding)"), ("STRING_TO_DECODE", "@Value(b)"), ("DEST_ATTR", "c")];
    assert_eq!(
        output("a\né & b~/\n", &[("TextEncoder", 2, &encoder), ("TextDecoder", 1, &decoder)], &["b", "c"]),
        ["%C3%A9%20%26%20b~%2F|é & b~/"]
    );
    is_refused(("TextEncoder", 2, &[("ENCODING_TYPE", "HTML"), encoder[1], encoder[2]]), "ENCODING_TYPE");
}
