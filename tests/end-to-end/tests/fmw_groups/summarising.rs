use geoferry_testkit::FmwTrial;

use crate::column;

const ROWS: &str = "id,kind,size\na,x,10\nb,x,\nc,y,9\nd,x,2\n";

#[test]
fn a_sorter_puts_blanks_where_it_is_told() {
    for (version, keys, ids) in [
        (2, "size NUMERIC ASCENDING", "b d c a"),
        (3, "kind ALPHA DESCENDING size ALPHA ASCENDING", "c b a d"),
        (4, "size NATURAL ASCENDING NON_VALUES_AFTER_VALUES", "d c a b"),
        (4, "size NUMERIC DESCENDING NON_VALUES_BEFORE_VALUES", "b a c d"),
    ] {
        let [sorted] = FmwTrial::of("Sorter", version, &[("SORT_PARM", keys)]).input("", ROWS).outputs(["SORTED"]);
        assert_eq!(column(&sorted, "id"), ids, "{keys}");
    }
}

#[test]
fn groups_may_end_when_the_group_changes() {
    let groups = [("GROUP_PROCESSING_GROUP", "YES"), ("GROUP_BY", "kind"), ("GROUP_BY_MODE", "Yes")];
    let sorter = FmwTrial::of("Sorter", 3, &[&groups[..], &[("SORT_PARM", "id ALPHA DESCENDING")]].concat());
    assert_eq!(column(&sorter.input("", ROWS).outputs(["SORTED"])[0], "id"), "b a c d");
    let own = [("MODE", "Attributes Only"), ("COUNT_ATTR", "n")];
    let aggregator = FmwTrial::of("Aggregator", 18, &[&groups[..], &own].concat());
    assert_eq!(aggregator.input("", ROWS).outputs(["AGGREGATE"]), ["kind,n\nx,2\ny,1\nx,1\n"]);
}

#[test]
fn duplicates_are_of_any_earlier_feature_or_of_the_last() {
    for (is_ordered, unique) in [("No", "a c"), ("Yes", "a c d")] {
        let trial = FmwTrial::of("DuplicateFilter", 5, &[("KEYATTR", "kind"), ("INPUT_ORDERED_CHOICE", is_ordered)]);
        assert_eq!(column(&trial.input("", ROWS).outputs(["UNIQUE"])[0], "id"), unique);
    }
}

#[test]
fn an_aggregator_sums_and_concatenates() {
    for (separator, ids) in [("<semicolon>", "a;b;d c"), ("", "abd c"), ("<backslash>t", "a\tb\td c")] {
        let parameters = [
            ("MODE", "Geometry - Assemble One Level"),
            ("AGGREGATE_TYPE", "OUTPUT_MULTI"),
            ("GROUP_BY", "kind"),
            ("ACCUM_ATTRS", "None"),
            ("SUM", "size"),
            ("CONCAT_ATTRS", "id"),
            ("SEP", separator),
        ];
        let [groups] = FmwTrial::of("Aggregator", 19, &parameters).input("", ROWS).outputs(["AGGREGATE"]);
        assert_eq!([column(&groups, "id"), column(&groups, "size")], [ids, "12 9"]);
    }
    FmwTrial::of("Aggregator", 19, &[("MODE", "Geometry - Assemble Hierarchy")]).input("", ROWS).check().exits(3);
}

#[test]
fn a_built_list_explodes_into_its_selected_attributes() {
    let selection = [("LIST_ATTRS_TO_INCLUDE_MODE", "Selected Attributes"), ("LIST_ATTRS_TO_INCLUDE", "id")];
    let trial =
        FmwTrial::of("ListBuilder", 3, &[&selection[..], &[("LIST_NAME", "all"), ("GROUP_BY", "kind")]].concat());
    let exploder = [
        ("LIST_ATTR", "all{}"),
        ("INDEX_ATTR", "i"),
        ("ATTR_ACCUM_MODE", "Prefix List Attributes"),
        ("INCOMING_PREFIX", "p_"),
    ];
    let trial = trial.input("", ROWS).with(|workspace| {
        let workspace = workspace.transformer("parts", "ListExploder", 6, &exploder).link("subject.OUTPUT", "parts");
        workspace.csv_writer("rows", "out").link("parts.ELEMENTS", "rows")
    });
    trial.run(&[]).succeeds();
    assert_eq!(trial.written("rows"), "kind,p_id,i\nx,a,0\nx,b,1\nx,d,2\ny,c,0\n");
}

#[test]
fn an_old_exploder_does_not_reject() {
    let trial = FmwTrial::of("ListExploder", 4, &[("LIST_ATTR", "all{}")]).input("", ROWS);
    trial.run(&["LIST_FOUND"]).succeeds();
    assert_eq!(trial.outputs(["NOT_FOUND"]), [ROWS]);
}

#[test]
fn statistics_have_the_names_of_their_version() {
    let summary = |version, parameters: &[(&str, &str)]| {
        let [summary] = FmwTrial::of("StatisticsCalculator", version, parameters).input("", ROWS).outputs(["SUMMARY"]);
        summary
    };
    let table = ("FEAT_STATS", "size,NUMERIC_MODE,,MAX,,SUM,,,,,,,,,;id,NUMERIC_MODE,,,COUNT,,,,,,,,,,");
    assert_eq!(
        summary(11, &[table, ("GROUP_BY", "kind")]),
        "kind,size.max,size.sum,id.total_count\nx,10,12,3\ny,9,9,1\n"
    );
    let upgraded =
        [("FEAT_STATS", "size,,,,SUM"), ("STATISTIC_SUFFIX_RENAME_MAP", "SUM,total"), ("PREPEND_ATTR_NAME_OBS", "No")];
    assert_eq!(summary(11, &upgraded), "total\n21\n");
    let old = |prepending| [("STATS_ATTRS", "size"), ("MIN_ATTR", "_min"), ("PREPEND_ATTR_NAME_CHOICE", prepending)];
    assert_eq!(summary(7, &old("For multiple results only")), "_min\n2\n");
    assert_eq!(summary(8, &old("For all results")), "size._min\n2\n");
    let lexical = [("CALCULATION_MODE", "PER_ATTR"), ("FEAT_STATS", "size,LEXICAL,MIN,MAX"), ("GROUP_BY", "kind")];
    assert_eq!(summary(11, &lexical), "kind,size.min,size.max\nx,10,2\ny,9,9\n");
}

#[test]
fn held_features_come_after_those_that_pass_by() {
    let trial = FmwTrial::of("FeatureHolder", 0, &[]).input("", "id\na\nb\n").with(|workspace| {
        let workspace = workspace.csv_reader("late", "late.csv").csv_writer("all", "out");
        workspace.link("subject.OUTPUT", "all").link("late", "all")
    });
    trial.scratch.write("late.csv", "id\nc\n");
    trial.run(&[]).succeeds();
    assert_eq!(column(&trial.written("all"), "id"), "c a b");
}
