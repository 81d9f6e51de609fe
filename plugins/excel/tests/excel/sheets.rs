//! Sheets as layers, in both directions.

use geoferry_testkit::Scratch;

use crate::books::{book, rows, workbook};

fn names(scratch: &Scratch, file: &str) -> Vec<String> {
    scratch.gdal_read(file).into_iter().map(|layer| layer.name).collect()
}

#[test]
fn blank_and_hidden_sheets_are_read_only_when_asked_for() {
    let (data, header, blank) = (rows("a\n1"), rows("a|b"), rows(""));
    let sheets = [
        (r#"name="blank""#, &*blank),
        (r#"name="one""#, &data),
        (r#"name="lists" state="hidden""#, &data),
        (r#"name="two""#, &header),
    ];
    let cases: [(&[&str], &[&str]); 3] = [
        (&[], &["one", "two"]),
        (&["-r", "HIDDEN_SHEETS=read"], &["lists", "one", "two"]),
        (&["--layer", "lists", "--layer", "blank"], &["blank", "lists"]),
    ];
    for (options, expected) in cases {
        let scratch = Scratch::new();
        scratch.write("in.xlsx", workbook("", &sheets));
        let run = scratch.geoferry(&[&["convert", "in.xlsx", "out.gpkg"], options].concat()).succeeds();
        assert_eq!(run.stderr.contains(r#"hidden sheets were skipped: "lists""#), options.is_empty());
        let mut found = names(&scratch, "out.gpkg");
        found.sort();
        assert_eq!(found, expected);
    }
}

#[test]
fn sheet_names_are_made_legal_and_distinct() {
    let long = "a name that is far too long for a sheet";
    let layers = ["a/b", "a_b", "History", "'quoted'", &format!("{long} 1"), &format!("{long} 2")];
    let attributes = layers.map(|name| format!(r#"name="{name}""#));
    let data = rows("a\n1");
    let scratch = Scratch::new();
    scratch.write("in.xlsx", workbook("", &attributes.each_ref().map(|name| (name.as_str(), data.as_str()))));
    scratch.geoferry(&["convert", "in.xlsx", "out.xlsx"]).succeeds().says(r#"layer "a/b" was written as "a_b_2""#);
    let expected = ["a_b_2", "a_b", "History_2", "_quoted_", &long[..31], &format!("{}_2", &long[..29])];
    assert_eq!(names(&scratch, "out.xlsx"), expected);
}

#[test]
fn replacing_does_not_drop_other_sheets_unless_told_to() {
    let scratch = Scratch::new();
    let old = workbook("", &[(r#"name="towns""#, &rows("a\n1")), (r#"name="notes" state="hidden""#, &rows("b"))]);
    scratch.write("out.xlsx", &old);
    scratch.write("Towns.csv", "n\n2\n");
    let replace = ["convert", "Towns.csv", "out.xlsx", "--mode", "replace"];
    scratch.geoferry(&replace).fails().says(r#"would be lost: "notes";"#).says("OTHER_SHEETS=drop");
    assert_eq!((scratch.read_bytes("out.xlsx"), scratch.files().len()), (old, 2));

    scratch.geoferry(&[&replace[..], &["-w", "OTHER_SHEETS=drop"]].concat()).succeeds();
    scratch.geoferry(&replace).succeeds();
    assert_eq!(names(&scratch, "out.xlsx"), ["Towns"]);

    scratch.write("out.xlsx", "something else");
    scratch.geoferry(&replace).fails().says("cannot tell which sheets would be lost");
}

#[test]
fn a_workbook_is_added_to_and_keeps_its_other_parts() {
    let scratch = Scratch::new();
    scratch.write("days.csv", "day,n\n2024-01-31,1\n");
    scratch.write("times.csv", "at\n08:05:00\n");
    let write = |source, options: &[&str]| scratch.geoferry(&[&["convert", source, "out.xlsx"], options].concat());
    let sheet =
        |name| scratch.geoferry(&["convert", "out.xlsx", "-", "--to", "csv", "--layer", name]).succeeds().stdout;
    for source in ["days.csv", "times.csv", "days.csv"] {
        write(source, &["--mode", "append"]).succeeds();
    }
    assert_eq!([sheet("days"), sheet("times")], ["day,n\n2024-01-31,1\n2024-01-31,1\n", "at\n08:05:00\n"]);

    scratch.write("days.csv", "other\n5\n");
    write("days.csv", &["--mode", "append"]).fails().says("column 1 of the sheet is not \"other\"");
    write("days.csv", &["--mode", "replace", "-w", "OTHER_SHEETS=keep"]).succeeds();
    assert_eq!([sheet("days"), sheet("times")], ["other\n5\n", "at\n08:05:00\n"]);
    assert_eq!(names(&scratch, "out.xlsx"), ["days", "times"]);
}

#[test]
fn the_other_kinds_of_workbook_are_not_written() {
    let scratch = Scratch::new();
    scratch.write("in.csv", "n\n2\n");
    scratch.write("out.xlsx", book("n\n1"));
    scratch.geoferry(&["convert", "in.csv", "out.xls"]).fails().says("can be read but not written");
    let unknown = scratch.geoferry(&["convert", "in.csv", "out.odt"]).exits(2).says("xlsx").to_string();
    assert!(!unknown.contains(" ods,") && !unknown.contains(" xls,"), "{unknown}");
    assert_eq!(scratch.files(), ["in.csv", "out.xlsx"]);
}
