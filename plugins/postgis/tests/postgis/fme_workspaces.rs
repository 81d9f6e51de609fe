//! The readers and writers of FME's workspaces.

use geoferry_testkit::{Fmw, Run};

use crate::fixtures::{CLUSTER, Database, database};

fn run(database: &Database, workspace: &Fmw) -> Run {
    let (name, port) = (&database.name, &CLUSTER.port);
    database.write("services", format!("[My Towns]\nhost=127.0.0.1\nport={port}\nuser=postgres\ndbname={name}\n"));
    database.write("job.fmw", workspace.text());
    let mut command = database.command();
    command.env("PGSERVICEFILE", database.path("services")).env("PGPASSWORD", &CLUSTER.password);
    Run::of(command.args(["run", "job.fmw"])).does_not_say(&CLUSTER.password)
}

#[test]
fn a_named_connection_is_a_service() {
    let database = database("CREATE SCHEMA own; CREATE TABLE own.towns AS VALUES (1, 'Bern'), (2, 'Thun')");
    let clause = Fmw::encode("column2 ~ '^T'");
    let reading = Fmw::new().reader("R", "POSTGRES", "My<space>Towns", &[]);
    let reading = reading.source("towns", "R", &[], &[("postgres_sql_where_clause", &clause)]);
    let reading = reading.set("towns", "FEATURE_TYPE_NAME_QUALIFIER", "own");
    run(&database, &reading.csv_writer("out", ".").link("towns", "out")).succeeds();
    assert_eq!(database.read("out.csv"), "column1,column2\n2,Thun\n");
}

#[test]
fn tables_are_made_added_to_updated_and_emptied() {
    let database = database("SELECT 1");
    let connection =
        [("HOST", "127.0.0.1"), ("PORT", &*CLUSTER.port), ("USER_NAME", "postgres"), ("PASSWORD", "fme_decrypt(abc)")];
    let write = |rows: &str, options: &[(&str, &str)]| {
        database.write("in.csv", rows);
        let workspace = Fmw::new().csv_reader("in", "in.csv").writer("W", "POSTGRES", &database.name, &connection);
        let columns = [("code", "varchar(2),PrimaryKey"), ("n", "int8")];
        run(&database, &workspace.sink("towns", "W", &columns, options).link("in", "towns")).succeeds();
        database.sql("SELECT * FROM towns ORDER BY 1")
    };
    write("code,n\nBE,1\n", &[]);
    assert_eq!(write("code,n\nZG,2\n", &[]), ["BE|1", "ZG|2"]);
    let key =
        "SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = 'towns'::regclass AND contype = 'p'";
    assert_eq!(database.sql(key), ["PRIMARY KEY (code)"]);
    let updating =
        [("fme_feature_operation", "UPDATE"), ("fme_table_handling", "USE_EXISTING"), ("fme_match_columns", "code")];
    assert_eq!(write("code,n\nBE,3\n", &updating), ["BE|3", "ZG|2"]);
    database.sql("ALTER TABLE towns ADD note text DEFAULT 'kept'");
    assert_eq!(write("code,n\nGR,4\n", &[("fme_table_handling", "TRUNCATE_EXISTING")]), ["GR|4|kept"]);
}
