//! The same abilities in a TOML workspace, and on the command line.

use geoferry_testkit::Scratch;

use crate::with_towns;

#[test]
fn a_reader_deals_its_layers_out_to_feature_types() {
    let scratch = with_towns();
    scratch.write("lakes.csv", "name,deep\nZug,true\n");
    let workspace = r#"
        [readers.all]
        dataset = "*.csv"
        attributes = { add = { file = "basename" }, yes_no = true }
        feature_types.large = { like = "t*", where = "people > 40000", select = ["name"] }
        [writers.out]
        dataset = "out"
        format = "csv"
        folder = true
        extension = "txt"
        layers.large = { input = "all.large" }
        layers.others = { input = "all", attributes = { deep = "any", file = "text" }, values = { file = "@Value(file)!" } }
    "#;
    scratch.run_workspace(workspace, &[]).succeeds();
    assert_eq!(scratch.read("out/large.txt"), "name,file\nBern,towns\nThun,towns\n");
    assert_eq!(scratch.read("out/others.txt"), "deep,file\nYes,lakes!\n");
}

#[test]
fn a_writer_fans_out_into_datasets() {
    let scratch = with_towns();
    let workspace = r#"
        [readers.towns]
        dataset = "towns.csv"
        [writers.out]
        input = "towns"
        schema = "towns"
        dataset = "by kind"
        fan_out = "@Value(kind)/all.gpkg"
    "#;
    scratch.run_workspace(workspace, &[]).succeeds();
    let names = |kind| scratch.sqlite(&format!("by kind/{kind}/all.gpkg"), "SELECT name FROM towns");
    assert_eq!([names("city"), names("town")], ["Bern", "Thun\nBaar"]);
}

#[test]
fn a_csv_file_is_laid_out_as_asked() {
    let scratch = Scratch::new();
    scratch.write("in.csv", "a,n\n\"\",1\n\" é\",\n");
    let written = |settings: &[&str]| {
        let settings = settings.iter().flat_map(|setting| ["-w", *setting]);
        let args = Vec::from_iter(["convert", "in.csv", "out.csv", "--mode", "replace"].into_iter().chain(settings));
        scratch.geoferry(&args).succeeds();
        scratch.read_bytes("out.csv")
    };
    assert_eq!(written(&["QUOTES=fewest", "ENCODING=windows-1252"]), b"a,n\n,1\n \xe9,\n");
    assert_eq!(written(&["QUOTES=all", "HEADER=no", "LINE_END=crlf"]), "\"\",\"1\"\r\n\" é\",\r\n".as_bytes());
    assert_eq!(written(&["QUOTES=fewest", "ENCODING=ibm437"]), b"a,n\n,1\n \x82,\n");
    assert_eq!(written(&["ENCODING=utf-16be", "BOM=yes"])[..6], *b"\xfe\xff\0a\0,");
    let lacking = ["convert", "in.csv", "out.txt", "--to", "csv", "-w", "ENCODING=koi8-r"];
    scratch.geoferry(&lacking).fails().says("row 2").says("column \"a\"").says("KOI8-R has no character 'é'");
    scratch.geoferry(&[&lacking[..], &["--allow-loss"]].concat()).succeeds();
    assert!(scratch.read("out.txt").contains(" ?"));
}

#[test]
fn a_plain_database_takes_no_geometry() {
    let scratch = Scratch::new();
    scratch.write("in.csv", "lon,lat\n7,47\n");
    scratch.geoferry(&["convert", "in.csv", "out.sqlite3"]).fails().says("holds no geometry");
    scratch.geoferry(&["convert", "in.csv", "out.sqlite3", "-r", "GEOMETRY=none"]).succeeds();
    assert_eq!(scratch.sqlite("out.sqlite3", "SELECT name FROM sqlite_master; SELECT * FROM \"in\""), "in\n7|47");
}
