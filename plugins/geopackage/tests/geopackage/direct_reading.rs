//! Rows that are read straight from the pages are those that SQLite gives.

use geoferry_testkit::Scratch;

const ROWS: &str = "
    WITH RECURSIVE n(i) AS (SELECT -300 UNION ALL SELECT i + 1 FROM n WHERE i < 3000)
    INSERT INTO t (fid, whole, part, words) SELECT i * 1000003, (i % 3 - 1) << (abs(i) % 63), nullif(i / 4.0, 2),
        printf('%.*cé', CASE WHEN i % 50 = 0 THEN abs(i) * 47 ELSE abs(i) % 600 END, char(97 + abs(i) % 26)) FROM n;
    DELETE FROM t WHERE fid % 7 = 0;
    UPDATE t SET words = words || words WHERE fid % 11 = 0;";

#[test]
fn every_page_size_and_every_shape_of_record_gives_sqlites_rows() {
    for (before, after) in [
        ("PRAGMA page_size = 512; VACUUM;", ""),
        ("PRAGMA page_size = 65536; VACUUM;", ""),
        (
            "PRAGMA auto_vacuum = FULL; VACUUM;",
            "ALTER TABLE t ADD late INTEGER DEFAULT 7; UPDATE t SET late = 1 WHERE fid > 0;",
        ),
        ("", "ALTER TABLE t ADD twice REAL AS (part * 2); PRAGMA journal_mode = WAL;"),
    ] {
        let scratch = Scratch::new();
        scratch.write("t.csv", "whole,part,words\n9000000000,0.5,a\n");
        scratch.geoferry(&["convert", "t.csv", "t.gpkg"]).succeeds();
        scratch.sqlite("t.gpkg", &format!("{before} {ROWS} {after}"));
        let read = |options: &[&str]| {
            scratch.geoferry(&[&["convert", "t.gpkg", "-", "--to", "csv"], options].concat()).succeeds().stdout
        };
        let direct = read(&[]);
        assert_eq!((direct.lines().count() - 1).to_string(), scratch.sqlite("t.gpkg", "SELECT count(*) FROM t"));
        assert!(direct == read(&["--where", "fid > -9000000000"]), "{before} {after}");
    }
}
