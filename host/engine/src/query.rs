//! What the user wants of the sources.

use geoferry_crs::Crs;
use geoferry_data::{Error, Result, Search};
use geoferry_expr::Filter;
use geoferry_geometry::Envelope;

use crate::{Fit, Merge};

/// The layers, rows and columns to read, and the CRS to have them in. The default is everything, unchanged.
#[derive(Clone, Default)]
pub struct Query {
    /// Empty for all.
    pub layers: Vec<String>,
    /// A source need not have all of `layers`, or any.
    pub may_lack_layers: bool,
    /// How columns get the types that the reader declares.
    pub fit: Fit,
    pub select: Option<Vec<String>>,
    /// The only columns that will be looked at. Unlike with `select`, a reader may give others, or lack these.
    pub needed: Option<Vec<String>>,
    pub needs_no_geometry: bool,
    pub filter: Option<Filter>,
    /// In the source's CRS.
    pub bbox: Option<Envelope>,
    /// What the user says that CRS is, to be checked.
    pub bbox_crs: Option<RequestedCrs>,
    /// A search that the reader must do, such as running SQL. The rest of the query applies to what it finds.
    pub search: Option<Search>,
    pub merge: Merge,
    /// The name of a column to add, which says what file each row is from.
    pub source_column: Option<String>,
    pub from_crs: Option<RequestedCrs>,
    pub to_crs: Option<RequestedCrs>,
}

impl Query {
    pub(crate) fn names_columns(&self) -> bool {
        self.select.is_some() || self.filter.is_some()
    }
}

/// A coordinate system, with the text by which layers will state it.
#[derive(Clone)]
pub struct RequestedCrs {
    pub(crate) crs: Crs,
    pub(crate) definition: String,
}

impl RequestedCrs {
    pub fn parse(definition: &str) -> Result<Self> {
        Ok(Self { crs: Crs::parse(definition).map_err(Error::usage)?, definition: definition.trim().to_owned() })
    }
}
