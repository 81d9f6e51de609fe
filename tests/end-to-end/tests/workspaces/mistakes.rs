//! What `check` finds, and where it says that is.

use geoferry_testkit::json;

use crate::{READ_TOWNS, check, with_towns, write_csv};

#[test]
fn all_mistakes_are_listed_with_their_place_and_a_suggestion() {
    let scratch = with_towns();
    let workspace = "\
[readers.towns]
dataset = 'towns.csv'
[transformers.a]
type = 'Testr'
input = 'towns'
[transformers.b]
type = 'Tester'
input = 'town'
test = 'people > 1'
[transformers.c]
type = 'Sorter'
input = 'b.Pased'
by = 'name'
[transformers.d]
type = 'Counter'
input = 'c'
atribute = 'n'
[transformers.e]
type = 'AttributeCreator'
input = 'd'
attributes = { x = 'a @UperCase(b)' }
";
    let run = check(&scratch, workspace).fails();
    for line in [
        "line 5, character 8: there is no transformer \"Testr\" (did you mean Tester?)",
        "line 9, character 9: there is no node \"town\" (did you mean towns?)",
        "line 13, character 9: \"b\" has no output \"Pased\" (did you mean Passed?)",
        "line 18, character 1: there is no setting \"atribute\" (did you mean attribute?)",
        "line 22, character 23: there is no function @UperCase; did you mean @UpperCase?",
    ] {
        run.clone().says(&format!("error: job.toml, {line}"));
    }
    let found = scratch.geoferry(&["check", "job.toml", "--json"]).fails().json();
    assert_eq!(
        (&found["success"], &found["problems"][1]["line"], &found["problems"][5]),
        (&json!(false), &json!(9), &json!(null))
    );
    assert_eq!(scratch.geoferry(&["run", "job.toml"]).fails().stderr, run.stderr);
}

#[test]
fn each_kind_of_mistake_has_its_message() {
    let scratch = with_towns();
    let tester = "[transformers.t]\ntype = 'Tester'\ntest = 'a = 1'\n";
    for (nodes, message) in [
        (tester.to_owned(), "nothing is linked to \"t\""),
        (format!("{tester}input = 'towns'\n{}", write_csv("out", "'t'")), "say which output is meant"),
        (format!("{tester}input = 't.Passed'\n"), "the links go in a circle: t -> t"),
        (format!("{tester}inputs = {{ Inpt = 'towns' }}\n"), "has no input \"Inpt\" (did you mean Input?)"),
        ("[writers.towns]\ndataset = 'a.csv'\ninput = 'towns'\n".into(), "the name \"towns\" is used twice"),
        (
            "[transformers.j]\ntype = 'FeatureJoiner'\ninput = 'towns'\non.a = 'a'\n".into(),
            "nothing is linked to the input Right",
        ),
        ("[writers.w]\ndataset = '@Value(a).csv'\ninput = 'towns'\n".into(), "to fan out into files"),
        ("[writers.w]\ninput = 'towns'\n".into(), "the setting \"dataset\" is missing"),
        ("[writers.w]\ndataset = 'a.gpgk'\ninput = 'towns'\n".into(), "line 5, character 11"),
        ("[writers.w]\ndataset = 'a.csv'\nmode = 'apend'\ninput = 'towns'\n".into(), "did you mean append?"),
        ("settings = { SEPARATR = ';' }\n".into(), "SEPARATR"),
        ("[writer.w]\ndataset = 'a.csv'\n".into(), "did you mean writers?"),
        ("[[writers]]\ndataset = 'a.csv'\n".into(), "not a list"),
        ("where = \"a = 'C:\\data'\"\n".into(), "goes in single quotes"),
        ("where = “a = 1”\n".into(), "typographic"),
    ] {
        check(&scratch, &format!("{READ_TOWNS}{nodes}")).fails().says(message);
    }
}

#[test]
fn the_format_version_is_needed_and_a_later_one_is_unsupported() {
    let scratch = with_towns();
    scratch.write("job.toml", READ_TOWNS);
    scratch.geoferry(&["check", "job.toml"]).fails().says("format = 1");
    scratch.write("job.toml", format!("format = 2\n{READ_TOWNS}"));
    scratch.geoferry(&["check", "job.toml"]).exits(3).says("needs a later geoferry");
}

#[test]
fn checking_needs_no_dataset_and_no_value() {
    let scratch = with_towns();
    let workspace = "[parameters]\nIN = {}\nN = {}\n[readers.r]\ndataset = '$(IN)'\n[transformers.s]\ntype = 'Sampler'\ninput = 'r'\nfirst = '$(N)'\n";
    check(&scratch, &format!("{workspace}{}", write_csv("out", "'s.Sampled'"))).succeeds();
    assert_eq!(scratch.files(), ["job.toml", "towns.csv"]);
    check(&scratch, &format!("{workspace}sed = 1\n")).fails().says("did you mean seed?");
}

#[test]
fn a_mapping_file_is_checked_too() {
    let scratch = with_towns();
    let job = "READER_TYPE CSV2\nCSV2_DATASET $(IN)\nWRITER_TYPE GEOJSON\nGEOJSON_DATASET $(OUT)\n";
    for (text, status) in
        [(job.into(), 0), (job.replace("TYPE GEOJSON", "TYPE GEOJSN"), 1), (format!("{job}TCL2 x\n"), 3)]
    {
        scratch.write("job.fme", text);
        scratch.geoferry(&["check", "job.fme"]).exits(status);
    }
}

#[test]
fn a_workspace_may_be_saved_as_windows_does() {
    let scratch = with_towns();
    let text = format!("\u{feff}format = 1\n{READ_TOWNS}{}", write_csv("größe", "'towns'").replace("write_größe", "w"))
        .replace('\n', "\r\n");
    for bytes in [text.clone().into_bytes(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        scratch.write("JOB.TOML", bytes);
        scratch.geoferry(&["JOB.TOML", "--mode", "replace"]).succeeds().says("wrote größe.csv");
    }
    scratch.write("job.toml", b"format = 1\ntitle = 'gr\xf6\xdfe'\n");
    scratch.geoferry(&["check", "job.toml"]).fails().says("line 2: this is not UTF-8");
}
