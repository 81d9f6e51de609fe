//! Drivers and datasets.

use std::path::Path;
use std::ptr::{null, null_mut};
use std::sync::Arc;

use super::api::Handle;

use super::{Crs, Declared, Gdal, OgrLayer, Scope, StringList, c_string, copied};

const UPDATE: u32 = 0x01;
const VECTOR: u32 = 0x04;
const VERBOSE_ERROR: u32 = 0x40;

#[derive(Clone, Copy)]
pub struct Driver {
    gdal: &'static Gdal,
    handle: Handle,
}

// SAFETY: a driver lasts as long as the library, and any thread may use it.
unsafe impl Send for Driver {}

impl Driver {
    pub fn named(gdal: &'static Gdal, name: &str) -> Option<Self> {
        // SAFETY: the string outlives the call.
        Self::for_vectors(gdal, unsafe { (gdal.api.GDALGetDriverByName)(c_string(name).as_ptr()) })
    }

    pub fn all(gdal: &'static Gdal) -> impl Iterator<Item = Self> {
        // SAFETY: an index out of range gives NULL.
        let handles = unsafe { (0..(gdal.api.GDALGetDriverCount)()).map(move |index| (gdal.api.GDALGetDriver)(index)) };
        handles.filter_map(move |handle| Self::for_vectors(gdal, handle))
    }

    fn for_vectors(gdal: &'static Gdal, handle: Handle) -> Option<Self> {
        Some(Self { gdal, handle }).filter(|driver| !handle.is_null() && driver.can("VECTOR"))
    }

    pub fn name(self) -> String {
        // SAFETY: the handle is valid.
        unsafe { copied((self.gdal.api.GDALGetDriverShortName)(self.handle)) }
    }

    /// An item of the driver's metadata, or nothing.
    pub fn fact(self, key: &str) -> String {
        // SAFETY: the handle is valid, and the string outlives the call.
        unsafe { copied((self.gdal.api.GDALGetMetadataItem)(self.handle, c_string(key).as_ptr(), null())) }
    }

    pub fn can(self, capability: &str) -> bool {
        self.fact(&format!("DCAP_{capability}")) == "YES"
    }
}

/// Closes the dataset when the last of its layers has gone.
pub(super) struct Owner {
    pub gdal: &'static Gdal,
    handle: Handle,
}

// SAFETY: GDAL lets a dataset move between threads, and its one reader or writer uses it on one at a time.
unsafe impl Send for Owner {}
// SAFETY: as above.
unsafe impl Sync for Owner {}

impl Drop for Owner {
    fn drop(&mut self) {
        let _collecting = Scope::enter(self.gdal);
        // SAFETY: nothing refers to the dataset any more.
        unsafe { (self.gdal.api.GDALClose)(self.handle) }
    }
}

pub struct Dataset(Arc<Owner>);

impl Dataset {
    /// Opens an absolute path with the first of these drivers that knows it.
    pub fn open(
        scope: &Scope,
        path: &Path,
        drivers: &[String],
        options: &[String],
        update: bool,
    ) -> Result<Self, String> {
        let (path, flags) =
            (c_string(&path.to_string_lossy()), VECTOR | VERBOSE_ERROR | if update { UPDATE } else { 0 });
        let (drivers, options) = (StringList::new(drivers), StringList::new(options));
        // SAFETY: the arguments outlive the call.
        let handle =
            unsafe { (scope.gdal.api.GDALOpenEx)(path.as_ptr(), flags, drivers.as_ptr(), options.as_ptr(), null()) };
        Self::owning(scope, handle)
    }

    pub fn create(scope: &Scope, driver: Driver, path: &Path, options: &[String]) -> Result<Self, String> {
        let (path, options) = (c_string(&path.to_string_lossy()), StringList::new(options));
        // SAFETY: the arguments outlive the call. The zeros say that there is no raster.
        let handle = unsafe { (scope.gdal.api.GDALCreate)(driver.handle, path.as_ptr(), 0, 0, 0, 0, options.as_ptr()) };
        Self::owning(scope, handle)
    }

    fn owning(scope: &Scope, handle: Handle) -> Result<Self, String> {
        scope.checked((!handle.is_null()).then(|| Self(Arc::new(Owner { gdal: scope.gdal, handle }))))
    }

    pub fn driver_name(&self) -> String {
        // SAFETY: the handle is valid.
        let driver = unsafe { (self.0.gdal.api.GDALGetDatasetDriver)(self.0.handle) };
        Driver::for_vectors(self.0.gdal, driver).map(Driver::name).unwrap_or_default()
    }

    pub fn layers(&self) -> Vec<OgrLayer> {
        let (api, handle) = (&self.0.gdal.api, self.0.handle);
        // SAFETY: the handle is valid, and each result is NULL or a layer of this dataset.
        unsafe {
            let indexes = 0..(api.GDALDatasetGetLayerCount)(handle);
            indexes.filter_map(|index| OgrLayer::new(&self.0, (api.GDALDatasetGetLayer)(handle, index))).collect()
        }
    }

    /// Whether the layer at this index is one of the format's own tables.
    pub fn is_private(&self, index: usize) -> bool {
        // SAFETY: the handle is valid, and GDAL checks the index.
        unsafe { (self.0.gdal.api.GDALDatasetIsLayerPrivate)(self.0.handle, index as i32) != 0 }
    }

    /// Deletes the layers whose names `is_doomed` picks. No layer of the dataset may be held.
    pub fn delete_layers(&mut self, scope: &Scope, is_doomed: impl Fn(&str) -> bool) -> Result<(), String> {
        let find = |dataset: &Self| {
            let index = dataset.layers().iter().position(|layer| is_doomed(&layer.name()));
            // The SQLite driver still lists the index of a layer that has gone, and complains of it.
            scope.failure();
            index
        };
        while let Some(index) = find(self) {
            let owner = Arc::get_mut(&mut self.0).ok_or("a layer is still in use")?;
            // SAFETY: the handle is valid, and no wrapper refers to any layer.
            let status = unsafe { (scope.gdal.api.GDALDatasetDeleteLayer)(owner.handle, index as i32) };
            scope.checked((status == 0).then_some(()))?;
        }
        Ok(())
    }

    pub fn create_layer(
        &self,
        scope: &Scope,
        name: &str,
        geometry: Declared,
        crs: Option<&Crs>,
        options: &[String],
    ) -> Result<OgrLayer, String> {
        let (name, options, crs) = (c_string(name), StringList::new(options), crs.map_or(null_mut(), |crs| crs.handle));
        let create = scope.gdal.api.GDALDatasetCreateLayer;
        // SAFETY: the arguments outlive the call, and the result is NULL or a layer of this dataset.
        scope.checked(unsafe {
            OgrLayer::new(&self.0, create(self.0.handle, name.as_ptr(), crs, geometry.code(), options.as_ptr()))
        })
    }

    /// Whether the driver has transactions of its own, and so began one.
    pub fn begin(&self, scope: &Scope) -> bool {
        // SAFETY: the handle is valid.
        let status = unsafe { (scope.gdal.api.GDALDatasetStartTransaction)(self.0.handle, 0) };
        scope.checked((status == 0).then_some(())).is_ok()
    }

    pub fn commit(&self, scope: &Scope) -> Result<(), String> {
        // SAFETY: the handle is valid.
        scope.checked((unsafe { (scope.gdal.api.GDALDatasetCommitTransaction)(self.0.handle) } == 0).then_some(()))
    }

    /// Has the OpenStreetMap driver keep only this layer's features. It would otherwise pile up the others' in memory.
    pub fn focus_on(&self, layer: &str) {
        let (api, handle) = (&self.0.gdal.api, self.0.handle);
        let statement = c_string(&format!("SET interest_layers = {layer}"));
        // SAFETY: the arguments outlive the call, and a result is handed straight back.
        unsafe {
            let result = (api.GDALDatasetExecuteSQL)(handle, statement.as_ptr(), null_mut(), null());
            if !result.is_null() {
                (api.GDALDatasetReleaseResultSet)(handle, result);
            }
        }
    }

    /// Leaves it open for good, for when closing it would crash the driver.
    pub fn abandon(self) {
        std::mem::forget(self);
    }

    /// Drivers write much of a file only now. No layer of the dataset may be held.
    pub fn close(self, scope: &Scope) -> Result<(), String> {
        drop(Arc::into_inner(self.0).ok_or("a layer is still in use")?);
        scope.checked(Some(()))
    }
}
