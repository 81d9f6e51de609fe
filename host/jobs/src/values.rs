//! Reads the values of options.

use std::fs;
use std::path::Path;

use geoferry_data::{Error, Result};
use geoferry_engine::RequestedCrs;
use geoferry_geometry::Envelope;

const CRS_FILE_EXTENSIONS: [&str; 4] = ["prj", "wkt", "json", "projjson"];
const LEAST_MEMORY: usize = 1 << 20;

/// Reads `KEY=VALUE`.
pub fn setting(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').filter(|(key, _)| !key.trim().is_empty()).ok_or("write it as KEY=VALUE")?;
    Ok((key.trim().to_owned(), value.to_owned()))
}

pub(crate) fn memory_size(text: &str) -> Result<usize, &'static str> {
    match parse_size::Config::new().with_binary().parse_size(text).map(usize::try_from) {
        Ok(Ok(bytes)) if bytes >= LEAST_MEMORY => Ok(bytes),
        Ok(Ok(_)) => Err("it must be at least 1M; give the unit, as in 256M or 2G"),
        _ => Err("it takes a size such as 256M or 2G"),
    }
}

pub(crate) fn bbox(text: &str) -> Result<Envelope, &'static str> {
    let parts = text.split([',', ' ']).filter(|part| !part.is_empty());
    let numbers: Option<Vec<f64>> =
        parts.map(|part| part.parse().ok().filter(|number: &f64| !number.is_nan())).collect();
    match numbers.as_deref() {
        Some(&[x0, y0, x1, y1]) if x0 <= x1 && y0 <= y1 => Ok(Envelope::new(x0, y0, x1, y1)),
        Some([_, _, _, _]) => Err("the smaller x and y come first: west,south,east,north"),
        _ => Err("it takes four numbers with decimal points: west,south,east,north"),
    }
}

/// A definition, or the name of a file that holds one.
pub(crate) fn crs(text: &str) -> Result<RequestedCrs> {
    let extension = Path::new(text).extension().unwrap_or_default();
    if CRS_FILE_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)) {
        let definition = fs::read_to_string(text).map_err(|error| Error::io(error).in_file(text))?;
        return RequestedCrs::parse(&definition).map_err(|error| error.in_file(text));
    }
    RequestedCrs::parse(text)
}
