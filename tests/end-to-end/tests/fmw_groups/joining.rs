use geoferry_testkit::{Fmw, FmwTrial, Trial};

use crate::column;

const TOWNS: &str = "name,code\nThun,be\nChur,gr\nBaar,zg\n";
const CANTONS: &str = "code,title\nZG,Zug\nBE,Berne\nUR,Uri\nBE,Bern\n";

fn by_code() -> String {
    format!("{} {} AUTO", Fmw::encode("@UpperCase(@Value(code))"), Fmw::encode("@Value(code)"))
}

fn merger(version: u32, parameters: &[(&str, &str)]) -> FmwTrial {
    FmwTrial::of("FeatureMerger", version, parameters).input("REQUESTOR", TOWNS).input("SUPPLIER", CANTONS)
}

#[test]
fn keys_may_be_expressions_and_a_second_supplier_is_rejected() {
    let trial = merger(21, &[("JOIN_KEYS", &by_code()), ("MERGE_TYPE_VAL", "ATTRIBUTES"), ("PROCESS_DUPS", "NO")]);
    let [merged, unmerged, unused, rejected] =
        trial.outputs(["MERGED", "UNMERGED_REQUESTOR", "UNUSED_SUPPLIER", "<REJECTED>"]);
    assert_eq!(merged, "name,code,title\nThun,be,Berne\nBaar,zg,Zug\n");
    assert_eq!(
        [column(&unmerged, "name"), column(&unused, "title"), column(&rejected, "title")],
        ["Chur", "Uri", "Bern"]
    );
    trial.run(&["MERGED"]).fails().says("EXTRA_REFERENCEE_FEATURE");
}

#[test]
fn an_old_merger_has_a_port_for_second_suppliers_that_needs_no_link() {
    let trial = merger(15, &[("JOIN_KEYS", &by_code()), ("ATTR_CONFLICT_RES", "Use Supplier")]);
    assert_eq!(column(&trial.outputs(["MERGED"])[0], "code"), "BE ZG");
    assert_eq!(trial.outputs(["NOT_MERGED", "DUPLICATE_SUPPLIER"]), ["name,code\nChur,gr\n", "code,title\nBE,Bern\n"]);
}

#[test]
fn constant_keys_give_every_requestor_all_suppliers() {
    let parameters = [
        ("JOIN_KEYS", "1 1 AUTO"),
        ("PROCESS_DUPS", "YES"),
        ("GEOM_TYPE", "Build Polygons"),
        ("MERGE_COUNT_ATTR", "n"),
        ("ATTR_ACCUM_MODE", "Prefix Supplier"),
        ("SUPPLIER_PREFIX", "s_"),
    ];
    let [merged] = merger(20, &parameters).outputs(["MERGED"]);
    assert_eq!([column(&merged, "n"), column(&merged, "code")], ["4 4 4", "be gr zg"]);
    assert_eq!(column(&merged, "s_code").split(' ').count(), 3);
}

#[test]
fn requestors_keep_their_order_where_the_ports_rejoin() {
    let trial = merger(21, &[("JOIN_KEYS", &by_code()), ("PROCESS_DUPS", "YES")]).with(|workspace| {
        workspace.csv_writer("all", "out").link("subject.MERGED", "all").link("subject.UNMERGED_REQUESTOR", "all")
    });
    trial.run(&[]).succeeds();
    assert_eq!(column(&trial.written("all"), "name"), "Thun Chur Baar");
}

#[test]
fn what_a_merger_cannot_do_is_refused() {
    let keys = ("JOIN_KEYS", "1 1 AUTO");
    let lines = [keys, ("PROCESS_DUPS", "YES"), ("MERGE_TYPE", "Geometry"), ("GEOM_TYPE", "Build Lines from Points")];
    merger(21, &lines).check().exits(3).says("GEOM_TYPE");
    merger(21, &[keys, ("GROUP_BY", "code"), ("GROUP_BY_MODE", "Yes")]).check().exits(3).says("group changes");
}

#[test]
fn each_pair_of_keys_has_its_own_comparison() {
    let joined = |compare: &str| {
        let settings = format!("on_values = [{{ left = '@Value(a)', right = '00@Value(b)', compare = '{compare}' }}]");
        Trial::of("FeatureJoiner", &settings).input("Left", "a\n7\n").input("Right", "b\n7\n")
    };
    assert_eq!(joined("numbers").outputs(["Joined"]), ["a,b\n7,7\n"]);
    assert_eq!(joined("text").outputs(["UnjoinedLeft"]), ["a\n7\n"]);
    let words = Trial::of("FeatureJoiner", "on = { a = 'a' }\ncompare = 'numbers'");
    words.input("Left", "a\nseven\n").input("Right", "a\n7\n").run(&["Joined"]).fails().says("\"seven\"");
}

#[test]
fn a_joiner_names_attributes_and_gives_every_pair() {
    let parameters =
        [("JOIN_KEYS", "canton<space>code code AUTO"), ("JOIN_MODE", "Left"), ("ATTR_CONFLICT_RES", "USE_LEFT")];
    let trial = FmwTrial::of("FeatureJoiner", 1002, &parameters);
    let [joined] = trial.input("LEFT", "canton code\nBE\nGR\n").input("RIGHT", CANTONS).outputs(["JOINED"]);
    assert_eq!(joined, "canton code,code,title\nBE,BE,Berne\nBE,BE,Bern\nGR,,\n");
}

#[test]
fn a_list_takes_all_suppliers_without_being_told() {
    let list =
        [("JOIN_KEYS", &*by_code()), ("PROCESS_DUPS", "NO"), ("GENERATE_LIST_GROUP", "YES"), ("LIST_NAME", "all")];
    let exploder = [("LIST_ATTR", "all{}"), ("ATTR_CONFLICT_RES", "Use List Attribute Values")];
    let trial = merger(18, &list).with(|workspace| {
        let workspace = workspace.transformer("parts", "ListExploder", 6, &exploder).link("subject.MERGED", "parts");
        workspace.csv_writer("rows", "out").link("parts.ELEMENTS", "rows")
    });
    trial.run(&[]).succeeds();
    assert_eq!(column(&trial.written("rows"), "title"), "Berne Bern Zug");
}
