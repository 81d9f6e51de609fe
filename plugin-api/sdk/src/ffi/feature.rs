//! Copies a feature that the host lends.

use geoferry_abi::GfFeature;
use geoferry_data::ffi::{slice_from_c, value_from_c};

use super::context::copied;
use crate::{Feature, Result};

/// # Safety
/// `lent` is a feature that the host has lent for the current call.
pub(super) unsafe fn copy_feature(lent: *const GfFeature) -> Result<Feature> {
    // SAFETY: the feature is valid during the call, and what its getters return is copied before it changes.
    unsafe {
        let object = &*lent;
        let mut feature = Feature::new(copied((object.get_feature_type)(lent)).unwrap_or_default());
        for index in 0..(object.attribute_count)(lent) {
            let name = (object.attribute_name)(lent, index);
            feature.set(&copied(name).unwrap_or_default(), value_from_c(&*(object.get_attribute)(lent, name))?);
        }
        let mut length = 0;
        let wkb = (object.get_wkb)(lent, &mut length);
        feature.wkb = (!wkb.is_null()).then(|| slice_from_c(wkb, length).to_vec());
        feature.crs = copied((object.get_crs)(lent));
        Ok(feature)
    }
}
