//! What formats share to pack a spatial index in bounded memory: a scratch file, a sort that uses it, and Hilbert order.

#![forbid(unsafe_code)]

mod hilbert;
mod radix;
mod sort;
mod spill;

pub use hilbert::{Grid, fixed_place};
pub use radix::{Item, sort};
pub use sort::Sorter;
pub use spill::{Block, Spill};
