//! How one of FME's transformers becomes one of ours.

use std::ops::RangeInclusive;

use serde_json::Value;

use crate::gap::Outcome;
use crate::node::Node;

pub struct Translator {
    pub fme_type: &'static str,
    /// Those whose layout is known. A type may have several translators.
    pub versions: RangeInclusive<u32>,
    /// Its parameters that cannot change a result.
    pub editor_only: &'static [&'static str],
    pub translate: fn(&Node<'_>) -> Outcome<Translation>,
}

pub struct Translation {
    /// Our type.
    pub kind: &'static str,
    /// As in a TOML workspace, without `type` and links. A null at any depth is left out.
    pub settings: Value,
    /// FME's name and ours, for ports whose names differ by more than letter case, spaces, underscores and angle brackets.
    pub inputs: Vec<(String, String)>,
    /// As `inputs`. One of FME's may stand for several of ours.
    pub outputs: Vec<(String, String)>,
    pub after: Vec<Step>,
    /// It is a source that starts after the readers, and not before them.
    pub is_at_end: bool,
}

/// A further transformer behind one of our outputs. Features pass its first input and its usual output.
pub struct Step {
    pub port: String,
    pub kind: &'static str,
    pub settings: Value,
}

impl Translation {
    pub fn new(kind: &'static str, settings: Value) -> Self {
        let (inputs, outputs, after) = Default::default();
        Self { kind, settings, inputs, outputs, after, is_at_end: false }
    }

    pub fn input(mut self, fme: &str, ours: &str) -> Self {
        self.inputs.push((fme.to_owned(), ours.to_owned()));
        self
    }

    pub fn output(mut self, fme: &str, ours: &str) -> Self {
        self.outputs.push((fme.to_owned(), ours.to_owned()));
        self
    }

    /// For one of FME's outputs that never gives a feature. Its links are left out.
    pub fn never(self, fme: &str) -> Self {
        self.output(fme, "")
    }

    /// Features pass a further transformer when they have left our output.
    pub fn after(mut self, output: &str, kind: &'static str, settings: Value) -> Self {
        self.after.push(Step { port: output.to_owned(), kind, settings });
        self
    }

    pub fn at_end(self) -> Self {
        Self { is_at_end: true, ..self }
    }
}
