//! The functions that the bridge calls, as GDAL 3.6's headers declare them. Enums are `c_int`.

use std::ffi::{c_char, c_int, c_uint, c_void};

use geoferry_plugin::arrow_array::ffi_stream::FFI_ArrowArrayStream;
use libloading::Library;

pub type Handle = *mut c_void;
pub type Text = *const c_char;
pub type Texts = *const *const c_char;
type Out = *mut c_int;
type ErrorHandler = unsafe extern "system" fn(c_int, c_int, Text);
type Fetch = unsafe extern "C" fn(Text, Texts, Handle, Handle, Handle, Handle, Handle) -> *mut HttpResult;

/// `CPLHTTPResult`.
#[repr(C)]
pub struct HttpResult {
    pub status: c_int,
    content_type: Text,
    pub error: Text,
    length: c_int,
    capacity: c_int,
    data: Handle,
    headers: Texts,
    mime_part_count: c_int,
    mime_parts: Handle,
}

macro_rules! functions {
    ($($name:ident($($argument:ty),*) $(-> $result:ty)?;)*) => {
        #[allow(non_snake_case)]
        pub struct Api {
            $(pub $name: unsafe extern "C" fn($($argument),*) $(-> $result)?,)*
        }

        impl Api {
            /// Fails with the name of a function that the library lacks.
            ///
            /// # Safety
            /// The library is GDAL, and is never unloaded.
            pub unsafe fn of(library: &Library) -> Result<Self, &'static str> {
                // SAFETY: each type is that of GDAL's header, whose C API does not change.
                unsafe { Ok(Self { $($name: *library.get(stringify!($name)).or(Err(stringify!($name)))?,)* }) }
            }
        }
    };
}

functions! {
    GDALAllRegister();
    GDALVersionInfo(Text) -> Text;
    CPLPushErrorHandler(ErrorHandler);
    CPLPopErrorHandler();
    CPLGetThreadLocalConfigOption(Text, Text) -> Text;
    CPLSetThreadLocalConfigOption(Text, Text);
    CPLHTTPPushFetchCallback(Fetch, Handle) -> c_int;
    CPLHTTPPopFetchCallback() -> c_int;
    CPLCalloc(usize, usize) -> Handle;
    CPLStrdup(Text) -> Text;
    VSIFree(Handle);

    GDALGetDriverCount() -> c_int;
    GDALGetDriver(c_int) -> Handle;
    GDALGetDriverByName(Text) -> Handle;
    GDALGetDriverShortName(Handle) -> Text;
    GDALGetMetadataItem(Handle, Text, Text) -> Text;
    GDALOpenEx(Text, c_uint, Texts, Texts, Texts) -> Handle;
    GDALCreate(Handle, Text, c_int, c_int, c_int, c_int, Texts) -> Handle;
    GDALClose(Handle);
    GDALGetDatasetDriver(Handle) -> Handle;
    GDALDatasetGetLayerCount(Handle) -> c_int;
    GDALDatasetGetLayer(Handle, c_int) -> Handle;
    GDALDatasetIsLayerPrivate(Handle, c_int) -> c_int;
    GDALDatasetCreateLayer(Handle, Text, Handle, c_uint, Texts) -> Handle;
    GDALDatasetDeleteLayer(Handle, c_int) -> c_int;
    GDALDatasetStartTransaction(Handle, c_int) -> c_int;
    GDALDatasetCommitTransaction(Handle) -> c_int;
    GDALDatasetExecuteSQL(Handle, Text, Handle, Text) -> Handle;
    GDALDatasetReleaseResultSet(Handle, Handle);

    OGR_L_GetName(Handle) -> Text;
    OGR_L_GetLayerDefn(Handle) -> Handle;
    OGR_L_GetFIDColumn(Handle) -> Text;
    OGR_L_GetSpatialRef(Handle) -> Handle;
    OGR_L_GetFeatureCount(Handle, c_int) -> i64;
    OGR_L_TestCapability(Handle, Text) -> c_int;
    OGR_L_ResetReading(Handle);
    OGR_L_GetNextFeature(Handle) -> Handle;
    OGR_L_SetIgnoredFields(Handle, Texts) -> c_int;
    OGR_L_SetSpatialFilter(Handle, Handle);
    OGR_L_SetSpatialFilterRect(Handle, f64, f64, f64, f64);
    OGR_L_GetArrowStream(Handle, *mut FFI_ArrowArrayStream, Texts) -> bool;
    OGR_L_CreateField(Handle, Handle, c_int) -> c_int;
    OGR_L_CreateFeature(Handle, Handle) -> c_int;

    OGR_FD_GetFieldCount(Handle) -> c_int;
    OGR_FD_GetFieldDefn(Handle, c_int) -> Handle;
    OGR_FD_GetGeomFieldCount(Handle) -> c_int;
    OGR_FD_GetGeomFieldDefn(Handle, c_int) -> Handle;
    OGR_GFld_GetNameRef(Handle) -> Text;
    OGR_GFld_GetType(Handle) -> c_uint;
    OGR_GFld_GetSpatialRef(Handle) -> Handle;
    OGR_Fld_Create(Text, c_int) -> Handle;
    OGR_Fld_Destroy(Handle);
    OGR_Fld_GetNameRef(Handle) -> Text;
    OGR_Fld_GetType(Handle) -> c_int;
    OGR_Fld_GetSubType(Handle) -> c_int;
    OGR_Fld_GetWidth(Handle) -> c_int;
    OGR_Fld_GetPrecision(Handle) -> c_int;
    OGR_Fld_SetSubType(Handle, c_int);
    OGR_Fld_SetWidth(Handle, c_int);
    OGR_Fld_SetPrecision(Handle, c_int);

    OGR_F_Create(Handle) -> Handle;
    OGR_F_Destroy(Handle);
    OGR_F_GetFID(Handle) -> i64;
    OGR_F_SetFID(Handle, i64) -> c_int;
    OGR_F_IsFieldSet(Handle, c_int) -> c_int;
    OGR_F_IsFieldSetAndNotNull(Handle, c_int) -> c_int;
    OGR_F_GetFieldAsInteger64(Handle, c_int) -> i64;
    OGR_F_GetFieldAsDouble(Handle, c_int) -> f64;
    OGR_F_GetFieldAsString(Handle, c_int) -> Text;
    OGR_F_GetFieldAsBinary(Handle, c_int, Out) -> *const u8;
    OGR_F_GetFieldAsDateTimeEx(Handle, c_int, Out, Out, Out, Out, Out, *mut f32, Out) -> c_int;
    OGR_F_GetFieldAsIntegerList(Handle, c_int, Out) -> *const c_int;
    OGR_F_GetFieldAsInteger64List(Handle, c_int, Out) -> *const i64;
    OGR_F_GetFieldAsDoubleList(Handle, c_int, Out) -> *const f64;
    OGR_F_GetFieldAsStringList(Handle, c_int) -> Texts;
    OGR_F_GetStyleString(Handle) -> Text;
    OGR_F_GetGeomFieldRef(Handle, c_int) -> Handle;
    OGR_F_UnsetField(Handle, c_int);
    OGR_F_SetFieldNull(Handle, c_int);
    OGR_F_SetFieldInteger64(Handle, c_int, i64);
    OGR_F_SetFieldDouble(Handle, c_int, f64);
    OGR_F_SetFieldString(Handle, c_int, Text);
    OGR_F_SetFieldBinary(Handle, c_int, c_int, *const u8);
    OGR_F_SetFieldDateTimeEx(Handle, c_int, c_int, c_int, c_int, c_int, c_int, f32, c_int);
    OGR_F_SetGeomFieldDirectly(Handle, c_int, Handle) -> c_int;

    OGR_G_CreateFromWkbEx(*const u8, Handle, *mut Handle, usize) -> c_int;
    OGR_G_WkbSizeEx(Handle) -> usize;
    OGR_G_ExportToIsoWkb(Handle, c_int, *mut u8) -> c_int;

    OSRNewSpatialReference(Text) -> Handle;
    OSRRelease(Handle);
    OSRImportFromEPSG(Handle, c_int) -> c_int;
    OSRSetAxisMappingStrategy(Handle, c_int);
    OSRIsGeographic(Handle) -> c_int;
    OSRIsLocal(Handle) -> c_int;
    OSRExportToWktEx(Handle, *mut *mut c_char, Texts) -> c_int;
}
