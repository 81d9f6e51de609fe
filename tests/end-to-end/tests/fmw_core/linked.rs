//! Custom transformers in `.fmx` files.

use geoferry_testkit::Fmw;

use crate::custom::{doubler, inside};
use crate::{Nodes, TOWNS, column, frame, with_towns};

fn using(version: u32, output: &str) -> Fmw {
    frame().transformer("it", "Own", version, &[]).chain(&["towns", &format!("In>it.{output}"), "out"])
}

fn tagger(tag: &str, version: &str) -> String {
    let nodes = inside().setter("set", "tag", tag).chain(&["In", "set.OUTPUT", "Out"]);
    nodes.linked_text("Own", &[("FME_LINKED_TRANSFORMER_VERSION", version)])
}

/// Sorts in each round.
fn blocked(attributes: &[(&str, &str)]) -> String {
    let nodes = inside().loop_port("back", "In").below("small", "20").sorter("sort");
    let nodes = nodes.setter("double", "size", &Fmw::encode("@Evaluate(@Value(size)*2)"));
    let nodes = nodes.chain(&["In", "double.OUTPUT", "sort.SORTED", "small.PASSED", "back"]);
    nodes.link("small.FAILED", "Out").linked_text("Own", attributes)
}

#[test]
fn they_are_found_beside_the_workspace_and_in_folders_of_transformers() {
    for file in ["work/Own.fmx", "work/Transformers/Own.fmx", "our_transformers/Own.fmx", "shared/Transformers/Own.fmx"]
    {
        let scratch = with_towns();
        scratch.write("work/towns.csv", TOWNS);
        scratch.write("work/job.fmw", using(1, "Out").text());
        scratch.geoferry(&["check", "work/job.fmw"]).exits(3).says("it: not supported: the transformer Own");
        scratch.write(file, tagger("found", "1"));
        scratch.geoferry(&["work/job.fmw", "--FME_SHARED_RESOURCE_DIR", "shared"]).succeeds();
        assert!(scratch.read("work/result/out.csv").contains("Bern,8,found"), "{file}");
    }
}

#[test]
fn an_instance_gets_its_own_version_from_a_file_of_any_name() {
    let scratch = with_towns();
    let newest = tagger("new", "2").replacen("#! <TRANSFORMER", "# TRANSFORMER_BEGIN Own,2\n#! <TRANSFORMER", 1);
    scratch.write("other.fmx", newest + &tagger("old", "1"));
    for (version, tags) in [(1, "old old old"), (2, "new new new")] {
        scratch.run_fmw(&using(version, "Out"), &[]).succeeds();
        assert_eq!(column(&scratch, "tag"), tags);
    }
    scratch.check_fmw(&using(3, "Out")).exits(3).says("Own version 3");
}

#[test]
fn a_blocked_loop_runs_round_by_round_up_to_its_limit() {
    let scratch = with_towns();
    scratch.write("Own.fmx", blocked(&[("BLOCKED_LOOPING", "Yes"), ("ITERATION_COUNT_ATTR", "round")]));
    scratch.run_fmw(&using(1, "Out"), &[]).succeeds();
    assert_eq!([column(&scratch, "size"), column(&scratch, "round")], ["20 32 24", "2 2 3"]);
    scratch.write("Own.fmx", blocked(&[("BLOCKED_LOOPING", "Yes"), ("MAX_LOOP_ITERATIONS", "2")]));
    scratch.run_fmw(&using(1, "INCOMPLETE"), &[]).succeeds();
    assert_eq!(column(&scratch, "name"), "Chur");
    scratch.write("Own.fmx", blocked(&[("BLOCKED_LOOPING", "No")]));
    scratch.check_fmw(&using(1, "Out")).exits(3).says("Own/sort: not supported").says("blocking");
}

#[test]
fn the_inside_may_run_for_each_group() {
    let scratch = with_towns();
    scratch.write("towns.csv", "kind,size\nb,4\na,9\nb,1\na,2\n");
    let nodes = inside().sorter("sort").chain(&["In", "sort.SORTED", "Out"]);
    let groups = [("FME_PROCESS_COUNT", "MODERATE"), ("FME_PROCESS_GROUP_BY", "kind")];
    scratch.write("Own.fmx", nodes.linked_text("Own", &groups));
    scratch.run_fmw(&using(1, "Out"), &[]).succeeds();
    assert_eq!(column(&scratch, "size"), "2 9 1 4");
    scratch.write("Own.fmx", nodes.linked_text("Own", &[groups[0], groups[1], ("FME_PROCESS_GROUPS_ORDERED", "Yes")]));
    scratch.check_fmw(&using(1, "Out")).exits(3).says("groups end where their values change");
}

#[test]
fn one_can_be_checked_by_itself_but_not_run() {
    let scratch = with_towns();
    scratch.write("Own.fmx", doubler().linked_text("Own", &[]));
    scratch.geoferry(&["check", "Own.fmx"]).succeeds();
    scratch.geoferry(&["run", "Own.fmx"]).exits(2).says("custom transformer");
    scratch.write("Own.fmx", tagger(&Fmw::encode("@Teleport(1)"), "1"));
    scratch.geoferry(&["check", "Own.fmx"]).exits(3).says("set: not supported").says("Teleport");
}

#[test]
fn one_that_is_encrypted_says_so_at_its_instance() {
    let scratch = with_towns();
    scratch.write("Own.fmx", b"FMW0001\x00\xff\x13");
    scratch.check_fmw(&using(1, "Out")).exits(3).says("it: not supported").says("encrypted");
}

#[test]
fn an_imported_workspace_holds_its_blocked_loop_and_fixes_what_the_translation_depended_on() {
    let scratch = with_towns();
    scratch.write("Own.fmx", blocked(&[("BLOCKED_LOOPING", "Yes"), ("MAX_LOOP_ITERATIONS", "$(ROUNDS)")]));
    scratch.write("job.fmw", using(1, "Out").parameter("ROUNDS", "2").text());
    scratch.write("job.toml", scratch.geoferry(&["import", "job.fmw"]).succeeds().stdout);
    scratch.write("Own.fmx", "");
    scratch.geoferry(&["job.toml", "--ROUNDS", "3"]).exits(2).says("not one of the choices");
    scratch.geoferry(&["job.toml"]).succeeds();
    assert_eq!(column(&scratch, "size"), "20 32");
}
