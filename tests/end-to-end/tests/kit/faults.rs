//! Each rule against plugins that break it.

use crate::*;

/// The fault must fail the rule and none of the basic ones before it, with this in what was seen.
#[track_caller]
fn catches(rule: &str, faults: &[(&str, &str)]) {
    for (fault, seen) in faults {
        let scratch = misbehaving("BOTH", &[&format!("-DFAULT=\"{fault}\"")]);
        let run = check(&scratch, &["bad", "--rule", rule, "--json"]).fails();
        let format = &run.json()["formats"][0];
        assert_eq!(rules_that("failed", format), [rule], "{fault}: {run}");
        let findings = format["rules"].as_array().unwrap().last().unwrap()["findings"].as_array().unwrap();
        assert!(findings.iter().any(|found| found["seen"].as_str().unwrap().contains(seen)), "{fault}: {run}");
        assert!(findings.iter().all(|found| found["fix"] != ""), "{fault}: {run}");
    }
}

#[test]
fn without_a_fault_every_rule_but_that_of_partitions_runs_and_passes() {
    let report = check(&misbehaving("BOTH", &[]), &["bad", "--json"]).succeeds().json();
    assert_eq!([&report["passed"], &report["failed"], &report["skipped"]], [16, 0, 1], "{report:#}");
    assert_eq!(rules_that("skipped", &report["formats"][0]), ["partitions"]);
}

#[test]
fn declaration() {
    catches("declaration", &[("no-read", "a reader needs open, and read or read_table")]);
    let run = check(&misbehaving("BOTH", &["-DWITHOUT_WRITER"]), &["bad"]).fails();
    assert_prints(&run, "the DIRECTION in bad.db needs FME_createWriter, which the library does not export");
    assert_prints(&run, "it cannot run until declaration passes");
}

#[test]
fn unopened() {
    catches("unopened", &[("destroy-needs-open", "in the reader's destroy"), ("supports-all", "which means nothing")]);
}

#[test]
fn write() {
    catches("write", &[("writes-elsewhere", "after close there is no sample.bad")]);
}

#[test]
fn valid_data() {
    let faults = [
        ("bad-utf8", "row 1, column \"name\""),
        ("invalid-arrow", "column \"word\""),
        ("reuses-buffers", "changed after read_table had given it"),
        ("never-ends", "without ending"),
        ("exits", "ended the process with status 0 in the reader's read"),
    ];
    catches("valid-data", &faults);
}

#[test]
fn a_hang_is_ended_and_placed() {
    let scratch = misbehaving("INPUT", &["-DFAULT=\"hangs\""]);
    scratch.write("one.bad", "feature\ta\t\t\n");
    let run = check(&scratch, &["bad", "--sample", "one.bad", "--timeout", "5"]).fails();
    assert_prints(&run, "the plugin hung for 5 s in the reader's read, while reading one.bad");
}

#[test]
fn failed_open() {
    let faults = [
        ("fails-without-reason", "open returned -1 without a reason"),
        ("absent-is-empty", "was read without an error"),
        ("abort-needs-file", "calls: FME_createReader, open, abort"),
    ];
    catches("failed-open", &faults);
}

#[test]
fn repeated_close() {
    catches("repeated-close", &[("closes-twice", "calls: FME_createReader, open, read, close, close")]);
}

#[test]
fn abort() {
    catches("abort", &[("abort-fails", "while aborting a writer before its first row: abort failed")]);
}

#[test]
fn independence() {
    catches("independence", &[("global-file", "with another reader open, one gave 1 rows instead of 1040")]);
}

#[test]
fn damaged_input() {
    catches("damaged-input", &[("trusts-input", "while reading sample.bad cut to 1 bytes")]);
}

#[test]
fn schema() {
    let faults =
        [("undeclared-column", "\"extra\" in the data and not in the schema"), ("wrong-type", "\"rank\" as int32")];
    catches("schema", &faults);
}

#[test]
fn properties() {
    let faults = [
        ("odd-properties", "get_properties(\"fme_all_features\") gave"),
        ("star-lacks-pairs", "but \"*\" gave []"),
        ("knows-every-category", "no_such_category"),
        ("not-spatial", "spatial_enabled is false"),
    ];
    catches("properties", &faults);
}

#[test]
fn constraints() {
    let faults = [
        ("open-box", "fme_envelope_intersects"),
        ("ignores-feature-type", "fme_feature_type sample gave 1040 rows where the host keeps 1000"),
        ("ignores-where", "fme_where \"name\" = 'Pier o''500' gave 1000 rows where the host keeps 1"),
        ("null-is-zero", "fme_test \"rank\" <>"),
        ("forgets-early-search", "set before open"),
        ("stays-at-end", "set after GF_END"),
        ("goes-on-midway", "set midway"),
    ];
    catches("constraints", &faults);
}

#[test]
fn rollback() {
    let faults = [
        ("rollback-commits", "then abort, rollback_transaction and close"),
        ("discard-commits", "then close and discard"),
        ("removes-target", "changed the existing dataset"),
    ];
    catches("rollback", &faults);
}

#[test]
fn values() {
    let faults = [
        ("empty-is-null", "the text \"\" in a column of fme_buffer came back as null"),
        ("rounds-reals", "the number 0.30000000000000004 in a column of fme_real64 came back as"),
    ];
    catches("values", &faults);
}

#[test]
fn geometry() {
    let faults = [
        ("drops-z", "POINT Z (7.5 46.25 540.5) came back as POINT (7.5 46.25)"),
        ("forgets-crs", "the CRS EPSG:25832 came back as EPSG:4326"),
        ("needs-geometry", "in the writer's write, while writing a row without geometry"),
        ("ignores-verdict", "report_loss returned GF_FAILED and the writer went on"),
    ];
    catches("geometry", &faults);
}

#[test]
fn released() {
    let faults = [
        ("keeps-host", "host->retain was not released"),
        ("releases-too-often", "a release matched no host->retain"),
        ("keeps-origin", "retain_origin was not released"),
        ("keeps-table", "array that was moved out was not released"),
    ];
    catches("released", &faults);
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_that_stays_open() {
    catches("released", &[("keeps-file", "after an aborted read and destroy, sample.bad is still open")]);
}
