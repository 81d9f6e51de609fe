use geoferry_testkit::{Fmw, Scratch};

use crate::{Pairs, with_towns};

fn dynamic(workspace: Fmw, sources: &str, columns: Pairs<'_>) -> Fmw {
    let workspace = workspace.sink("any", "W", columns, &[]).set("any", "DYNAMIC_SCHEMA", "true");
    workspace.set("any", "DYNAMIC_SCHEMA_SOURCES", sources).set("any", "FEATURE_TYPE_NAME", "@Value(fme_feature_type)")
}

#[test]
fn a_readers_schemas_describe_the_layers_but_not_those_of_other_feature_types() {
    let scratch = with_towns();
    scratch.write("lakes.csv", "title,depth\nZugersee,198\n");
    scratch.geoferry(&["convert", "towns.csv", "lakes.csv", "in.gpkg"]).succeeds();
    let workspace = Fmw::new().reader("R", "OGCGEOPACKAGE", "in.gpkg", &[("EXPOSE_PRIMARY_KEY_ATTRIBUTE", "YES")]);
    let workspace = workspace.source("all", "R", &[], &[]).set("all", "MERGE_FILTER", "*").writer(
        "W",
        "OGCGEOPACKAGE",
        "out.gpkg",
        &[],
    );
    let workspace =
        dynamic(workspace, "R", &[("note", "text")]).set("any", "DYNAMIC_SCHEMA_ATTRIBUTES_TO_REMOVE", "kind");
    let workspace = workspace.link("all", "any").sink("names", "W", &[("name", "text")], &[]).link("all", "names");
    scratch.run_fmw(&workspace, &[]).succeeds();
    let columns =
        |table| scratch.sqlite("out.gpkg", &format!("SELECT group_concat(name) FROM pragma_table_info('{table}')"));
    assert_eq!(["towns", "lakes", "names"].map(columns), ["fid,name,people,note", "fid,title,depth,note", "fid,name"]);
    assert_eq!(scratch.sqlite("out.gpkg", "SELECT * FROM lakes"), "1|Zugersee|198|");
}

#[test]
fn a_resource_reader_gives_only_its_schema() {
    let scratch = with_towns();
    scratch.write("model/towns.csv", "kind,name\nnever,read\n");
    let workspace = Fmw::new().reader("R", "CSV2", "model/towns.csv", &[]).csv_reader("in", "towns.csv");
    let workspace = dynamic(workspace.writer("W", "CSV2", "out", &[]), "R", &[]).link("in", "any");
    scratch.run_fmw(&workspace, &[]).succeeds();
    assert_eq!(scratch.read("out/towns.csv"), "kind,name\ncity,Bern\ntown,Thun\ntown,Baar\n");
}

#[test]
fn a_table_gives_the_schema() {
    let scratch = with_towns();
    scratch.write("model.csv", "type,column,kind\ntowns,people,fme_int32\n");
    let options = [
        ("READER_PARAMETERS", "METAFILE,CSV2,RUNTIME_MACROS,DELIMITER<comma>auto"),
        ("FEATURE_TYPE_COLUMN", "type"),
        ("ATTRIBUTE_NAME_COLUMN", "column"),
        ("ATTRIBUTE_TYPE_COLUMN", "kind"),
    ];
    let workspace = Fmw::new().reader("R", "SCHEMA_FROM_TABLE", "model.csv", &options).csv_reader("in", "towns.csv");
    scratch.run_fmw(&dynamic(workspace.writer("W", "CSV2", "out", &[]), "R", &[]).link("in", "any"), &[]).succeeds();
    assert_eq!(scratch.read("out/towns.csv"), "people\n134000\n43000\n25000\n");
}

#[test]
fn a_scanner_gives_each_group_its_schema() {
    let scratch = Scratch::new();
    scratch.write("in.csv", "kind,a,b,TMP_c\none,1,,x\ntwo,,2,y\n");
    let parameters = [
        ("GROUP_BY", "kind"),
        ("EMPTY_ATTR_HANDLING", "IGNORE"),
        ("IGNORE_REGEXP", "^tmp_<pipe>^kind"),
        ("SCHEMA_NAME_ATTR", "fme_feature_type_name"),
        ("UNBOUNDED_NUMBERS", "Yes"),
    ];
    let workspace = Fmw::new().csv_reader("in", "in.csv").transformer("scan", "SchemaScanner", 2, &parameters);
    let workspace = dynamic(workspace.writer("W", "CSV2", "out", &[]), "SCHEMA_FROM_FIRST_FEATURE", &[])
        .set("any", "FEATURE_TYPE_NAME", "of_@Value(kind)")
        .set("any", "DYNAMIC_SCHEMA_DEFINITION", "FROM_ATTRIBUTE")
        .set("any", "DYNAMIC_SCHEMA_DEFINITION_NAME", "@Value(fme_feature_type_name)");
    scratch
        .run_fmw(&workspace.link("in", "scan").link("scan.Output", "any").link("scan.<SCHEMA>", "any"), &[])
        .succeeds();
    assert_eq!([scratch.read("out/of_one.csv"), scratch.read("out/of_two.csv")], ["a\n1\n", "b\n2\n"]);
}
