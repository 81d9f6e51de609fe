//! The C side of the bridge. Its functions rely on the contract in `geoferry_plugin.h` for what the host passes.
#![allow(unsafe_code)]

mod feature;
mod reader;
mod services;
mod writer;

use std::ffi::c_char;
use std::panic::{AssertUnwindSafe, catch_unwind};

use geoferry_abi::{GF_ABI_VERSION, GfError, GfHost, GfStatus};
use geoferry_data::ffi::{HeldError, text_from_c};
use geoferry_data::{Error, Result};
pub use services::Services;

#[unsafe(no_mangle)]
extern "C" fn geoferry_abi_version() -> u32 {
    GF_ABI_VERSION
}

pub fn at_exit(function: extern "C" fn()) {
    // SAFETY: the host never unloads a library. If this fails, Python ends when it sees that geoferry has.
    unsafe { libc::atexit(function) };
}

/// # Safety
/// `text` is NULL, or ends in NUL and lasts for `'a`.
unsafe fn borrowed<'a>(text: *const c_char) -> Option<&'a str> {
    // SAFETY: the caller's promise is handed on. The host's strings are UTF-8.
    unsafe { text_from_c(text) }.ok().flatten()
}

/// Runs one method for the host, and records an error or a panic as its failure.
///
/// # Safety
/// `host` is lent.
unsafe fn answer(host: *const GfHost, method: impl FnOnce() -> Result<GfStatus>) -> GfStatus {
    let outcome = catch_unwind(AssertUnwindSafe(method)).unwrap_or_else(|panic| Err(Error::from_panic(&*panic)));
    outcome.unwrap_or_else(|error| {
        let held = HeldError::new(&error);
        let GfError { code, message, position } = held.as_c();
        // SAFETY: the caller vouches for the host, and `held` keeps the strings through the call.
        unsafe { ((*host).fail)(host, *code, *message, position) }
    })
}

unsafe extern "C" fn destroy<T>(state: *mut ()) {
    // SAFETY: this is the box from the create function, and the host's last call with it.
    drop(unsafe { Box::from_raw(state.cast::<T>()) });
}
