use geoferry_testkit::{Fmw, FmwTrial, Scratch, Trial};

use crate::column;

const CANTONS: &str = "code,title,rank\nZG,Zug,9\nBE,Berne,2\nO'K,Odd,0\nBE,Bern,2\n";
const TOWNS: &str = "name,code\nThun,BE\nChur,GR\nBaar,ZG\n";

fn make_database(scratch: &Scratch) {
    scratch.write("cantons.csv", CANTONS);
    scratch.geoferry(&["convert", "cantons.csv", "all.gpkg"]).succeeds();
}

fn querying(kind: &str, version: u32, sql: &str, more: &[(&str, &str)]) -> FmwTrial {
    let sql = Fmw::encode(sql);
    let usual = [("FORMAT", "OGCGEOPACKAGE"), ("DATASET", "all.gpkg"), ("SQL_STATEMENT", &sql)];
    let trial = FmwTrial::of(kind, version, &[&usual[..], more].concat());
    make_database(&trial.scratch);
    trial
}

#[test]
fn a_creator_gives_the_rows_of_its_query() {
    let trial = querying("SQLCreator", 5, "FME_SQL_DELIMITER ;\nSELECT code FROM cantons WHERE rank > 1;", &[]);
    assert_eq!(trial.outputs(["RESULT"]), ["code\nZG\nBE\nBE\n"]);
    querying("SQLCreator", 5, "DROP TABLE cantons", &[]).check().exits(3).says("not a query");
}

#[test]
fn values_stay_values_in_a_statement() {
    for sql in [
        "SELECT title FROM cantons WHERE code = '@Value(code)'",
        "SELECT title -- it's not @Value(code)\nFROM cantons WHERE code = @Value(code)",
    ] {
        let trial = querying("SQLExecutor", 12, sql, &[("COMBINE_ATTRS", "Keep Initiator Attributes if Conflict")]);
        let trial = trial.input("INITIATOR", "id,code\n1,O'K\n2,x' OR '1'='1\n3,code\n4,BE\n");
        let [result, initiators] = trial.outputs(["RESULT", "INITIATOR"]);
        assert_eq!(result, "title,id,code\nOdd,1,O'K\nBerne,4,BE\nBern,4,BE\n");
        assert_eq!(column(&initiators, "_matched_records"), "1 0 0 2");
    }
}

#[test]
fn a_query_that_fails_rejects_its_initiator() {
    let trial = Trial::of("SQLExecutor", "dataset = 'all.gpkg'\nsql = 'SELECT count(*) AS n FROM \"@Value(t)\"'");
    make_database(&trial.scratch);
    let [result, rejected] = trial.input("Initiator", "t\ncantons\nlakes\n").outputs(["Result", "<Rejected>"]);
    assert_eq!([result, column(&rejected, "t")], ["n\n4\n", "lakes"]);
    let bracketed = Trial::of("SQLExecutor", "dataset = 'all.gpkg'\nsql = 'SELECT * FROM [@Value(t)]'");
    bracketed.input("Initiator", "t\na\n").run(&["Result"]).fails().says("without quotes");
}

fn joiner(kind: &str, version: u32, rule: &str) -> FmwTrial {
    let parameters = [
        ("FORMAT", "OGCGEOPACKAGE"),
        ("DATASET", "all.gpkg"),
        ("TABLE", "cantons"),
        ("JOIN_KEYS", "code<space>code"),
        ("ADDED_FIELDS", "title"),
        ("MATCH_RULE_DISPLAY", rule),
    ];
    let trial = FmwTrial::of(kind, version, &parameters).input("", TOWNS);
    make_database(&trial.scratch);
    trial
}

#[test]
fn a_database_joiner_follows_its_cardinality() {
    let [joined, unjoined] = joiner("DatabaseJoiner", 8, "Match All (1:M)").outputs(["JOINED", "UNJOINED"]);
    assert_eq!(joined, "name,code,_matched_records,title\nThun,BE,2,Berne\nThun,BE,2,Bern\nBaar,ZG,1,Zug\n");
    assert_eq!(column(&unjoined, "name"), "Chur");
    let outputs = joiner("DatabaseJoiner", 6, "Must Match Exactly One (1:1)").outputs(["JOINED", "<REJECTED>"]);
    assert_eq!(outputs.map(|csv| column(&csv, "name")), ["Baar", "Thun Chur"]);
}

#[test]
fn the_old_joiner_has_one_port_for_all() {
    assert_eq!(column(&joiner("Joiner", 5, "Match First (1:0..1+)").outputs(["JOINED"])[0], "title"), "Berne  Zug");
}

#[test]
fn matching_rows_may_become_a_list() {
    let settings = "dataset = 'cantons.csv'\non = { code = 'code' }\ncolumns = 'title'\nmatches = 'all'\nlist = 'rows'";
    let trial = Trial::of("DatabaseJoiner", settings).input("Input", TOWNS).written_as("geojson");
    trial.scratch.write("cantons.csv", CANTONS);
    let joined: serde_json::Value = serde_json::from_str(&trial.outputs(["Joined"])[0]).unwrap();
    assert_eq!(
        joined["features"][0]["properties"]["rows"],
        serde_json::json!([{ "title": "Berne" }, { "title": "Bern" }])
    );
}

#[test]
fn an_inline_query_joins_inputs_and_carries_whole_features() {
    let columns = [Fmw::encode("code,varchar(2)"), Fmw::encode("code,text,rank,\"real(4,1)\"")];
    let queries = [
        "SELECT t.\"Towns.fme_feature_content\", max(rank) AS top \
         FROM Towns t LEFT JOIN Cantons USING (code) GROUP BY 1;",
        "SELECT * FROM Cantons WHERE rank > 5",
    ];
    let (tables, [ranks, large]) = (format!("Towns,{},Cantons,{}", columns[0], columns[1]), queries.map(Fmw::encode));
    let parameters = [("TABLE_DEF", &*tables), ("QUERY_DEF", &format!("Ranks,{ranks},FIRST,Large,{large},FIRST"))];
    let trial = FmwTrial::of("InlineQuerier", 2, &parameters).input("Towns", TOWNS).input("Cantons", CANTONS);
    let [ranks, large] = trial.outputs(["Ranks", "Large"]);
    assert_eq!([column(&ranks, "name"), column(&ranks, "top").replace(".0", "")], ["Thun Chur Baar", "2  9"]);
    assert_eq!(column(&large, "title"), "Zug");
}

#[test]
fn an_inline_query_keeps_geometry_and_is_checked_before_the_run() {
    let with = |sql: &str| {
        let trial = Trial::of("InlineQuerier", &format!("tables.t = {{ n = 'integer' }}\nqueries.Out = {sql:?}"));
        trial.input("t", "n,wkt\n1,POINT (1 1)\n2,POINT (2 2)\n").written_as("geojson")
    };
    let found: serde_json::Value =
        serde_json::from_str(&with("SELECT * FROM t ORDER BY n DESC").outputs(["Out"])[0]).unwrap();
    assert_eq!(found["features"][0]["geometry"]["coordinates"][0].as_f64(), Some(2.0));
    with("SELECT m FROM t").run(&["Out"]).fails().says("no such column: m");
    with("DELETE FROM t").run(&["Out"]).fails().says("may only read");
}
