//! The command line that schedulers and batch files already have.

use crate::*;

fn with_parameters() -> Scratch {
    let scratch = with_towns("my towns.csv");
    let workspace = copying("$(SourceDataset)", "$(DestDataset)").parameter("SourceDataset", "absent.csv");
    scratch.write("job.fmw", workspace.parameter("DestDataset", "out").text());
    scratch
}

#[track_caller]
fn assert_ends(run: &Run, line: &str) {
    assert_eq!(run.stderr.lines().last(), Some(line), "{run}");
    assert_eq!(run.stderr.matches("Translation ").count(), 1, "{run}");
}

#[test]
fn a_workspace_is_called_as_with_fme() {
    let scratch = with_parameters();
    let words = ["job.fmw", "--SourceDataset", "my towns.csv", "--FME_LAUNCH_VIEWER_APP", "YES"];
    assert_ends(&scratch.geoferry(&words).succeeds(), "Translation was SUCCESSFUL");
    assert_eq!(scratch.read("out/copy.csv"), TOWNS);
}

#[test]
fn every_kind_of_failure_ends_with_the_line_that_says_so() {
    let scratch = with_parameters();
    scratch.write("broken.fmw", "#! <WORKSPACE");
    for (line, code) in [
        ("job.fmw", 1),
        ("run broken.fmw", 1),
        ("absent.fmw", 1),
        ("PARAMETER_FILE absent.par", 1),
        ("job.fmw --SourceDatset x", 2),
        ("job.fmw --threads many", 2),
    ] {
        assert_ends(&geoferry(&scratch, line).exits(code), "Translation FAILED.");
    }
    geoferry(&scratch, "check job.fmw").succeeds().does_not_say("Translation");
}

#[test]
fn a_parameter_file_holds_the_command_line() {
    let scratch = with_parameters();
    let line = r#""C:\Jobs\job.fmw" --SourceDataset "C:\Jobs\my towns.csv" --DestDataset "the \"first\"""#;
    scratch.write("run.par", format!("{line}\r\nLOG_STANDARDOUT YES LOG_FILENAME \"logs/a run.log\"\r\n"));
    let run = geoferry(&scratch, r"PARAMETER_FILE run.par --map-path C:\Jobs=.").succeeds();
    assert_ends(&run, "Translation was SUCCESSFUL");
    assert_eq!(scratch.read("the \"first\"/copy.csv"), TOWNS);
    assert!(scratch.read("logs/a run.log").contains("Translation was SUCCESSFUL"));
}

#[test]
fn the_predefined_macros_tell_of_the_workspace() {
    let scratch = with_towns("jobs/towns.csv");
    let workspace = copying("$(FME_MF_DIR)towns.csv", "$(FME_MF_DIR_UNIX)/$(WORKSPACE_NAME)/of $(FME_MF_NAME)");
    scratch.write("jobs/nightly.fmw", workspace.text());
    geoferry(&scratch, "jobs/nightly.fmw").succeeds();
    assert_eq!(scratch.read("jobs/nightly/of nightly.fmw/copy.csv"), TOWNS);
    scratch.check_fmw(&copying("$(FME_HOME)towns.csv", "out")).exits(3).says("FME_HOME");
}

#[test]
fn the_line_that_the_editor_suggests_runs_and_checks() {
    let scratch = with_towns("jobs/data/towns.csv");
    scratch.write("jobs/job.fmw", copying("$(Source)", r"C:\Out").parameter("Source", "absent.csv").text());
    let line = r"jobs/job.fmw --Source $(FME_MF_DIR)data\towns.csv --allow-scripts --map-path C:\Out=out";
    geoferry(&scratch, &format!("check {line}")).succeeds();
    geoferry(&scratch, line).succeeds();
    assert_eq!(scratch.read("out/copy.csv"), TOWNS);
}

#[test]
fn an_exchange_job_keeps_the_closing_line_out_of_its_summary() {
    let scratch = Scratch::new();
    scratch.write("in/job-metadata.xml", "<job><id>7</id></job>");
    scratch.write("job.fmw", copying("$(INPUT_FOLDER)towns.csv", "$(OUTPUT_FOLDER)").text());
    let line = "exchange job.fmw --INPUT_FOLDER in --OUTPUT_FOLDER out";
    assert_ends(&geoferry(&scratch, line).fails(), "Translation FAILED.");
    let summary = scratch.read("out/summary.json");
    assert!(summary.contains("towns.csv") && !summary.contains("Translation"), "{summary}");

    scratch.write("in/towns.csv", TOWNS);
    assert_ends(&geoferry(&scratch, line).succeeds(), "Translation was SUCCESSFUL");
    assert_eq!(scratch.read("out/copy.csv"), TOWNS);
}
