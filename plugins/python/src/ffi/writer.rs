//! A [`Writer`] behind the C vtable.

use std::ffi::c_char;

use geoferry_abi::*;
use geoferry_data::ffi::strings_from_c;
use geoferry_data::{Result, Value};

use super::{Services, answer, borrowed, destroy, feature};
use crate::object::{Object, Role};
use crate::writer::Writer;

static METHODS: GfWriterMethods = GfWriterMethods {
    open: Some(open),
    write: Some(write),
    write_table: None,
    add_mapping_file_def_line: Some(add_def_line),
    multi_file_writer: Some(multi_file_writer),
    has_support_for: None,
    start_transaction: Some(start_transaction),
    commit_transaction: Some(commit_transaction),
    rollback_transaction: Some(rollback_transaction),
    abort: Some(abort),
    close: Some(close),
    publish: None,
    discard: None,
    get_extension: None,
    destroy: Some(destroy::<Writer>),
};

#[unsafe(no_mangle)]
#[allow(non_snake_case)]
unsafe extern "C" fn FME_createWriter(
    host: *const GfHost,
    type_name: *const c_char,
    keyword: *const c_char,
    mapping: *const GfMappingFile,
    made: *mut GfWriter,
) -> GfStatus {
    // SAFETY: the host passes what the contract says, and a struct to fill. The services go with the state.
    unsafe {
        answer(host, || {
            let writer = Writer::new(Object::create(Services::new(host, type_name, keyword, mapping), Role::Writer)?)?;
            made.write(GfWriter { state: Box::into_raw(Box::new(writer)).cast(), methods: &METHODS });
            Ok(GF_OK)
        })
    }
}

/// # Safety
/// `state` is the one made by `FME_createWriter`, and no other method is running.
unsafe fn call(state: *mut (), method: impl FnOnce(&mut Writer) -> Result<()>) -> GfStatus {
    // SAFETY: the caller vouches for the pointer and for having it alone. The host is lent until `destroy`.
    unsafe {
        let writer = &mut *state.cast::<Writer>();
        answer(writer.object.services.host, || method(writer).map(|()| GF_OK))
    }
}

unsafe extern "C" fn open(state: *mut (), dataset: *const c_char, parameters: GfStrings) -> GfStatus {
    // SAFETY: the host passes our state, to one method at a time, a string and a list of them.
    unsafe {
        let (dataset, parameters) = (borrowed(dataset).unwrap_or_default(), strings_from_c(parameters));
        call(state, |writer| writer.object.open(dataset, &parameters.unwrap_or_default()))
    }
}

/// A DEF line calls lists and records JSON. Under flat names, a writer that goes by that line would never find them.
fn as_declared(value: Value<'_>) -> Value<'_> {
    if matches!(value, Value::List(_) | Value::Record(_)) { value.to_string().into() } else { value }
}

unsafe extern "C" fn write(state: *mut (), lent: *const GfFeature) -> GfStatus {
    // SAFETY: the host passes our state, to one method at a time, and lends a feature.
    unsafe { call(state, |writer| writer.write(|own| feature::copy(lent, own, as_declared))) }
}

unsafe extern "C" fn add_def_line(state: *mut (), line: GfStrings) -> GfStatus {
    // SAFETY: the host passes our state, to one method at a time, and a list of strings.
    unsafe { call(state, |writer| writer.define(&strings_from_c(line).unwrap_or_default())) }
}

unsafe extern "C" fn multi_file_writer(state: *mut ()) -> bool {
    // SAFETY: the host passes our state.
    unsafe { &*state.cast::<Writer>() }.is_multi_file
}

unsafe extern "C" fn abort(state: *mut ()) -> GfStatus {
    // SAFETY: the host passes our state, to one method at a time.
    unsafe { call(state, Writer::abort) }
}

/// Defines the methods that are handed on under their own names.
macro_rules! steps {
    ($($name:ident),*) => {$(
        unsafe extern "C" fn $name(state: *mut ()) -> GfStatus {
            // SAFETY: the host passes our state, to one method at a time.
            unsafe { call(state, |writer| writer.step(stringify!($name))) }
        }
    )*};
}

steps!(start_transaction, commit_transaction, rollback_transaction, close);
