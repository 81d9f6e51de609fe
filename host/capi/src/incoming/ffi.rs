//! Calls a stream's producer. The header has the caller vouch that the stream is valid Arrow.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_int};
use std::ptr;

use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi_and_data_type};
use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_array::{ArrayRef, make_array};
use arrow_schema::{DataType, Field};
use geoferry_abi::ArrowArray;
use geoferry_data::{Error, Result};

/// In place of arrow-rs's reader, which refuses Polars' columns of nulls.
pub struct Producer {
    stream: FFI_ArrowArrayStream,
    /// What each of its arrays is.
    pub field: Field,
}

impl Producer {
    /// The stream has not been released.
    pub fn new(mut stream: FFI_ArrowArrayStream) -> Result<Self> {
        let get_schema = stream.get_schema().ok_or_else(|| Error::usage("it has no get_schema"))?;
        let mut schema = FFI_ArrowSchema::empty();
        // SAFETY: the function is this stream's own, and has room for its result.
        let status = unsafe { get_schema(&raw mut stream, &raw mut schema) };
        check(&mut stream, status)?;
        Ok(Self { field: Field::try_from(&schema).map_err(Error::unsupported)?, stream })
    }

    pub fn next_array(&mut self) -> Result<Option<ArrayRef>> {
        let get_next = self.stream.get_next().ok_or_else(|| Error::usage("it has no get_next"))?;
        let mut array = FFI_ArrowArray::empty();
        // SAFETY: the function is this stream's own, and has room for its result.
        let status = unsafe { get_next(&raw mut self.stream, &raw mut array) };
        check(&mut self.stream, status)?;
        if array.is_released() {
            return Ok(None);
        }
        // SAFETY: both structs are Arrow's ArrowArray. This one is ours now, and is of the stream's type.
        let data = unsafe {
            drop_buffers_of_nulls(ptr::from_mut(&mut array).cast(), self.field.data_type());
            from_ffi_and_data_type(array, self.field.data_type().clone())
        };
        Ok(Some(make_array(data.map_err(Error::data)?)))
    }
}

fn check(stream: &mut FFI_ArrowArrayStream, status: c_int) -> Result<()> {
    if status == 0 {
        return Ok(());
    }
    // SAFETY: the stream's last call has failed, and the result is NULL or a string that lasts until its next.
    let message = unsafe {
        let text = stream.get_last_error().map(|get| get(stream)).filter(|text| !text.is_null());
        text.map(|text| CStr::from_ptr(text).to_string_lossy().into_owned())
    };
    Err(Error::data(message.unwrap_or_else(|| format!("it has failed with the code {status}"))))
}

/// An array of the null type has no buffers, but Polars counts an absent one for validity.
///
/// # Safety
/// `array` is valid but for that, and nothing else is using it.
unsafe fn drop_buffers_of_nulls(array: *mut ArrowArray, data_type: &DataType) {
    let children = match data_type {
        DataType::Struct(fields) => &fields[..],
        DataType::List(item) | DataType::LargeList(item) | DataType::FixedSizeList(item, _) => {
            std::slice::from_ref(item)
        }
        _ => &[],
    };
    // SAFETY: the caller vouches for the array, and no more children are visited than it has.
    unsafe {
        if data_type.is_null() {
            (*array).n_buffers = 0;
        }
        for (index, child) in children.iter().enumerate().take((*array).n_children as usize) {
            drop_buffers_of_nulls(*(*array).children.add(index), child.data_type());
        }
    }
}
