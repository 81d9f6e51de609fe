//! The exported functions. For each, `job` is NULL or a live job, and the header states the other conditions.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_int};
use std::ptr;

use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use geoferry_data::{Error, Result};

use crate::job::GeoferryJob;

const WRONG_USAGE: c_int = 2;

/// # Safety
/// `arguments` is NULL, or an array of C strings that ends in NULL.
unsafe fn strings(arguments: *const *const c_char) -> Result<Vec<String>> {
    if arguments.is_null() {
        return Ok(Vec::new());
    }
    // SAFETY: no element after the first NULL is read.
    let pointers = (0..).map(|index| unsafe { *arguments.add(index) }).take_while(|pointer| !pointer.is_null());
    // SAFETY: the caller vouches that each is a C string.
    let texts = pointers.map(|pointer| unsafe { CStr::from_ptr(pointer) });
    let owned =
        |text: &CStr| text.to_str().map(str::to_owned).map_err(|_| Error::usage(format!("{text:?} is not UTF-8")));
    texts.map(owned).collect()
}

/// # Safety
/// `job` is NULL or live, and `arguments` is as [`strings`] needs.
unsafe fn run(
    job: *const GeoferryJob,
    arguments: *const *const c_char,
    work: impl FnOnce(&GeoferryJob, &[String]) -> Result<()>,
) -> c_int {
    // SAFETY: the caller vouches for both.
    let (job, arguments) = unsafe { (job.as_ref(), strings(arguments)) };
    job.map_or(WRONG_USAGE, |job| job.run(|job| work(job, &arguments?)))
}

#[unsafe(no_mangle)]
extern "C" fn geoferry_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

#[unsafe(no_mangle)]
extern "C" fn geoferry_job_new() -> *mut GeoferryJob {
    Box::into_raw(Box::default())
}

#[unsafe(no_mangle)]
unsafe extern "C" fn geoferry_convert(job: *mut GeoferryJob, arguments: *const *const c_char) -> c_int {
    // SAFETY: the header asks the same of the caller.
    unsafe { run(job, arguments, GeoferryJob::convert) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn geoferry_run(job: *mut GeoferryJob, arguments: *const *const c_char) -> c_int {
    // SAFETY: the header asks the same of the caller.
    unsafe { run(job, arguments, GeoferryJob::run_job_file) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn geoferry_info(job: *mut GeoferryJob, arguments: *const *const c_char) -> c_int {
    // SAFETY: the header asks the same of the caller.
    unsafe { run(job, arguments, GeoferryJob::info) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn geoferry_read(
    job: *mut GeoferryJob,
    arguments: *const *const c_char,
    stream: *mut FFI_ArrowArrayStream,
) -> c_int {
    let read = |job: &GeoferryJob, arguments: &[String]| {
        if stream.is_null() {
            return Err(Error::usage("the stream is NULL"));
        }
        let batches = FFI_ArrowArrayStream::new(Box::new(job.read(arguments)?));
        // SAFETY: it points to room for a stream, and `write` does not read what is there.
        unsafe { stream.write(batches) };
        Ok(())
    };
    // SAFETY: the header asks the same of the caller.
    unsafe { run(job, arguments, read) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn geoferry_divide(job: *mut GeoferryJob, arguments: *const *const c_char) -> c_int {
    // SAFETY: the header asks the same of the caller.
    unsafe { run(job, arguments, GeoferryJob::divide) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn geoferry_private_divide_run(job: *mut GeoferryJob, arguments: *const *const c_char) -> c_int {
    // SAFETY: the Python package calls it as it does `geoferry_run`.
    unsafe { run(job, arguments, GeoferryJob::divide_run) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn geoferry_private_run_part(job: *mut GeoferryJob, arguments: *const *const c_char) -> c_int {
    // SAFETY: the Python package calls it as it does `geoferry_run`.
    unsafe { run(job, arguments, GeoferryJob::run_part) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn geoferry_private_suffix_of_parts(job: *mut GeoferryJob, arguments: *const *const c_char) -> c_int {
    // SAFETY: the Python package calls it as it does `geoferry_run`.
    unsafe { run(job, arguments, GeoferryJob::suffix_of_parts) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn geoferry_write(
    job: *mut GeoferryJob,
    arguments: *const *const c_char,
    stream: *mut FFI_ArrowArrayStream,
) -> c_int {
    // SAFETY: it is NULL or a stream, which the caller gives up. It is taken first, so that any failure releases it.
    let stream = (!stream.is_null()).then(|| unsafe { FFI_ArrowArrayStream::from_raw(stream) });
    let stream = stream.filter(|stream| stream.release().is_some());
    let write = |job: &GeoferryJob, arguments: &[String]| {
        job.write(arguments, stream.ok_or_else(|| Error::usage("the stream is NULL, or has been released"))?)
    };
    // SAFETY: the header asks the same of the caller.
    unsafe { run(job, arguments, write) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn geoferry_job_cancel_on_interrupt(job: *mut GeoferryJob) {
    // SAFETY: it is NULL or live.
    unsafe { job.as_ref() }.into_iter().for_each(GeoferryJob::cancel_on_interrupt);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn geoferry_job_cancel(job: *const GeoferryJob) {
    // SAFETY: it is NULL or live, and no `&mut` to a job is ever made, so another thread may be running it.
    unsafe { job.as_ref() }.into_iter().for_each(GeoferryJob::cancel);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn geoferry_job_error(job: *mut GeoferryJob) -> *const c_char {
    // SAFETY: it is NULL or live.
    unsafe { job.as_ref() }.map_or(ptr::null(), GeoferryJob::error)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn geoferry_job_report(job: *mut GeoferryJob) -> *const c_char {
    // SAFETY: it is NULL or live.
    unsafe { job.as_ref() }.map_or(ptr::null(), GeoferryJob::report)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn geoferry_job_free(job: *mut GeoferryJob) {
    if !job.is_null() {
        // SAFETY: it came from `geoferry_job_new`, and the caller does not use it again.
        drop(unsafe { Box::from_raw(job) });
    }
}
