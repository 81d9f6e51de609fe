//! Start-up and shut-down scripts.

use crate::{TOWNS, run, run_file, through, with_towns};

const TELLING: &str = r#"shutdown_script = '''
import fme, os
assert (FME_Status, FME_FeaturesWritten) == (fme.status, fme.featuresWritten)
print("ended:", fme.status, fme.featuresRead, fme.totalFeaturesWritten, os.path.exists("out.csv"), fme.failureMessage)
'''
"#;

#[test]
fn all_scripts_share_their_globals_and_run_in_order() {
    let head = r#"
startup_script = 'steps.append("start-up " + FME_MacroValues["P"])'
shutdown_script = 'print(*steps, sep=", ")'
[parameters]
P.script = "global steps\nsteps = ['parameter']\nreturn 7"
"#;
    let script = "steps.append(\"script\")\ndef f(feature): steps.append(feature.getAttribute(\"name\"))";
    let run = run(&with_towns(), &format!("{head}{}", through(script, "")), &[]).succeeds();
    assert_eq!(run.says("parameter, start-up 7, script, Bern, Zug, Thun\n").stdout, "");
}

#[test]
fn the_start_up_script_may_make_the_source() {
    let head = r#"startup_script = 'import pathlib; pathlib.Path("towns.csv").write_text("name\nChur\n")'"#;
    assert_eq!(crate::result_of(&format!("{head}\n{}", through("def f(feature): pass", "")), &[]), "name\nChur\n");
}

#[test]
fn a_workspace_may_be_nothing_but_scripts() {
    run(&with_towns(), TELLING, &[]).succeeds().says("ended: True {} 0 False");
}

#[test]
fn the_shut_down_script_finds_the_results_and_the_counts() {
    let workspace = format!("{TELLING}{}", through("def f(feature): pass", ""));
    run(&with_towns(), &workspace, &[]).succeeds().says("ended: True {'towns': 3} 3 True \n");
}

#[test]
fn it_also_runs_after_a_failure_a_crash_or_a_start_up_script_that_failed() {
    let failing =
        |head: &str, script| run(&with_towns(), &format!("{head}\n{TELLING}{}", through(script, "")), &[]).fails();
    failing("", "def f(feature): 1 / 0")
        .says("ended: False {'towns': 3} 0 False towns.csv, row 1: py (PythonCaller): Zero");
    failing("", "import os\ndef f(feature): os._exit(9)").says("ended: False {'towns': 3} 0 False py (PythonCaller)");
    failing("startup_script = 'assert False'", "").says("ended: False {} 0 False the start-up script: AssertionError");
}

#[test]
fn its_own_failure_fails_a_job_and_hides_no_other() {
    let (scratch, head) = (with_towns(), "shutdown_script = 'raise ValueError(\"no mail\")'\n");
    let both = run(&scratch, &format!("{head}{}", through("def f(feature): 1 / 0", "")), &[]).fails();
    both.says("warning: the shut-down script: ValueError: no mail").says("error: towns.csv, row 1");
    let alone = run(&scratch, &format!("{head}{}", through("def f(feature): pass", "")), &[]).fails();
    alone.says("the shut-down script: ValueError: no mail").says("out.csv");
    assert_eq!(scratch.read("out.csv"), TOWNS);
}

#[test]
fn one_that_cannot_be_compiled_stops_the_job_at_once() {
    let scratch = with_towns();
    let workspace = format!("shutdown_script = 'if'\n{}", through("def f(feature): pass", ""));
    run(&scratch, &workspace, &[]).fails().says("the shut-down script: SyntaxError");
    assert!(!scratch.exists("out.csv"));
}

#[test]
fn the_log_has_what_scripts_log_and_is_complete_at_shut_down() {
    let head = r#"
log_file = "$(LOG)"
shutdown_script = 'print("copy:", open(FME_LogFileName).read().count("|END - "))'
[parameters]
LOG.script = "return 'named' + '.log'"
WORD = { default = "sesame", secret = true }
"#;
    let script = r#"
from fmeobjects import FME_WARN, FMELogFile
def f(feature): FMELogFile().logMessageString("open $(WORD)", FME_WARN)
"#;
    let scratch = with_towns();
    run(&scratch, &format!("{head}{}", through(script, "")), &[])
        .succeeds()
        .says("warning: open sesame")
        .says("copy: 1");
    assert_eq!(scratch.read("named.log").matches("|WARN  |open ***\n").count(), 3);
}

#[test]
fn a_mapping_file_names_the_files_of_its_scripts() {
    let scratch = with_towns();
    scratch.write("lib/greetings.py", "WORD = 'hello'");
    scratch.write("begin.py", "from greetings import WORD\nwho = FME_MacroValues['WHO']");
    scratch.write("end.py", "import fme\nprint(WORD, who, fme.status, fme.totalFeaturesWritten)");
    let scripts = "FME_PYTHON_VERSION 311\nFME_PYTHON_PATH lib\nFME_BEGIN_PYTHON begin.py\nFME_END_PYTHON end.py\n";
    let datasets = "READER_TYPE CSV2\nCSV2_DATASET towns.csv\nWRITER_TYPE GEOJSON\nGEOJSON_DATASET out.geojson\n";
    scratch.write("job.fme", format!("DEFAULT_MACRO WHO Ada\n{scripts}{datasets}"));
    scratch.geoferry(&["run", "job.fme"]).exits(2).says("the start-up script, the shut-down script");
    run_file(&scratch, "job.fme", &[]).succeeds().says("hello Ada True 3").does_not_say("warning");
}
