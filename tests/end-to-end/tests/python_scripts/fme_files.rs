//! Python in FME's own workspaces.

use geoferry_testkit::{Fmw, Run, Scratch};

use crate::{run_file, with_towns};

const COUNTING: &str = r#"
class Counter(object):
    def __init__(self):
        self.held = []
    def input(self, feature):
        self.held.append(feature)
    def process_group(self):
        self.held[0].setAttribute("people", len(self.held))
        self.pyoutput(self.held[0], output_tag="PYOUTPUT")
        self.held = []
"#;

/// As the editor stores it, which leaves macros as they are.
fn stored(script: &str) -> String {
    let mut parts = script.split("$(");
    let start = Fmw::encode(parts.next().unwrap());
    let with_macro = |(name, rest)| format!("$({name}){}", Fmw::encode(rest));
    start + &String::from_iter(parts.map(|part| with_macro(part.split_once(')').unwrap())))
}

fn with_node(kind: &str, version: u32, parameters: &[(&str, &str)]) -> Fmw {
    let workspace = Fmw::new().csv_reader("towns", "towns.csv").csv_writer("out", "result");
    workspace.transformer("py", kind, version, parameters).link("towns", "py").link("py.OUTPUT", "out")
}

fn calling(script: &str) -> Fmw {
    let shown = [("NEW_ATTRIBUTES", "v buffer"), ("HIDE_ATTRIBUTES", "canton"), ("GROUP_BY", "<Unused>")];
    with_node("PythonCaller", 4, &[&[("PYTHONSYMBOL", "f"), ("PYTHONSOURCE", &stored(script))], &shown[..]].concat())
}

fn scripted(workspace: Fmw, name: &str, script: &str) -> Fmw {
    workspace
        .gui_parameter(&format!("GUI IGNORE OPTIONAL TEXT_EDIT_PYTHON_PARM {name} Python Script:"), &stored(script))
}

#[track_caller]
fn run(scratch: &Scratch, workspace: &Fmw, options: &[&str]) -> Run {
    scratch.write("job.fmw", workspace.text());
    run_file(scratch, "job.fmw", options)
}

/// What it writes, which its import must write too.
#[track_caller]
fn result_of(workspace: &Fmw, options: &[&str]) -> String {
    let scratch = with_towns();
    run(&scratch, workspace, options).succeeds();
    let result = scratch.read("result/out.csv");
    std::fs::remove_file(scratch.path("result/out.csv")).unwrap();
    scratch.write("job.toml", scratch.geoferry(&[&["import", "job.fmw"], options].concat()).succeeds().stdout);
    run_file(&scratch, "job.toml", options).succeeds();
    assert_eq!(scratch.read("result/out.csv"), result);
    result
}

#[test]
fn a_hidden_attribute_stays_and_macros_reach_the_script_as_text() {
    let script = "import fme\ndef f(feature):\n    feature.setAttribute('v', '$(A)' + fme.macroValues['B'])";
    let workspace = calling(script).parameter("A", "a").parameter("B", "b");
    assert!(result_of(&workspace, &["--A", "it's"]).starts_with("name,canton,people,v\nBern,BE,135,it'sb\n"));
}

#[test]
fn groups_end_as_the_dialog_says() {
    let grouped = |version, mode| {
        let (source, groups) = (stored(COUNTING), [("GROUP_PROCESSING_GROUP", "YES"), ("GROUP_BY", "canton")]);
        let own = [("PYTHONSYMBOL", "Counter"), ("PYTHONSOURCE", &source), ("GROUP_BY_MODE", mode)];
        result_of(&with_node("PythonCaller", version, &[&own[..], &groups].concat()), &[])
    };
    assert_eq!(grouped(6, "No"), "name,canton,people\nBern,BE,2\nZug,ZG,1\n");
    assert_eq!(grouped(7, "Yes"), "name,canton,people\nBern,BE,1\nZug,ZG,1\nThun,BE,1\n");
}

#[test]
fn a_creator_starts_by_itself() {
    let script = "import fmeobjects\nclass Maker:\n    def close(self):\n        made = fmeobjects.FMEFeature()\n        made.setAttribute('v', 'é')\n        self.pyoutput(made)";
    let parameters = [("PYTHONSYMBOL", "Maker"), ("PYTHONSOURCE_NEW", &stored(script))];
    let workspace = Fmw::new().csv_writer("out", "result").transformer("py", "PythonCreator", 4, &parameters);
    assert_eq!(result_of(&workspace.link("py.OUTPUT", "out"), &[]), "v\né\n");
}

#[test]
fn check_import_and_a_run_without_permission_run_nothing() {
    let mark = "open('ran', 'w')";
    let workspace =
        scripted(calling(mark), "P", mark).root("BEGIN_PYTHON", &stored(mark)).root("END_PYTHON", &stored(mark));
    let scratch = with_towns();
    scratch.check_fmw(&workspace).succeeds();
    assert_eq!(scratch.geoferry(&["import", "job.fmw"]).succeeds().stdout.matches(mark).count(), 4);
    let refused = scratch.run_fmw(&workspace, &[]).exits(2);
    refused.says("the parameter P, the start-up script, the shut-down script, py (PythonCaller)");
    assert!(!scratch.exists("ran"));
}

#[test]
fn start_up_and_shut_down_scripts_share_their_globals_with_callers() {
    let workspace = calling("def f(feature): names.append(feature.getAttribute('name'))");
    let end = stored("import fme\nprint(names, fme.featuresWritten, fme.logFileName.endswith('/job.log'))");
    let workspace = workspace.root("BEGIN_PYTHON", &stored("names = []")).root("END_PYTHON", &end);
    run(&with_towns(), &workspace, &[]).succeeds().says("['Bern', 'Zug', 'Thun'] {'out': 3} True");
}

#[test]
fn scripted_parameters_run_in_the_order_of_the_file() {
    let workspace =
        calling("def f(feature): feature.setAttribute('name', '$(WHOLE)')").parameter("WHOLE", "<$(SECOND)>");
    let workspace = scripted(workspace, "FIRST", "return FME_MacroValues['WORKSPACE_NAME']");
    let workspace = scripted(workspace, "SECOND", "return FME_MacroValues['FIRST'].upper()");
    assert!(result_of(&workspace, &[]).contains("\n<JOB>,BE"));
    assert!(result_of(&workspace, &["--FIRST", "given"]).contains("\n<GIVEN>,BE"));
}

#[test]
fn a_script_may_decide_how_a_transformer_is_translated() {
    let sorter = with_node("Sorter", 2, &[("SORT_PARM", "people NUMERIC $(WAY)")]);
    let (scratch, workspace) = (with_towns(), scripted(sorter, "WAY", "return 'ASCEND' + 'ING'"));
    scratch.check_fmw(&workspace).succeeds();
    scratch.geoferry(&["import", "job.fmw"]).fails().says("give it with --WAY VALUE");
    run(&scratch, &workspace, &[]).succeeds();
    assert_eq!(scratch.read("result/out.csv"), "name,canton,people\nZug,ZG,31\nThun,BE,44\nBern,BE,135\n");
}

#[test]
fn a_parameter_that_only_a_script_reads_is_in_use() {
    let reading =
        || calling("import fme\ndef f(feature): feature.setAttribute('name', fme.macroValues.get('KEY', 'none'))");
    run(&with_towns(), &reading().gui_parameter("GUI TEXT KEY Key:", ""), &[]).exits(2).says("--KEY VALUE");
    let secret = reading().gui_parameter("GUI PASSWORD KEY Key:", "fme_decrypt(AAAA)");
    run(&with_towns(), &secret, &[]).fails().says("an encrypted password");
    assert!(result_of(&reading(), &[]).contains("\nnone,BE"));
    assert!(result_of(&reading(), &["--KEY", "undeclared"]).contains("\nundeclared,BE"));
}

#[test]
fn check_tells_of_scripts_that_cannot_run_here() {
    let gap = |workspace: Fmw| with_towns().check_fmw(&workspace).exits(3);
    gap(calling("def f(feature):\n    print 'old'")).says("py: not supported: a script in Python 2 (its line 2)");
    gap(calling("import pyfme")).says("the Python module pyfme");
    gap(calling("").root("END_PYTHON", &stored("import urllib2"))).says("Python 2 (the shut-down script, its line 1)");
    gap(scripted(calling(""), "P", "print 1")).says("P: not supported: a script in Python 2");
}
