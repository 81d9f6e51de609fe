//! Transformers that make, count, pick, copy or watch features.

use geoferry_testkit::{Fmw, FmwTrial};

use crate::{Parameters, TOWNS, column, on, output};

/// The log of a Logger behind the Creator.
fn created(parameters: Parameters<'_>) -> geoferry_testkit::Run {
    let logged = |workspace: Fmw| workspace.transformer("log", "Logger", 4, &[]).link("subject.CREATED", "log");
    FmwTrial::of("Creator", 7, parameters).with(logged).run(&[]).succeeds()
}

#[test]
fn a_creator_takes_a_geometry_in_several_forms() {
    let xml = r#"<?xml version="1.0" encoding="US_ASCII" standalone="no" ?>
        <geometry><point><coord x="1.5" y="2" z="3"/></point></geometry>"#;
    created(&[("GEOMTYPE", "Geometry Object"), ("GEOM", &Fmw::encode(xml))]).says("(1.5 2 3)");
    created(&[("GEOMTYPE", "2D Coordinate List"), ("COORDS", "0 0 1 1")]).says("LINESTRING").says("(0 0,");
    created(&[("GEOMTYPE", "2D Min/Max Box"), ("COORDS", "0 0 2 1"), ("COORDSYS", "LL84")]).says("POLYGON");
    let arc = Fmw::encode("<geometry><arc/></geometry>");
    FmwTrial::of("Creator", 7, &[("GEOMTYPE", "Geometry Object"), ("GEOM", &arc)])
        .check()
        .exits(3)
        .says("kind of geometry");
}

#[test]
fn a_creator_runs_before_the_readers_or_after_them() {
    for (at_end, order) in [("no", "0 1 9"), ("yes", "9 0 1")] {
        let parameters = [("GEOMTYPE", "No Geometry"), ("NUM", "2"), ("CRE_ATTR", "n"), ("ATEND", at_end)];
        let trial = on("n\n9\n", "AttributeExposer", 2, &[("ATTR_TABLE", "n,int32")])
            .with(|workspace| workspace.transformer("made", "Creator", 8, &parameters).link("made.CREATED", "subject"));
        assert_eq!(column(&output(&trial), "n"), order);
    }
}

#[test]
fn a_counter_counts_by_group_by_run_and_by_name() {
    let counts = |version, parameters: Parameters<'_>| {
        let usual = [("CNT_ATTR", "n"), ("SCOPE", "Local"), ("START", "1")];
        column(&output(&on(TOWNS, "Counter", version, &[parameters, &usual].concat())), "n")
    };
    assert_eq!(counts(4, &[("GROUP_BY", "canton"), ("GROUP_BY_MODE", "No")]), "1 2 1 3");
    assert_eq!(counts(4, &[("GROUP_BY", "canton"), ("GROUP_BY_MODE", "Yes")]), "1 2 1 1");
    let by_name = [("DOMAIN", &*Fmw::encode("@Value(canton)")), ("START", "@Value(people)/1000")];
    assert_eq!(counts(2, &by_name), "135 136 38 137");
    let modulo = [("CNT_ATTR", "n"), ("DOMAIN", "turns"), ("MOD", "3")];
    assert_eq!(column(&output(&on(TOWNS, "ModuloCounter", 1, &modulo)), "n"), "0 1 2 0");
}

#[test]
fn a_sampler_has_three_kinds() {
    let sampled = |kind, group_by| {
        let parameters = [("SAMPLE_TYPE_LONG", kind), ("RATE", "2"), ("SAMPLE_MODE", "No"), ("GROUP_BY", group_by)];
        column(&on(TOWNS, "Sampler", 5, &parameters).outputs(["SAMPLED", "NOT_SAMPLED"])[0], "name")
    };
    assert_eq!(sampled("First N Features", "canton"), "Bern Thun Chur");
    assert_eq!(sampled("Last N Features", ""), "Chur Biel");
    assert_eq!(sampled("Every Nth Feature", ""), "Bern Chur");
}

#[test]
fn a_cloner_numbers_its_copies_and_rejects_a_bad_count() {
    let trial = on("n\n1\nx\n-1\n2\n", "Cloner", 0, &[("COPIES", "@Value(n)+1"), ("COPYATT", "copy")]);
    let [copies, rejected] = trial.outputs(["COPY", "<REJECTED>"]);
    assert_eq!(
        [column(&copies, "n"), column(&copies, "copy"), column(&rejected, "n")],
        ["1 1 2 2 2", "0 1 0 1 2", "x"]
    );
}

#[test]
fn a_terminator_fails_the_job_and_an_inspector_takes_all() {
    on(TOWNS, "Terminator", 3, &[("MESSAGE", &Fmw::encode("no @Value(name)"))]).run(&[]).fails().says("no Bern");
    on(TOWNS, "Inspector", 5, &[("PEN_COLOR", "1,0,0")]).run(&[]).succeeds();
    let one = [("MESSAGE", "seen"), ("MAXFEATS", "1"), ("LOG_FEATURE", "LOG_ONLY")];
    on(TOWNS, "Logger", 4, &one).run(&["LOGGED"]).succeeds().says("Bern").does_not_say("Thun");
}

#[test]
fn no_features_make_one() {
    for (csv, expected) in [("n\n1\n", ""), ("n\n", "none")] {
        let trial = on(csv, "NoFeaturesTester", 5, &[]).with(|workspace| {
            let workspace = workspace.transformer("stop", "Terminator", 3, &[("MESSAGE", "none")]);
            workspace.ports("subject", &["NoInput", "Output"]).link("subject.NoInput", "stop")
        });
        let run = trial.run(&[]);
        if expected.is_empty() {
            run.succeeds()
        } else {
            run.fails().says(expected)
        };
    }
}
