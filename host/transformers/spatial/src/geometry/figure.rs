//! A geometry that owns its bytes, for tests from outside this crate.

use geoferry_data::{Error, Result};
use geoferry_geometry::{Envelope, envelope};

use super::{Prepared, Shape, flaw_of, straightened};

/// A geometry to give to a [`Predicate`](crate::Predicate). Keep one that is tested often, as it indexes itself.
pub struct Figure {
    wkb: Vec<u8>,
    envelope: Envelope,
    prepared: Prepared,
}

impl Figure {
    /// Takes canonical WKB, and gives `None` if it is empty. Arcs become short lines.
    ///
    /// It fails for a ring that is not closed, and for a coordinate that is not a number.
    pub fn new(wkb: &[u8]) -> Result<Option<Self>> {
        if envelope(wkb)?.is_none() {
            return Ok(None);
        }
        let wkb = straightened(wkb)?.into_owned();
        match flaw_of(&wkb) {
            Some(flaw) => Err(Error::data(format!("a geometry cannot be compared: {}", flaw.message))),
            None => Ok(Some(Self { envelope: Shape::envelope_of(&wkb), wkb, prepared: Prepared::default() })),
        }
    }

    pub fn envelope(&self) -> Envelope {
        self.envelope
    }

    pub(crate) fn shape(&self) -> Shape<'_> {
        Shape::with_envelope(&self.wkb, self.envelope, Some(&self.prepared))
    }
}
