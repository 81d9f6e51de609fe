//! Finding, describing and applying coordinate operations.

use std::ptr::{null, null_mut};

use proj_sys::*;

use super::{Object, grids, owned};

/// Where an operation applies, in degrees. West exceeds east across the antimeridian.
#[derive(Clone, Copy)]
pub struct Area {
    pub west: f64,
    pub south: f64,
    pub east: f64,
    pub north: f64,
}

impl Area {
    /// Whether the place lies within it.
    pub fn contains(&self, longitude: f64, latitude: f64) -> bool {
        (self.south..=self.north).contains(&latitude) && (longitude - self.west).rem_euclid(360.0) <= self.width()
    }

    /// Its extent in longitude.
    pub fn width(&self) -> f64 {
        self.east - self.west + if self.west > self.east { 360.0 } else { 0.0 }
    }
}

impl Object<'_> {
    /// The usable operations from this system to `target`, as one object that picks among them for each point.
    pub fn transformation_to(&self, target: &Self) -> Result<Self, String> {
        // Without this option PROJ tries missing grids until the first point fails, so that a point's result could depend
        // on those before it.
        let options = [c"ONLY_BEST=NO".as_ptr(), null()];
        let context = self.context;
        context.forget_error();
        // SAFETY: the handles are live, the area may be null, the options end in null, and the new object is ours.
        unsafe {
            context.adopt(proj_create_crs_to_crs_from_pj(
                context.raw(),
                self.raw(),
                target.raw(),
                null_mut(),
                options.as_ptr(),
            ))
        }
        .ok_or_else(|| context.take_error())
    }

    /// Every known operation from this system to `target`, best first, whether or not its grids are installed.
    pub fn operations_to(&self, target: &Self, with_superseded: bool) -> Vec<Self> {
        let context = self.context.raw();
        // SAFETY: the handles are live, the factory is checked and freed after its last use, and the new list is ours.
        unsafe {
            let factory = proj_create_operation_factory_context(context, null());
            if factory.is_null() {
                return Vec::new();
            }
            let overlap = PROJ_SPATIAL_CRITERION_PROJ_SPATIAL_CRITERION_PARTIAL_INTERSECTION;
            let any_grid = PROJ_GRID_AVAILABILITY_USE_PROJ_GRID_AVAILABILITY_IGNORED;
            proj_operation_factory_context_set_spatial_criterion(context, factory, overlap);
            proj_operation_factory_context_set_grid_availability_use(context, factory, any_grid);
            proj_operation_factory_context_set_discard_superseded(context, factory, (!with_superseded).into());
            let list = proj_create_operations(context, self.raw(), target.raw(), factory);
            proj_operation_factory_context_destroy(factory);
            self.context.adopt_list(list)
        }
    }

    /// Transforms one point. A failure shows as coordinates that are not finite.
    #[inline]
    pub fn apply(&self, [x, y, z]: [f64; 3]) -> [f64; 3] {
        // SAFETY: the object is live, and every member of the union is four doubles or fewer. An infinite time means none.
        let [x, y, z, _] =
            unsafe { proj_trans(self.raw(), PJ_DIRECTION_PJ_FWD, PJ_COORD { v: [x, y, z, f64::INFINITY] }).v };
        [x, y, z]
    }

    /// Its steps as a PROJ string, unless it picks among several operations.
    pub fn pipeline(&self) -> Option<String> {
        // SAFETY: the handles are live, the options may be null, and the object owns the string until the next export.
        unsafe { owned(proj_as_proj_string(self.context.raw(), self.raw(), PJ_PROJ_STRING_TYPE_PJ_PROJ_5, null())) }
    }

    /// Why `apply` fails on this point.
    pub fn failure(&self, point: [f64; 3]) -> Option<String> {
        // SAFETY: the object is live.
        unsafe { proj_errno_reset(self.raw()) };
        self.apply(point);
        // SAFETY: the handles are live, and the context owns the string.
        unsafe { owned(proj_context_errno_string(self.context.raw(), proj_errno_reset(self.raw()))) }
    }

    /// The operation that the last `apply` picked. This builds it anew, which is slow.
    pub fn last_used(&self) -> Option<Self> {
        // SAFETY: the object is live, and the new one is ours.
        unsafe { self.context.adopt(proj_trans_get_last_used_operation(self.raw())) }
    }

    /// The stated accuracy in metres.
    pub fn accuracy(&self) -> Option<f64> {
        // SAFETY: the handles are live.
        Some(unsafe { proj_coordoperation_get_accuracy(self.context.raw(), self.raw()) })
            .filter(|metres| *metres >= 0.0)
    }

    /// Whether it ignores a difference between datums.
    pub fn is_ballpark(&self) -> bool {
        // SAFETY: the handles are live.
        unsafe { proj_coordoperation_has_ballpark_transformation(self.context.raw(), self.raw()) != 0 }
    }

    /// Whether PROJ can compute it.
    pub fn is_usable(&self) -> bool {
        // SAFETY: the handles are live.
        unsafe { proj_coordoperation_is_instantiable(self.context.raw(), self.raw()) != 0 }
    }

    /// Whether it is a TOWGS84 clause of zeros.
    pub fn is_null_shift(&self) -> bool {
        let mut values = [0.0; 7];
        // SAFETY: the handles are live, and there is room for the seven values.
        let is_helmert = unsafe {
            proj_coordoperation_get_towgs84_values(self.context.raw(), self.raw(), values.as_mut_ptr(), 7, 0)
        };
        is_helmert != 0 && values == [0.0; 7]
    }

    /// Its area of use, or the whole world.
    pub fn area(&self) -> Area {
        let world = Area { west: -180.0, south: -90.0, east: 180.0, north: 90.0 };
        let mut area = world;
        let Area { west, south, east, north } = &mut area;
        // SAFETY: the handles are live, and the name may be null.
        let known =
            unsafe { proj_get_area_of_use(self.context.raw(), self.raw(), west, south, east, north, null_mut()) };
        // PROJ gives -1000 for an area that has only a name.
        if known != 0 && area.west >= -180.0 { area } else { world }
    }

    /// The grids that it needs and that are not installed, by PROJ's names.
    pub fn missing_grids(&self) -> Vec<String> {
        let context = self.context.raw();
        let missing = |index| {
            let (mut name, mut available, no_text, no_flag) = (null(), 0, null_mut(), null_mut());
            // SAFETY: the handles are live, outputs may be null, and the object owns the string.
            unsafe {
                proj_coordoperation_get_grid_used(
                    context,
                    self.raw(),
                    index,
                    &mut name,
                    no_text,
                    no_text,
                    no_text,
                    no_flag,
                    no_flag,
                    &mut available,
                );
                owned(name).filter(|_| available == 0)
            }
        };
        // SAFETY: the handles are live.
        (0..unsafe { proj_coordoperation_get_grid_used_count(context, self.raw()) }).filter_map(missing).collect()
    }

    /// The missing grids, by the names of files that this build can read where there are such.
    pub fn files_to_install(&self) -> Vec<String> {
        self.missing_grids().into_iter().map(|name| grids::readable_name(self.context, &name).unwrap_or(name)).collect()
    }
}
