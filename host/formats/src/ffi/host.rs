//! The functions of `GfHost`.
//!
//! Each relies on the contract's promise that `host` is an object that is still lent or retained, and that strings are
//! NULL or end in NUL.

use std::borrow::Cow;
use std::ffi::{CStr, c_char};
use std::ptr::null;
use std::sync::Arc;

use geoferry_abi::*;
use geoferry_crs::Form;
use geoferry_data::ffi::error_from_c;
use geoferry_data::{Error, Result};

use super::failure;
use super::instance::Instance;
use super::watch::{self, Loan};
use crate::{Loss, RowOrigin, Verdict, parse_crs};

pub(super) fn object(host_data: *mut ()) -> GfHost {
    GfHost {
        host_data,
        retain,
        release,
        fail,
        last_error,
        log,
        setting,
        thread_count,
        spawn,
        progress,
        is_cancelled,
        scratch_folder,
        crs_text,
        crs_equal,
        adapted,
        report_loss,
        retain_origin,
        release_origin,
        target,
        supersede,
        get_extension,
    }
}

/// # Safety
/// `host` is lent or retained for `'a`.
unsafe fn instance<'a>(host: *const GfHost) -> &'a Instance {
    // SAFETY: the caller vouches for the object, which lies within its instance.
    unsafe { Instance::from_data((*host).host_data) }
}

/// A name or a message, which is of use even with a bad byte in it. NULL is empty.
///
/// # Safety
/// `text` is NULL, or ends in NUL and lasts for `'a`.
pub(super) unsafe fn text<'a>(text: *const c_char) -> Cow<'a, str> {
    // SAFETY: it is not NULL, and the caller vouches for the rest.
    if text.is_null() { "".into() } else { unsafe { CStr::from_ptr(text) }.to_string_lossy() }
}

unsafe extern "C" fn retain(host: *const GfHost) {
    watch::tell(|watcher| watcher.lent(Loan::Host));
    // SAFETY: `host_data` is the address of a live `Arc<Instance>`'s contents.
    unsafe { Arc::increment_strong_count((*host).host_data.cast::<Instance>()) }
}

unsafe extern "C" fn release(host: *const GfHost) {
    if watch::accepts_return(Loan::Host) {
        // SAFETY: as in `retain`, whose count this takes back.
        unsafe { Arc::decrement_strong_count((*host).host_data.cast::<Instance>()) }
    }
}

unsafe extern "C" fn fail(
    _: *const GfHost,
    code: GfErrorCode,
    message: *const c_char,
    at: *const GfPosition,
) -> GfStatus {
    // SAFETY: the position is NULL or valid, and the strings are as the contract says.
    failure::record_binding(unsafe { error_from_c(code, message, at.as_ref()) })
}

extern "C" fn last_error(_: *const GfHost) -> *const GfError {
    failure::peek()
}

unsafe extern "C" fn log(host: *const GfHost, level: GfLogLevel, message: *const c_char) {
    // SAFETY: the message is a string, and `host` is NULL or lent.
    let (message, instance) = unsafe { (text(message), host.as_ref().map(|host| instance(host))) };
    match (level, instance) {
        (GF_LOG_WARNING.., Some(instance)) => instance.services.warn(&message, 0),
        (GF_LOG_WARNING.., None) => tracing::warn!("{message}"),
        (GF_LOG_INFO, _) => tracing::info!("{message}"),
        _ => tracing::debug!("{message}"),
    }
}

unsafe extern "C" fn setting(host: *const GfHost, name: *const c_char) -> *const c_char {
    // SAFETY: the module's promise.
    let (instance, name) = unsafe { (instance(host), text(name)) };
    instance.services.setting(&name).map_or(null(), |value| instance.keep(&value))
}

unsafe extern "C" fn thread_count(host: *const GfHost) -> usize {
    // SAFETY: the module's promise.
    unsafe { instance(host) }.services.session.thread_count()
}

unsafe extern "C" fn spawn(host: *const GfHost, task: GfTask) {
    struct Movable(GfTask);
    // SAFETY: the contract says that a task runs on some other thread.
    unsafe impl Send for Movable {}
    let task = Movable(task);
    let run = move || {
        let task = task;
        // SAFETY: this is the one call that the plugin asked for, and its library is never unloaded.
        unsafe { (task.0.run)(task.0.data) }
    };
    // SAFETY: the module's promise.
    unsafe { instance(host) }.services.session.spawn(run);
}

unsafe extern "C" fn progress(host: *const GfHost, done: u64, total: u64) {
    // SAFETY: the module's promise.
    unsafe { instance(host) }.services.progress(done, total);
}

unsafe extern "C" fn is_cancelled(host: *const GfHost) -> bool {
    // SAFETY: the module's promise.
    unsafe { instance(host) }.services.session.check_cancelled().is_err()
}

unsafe extern "C" fn scratch_folder(host: *const GfHost) -> *const c_char {
    // SAFETY: the module's promise.
    let instance = unsafe { instance(host) };
    let folder = instance.services.scratch_folder().map_err(failure::record);
    folder.map_or(null(), |folder| instance.keep(&folder.to_string_lossy()))
}

fn crs_in_form(definition: &str, form: GfCrsForm) -> Result<Option<String>> {
    let crs = parse_crs(definition)?;
    let form = match form {
        GF_CRS_AUTHORITY_CODE => {
            return Ok(crs.authority_code().map(|(authority, code)| format!("{authority}:{code}")));
        }
        GF_CRS_NAME => return Ok(Some(crs.name())),
        GF_CRS_WKT1_GDAL => Form::Wkt1Gdal,
        GF_CRS_WKT1_ESRI => Form::Wkt1Esri,
        GF_CRS_WKT2 => Form::Wkt2,
        GF_CRS_PROJJSON => Form::ProjJson,
        other => return Err(Error::unsupported(format!("this geoferry does not know CRS form {other}"))),
    };
    crs.text(form).map(Some).map_err(Error::unsupported)
}

unsafe extern "C" fn crs_text(
    host: *const GfHost,
    crs: *const c_char,
    form: GfCrsForm,
    out: *mut *const c_char,
) -> GfStatus {
    // SAFETY: the module's promise.
    let (instance, definition) = unsafe { (instance(host), text(crs)) };
    let (status, written) = match crs_in_form(&definition, form) {
        Ok(written) => (GF_OK, written.map_or(null(), |written| instance.keep(&written))),
        Err(error) => (failure::record(error), null()),
    };
    // SAFETY: the plugin passes a pointer to fill.
    unsafe { out.write(written) };
    status
}

unsafe extern "C" fn crs_equal(_: *const GfHost, first: *const c_char, second: *const c_char) -> bool {
    // SAFETY: the module's promise.
    let (first, second) = unsafe { (text(first), text(second)) };
    first == second
        || matches!((parse_crs(&first), parse_crs(&second)), (Ok(first), Ok(second)) if first.is_equivalent(&second))
}

unsafe extern "C" fn adapted(host: *const GfHost, what: *const c_char, count: u64) {
    // SAFETY: the module's promise.
    unsafe { instance(host).services.warn(&text(what), count) }
}

unsafe extern "C" fn report_loss(host: *const GfHost, loss: *const GfLoss) -> GfVerdict {
    watch::tell(|watcher| watcher.loss_reported());
    // SAFETY: the module's promise; the loss is valid, and its origin is NULL or a `RowOrigin` that is lent or retained.
    let (services, loss, origin) =
        unsafe { (&instance(host).services, &*loss, (*loss).origin.cast::<RowOrigin>().as_ref()) };
    // SAFETY: each is a string, where it is not NULL.
    let [column, what, remedy] =
        [loss.column, loss.what, loss.remedy].map(|s| (!s.is_null()).then(|| unsafe { text(s) }));
    let what = what.as_deref().unwrap_or("a value would change");
    let described = Loss { column: column.as_deref(), what, remedy: remedy.as_deref(), whole_row: loss.whole_row };
    let (current, current_row) = if origin.is_none() { services.current_row() } else { (None, loss.row) };
    match services.session.judge(&described, origin.or(current.as_deref()), current_row) {
        Ok(Verdict::AcceptChange) => GF_ACCEPT_CHANGE,
        Ok(Verdict::LeaveRowOut) => GF_LEAVE_ROW_OUT,
        Err(error) => failure::record_binding(error),
    }
}

unsafe extern "C" fn retain_origin(origin: *const ()) {
    if !origin.is_null() {
        watch::tell(|watcher| watcher.lent(Loan::Origin));
        // SAFETY: a table's origin is the address of a live `Arc<RowOrigin>`'s contents.
        unsafe { Arc::increment_strong_count(origin.cast::<RowOrigin>()) }
    }
}

unsafe extern "C" fn release_origin(origin: *const ()) {
    if !origin.is_null() && watch::accepts_return(Loan::Origin) {
        // SAFETY: as in `retain_origin`, whose count this takes back.
        unsafe { Arc::decrement_strong_count(origin.cast::<RowOrigin>()) }
    }
}

unsafe extern "C" fn target(host: *const GfHost) -> *const GfTarget {
    // SAFETY: the module's promise.
    unsafe { instance(host) }.target.as_ref().map_or(null(), |target| target)
}

unsafe extern "C" fn supersede(host: *const GfHost, file_name: *const c_char) {
    // SAFETY: the module's promise.
    unsafe { instance(host).services.supersede(&text(file_name)) }
}

/// Version 1 has no extensions yet.
extern "C" fn get_extension(_: *const GfHost, _: *const c_char, _: u32) -> *const () {
    null()
}
