//! Variables and global counts, which features must reach in FME's order.

use geoferry_testkit::{Fmw, Scratch};

use crate::{clause, column};

fn with_variable(workspace: Fmw, scope: &str) -> Fmw {
    let setter = [("VARNAME", "v"), ("SCOPE", scope), ("VALUE", &*Fmw::encode("@Value(n)"))];
    let retriever = [("VARNAME", "v"), ("SCOPE", scope), ("VALUE_ATTR", "seen")];
    workspace.transformer("set", "VariableSetter", 3, &setter).transformer("get", "VariableRetriever", 4, &retriever)
}

/// One column of what the links lead to `out`, from four features that come from `in`.
#[track_caller]
fn run(workspace: Fmw, links: &[(&str, &str)], name: &str) -> String {
    let (scratch, workspace) = (Scratch::new(), workspace.csv_reader("in", "in.csv").csv_writer("out", "out"));
    scratch.write("in.csv", "n\n1\n2\n3\n4\n");
    scratch.run_fmw(&links.iter().fold(workspace, |workspace, (from, to)| workspace.link(from, to)), &[]).succeeds();
    column(&scratch.read("out/out.csv"), name)
}

fn with_odd_tester(workspace: Fmw) -> Fmw {
    let odd = clause("TEST", "@Value(n)", "IN", "1,3");
    workspace.transformer("odd", "Tester", 4, &[("TEST_CLAUSE", &odd), ("BOOL_OP", "OR")])
}

#[test]
fn a_retriever_sees_what_the_features_before_it_have_set() {
    let seen = |links: &[_]| run(with_odd_tester(with_variable(Fmw::new(), "Global")), links, "seen");
    assert_eq!(seen(&[("in", "get"), ("get.OUTPUT", "set"), ("set.OUTPUT", "out")]), " 1 2 3");
    assert_eq!(seen(&[("in", "set"), ("set.OUTPUT", "get"), ("get.OUTPUT", "out")]), "1 2 3 4");
    assert_eq!(seen(&[("in", "odd"), ("odd.PASSED", "set"), ("odd.FAILED", "get"), ("get.OUTPUT", "out")]), "1 3");
}

#[test]
fn the_order_of_links_decides_which_branch_comes_first() {
    let seen = |links: &[_]| run(with_variable(Fmw::new(), "Global"), links, "seen");
    assert_eq!(seen(&[("in", "get"), ("in", "set"), ("get.OUTPUT", "out")]), " 1 2 3");
    assert_eq!(seen(&[("in", "set"), ("in", "get"), ("get.OUTPUT", "out")]), "1 2 3 4");
}

#[test]
fn behind_a_blocking_transformer_a_variable_has_its_last_value() {
    let last = [("SAMPLE_TYPE_LONG", "Last N Features"), ("RATE", "4")];
    let workspace = with_variable(Fmw::new(), "Global").transformer("hold", "Sampler", 5, &last);
    let links = [("in", "set"), ("set.OUTPUT", "hold"), ("hold.SAMPLED", "get"), ("get.OUTPUT", "out")];
    assert_eq!(run(workspace, &links, "seen"), "4 4 4 4");
}

#[test]
fn a_local_variable_belongs_to_one_instance() {
    for (scope, seen) in [("Local", " 1 2 3"), ("Global", "1 2 3 4")] {
        let inside = with_variable(Fmw::new(), scope).input_port("In").output_port("Out");
        let inside = inside.link("In", "get").link("get.OUTPUT", "set").link("set.OUTPUT", "Out");
        let workspace =
            Fmw::new().subdocument("Memory", &inside).instance("a", "Memory", &[]).instance("b", "Memory", &[]);
        assert_eq!(run(workspace, &[("in", "a.In"), ("a.Out", "b.In"), ("b.Out", "out")], "seen"), seen);
    }
}

#[test]
fn global_counters_of_one_name_share_their_count() {
    for (scope, counts) in [("Global", "0 1 2 3"), ("Local", "0 0 1 1")] {
        let counter = [("CNT_ATTR", "count"), ("SCOPE", scope), ("DOMAIN", "counter"), ("START", "0")];
        let workspace = Fmw::new().transformer("a", "Counter", 4, &counter).transformer("b", "Counter", 4, &counter);
        let links = [("in", "odd"), ("odd.PASSED", "a"), ("odd.FAILED", "b"), ("a.OUTPUT", "out"), ("b.OUTPUT", "out")];
        assert_eq!(run(with_odd_tester(workspace), &links, "count"), counts);
    }
}
