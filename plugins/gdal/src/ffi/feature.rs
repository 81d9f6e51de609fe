//! One feature. Fields and geometries are named by their index in the layer.

use std::ffi::c_int;
use std::ptr::null_mut;

use geoferry_plugin::{Date, DateTime, Time};

use super::api::{Api, Handle};
use super::{OgrLayer, Scope, bytes_of};

const LITTLE_ENDIAN: c_int = 1;
const NO_ID: i64 = -1;
/// Zones count quarters of an hour from this. 0 and 1 say that the zone is not known.
const UTC: c_int = 100;

pub struct Feature<'a> {
    api: &'static Api,
    layer: &'a OgrLayer,
    handle: Handle,
}

/// A date and time as GDAL holds it, which need not exist.
#[derive(Default)]
pub struct Clock {
    /// Year, month, day, hour and minute.
    parts: [c_int; 5],
    second: f32,
    zone: c_int,
}

impl Clock {
    pub fn date(&self) -> Option<Date> {
        Date::new(self.parts[0], self.parts[1].try_into().ok()?, self.parts[2].try_into().ok()?)
    }

    /// To the millisecond, as GDAL itself takes its single-precision seconds.
    pub fn time(&self) -> Option<Time> {
        let millis = ((f64::from(self.second) * 1000.0).round() as u32).min(59_999);
        let [hour, minute] = [self.parts[3], self.parts[4]].map(|part| part as u32);
        Time::new(hour, minute, millis / 1000, millis % 1000 * 1_000_000).filter(|_| self.second <= 60.0)
    }

    pub fn offset_minutes(&self) -> Option<i16> {
        (self.zone > 1).then(|| ((self.zone - UTC) * 15) as i16)
    }
}

impl<'a> Feature<'a> {
    /// # Safety
    /// `handle` is NULL or a feature of that layer, which the caller gives up.
    #[inline]
    pub(super) unsafe fn owning(layer: &'a OgrLayer, handle: Handle) -> Option<Self> {
        (!handle.is_null()).then(|| Self { api: layer.api(), layer, handle })
    }

    pub fn id(&self) -> i64 {
        // SAFETY: the handle is valid.
        unsafe { (self.api.OGR_F_GetFID)(self.handle) }
    }

    /// In OGR's style language. Empty if there is none.
    pub fn style(&self) -> &[u8] {
        // SAFETY: the handle is valid, and the feature owns the string.
        unsafe { bytes_of((self.api.OGR_F_GetStyleString)(self.handle)) }
    }

    pub fn has_value(&self, field: usize) -> bool {
        // SAFETY: the handle is valid, and callers count fields by the layer's definition.
        unsafe { (self.api.OGR_F_IsFieldSetAndNotNull)(self.handle, field as c_int) != 0 }
    }

    pub fn is_set(&self, field: usize) -> bool {
        // SAFETY: as for `has_value`.
        unsafe { (self.api.OGR_F_IsFieldSet)(self.handle, field as c_int) != 0 }
    }

    pub fn integer(&self, field: usize) -> i64 {
        // SAFETY: the handle is valid.
        unsafe { (self.api.OGR_F_GetFieldAsInteger64)(self.handle, field as c_int) }
    }

    pub fn real(&self, field: usize) -> f64 {
        // SAFETY: the handle is valid.
        unsafe { (self.api.OGR_F_GetFieldAsDouble)(self.handle, field as c_int) }
    }

    pub fn text(&mut self, field: usize) -> &[u8] {
        // SAFETY: the string lasts until the next call on the feature, which the borrow prevents.
        unsafe { bytes_of((self.api.OGR_F_GetFieldAsString)(self.handle, field as c_int)) }
    }

    pub fn clock(&self, field: usize) -> Clock {
        let mut clock = Clock::default();
        let Clock { parts: [year, month, day, hour, minute], second, zone } = &mut clock;
        let get = self.api.OGR_F_GetFieldAsDateTimeEx;
        // SAFETY: the handle is valid, and so are the places to fill.
        unsafe { get(self.handle, field as c_int, year, month, day, hour, minute, second, zone) };
        clock
    }

    fn list<T>(&self, field: usize, get: unsafe extern "C" fn(Handle, c_int, *mut c_int) -> *const T) -> &[T] {
        let mut count = 0;
        // SAFETY: each of GDAL's list getters gives NULL, or so many items that last until the field is changed.
        unsafe {
            let items = get(self.handle, field as c_int, &mut count);
            if items.is_null() { &[] } else { std::slice::from_raw_parts(items, count.max(0) as usize) }
        }
    }

    pub fn bytes(&self, field: usize) -> &[u8] {
        self.list(field, self.api.OGR_F_GetFieldAsBinary)
    }

    pub fn integers(&self, field: usize) -> &[c_int] {
        self.list(field, self.api.OGR_F_GetFieldAsIntegerList)
    }

    pub fn long_integers(&self, field: usize) -> &[i64] {
        self.list(field, self.api.OGR_F_GetFieldAsInteger64List)
    }

    pub fn reals(&self, field: usize) -> &[f64] {
        self.list(field, self.api.OGR_F_GetFieldAsDoubleList)
    }

    pub fn texts(&self, field: usize) -> Vec<&[u8]> {
        // SAFETY: the result is NULL or a list that ends in NULL, and lasts until the field is changed.
        unsafe {
            let list = (self.api.OGR_F_GetFieldAsStringList)(self.handle, field as c_int);
            let items = (0..).take_while(|_| !list.is_null()).map(|index| *list.add(index));
            items.take_while(|item| !item.is_null()).map(|item| bytes_of(item)).collect()
        }
    }

    /// Appends a geometry as ISO WKB, or nothing if the feature has none.
    pub fn write_wkb(&self, column: usize, out: &mut Vec<u8>) -> Result<(), &'static str> {
        // SAFETY: the geometry is NULL or the feature's, and the buffer has the size that GDAL asks for.
        unsafe {
            let geometry = (self.api.OGR_F_GetGeomFieldRef)(self.handle, column as c_int);
            if geometry.is_null() {
                return Ok(());
            }
            let start = out.len();
            out.resize(start + (self.api.OGR_G_WkbSizeEx)(geometry), 0);
            let status = (self.api.OGR_G_ExportToIsoWkb)(geometry, LITTLE_ENDIAN, out[start..].as_mut_ptr());
            if status == 0 { Ok(()) } else { Err("GDAL cannot give the geometry as WKB") }
        }
    }

    pub fn unset(&mut self, field: usize) {
        // SAFETY: the handle is valid.
        unsafe { (self.api.OGR_F_UnsetField)(self.handle, field as c_int) }
    }

    pub fn set_null(&mut self, field: usize) {
        // SAFETY: the handle is valid.
        unsafe { (self.api.OGR_F_SetFieldNull)(self.handle, field as c_int) }
    }

    pub fn set_integer(&mut self, field: usize, value: i64) {
        // SAFETY: the handle is valid.
        unsafe { (self.api.OGR_F_SetFieldInteger64)(self.handle, field as c_int, value) }
    }

    pub fn set_real(&mut self, field: usize, value: f64) {
        // SAFETY: the handle is valid.
        unsafe { (self.api.OGR_F_SetFieldDouble)(self.handle, field as c_int, value) }
    }

    /// Adds a NUL to `text`. GDAL takes it up to the first.
    pub fn set_text(&mut self, field: usize, text: &mut Vec<u8>) {
        text.push(0);
        // SAFETY: the handle is valid, and GDAL copies the string.
        unsafe { (self.api.OGR_F_SetFieldString)(self.handle, field as c_int, text.as_ptr().cast()) }
    }

    pub fn set_bytes(&mut self, field: usize, bytes: &[u8]) {
        let length = bytes.len().try_into().unwrap_or(c_int::MAX);
        // SAFETY: the handle is valid, and GDAL copies no more bytes than there are.
        unsafe { (self.api.OGR_F_SetFieldBinary)(self.handle, field as c_int, length, bytes.as_ptr()) }
    }

    pub fn set_clock(&mut self, field: usize, when: DateTime) {
        let ((year, month, day), (hour, minute, second)) = (when.date.year_month_day(), when.time.hour_minute_second());
        let [month, day, hour, minute] = [month, day, hour, minute].map(|part| part as c_int);
        let second = second as f32 + when.time.nanosecond() as f32 / 1e9;
        let zone = when.offset_minutes.map_or(0, |minutes| UTC + c_int::from(minutes) / 15);
        let set = self.api.OGR_F_SetFieldDateTimeEx;
        // SAFETY: the handle is valid.
        unsafe { set(self.handle, field as c_int, year, month, day, hour, minute, second, zone) }
    }

    /// Adds the feature to its layer, with this id and geometry. It can then be filled again.
    pub fn add(&mut self, scope: &Scope, id: Option<i64>, wkb: Option<&[u8]>) -> Result<(), String> {
        let (api, mut geometry) = (self.api, null_mut());
        // SAFETY: the handles are valid, GDAL reads no further than the length, and the feature takes the geometry over.
        let is_added = unsafe {
            if wkb
                .is_some_and(|wkb| (api.OGR_G_CreateFromWkbEx)(wkb.as_ptr(), null_mut(), &mut geometry, wkb.len()) != 0)
            {
                return scope.checked(None);
            }
            (api.OGR_F_SetGeomFieldDirectly)(self.handle, 0, geometry);
            (api.OGR_F_SetFID)(self.handle, id.unwrap_or(NO_ID));
            (api.OGR_L_CreateFeature)(self.layer.handle, self.handle) == 0
        };
        scope.checked(is_added.then_some(()))
    }
}

impl Drop for Feature<'_> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the feature is ours.
        unsafe { (self.api.OGR_F_Destroy)(self.handle) }
    }
}
