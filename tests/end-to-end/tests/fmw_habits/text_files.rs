//! The format TEXTLINE.

use crate::*;

fn read(content: impl AsRef<[u8]>, settings: &str) -> Run {
    let scratch = Scratch::new();
    scratch.write("in.txt", content);
    geoferry(&scratch, &format!("convert in.txt - --from TEXTLINE --to JSON {settings}"))
}

/// Each as `number:text`.
fn lines(content: impl AsRef<[u8]>, settings: &str) -> Vec<String> {
    let rows = read(content, settings).succeeds().json();
    let line =
        |row: &serde_json::Value| format!("{}:{}", row["text_line_number"], row["text_line_data"].as_str().unwrap());
    rows.as_array().unwrap().iter().map(line).collect()
}

#[test]
fn every_kind_of_line_end_splits() {
    assert_eq!(lines("a\r\n\nb\rc", ""), ["1:a", "2:", "3:b", "4:c"]);
    assert_eq!(lines("a\r", ""), ["1:a"]);
    assert_eq!(lines("", ""), [""; 0]);
    assert_eq!(lines("a\nb\nc\nd\n", "-r SKIP_LINES=1 -r SKIP_FOOTER=2"), ["2:b"]);
    assert_eq!(lines("\u{feff}a\r\nb\n", "-r WHOLE_FILE=yes"), ["1:a\r\nb\n"]);
    assert_eq!(read("né", "").json()[0]["text_line_length"], 3);
}

#[test]
fn no_line_can_be_skipped_in_a_whole_file() {
    for skip in ["SKIP_LINES", "SKIP_FOOTER"] {
        read("a\nb\n", &format!("-r WHOLE_FILE=yes -r {skip}=1")).exits(2).says("WHOLE_FILE").says(skip);
    }
}

#[test]
fn a_line_end_or_a_letter_may_lie_across_two_reads() {
    for rest in ["\r\nb", "é\nb"] {
        let found = lines("a".repeat((1 << 18) - 1) + rest, "");
        assert_eq!((found.len(), found[0].ends_with('é'), &*found[1]), (2, rest.starts_with('é'), "2:b"));
    }
}

#[test]
fn the_encoding_is_named_or_marked() {
    assert_eq!(lines(b"Z\xFCrich", "-r ENCODING=windows-1252"), ["1:Zürich"]);
    assert_eq!(lines(b"\xFF\xFEa\0\n\0b\0", ""), ["1:a", "2:b"]);
    read(b"Bern\nZ\xFCrich", "").fails().says("in.txt, line 2").says("-r ENCODING");
}

#[test]
fn a_column_is_written_as_lines() {
    let scratch = with_towns("towns.csv");
    let write = |options: &str| {
        geoferry(&scratch, &format!("convert towns.csv out.txt --to TEXTLINE -w COLUMN=name {options}")).succeeds();
        scratch.read("out.txt")
    };
    assert_eq!(write("-w LINE_END=crlf -w END_LAST_LINE=no -w BOM=yes"), "\u{feff}Bern\r\nThun");
    assert_eq!(write("-w LINE_END=lf -w BOM=yes --mode append"), "\u{feff}Bern\r\nThun\nBern\nThun\n");
    assert_eq!(write("-w LINE_END=none -w ENCODING=UTF-16BE --mode replace"), "\0B\0e\0r\0n\0T\0h\0u\0n");
    geoferry(&scratch, "convert towns.csv other.txt --to TEXTLINE").fails().says("-w COLUMN");
    geoferry(&scratch, "convert towns.csv - --to TEXTLINE -w COLUMN=name").succeeds().says("\"people\" was left out");
}

#[test]
fn a_letter_that_the_encoding_lacks_is_a_loss() {
    let scratch = Scratch::new();
    scratch.write("in.txt", "ü\nŁ\n");
    let line = "convert in.txt out.txt --from TEXTLINE --to TEXTLINE -w ENCODING=latin1 -w LINE_END=lf";
    geoferry(&scratch, line).fails().says("the encoding lacks");
    geoferry(&scratch, &format!("{line} --rejects rejects.csv")).succeeds();
    assert_eq!(scratch.read_bytes("out.txt"), b"\xFC\n");
}
