//! Order, rejection, and all or nothing.

use geoferry_testkit::Scratch;

use crate::{READ_TOWNS, column, with_towns, write_csv};

#[test]
fn branches_rejoin_in_the_order_of_their_source_on_any_number_of_threads() {
    let scratch = Scratch::new();
    scratch.write("towns.csv", format!("n\n{}", String::from_iter((0..300_000).map(|n| format!("{n}\n")))));
    let nodes = "[transformers.t]\ntype = 'Tester'\ninput = 'towns'\ntest = 'n % 3 = 0'\n\
        [transformers.c]\ntype = 'AttributeCreator'\ninput = 't.Passed'\nattributes = { third = 1 }\n";
    for threads in ["1", "4"] {
        let workspace = format!("{READ_TOWNS}{nodes}{}", write_csv("out", "['t.Failed', 'c']"));
        scratch.run_workspace(&workspace, &["--threads", threads, "--mode", "replace"]).succeeds();
        assert!(column(&scratch.read("out.csv"), "n") == column(&scratch.read("towns.csv"), "n"));
    }
}

#[test]
fn copies_of_a_feature_follow_each_other() {
    let scratch = with_towns();
    let copy = "[transformers.c]\ntype = 'AttributeCreator'\ninput = 'towns'\nattributes = { name = '@LowerCase(@Value(name))' }\n";
    scratch.run_workspace(&format!("{READ_TOWNS}{copy}{}", write_csv("out", "['towns', 'c']")), &[]).succeeds();
    assert_eq!(column(&scratch.read("out.csv"), "name"), "bern Bern thun Thun zug Zug baar Baar chur Chur");
}

#[test]
fn an_unlinked_rejection_stops_the_job_unless_the_workspace_says_otherwise() {
    let scratch = Scratch::new();
    scratch.write("towns.csv", "a,b\n1,2\neast,3\n");
    let nodes = format!(
        "{READ_TOWNS}[transformers.v]\ntype = 'VertexCreator'\ninput = 'towns'\nx = '@Value(a)'\ny = '@Value(b)'\n{}",
        write_csv("out", "'v'")
    );
    scratch
        .run_workspace(&nodes, &[])
        .fails()
        .says("towns.csv")
        .says("row 2")
        .says("v (VertexCreator)")
        .says("on_rejected");
    assert!(!scratch.exists("out.csv"));
    scratch
        .run_workspace(&format!("on_rejected = 'continue'\n{nodes}"), &[])
        .succeeds()
        .says("1 written, 0 filtered, 1 rejected");
    scratch.run_workspace(&format!("{nodes}{}", write_csv("bad", "'v.<Rejected>'")), &["--mode", "replace"]).succeeds();
    assert_eq!(column(&scratch.read("bad.csv"), "a"), "east");
}

#[test]
fn nothing_is_published_until_every_writer_has_succeeded() {
    let scratch = with_towns();
    scratch.geoferry(&["convert", "towns.csv", "all.gpkg"]).succeeds();
    let appending = "[writers.more]\ndataset = 'all.gpkg'\nmode = 'append'\ninput = 'towns'\n";
    let failing = "[transformers.s]\ntype = 'Sorter'\ninput = 'towns'\nby = 'name'\n[writers.small]\ndataset = 'small.gpkg'\ninput = 's'\nattributes = { people = 'int16' }\n";
    let workspace = format!("{READ_TOWNS}{}{appending}{failing}", write_csv("out", "'towns'"));
    scratch.run_workspace(&workspace, &[]).fails().says("people");
    assert_eq!(scratch.files(), ["all.gpkg", "job.toml", "towns.csv"]);
    assert_eq!(scratch.sqlite("all.gpkg", "SELECT count(*) FROM towns"), "5");

    scratch
        .run_workspace(&workspace, &["--rejects", "rejects.csv"])
        .succeeds()
        .says("12 written, 0 filtered, 3 rejected");
    assert_eq!(scratch.read("rejects.csv").lines().count(), 4);
}

#[test]
fn two_writers_cannot_share_a_file() {
    let twice =
        "[writers.a]\ndataset = 'x.gpkg'\ninput = 'towns'\n[writers.b]\ndataset = './x.gpkg'\ninput = 'towns'\n";
    with_towns().run_workspace(&format!("{READ_TOWNS}{twice}"), &[]).fails().says("a writes this too");
}

#[test]
fn an_attribute_that_no_feature_has_is_a_warning() {
    let sorter = "[transformers.s]\ntype = 'Sorter'\ninput = 'towns'\nby = 'peple'\n";
    with_towns()
        .run_workspace(&format!("{READ_TOWNS}{sorter}"), &[])
        .succeeds()
        .says("no feature has the attribute \"peple\" (did you mean people?)");
}

#[test]
fn messages_name_settings_and_hide_passwords() {
    let scratch = Scratch::new();
    scratch.write("towns.csv", "x,y\n600000,200000\n");
    scratch
        .run_workspace(&format!("{READ_TOWNS}{}to_crs = 'EPSG:4326'\n", write_csv("out", "'towns'")), &[])
        .fails()
        .says("crs")
        .does_not_say("--from-crs");
    let url = format!("http://me:secret@{}/none.csv", scratch.serve());
    scratch.run_workspace(&format!("[readers.r]\ndataset = '{url}'\n"), &[]).fails().says("404").does_not_say("secret");
}
