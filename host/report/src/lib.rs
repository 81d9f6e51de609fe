//! Draws runs and datasets as HTML and SVG.
//!
//! A [`Recorder`] watches a graph run, and then makes a page of that and a [`RunSummary`]. A [`Map`] draws tables. All markup
//! is made by maud, which escapes every text that is put into it.

mod diagram;
mod map;
mod page;
mod recorder;
mod sample;
mod summary;
mod text;

pub use map::Map;
pub use recorder::Recorder;
pub use summary::{RunSummary, stats_json};
