//! Taking coordinate systems apart and putting them together.

use std::ffi::c_int;
use std::ptr::{null, null_mut};

use proj_sys::*;

use super::{Kind, Object, c_string, owned};

/// One axis of a coordinate system.
#[derive(PartialEq)]
pub struct Axis {
    pub name: String,
    pub direction: String,
    /// Metres or radians in one unit.
    pub unit: f64,
}

impl Object<'_> {
    /// The system inside a bound one.
    pub fn base(&self) -> Option<Self> {
        (self.kind() == Kind::Bound).then(|| self.derive(proj_get_source_crs))?
    }

    /// The parts of a compound system, horizontal first; none for any other.
    pub fn components(&self) -> Vec<Self> {
        if self.kind() != Kind::Compound {
            return Vec::new();
        }
        // SAFETY: the handles are live, PROJ checks the index, and the new object is ours.
        let component =
            |index| unsafe { self.context.adopt(proj_crs_get_sub_crs(self.context.raw(), self.raw(), index)) };
        (0..).map_while(component).collect()
    }

    /// The system that x and y are in, without vertical part or datum shift.
    pub fn horizontal(&self) -> Option<Self> {
        match self.base().or_else(|| self.components().into_iter().next()) {
            Some(inner) => inner.horizontal(),
            None => self.derive(proj_clone),
        }
    }

    /// The geographic or geocentric system underneath.
    pub fn geodetic(&self) -> Option<Self> {
        self.derive(proj_crs_get_geodetic_crs)
    }

    /// The datum of a system that is neither compound nor bound.
    pub fn datum(&self) -> Option<Self> {
        self.derive(proj_crs_get_datum_forced)
    }

    /// The equatorial radius in metres, and the flattening.
    pub fn ellipsoid(&self) -> Option<(f64, f64)> {
        let (ellipsoid, mut major, mut minor) = (self.derive(proj_get_ellipsoid)?, 0.0, 0.0);
        let (context, skip) = (self.context.raw(), null_mut());
        // SAFETY: the handles are live, and outputs may be null.
        let found = unsafe {
            proj_ellipsoid_get_parameters(context, ellipsoid.raw(), &mut major, &mut minor, null_mut(), skip)
        };
        (found != 0).then(|| (major, (major - minor) / major))
    }

    /// The projection of a projected system, or the datum shift of a bound one.
    pub fn defining_operation(&self) -> Option<Self> {
        self.derive(proj_crs_get_coordoperation)
    }

    /// The same system or operation with x (east) first.
    pub fn with_x_first(&self) -> Option<Self> {
        self.derive(proj_normalize_for_visualization)
    }

    /// The same system without ellipsoidal height.
    pub fn without_height(&self) -> Option<Self> {
        // SAFETY: the handles are live, the name may be null, and the new object is ours.
        unsafe { self.context.adopt(proj_crs_demote_to_2D(self.context.raw(), null(), self.raw())) }
    }

    /// The axes of a system that is neither compound nor bound.
    pub fn axes(&self) -> Vec<Axis> {
        let Some(system) = self.derive(proj_crs_get_coordinate_system) else { return Vec::new() };
        let context = self.context.raw();
        let axis = |index: c_int| {
            let (mut name, mut direction, mut unit, skip) = (null(), null(), 0.0, null_mut());
            // SAFETY: the handles are live, outputs may be null, and `system` owns the strings.
            unsafe {
                proj_cs_get_axis_info(
                    context,
                    system.raw(),
                    index,
                    &mut name,
                    skip,
                    &mut direction,
                    &mut unit,
                    skip,
                    skip,
                    skip,
                );
                Some(Axis { name: owned(name)?, direction: owned(direction)?, unit })
            }
        };
        // SAFETY: the handles are live.
        (0..unsafe { proj_cs_get_axis_count(context, system.raw()) }).filter_map(axis).collect()
    }

    /// The database's entries that resemble this system, near misses included, PROJ's favourite first.
    pub fn similar_entries(&self) -> Vec<Self> {
        // SAFETY: the handles are live, authority, options and confidences may be null, and the new list is ours.
        unsafe { self.context.adopt_list(proj_identify(self.context.raw(), self.raw(), null(), null(), null_mut())) }
    }

    /// A compound of this horizontal system and a vertical one.
    pub fn compound_with(&self, vertical: &Self, name: &str) -> Option<Self> {
        let name = c_string(name).ok()?;
        // SAFETY: the handles are live, and the new object is ours.
        unsafe {
            self.context.adopt(proj_create_compound_crs(self.context.raw(), name.as_ptr(), self.raw(), vertical.raw()))
        }
    }

    /// This geographic or projected system without name or id, and with its axes in the order asked for.
    pub fn anonymous(&self, north_first: bool) -> Option<Self> {
        let (context, name, axes) = (self.context.raw(), c"unknown".as_ptr(), self.axes());
        let (unit_name, unit) = (c"unit".as_ptr(), axes.first()?.unit);
        // SAFETY: every handle is live and of this context, the names are C strings, and each new object is ours.
        unsafe {
            let axes = self.context.adopt(match (self.kind(), north_first) {
                (Kind::Geographic2d, true) => proj_create_ellipsoidal_2D_cs(
                    context,
                    PJ_ELLIPSOIDAL_CS_2D_TYPE_PJ_ELLPS2D_LATITUDE_LONGITUDE,
                    unit_name,
                    unit,
                ),
                (Kind::Geographic3d, true) => {
                    let order = PJ_ELLIPSOIDAL_CS_3D_TYPE_PJ_ELLPS3D_LATITUDE_LONGITUDE_HEIGHT;
                    proj_create_ellipsoidal_3D_cs(context, order, unit_name, unit, unit_name, axes.get(2)?.unit)
                }
                (Kind::Projected, true) => proj_create_cartesian_2D_cs(
                    context,
                    PJ_CARTESIAN_CS_2D_TYPE_PJ_CART2D_NORTHING_EASTING,
                    unit_name,
                    unit,
                ),
                (Kind::Projected, false) => proj_crs_get_coordinate_system(context, self.with_x_first()?.raw()),
                _ => return None,
            })?;
            self.context.adopt(if self.kind() == Kind::Projected {
                proj_create_projected_crs(
                    context,
                    name,
                    self.geodetic()?.raw(),
                    self.defining_operation()?.raw(),
                    axes.raw(),
                )
            } else {
                proj_create_geographic_crs_from_datum(context, name, self.datum()?.raw(), axes.raw())
            })
        }
    }
}
