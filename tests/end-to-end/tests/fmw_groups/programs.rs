use geoferry_testkit::{Fmw, FmwTrial, Trial};

use crate::column;

const COPY: &str = "format = 1\n[parameters]\nNAME = {}\n[readers.in]\ndataset = '$(NAME).csv'\n\
                    [writers.out]\ndataset = '$(NAME).copy.csv'\ninput = 'in'\n";

fn runner(waits: &str) -> FmwTrial {
    let values = format!("NAME,{}", Fmw::encode("@Value(name)"));
    let file = "$(FME_MF_DIR_ENCODED)jobs<backslash>copy.toml";
    let parameters = [("WORKSPACE_FILE", file), ("WORKSPACE_PARAMETERS", &values), ("BLOCKING", waits)];
    let trial = FmwTrial::of("WorkspaceRunner", 5, &parameters).input("", "name\nfound\nlost\n");
    trial.scratch.write("jobs/copy.toml", COPY.replace("'$(NAME)", "'$(FME_MF_DIR)$(NAME)"));
    trial.scratch.write("jobs/found.csv", "a\n1\n");
    trial
}

#[test]
fn a_workspace_runs_for_each_feature() {
    let trial = runner("Yes");
    let [succeeded, failed, summary] = trial.outputs(["SUCCEEDED", "FAILED", "SUMMARY"]);
    assert_eq!([succeeded, column(&failed, "name"), summary], ["name\nfound\n", "lost", "_proc_count\n2\n"]);
    assert!(failed.contains("lost.csv"), "{failed}");
    assert_eq!(trial.scratch.read("jobs/found.copy.csv"), "a\n1\n");
}

#[test]
fn without_waiting_a_failed_job_is_only_a_warning() {
    let trial = runner("No");
    trial.run(&["SUCCEEDED"]).succeeds().says("a job failed");
    assert_eq!(trial.written("SUCCEEDED"), "name\nfound\nlost\n");
}

#[test]
fn a_workspace_that_runs_itself_is_stopped() {
    Trial::of("WorkspaceRunner", "workspace = 'job.toml'")
        .input("Input", "a\n1\n")
        .run(&["Failed"])
        .exits(2)
        .says("deep");
}

#[test]
fn an_unsupported_child_is_reported() {
    let trial =
        FmwTrial::of("WorkspaceRunner", 5, &[("WORKSPACE_FILE", "child.fmw"), ("BLOCKING", "Yes")]).input("", "a\n1\n");
    trial.check().succeeds();
    trial.scratch.write("child.fmw", Fmw::new().transformer("odd", "Teleporter", 1, &[]).text());
    trial.run(&["FAILED"]).fails().says("Teleporter");
    trial.check().exits(3).says("Teleporter");
}

fn caller(command: &str) -> FmwTrial {
    FmwTrial::of("SystemCaller", 3, &[("CMD", &Fmw::encode(command)), ("ATTR", "code")])
}

#[test]
fn values_stay_text_in_a_command() {
    const VALUE: &str = "a'; touch made; `touch made` $(touch made)  *";
    let command = r#"printf '%s\n' @Value(v) "<@Value(v)>" '(@Value(v))' > said.txt; exit 4"#;
    let trial = caller(command).input("", &format!("id,v\n1,{VALUE}\n"));
    trial.run(&["OUTPUT"]).exits(2).says("--allow-scripts");
    assert!(!trial.scratch.exists("said.txt"));
    let trial = trial.with_options(&["--allow-scripts"]);
    assert_eq!(column(&trial.outputs(["OUTPUT"])[0], "code"), "4");
    assert_eq!(trial.scratch.read("said.txt"), format!("{VALUE}\n<{VALUE}>\n({VALUE})\n"));
    assert!(!trial.scratch.exists("made"));
}

#[test]
fn a_failure_that_no_attribute_takes_is_a_warning() {
    let trial =
        Trial::of("SystemCaller", "command = 'exit \"$1\"'\narguments = '@Value(a)'").input("Input", "a\n0\n5\n");
    trial.with_options(&["--allow-scripts"]).run(&["Output"]).succeeds().says("exit status: 5");
}

#[test]
fn commands_from_data_and_for_windows_are_refused() {
    caller("@Value(command)").input("", "a\n1\n").check().exits(3).says("comes from an attribute");
    caller("copy a.txt b.txt").input("", "a\n1\n").check().exits(3).says("for Windows");
}

#[test]
fn a_job_is_not_given_a_file_that_is_yet_to_be_published() {
    let scratch = geoferry_testkit::Scratch::new();
    scratch.write("in.csv", "a\n1\n");
    let workspace = "[readers.in]\ndataset = 'in.csv'\n\
                     [transformers.save]\ntype = 'FeatureWriter'\ninput = 'in'\ndataset = 'saved.csv'\n\
                     [transformers.run]\ntype = 'WorkspaceRunner'\ninput = 'save.Summary'\nworkspace = 'child.toml'\n\
                     parameters = { SOURCE = 'saved.csv' }";
    scratch.run_workspace(workspace, &[]).fails().says("a FeatureWriter of this job writes it");
}
