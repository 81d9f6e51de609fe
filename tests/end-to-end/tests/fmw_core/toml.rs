//! What a TOML workspace needs in order to say all that one of FME's does.

use crate::{column, with_towns};

fn result_of(nodes: &str, input: &str, name: &str) -> String {
    let scratch = with_towns();
    let frame =
        format!("readers.towns.dataset = 'towns.csv'\nwriters.out = {{ dataset = 'result/out.csv', input = {input} }}");
    scratch.write("result/.keep", "");
    scratch.write("job.toml", format!("format = 1\n{frame}\n{nodes}"));
    scratch.geoferry(&["job.toml"]).succeeds();
    column(&scratch, name)
}

#[test]
fn links_may_have_an_order() {
    let nodes = "transformers.a = { type = 'AttributeCreator', attributes.by = 'a', input = { from = 'towns', order = 1 } }\n\
                 transformers.b = { type = 'AttributeCreator', attributes.by = 'b', input = 'towns' }\n\
                 transformers.both = { type = 'Junction', input = ['a', 'b'] }";
    assert_eq!(result_of(nodes, "'both'", "by"), "b a b a b a");
}

#[test]
fn sources_may_have_an_order() {
    let nodes = "transformers.make = { type = 'Creator', start_order = -1 }\n\
                 transformers.count = { type = 'Counter', input = ['towns', 'make'] }\n\
                 transformers.real = { type = 'Tester', input = 'count', test = ['name', 'has a value'] }";
    assert_eq!(result_of(nodes, "'real.Passed'", "_count"), "1 2 3");
}

#[test]
fn a_custom_transformer_may_start_afresh_for_each_group() {
    let nodes = "custom.Numbered = { outputs.Output = 'count', transformers.count = { type = 'Counter', input = 'Input' } }\n\
                 transformers.first = { type = 'AttributeCreator', input = 'towns', attributes.letter = '@Left(@Value(name),1)' }\n\
                 transformers.it = { type = 'Numbered', input = 'first', group_by = 'letter' }";
    assert_eq!([result_of(nodes, "'it'", "name"), result_of(nodes, "'it'", "_count")], ["Bern Biel Chur", "0 1 0"]);
}

#[test]
fn the_file_of_a_linked_transformer_can_be_checked_by_itself() {
    let (scratch, file) = (with_towns(), "format = 1\ntransformers.pass = { type = 'Junction', input = 'Input' }");
    scratch.write("own.toml", format!("{file}\noutputs.Output = 'pass'"));
    scratch.geoferry(&["check", "own.toml"]).succeeds();
    scratch.geoferry(&["run", "own.toml"]).exits(2).says("custom transformer");
    scratch.write("own.toml", format!("{file}\noutputs.Output = 'past'"));
    scratch.geoferry(&["check", "own.toml"]).exits(1).says("there is no node \"past\"");
}
