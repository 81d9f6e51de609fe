//! Nothing links libpython, so the caller lends the two functions that are needed.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_void};
use std::sync::OnceLock;

use arrow_array::ffi::FFI_ArrowSchema;
use arrow_array::ffi_stream::FFI_ArrowArrayStream;

type Object = *mut c_void;
type CapsuleNew = unsafe extern "C" fn(*mut c_void, *const c_char, unsafe extern "C" fn(Object)) -> Object;
type CapsuleGetPointer = unsafe extern "C" fn(Object, *const c_char) -> *mut c_void;

static GET_POINTER: OnceLock<CapsuleGetPointer> = OnceLock::new();

/// A struct of Arrow's C interfaces, which releases what it holds when it is dropped.
trait Content {
    const NAME: &CStr;
}

impl Content for FFI_ArrowArrayStream {
    const NAME: &CStr = c"arrow_array_stream";
}

impl Content for FFI_ArrowSchema {
    const NAME: &CStr = c"arrow_schema";
}

/// # Safety
/// `capsule` is from [`capsule_of`] for this type, and is being destroyed.
unsafe extern "C" fn destroy<T: Content>(capsule: Object) {
    let Some(get_pointer) = GET_POINTER.get() else { return };
    // SAFETY: Python holds the GIL for a destructor, and the pointer is that of a box which nothing else owns.
    drop(unsafe { Box::from_raw(get_pointer(capsule, T::NAME.as_ptr()).cast::<T>()) });
}

/// # Safety
/// The functions are `PyCapsule_New` and `PyCapsule_GetPointer`, and the caller holds the GIL.
unsafe fn capsule_of<T: Content>(content: T, new: CapsuleNew, get_pointer: CapsuleGetPointer) -> Object {
    GET_POINTER.get_or_init(|| get_pointer);
    // SAFETY: the name is static, and the destructor is that for this type.
    unsafe { new(Box::into_raw(Box::new(content)).cast(), T::NAME.as_ptr(), destroy::<T>) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn geoferry_private_stream_capsule(new: CapsuleNew, get_pointer: CapsuleGetPointer) -> Object {
    // SAFETY: the package passes those functions, and keeps the GIL.
    unsafe { capsule_of(FFI_ArrowArrayStream::empty(), new, get_pointer) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn geoferry_private_schema_capsule(new: CapsuleNew, get_pointer: CapsuleGetPointer) -> Object {
    // SAFETY: the package passes those functions, and keeps the GIL.
    unsafe { capsule_of(FFI_ArrowSchema::empty(), new, get_pointer) }
}
