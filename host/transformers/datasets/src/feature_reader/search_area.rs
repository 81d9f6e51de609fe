//! The initiator's geometry as a constraint on what is read.

use arrow_buffer::BooleanBuffer;
use geoferry_data::{Error, Result, Table};
use geoferry_formats::RowOrigin;
use geoferry_geometry::{Envelope, envelope};
use geoferry_spatial_transformers::{Figure, Predicate};
use geoferry_tables::keep_rows;
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum SpatialFilter {
    EnvelopeIntersects,
    Intersects,
    Equals,
    Disjoint,
    Touches,
    Crosses,
    Within,
    Overlaps,
    Contains,
}

pub(super) struct SearchArea {
    figure: Figure,
    predicate: Option<Predicate>,
}

impl SearchArea {
    /// `initiator` has one row, in the dataset's CRS.
    pub fn new(filter: SpatialFilter, initiator: &Table) -> Result<Self> {
        let figure = initiator.geometry().and((initiator.rows() > 0).then(|| initiator.wkb(0)).flatten());
        let figure = figure.map(Figure::new).transpose()?.flatten();
        let figure = figure.ok_or_else(|| Error::data("the initiator has no geometry for the spatial filter"))?;
        let predicate = match filter {
            SpatialFilter::EnvelopeIntersects => None,
            SpatialFilter::Intersects => Some(Predicate::Intersects),
            SpatialFilter::Equals => Some(Predicate::Equals),
            SpatialFilter::Disjoint => Some(Predicate::Disjoint),
            SpatialFilter::Touches => Some(Predicate::Touches),
            SpatialFilter::Crosses => Some(Predicate::Crosses),
            SpatialFilter::Within => Some(Predicate::Within),
            SpatialFilter::Overlaps => Some(Predicate::Overlaps),
            SpatialFilter::Contains => Some(Predicate::Contains),
        };
        Ok(Self { figure, predicate })
    }

    /// What the reader may keep to.
    pub fn envelope(&self) -> Option<Envelope> {
        (self.predicate != Some(Predicate::Disjoint)).then(|| self.figure.envelope())
    }

    pub fn matching(&self, table: Table) -> Result<Table> {
        let matches = |wkb: &[u8]| -> Result<bool> {
            Ok(match self.predicate {
                None => envelope(wkb)?.is_some_and(|own| own.intersects(&self.figure.envelope())),
                Some(predicate) => Figure::new(wkb)?.is_some_and(|own| predicate.holds(&self.figure, &own)),
            })
        };
        let row = |row| {
            table.wkb(row).map_or(Ok(false), matches).map_err(|error| RowOrigin::place_in(&table, error, Some(row)))
        };
        let keep = (0..table.rows()).map(row).collect::<Result<BooleanBuffer>>()?;
        keep_rows(table, keep)
    }
}
