//! The extension by which a reader divides a layer.

use std::ffi::{CStr, c_char};

use crate::GfStatus;

/// The name for which a reader's `get_extension` gives [`GfPartitionMethods`].
///
/// cbindgen:ignore
pub const PARTITIONS: &CStr = c"geoferry.partitions";

/// The revision of the reader's extension `geoferry.partitions` that is a `GfPartitionMethods`.
pub const GF_PARTITIONS_REVISION: u32 = 1;

/// Some of a layer's features, which follow each other.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct GfPartition {
    /// The plugin's own description of them. Another process or machine may be given it, so it holds no pointer.
    pub bytes: *const u8,
    pub size: usize,
    /// How many features of the layer come before them. The host adds it to the rows that its errors name.
    pub rows_before: u64,
}

/// What a reader's `get_extension` gives for `geoferry.partitions`. The host asks before `open`. Both are required.
#[repr(C)]
pub struct GfPartitionMethods {
    /// Divides a layer into at most `most` partitions of about one size, and into none if it cannot be divided. One after
    /// another they hold exactly the features of a plain read. The reader has been opened for data, and is closed without
    /// being read. The list is the reader's and lasts until the next call.
    pub divide: Option<
        unsafe extern "C" fn(
            state: *mut (),
            layer: *const c_char,
            most: u32,
            partitions: *mut *const GfPartition,
            count: *mut usize,
        ) -> GfStatus,
    >,
    /// Called before `open`, on a reader with the same settings that is asked for that layer alone, for its schema or its
    /// data. It then gives only the partition's features, also in a search, and the schema of the whole layer. The host
    /// sees to it that the dataset's own file is as it was; if anything else that the features depend on has changed, fail.
    pub set_partition: Option<unsafe extern "C" fn(state: *mut (), bytes: *const u8, size: usize) -> GfStatus>,
}
