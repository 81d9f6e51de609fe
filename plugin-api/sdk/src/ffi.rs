//! The C side of the SDK. Only [`export_format!`](crate::export_format) uses it from outside.
#![allow(unsafe_code)]

pub(crate) mod context;
mod feature;
mod log;
pub(crate) mod mapping_file;
mod reader;
mod writer;

pub use geoferry_abi as abi;
pub use reader::create_reader;
pub use writer::create_writer;

/// Exports a [`Reader`](crate::Reader), a [`Writer`](crate::Writer) or both from a `cdylib` crate:
/// `export_format!(reader: MyReader, writer: MyWriter);`
#[macro_export]
macro_rules! export_format {
    (reader: $reader:ty $(, writer: $writer:ty)? $(,)?) => {
        $crate::export_format!(@version);
        $crate::export_format!(@create FME_createReader, create_reader, GfReader, $reader);
        $($crate::export_format!(@create FME_createWriter, create_writer, GfWriter, $writer);)?
    };
    (writer: $writer:ty $(,)?) => {
        $crate::export_format!(@version);
        $crate::export_format!(@create FME_createWriter, create_writer, GfWriter, $writer);
    };
    (@version) => {
        #[unsafe(no_mangle)]
        extern "C" fn geoferry_abi_version() -> u32 {
            $crate::ffi::abi::GF_ABI_VERSION
        }

        #[unsafe(no_mangle)]
        extern "C" fn geoferry_layout_abi_stable_0_11() -> &'static $crate::ffi::abi::Layout {
            $crate::ffi::abi::layout()
        }
    };
    (@create $symbol:ident, $create:ident, $object:ident, $format:ty) => {
        #[unsafe(no_mangle)]
        #[allow(non_snake_case)]
        unsafe extern "C" fn $symbol(
            host: *const $crate::ffi::abi::GfHost,
            type_name: *const ::std::ffi::c_char,
            keyword: *const ::std::ffi::c_char,
            mapping: *const $crate::ffi::abi::GfMappingFile,
            object: *mut $crate::ffi::abi::$object,
        ) -> $crate::ffi::abi::GfStatus {
            // SAFETY: only the host calls this, with what the contract promises.
            unsafe { $crate::ffi::$create::<$format>(host, type_name, keyword, mapping, object) }
        }
    };
}
