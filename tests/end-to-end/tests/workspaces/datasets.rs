//! Readers and writers in a graph.

use geoferry_testkit::{Scratch, Trial};

use crate::{READ_TOWNS, TOWNS, column, with_towns, write_csv};

const WELLS: &str = "well,owner,WKT\na,O'Neill,POINT (1 1)\nb,Ng,POINT (3 1)\nc,Ng,POINT (9 9)\n";

fn feature_reader(settings: &str, initiators: &str) -> Trial {
    let trial = Trial::of("FeatureReader", settings).input("Initiator", initiators);
    trial.scratch.write("wells.csv", WELLS);
    trial.scratch.write("towns.csv", TOWNS);
    trial.scratch.geoferry(&["convert", "wells.csv", "towns.csv", "all.gpkg"]).succeeds();
    std::fs::remove_file(trial.scratch.path("towns.csv")).unwrap();
    trial
}

#[test]
fn an_initiators_values_stay_text_in_a_condition() {
    for dataset in ["wells.csv", "all.gpkg"] {
        let settings = format!(
            "dataset = '{dataset}'\nlayers = 'wells'\nwhere = \"owner = '@Value(who)'\"\ninitiator_attributes = 'merge'"
        );
        let [read, initiators] =
            feature_reader(&settings, "who\nNg\nx' OR 'a' = 'a\nO'Neill\n").outputs(["<Generic>", "<Initiator>"]);
        assert_eq!(
            [column(&read, "well"), column(&read, "who"), column(&initiators, "_matched_records")],
            ["b c a", "Ng Ng O'Neill", "2 0 1"]
        );
    }
}

#[test]
fn an_initiators_geometry_narrows_the_read() {
    for (relation, wells) in [("envelope_intersects", "a b"), ("contains", "a"), ("disjoint", "b c")] {
        let settings = format!("dataset = 'all.gpkg'\nlayers = 'wells'\nspatial_filter = '{relation}'");
        let [read] =
            feature_reader(&settings, "id,WKT\n1,\"POLYGON ((0 0,3.5 0,0 3.5,0 0))\"\n").outputs(["<Generic>"]);
        assert_eq!(column(&read, "well"), wells, "{relation}");
    }
}

#[test]
fn feature_types_have_ports_and_a_failed_read_is_rejected() {
    let trial = feature_reader("dataset = '@Value(file)'\nports = 'towns'", "file\nall.gpkg\nnone.gpkg\n");
    let [towns, generic, rejected] = trial.outputs(["towns", "<Generic>", "<Rejected>"]);
    assert_eq!(
        [column(&towns, "canton"), column(&generic, "well"), column(&rejected, "file")],
        ["BE BE ZG ZG GR", "a b c", "none.gpkg"]
    );
}

#[test]
fn a_feature_writer_sums_up_and_publishes_only_with_the_job() {
    let trial = Trial::of("FeatureWriter", "dataset = 'made.gpkg'").input("Input", TOWNS);
    assert!(trial.outputs(["Summary"])[0].contains("made.gpkg,5,"));
    assert_eq!(trial.scratch.sqlite("made.gpkg", "SELECT count(*) FROM in_Input"), "5");

    let scratch = with_towns();
    let nodes = "[transformers.w]\ntype = 'FeatureWriter'\ninput = 'towns'\ndataset = 'made.gpkg'\n[transformers.t]\ntype = 'Terminator'\ninput = 'w.Summary'\n";
    scratch.run_workspace(&format!("{READ_TOWNS}{nodes}"), &[]).fails();
    assert_eq!(scratch.files(), ["job.toml", "towns.csv"]);
}

#[test]
fn a_primary_key_needs_no_list_of_attributes() {
    let scratch = Scratch::new();
    scratch.write("towns.csv", "n,name\n9,Bern\n4,Chur\n");
    let writer = "[writers.w]\ndataset = 'out.gpkg'\nlayers.t = { input = 'towns', primary_key = 'n' }";
    scratch.run_workspace(&format!("{READ_TOWNS}{writer}"), &[]).succeeds();
    let query = "SELECT name FROM pragma_table_info('t') WHERE pk; SELECT * FROM t";
    assert_eq!(scratch.sqlite("out.gpkg", query), "n\n4|Chur\n9|Bern");
}

#[test]
fn fanned_out_files_stay_in_their_folder() {
    let scratch = Scratch::new();
    scratch.write("towns.csv", "kind\nroad\n../up\nroad\n");
    scratch
        .run_workspace(
            &format!(
                "{READ_TOWNS}[writers.w]\ndataset = 'out/'\nformat = 'csv'\ninput = 'towns'\nlayer = '@Value(kind)'"
            ),
            &[],
        )
        .succeeds();
    assert_eq!(scratch.read("out/road.csv"), "kind\nroad\nroad\n");
    assert_eq!(scratch.files().iter().filter(|file| file.starts_with("out/")).count(), 2);
}

#[test]
fn a_column_that_is_declared_as_text_keeps_its_spelling() {
    let scratch = Scratch::new();
    scratch.write("towns.csv", "code,n\n1.50,1.50\n12.10,3\n");
    scratch
        .run_workspace(&format!("{READ_TOWNS}types = {{ code = 'text' }}\n{}", write_csv("out", "'towns'")), &[])
        .succeeds();
    assert_eq!(column(&scratch.read("out.csv"), "code"), "1.50 12.10");
    assert!(column(&scratch.read("out.csv"), "n").starts_with("1.5 "));
}

#[test]
fn a_layer_without_features_keeps_its_columns() {
    let [failed] = Trial::of("Tester", "test = 'people > 0'").input("Input", TOWNS).outputs(["Failed"]);
    assert_eq!(failed, "name,canton,people\n");
}
