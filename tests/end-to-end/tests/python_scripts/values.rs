//! What becomes of attributes and geometry on their way through a script.

use geoferry_testkit::Scratch;

use crate::{caller, result_of, run, through, writer};

const AWKWARD: &str = r#"{"type":"FeatureCollection","features":[
{"type":"Feature","geometry":{"type":"Point","coordinates":[0.1,2,3]},"properties":{"day":"2024-02-29","at":"2024-02-29T08:05:00.25+05:30","big":18446744073709551615,"tags":["a",null],"parts":[{"n":1,"day":"2020-01-01"}],"owner":{"name":"Ana","age":3},"mixed":1,"empty":"","yes":true}},
{"type":"Feature","geometry":null,"properties":{"day":null,"at":"2024-03-01T00:00:00Z","tags":[],"parts":null,"owner":null,"mixed":"1","yes":false}},
{"type":"Feature","geometry":{"type":"MultiPolygon","coordinates":[[[[0,0],[1,0],[1,1],[0,0]]]]},"properties":{"big":1,"mixed":{"a":[1.5]}}}]}"#;
const TYPED: &str = "WKT,small,ratio,code,day\n\"CIRCULARSTRING (0 0,1 1,2 0)\",7,0.1,ab,2024-02-29\n,,,,\n";
const TYPES: &str = "WKT,Integer(Int16),Real,String(2),Date\n";

const IN_PASSING: &str = "def f(feature): feature.setGeometry(feature.getGeometry())";
const HELD_AND_COPIED: &str = r#"
class f(list):
    def input(self, feature): self.append(feature.clone())
    def close(self):
        for feature in self: self.pyoutput(feature)
"#;

fn job(source: &str, script: Option<&str>, target: &str) -> String {
    let node = script.map(|script| caller("py", "source", "f", script)).unwrap_or_default();
    let last = if script.is_some() { "'py'" } else { "'source'" };
    format!("[readers.source]\ndataset = '{source}'\n{node}{}", writer(target, last))
}

fn typed_geopackage() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("typed.csv", TYPED);
    scratch.write("typed.csvt", TYPES);
    scratch.ogr2ogr(&["typed.gpkg", "typed.csv", "-oo", "KEEP_GEOM_COLUMNS=NO", "-a_srs", "EPSG:2056"]).succeeds();
    scratch
}

fn types_and_rows(scratch: &Scratch) -> String {
    let types = "SELECT group_concat(name || ' ' || type, ', ') FROM pragma_table_info('result')";
    scratch.sqlite("out.gpkg", &format!("{types}; SELECT small, ratio, code, day, hex(WKT) FROM result"))
}

#[test]
fn untouched_lists_records_times_nulls_and_gaps_come_through() {
    let scratch = Scratch::new();
    scratch.write("in.geojson", AWKWARD);
    let result = |script| {
        run(&scratch, &job("in.geojson", script, "out.geojson"), &[]).succeeds().does_not_say("warning");
        run(&scratch, &job("in.geojson", script, "out.parquet"), &[]).succeeds();
        (scratch.read("out.geojson"), scratch.geoferry(&["info", "out.parquet", "--json"]).succeeds().stdout)
    };
    let without = result(None);
    assert_eq!(result(Some(IN_PASSING)), without);
    assert_eq!(result(Some(HELD_AND_COPIED)), without);
}

#[test]
fn an_array_in_a_column_of_json_is_read_as_a_list() {
    let scratch = Scratch::new();
    let properties = r#"{"parts":[{"n":1},{"n":null},{"n":"c"}],"plain":"[1]"}"#;
    scratch.write("in.geojson", format!(r#"{{"type":"Feature","geometry":null,"properties":{properties}}}"#));
    let script = r#"
def f(feature):
    names = ["parts{}.n", "parts{2}.n", "parts{3}.n", "plain{0}"]
    print([feature.getAttribute(name) for name in names], feature.isAttributeNull("parts{1}.n"))
"#;
    run(&scratch, &job("in.geojson", Some(script), "out.geojson"), &[])
        .succeeds()
        .says("[[1, '', 'c'], 'c', None, None] True");
    assert!(scratch.read("out.geojson").contains(properties));
}

#[test]
fn untouched_columns_keep_their_types_and_sizes() {
    let scratch = typed_geopackage();
    let result = |script| {
        run(&scratch, &job("typed.gpkg", script, "out.gpkg"), &[]).succeeds();
        types_and_rows(&scratch)
    };
    let without = result(None);
    assert!(without.contains("small SMALLINT, ratio REAL, code TEXT(2), day DATE"), "{without}");
    assert_eq!(result(Some(IN_PASSING)), without);
    assert_eq!(result(Some(HELD_AND_COPIED)), without);
}

#[test]
fn a_column_follows_values_that_it_cannot_hold() {
    let script = r#"
def f(feature):
    if not feature.isAttributeNull("small"):
        assert feature.getAttribute("day") == "20240229"
        for name, value in {"small": 70000, "ratio": 0.123456789, "code": "longer", "day": "20250101"}.items():
            feature.setAttribute(name, value)
"#;
    let scratch = typed_geopackage();
    run(&scratch, &job("typed.gpkg", Some(script), "out.gpkg"), &[]).succeeds();
    let result = types_and_rows(&scratch);
    assert!(
        result.contains("small MEDIUMINT, ratio REAL, code TEXT, day DATE\n70000|0.123456789|longer|2025-01-01|"),
        "{result}"
    );
}

#[test]
fn values_of_several_types_are_each_written_as_the_script_gave_them() {
    let script = "values = [3, 2.5, \"x\"]\ndef f(feature): feature.setAttribute(\"people\", values.pop(0))";
    assert_eq!(result_of(&through(script, ""), &[]), "name,canton,people\nBern,BE,3\nZug,ZG,2.5\nThun,BE,x\n");
}

#[test]
fn a_list_that_a_script_sets_is_a_list_for_other_transformers() {
    let script = "def f(feature): feature.setAttribute(\"letters{}.one\", list(feature.getAttribute(\"canton\")))";
    let join =
        "[transformers.join]\ntype = 'AttributeCreator'\ninput = 'py'\nattributes.name = '@Value(letters{1}.one)'\n";
    let workspace =
        format!("{}{}{join}{}", crate::READ, caller("py", "source", "f", script), writer("out.csv", "'join'"));
    assert!(result_of(&workspace, &[]).contains("\nG,ZG,31,"));
}

#[test]
fn columns_keep_names_that_look_like_those_of_lists() {
    let scratch = Scratch::new();
    scratch.write("in.csv", "word,size{0}\na b,7\n");
    let split = "type = 'AttributeSplitter'\ninput = 'source'\nattribute = 'word'\ndelimiter = ' '\nlist = 'word'";
    let script = "def f(feature): feature.setAttribute(\"word\", feature.getAttribute(\"word{1}\"))";
    let nodes = format!("[transformers.split]\n{split}\n{}", caller("py", "split", "f", script));
    let writers = writer("before.csv", "'split'") + &writer("after.csv", "'py'");
    run(&scratch, &format!("[readers.source]\ndataset = 'in.csv'\n{nodes}{writers}"), &[]).succeeds();
    assert!(scratch.read("before.csv").starts_with("word,size{0},word{}\na b,7,"));
    assert_eq!(scratch.read("after.csv"), scratch.read("before.csv").replace("a b", "b"));
}

#[test]
fn copies_do_not_clash_over_a_key_and_a_new_geometry_changes_the_layer() {
    let script = r#"
import fmeobjects
class f:
    def input(self, feature):
        feature.setGeometry(fmeobjects.FMEPoint(1, 2))
        self.pyoutput(feature)
        self.pyoutput(feature)
"#;
    let scratch = typed_geopackage();
    scratch.ogrinfo(&["typed.gpkg", "-sql", "UPDATE typed SET fid = fid + 10"]).succeeds();
    run(&scratch, &job("typed.gpkg", Some(script), "out.gpkg"), &[]).succeeds();
    let sql = "SELECT count(*), geometry_type_name FROM result, gpkg_geometry_columns";
    assert_eq!(scratch.sqlite("out.gpkg", sql), "4|POINT");
}
