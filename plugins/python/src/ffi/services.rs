//! What the host lends, as Python is given it.

use std::ffi::c_char;
use std::ptr::null;

use geoferry_abi::*;
use geoferry_cpython::{Host, Severity, fields, text};
use geoferry_data::ffi::{c_string, error_from_c, strings_from_c};
use geoferry_data::{Error, Result, Value};

use super::borrowed;

/// It belongs to one reader or writer, and so lasts no longer than what it points to.
pub struct Services {
    pub(super) host: *const GfHost,
    mapping: *const GfMappingFile,
    pub type_name: String,
    pub keyword: String,
}

impl Services {
    /// # Safety
    /// The arguments are those that the host gave to a create function, and the result is gone once `destroy` returns.
    pub(super) unsafe fn new(
        host: *const GfHost,
        type_name: *const c_char,
        keyword: *const c_char,
        mapping: *const GfMappingFile,
    ) -> Self {
        // SAFETY: both are strings, and are copied at once.
        let [type_name, keyword] =
            [type_name, keyword].map(|name| unsafe { borrowed(name) }.unwrap_or_default().into());
        Self { host, mapping, type_name, keyword }
    }

    pub fn setting(&self, name: &str) -> Option<String> {
        // SAFETY: the host is lent, the name outlives the call, and the result is NULL or a string of the host's.
        unsafe { borrowed(((*self.host).setting)(self.host, c_string(name).as_ptr())) }.map(String::from)
    }

    /// The words of each line of the mapping file.
    pub fn lines(&self) -> Vec<Vec<String>> {
        // SAFETY: the mapping file is lent, and the lists are the host's.
        unsafe {
            ((*self.mapping).start_iteration)(self.mapping);
            std::iter::from_fn(|| strings_from_c(((*self.mapping).next_line)(self.mapping))).collect()
        }
    }

    pub fn macros(&self) -> Vec<(String, String)> {
        // SAFETY: the mapping file is lent, each name outlives its call, and the results are the host's.
        unsafe {
            let GfMappingFile { get_macro_names, get_macro_value_expanded: value_of, .. } = *self.mapping;
            let with_value = |name: String| {
                let value = borrowed(value_of(self.mapping, c_string(&name).as_ptr()));
                (name, value.unwrap_or_default().to_owned())
            };
            strings_from_c(get_macro_names(self.mapping)).into_iter().flatten().map(with_value).collect()
        }
    }

    fn crs_text(&self, crs: &str, form: &str) -> Result<Option<String>> {
        let form = match form {
            "authority_code" => GF_CRS_AUTHORITY_CODE,
            "name" => GF_CRS_NAME,
            "esri_wkt" => GF_CRS_WKT1_ESRI,
            _ => GF_CRS_WKT1_GDAL,
        };
        let mut found = null();
        // SAFETY: the host is lent, the arguments outlive the call, and its string or its error is copied at once.
        unsafe {
            if ((*self.host).crs_text)(self.host, c_string(crs).as_ptr(), form, &mut found) == GF_OK {
                return Ok(borrowed(found).map(String::from));
            }
            let error = ((*self.host).last_error)(self.host).as_ref();
            Err(error_from_c(GF_ERROR_DATA, error.map_or(null(), |error| error.message), None))
        }
    }
}

impl Host for Services {
    fn is_cancelled(&self) -> bool {
        // SAFETY: the host is lent.
        unsafe { ((*self.host).is_cancelled)(self.host) }
    }

    fn log(&self, severity: Severity, message: &str) {
        let level = match severity {
            Severity::Debug => GF_LOG_DEBUG,
            Severity::Information => GF_LOG_INFO,
            Severity::Warning => GF_LOG_WARNING,
            Severity::Error => GF_LOG_ERROR,
        };
        // SAFETY: the host is lent, and the message outlives the call.
        unsafe { ((*self.host).log)(self.host, level, c_string(message).as_ptr()) }
    }

    fn answer(&self, question: &str, arguments: Vec<Value<'_>>) -> Result<Value<'static>> {
        let found = match question {
            "setting" => {
                let [name] = fields(Value::List(arguments))?;
                self.setting(&text(name)?)
            }
            "crs_text" => {
                let [crs, form] = fields(Value::List(arguments))?;
                self.crs_text(&text(crs)?, &text(form)?)?
            }
            "progress" => {
                // SAFETY: the host is lent.
                unsafe { ((*self.host).progress)(self.host, 0, 0) };
                None
            }
            _ => return Err(Error::unsupported(format!("{question} is not provided by geoferry to a format"))),
        };
        Ok(found.map_or(Value::Null, Value::from))
    }
}
