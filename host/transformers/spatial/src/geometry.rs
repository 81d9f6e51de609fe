//! Plane geometry on WKB as it lies in a column.

mod closest;
mod contact;
mod convert;
mod figure;
mod locate;
mod predicate;
mod sequences;
mod shape;
mod tree;
mod usable;

pub(crate) use closest::{Closest, closest, nearest_on};
pub(crate) use contact::{Contact, contact};
pub use convert::to_geo;
pub(crate) use convert::{geometry_of, line_string};
pub use figure::Figure;
pub(crate) use locate::locate;
pub use predicate::Predicate;
pub(crate) use sequences::{Role, Sequence, sequences};
pub(crate) use shape::{Prepared, Shape};
pub(crate) use tree::{Tree, envelope_of, widened};
pub(crate) use usable::{Flaw, LARGEST_ORDINATE, flaw_of, straightened};
