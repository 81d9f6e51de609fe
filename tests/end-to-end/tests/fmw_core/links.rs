//! Ports, the order of links and sources, disabled nodes and attribute links.

use geoferry_testkit::Fmw;

use crate::{Nodes, column, frame, result_of, with_towns};

fn two_branches() -> Fmw {
    let nodes = frame().setter("a", "by", "a").setter("b", "by", "b");
    nodes.chain(&["towns", "b.OUTPUT", "out"]).chain(&["towns", "a.OUTPUT", "out"])
}

fn merger() -> Fmw {
    let key = Fmw::encode("@Value(name)");
    frame()
        .transformer("merge", "FeatureMerger", 21, &[("JOIN_KEYS", &format!("{key} {key} AUTO"))])
        .ports("merge", &["MERGED", "UNMERGED_REQUESTOR", "USED_SUPPLIER", "UNUSED_SUPPLIER", "<REJECTED>"])
}

#[test]
fn a_feature_takes_the_links_of_a_port_in_their_order_of_execution() {
    assert_eq!(result_of(&two_branches(), &[], "by"), "b a b a b a");
    let scratch = with_towns();
    scratch.write("job.fmw", two_branches().text().replacen("EXECUTION_IDX=\"0\"", "EXECUTION_IDX=\"2\"", 1));
    scratch.geoferry(&["job.fmw"]).succeeds();
    assert_eq!(column(&scratch, "by"), "a b a b a b");
}

#[test]
fn creators_start_before_the_readers_unless_they_are_at_the_end() {
    for (at_end, names) in [("no", "made Bern Chur Biel"), ("yes", "Bern Chur Biel made")] {
        let workspace = frame().creator("make", "1", at_end);
        let workspace = workspace.setter("tag", "name", "made").chain(&["make.CREATED", "tag.OUTPUT", "out"]);
        assert_eq!(result_of(&workspace.link("towns", "out"), &[], "name"), names);
    }
}

#[test]
fn old_files_give_ports_only_by_their_number() {
    let workspace = merger().below("small", "6").link("towns", "merge.REQUESTOR").link("towns", "small");
    let text = workspace.link("small.FAILED", "merge.SUPPLIER").link("merge.UNMERGED_REQUESTOR", "out").text();
    let names = [" REQUESTOR\"", " SUPPLIER\"", " FAILED\"", " UNMERGED_REQUESTOR\""];
    let scratch = with_towns();
    scratch
        .write("job.fmw", names.iter().fold(text, |text, name| text.replace(name, "\"")).replace("fi 0 \"", "fi 0\""));
    scratch.geoferry(&["job.fmw"]).succeeds();
    assert_eq!(column(&scratch, "name"), "Chur Biel");
}

#[test]
fn an_input_may_stay_without_a_link() {
    let workspace = merger().chain(&["towns", "REQUESTOR>merge.UNMERGED_REQUESTOR", "out"]);
    assert_eq!(result_of(&workspace, &[], "name"), "Bern Chur Biel");
}

#[test]
fn a_disabled_node_discards_features_and_what_is_behind_it_does_not_count() {
    let workspace = two_branches().set("a", "ENABLED", "false").transformer("odd", "Teleporter", 1, &[]);
    assert_eq!(result_of(&workspace.link("a.OUTPUT", "odd"), &[], "by"), "b b b");
}

#[test]
fn a_disabled_link_carries_nothing() {
    let text = two_branches().text();
    let (before, links) = text.split_once("<FEAT_LINKS").unwrap();
    let scratch = with_towns();
    scratch
        .write("job.fmw", format!("{before}<FEAT_LINKS{}", links.replacen("ENABLED=\"true\"", "ENABLED=\"false\"", 1)));
    scratch.geoferry(&["job.fmw"]).succeeds();
    assert_eq!(column(&scratch, "by"), "a a a");
}

#[test]
fn a_transformer_without_an_input_never_runs() {
    let workspace = frame().link("towns", "out").transformer("idle", "Sorter", 99, &[]).link("idle.SORTED", "out");
    assert_eq!(result_of(&workspace, &[], "name"), "Bern Chur Biel");
}

#[test]
fn junctions_pass_features_on_and_names_may_hold_any_character() {
    let workspace = frame().transformer("a/b $(c)", "Junction", 0, &[]).chain(&["towns", "a/b $(c).Output", "out"]);
    assert_eq!(result_of(&workspace, &[], "name"), "Bern Chur Biel");
}

#[test]
fn rejected_features_stop_the_job_unless_it_says_otherwise_or_a_disabled_node_takes_them() {
    let workspace = merger().chain(&["towns", "REQUESTOR>merge.MERGED", "out"]);
    let workspace = workspace.link("towns", "merge.SUPPLIER").link("towns", "merge.SUPPLIER");
    with_towns().run_fmw(&workspace, &[]).exits(1).says("merge");
    assert_eq!(result_of(&workspace.clone().root("TERMINATE_REJECTED", "NO"), &[], "name"), "Bern Chur Biel");
    let workspace = workspace.sorter("off").set("off", "ENABLED", "false").link("merge.<REJECTED>", "off");
    assert_eq!(result_of(&workspace, &[], "name"), "Bern Chur Biel");
}

fn with_attribute_link(source: &str) -> Fmw {
    let columns = [("name", "string"), ("size", "string")];
    let workspace = frame().set("towns", "ENABLED", "false").set("towns", "MERGE_FILTER", "").source(
        "towns",
        "CSV2_1",
        &columns,
        &[],
    );
    let workspace = workspace.set("towns", "MERGE_FILTER", "*").set("towns", "MERGE_FILTER_TYPE", "FILTER_TYPE_GLOB");
    let workspace =
        workspace.sink("short", "CSV2_3", &[("id", "string"), ("town", "string")], &[]).link("towns", "short");
    let (from, to) = (source.replace("towns", &workspace.id_of("towns").to_string()), workspace.id_of("short"));
    let link =
        format!(r#"<ATTR_LINK SOURCE_NODE="{from}" TARGET_NODE="{to}" SOURCE_PORT_DESC="0" TARGET_PORT_DESC="1"/>"#);
    workspace.xml("ATTR_LINKS", &link)
}

#[test]
fn an_attribute_link_copies_a_value_on_the_way_into_a_writer() {
    let scratch = with_towns();
    scratch.run_fmw(&with_attribute_link("towns"), &[]).succeeds();
    assert_eq!(Vec::from_iter(scratch.read("result/short.csv").lines()), ["id,town", ",Bern", ",Chur", ",Biel"]);
    scratch.check_fmw(&with_attribute_link("77")).exits(3).says("short: not supported: a constant");
}

#[test]
fn a_transformer_whose_input_is_optional_runs_once_without_one() {
    let parameters = [("ATTR_TABLE", "\"\" name SET_TO alone"), ("INPUT_PORT_CONNECTED", "*")];
    let workspace = frame().transformer("set", "AttributeCreator", 9, &parameters).link("set.OUTPUT", "out");
    assert_eq!(result_of(&workspace.link("towns", "out"), &[], "name"), "alone Bern Chur Biel");
}

#[test]
fn an_unknown_transformer_without_an_input_counts_if_the_body_has_it() {
    let workspace = frame().link("towns", "out").transformer("odd", "Teleporter", 1, &[]);
    with_towns().check_fmw(&workspace.clone().body("FACTORY_DEF * TeeFactory FACTORY_NAME other")).succeeds();
    with_towns()
        .check_fmw(&workspace.body("FACTORY_DEF * TeleportFactory FACTORY_NAME odd"))
        .exits(3)
        .says("Teleporter");
}

#[test]
fn blocking_transformers_finish_in_the_order_of_the_body() {
    let workspace = two_branches().set("out", "ENABLED", "false").csv_writer("out", "result").sorter("S").sorter("S_2");
    let workspace = workspace.chain(&["a.OUTPUT", "S.SORTED", "out"]).chain(&["b.OUTPUT", "S_2.SORTED", "out"]);
    assert_eq!(result_of(&workspace, &[], "by"), "a a a b b b");
    let factory = |name| format!("FACTORY_DEF {{*}} SortFactory FACTORY_NAME {{ {name} }}");
    assert_eq!(result_of(&workspace.body(&factory("S_2_Main")).body(&factory("S")), &[], "by"), "b b b a a a");
}
