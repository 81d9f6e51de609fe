//! A column gets a type only if every value survives in it.

use geoferry_testkit::json;

use crate::{read, rewritten};

#[test]
fn each_column_gets_the_type_of_all_its_values() {
    let csv = "zip,share,count,ref,pi,open,day,when,none\n\
               02134,0.5,1,3000000000,3.14159265358979323846,TRUE,2024-02-29,2024-06-01 12:34:56,\n\
               90210,0,,9007199254740993,3,false,2020-01-01,2024-06-01T00:00:00,\n";
    let (layer, _) = read(csv, &[]);
    let types: Vec<&str> = layer.fields.iter().map(|(_, kind)| kind.as_str()).collect();
    let expected =
        ["String", "Real", "Integer", "Integer64", "String", "Integer(Boolean)", "Date", "DateTime", "String"];
    assert_eq!(types, expected);
    assert_eq!(layer.column("zip"), ["02134", "90210"]);
    assert_eq!(layer.column("share"), [0.5, 0.0]);
    assert_eq!(layer.column("ref"), [3_000_000_000_i64, 9_007_199_254_740_993]);

    let (texts, _) = read(csv, &["INFER_TYPES=no"]);
    assert!(texts.fields.iter().all(|(_, kind)| kind == "String"), "{:?}", texts.fields);
    assert_eq!(texts.column("open"), ["TRUE", "false"]);
}

#[test]
fn text_at_the_end_of_a_number_column_makes_it_text() {
    let csv = format!("code,n\n{}12A,1\n", "1.50,1\n".repeat(300_000));
    let (out, run) = rewritten(&csv, &[]);
    assert!(out == csv);
    run.says("\"12A\" on line 300002");
}

#[test]
fn codes_that_look_like_reals_stay_text() {
    let csv = "part,phone\n1234,1.5\n12E3,+1.5551234\n7E10,2.5\n";
    let (out, run) = rewritten(csv, &[]);
    assert_eq!(out, csv);
    run.says("\"12E3\" on line 3 may be a code").does_not_say("NULL_TEXT");
}

#[test]
fn a_misspelt_text_column_is_warned_of() {
    read("zip_code\n1.10\n", &["TEXT_COLUMNS=zipcode"]).1.says("to stay text: zipcode");
    read("zip_code\n1.10\n", &["TEXT_COLUMNS=zip_code"]).1.does_not_say("to stay text");
}

#[test]
fn null_and_empty_text_differ() {
    let (layer, _) = read("t,n,id\n,,1\n\"\",\"\",2\n x ,7,3\n", &[]);
    assert_eq!(layer.column("t"), [json!(null), json!(""), json!(" x ")]);
    assert_eq!(layer.column("n"), [json!(null), json!(null), json!(7)]);
}

#[test]
fn a_word_for_null_can_be_named() {
    let (layer, _) = read("n,code\nNA,\"NA\"\n2,NA\n", &["NULL_TEXT=NA"]);
    assert_eq!(layer.column("n"), [json!(null), json!(2)]);
    assert_eq!(layer.column("code"), [json!("NA"), json!(null)]);
}

#[test]
fn an_ambiguous_number_stays_text_until_the_mark_is_known() {
    let csv = "id;v\n1;1,234\n2;12\n";
    let (layer, run) = read(csv, &[]);
    assert_eq!(layer.column("v"), ["1,234", "12"]);
    run.says("\"1,234\" on line 2").says("DECIMAL");
    assert_eq!(read(csv, &["DECIMAL=comma"]).0.column("v"), [1.234, 12.0]);
    assert_eq!(read(csv, &["DECIMAL=point"]).0.column("v"), [1234, 12]);
}

#[test]
fn other_values_can_show_the_mark() {
    let cases = [
        ("v;n\n1,234;1\n2,5;2\n", "v,n\n1.234,1\n2.5,2\n"),
        ("v;w\n1,234;2,5\n", "v,w\n1.234,2.5\n"),
        ("v;n\n1.234;1\n1.000,5;2\n", "v,n\n1234.0,1\n1000.5,2\n"),
        ("v;n\n1,234;1\n1,000.5;2\n", "v,n\n1234.0,1\n1000.5,2\n"),
        ("v;n\n1.230;1\n", "v,n\n1.23,1\n"),
    ];
    for (csv, expected) in cases {
        assert_eq!(rewritten(csv, &[]).0, expected);
    }
}

#[test]
fn marks_that_may_not_group_thousands_keep_text() {
    for (csv, value) in [
        ("v;w\n1.230;2,5\n", "1.230"),
        ("v;w\n10.200.100.250;1\n", "10.200.100.250"),
        ("v;w\n1,234;1\n2.5;2\n", "1,234"),
    ] {
        let (layer, run) = read(csv, &[]);
        assert_eq!(layer.column("v")[0], value);
        run.says("DECIMAL");
    }
}

#[test]
fn an_ambiguous_date_stays_text_until_the_order_is_known() {
    let csv = "id,day\n1,03/04/2024\n";
    let (out, run) = rewritten(csv, &[]);
    assert_eq!(out, csv);
    run.says("\"03/04/2024\" on line 2").says("DATE_ORDER");
    assert_eq!(rewritten(csv, &["DATE_ORDER=dmy"]).0, "id,day\n1,2024-04-03\n");
    assert_eq!(rewritten(csv, &["DATE_ORDER=MDY"]).0, "id,day\n1,2024-03-04\n");
    assert_eq!(rewritten("from,to\n03/04/2024,30/04/2024\n", &[]).0, "from,to\n2024-04-03,2024-04-30\n");
}

#[test]
fn values_come_back_as_they_were() {
    let csv = "when,time,real,word,huge,mixed\n\
               2024-06-01T12:00:00+05:30,08:05:00,NaN,inf,18446744073709551615,13/01/2024\n\
               2024-06-01T12:00:00.123456789Z,23:59:59.500,5e-324,inf,1,01/13/2024\n";
    assert_eq!(rewritten(csv, &[]).0, csv);
}
