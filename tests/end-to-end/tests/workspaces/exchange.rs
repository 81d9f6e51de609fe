//! The 1Exchange contract. Crashes and kills are among the tests of isolation.

use geoferry_testkit::{Run, Scratch, Value, serde_json};

use crate::{READ_TOWNS, column, with_towns};

const DOWNLOAD: &str = "[readers.towns]\ndataset = 'towns.csv'\nwhere = \"canton = '$(job.canton)'\"\n\
    [writers.w]\ndataset = '$(OUTPUT_FOLDER)'\nformat = 'csv'\nmode = 'replace'\ninput = 'towns'\n";

fn exchange(scratch: &Scratch, workspace: &str, metadata: &str, options: &[&str]) -> (Run, Value) {
    scratch.write("job.toml", format!("format = 1\n{workspace}"));
    scratch.write(if metadata.is_empty() { "in/other.xml" } else { "in/job-metadata.xml" }, metadata);
    let run = scratch
        .geoferry(&[&["exchange", "job.toml"], options, &["--INPUT_FOLDER", "in", "--OUTPUT_FOLDER=out"]].concat());
    (run, serde_json::from_str(&scratch.read("out/summary.json")).unwrap())
}

#[track_caller]
fn assert_failure((run, summary): (Run, Value), cause: &str) {
    assert!(run.code != 0 && summary["success"] == false && summary["details"].is_object(), "{run}{summary}");
    assert!(summary["errors"][0].as_str().unwrap().contains(cause), "{summary}");
}

#[test]
fn metadata_of_any_shape_gives_its_values_and_its_conflict() {
    for shape in [
        "<job><NAME> VALUE </NAME></job>",
        "<j:job xmlns:j='urn:x' j:NAME='VALUE'/>",
        "<job><list><p name='NAME' value='VALUE'/><p name='b' value='c'/></list></job>",
        "<job><p key='NAME'><![CDATA[VALUE]]></p></job>",
        "<job><entry><Key>NAME</Key><Value>VALUE</Value></entry></job>",
    ] {
        let scratch = with_towns();
        assert_failure(
            exchange(&scratch, DOWNLOAD, &shape.replace("NAME", "failure_type").replace("VALUE", "Conflict"), &[]),
            "CONFLICT",
        );
        exchange(&scratch, DOWNLOAD, &shape.replace("NAME", "Canton").replace("VALUE", "ZG"), &[]).0.succeeds();
        assert_eq!(column(&scratch.read("out/towns.csv"), "name"), "Zug Baar");
    }
}

#[test]
fn every_failure_has_a_summary() {
    let good = "<job canton='BE'/>";
    for (workspace, metadata, options, cause) in [
        ("[readers", good, &[][..], "not valid TOML"),
        (DOWNLOAD, "", &[], "metadata is missing"),
        (DOWNLOAD, "<job>", &[], "not valid XML"),
        (DOWNLOAD, "<job kanton='BE'/>", &[], "has no value \"canton\" (did you mean kanton?)"),
        (DOWNLOAD, "<job><a canton='BE'/><b canton='ZG'/></job>", &[], "may mean job.a.canton"),
        (DOWNLOAD, good, &["--threads", "many"], "--threads"),
        (&DOWNLOAD.replace("towns.csv", "none.csv"), good, &[], "none.csv"),
    ] {
        let scratch = with_towns();
        assert_failure(exchange(&scratch, workspace, metadata, options), cause);
        assert_eq!(scratch.files().iter().filter(|file| file.starts_with("out/")).count(), 1);
    }
}

#[test]
fn metadata_is_neither_sql_nor_a_path() {
    let scratch = with_towns();
    exchange(&scratch, DOWNLOAD, "<job canton=\"x' OR 'a' = 'a\"/>", &[]).0.succeeds().says(" 0 written");
    let named = DOWNLOAD.replace("$(OUTPUT_FOLDER)", "$(OUTPUT_FOLDER)/$(job.canton).csv");
    assert_failure(exchange(&scratch, &named, "<job canton='../towns'/>", &[]), "cannot be part of a path");
}

#[test]
fn an_upload_is_one_transaction() {
    let scratch = with_towns();
    scratch.geoferry(&["convert", "towns.csv", "all.gpkg"]).succeeds();
    scratch.write("in/changes.csv", "fme_db_operation,name\nDELETE,Bern\nUPDATE,Nowhere\n");
    let upload = "[readers.c]\ndataset = '$(INPUT_FOLDER)/changes.csv'\n[writers.w]\ndataset = 'all.gpkg'\nmode = 'upsert'\nkey = 'name'\nlayer = 'towns'\ninput = 'c'\n";
    assert_failure(exchange(&scratch, upload, "<job/>", &[]), "row 2");
    assert_failure(exchange(&scratch, &format!("{upload}transaction_interval = 1"), "<job/>", &[]), "one transaction");
    let second = format!("{upload}{READ_TOWNS}[writers.x]\ndataset = 'other.gpkg'\ninput = 'towns'\n");
    assert_failure(exchange(&scratch, &second, "<job/>", &[]), "one transaction");
    assert_eq!(scratch.sqlite("all.gpkg", "SELECT count(*) FROM towns"), "5");
}

#[test]
fn the_folders_may_lie_in_the_shared_resources() {
    let scratch = with_towns();
    scratch.write("job.toml", format!("format = 1\n{DOWNLOAD}"));
    scratch.write("shared/7/in/job-metadata.xml", "<job canton='GR'/>");
    let line = "exchange job.toml --INPUT_FOLDER $(FME_SHAREDRESOURCE_DATA)/7/in --OUTPUT_FOLDER $(FME_SHAREDRESOURCE_DATA)7\\out --FME_SHAREDRESOURCE_DATA shared";
    scratch.geoferry(&Vec::from_iter(line.split(' '))).succeeds();
    assert!(scratch.exists("shared/7/out/towns.csv") && scratch.read("shared/7/out/summary.json").contains("true"));
}
