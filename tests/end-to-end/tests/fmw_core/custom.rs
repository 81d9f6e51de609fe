//! Embedded custom transformers.

use geoferry_testkit::Fmw;

use crate::{Nodes, column, frame, result_of, with_towns};

pub fn inside() -> Fmw {
    Fmw::new().input_port("In").output_port("Out")
}

/// Doubles `size` until it is not below `LIMIT`.
pub fn doubler() -> Fmw {
    let nodes = inside().parameter("LIMIT", "20").loop_port("back", "In").below("small", "$(LIMIT)");
    let nodes = nodes.setter("double", "size", &Fmw::encode("@Evaluate(@Value(size)*2)"));
    nodes.chain(&["In", "double.OUTPUT", "small.PASSED", "back"]).link("small.FAILED", "Out")
}

fn tagger() -> Fmw {
    let nodes = inside().gui_parameter("GUI TEXT_OR_ATTR TAG Tag:", "usual");
    nodes.setter("set", "tags", &format!("{}$(TAG)", Fmw::encode("@Value(tags)"))).chain(&["In", "set.OUTPUT", "Out"])
}

fn using(definition: &Fmw, parameters: &[(&str, &str)]) -> Fmw {
    frame().subdocument("Own", definition).instance("it", "Own", parameters).chain(&["towns", "In>it.Out", "out"])
}

#[test]
fn each_instance_has_its_own_values_which_may_be_expressions() {
    let workspace = frame().parameter("TAG", "outer").subdocument("Own", &tagger()).instance("a", "Own", &[]);
    let workspace =
        workspace.instance("b", "Own", &[("TAG", "-$(TAG) ")]).instance("c", "Own", &[("TAG", "@Value(size)")]);
    let workspace = workspace.chain(&["towns", "In>a.Out", "In>b.Out", "In>c.Out", "out"]);
    assert_eq!(result_of(&workspace, &["--TAG", "@x()"], "tags"), "usual-@x() 8 usual-@x() 3 usual-@x() 5");
}

#[test]
fn instances_may_differ_in_how_their_inside_is_translated() {
    let sorter =
        inside().parameter("WAY", "").transformer("sort", "Sorter", 2, &[("SORT_PARM", "size NUMERIC $(WAY)")]);
    let workspace = frame().subdocument("Sorter", &sorter.chain(&["In", "sort.SORTED", "Out"]));
    let workspace = workspace.instance("up", "Sorter", &[("WAY", "ASCENDING")]).chain(&["towns", "In>up.Out", "out"]);
    let workspace =
        workspace.instance("down", "Sorter", &[("WAY", "DESCENDING")]).chain(&["towns", "In>down.Out", "out"]);
    assert_eq!(result_of(&workspace, &[], "size"), "3 5 8 8 5 3");
}

#[test]
fn they_may_be_nested_but_not_in_themselves() {
    let outer = |kind| {
        inside().parameter("X", "").instance("inner", kind, &[("TAG", "[$(X)]")]).chain(&["In", "In>inner.Out", "Out"])
    };
    let workspace = using(&outer("Tagger"), &[("X", "x")]).subdocument("Tagger", &tagger());
    assert_eq!(result_of(&workspace, &[], "tags"), "[x] [x] [x]");
    with_towns().check_fmw(&using(&outer("Own"), &[])).exits(3).says("Own/inner").says("uses itself");
}

#[test]
fn a_loop_sends_features_back_to_an_input() {
    assert_eq!(result_of(&using(&doubler(), &[]), &[], "size"), "32 24 20");
    assert_eq!(result_of(&using(&doubler(), &[("LIMIT", "7")]), &[], "size"), "16 12 10");
}

#[test]
fn a_loop_may_lead_to_an_input_that_others_cannot_see() {
    let nodes = inside().input_port("Again").set("Again", "PUBLISHED", "false").loop_port("back", "Again");
    let nodes = nodes.setter("start", "size", "1").setter("add", "size", &Fmw::encode("@Evaluate(@Value(size)+2)"));
    let nodes = nodes.below("small", "6").chain(&["In", "start.OUTPUT", "add.OUTPUT", "small.PASSED", "back"]);
    assert_eq!(result_of(&using(&nodes.link("Again", "add").link("small.FAILED", "Out"), &[]), &[], "size"), "7 7 7");
}

/// Replaces the XML of one of the ports.
fn with_port(workspace: &Fmw, name: &str, attributes: &str, children: &str) -> String {
    let text = workspace.text();
    let start = text.rfind("<SUBDOCUMENT_IOS").unwrap();
    let start = start + text[start..].find(&format!("NAME=\"{name}\"")).unwrap();
    let end = start + text[start..].find("/>").unwrap();
    format!("{} {attributes}>{children}</SUBDOCUMENT_IO>{}", &text[..end], &text[end + 2..])
}

#[test]
fn an_input_sets_the_attributes_that_the_inside_reads() {
    let nodes = inside().gui_parameter("GUI TEXT_EDIT_OR_ATTR SIZE FME_SYNTAX%FME size:", &Fmw::encode("@Value(size)"));
    let workspace = using(&nodes.link("In", "Out"), &[("SIZE", &Fmw::encode("@Value(name)"))]);
    let scratch = with_towns();
    scratch.write("job.fmw", with_port(&workspace, "In", "", r#"<XFORM_ATTR ATTR_NAME="size" ATTR_VALUE="$(SIZE)"/>"#));
    scratch.geoferry(&["job.fmw"]).succeeds();
    assert_eq!(column(&scratch, "size"), "Bern Chur Biel");
}

#[test]
fn an_output_may_keep_attributes_in() {
    let (workspace, scratch) = (using(&tagger(), &[]), with_towns());
    scratch.write("job.fmw", with_port(&workspace, "Out", "ATTR_MODE=\"1\"", ""));
    scratch.geoferry(&["check", "job.fmw"]).exits(3).says("Own/Out: not supported");
    let line = "FACTORY_DEF * TeeFactory FACTORY_NAME \"$(Own_WORKSPACE_NAME)_Out1700000000 Output Collector\" \
                OUTPUT FEATURE_TYPE x @RemoveAttributes(tags,size)";
    scratch.write("job.fmw", with_port(&workspace.body(line), "Out", "ATTR_MODE=\"1\"", ""));
    scratch.geoferry(&["job.fmw"]).succeeds();
    assert_eq!(Vec::from_iter(scratch.read("result/out.csv").lines()), ["name", "Bern", "Chur", "Biel"]);
}

#[test]
fn gaps_inside_count_only_if_features_reach_an_instance() {
    let odd = inside().transformer("odd", "Teleporter", 1, &[]).chain(&["In", "odd.OUTPUT", "Out"]);
    with_towns().check_fmw(&using(&odd, &[])).exits(3).says("Own/odd: not supported: the transformer Teleporter");
    let idle = frame().subdocument("Own", &odd).instance("it", "Own", &[]).link("towns", "out");
    with_towns().check_fmw(&idle).succeeds();
}

#[test]
fn a_creator_inside_runs_though_the_instance_has_no_link_to_it() {
    let maker = inside().creator("make", "2", "no").setter("tag", "name", "made");
    let maker = maker.chain(&["make.CREATED", "tag.OUTPUT", "Out"]);
    let workspace = frame().subdocument("Own", &maker).instance("it", "Own", &[]).link("it.Out", "out");
    assert_eq!(result_of(&workspace.link("towns", "out"), &[], "name"), "made made Bern Chur Biel");
}
