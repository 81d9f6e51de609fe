//! Schema features, and the transformers that make and map them.

use geoferry_testkit::{Scratch, Trial};

use crate::{READ_TOWNS, TOWNS, column, declared, with_towns};

const WRITER: &str = "[writers.w]\ndataset = 'out.gpkg'\nmode = 'replace'\n";

/// A node `c` that gives each feature of `input` these attributes, after a schema of one column.
fn describing(input: &str, more: &str) -> String {
    let list = "'attribute{0}.name' = 'people'\n'attribute{0}.fme_data_type' = 'fme_int32'\n";
    format!(
        "[transformers.c]\ntype = 'AttributeCreator'\ninput = '{input}'\n[transformers.c.attributes]\n{list}{more}\n"
    )
}

#[test]
fn the_first_feature_describes_its_layer_and_is_a_record_unless_it_says_otherwise() {
    let scratch = with_towns();
    let only_first = "fme_schema_handling = { cases = [{ when = \"name = 'Bern'\", then = 'schema_only' }] }";
    for (more, rows) in [("", "5"), (only_first, "4")] {
        scratch
            .run_workspace(
                &format!("{READ_TOWNS}{}{WRITER}dynamic = true\ninput = 'c'", describing("towns", more)),
                &[],
            )
            .succeeds();
        assert_eq!(declared(&scratch, "out.gpkg", "towns"), "fid INTEGER, people MEDIUMINT");
        assert_eq!(scratch.sqlite("out.gpkg", "SELECT count(people) FROM towns"), rows);
    }
}

#[test]
fn a_native_type_counts_only_in_its_own_format() {
    let scratch = with_towns();
    for (format, expected) in [("OGCGEOPACKAGE", "people TEXT(9)"), ("SHAPEFILE", "people MEDIUMINT")] {
        let native = format!("'attribute{{0}}.native_data_type' = 'text(9)'\nfme_format_short_name = '{format}'");
        scratch
            .run_workspace(
                &format!("{READ_TOWNS}{}{WRITER}dynamic = true\ninput = 'c'", describing("towns", &native)),
                &[],
            )
            .succeeds();
        assert_eq!(declared(&scratch, "out.gpkg", "towns"), format!("fid INTEGER, {expected}"));
    }
}

#[test]
fn a_resource_reader_and_the_schema_reader_lend_a_datasets_columns() {
    let scratch = with_towns();
    scratch.write("model.csv", "people,founded,name\n1.5,1191-01-01,x\n");
    for format in ["", "format = 'SCHEMA'"] {
        let model = format!("[readers.model]\ndataset = 'model.csv'\n{format}\n");
        scratch
            .run_workspace(&format!("{READ_TOWNS}{model}{WRITER}input = 'towns'\nschema = 'model'"), &[])
            .succeeds()
            .says("5 written");
        assert_eq!(declared(&scratch, "out.gpkg", "towns"), "fid INTEGER, people REAL, founded DATE, name TEXT");
    }
}

fn from_table(scratch: &Scratch, table: &str) -> geoferry_testkit::Run {
    scratch.write("schema.csv", table);
    let reader = "[readers.s]\nformat = 'SCHEMA_FROM_TABLE'\ndataset = 'schema.csv'\nfeature_type_column = 'type'\nname_column = 'name'\ntype_column = 'kind'\n";
    scratch.run_workspace(&format!("{READ_TOWNS}{reader}{WRITER}input = 'towns'\nschema = 's'"), &[])
}

#[test]
fn a_schema_table_may_be_untidy_but_not_wrong() {
    let scratch = with_towns();
    from_table(&scratch, "Type;NAME;Kind\n\nTowns; name ;FME_VARCHAR(9)\n;;\nother;x;int32\n").succeeds();
    assert_eq!(declared(&scratch, "out.gpkg", "towns"), "fid INTEGER, name TEXT(9)");
    from_table(&scratch, "type,name,kind\ntowns,name,fme_varchr(9)\n")
        .fails()
        .says("schema.csv")
        .says("row 1")
        .says("fme_varchr");
    from_table(&scratch, "type,name,kind\ntown,a,int32\nroads,a,int32\n")
        .fails()
        .says("no schema feature describes \"towns\" (did you mean town?)");
    from_table(&scratch, "type,nme,kind\ntowns,name,int32\n").fails().says("\"name\"");
}

#[test]
fn a_schema_mapper_filters_renames_and_sets() {
    let settings = "table = 'map.csv'\nfilters = { name = 'if', value = 'is' }\nattributes = { from = 'old', to = 'new' }\n\
        new_attributes = { name = 'set', value = 'to' }\nrow_ids_attribute = 'rows'";
    let trial = Trial::of("SchemaMapper", settings).input("Input", TOWNS);
    trial.scratch.write("map.csv", "if,is,old,new,set,to\npeople,31000,name,town,,\ncanton,ZG,,,code,007\n");
    let [mapped, unmapped] = trial.outputs(["Mapped", "Unmapped"]);
    assert_eq!([column(&mapped, "town"), column(&unmapped, "name")], ["Zug ", "Bern Thun Chur"]);
    assert!(mapped.contains("007") && mapped.contains("\"1,2\""), "{mapped}");
}

#[test]
fn a_schema_scanner_has_a_schema_for_each_group() {
    let scratch = with_towns();
    let scanner = "[transformers.s]\ntype = 'SchemaScanner'\ninput = 'towns'\ngroup_by = 'canton'\nignore = '^c'\n";
    scratch
        .run_workspace(
            &format!("{READ_TOWNS}{scanner}{WRITER}input = 's'\nschema = 's'\nlayer = '@Value(canton)'"),
            &[],
        )
        .succeeds();
    assert_eq!(declared(&scratch, "out.gpkg", "BE"), "fid INTEGER, name TEXT, people MEDIUMINT");
    assert_eq!(declared(&scratch, "out.gpkg", "ZG"), "fid INTEGER, name TEXT, people SMALLINT");
}

#[test]
fn a_pivot_has_a_column_for_each_value_and_statistic() {
    let trial = Trial::of("AttributePivoter", "rows = 'g'\ncolumn = 'y'\nattribute = 'n'\nstatistics = ['sum', 'max']");
    let [data] = trial.input("Input", "g,y,n\na,2,1\na,10,5\na,2,3\n").outputs(["Data"]);
    assert_eq!(data, "g,2.sum,2.max,10.sum,10.max,Total.sum,Total.max\na,4,3,5,5,9,5\n");
}

#[test]
fn a_writer_that_is_not_dynamic_takes_the_attributes_that_come() {
    let scratch = with_towns();
    scratch
        .run_workspace(&format!("{READ_TOWNS}{}{WRITER}input = 'c'", describing("towns", "")), &[])
        .succeeds()
        .says("dynamic = true");
    assert!(declared(&scratch, "out.gpkg", "towns").starts_with("fid INTEGER, name TEXT, canton TEXT, people "));
}
