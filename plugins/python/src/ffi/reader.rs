//! A [`Reader`] behind the C vtable.

use std::ffi::c_char;

use geoferry_abi::*;
use geoferry_data::ffi::{HeldStrings, ValueArena, strings_from_c};
use geoferry_data::{Feature, Result};

use super::{Services, answer, borrowed, destroy, feature};
use crate::object::{Object, Role};
use crate::reader::Reader;

struct State {
    reader: Reader,
    arena: ValueArena,
    properties: HeldStrings,
}

const METHODS: GfReaderMethods = GfReaderMethods {
    open: Some(open),
    read: Some(read),
    read_schema: Some(read_schema),
    read_table: None,
    read_layer: None,
    abort: Some(abort),
    close: Some(close),
    get_properties: Some(get_properties),
    has_support_for: Some(has_support_for),
    spatial_enabled: Some(spatial_enabled),
    set_constraints: Some(set_constraints),
    get_extension: None,
    destroy: Some(destroy::<State>),
};
static WITH_SCHEMA: GfReaderMethods = METHODS;
static WITHOUT_SCHEMA: GfReaderMethods = GfReaderMethods { read_schema: None, ..METHODS };

#[unsafe(no_mangle)]
#[allow(non_snake_case)]
unsafe extern "C" fn FME_createReader(
    host: *const GfHost,
    type_name: *const c_char,
    keyword: *const c_char,
    mapping: *const GfMappingFile,
    made: *mut GfReader,
) -> GfStatus {
    // SAFETY: the host passes what the contract says, and a struct to fill. The services go with the state.
    unsafe {
        answer(host, || {
            let object = Object::create(Services::new(host, type_name, keyword, mapping), Role::Reader)?;
            let methods = if object.is_true("has_schema")? { &WITH_SCHEMA } else { &WITHOUT_SCHEMA };
            let (arena, properties) = Default::default();
            let state = Box::new(State { reader: Reader::new(object), arena, properties });
            made.write(GfReader { state: Box::into_raw(state).cast(), methods });
            Ok(GF_OK)
        })
    }
}

/// # Safety
/// `state` is the one made by `FME_createReader`, and no other method is running.
unsafe fn call(state: *mut (), method: impl FnOnce(&mut State) -> Result<GfStatus>) -> GfStatus {
    // SAFETY: the caller vouches for the pointer and for having it alone. The host is lent until `destroy`.
    unsafe {
        let state = &mut *state.cast::<State>();
        answer(state.reader.object.services.host, || method(state))
    }
}

unsafe extern "C" fn open(state: *mut (), dataset: *const c_char, parameters: GfStrings) -> GfStatus {
    // SAFETY: the host passes our state, to one method at a time, a string and a list of them.
    unsafe {
        let (dataset, parameters) = (borrowed(dataset).unwrap_or_default(), strings_from_c(parameters));
        call(state, |state| state.reader.object.open(dataset, &parameters.unwrap_or_default()).map(|()| GF_OK))
    }
}

/// # Safety
/// As for [`call`], and `lent` is an empty feature that the host has lent.
unsafe fn give_next(state: *mut (), method: &str, lent: *mut GfFeature) -> GfStatus {
    // SAFETY: the caller's promises are handed on.
    unsafe {
        call(state, |state| {
            let Some(next) = state.reader.next(method)? else { return Ok(GF_END) };
            feature::fill(lent, next, &mut state.arena);
            Ok(GF_OK)
        })
    }
}

unsafe extern "C" fn read(state: *mut (), lent: *mut GfFeature) -> GfStatus {
    // SAFETY: the host passes our state, to one method at a time, and an empty feature.
    unsafe { give_next(state, "read", lent) }
}

unsafe extern "C" fn read_schema(state: *mut (), lent: *mut GfFeature) -> GfStatus {
    // SAFETY: the host passes our state, to one method at a time, and an empty feature.
    unsafe { give_next(state, "read_schema", lent) }
}

unsafe extern "C" fn abort(state: *mut ()) -> GfStatus {
    // SAFETY: the host passes our state, to one method at a time.
    unsafe { call(state, |state| state.reader.object.tell("abort").map(|()| GF_OK)) }
}

unsafe extern "C" fn close(state: *mut ()) -> GfStatus {
    // SAFETY: the host passes our state, to one method at a time.
    unsafe { call(state, |state| state.reader.object.tell("close").map(|()| GF_OK)) }
}

unsafe extern "C" fn get_properties(state: *mut (), category: *const c_char) -> GfStrings {
    // SAFETY: the host passes our state, to one method at a time, and a string.
    let (state, category) = unsafe { (&mut *state.cast::<State>(), borrowed(category).unwrap_or_default()) };
    state.properties = HeldStrings::new(state.reader.properties(category));
    Some(state.properties.as_c()).filter(|pairs| pairs.count > 0).unwrap_or(GfStrings::NONE)
}

unsafe extern "C" fn has_support_for(state: *mut (), support: GfSupport) -> bool {
    // SAFETY: the host passes our state.
    support == GF_SUPPORT_FEATURE_TABLE_SHIM && unsafe { &*state.cast::<State>() }.reader.claims("supports_shim")
}

unsafe extern "C" fn spatial_enabled(state: *mut ()) -> bool {
    // SAFETY: the host passes our state.
    unsafe { &*state.cast::<State>() }.reader.claims("is_spatial")
}

unsafe extern "C" fn set_constraints(state: *mut (), lent: *const GfFeature) -> GfStatus {
    // SAFETY: the host passes our state, to one method at a time, and lends a feature.
    unsafe {
        call(state, |state| {
            let mut constraints = Feature::default();
            feature::copy(lent, &mut constraints, |value| value)?;
            state.reader.set_constraints(constraints).map(|()| GF_OK)
        })
    }
}
