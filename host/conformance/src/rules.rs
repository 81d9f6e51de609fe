//! The rules, in the order in which they run.

mod call_order;
mod constraints;
mod damage;
mod declaration;
mod partitions;
mod plain_use;
mod properties;
mod released;
mod rollback;
mod round_trip;
mod schema;

use crate::bench::{Bench, Outcome};

/// A part of the contract.
pub struct Rule {
    pub name: &'static str,
    /// What holds for a plugin that passes.
    pub promise: &'static str,
    /// The advice after a crash, a hang or a call that failed.
    pub(crate) fix: &'static str,
    /// The rules after it would only repeat its failure.
    pub(crate) is_basic: bool,
    pub(crate) run: fn(&Bench) -> Outcome,
}

pub static RULES: [Rule; 17] = [
    Rule {
        name: "declaration",
        promise: "the .db, the .fmf and the library's entry points agree",
        fix: "Export geoferry_abi_version, and a create function for each direction in the .db, which fills in its methods.",
        is_basic: true,
        run: declaration::entry_points,
    },
    Rule {
        name: "unopened",
        promise: "an object answers questions and can be destroyed without being opened",
        fix: "Zero the state in the create function, and let no question, nor destroy, use what only open sets up.",
        is_basic: true,
        run: call_order::unopened,
    },
    Rule {
        name: "write",
        promise: "the writer makes a dataset of plain rows",
        fix: "Take a text and an integer column, with nulls, or report what is lost. Give settings that it needs with -w.",
        is_basic: true,
        run: plain_use::write,
    },
    Rule {
        name: "valid-data",
        promise: "the reader gives valid Arrow or features, then GF_END, and its tables outlive it",
        fix: "Fill in each feature or table as the header describes, and let each table own its buffers until it is released.",
        is_basic: true,
        run: plain_use::read,
    },
    Rule {
        name: "failed-open",
        promise: "an open that fails says why, and abort and close may follow it",
        fix: "Fail with `return host->fail(...)`. abort and close come after a failed open too, so they must skip what is not open.",
        is_basic: false,
        run: call_order::failed_open,
    },
    Rule {
        name: "repeated-close",
        promise: "a second close does nothing",
        fix: "In close, set each handle to NULL once it is closed, and return GF_OK if none is left.",
        is_basic: false,
        run: call_order::repeated_close,
    },
    Rule {
        name: "abort",
        promise: "reading and writing can stop midway",
        fix: "close, and rollback_transaction, come after abort: free each thing in only one of them, and return GF_OK from all.",
        is_basic: false,
        run: call_order::abort,
    },
    Rule {
        name: "independence",
        promise: "objects that are open together do not disturb each other",
        fix: "Keep all state in the object that the create function makes, and none in globals or statics.",
        is_basic: false,
        run: plain_use::independence,
    },
    Rule {
        name: "damaged-input",
        promise: "a dataset that is cut short gives rows or an error with a reason",
        fix: "Check each length and each read before using it, and `return host->fail(host, GF_ERROR_DATA, ...)`.",
        is_basic: false,
        run: damage::cut_short,
    },
    Rule {
        name: "schema",
        promise: "the schema describes the data",
        fix: "Give each feature type once, with types from the ATTR_TYPE_MAP or FME's own, and then GF_END.",
        is_basic: false,
        run: schema::against_data,
    },
    Rule {
        name: "properties",
        promise: "get_properties gives well-formed pairs that the reader lives up to",
        fix: "Return a list that lasts until the next call, or NULL items for a category that is unknown.",
        is_basic: false,
        run: properties::well_formed,
    },
    Rule {
        name: "constraints",
        promise: "each search on offer finds the rows that the host's own filters keep, whenever it is set",
        fix: "Serve every search that get_properties offers, before open, midway and after GF_END, or stop offering it.",
        is_basic: false,
        run: constraints::against_host,
    },
    Rule {
        name: "partitions",
        promise: "one after another, the partitions of a layer give its plain read",
        fix: "set_partition comes before open, on another reader than the one that divided: keep a copy of the bytes for open.",
        is_basic: false,
        run: partitions::add_up,
    },
    Rule {
        name: "rollback",
        promise: "an existing dataset changes only when the job is published",
        fix: "When staging, only read target->path. In place, keep the last transaction open until publish or discard.",
        is_basic: false,
        run: rollback::existing_dataset,
    },
    Rule {
        name: "values",
        promise: "values of every declared type come back unchanged, or the writer says otherwise",
        fix: "Handle null, empty and extreme values of each type, or call report_loss for them.",
        is_basic: false,
        run: round_trip::values,
    },
    Rule {
        name: "geometry",
        promise: "geometries and their CRS come back unchanged, or the writer says otherwise",
        fix: "get_wkb and get_shape may be NULL, and a shape may be empty. Call report_loss for what the format cannot hold.",
        is_basic: false,
        run: round_trip::geometry,
    },
    Rule {
        name: "released",
        promise: "whatever was retained, moved out or opened is given back",
        fix: "Match each retain with one release, and release each table that was moved out, by the end of destroy.",
        is_basic: false,
        run: released::everything,
    },
];
