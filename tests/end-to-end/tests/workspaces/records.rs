//! `--stats`, `--report` and `info --map`.

use geoferry_testkit::{Scratch, Value, json, serde_json};

use crate::{READ_TOWNS, with_towns, write_csv};

pub const MARKUP: &str = "<img src=x onerror=alert(1)><script>document.title='ran'</script>";

/// Leaves `run.html` and `run.json`, of a job whose names and values are markup.
pub fn reported() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("towns.csv", format!("{MARKUP},a,b\n{MARKUP},1,2\nZug,3,5\nChur,{MARKUP},1\n"));
    let workspace = format!(
        "title = \"{MARKUP}\"\non_rejected = 'continue'\n{READ_TOWNS}\
         [transformers.points]\ntype = 'VertexCreator'\ninput = 'towns'\nx = '@Value(a)'\ny = '@Value(b)'\n\
         [writers.map]\ndataset = 'out.gpkg'\nlayer = \"{MARKUP}\"\ninput = 'points'\n"
    );
    scratch.run_workspace(&workspace, &["--report", "run.html", "--stats", "run.json"]).succeeds();
    scratch
}

fn stats(scratch: &Scratch) -> Value {
    serde_json::from_str(&scratch.read("run.json")).unwrap()
}

#[test]
fn every_port_and_link_has_its_count_and_data_stays_text() {
    let scratch = reported();
    let stats = stats(&scratch);
    assert_eq!(stats["counts"], json!({ "read": 3, "written": 2, "filtered": 0, "rejected": 1 }));
    assert_eq!(stats["nodes"][1]["outputs"], json!({ "Output": 2, "<Rejected>": 1 }));
    assert_eq!(
        stats["links"][1],
        json!({ "from": "points", "output": "Output", "to": "map", "input": "Input", "features": 2 })
    );
    let page = scratch.read("run.html");
    assert!(page.contains("&lt;script&gt;") && !page.contains("<script") && !page.contains("<img"));
}

#[test]
fn a_failure_is_recorded_too() {
    let scratch = with_towns();
    let stopping = format!("{READ_TOWNS}[transformers.t]\ntype = 'Terminator'\ninput = 'towns'\nmessage = 'halt'\n");
    for (workspace, cause) in [(stopping.as_str(), "halt"), ("[readers", "not valid TOML")] {
        scratch.run_workspace(workspace, &["--report", "run.html", "--stats", "run.json"]).fails();
        assert!(stats(&scratch)["error"].as_str().unwrap().contains(cause) && scratch.read("run.html").contains(cause));
    }
}

#[test]
fn a_record_replaces_no_other_file() {
    let (scratch, workspace) = (with_towns(), format!("{READ_TOWNS}{}", write_csv("out", "'towns'")));
    for (option, file) in [("--stats", "towns.csv"), ("--report", "job.toml"), ("--stats", "out.csv")] {
        scratch.run_workspace(&workspace, &[option, file]).exits(2).says(file);
    }
    scratch.geoferry(&["info", "towns.csv", "--map", "towns.csv"]).exits(2);
    assert_eq!(scratch.read("towns.csv"), crate::TOWNS);
}

#[test]
fn a_map_is_svg() {
    let scratch = reported();
    for _ in 0..2 {
        scratch.geoferry(&["info", "out.gpkg", "--map", "map.svg"]).succeeds();
    }
    let svg = scratch.read("map.svg");
    assert!(svg.contains("<path") && svg.contains("&lt;img") && !svg.contains("<img"), "{svg}");
}
