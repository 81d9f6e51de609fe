//! The transformers that sort, join and summarise.

use geoferry_testkit::Trial;

use crate::{READ_TOWNS, TOWNS, column, with_towns, write_csv};

const CANTONS: &str = "code,title\nZG,Zug\nBE,Berne\nUR,Uri\nBE,Bern\n";

#[test]
fn a_sorter_is_stable_and_has_several_orders() {
    for (by, ids) in [
        ("'v'", "e c a f d b"),
        ("{ attribute = 'v', compare = 'text' }", "e a f c d b"),
        ("{ attribute = 'v', compare = 'numbers' }", "b d e c a f"),
        ("{ attribute = 'v', compare = 'natural' }", "e c a f b d"),
        ("[{ attribute = 'v', order = 'descending' }, { attribute = 'id', order = 'descending' }]", "b d f a c e"),
    ] {
        let trial =
            Trial::of("Sorter", &format!("by = {by}")).input("Input", "id,v\na,10\nb,a2\nc,9\nd,a10\ne,\nf,10\n");
        assert_eq!(column(&trial.outputs(["Sorted"])[0], "id"), ids, "{by}");
    }
}

#[test]
fn duplicates_are_parted_from_the_first() {
    let outputs =
        Trial::of("DuplicateFilter", "keys = 'canton'").input("Input", TOWNS).outputs(["Unique", "Duplicate"]);
    assert_eq!(outputs.map(|csv| column(&csv, "name")), ["Bern Zug Chur", "Thun Baar"]);
}

#[test]
fn a_joiner_gives_every_pair() {
    let joiner = |mode: &str| {
        Trial::of("FeatureJoiner", &format!("on = {{ canton = 'code' }}\nmode = '{mode}'"))
            .input("Left", TOWNS)
            .input("Right", CANTONS)
    };
    let [joined, left, right] = joiner("inner").outputs(["Joined", "UnjoinedLeft", "UnjoinedRight"]);
    assert_eq!(
        [column(&joined, "name"), column(&joined, "title")],
        ["Bern Bern Thun Thun Zug Baar", "Berne Bern Berne Bern Zug Zug"]
    );
    assert_eq!([column(&left, "name"), column(&right, "title")], ["Chur", "Uri"]);
    assert_eq!(column(&joiner("full").outputs(["Joined"])[0], "title"), "Berne Bern Berne Bern Zug Zug  Uri");
}

#[test]
fn a_merger_takes_the_first_supplier_and_rejects_the_next() {
    let merger = |more: &str| {
        Trial::of("FeatureMerger", &format!("on = {{ canton = 'code' }}\n{more}"))
            .input("Requestor", TOWNS)
            .input("Supplier", CANTONS)
    };
    let [merged, unmerged, unused, rejected] =
        merger("").outputs(["Merged", "UnmergedRequestor", "UnusedSupplier", "<Rejected>"]);
    assert_eq!(
        [column(&merged, "title"), column(&unmerged, "name"), column(&unused, "title"), column(&rejected, "title")],
        ["Berne Berne Zug Zug", "Chur", "Uri", "Bern"]
    );
    assert_eq!(
        column(&merger("process_duplicates = true\ncount_attribute = 'n'").outputs(["Merged"])[0], "n"),
        "2 2 1 1"
    );
}

#[test]
fn an_aggregator_sums_and_gathers_geometry() {
    let settings = "group_by = 'g'\nsum = 'n'\nconcatenate = 'name'\nseparator = '+'\ncount_attribute = 'count'";
    let trial = Trial::of("Aggregator", settings)
        .input("Input", "g,name,n,WKT\nb,x,1,POINT (1 1)\na,y,2,POINT (2 2)\nb,z,4,POINT (3 3)\n")
        .written_as("gpkg");
    trial.run(&["Aggregate"]).succeeds();
    assert_eq!(trial.scratch.sqlite("Aggregate.gpkg", "SELECT g, name, n, count FROM Aggregate"), "a|y|2|1\nb|x+z|5|2");
    assert_eq!(trial.scratch.gdal_read("Aggregate.gpkg")[0].wkts()[1], "MULTIPOINT ((1 1),(3 3))");
}

#[test]
fn statistics_come_as_a_summary_on_each_feature_and_running() {
    let settings = "attributes = 'n'\nstatistics = ['sum', 'min', 'median', 'stdev']\ngroup_by = 'g'";
    let rows = "g,n\na,1\nb,7\na,5\na,3\n";
    let trial = Trial::of("StatisticsCalculator", settings).input("Input", rows);
    trial.run(&["Cumulative"]).fails().says("cannot give the median");
    let [summary, complete] = trial.outputs(["Summary", "Complete"]);
    let running = Trial::of("StatisticsCalculator", &settings.replace("'median', ", "")).input("Input", rows);
    let [cumulative] = running.outputs(["Cumulative"]);
    assert_eq!(
        ["n.sum", "n.min", "n.median", "n.stdev"].map(|name| column(&summary, name).replace(".0", "")),
        ["9 7", "1 7", "3 7", "2 "]
    );
    assert_eq!([column(&complete, "n.sum"), column(&cumulative, "n.sum")], ["9 7 9 9", "1 7 6 9"]);
}

#[test]
fn a_list_is_built_and_exploded_again() {
    let scratch = with_towns();
    let nodes = "[transformers.b]\ntype = 'ListBuilder'\ninput = 'towns'\ngroup_by = 'canton'\nlist = 'all'\nattributes = 'name'\n\
        [transformers.c]\ntype = 'AttributeCreator'\ninput = 'b'\nattributes = { n = '@NumElements(all{})', second = '@Value(all{1}.name)' }\n\
        [transformers.e]\ntype = 'ListExploder'\ninput = 'c'\nlist = 'all{}'\n";
    scratch.run_workspace(&format!("{READ_TOWNS}{nodes}{}", write_csv("out", "'e'")), &[]).succeeds();
    let columns = ["name", "n", "second", "_element_index"].map(|name| column(&scratch.read("out.csv"), name));
    assert_eq!(columns, ["Bern Thun Chur Zug Baar", "2 2 1 2 2", "Thun Thun  Baar Baar", "0 1 0 0 1"]);
}

#[test]
fn spilling_to_disk_changes_no_result() {
    let rows = |step: usize| {
        String::from_iter((0..60_000).map(move |n| format!("{},{n},{}\n", n * step % 50_021, "x".repeat(n % 90))))
    };
    let (left, right) = (format!("k,n,text\n{}", rows(7919)), format!("k,m,more\n{}", rows(104_729)));
    for (transformer, settings, inputs, outputs) in [
        ("Sorter", "by = ['text', 'k']", &["Input"][..], &["Sorted"][..]),
        ("FeatureJoiner", "on = { k = 'k' }\nmode = 'full'", &["Left", "Right"], &["Joined"]),
        (
            "FeatureMerger",
            "on = { k = 'k' }",
            &["Requestor", "Supplier"],
            &["Merged", "UnmergedRequestor", "UsedSupplier", "<Rejected>"],
        ),
        ("Aggregator", "group_by = 'k'\nsum = 'n'\nconcatenate = 'text'", &["Input"], &["Aggregate"]),
        (
            "StatisticsCalculator",
            "group_by = 'text'\nattributes = 'n'\nstatistics = ['median', 'sum']",
            &["Input"],
            &["Summary", "Complete"],
        ),
    ] {
        let [roomy, tight] = ["1G", "2M"].map(|limit| {
            let trial = Trial::of(transformer, settings).with_options(&["--memory-limit", limit]);
            let trial = inputs.iter().zip([&left, &right]).fold(trial, |trial, (port, csv)| trial.input(port, csv));
            trial.run(outputs).succeeds();
            Vec::from_iter(outputs.iter().map(|port| trial.written(port)))
        });
        assert!(roomy[0].lines().count() > 90 && roomy == tight, "{transformer}");
    }
}

#[test]
fn statistics_are_the_same_whether_tallied_or_sorted_and_whatever_is_read() {
    let scratch = with_towns();
    let rows = String::from_iter((0..90_000).map(|n| format!("{},{},{n},1,2\n", n * 7919 % 30_011, n % 13)));
    scratch.write("many.csv", format!("g,n,other,x,y\n{rows}"));
    scratch.geoferry(&["convert", "many.csv", "many.parquet"]).succeeds();
    let summary = |dataset: &str, limit: &str| {
        let nodes = format!(
            "[readers.r]\ndataset = {dataset}\n[transformers.s]\ntype = 'StatisticsCalculator'\ninput = 'r'\nattributes = 'n'\ngroup_by = 'g'\nstatistics = ['sum', 'max', 'total_count']\n"
        );
        let options = ["--mode", "replace", "--memory-limit", limit];
        scratch.run_workspace(&format!("{nodes}{}", write_csv("out", "'s.Summary'")), &options).succeeds();
        scratch.read("out.csv")
    };
    let sorted = summary("'many.csv'\nmerge = 'all'", "1G");
    assert!(sorted.starts_with("g,n.sum,n.max,n.total_count\n0,8,7,3\n"), "{sorted:.80}");
    assert!(["1G", "16M", "1M"].iter().all(|limit| summary("'many.parquet'", limit) == sorted));
}
