//! The report, as Chromium reads it.

use geoferry_testkit::Run;

use crate::records::reported;

#[test]
fn the_report_has_all_its_parts_and_no_element_from_the_data() {
    let scratch = reported();
    let mut chromium = scratch.command_for("chromium");
    // Its sandbox refuses to start as root, and the page is our own.
    chromium.args(["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--dump-dom"]);
    let page = Run::of(chromium.arg(format!("file://{}", scratch.path("run.html").display()))).succeeds().stdout;
    for part in ["status", "totals", "notices", "graph", "times", "outputs", "rejected", "samples"] {
        assert!(page.contains(&format!("id=\"{part}\"")), "there is no {part}");
    }
    assert!(page.contains("<title>&lt;img") && page.contains("class=\"map\""));
    let without_attributes = String::from_iter(page.split('"').step_by(2));
    assert!(!without_attributes.contains("<img") && !without_attributes.contains("<script"));
}
