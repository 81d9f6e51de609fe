use geoferry_testkit::{FmwTrial, Trial};

use crate::column;

const ORIGINAL: &str = "id,name,note\n1,Bern,old\n2,Zug,old\n3,Chur,old\n1,Bern,old\n";
const REVISED: &str = "name,id,note\nZoug,2,new\nBern,1,new\nSion,4,new\n";

#[test]
fn features_are_paired_one_to_one_and_updated_by_their_keys() {
    let parameters = [
        ("PREEMPTIVE_ATTRS", "id"),
        ("ATTR_MATCH_GROUP", "YES"),
        ("MATCH_STRATEGY", "Match All Except Selected Attributes"),
        ("MATCHATTRS", "note"),
        ("UNCHANGED_OUTPUT", "Output Original"),
    ];
    let trial = FmwTrial::of("ChangeDetector", 3, &parameters).input("ORIGINAL", ORIGINAL).input("REVISED", REVISED);
    let expected = [
        "name,id,note,fme_db_operation\nZoug,2,new,UPDATE\n",
        "name,id,note,fme_db_operation\nSion,4,new,INSERT\n",
        "id,name,note,fme_db_operation\n3,Chur,old,DELETE\n1,Bern,old,DELETE\n",
        "id,name,note\n1,Bern,old\n",
    ];
    let outputs = trial.outputs(["UPDATED", "INSERTED", "DELETED", "UNCHANGED"]);
    assert_eq!(outputs.each_ref().map(|csv| column(csv, "name")), expected.map(|csv| column(csv, "name")));
    assert_eq!(column(&outputs[3], "note"), "old");
    let trial = Trial::of("ChangeDetector", "keys = 'id'\nexcept = 'note'\noperations = 'plain'");
    let trial = trial.input("Original", ORIGINAL).input("Revised", REVISED);
    assert_eq!(trial.outputs(["Updated", "Inserted", "Deleted", "Unchanged"]), expected);
}

#[test]
fn a_missing_attribute_is_like_an_empty_one_unless_blanks_differ() {
    for (differ, port) in [("No", "UNCHANGED"), ("Yes", "ADDED")] {
        let parameters =
            [("MATCH", "NONE"), ("MATCH_STRATEGY", "Match All Attributes"), ("BLANK_AND_MISSING_DIFFER", differ)];
        let trial = FmwTrial::of("ChangeDetector", 2, &parameters)
            .input("ORIGINAL", "a\nx\n")
            .input("REVISED", "a,b\nx,\"\"\n");
        assert_eq!(column(&trial.outputs([port])[0], "a"), "x");
    }
}

#[test]
fn changes_are_listed() {
    let trial = Trial::of("ChangeDetector", "keys = 'id'\nlist = 'changes'").written_as("geojson");
    let trial = trial.input("Original", "id,a,b,c\n1,x,y,same\n").input("Revised", "id,a,d,c\n1,z,w,same\n");
    let written: serde_json::Value = serde_json::from_str(&trial.outputs(["Updated"])[0]).unwrap();
    let changes = written["features"][0]["properties"]["changes"].as_array().unwrap();
    let told = |member: &str| Vec::from_iter(changes.iter().map(|change| change[member].as_str().unwrap_or("-")));
    assert_eq!([told("attributeName"), told("action")], [["a", "b", "d"], ["modified", "deleted", "inserted"]]);
    assert_eq!([told("originalValue"), told("revisedValue")], [["x", "y", "-"], ["z", "-", "w"]]);
}

#[test]
fn geometries_are_compared_in_the_chosen_ordinates() {
    let point = |id, z| {
        let geometry = format!(r#"{{"type":"Point","coordinates":[1,2,{z}]}}"#);
        format!(r#"{{"type":"Feature","properties":{{"id":"{id}"}},"geometry":{geometry}}}"#)
    };
    let points =
        format!(r#"{{"type":"FeatureCollection","features":[{},{},{}]}}"#, point("a", 1), point("b", 2), point("c", 1));
    for (geometry, ids) in [("xy", ["a", "b", "c"].as_slice()), ("xyz", &["a", "c"])] {
        let trial = Trial::of("Matcher", &format!("attributes = []\ngeometry = '{geometry}'")).written_as("geojson");
        let [matched] = trial.input_file("Input", "in.geojson", &points, "").outputs(["Matched"]);
        let matched: serde_json::Value = serde_json::from_str(&matched).unwrap();
        assert_eq!(
            Vec::from_iter(matched["features"].as_array().unwrap().iter().map(|own| &own["properties"]["id"])),
            ids
        );
    }
}

#[test]
fn a_matcher_numbers_and_counts_its_sets() {
    let parameters = [
        ("MATCH_STRATEGY", "Match Selected Attributes"),
        ("MATCHATTRS", "kind"),
        ("CNT_ATTR", "set"),
        ("SM_COUNT_ATTR", "n"),
    ];
    let trial = FmwTrial::of("Matcher", 6, &parameters).input("", "id,kind\na,z\nb,x\nc,y\nd,x\ne,z\nf,z\n");
    let [matched, single, alone] = trial.outputs(["MATCHED", "SINGLE_MATCHED", "NOT_MATCHED"]);
    assert_eq!([column(&matched, "id"), column(&matched, "set")], ["a b d e f", "0 1 1 0 0"]);
    assert_eq!([single, alone], ["id,kind,set,n\na,z,0,3\nb,x,1,2\n", "id,kind\nc,y\n"]);
    let lenient = FmwTrial::of("Matcher", 7, &[("MATCH", "2D"), ("LENIENT_MATCH", "Yes")]);
    lenient.input("", "id\na\n").check().exits(3).says("LENIENT_MATCH");
}

#[test]
fn the_result_is_the_same_beyond_the_memory_limit() {
    let rows = |step: usize| {
        String::from_iter((0..60_000).map(|id| format!("{id},name {:040}\n", id + usize::from(id % step == 0))))
    };
    let trial = Trial::of("ChangeDetector", "keys = 'id'").with_options(&["--memory-limit", "4MiB"]);
    let trial = trial
        .input("Original", &format!("id,name\n{}", rows(40_000)))
        .input("Revised", &format!("id,name\n{}", rows(20_000)));
    let [updated, unchanged] = trial.outputs(["Updated", "Unchanged"]);
    assert_eq!((column(&updated, "id"), unchanged.lines().count()), ("20000".into(), 60_000));
}
