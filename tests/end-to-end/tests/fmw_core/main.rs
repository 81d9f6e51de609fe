//! The front end for FME's workspaces: their files, parameters, links and custom transformers.

mod checking;
mod custom;
mod files;
mod linked;
mod links;
mod parameters;
mod toml;

use geoferry_testkit::{Fmw, Scratch};

const TOWNS: &str = "name,size\nBern,8\nChur,3\nBiel,5\n";

fn with_towns() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("towns.csv", TOWNS);
    scratch
}

/// The reader `towns` and the writer `out`, with no link yet.
fn frame() -> Fmw {
    Fmw::new().csv_reader("towns", "towns.csv").csv_writer("out", "result")
}

trait Nodes: Sized {
    /// An AttributeCreator. The value is as the file has it.
    fn setter(self, name: &str, attribute: &str, value: &str) -> Self;
    /// A Tester of whether `size` is less than the limit.
    fn below(self, name: &str, limit: &str) -> Self;
    fn sorter(self, name: &str) -> Self;
    fn creator(self, name: &str, count: &str, at_end: &str) -> Self;
    /// Links each to the next. A node with named ports is given as `node.OUTPUT`, or as `INPUT>node.OUTPUT`.
    fn chain(self, nodes: &[&str]) -> Self;
}

impl Nodes for Fmw {
    fn setter(self, name: &str, attribute: &str, value: &str) -> Self {
        self.transformer(name, "AttributeCreator", 9, &[("ATTR_TABLE", &format!("\"\" {attribute} SET_TO {value}"))])
    }

    fn below(self, name: &str, limit: &str) -> Self {
        let clause = format!("TEST {} < {limit}", Fmw::encode("@Value(size)"));
        self.transformer(name, "Tester", 2, &[("TEST_CLAUSE", &clause), ("BOOL_OP", "OR"), ("TEST_MODE", "TEST")])
            .ports(name, &["PASSED", "FAILED"])
    }

    fn sorter(self, name: &str) -> Self {
        self.transformer(name, "Sorter", 2, &[("SORT_PARM", "size NUMERIC ASCENDING")])
    }

    fn creator(self, name: &str, count: &str, at_end: &str) -> Self {
        let geometry = Fmw::encode("<geometry dimension=\"2\"><null/></geometry>");
        let parameters = [("NUM", count), ("ATEND", at_end), ("GEOMTYPE", "Geometry Object"), ("GEOM", &geometry)];
        self.transformer(name, "Creator", 6, &parameters)
    }

    fn chain(self, nodes: &[&str]) -> Self {
        nodes.windows(2).fold(self, |workspace, pair| {
            let (input, target) = pair[1].split_once('>').unwrap_or(("", pair[1]));
            let (source, target) = (pair[0].rsplit('>').next().unwrap(), target.split('.').next().unwrap());
            workspace.link(source, &format!("{target}.{input}"))
        })
    }
}

/// The values of one column of what `out` wrote, between spaces.
#[track_caller]
fn column(scratch: &Scratch, name: &str) -> String {
    let text = scratch.read("result/out.csv");
    let mut rows = text.lines().map(|line| Vec::from_iter(line.split(',')));
    let index =
        rows.next().unwrap().iter().position(|own| *own == name).unwrap_or_else(|| panic!("no {name} in {text}"));
    Vec::from_iter(rows.map(|row| row[index])).join(" ")
}

#[track_caller]
fn result_of(workspace: &Fmw, options: &[&str], name: &str) -> String {
    let scratch = with_towns();
    scratch.run_fmw(workspace, options).succeeds();
    column(&scratch, name)
}
