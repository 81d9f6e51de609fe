//! The spatial relations of OGC's Simple Features.

use geo::Relate;
use geoferry_geometry::Envelope;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Contact, Figure, Shape, contact};

/// A relation of one geometry to another, in the plane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Predicate {
    Intersects,
    Equals,
    Disjoint,
    Touches,
    Crosses,
    Within,
    Overlaps,
    Contains,
    Covers,
    CoveredBy,
}

impl Predicate {
    /// As FME spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Intersects => "INTERSECTS",
            Self::Equals => "EQUALS",
            Self::Disjoint => "DISJOINT",
            Self::Touches => "TOUCHES",
            Self::Crosses => "CROSSES",
            Self::Within => "WITHIN",
            Self::Overlaps => "OVERLAPS",
            Self::Contains => "CONTAINS",
            Self::Covers => "COVERS",
            Self::CoveredBy => "COVERED_BY",
        }
    }

    /// Whether `a` has this relation to `b`: `Contains.holds(country, city)`.
    pub fn holds(self, a: &Figure, b: &Figure) -> bool {
        self.holds_for(&a.shape(), &b.shape())
    }

    #[inline]
    pub(crate) fn holds_for(self, a: &Shape<'_>, b: &Shape<'_>) -> bool {
        if !self.is_possible(&a.envelope, &b.envelope) {
            return false;
        }
        match (contact(a, b), self) {
            (Contact::Apart, _) => self == Self::Disjoint,
            (_, Self::Intersects | Self::Disjoint) => self == Self::Intersects,
            (Contact::Surrounds, _) => matches!(self, Self::Contains | Self::Covers),
            (Contact::IsSurrounded, _) => matches!(self, Self::Within | Self::CoveredBy),
            (Contact::Meets, _) => self.holds_by_topology(a, b),
        }
    }

    #[inline]
    fn is_possible(self, a: &Envelope, b: &Envelope) -> bool {
        match self {
            Self::Equals => a == b,
            Self::Contains | Self::Covers => a.union(b) == *a,
            Self::Within | Self::CoveredBy => a.union(b) == *b,
            _ => true,
        }
    }

    fn holds_by_topology(self, a: &Shape<'_>, b: &Shape<'_>) -> bool {
        let matrix = a.graph().relate(&b.graph());
        match self {
            Self::Intersects => matrix.is_intersects(),
            Self::Equals => matrix.is_equal_topo(),
            Self::Disjoint => matrix.is_disjoint(),
            Self::Touches => matrix.is_touches(),
            Self::Crosses => matrix.is_crosses(),
            Self::Within => matrix.is_within(),
            Self::Overlaps => matrix.is_overlaps(),
            Self::Contains => matrix.is_contains(),
            Self::Covers => matrix.is_covers(),
            Self::CoveredBy => matrix.is_coveredby(),
        }
    }
}
