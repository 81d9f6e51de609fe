//! Scripts that are not allowed, or that go wrong.

use geoferry_testkit::Run;

use crate::{run, run_file, through, with_towns};

#[track_caller]
fn failing(script: &str) -> Run {
    let scratch = with_towns();
    let run = run(&scratch, &through(script, ""), &[]).does_not_say("geoferry_worker");
    assert!(!scratch.exists("out.csv"), "{run}");
    run
}

#[test]
fn without_permission_every_script_is_named_and_none_runs() {
    let mark = r#"open("ran", "w")"#;
    let head = format!("startup_script = '{mark}'\nshutdown_script = '{mark}'\n[parameters]\nP.script = '{mark}'\n");
    let scratch = with_towns();
    let refused = scratch.run_workspace(&(head + &through(mark, "")), &[]).exits(2).says("--allow-scripts");
    refused.says("the parameter P, the start-up script, the shut-down script, py (PythonCaller)");
    scratch.geoferry(&["check", "job.toml"]).succeeds();
    assert_eq!(scratch.files(), ["job.toml", "towns.csv"]);
}

#[test]
fn no_script_runs_in_a_workspace_with_a_mistake() {
    let scratch = with_towns();
    let workspace = format!("[parameters]\nP.script = 'open(\"ran\", \"w\")'\n{}", through("", "grop_by = 'name'"));
    run(&scratch, &workspace, &[]).fails().says("group_by");
    assert!(!scratch.exists("ran"));
}

#[test]
fn an_exception_names_the_node_the_row_and_the_lines_of_the_script() {
    let script =
        "def share(n):\n    return 1 / (n - 31)\n\ndef f(feature):\n    share(feature.getAttribute(\"people\"))";
    let run = failing(script).fails().says("towns.csv, row 2: py (PythonCaller): ZeroDivisionError");
    run.says("File \"<py>\", line 5, in f").says("File \"<py>\", line 2, in share\n    return 1 / (n - 31)");
}

#[test]
fn faults_of_the_script_as_a_whole_are_told_in_words() {
    failing("x = 1\ndef f(:").fails().says("py (PythonCaller): SyntaxError").says("line 2");
    failing("def f(feature):\n    print feature").fails().says("line 2 looks like Python 2");
    failing("def g(feature): pass").fails().says("there is no function or class f; the scripts define: g");
    failing("class f: pass").fails().says("neither of the methods input and close");
    failing("import no_such_module").fails().says("No module named 'no_such_module'");
}

#[test]
fn what_cannot_be_sent_fails_the_job() {
    let sending = |line: &str| failing(&format!("class f:\n    def input(self, feature):\n        {line}")).fails();
    sending("self.pyoutput(feature, \"Elsewhere\")")
        .says("no output tag 'Elsewhere'; the tags are: Output, <Rejected>");
    sending("self.pyoutput(5)").says("pyoutput takes an FMEFeature, not int");
    sending("feature.setCoordSys(\"Nowhere\"); self.pyoutput(feature)").says("Nowhere");
}

#[test]
fn a_script_cannot_hide_that_features_were_lost() {
    let script = r#"
class f:
    def input(self, feature):
        for count in range(3000):
            feature.setAttribute("text", "\udc80" if count == 5 else "")
            try:
                self.pyoutput(feature)
            except Exception:
                pass
"#;
    failing(script).fails().says("surrogate");
}

#[test]
fn a_script_that_ends_python_fails_the_job() {
    failing("import sys\ndef f(feature): sys.exit(0)").fails().says("SystemExit");
    failing("import os\ndef f(feature): os._exit(0)").fails().says("py (PythonCaller): Python ended");
}

#[test]
fn a_workspace_without_scripts_needs_no_python() {
    let scratch = with_towns();
    let plain = format!("{}{}", crate::READ, crate::writer("out.csv", "'source'"));
    scratch.run_workspace(&plain, &["--allow-scripts", "--python", "./absent"]).succeeds();
    scratch.run_workspace(&through("", ""), &["--allow-scripts", "--python", "./absent"]).fails().says("--python");
}

#[test]
fn an_inner_job_has_the_same_permission_and_python() {
    let scratch = with_towns();
    scratch.write("inner.toml", format!("format = 1\n{}", through("import fmetools\ndef f(feature): pass", "")));
    let outer = "[transformers.once]\ntype = 'Creator'\n[transformers.inner]\ntype = 'WorkspaceRunner'\ninput = 'once'\nworkspace = 'inner.toml'";
    scratch.run_workspace(outer, &[]).exits(2).says("py (PythonCaller)");
    run_file(&scratch, "job.toml", &[]).succeeds();
    assert_eq!(scratch.read("out.csv"), crate::TOWNS);
}
