//! Moves tables from readers through steps to writers.
//!
//! One thread reads, the pool runs the steps on several tables at once, and the caller's thread writes them in order.

mod columns;
mod counts;
mod definition;
mod delivery;
mod flow;
mod intake;
mod layers;
mod merging;
mod one_layer;
mod outflow;
mod pushdown;
mod query;
mod reading;
mod regroup;
mod rejects;
mod reprojection;
mod route;
mod sink;
mod sources;
mod steps;
mod stream;
mod supply;
mod survey;
mod translation;

pub use columns::find_column;
pub use counts::Counts;
pub use definition::{Definition, Fit, Geometries, Schema};
pub use intake::Intake;
pub use layers::listed;
pub use merging::Merge;
pub use outflow::{Outflow, Written, fan_out};
pub use query::{Query, RequestedCrs};
pub use rejects::RejectsFile;
pub use reprojection::Reprojection;
pub use route::{Correlation, Operand, Requirement};
pub use sink::Destination;
pub use sources::{Slicing, SourceRequest, Sources, read_text};
pub use stream::LayerStream;
pub use supply::Supply;
pub use survey::{LayerSurvey, survey};
pub use translation::{Conversion, Input, Output, Translation, after_publishing};
