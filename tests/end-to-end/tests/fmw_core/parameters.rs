//! Published parameters.

use geoferry_testkit::Fmw;

use crate::{Nodes, frame, result_of, with_towns};

fn setting(value: &str) -> Fmw {
    frame().below("one", "4").setter("set", "v", value).chain(&["towns", "one.PASSED", "set.OUTPUT", "out"])
}

#[test]
fn a_default_is_encoded_or_not_as_its_type_says() {
    let workspace = setting("$(A)|$(B)").gui_parameter("GUI TEXT A A:", "a b<tab>");
    let workspace = workspace.gui_parameter("GUI STRING_OR_ATTR_ENCODED B B:", "c<space>d<backslash>");
    assert_eq!(result_of(&workspace, &[], "v"), "a b<tab>|c d\\");
    assert_eq!(result_of(&workspace, &["--A", "x", "--B", "y z"], "v"), "x|y z");
}

#[test]
fn a_default_may_use_later_parameters_and_predefined_macros() {
    let workspace = setting("$(WHOLE)").gui_parameter("GUI IGNORE TEXT WHOLE Whole:", "$(PART)-$(WORKSPACE_NAME)");
    let workspace = workspace.parameter("PART", "p");
    assert_eq!(result_of(&workspace, &[], "v"), "p-job");
    assert_eq!(result_of(&workspace, &["--PART", "q"], "v"), "q-job");
}

#[test]
fn a_default_may_be_an_expression_but_a_value_from_the_command_line_stays_text() {
    let workspace = setting("$(V)").gui_parameter("GUI TEXT_OR_ATTR V V:", "in @Value(name)");
    assert_eq!(result_of(&workspace, &[], "v"), "in Chur");
    assert_eq!(result_of(&workspace, &["--V", "@Value(size) $(V)"], "v"), "@Value(size) $(V)");
}

#[test]
fn a_choice_may_be_given_as_it_is_shown() {
    let workspace = setting("$(SIZE)").gui_parameter("GUI LOOKUP_CHOICE SIZE Very<space>large,XL%Small,S Size:", "S");
    assert_eq!(result_of(&workspace, &["--SIZE", "Very large"], "v"), "XL");
    assert_eq!(result_of(&workspace, &["--SIZE", "XL"], "v"), "XL");
}

#[test]
fn a_parameter_may_decide_how_a_transformer_is_translated() {
    let workspace = frame().transformer("sort", "Sorter", 2, &[("SORT_PARM", "size NUMERIC $(WAY)")]);
    let workspace = workspace.parameter("WAY", "ASCENDING").chain(&["towns", "sort.SORTED", "out"]);
    assert_eq!(result_of(&workspace, &[], "size"), "3 5 8");
    assert_eq!(result_of(&workspace, &["--WAY", "DESCENDING"], "size"), "8 5 3");
}

#[test]
fn a_run_needs_a_required_parameter_and_check_looks_at_its_node_without_one() {
    let (scratch, line) = (with_towns(), "GUI TEXT NOTE A short note:");
    scratch.run_fmw(&setting("$(NOTE)").gui_parameter(line, ""), &[]).exits(2).says("--NOTE VALUE (A short note)");
    scratch.check_fmw(&setting("$(NOTE)").gui_parameter(line, "")).succeeds();
    let wrong = setting(&format!("$(NOTE){}", Fmw::encode("@Teleport(1)"))).gui_parameter(line, "");
    scratch.check_fmw(&wrong).exits(3).says("set: not supported").says("Teleport");
    assert_eq!(result_of(&setting("x$(NOTE)").parameter("NOTE", ""), &[], "v"), "x");
}

#[test]
fn a_macro_that_nothing_declares_must_be_given_and_an_unknown_name_is_refused() {
    with_towns().run_fmw(&setting("$(KEY)"), &[]).exits(2).says("--KEY VALUE");
    assert_eq!(result_of(&setting("$(KEY)"), &["--KEY", "k"], "v"), "k");
    with_towns().run_fmw(&setting("1").parameter("LIMIT", "1"), &["--LIMTI", "2"]).exits(2).says("LIMIT");
}

#[test]
fn what_only_fme_could_tell_is_a_gap_until_it_is_given() {
    let scratch = with_towns();
    scratch.check_fmw(&setting("$(FME_HOME)")).exits(3).says("set: not supported: the macro FME_HOME");
    assert_eq!(result_of(&setting("$(FME_HOME)"), &["--FME_HOME", "here"], "v"), "here");
    let secret = setting("$(WORD)").gui_parameter("GUI PASSWORD WORD Word:", "fme_decrypt(AAAA)");
    scratch.check_fmw(&secret).succeeds().says("a run needs --WORD VALUE");
    scratch.run_fmw(&secret, &[]).exits(1).says("an encrypted password").says("--WORD VALUE");
    assert_eq!(result_of(&secret, &["--WORD", "open"], "v"), "open");
}

#[test]
fn a_parameter_in_tcl_is_a_gap_even_if_nothing_uses_it() {
    let workspace = setting("1").gui_parameter("GUI IGNORE OPTIONAL TEXT_EDIT_TCL_PARM WHEN Script:", "return<space>1");
    with_towns().check_fmw(&workspace).exits(3).says("WHEN: not supported: a scripted parameter in Tcl");
}

#[test]
fn defaults_that_use_each_other_need_a_value() {
    let workspace = setting("$(A)").parameter("A", "$(B)").parameter("B", "$(A)");
    with_towns().run_fmw(&workspace, &[]).exits(2).says("--B VALUE");
    assert_eq!(result_of(&workspace, &["--B", "b"], "v"), "b");
}

#[test]
fn newer_files_may_have_a_parameter_only_in_their_second_list() {
    let info = r#"<USER_PARAMETERS><PARAMETER_INFO><INFO NAME="V" DEFAULT_VALUE="new" GUI_LINE="GUI TEXT V V:"/></PARAMETER_INFO></USER_PARAMETERS>"#;
    let scratch = with_towns();
    scratch.write("job.fmw", setting("$(V)").text().replace("#! </WORKSPACE>", &format!("#! {info}\n#! </WORKSPACE>")));
    scratch.geoferry(&["job.fmw"]).succeeds();
    assert_eq!(crate::column(&scratch, "v"), "new");
}
