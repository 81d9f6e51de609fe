//! Copies to and from the feature that the host lends.

use geoferry_abi::{GF_MISSING, GfFeature};
use geoferry_data::ffi::{ValueArena, slice_from_c, value_from_c};
use geoferry_data::{Feature, Layer, Result, Value};

use super::borrowed;

/// # Safety
/// `lent` is an empty feature that the host has lent for the current call.
pub(super) unsafe fn fill(lent: *mut GfFeature, feature: &Feature, arena: &mut ValueArena) {
    arena.clear();
    // SAFETY: the caller vouches for the feature, and its setters copy what the arena and `feature` hold meanwhile.
    unsafe {
        ((*lent).set_feature_type)(lent, arena.hold_text(&feature.feature_type));
        for (name, value) in feature.attributes() {
            ((*lent).set_attribute)(lent, arena.hold_text(name), &arena.lend(value));
        }
        if let Some(wkb) = &feature.wkb {
            ((*lent).set_wkb)(lent, wkb.as_ptr(), wkb.len());
        }
        if let Some(crs) = &feature.crs {
            ((*lent).set_crs)(lent, arena.hold_text(crs));
        }
    }
}

/// Makes `feature` a copy of `lent`, with each value as `adapt` leaves it.
///
/// # Safety
/// `lent` is a feature that the host has lent for the current call.
pub(super) unsafe fn copy(
    lent: *const GfFeature,
    feature: &mut Feature,
    adapt: impl Fn(Value<'_>) -> Value<'_>,
) -> Result<()> {
    feature.clear();
    // SAFETY: the caller vouches for the feature, and what its getters return is copied before it changes.
    unsafe {
        let object = &*lent;
        feature.feature_type.push_str(borrowed((object.get_feature_type)(lent)).unwrap_or_default());
        feature.set_crs(borrowed((object.get_crs)(lent)));
        for index in 0..(object.attribute_count)(lent) {
            let name = (object.attribute_name)(lent, index);
            feature.set(borrowed(name).unwrap_or_default(), adapt(value_from_c(&*(object.get_attribute)(lent, name))?));
        }
        // The host does not list it.
        let template = &*(object.get_attribute)(lent, c"fme_template_feature_type".as_ptr());
        if template.kind != GF_MISSING {
            feature.set(Layer::TEMPLATE_KEY, value_from_c(template)?);
        }
        let mut length = 0;
        let wkb = (object.get_wkb)(lent, &mut length);
        if wkb.is_null() {
            return Ok(());
        }
        feature.set_wkb_with(|room| {
            room.extend_from_slice(slice_from_c(wkb, length));
            Ok(())
        })
    }
}
