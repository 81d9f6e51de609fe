//! The host's services, made safe.

use std::ffi::{CStr, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::ptr::null;
use std::sync::Arc;

use geoferry_abi::*;
use geoferry_data::Origin;
use geoferry_data::ffi::{HeldError, c_string, error_from_c, text_from_c};

use super::mapping_file::MappingFile;
use crate::{Error, Loss, Mode, Result, Table, Target, Verdict};

/// A way to write a CRS down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[repr(i32)]
pub enum CrsForm {
    Name = GF_CRS_NAME,
    Wkt1Gdal = GF_CRS_WKT1_GDAL,
    Wkt1Esri = GF_CRS_WKT1_ESRI,
    Wkt2 = GF_CRS_WKT2,
    ProjJson = GF_CRS_PROJJSON,
}

/// What the host lends to one reader or writer. Clones are cheap, and any thread may use them.
#[derive(Clone)]
pub struct Context(Arc<Lent>);

/// Holds one reference to the host object, which keeps the mapping file alive too.
struct Lent {
    host: *const GfHost,
    mapping: *const GfMappingFile,
    format_name: String,
    keyword: String,
}

// SAFETY: the contract lets any thread call the host and the mapping file.
unsafe impl Send for Lent {}
// SAFETY: as above.
unsafe impl Sync for Lent {}

impl Drop for Lent {
    fn drop(&mut self) {
        // SAFETY: this matches the `retain` in `Context::new`.
        unsafe { ((*self.host).release)(self.host) }
    }
}

/// Holds one reference to a table's origin.
struct RetainedOrigin {
    origin: *const (),
    release: unsafe extern "C" fn(*const ()),
}

// SAFETY: an origin is only ever handed back to the host, which any thread may do.
unsafe impl Send for RetainedOrigin {}
// SAFETY: as above.
unsafe impl Sync for RetainedOrigin {}

impl Drop for RetainedOrigin {
    fn drop(&mut self) {
        // SAFETY: this matches the `retain_origin` in `Context::retain_origin`.
        unsafe { (self.release)(self.origin) }
    }
}

/// # Safety
/// `text` is NULL or ends in NUL.
pub(super) unsafe fn copied(text: *const c_char) -> Option<String> {
    // SAFETY: the caller's promise is handed on, and the string is copied at once.
    unsafe { text_from_c(text) }.ok().flatten().map(str::to_owned)
}

impl Context {
    /// # Safety
    /// The arguments are those that the host gave to a create function.
    pub(super) unsafe fn new(
        host: *const GfHost,
        type_name: *const c_char,
        keyword: *const c_char,
        mapping: *const GfMappingFile,
    ) -> Self {
        // SAFETY: the host object and both strings are valid during the create function.
        let (format_name, keyword) = unsafe {
            super::log::forward_to((*host).log);
            ((*host).retain)(host);
            (copied(type_name).unwrap_or_default(), copied(keyword).unwrap_or_default())
        };
        Self(Arc::new(Lent { host, mapping, format_name, keyword }))
    }

    fn host(&self) -> &GfHost {
        // SAFETY: `Lent` keeps the object alive, and the host never changes it.
        unsafe { &*self.0.host }
    }

    /// The format's short name. One library may serve several.
    pub fn format_name(&self) -> &str {
        &self.0.format_name
    }

    /// The prefix of this reader's or writer's directives in the mapping file.
    pub fn keyword(&self) -> &str {
        &self.0.keyword
    }

    pub fn mapping_file(&self) -> MappingFile<'_> {
        // SAFETY: the mapping file lasts as long as the host object, and the host never changes it.
        MappingFile::new(unsafe { &*self.0.mapping }, self.keyword(), self.format_name())
    }

    /// A setting's value, or else its default in the metafile. The host has checked it against the metafile, and spells
    /// a choice as the metafile does.
    pub fn setting(&self, name: &str) -> Option<String> {
        // SAFETY: the name outlives the call, and the result is NULL or a string of the host's.
        unsafe { copied((self.host().setting)(self.0.host, c_string(name).as_ptr())) }
    }

    /// A yes or no setting, or `default` if it has no value.
    pub fn flag(&self, name: &str, default: bool) -> bool {
        self.setting(name).map_or(default, |value| ["yes", "true"].iter().any(|yes| value.eq_ignore_ascii_case(yes)))
    }

    /// How many tasks run at once.
    pub fn thread_count(&self) -> usize {
        // SAFETY: the host object is alive.
        unsafe { (self.host().thread_count)(self.0.host) }.max(1)
    }

    pub(crate) fn spawn<F: FnOnce() + Send + 'static>(&self, task: F) {
        unsafe extern "C" fn run<F: FnOnce()>(data: *mut ()) {
            // SAFETY: `data` is the box made below, and the host calls this once.
            let task = unsafe { Box::from_raw(data.cast::<F>()) };
            // `OrderedTasks` reports a task's panic; this only keeps it from reaching C.
            let _ = catch_unwind(AssertUnwindSafe(task));
        }
        let task = GfTask { data: Box::into_raw(Box::new(task)).cast(), run: run::<F> };
        // SAFETY: the task owns its data, which may move to another thread.
        unsafe { (self.host().spawn)(self.0.host, task) }
    }

    /// Says how far a reader is through its dataset, in any unit.
    pub fn progress(&self, done: u64, total: u64) {
        // SAFETY: the host object is alive.
        unsafe { (self.host().progress)(self.0.host, done, total) }
    }

    /// Fails once the user has stopped the job. Call it now and then within long work.
    pub fn check_cancelled(&self) -> Result<()> {
        // SAFETY: the host object is alive.
        if unsafe { (self.host().is_cancelled)(self.0.host) } { Err(Error::cancelled()) } else { Ok(()) }
    }

    /// A folder for temporary files, which the host removes.
    pub fn scratch_folder(&self) -> Result<PathBuf> {
        // SAFETY: the result is NULL or a string of the host's.
        unsafe { copied((self.host().scratch_folder)(self.0.host)) }.map(Into::into).ok_or_else(|| self.last_error())
    }

    /// A CRS, given in any form, in this one.
    pub fn crs_text(&self, crs: &str, form: CrsForm) -> Result<String> {
        self.crs_in_form(crs, form as GfCrsForm).map(Option::unwrap_or_default)
    }

    /// The authority and code of a CRS, such as `EPSG` and `25832`, if one lists it.
    pub fn crs_code(&self, crs: &str) -> Result<Option<(String, String)>> {
        let code = self.crs_in_form(crs, GF_CRS_AUTHORITY_CODE)?;
        Ok(code.and_then(|code| code.split_once(':').map(|(authority, code)| (authority.into(), code.into()))))
    }

    fn crs_in_form(&self, crs: &str, form: GfCrsForm) -> Result<Option<String>> {
        let mut text = null();
        // SAFETY: the arguments outlive the call, which leaves NULL or a string of the host's in `text`.
        unsafe {
            let status = (self.host().crs_text)(self.0.host, c_string(crs).as_ptr(), form, &mut text);
            if status == GF_OK { Ok(copied(text)) } else { Err(self.last_error()) }
        }
    }

    /// Whether both are the same CRS, axis order aside.
    pub fn crs_equal(&self, first: &str, second: &str) -> bool {
        // SAFETY: the strings outlive the call.
        unsafe { (self.host().crs_equal)(self.0.host, c_string(first).as_ptr(), c_string(second).as_ptr()) }
    }

    /// Counts things that were adapted because the format has no such kind of thing. The user is warned once for each
    /// `what`, as "what (count)". Nothing is said for a count of 0.
    pub fn adapted(&self, what: &str, count: u64) {
        if count > 0 {
            // SAFETY: the string outlives the call.
            unsafe { (self.host().adapted)(self.0.host, c_string(what).as_ptr(), count) }
        }
    }

    /// Warns the user once, however often it is called with these words.
    pub fn warn(&self, what: &str) {
        // SAFETY: the string outlives the call.
        unsafe { (self.host().adapted)(self.0.host, c_string(what).as_ptr(), 0) }
    }

    /// Asks what to do about a row of a table that [`Writer::write`](crate::Writer::write) was given. Unless the user has
    /// allowed the loss, this is an error that names file, row, column and remedy.
    pub fn report_loss(&self, table: &Table, row: usize, loss: Loss<'_>) -> Result<Verdict> {
        let origin = table.origin().and_then(|origin| origin.downcast_ref::<RetainedOrigin>());
        let strings = [loss.column, Some(loss.what), loss.remedy].map(|text| text.map(c_string));
        let [column, what, remedy] = strings.each_ref().map(|text| text.as_deref().map_or(null(), CStr::as_ptr));
        let origin = origin.map_or(null(), |retained| retained.origin);
        let loss = GfLoss { origin, row, column, what, remedy, whole_row: loss.whole_row };
        // SAFETY: the strings outlive the call, and the table keeps its origin retained.
        match unsafe { (self.host().report_loss)(self.0.host, &loss) } {
            GF_ACCEPT_CHANGE => Ok(Verdict::AcceptChange),
            GF_LEAVE_ROW_OUT => Ok(Verdict::LeaveRowOut),
            _ => Err(self.last_error()),
        }
    }

    /// Names a file beside the target, such as a stale index, that must go when the new files are published.
    pub fn supersede(&self, file_name: &str) {
        // SAFETY: the string outlives the call.
        unsafe { (self.host().supersede)(self.0.host, c_string(file_name).as_ptr()) }
    }

    fn last_error(&self) -> Error {
        // SAFETY: the result is NULL or lasts until this thread next calls the host, and it is copied at once.
        unsafe {
            (self.host().last_error)(self.0.host).as_ref().map(|e| error_from_c(e.code, e.message, Some(&e.position)))
        }
        .unwrap_or_else(|| Error::bug("the host failed without a reason"))
    }

    /// # Safety
    /// `origin` is NULL or that of the table that is being written.
    pub(super) unsafe fn retain_origin(&self, origin: *const ()) -> Option<Origin> {
        (!origin.is_null()).then(|| {
            // SAFETY: the caller vouches for the origin.
            unsafe { (self.host().retain_origin)(origin) };
            Arc::new(RetainedOrigin { origin, release: self.host().release_origin }) as Origin
        })
    }

    pub(super) fn target(&self, dataset: String, parameters: Vec<String>) -> Result<Target> {
        // SAFETY: the result is NULL or lasts as long as the host object.
        let target =
            unsafe { (self.host().target)(self.0.host).as_ref() }.ok_or(Error::bug("a writer has no target"))?;
        let mode = match target.mode {
            GF_MODE_CREATE => Mode::Create,
            GF_MODE_REPLACE => Mode::Replace,
            GF_MODE_APPEND => Mode::Append,
            GF_MODE_UPSERT => Mode::Upsert,
            other => return Err(Error::unsupported(format!("this plugin does not know write mode {other}"))),
        };
        // SAFETY: both are strings of the host's.
        let [path, extension] = [target.path, target.extension].map(|text| unsafe { copied(text) }.unwrap_or_default());
        // SAFETY: it is a list of the host's.
        let keys = unsafe { geoferry_data::ffi::strings_from_c(target.keys) }.unwrap_or_default();
        Ok(Target {
            dataset,
            published_path: path.into(),
            in_place: target.in_place,
            mode,
            extension,
            keys,
            parameters,
        })
    }

    /// Runs one method for the host, turning an error or a panic into a recorded failure.
    pub(super) fn answer(&self, method: impl FnOnce() -> Result<GfStatus>) -> GfStatus {
        let outcome = catch_unwind(AssertUnwindSafe(method)).unwrap_or_else(|panic| Err(Error::from_panic(&*panic)));
        outcome.unwrap_or_else(|error| {
            let held = HeldError::new(&error);
            let GfError { code, message, position } = held.as_c();
            // SAFETY: `held` keeps the strings through the call.
            unsafe { (self.host().fail)(self.0.host, *code, *message, position) }
        })
    }
}
