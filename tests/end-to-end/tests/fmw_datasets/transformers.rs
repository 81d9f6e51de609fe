use geoferry_testkit::{Fmw, FmwTrial};

use crate::{TOWNS, shown, with_towns};

#[test]
fn a_feature_reader_reads_what_each_initiator_names() {
    let parameters = [
        ("FORMAT", "CSV2"),
        ("DATASET", "<at>Value<openparen>file<closeparen>.csv"),
        ("CSV2_FEATURE_TYPE_NAME", "FORMAT_NAME"),
        ("CSV2_SCAN_TYPES", "Yes"),
        ("CSV2_CSV2_EXPOSE_FORMAT_ATTRS", "fme_basename,string"),
        ("FEATURETYPES", "CSV"),
        ("WHERE", "people<space><gt><space><at>Value<openparen>least<closeparen>"),
        ("ATTR_ACCUM_MODE", "Merge Initiator and Result"),
        ("ATTR_CONFLICT_RES", "Use Result"),
        ("INTERACT", "<No Spatial Filter>"),
    ];
    let trial = FmwTrial::of("FeatureReader", 15, &parameters).input("INITIATOR", "file,least\ntowns,100000\n");
    trial.scratch.write("towns.csv", TOWNS);
    let [read, initiators] = trial.outputs(["CSV", "INITIATOR"]);
    assert_eq!(read, "name,people,kind,fme_basename,file,least\nBern,134000,city,towns,towns,100000\n");
    assert_eq!(initiators, "file,least,_matched_records\ntowns,100000,1\n");
}

#[test]
fn a_feature_reader_reads_several_files() {
    let files = Fmw::encode("\"\"a.csv\" \"b.csv\"\"");
    let trial =
        FmwTrial::of("FeatureReader", 15, &[("FORMAT", "CSV2"), ("DATASET", &files)]).input("INITIATOR", "n\n0\n");
    trial.scratch.write("a.csv", "n\n1\n");
    trial.scratch.write("b.csv", "n\n2\n");
    assert_eq!(trial.outputs(["<OTHER>"]), ["n\n1\n2\n"]);
}

#[test]
fn a_feature_reader_refuses_a_clause_that_is_all_an_attribute() {
    let parameters =
        [("FORMAT", "OGCGEOPACKAGE"), ("DATASET", "a.gpkg"), ("WHERE", "<at>Value<openparen>sql<closeparen>")];
    FmwTrial::of("FeatureReader", 15, &parameters)
        .input("INITIATOR", "sql\n1\n")
        .check()
        .exits(3)
        .says("worked out for each feature");
}

#[test]
fn what_a_feature_writer_has_written_can_be_read() {
    let scratch = with_towns();
    let columns = Fmw::encode(&format!("name,{},people,int", Fmw::encode("text(9)")));
    let types = format!(
        "kept:Passed,ftp_feature_type_name,kept,ftp_writer,OGCGEOPACKAGE,ftp_dynamic_schema,no,ftp_user_attributes,{columns}"
    );
    let writing = [
        ("FORMAT", "OGCGEOPACKAGE"),
        ("DATASET", "made<backslash><at>Value<openparen>name<closeparen>.gpkg"),
        ("WRITER_FEATURE_TYPE_PARAMS", &types),
        ("TOTAL_FEATURES_WRITTEN_ATTR", "total"),
        ("MORE_SUMMARY_ATTRS", "kind"),
        ("OUTPUT_PORTS", "Written kept"),
    ];
    let reading = [
        ("FORMAT", "OGCGEOPACKAGE"),
        ("DATASET", "<at>Value<openparen>_dataset<closeparen>"),
        ("WHERE", "name<space>LIKE<space><apos>t%<apos>"),
        ("ATTR_ACCUM_MODE", "Merge Initiator and Result"),
    ];
    let workspace = Fmw::new().csv_reader("in", "towns.csv").transformer("write", "FeatureWriter", 0, &writing);
    let workspace = workspace
        .transformer("read", "FeatureReader", 15, &reading)
        .link("in", "write.Passed")
        .link("write.SUMMARY", "read.INITIATOR");
    let columns = [("name", "string"), ("total", "string"), ("kind", "string"), ("_feature_types{0}.name", "string")];
    let workspace =
        workspace.writer("W", "CSV2", ".", &[]).sink("found", "W", &columns, &[]).link("read.<OTHER>", "found");
    scratch.run_fmw(&shown(workspace, "write.Written"), &[]).succeeds();
    assert_eq!(scratch.read("found.csv"), "name,total,kind,_feature_types{0}.name\nThun,3,city,kept\n");
    assert_eq!(scratch.read("out.csv"), TOWNS);
    assert!(scratch.exists("made/Bern.gpkg") && !scratch.exists("made/Thun.gpkg"));
}

#[test]
fn a_schema_mapper_renames_and_sets_as_its_table_says() {
    let parameters = [
        ("FORMAT", "CSV2"),
        ("DATASET", "rules.csv"),
        ("TABLE", "CSV"),
        ("MATCH_ATTRS", "if is"),
        ("MAP_ATTRS", "old new $(FME_ASC_16) \"\"\"\"\"\" set to"),
        ("IDXSOURCECOL", "\"\""),
        ("IDXDESTCOL", "\"\""),
    ];
    let trial = FmwTrial::of("SchemaMapper", 2, &parameters).input("", "kind,n\ncity,1\ntown,2\n");
    trial.scratch.write("rules.csv", "if,is,old,new,set,to\nkind,city,n,rank,code,01\n");
    assert_eq!(trial.outputs(["MAPPED", "UNMAPPED"]), ["kind,rank,code\ncity,1,01\n", "kind,n\ntown,2\n"]);
}
