//! Runs transformers that are linked into a graph.
//!
//! A transformer is the struct of its settings, with [`Stateless`] or [`Stateful`] on it. A front end reads [`Setting`]s,
//! has a [`Spec`] make a [`Plan`] of them, and links the plans into a [`Graph`]. Readers and writers are nodes like any other.

mod context;
mod graph;
mod loops;
mod parts;
mod paths;
mod plan;
mod run;
mod setting;
mod spec;
mod transformer;

pub use context::{Context, Datasets, Environment, JobRunner, Observer, OnRejected, Publication, Totals};
pub use graph::{End, Graph, Link, Node};
pub use loops::{Body, INCOMPLETE};
pub use parts::{Divisible, GraphPart, OnParts};
pub use paths::Paths;
pub use plan::Plan;
pub use run::{Outlet, run};
pub use setting::{Content, Entry, Located, Pairs, Piece, Place, Provenance, Script, Setting, SettingError};
pub use spec::Spec;
pub use transformer::{
    Needs, Pace, REJECTED, REJECTION_CODE, REJECTION_MESSAGE, Regularity, State, Stateful, Stateless, Transformer,
    mistake_in,
};
