//! Parameters, and that their values stay text.

use crate::{READ_TOWNS, column, with_towns, write_csv};

fn filtered(declaration: &str, test: &str) -> String {
    let tester = format!("[transformers.t]\ntype = 'Tester'\ninput = 'towns'\ntest = \"{test}\"\n");
    format!("[parameters]\n{declaration}\n{READ_TOWNS}{tester}{}mode = 'replace'\n", write_csv("out", "'t.Passed'"))
}

#[test]
fn a_default_is_overridden_by_a_value_of_its_type() {
    let (scratch, workspace) = (with_towns(), filtered("LEAST = 40000", "people > 1-$(LEAST) AND people >= $(LEAST)"));
    for (options, names) in
        [(&[][..], "Bern Thun"), (&["--LEAST", "100000"], "Bern"), (&["--LEAST=-25000"], "Bern Thun Zug Chur")]
    {
        scratch.run_workspace(&workspace, options).succeeds();
        assert_eq!(column(&scratch.read("out.csv"), "name"), names);
    }
    scratch.run_workspace(&workspace, &["--LEAST", "0 OR 1=1"]).exits(2).says("--LEAST: it takes a number");
    scratch.run_workspace(&workspace, &["--LEST", "1"]).exits(2).says("did you mean LEAST?");
}

#[test]
fn a_value_is_demanded_and_held_to_its_choices() {
    let (scratch, workspace) =
        (with_towns(), filtered("C = { help = 'A canton', choices = ['BE', 'ZG'] }", "canton = '$(C)'"));
    scratch.run_workspace(&workspace, &[]).exits(2).says("the job needs --C VALUE (A canton)");
    scratch.run_workspace(&workspace, &["--C", "GR"]).exits(2).says("they are: BE, ZG");
    scratch.run_workspace(&workspace, &["--C", "ZG"]).succeeds().says("5 read, 2 written, 3 filtered");
}

#[test]
fn a_value_stays_text_in_sql_and_in_expressions() {
    let scratch = with_towns();
    scratch
        .run_workspace(&filtered("C = {}", "canton = '$(C)'"), &["--C", "x' OR 'a' = 'a"])
        .succeeds()
        .says(" 0 written");
    let creator = "[transformers.c]\ntype = 'AttributeCreator'\ninput = 'towns'\nattributes = { 'x$(N)' = '@UpperCase($(V)) $$(V)' }\n";
    let workspace = format!("[parameters]\nV = {{}}\nN = 1\n{READ_TOWNS}{creator}{}", write_csv("made", "'c'"));
    scratch.run_workspace(&workspace, &["--V", "a) @Abort($(N)) <at>"]).succeeds();
    assert!(scratch.read("made.csv").starts_with("name,canton,people,x1\nBern,BE,135000,A) @ABORT($(N)) <AT> $(V)\n"));
}

#[test]
fn paths_start_at_the_workspace_unless_they_are_given() {
    let scratch = with_towns();
    scratch.write("jobs/copy.toml", format!("format = 1\n[parameters]\nIN = 'none.csv'\nKEEP = ['name']\n[readers.r]\ndataset = '$(IN)'\nselect = '$(KEEP)'\n{}", write_csv("out", "'r'")));
    scratch.geoferry(&["jobs/copy.toml"]).fails().says("jobs/none.csv");
    scratch.geoferry(&["jobs/copy.toml", "--IN", "towns.csv", "--KEEP", "people, name"]).succeeds();
    assert!(scratch.read("jobs/out.csv").starts_with("people,name\n135000,Bern\n"));
}

#[test]
fn an_undeclared_parameter_is_a_mistake() {
    with_towns()
        .run_workspace(&filtered("LEAST = 1", "people > $(LEST)"), &[])
        .fails()
        .says("there is no parameter LEST (did you mean LEAST?)");
}
