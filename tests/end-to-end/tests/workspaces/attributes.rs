//! The transformers that make, change and test attributes.

use geoferry_testkit::{Scratch, Trial};

use crate::{TOWNS, column, write_csv};

fn on_towns(transformer: &str, settings: &str) -> Trial {
    Trial::of(transformer, settings).input("Input", TOWNS)
}

fn first_lines(transformer: &str, settings: &str) -> String {
    Vec::from_iter(on_towns(transformer, settings).outputs(["Output"])[0].lines().take(2)).join("\n")
}

#[test]
fn attributes_are_made_kept_removed_and_renamed() {
    assert_eq!(
        first_lines("AttributeCreator", "attributes = { name = 'x@Value(name)', b = '@Value(name)y' }"),
        "name,canton,people,b\nxBern,BE,135000,xBerny"
    );
    assert_eq!(first_lines("AttributeKeeper", "attributes = ['people', 'name']"), "name,people\nBern,135000");
    assert_eq!(first_lines("AttributeRemover", "attributes = 'canton'"), "name,people\nBern,135000");
    assert_eq!(
        first_lines("AttributeRenamer", "attributes = { canton = 'name', absent = 'z' }\ndefaults = { z = 0 }"),
        "name,people,z\nBE,135000,0"
    );
}

#[test]
fn the_attribute_manager_acts_in_order_and_refuses_what_does_not_fit() {
    let actions = "actions = [{ rename = 'people', to = 'n' }, { set = 'k', value = '@Evaluate(@Value(n) + 1)' }, { remove = 'canton' }]\norder = 'k'";
    assert_eq!(first_lines("AttributeManager", actions), "k,name,n\n135001,Bern,135000");
    on_towns("AttributeManager", "actions = { set = 'people', as = 'int16' }")
        .run(&["Output"])
        .fails()
        .says("row 1")
        .says("135000");
}

#[test]
fn a_test_filter_takes_the_first_port_that_fits() {
    let trial = on_towns("TestFilter", "ports = { Large = 'people > 40000', Early = \"name < 'C'\" }");
    assert_eq!(
        trial.outputs(["Large", "Early", "<Unfiltered>"]).map(|csv| column(&csv, "name")),
        ["Bern Thun", "Baar", "Zug Chur"]
    );
}

#[test]
fn a_counter_counts_each_group() {
    let [out] = on_towns("Counter", "start = 1\ngroup_by = 'canton'\ngroup_id_attribute = 'g'").outputs(["Output"]);
    assert_eq!([column(&out, "_count"), column(&out, "g")], ["1 2 1 2 1", "1 1 2 2 3"]);
}

#[test]
fn a_sampler_picks_as_it_is_told() {
    for (settings, names) in [
        ("first = 2", "Bern Thun"),
        ("last = 2", "Baar Chur"),
        ("every = 2", "Bern Zug Chur"),
        ("last = 1\ngroup_by = 'canton'", "Thun Baar Chur"),
    ] {
        assert_eq!(column(&on_towns("Sampler", settings).outputs(["Sampled"])[0], "name"), names, "{settings}");
    }
    let random = || on_towns("Sampler", "first = 2\nrandom = true").outputs(["Sampled", "NotSampled"]);
    assert_eq!(random(), random());
    assert_eq!(random().map(|csv| csv.lines().count()), [3, 4]);
}

#[test]
fn a_logger_shows_and_a_terminator_stops() {
    on_towns("Logger", "message = 'at @Value(name)'\nlimit = 1")
        .run(&["Logged"])
        .succeeds()
        .says("at Bern")
        .does_not_say("Thun")
        .says("5 written");
    on_towns("Terminator", "message = 'not @Value(name)'").run(&[]).fails().says("not Bern");
}

#[test]
fn a_creator_needs_no_reader() {
    let (scratch, creator) =
        (Scratch::new(), "[transformers.c]\ntype = 'Creator'\ncount = 2\ngeometry = 'POINT (1 2)'\n");
    scratch.run_workspace(&format!("{creator}{}", write_csv("out", "'c'")), &[]).succeeds();
    assert_eq!(column(&scratch.read("out.csv"), "_creation_instance"), "0 1");
    assert_eq!(scratch.gdal_read("out.csv")[0].wkts(), ["POINT (1 2)"; 2]);
}
