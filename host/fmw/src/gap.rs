//! What a workspace uses and geoferry does not reproduce.

use std::fmt::Display;

use geoferry_data::Error;
use geoferry_graph::Place;

const LONGEST_DETAIL: usize = 240;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gap {
    /// The same words wherever it occurs, so that a folder's gaps can be ranked: "Sorter version 9".
    pub piece: String,
    /// What is particular to this occurrence, or empty.
    pub detail: String,
}

impl Gap {
    pub fn new(piece: impl Display) -> Self {
        Self { piece: piece.to_string(), detail: String::new() }
    }

    pub fn with(self, detail: impl Display) -> Self {
        Self { detail: detail.to_string(), ..self }
    }
}

pub type Outcome<T> = Result<T, Gap>;

/// A gap, and the node that has it.
#[derive(Clone, Debug)]
pub struct Finding {
    pub node: String,
    pub place: Place,
    pub gap: Gap,
}

impl Finding {
    pub fn new(node: &str, place: &Place, gap: Gap) -> Self {
        Self { node: node.to_owned(), place: place.clone(), gap }
    }

    pub fn error(&self) -> Error {
        let Gap { piece, detail } = &self.gap;
        let line = detail.lines().next().unwrap_or_default();
        let shown = &line[..line.floor_char_boundary(LONGEST_DETAIL)];
        let rest = if shown.len() < detail.len() { "..." } else { "" };
        let detail = if detail.is_empty() { String::new() } else { format!(" ({shown}{rest})") };
        let error = Error::unsupported(format!("{}: not supported: {piece}{detail}", self.node));
        error.in_file(&self.place.file).at_line(self.place.line)
    }
}
