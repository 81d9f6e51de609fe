//! Where a dataset is: one file, several, or a database.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, PercentEncode, utf8_percent_encode};
use serde_json::Value;

use crate::gap::{Gap, Outcome};
use crate::macros::Macros;
use crate::{values, words};

/// The present value, for what does not stop an imported workspace from taking another. Empty if there is none.
pub fn present(encoded: &str, macros: &Macros) -> String {
    let pinned = macros.pinned.take();
    let value = macros.resolve(encoded).unwrap_or_default();
    macros.pinned.replace(pinned);
    words::decode(&value)
}

/// A reader's `dataset`. FME puts each of several files in quotes, and quotes around them all.
pub fn files(encoded: &str, macros: &Macros) -> Outcome<Value> {
    if !present(encoded, macros).starts_with('"') {
        return Ok(values::text(encoded).into());
    }
    let all = values::text(&macros.resolve(encoded)?);
    let names = Vec::from_iter(all.split('"').filter(|name| !name.trim_matches([' ', ',']).is_empty()));
    Ok(if let [only] = names[..] { only.into() } else { names.into() })
}

/// The URL of a PostgreSQL database. `option` gives `HOST` and the like, decoded and with the values of their macros.
///
/// A named connection is the service of that name in libpq's service file. An encrypted password is left to the
/// password file or the environment.
pub fn postgresql(dataset: &str, option: &dyn Fn(&str) -> Outcome<String>) -> Outcome<String> {
    let [host, port, user, password, mode] = ["HOST", "PORT", "USER_NAME", "PASSWORD", "SSLMODE"].map(option);
    let (host, port, user, password, mode) = (host?, port?, user?, password?, mode?);
    option("NAMED_CONNECTION")?;
    if dataset.starts_with("postgresql://") || dataset.starts_with("postgres://") {
        return Ok(dataset.to_owned());
    }
    if dataset.contains("@Value(") {
        return Err(Gap::new("a database connection that comes from an attribute"));
    }
    if host.is_empty() {
        return Ok(format!("postgresql://?service={}", escaped(dataset)));
    }
    let password = if password.starts_with("fme_decrypt(") { String::new() } else { password };
    let parts = [("host", host), ("port", port), ("user", user), ("password", password), ("sslmode", mode)];
    let parts =
        parts.iter().filter(|(_, value)| !value.is_empty()).map(|(key, value)| format!("{key}={}", escaped(value)));
    Ok(format!("postgresql:///{}?{}", escaped(dataset), Vec::from_iter(parts).join("&")))
}

fn escaped(text: &str) -> PercentEncode<'_> {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    utf8_percent_encode(text, RESERVED)
}
