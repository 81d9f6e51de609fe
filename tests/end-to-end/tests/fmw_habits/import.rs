//! `geoferry import`.

use crate::*;

/// Imports `job.fmw`, runs both, and gives the TOML and what both wrote to `out/copy.csv`.
#[track_caller]
fn imported(scratch: &Scratch, workspace: &Fmw, options: &[&str]) -> (String, String) {
    scratch.run_fmw(workspace, options).succeeds();
    let expected = scratch.read("out/copy.csv");
    std::fs::remove_dir_all(scratch.path("out")).unwrap();
    let toml = geoferry(scratch, "import job.fmw").succeeds().stdout;
    let others = scratch.files().into_iter().filter(|name| name.contains(".fm"));
    others.for_each(|name| std::fs::remove_file(scratch.path(&name)).unwrap());
    scratch.write("job.toml", &toml);
    scratch.geoferry(&[&["job.toml"], options].concat()).succeeds();
    assert_eq!(scratch.read("out/copy.csv"), expected, "{toml}");
    (toml, expected)
}

fn setting(workspace: Fmw, node: &str, attribute: &str, encoded: &str) -> Fmw {
    let table = format!("\"\" {} SET_TO {encoded}", Fmw::encode(attribute));
    workspace.transformer(node, "AttributeCreator", 9, &[("ATTR_TABLE", &table)])
}

fn around(workspace: Fmw, input: &str, output: &str) -> Fmw {
    workspace.csv_reader("towns", "towns.csv").csv_writer("copy", "out").link("towns", input).link(output, "copy")
}

/// Halves `people` until it is below `$(LIMIT)`.
fn halver() -> Fmw {
    let test = format!("TEST {} < $(LIMIT)", Fmw::encode("@Value(people)"));
    setting(Fmw::new(), "halve", "people", &Fmw::encode("@Evaluate(@int(@Value(people)/2))"))
        .parameter("LIMIT", "10")
        .transformer("small", "Tester", 2, &[("TEST_CLAUSE", &test), ("BOOL_OP", "OR"), ("TEST_MODE", "TEST")])
        .input_port("Input")
        .output_port("Output")
        .loop_port("again", "Input")
        .link("Input", "halve")
        .link("halve.OUTPUT", "small")
        .link("small.PASSED", "Output")
        .link("small.FAILED", "again")
}

#[test]
fn parameters_stay_parameters_and_paths_lead_to_the_same_files() {
    let workspace = copying(r"$(FOLDER)\Towns.csv", "out").parameter("FOLDER", r"C:\Old");
    let options = ["--FOLDER", r"C:\GIS", "--map-path", r"C:\GIS=data"];
    let (toml, written) = imported(&with_towns("data/towns.csv"), &workspace, &options);
    assert_eq!(written, TOWNS);
    assert!(
        toml.starts_with("format = 1\n") && toml.contains("\n\n[parameters]\nFOLDER = { default = 'C:\\Old'"),
        "{toml}"
    );
}

#[test]
fn awkward_text_survives() {
    for text in ["\"'''\" \\ $(NO) é\nnext", "tab\t \\ \u{85}\r\n"] {
        let workspace = setting(Fmw::new(), "set", "a \"b\".c", &Fmw::encode(text).replace('\r', "<cr>"));
        let (_, written) = imported(&with_towns("towns.csv"), &around(workspace, "set", "set.OUTPUT"), &[]);
        assert!(written.contains(&text.replace('"', "\"\"")), "{written}");
    }
}

#[test]
fn links_keep_their_order() {
    let workspace = setting(setting(Fmw::new(), "one", "way", "second"), "other", "way", "first");
    let workspace = around(workspace, "other", "one.OUTPUT").link("towns", "one").link("other.OUTPUT", "copy");
    let (_, written) = imported(&with_towns("towns.csv"), &workspace, &[]);
    let ways = Vec::from_iter(written.lines().filter_map(|line| line.rsplit(',').next()));
    assert_eq!(ways, ["way", "first", "second", "first", "second"]);
}

#[test]
fn an_embedded_loop_becomes_a_custom_transformer() {
    let workspace = Fmw::new().subdocument("Halver", &halver()).instance("shrink", "Halver", &[("LIMIT", "30000")]);
    let (toml, written) = imported(&with_towns("towns.csv"), &around(workspace, "shrink.Input", "shrink.Output"), &[]);
    assert_eq!(written, "name,people\nBern,16750\nThun,22000\n");
    assert!(toml.contains("\n[custom.Halver.transformers.halve]\ntype = "), "{toml}");
}

#[test]
fn a_linked_blocked_loop_is_taken_in_or_imported_by_itself() {
    let scratch = with_towns("towns.csv");
    scratch.write("Halver.fmx", halver().linked_text("Halver", &[("BLOCKED_LOOPING", "Yes")]));
    scratch.write("halver.toml", geoferry(&scratch, "import Halver.fmx").succeeds().stdout);
    let workspace = Fmw::new().transformer("shrink", "Halver", 1, &[("LIMIT", "30000")]);
    let (toml, written) = imported(&scratch, &around(workspace, "shrink.Input", "shrink.Output"), &[]);
    // Thun is done in the first round.
    assert_eq!(written, "name,people\nThun,22000\nBern,16750\n");
    assert!(toml.contains("blocked_looping = true"), "{toml}");

    let own = r#"
        custom.Halver.file = "halver.toml"
        readers.towns.dataset = "towns.csv"
        transformers.shrink = { type = "Halver", input = "towns", LIMIT = 30000 }
        writers.own = { dataset = "own.csv", input = "shrink.Output" }"#;
    scratch.run_workspace(own, &[]).succeeds();
    assert_eq!(scratch.read("own.csv"), written);
}

#[test]
fn what_is_unsupported_is_listed_and_nothing_is_printed() {
    let scratch = Scratch::new();
    scratch.write("job.fmw", around(Fmw::new().transformer("odd", "Teleporter", 1, &[]), "odd", "odd.OUT").text());
    assert_eq!(geoferry(&scratch, "import job.fmw").fails().says("Teleporter").stdout, "");
    geoferry(&scratch, "import job.toml").exits(2).says(".fmw");
}
