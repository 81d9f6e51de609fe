//! The interfaces of PythonCaller and PythonCreator.

use std::process::Command;

use geoferry_testkit::{Run, Scratch, project_root};

use crate::{READ, caller, result_of, run, run_file, through, with_towns, writer};

const SUMMING: &str = r#"
import fmeobjects
class f:
    def __init__(self):
        self.names = []
    def input(self, feature):
        self.names.append(feature.getAttribute("name"))
    def process_group(self):
        self.send("+".join(self.names))
        self.names = []
    def close(self):
        self.send(f"{self.factory_name} sent {self.total_features_passed_along()} and holds {len(self.names)}")
    def send(self, text):
        feature = fmeobjects.FMEFeature()
        feature.setAttribute("text", text)
        self.pyoutput(feature)
"#;

#[test]
fn a_function_changes_each_feature() {
    let script = r#"
def f(feature):
    feature.setAttribute("people", feature.getAttribute("people") * 1000)
    feature.setAttribute("from", feature.getAttribute("fme_feature_type"))
    feature.removeAttribute("canton")
"#;
    assert_eq!(
        result_of(&through(script, ""), &[]),
        "name,people,from\nBern,135000,towns\nZug,31000,towns\nThun,44000,towns\n"
    );
}

#[test]
fn an_object_sends_a_feature_as_it_is_at_that_moment_or_not_at_all() {
    let script = r#"
class Copier:
    def input(self, feature):
        for copy in range(feature.getAttribute("people") // 40 % 3 * 2):
            feature.setAttribute("copy", copy)
            self.pyoutput(feature)
f = Copier()
"#;
    assert_eq!(result_of(&through(script, ""), &[]), "name,canton,people,copy\nThun,BE,44,0\nThun,BE,44,1\n");
}

#[test]
fn process_group_follows_each_group_and_close_comes_last() {
    let result = |settings| result_of(&through(SUMMING, settings), &[]);
    assert_eq!(result(""), "text\npy sent 0 and holds 3\n");
    assert_eq!(result("group_by = 'canton'"), "text\nBern+Thun\nZug\npy sent 2 and holds 0\n");
    let consecutive = result("group_by = 'canton'\nconsecutive_groups = true");
    assert_eq!(consecutive, "text\nBern\nZug\nThun\npy sent 3 and holds 0\n");
}

#[test]
fn without_features_it_closes_all_the_same_or_else_tells_the_writer_the_columns() {
    let none = |workspace: String| result_of(&workspace.replace(READ, &format!("{READ}where = 'people < 0'\n")), &[]);
    assert_eq!(none(through(SUMMING, "group_by = 'canton'")), "text\npy sent 0 and holds 0\n");
    assert_eq!(none(through("def f(feature): pass", "")), "name,canton,people\n");
}

#[test]
fn fmetools_sends_to_tags_and_rejects() {
    let script = r#"
from fmetools.plugins import FMEEnhancedTransformer
class f(FMEEnhancedTransformer):
    def receive_feature(self, feature):
        if feature.getAttribute("canton") == "ZG":
            self.reject_feature(feature, "NOT_BERN", "another canton")
        else:
            self.pyoutput(feature, output_tag="Large" if feature.getAttribute("people") > 99 else "PYOUTPUT")
    def finish(self):
        self.log.info("all seen")
"#;
    let (scratch, workspace) =
        (with_towns(), through(script, "outputs = ['Large']") + &writer("large.csv", "'py.Large'"));
    run(&scratch, &workspace, &[]).fails().says("row 2").says("another canton (NOT_BERN)");
    run(&scratch, &(workspace + &writer("bad.csv", "'py.Rejected'")), &[]).succeeds().says("all seen");
    assert_eq!(scratch.read("out.csv"), "name,canton,people\nThun,BE,44\n");
    assert_eq!(scratch.read("large.csv"), "name,canton,people\nBern,BE,135\n");
    assert!(scratch.read("bad.csv").ends_with("\nZug,ZG,31,NOT_BERN,another canton\n"));
}

#[test]
fn a_symbol_may_be_in_a_module_beside_the_workspace() {
    let scratch = Scratch::new();
    scratch.write("jobs/towns.csv", "name\nBern\n");
    scratch.write("jobs/word.txt", "beside");
    scratch
        .write("jobs/own/tools.py", "def mark(feature):\n    feature.setAttribute('word', open('word.txt').read())\n");
    let node = "[transformers.py]\ntype = 'PythonCaller'\ninput = 'source'\nsymbol = 'own.tools.mark'\n";
    scratch.write("jobs/job.toml", format!("format = 1\n{READ}{node}{}", writer("out.csv", "'py'")));
    run_file(&scratch, "jobs/job.toml", &[]).succeeds();
    assert_eq!(scratch.read("jobs/out.csv"), "name,word\nBern,beside\n");
}

#[test]
fn two_scripts_may_use_one_name() {
    let marking = |mark: &str| format!("def f(feature): feature.setAttribute(\"{mark}\", 1)");
    let nodes = caller("one", "source", "f", &marking("a")) + &caller("two", "one", "f", &marking("b"));
    let result = result_of(&format!("{READ}{nodes}{}", writer("out.csv", "'two'")), &[]);
    assert!(result.starts_with("name,canton,people,a,b\nBern,BE,135,1,1\n"), "{result}");
}

#[test]
fn a_creator_makes_more_features_than_wait_in_python() {
    let workspace = r#"
[transformers.grid]
type = "PythonCreator"
script = '''
import fmeobjects
class FeatureCreator:
    def input(self, blank):
        for number in range(10000):
            feature = fmeobjects.FMEFeature()
            feature.setAttribute("n", number)
            feature.setGeometry(fmeobjects.FMEPoint(number % 100, number // 100))
            feature.setCoordSys("EPSG:2056")
            self.pyoutput(feature)
'''
[writers.map]
dataset = "out.gpkg"
input = "grid"
"#;
    let scratch = Scratch::new();
    run(&scratch, workspace, &[]).succeeds();
    assert_eq!(scratch.sqlite("out.gpkg", "SELECT count(*), sum(n = fid - 1) FROM grid"), "10000|10000");
    let geometry = "SELECT geometry_type_name, organization_coordsys_id FROM gpkg_geometry_columns JOIN gpkg_spatial_ref_sys USING (srs_id)";
    assert_eq!(scratch.sqlite("out.gpkg", geometry), "POINT|2056");
}

#[test]
fn a_script_can_reproject() {
    let script = r#"
import fmeobjects
def f(feature):
    feature.setGeometry(fmeobjects.FMEPoint(180, 0))
    feature.setCoordSys("LL84")
    feature.reproject("EPSG:3857")
    feature.setAttribute("name", round(feature.getCoordinate(0)[0]))
    feature.removeGeometry()
"#;
    assert!(result_of(&through(script, ""), &[]).contains("20037508,BE"));
}

#[test]
fn a_caller_in_a_loop_keeps_its_object() {
    let script = r#"
class f:
    calls = 0
    def input(self, feature):
        self.calls += 1
        feature.setAttribute("people", feature.getAttribute("people") * 2)
        feature.setAttribute("calls", self.calls)
        self.pyoutput(feature, "Done" if feature.getAttribute("people") > 99 else None)
"#;
    let inside = caller("py", "Input", "f", script).replace("[transformers.", "[custom.Doubler.transformers.");
    let custom =
        format!("[custom.Doubler]\noutputs.Output = 'py.Done'\nloops.Input = 'py'\n{inside}outputs = ['Done']\n");
    let workspace = format!("{READ}[transformers.twice]\ntype = 'Doubler'\ninput = 'source'\n{custom}");
    let result = result_of(&(workspace + &writer("out.csv", "'twice'")), &[]);
    assert_eq!(result, "name,canton,people,calls\nBern,BE,270,1\nZug,ZG,124,3\nThun,BE,176,5\n");
}

#[test]
fn the_example_works() {
    let scratch = Scratch::new();
    Run::of(Command::new("cp").arg("-R").arg(project_root().join("examples/.")).arg(scratch.path(""))).succeeds();
    run_file(&scratch, "python-scripts/job.toml", &["--FROM", "Wien"]).succeeds().says("11 routes, the longest of 178");
    let sql = "SELECT \"to\", min(km) FROM routes";
    assert_eq!(scratch.sqlite("python-scripts/output/from-wien.gpkg", sql), "Kraków|331");
}
