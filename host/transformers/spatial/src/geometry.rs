//! Plane geometry on WKB as it lies in a column.

mod center;
mod closest;
mod contact;
mod convert;
mod editing;
mod figure;
pub(crate) mod geojson;
mod locate;
mod overlay;
mod parts;
mod planar;
mod predicate;
mod sequences;
mod shape;
mod snapping;
mod split;
mod tree;
mod usable;
mod validity;

pub(crate) use center::{Center, height_range};
pub(crate) use closest::{Closest, closest, nearest_on};
pub(crate) use contact::{Contact, contact};
pub(crate) use convert::geometry_of;
pub(crate) use editing::{
    is_aggregate, is_ring, leaves_of, members_of, moved, rounded, same_place, same_position, thinned, vertices_of,
    with_zeros,
};
pub use figure::Figure;
pub(crate) use locate::locate;
pub(crate) use overlay::union;
pub(crate) use parts::{Parts, Path};
pub(crate) use planar::in_planes_of;
pub use predicate::Predicate;
pub(crate) use sequences::{Role, Sequence, sequences};
pub(crate) use shape::{Prepared, Shape};
pub(crate) use snapping::Anchors;
pub(crate) use split::{Split, split};
pub(crate) use tree::{Tree, envelope_of};
pub(crate) use usable::{Flaw, LARGEST_ORDINATE, flaw_of, straightened};
pub(crate) use validity::{invalidity, is_simple};
