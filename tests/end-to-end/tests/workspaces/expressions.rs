//! FME's expressions and tests, on rows.

use geoferry_testkit::Trial;

use crate::column;

const ROW: &str = "name,n,x,day,blank,WKT\n St. Gallen ,7,2.5,2024-02-29,,\"POLYGON ((0 0,4 0,4 3,0 0))\"\n";

#[test]
fn functions_give_what_fme_documents() {
    let cases = [
        ("@Evaluate(1 + @Value(n) * 2 ** 3 % 5)", "2"),
        ("@Evaluate(@Value(n) / 2.0)", "3.5"),
        ("@Evaluate(@Value(n) > 5 && @Value(x) < 2 ? 1 : 0)", "0"),
        ("@round(@Value(x) / 3,2)", "0.83"),
        ("@int(-2.7)|@floor(-2.7)|@ceil(2.1)|@abs(-4)", "-2|-3|3|4"),
        ("@pow(2,10)|@add(1,2)|@sub(5,7)|@sum(1,2,3)|@log(1)", "1024|3|-2|6|0"),
        ("[@Trim(@Value(name))][@TrimLeft(  a )][@TrimRight(ab,b)]", "[St. Gallen][a ][a]"),
        ("@UpperCase(straße)@LowerCase(ÄB)", "STRASSEäb"),
        ("@FullTitleCase(the old MILL)", "The Old Mill"),
        ("@Left(Zürich,2)|@Right(Zürich,3)|@Substring(Zürich,1,3)|@StringLength(Zürich)", "Zü|ich|üri|6"),
        ("@FindString(banana,na)|@FindString(banana,x)", "2|-1"),
        ("@ReplaceString(a.b.c,.,-)|@ReplaceRegEx(ab12,\"([a-z]+)([0-9]+)\",\\2\\1)", "a-b-c|12ab"),
        ("@DateTimeFormat(@Value(day),%d.%m.%Y)", "29.02.2024"),
        ("@DateTimeFormat(@DateTimeAdd(@Value(day),P1D),%Y%m%d)", "20240301"),
        ("@DateTimeFormat(@DateTimeParse(1/3/2024,%d/%m/%Y),%Y-%m-%d)", "2024-03-01"),
        ("@DateTimeParse(1/3/24,%d/%m/%Y)|@DateTimeParse(1/3/24,%d/%m/%y)", "|20240301"),
        ("@DateTimeDiff(20240310,@Value(day),days)", "10"),
        ("@Area()|@GeometryType()", "6|fme_polygon"),
        ("@StringLength(@UUID())", "36"),
        ("@Value(n)<at>@value(absent)@Value(blank)", "7@"),
    ];
    let settings = String::from_iter(
        cases.iter().enumerate().map(|(index, (text, _))| format!("attributes.c{index} = '={text}'\n")),
    );
    let trial = Trial::of("AttributeCreator", &settings).input("Input", ROW).written_as("gpkg");
    trial.run(&["Output"]).succeeds();
    for (index, (text, expected)) in cases.iter().enumerate() {
        assert_eq!(
            trial.scratch.sqlite("Output.gpkg", &format!("SELECT substr(c{index}, 2) FROM Output")),
            *expected,
            "{text}"
        );
    }
}

#[test]
fn a_value_keeps_its_type_and_what_is_no_number_gives_null_with_a_warning() {
    let settings = "attributes = { copy = '@Value(a)', twice = '@Evaluate(@Value(b) * 2)', none = { null = true } }";
    let trial = Trial::of("AttributeCreator", settings)
        .input("Input", "a,b\n2024-01-31,4\n2024-02-01,many\n")
        .written_as("gpkg");
    trial.run(&["Output"]).succeeds().says("warning:");
    assert!(crate::declared(&trial.scratch, "Output.gpkg", "Output").contains("copy DATE"));
    assert_eq!(
        trial.scratch.sqlite("Output.gpkg", "SELECT twice + 0 = 8, twice IS NULL, none IS NULL FROM Output"),
        "1|0|1\n|1|1"
    );
}

#[test]
fn a_conditional_value_takes_the_first_case_that_holds() {
    let cases = "attributes.size = { cases = [{ when = 'people > 100000', then = 'city' }, { when = ['@Value(canton)', '=', 'ZG'], then = '@Value(canton)' }], else = '-' }";
    let [out] = Trial::of("AttributeCreator", cases).input("Input", crate::TOWNS).outputs(["Output"]);
    assert_eq!(column(&out, "size"), "city - ZG ZG -");
}

#[test]
fn each_operator_passes_its_rows() {
    for (test, passed) in [
        ("['@Value(v)', '>', 9]", "b c d"),
        ("{ left = '@Value(v)', operator = '>', right = '9', compare = 'text' }", "c d"),
        ("['@Value(v)', 'in', '1,8-10']", "a b"),
        ("['@Value(v)', 'in range', '(9,10]']", "b"),
        ("['@Value(v)', 'begins with', 'SAN']", "c d"),
        ("['@Value(v)', 'like', '%jose']", "c"),
        ("['@Value(v)', 'contains regex', '^s']", "d"),
        ("['@Value(v)', 'type is', 'integer']", "a b"),
        ("['v', 'not has a value']", "e"),
        ("{ all = [['w', 'is missing'], { not = { any = [\"id = 'a'\", \"id > 'b'\"] } }] }", "b"),
    ] {
        let trial =
            Trial::of("Tester", &format!("test = {test}")).input("Input", "id,v\na,9\nb,10\nc,San Jose\nd,sand\ne,\n");
        assert_eq!(column(&trial.outputs(["Passed"])[0], "id"), passed, "{test}");
    }
}

#[test]
fn date_functions_give_dates() {
    let settings = "attributes = { a = '@DateTimeAdd(@Value(day),P1D)', b = '@DateTimeParse(1.2.2024 8:05,%d.%m.%Y %H:%M)', c = '@DateTimeNow()' }";
    let trial = Trial::of("AttributeCreator", settings).input("Input", "day\n2024-01-31\n").written_as("gpkg");
    trial.run(&["Output"]).succeeds();
    assert!(crate::declared(&trial.scratch, "Output.gpkg", "Output").ends_with("a DATE, b DATETIME, c DATETIME"));
    assert_eq!(trial.scratch.sqlite("Output.gpkg", "SELECT a FROM Output"), "2024-02-01");
}

#[test]
fn only_a_test_that_cannot_be_meant_is_warned_of() {
    let run = |test: &str| {
        Trial::of("Tester", &format!("test = {test}")).input("Input", crate::TOWNS).run(&["Passed"]).succeeds()
    };
    run("['people', '>', 5]").says("the attribute is written @Value(people)");
    run("'PEOPLE > 5'").does_not_say("warning");
}
