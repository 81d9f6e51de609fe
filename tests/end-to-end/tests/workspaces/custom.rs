//! Custom transformers and loops.

use geoferry_testkit::Scratch;

use crate::{READ_TOWNS, check, column, with_towns, write_csv};

/// Halves `people` until it is under the limit.
const HALVER: &str = "\
parameters = { LIMIT = 30000 }
outputs = { Output = 'small.Passed' }
loops = { Input = 'small.Failed' }
transformers.halve = { type = 'AttributeCreator', input = 'Input', attributes = { people = '@Evaluate(@int(@Value(people) / 2))' } }
transformers.small = { type = 'Tester', input = 'halve', test = 'people < $(LIMIT)' }
";

fn sorting_halver() -> String {
    HALVER.replace("input = 'halve'", "input = 'sort'")
        + "transformers.sort = { type = 'Sorter', input = 'halve', by = 'name' }\n"
}

fn using(definition: &str, settings: &str) -> String {
    format!(
        "[custom.Own]\n{definition}\n{READ_TOWNS}[transformers.it]\ntype = 'Own'\ninput = 'towns'\n{settings}\n{}",
        write_csv("out", "'it'")
    )
}

fn with_linked(definition: &str) -> Scratch {
    let scratch = with_towns();
    scratch.write("lib/own.toml", format!("format = 1\n{definition}"));
    scratch
}

const LINK: &str = "file = 'lib/own.toml'";

#[test]
fn instances_have_their_own_parameters_and_may_be_nested() {
    let scratch = with_linked(
        "parameters = { VALUE = {} }\noutputs = { Output = 'second' }\n\
         transformers.first = { type = 'Tag', input = 'Input', NAME = 'a' }\n\
         transformers.second = { type = 'Tag', input = 'first', NAME = 'b' }\n\
         [custom.Tag]\nparameters = { NAME = {} }\noutputs = { Tagged = 'set' }\n\
         transformers.set = { type = 'AttributeCreator', input = 'Input', attributes = { '$(NAME)' = '$(VALUE)' } }\n",
    );
    scratch.run_workspace(&using(LINK, "VALUE = '@Value(canton)'"), &[]).succeeds();
    assert!(scratch.read("out.csv").starts_with("name,canton,people,a,b\nBern,BE,135000,BE,BE\n"));
    check(&scratch, &using(LINK, "VALU = 1"))
        .fails()
        .says("did you mean VALUE?")
        .says("the setting \"VALUE\" is missing");
}

#[test]
fn a_plain_loop_keeps_the_order_and_has_a_limit() {
    let scratch = with_towns();
    scratch.run_workspace(&using(HALVER, "LIMIT = 20000"), &[]).succeeds();
    assert_eq!(column(&scratch.read("out.csv"), "people"), "16875 11000 15500 12500 19000");
    scratch
        .run_workspace(&using(HALVER, "LIMIT = 0\nmax_iterations = 50"), &["--mode", "replace"])
        .fails()
        .says("round the loop 50 times");
}

#[test]
fn a_blocking_transformer_may_follow_a_plain_loop_but_not_be_in_it() {
    let scratch = with_towns();
    check(&scratch, &using(&sorting_halver(), ""))
        .fails()
        .says("this Sorter is blocking, and cannot be in a plain loop");
    let after = HALVER.replace("Output = 'small.Passed'", "Output = 'sort'")
        + "transformers.sort = { type = 'Sorter', input = 'small.Passed', by = 'name' }\n";
    scratch.run_workspace(&using(&after, ""), &[]).succeeds();
    assert_eq!(column(&scratch.read("out.csv"), "name"), "Baar Bern Chur Thun Zug");
}

#[test]
fn a_blocked_loop_counts_its_rounds_and_lets_the_rest_out() {
    let scratch = with_linked(&format!("blocked_looping = true\n{}", sorting_halver()));
    let workspace = using(LINK, "LIMIT = 20000\nmax_iterations = 2\niteration_count_attribute = 'round'");
    scratch
        .run_workspace(&workspace, &[])
        .succeeds()
        .says("not done after 2 iterations, and INCOMPLETE has no link (1)");
    scratch
        .run_workspace(&format!("{workspace}{}", write_csv("rest", "'it.INCOMPLETE'")), &["--mode", "replace"])
        .succeeds();
    assert_eq!(["name", "round"].map(|name| column(&scratch.read("out.csv"), name)), ["Baar Chur Zug Thun", "1 1 1 2"]);
    assert_eq!(scratch.read("rest.csv"), "name,canton,people,round\nBern,BE,33750,2\n");
}

#[test]
fn each_broken_rule_of_blocked_looping_has_its_own_error() {
    let blocked = format!("blocked_looping = true\n{HALVER}");
    check(&with_towns(), &using(&blocked, "")).fails().says("blocked looping needs a linked transformer");
    for (old, new, message) in [
        ("loops = { ", "loops = { Again = 'halve', ", "allows only one loop"),
        ("loops = ", "# ", "no loop"),
        ("outputs = { ", "outputs = { INCOMPLETE = 'halve', ", "INCOMPLETE is reserved"),
        ("outputs = ", "inputs = ['Input', 'INCOMPLETE']\noutputs = ", "INCOMPLETE is reserved"),
    ] {
        check(&with_linked(&blocked.replace(old, new)), &using(LINK, ""))
            .fails()
            .says("lib/own.toml, line")
            .says(message);
    }
    check(&with_linked(&blocked), &using(LINK, "max_iterations = 0")).fails().says("a whole number from 1");
}

#[test]
fn a_definition_is_checked_even_if_unused_and_cannot_use_itself() {
    let scratch = with_towns();
    check(&scratch, &format!("{READ_TOWNS}[custom.Own]\n{}", HALVER.replace("small.Passed", "smal.Passed")))
        .fails()
        .says("did you mean small?");
    check(&scratch, &using("outputs = { Output = 'me' }\ntransformers.me = { type = 'Own', input = 'Input' }", ""))
        .fails()
        .says("Own uses itself");
    check(&scratch, &using(LINK, "")).fails().says("job.toml, line 3").says("lib/own.toml");
}
