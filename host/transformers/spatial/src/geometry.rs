//! Plane geometry on WKB as it lies in a column.

mod closest;
mod contact;
mod convert;
mod figure;
mod locate;
mod overlay;
mod parts;
mod predicate;
mod sequences;
mod shape;
mod split;
mod tree;
mod usable;

pub(crate) use closest::{Closest, closest, nearest_on};
pub(crate) use contact::{Contact, contact};
pub(crate) use convert::geometry_of;
pub use figure::Figure;
pub(crate) use locate::locate;
pub(crate) use overlay::union;
pub(crate) use parts::Parts;
pub use predicate::Predicate;
pub(crate) use sequences::{Role, Sequence, sequences};
pub(crate) use shape::{Prepared, Shape};
pub(crate) use split::{Split, split};
pub(crate) use tree::{Tree, envelope_of};
pub(crate) use usable::{Flaw, LARGEST_ORDINATE, flaw_of, straightened};
