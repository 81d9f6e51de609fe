//! Parameters that scripts give, and parameters in scripts.

use crate::{READ, result_of, run, run_file, through, with_towns, writer};

/// The first town's `v`, in a workspace with these parameters.
#[track_caller]
fn value_of(parameters: &str, expression: &str, options: &[&str]) -> String {
    let setter =
        format!("[transformers.set]\ntype = 'AttributeCreator'\ninput = 'source'\nattributes.v = '{expression}'\n");
    let result =
        result_of(&format!("[parameters]\n{parameters}\n{READ}{setter}{}", writer("out.csv", "'set'")), options);
    result.lines().nth(1).unwrap().strip_prefix("Bern,BE,135,").unwrap().to_owned()
}

fn printing(code: &str) -> String {
    format!("startup_script = '''{code}'''\n[parameters]\nV = 'default'\n{}", through("def f(feature): pass", ""))
}

#[test]
fn scripts_and_defaults_build_on_those_above() {
    let parameters = r#"
A = 4
B.script = "import fme\nreturn int(fme.macroValues['A']) * $(A)"
C = "$(B)!"
D.script = "return FME_MacroValues['C'] + FME_MacroValues['FME_MF_NAME']"
E.script = "pass"
"#;
    assert_eq!(value_of(parameters, "$(D)$(E)", &[]), "16!job.toml");
    assert_eq!(value_of(parameters, "$(D)", &["--A", "3"]), "9!job.toml");
}

#[test]
fn a_value_from_the_command_line_takes_the_place_of_the_script() {
    assert_eq!(value_of("P.script = '1 / 0'", "$(P)", &["--P", "given"]), "given");
}

#[test]
fn what_a_script_returns_calls_no_function() {
    assert_eq!(value_of("P.script = 'return \"@Value(name)\"'", "$(P)", &[]), "@Value(name)");
}

#[test]
fn it_may_be_a_condition_or_a_path_from_the_workspace() {
    let scratch = with_towns();
    let parameters = "[parameters]\nFILE.script = 'return \"../towns.csv\"'\nONLY.script = 'return \"people < 40\"'\n";
    let reader = "[readers.source]\ndataset = '$(FILE)'\nwhere = '$(ONLY)'\n";
    scratch.write("jobs/job.toml", format!("format = 1\n{parameters}{reader}{}", writer("out.csv", "'source'")));
    run_file(&scratch, "jobs/job.toml", &[]).succeeds();
    assert_eq!(scratch.read("jobs/out.csv"), "name,canton,people\nZug,ZG,31\n");
}

#[test]
fn an_exception_names_the_parameter_and_its_line() {
    let workspace = format!("[parameters]\nP.script = \"x = 1\\nreturn y\"\n{}", through("", ""));
    run(&with_towns(), &workspace, &[]).fails().says("the parameter P: NameError").says("\"<parameter P>\", line 2");
}

#[test]
fn a_parameter_has_a_script_or_a_default() {
    let workspace = format!("[parameters]\nP = {{ script = 'return 1', default = 2 }}\n{}", through("", ""));
    run(&with_towns(), &workspace, &[]).fails().says("line 3").says("a default or a script");
}

#[test]
fn a_shut_down_script_among_the_parameters_is_a_mistake() {
    let workspace = format!("[parameters]\nshutdown_script = 'print(1)'\n{}", through("", ""));
    run(&with_towns(), &workspace, &[]).fails().says("line 3").says("above the first table");
}

#[test]
fn in_any_kind_of_string_a_value_stays_the_text_that_it_is() {
    let code = r#"
same = ["$(V)", r'$(V)', """$(V)""", f"$(V){''}", b"$(V)".decode()]  # $(V)
assert same == [FME_MacroValues["V"]] * 5, same
raise ValueError("all the same")"#;
    let awkward = "O'Neil's \"C:\\new\" {x}\nnext ü\\";
    run(&with_towns(), &printing(code), &["--V", awkward]).fails().says("ValueError: all the same").says("line 3");
}

#[test]
fn outside_strings_it_must_be_a_literal() {
    let with = |code, value| run(&with_towns(), &printing(code), &["--V", value]);
    with("print(2 * $(V))", "[1, 'a']").succeeds().says("[1, 'a', 1, 'a']");
    with("print(2 ** $(V))", "-1").succeeds().says("0.5");
    with("x = $(V)", "print('ran' * 2)").exits(2).says("no literal").does_not_say("ranran");
    with("x = [$(V)]", "1, 2").exits(2).says("no literal");
    with("import $(V)", "os").fails().says("not for a name");
}
