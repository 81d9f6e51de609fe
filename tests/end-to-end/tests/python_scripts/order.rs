//! The order of features, and that neither it nor any result depends on threads or on the size of tables.

use geoferry_testkit::Scratch;

use crate::{READ, caller, result_of, run, writer};

#[test]
fn each_feature_passes_all_scripts_before_the_next() {
    let first =
        caller("one", "source", "f", "def f(feature):\n    global last\n    last = feature.getAttribute(\"name\")");
    let second = caller("two", "one", "g", "def g(feature): feature.setAttribute(\"canton\", last)");
    let result = result_of(&format!("{READ}{first}{second}{}", writer("out.csv", "'two'")), &[]);
    assert_eq!(result, "name,canton,people\nBern,Bern,135\nZug,Zug,31\nThun,Thun,44\n");
}

#[test]
fn ports_and_branches_rejoin_in_the_order_in_which_features_were_sent() {
    let script = r#"
import fmeobjects
class f:
    def input(self, feature):
        for step, tag in enumerate(["Other", None, "Other"] if feature.getAttribute("people") < 40 else [None]):
            made = fmeobjects.FMEFeature()
            made.setAttribute("name", feature.getAttribute("name")[0] + str(step))
            self.pyoutput(made, tag)
"#;
    let nodes = caller("py", "source", "f", script) + "outputs = ['Other']\n";
    let result = result_of(&format!("{READ}{nodes}{}", writer("out.csv", "['py', 'py.Other', 'source']")), &[]);
    let names = Vec::from_iter(result.lines().skip(1).filter_map(|line| line.split(',').next()));
    assert_eq!(names.join(" "), "B0 Bern Z0 Z1 Z2 Zug T0 Thun");
}

#[test]
fn whole_tables_and_single_features_give_the_same_result_on_any_number_of_threads() {
    let script = r#"
class f:
    total = 0
    def input(self, feature):
        n = feature.getAttribute("n")
        self.total += n
        feature.setAttribute("mixed", [n, n / 2, "x", True][n // 7 % 4])
        feature.setAttribute("only%d" % (n // 900), self.total)
        if n < 100:
            feature.removeAttribute("text")
        if n % 3:
            self.pyoutput(feature)
"#;
    let scratch = Scratch::new();
    scratch.write("towns.csv", format!("n,text\n{}", String::from_iter((0..2500).map(|n| format!("{n},t{n}\n")))));
    let alone = format!("{READ}{}{}", caller("py", "source", "f", script), writer("out.csv", "'py'"));
    let beside_another = alone.clone() + &caller("other", "source", "g", "def g(feature): pass");
    let results = [(&alone, "1"), (&alone, "4"), (&beside_another, "4")].map(|(workspace, threads)| {
        run(&scratch, workspace, &["--threads", threads]).succeeds();
        scratch.read("out.csv")
    });
    assert!(results[0].starts_with("n,mixed,only0,text,only1,only2\n1,1,1,,,\n"), "{:.99}", results[0]);
    assert!(results.iter().all(|result| *result == results[0]));
}
