use crate::{chain, columns, csv_of, is_refused, output};

/// What is converted, and the ids of what is rejected.
fn converted(values: &[&str], input: &str, output: &str, more: &[(&str, &str)]) -> [Vec<String>; 2] {
    let parameters = [&[("DATETIME_ATTR", "a"), ("IN_FORMAT", input), ("OUT_FORMAT", output)], more].concat();
    let trial = chain(&csv_of("a", values), &[("DateTimeConverter", 5, &parameters)]);
    let [output, rejected] = trial.outputs(["OUTPUT", "<REJECTED>"]);
    [columns(&output, &["a"]), columns(&rejected, &["id"])]
}

#[test]
fn a_converter_reads_a_format_or_the_standard_forms() {
    let [output, rejected] = converted(&["02-DEC-2011 22:01:44", "soon"], "%d-%b-%Y %H:%M:%S", "FME", &[]);
    assert_eq!((output, rejected), (vec!["20111202220144".into()], vec!["1".into()]));
    let [output, _] = converted(&["20240131", "2024-02-01T10:30:00+01:00", "x"], "", "%d.%m.%Y %H:%M", &[]);
    assert_eq!(output, ["31.01.2024 00:00", "01.02.2024 10:30"]);
    assert_eq!(converted(&["86400"], "%s$", "ISO", &[])[0], ["1970-01-02T00:00:00+00:00"]);
    assert_eq!(converted(&["20240131", "2024-01-31"], "FME", "FME", &[])[1], ["1"]);
}

#[test]
fn overflow_is_repaired_on_request() {
    let values = ["2017-02-29", "20161231235960", "2017-01-31T24:00:00Z", "2017-02-32", "2017-13-01"];
    let [output, rejected] = converted(&values, "", "FME", &[("REPAIR_INPUT", "YES")]);
    assert_eq!(output, ["20170301", "20170101000000", "20170201000000+00:00"]);
    assert_eq!(rejected, ["3", "4"]);
    assert_eq!(converted(&["31/4/2020", "x"], "%d/%m/%Y", "FME", &[("REPAIR_INPUT", "YES")])[0], ["20200501"]);
    assert_eq!(converted(&["2017-02-29"], "", "FME", &[("REPAIR_INPUT", "NO")])[1], ["0"]);
}

#[test]
fn blanks_are_rejected_unless_they_may_pass() {
    assert_eq!(converted(&["", "20240131"], "", "%Y", &[("PASSTHROUGH", "NO")])[1], ["0"]);
    assert_eq!(converted(&["", "20240131"], "", "%Y", &[("PASSTHROUGH", "YES")])[0], ["", "2024"]);
}

#[test]
fn an_unlinked_rejection_quotes_the_value() {
    let trial = chain("a\nsoon\n", &[("DateTimeConverter", 3, &[("DATETIME_ATTR", "a"), ("OUT_FORMAT", "FME")])]);
    trial.run(&["OUTPUT"]).fails().says("\"soon\" in a is no date");
}

#[test]
fn the_old_formatter_keeps_or_replaces_what_it_cannot_read() {
    let formatted = |invalid| {
        let parameters =
            [("DATE_ATTR", "a"), ("SRCFMT", "%Y-%m-%d"), ("FMT", "FME Date (%Y%m%d)"), ("INVALID_DATE_VALUE", invalid)];
        output(&csv_of("a", &["2015-03-09", "never", ""]), &[("DateFormatter", 5, &parameters)], &["a"])
    };
    assert_eq!(formatted("_FME_NO_OP_"), ["20150309", "never", ""]);
    assert_eq!(formatted("unknown"), ["20150309", "unknown", ""]);
    let automatic = [("DATE_ATTR", "a"), ("SRCFMT", "Unknown - Automatic Detection"), ("FMT", "%Y")];
    is_refused(("DateFormatter", 5, &automatic), "automatic detection");
}

#[test]
fn a_calculator_adds_and_subtracts() {
    let calculated = |mode, operation: &str| {
        let operation =
            format!("START_DATETIME]<at>Value<openparen>a<closeparen>]{operation}]FME_CONTROLLER_QUERY_FILE]");
        let step = ("DateTimeCalculator", 5, &[("MODE", mode), ("OPERATION_PARAMETERS", operation.as_str())][..]);
        let [output, rejected] = chain("a\n20240131120000\nnever\n", &[step]).outputs(["OUTPUT", "<REJECTED>"]);
        assert_eq!(columns(&rejected, &["a", "fme_rejection_code"]), ["never|INVALID_INPUT"]);
        columns(&output, &["b"])
    };
    let parts = "OPERATOR]ADD]YEARS]0]MONTHS]1]DAYS]0]HOURS]0]MINUTES]5]SECONDS]0]RESULT_DATETIME]b";
    assert_eq!(calculated("DATETIMECALC_1_ADD_INTERVAL", parts), ["20240229120500"]);
    let interval = "OPERATOR]SUBTRACT]ISO_INTERVAL]P1DT1H]RESULT_DATETIME]b";
    assert_eq!(calculated("DATETIMECALC_2_ADD_ISO_INTERVAL", interval), ["20240130110000"]);
    let until = |unit| format!("END_DATETIME]20240202]RESULT_TYPE]{unit}]RESULT_INTERVAL]b");
    assert_eq!(calculated("DATETIMECALC_3_CALCULATE_INTERVAL", &until("DAYS")), ["1.5"]);
    assert_eq!(calculated("DATETIMECALC_3_CALCULATE_INTERVAL", &until("INTERVAL")), ["P1DT12H"]);
}

#[test]
fn a_stamp_has_the_parts_that_are_asked_for() {
    let shape = |kind, parameters: &[(&str, &str)]| {
        output("a\n1\n", &[(kind, 1, parameters)], &["b"])[0].replace(|character: char| character.is_ascii_digit(), "9")
    };
    let stamp = |kind, offset| {
        let own = [("STAMP_TYPE", kind), ("INCLUDE_OFFSET", offset), ("INCLUDE_FRAC_SECONDS", "NO")];
        shape("DateTimeStamper", &[&own[..], &[("DATETIME_ATTR", "b"), ("TIMEZONE", "utc")]].concat())
    };
    assert_eq!(stamp("date", ""), "99999999");
    assert_eq!(stamp("time", "NO"), "999999");
    assert_eq!(stamp("datetime", "YES"), "99999999999999+99:99");
    assert_eq!(shape("TimeStamper", &[("TIME_ATTR", "b"), ("FMT", "ISO Date (^Y-^m-^d)")]), "9999-99-99");
}
