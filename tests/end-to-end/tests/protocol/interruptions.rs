//! Ctrl-C, `kill -9` and a full disk in the middle of each stock file writer's work.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

use geoferry_testkit::{Run, Scratch, dist};

use crate::{geoferry, with_example};

/// Each target, with the modes in which it is tried.
const TARGETS: [(&str, &[&str]); 18] = [
    ("towns.csv", &["replace", "append"]),
    ("towns.csv.gz", &["replace"]),
    ("towns.dxf", &["replace"]),
    ("towns.fgb", &["replace", "append"]),
    ("towns.gdb", &["replace"]),
    ("towns.geojson", &["replace", "append"]),
    ("towns.geojsonl", &["replace", "append"]),
    ("towns.gml", &["replace"]),
    ("towns.gpkg", &["replace", "append"]),
    ("towns.gpx", &["replace"]),
    ("towns.kml", &["replace"]),
    ("towns.mif", &["replace"]),
    ("towns.parquet", &["replace", "append"]),
    ("towns.shp", &["replace", "append"]),
    ("towns.shp.zip", &["replace"]),
    ("towns.sqlite", &["replace"]),
    ("towns.tab", &["replace"]),
    ("towns.xlsx", &["replace"]),
];

/// GDAL's drivers get the rows only once all have been read. KML is left out, being slow in GDAL 3.6.
const WRITTEN_AT_THE_END: [&str; 6] = ["towns.dxf", "towns.gdb", "towns.gml", "towns.mif", "towns.sqlite", "towns.tab"];

fn contents(scratch: &Scratch) -> Vec<(String, Vec<u8>)> {
    let names = scratch.files().into_iter().filter(|name| name.starts_with("out/"));
    names.map(|name| (name.clone(), scratch.read_bytes(&name))).collect()
}

/// A folder in which the target exists, and the arguments that wrote it.
fn with_target(target: &str) -> (Scratch, String) {
    let scratch = with_example("stalling");
    scratch.write("in.stalling", "");
    scratch.write("few.csv", "name,lon,lat\nBern,7.5,46.5\n");
    geoferry(&scratch, &format!("convert few.csv out/{target} --merge towns --select name --allow-loss")).succeeds();
    (scratch, format!("convert in.stalling out/{target} --allow-loss --threads 2 --formats formats"))
}

/// Calls `interrupt` with the arguments of a long run into an existing target, and then finds that target as it was.
fn for_each_target(interrupt: impl Fn(&Scratch, &str)) {
    for (target, modes) in TARGETS {
        let (scratch, convert) = with_target(target);
        let before = contents(&scratch);
        for mode in modes {
            interrupt(&scratch, &format!("{convert} --mode {mode} -r TABLES=20"));
            assert!(contents(&scratch) == before, "{target}, {mode}: {:?}", scratch.files());
        }
    }
}

/// Sends the signal once `is_due`, and gives the exit status.
fn signal_when(scratch: &Scratch, line: &str, signal: &str, is_due: impl Fn() -> bool) -> Option<i32> {
    // A shell makes the jobs that it starts in the background ignore Ctrl-C, and these tests may be one.
    let mut command = scratch.command_for("env");
    command.arg("--default-signal").arg(dist().join("geoferry")).args(line.split(' ')).env("TMPDIR", scratch.path(""));
    let mut child = command.stderr(Stdio::null()).spawn().unwrap();
    while !is_due() {
        if let Some(status) = child.try_wait().unwrap() {
            return status.code();
        }
        thread::sleep(Duration::from_millis(2));
    }
    Run::of(Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())])).succeeds();
    child.wait().unwrap().code()
}

/// The queues are short, so the writer has most of the rows by the time that the reader stalls.
fn signal_when_stalled(scratch: &Scratch, line: &str, signal: &str) -> Option<i32> {
    let code = signal_when(scratch, &format!("{line} -r STALL=yes"), signal, || scratch.exists("stalled"));
    fs::remove_file(scratch.path("stalled")).unwrap_or_else(|_| panic!("`{line}` ended early"));
    code
}

#[test]
fn a_run_that_is_stopped_with_ctrl_c_clears_up() {
    for_each_target(|scratch, line| {
        let before = scratch.files();
        assert_eq!(signal_when_stalled(scratch, line, "INT"), Some(1), "{line}");
        assert_eq!(scratch.files(), before, "{line}");
    });
}

#[test]
fn a_killed_run_is_cleared_up_by_the_next() {
    for_each_target(|scratch, line| {
        assert_eq!(signal_when_stalled(scratch, line, "KILL"), None, "{line}");
        assert_eq!(signal_when_stalled(scratch, line, "TERM"), Some(1), "{line}");
    });
}

#[test]
fn a_signal_that_is_ignored_stays_so_and_the_others_still_clear_up() {
    let (scratch, line) = with_target("towns.csv");
    let before = scratch.files();
    let script = format!(
        "trap '' HUP; \"$0\" {line} --mode replace -r TABLES=20 -r STALL=yes &
        until [ -e stalled ]; do sleep 0.01; done
        kill -HUP $!; sleep 1; kill -TERM $! || exit 9; wait $!"
    );
    let run = Run::of(scratch.command_for("sh").args(["-c", &script]).arg(dist().join("geoferry")));
    fs::remove_file(scratch.path("stalled")).unwrap();
    assert_eq!((run.code, scratch.files()), (1, before), "{run}");
}

/// Whether a staging folder holds more than an old target of one row would.
fn is_being_written(folder: &Path) -> bool {
    // Files come and go meanwhile.
    let mut entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.any(|entry| entry.metadata().is_ok_and(|facts| facts.len() > 400_000) || is_being_written(&entry.path()))
}

#[test]
fn a_run_may_be_stopped_or_killed_while_a_gdal_driver_writes() {
    for target in WRITTEN_AT_THE_END {
        for (signal, expected) in [("INT", Some(1)), ("KILL", None)] {
            let (scratch, convert) = with_target(target);
            let (before, line) = (contents(&scratch), format!("{convert} --mode replace"));
            // Far more rows than are ever written.
            let long = format!("{line} -r TABLES=150");
            let code = signal_when(&scratch, &long, signal, || is_being_written(&scratch.path("out")));
            assert_eq!(code, expected, "{target}, {signal}");
            if signal == "KILL" {
                // With fewer tables the reader could stall, and be stopped, before the writer has begun and cleared up.
                let next = format!("{line} -r TABLES=20");
                assert_eq!(signal_when_stalled(&scratch, &next, "INT"), Some(1), "{target}");
            }
            assert!(contents(&scratch) == before, "{target}, {signal}: {:?}", scratch.files());
        }
    }
}

/// A limit on the size of files fails writes as a full disk does, and needs no privilege.
fn with_room_for(scratch: &Scratch, line: &str, bytes: usize) -> Run {
    let mut shell = scratch.command_for("sh");
    let script = format!("trap '' XFSZ; ulimit -f {}; exec \"$@\"", bytes / 512);
    Run::of(shell.args(["-c", &script, "sh"]).arg(dist().join("geoferry")).args(line.split(' ')))
}

#[test]
fn a_write_that_fails_is_an_error() {
    for_each_target(|scratch, line| drop(with_room_for(scratch, line, 400_000).fails().does_not_say("a fault of the")));
}

/// The last bytes are written as a file is closed, where a failure is easily overlooked.
#[test]
fn a_write_that_fails_at_the_very_end_is_an_error() {
    for (target, _) in TARGETS {
        let (scratch, convert) = with_target(target);
        let line = format!("{convert} --mode replace");
        geoferry(&scratch, &line).succeeds();
        let before = contents(&scratch);
        let largest = before.iter().map(|(_, bytes)| bytes.len()).max().unwrap();
        // A few bytes less, because a packed file's size varies with the time in it.
        with_room_for(&scratch, &line, largest - 64).fails().does_not_say("a fault of the");
        assert!(contents(&scratch) == before, "{target}: {:?}", scratch.files());
    }
}
