//! Gives a feature the answer to its request.

use std::io::{Read, Write};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use geoferry_data::{Error, Result, Value};
use geoferry_graph::{Context, mistake_in};
use ureq::Body;
use ureq::http::Response;

use super::HttpCaller;
use crate::initiator::Initiator;

const BINARY: &str = "binary";

pub(super) fn check_encoding(name: Option<&str>) -> Result<()> {
    match name.filter(|name| *name != BINARY && Encoding::for_label(name.as_bytes()).is_none()) {
        Some(name) => Err(mistake_in("encoding", format!("there is no encoding \"{name}\""))),
        None => Ok(()),
    }
}

pub(super) fn take(settings: &HttpCaller, answer: Response<Body>, feature: &mut Initiator<'_>) -> Result<()> {
    let ((head, mut body), context) = (answer.into_parts(), feature.context);
    let has_failed = head.status.as_u16() >= 400;
    feature.set(&settings.status_attribute, i64::from(head.status.as_u16()))?;
    if let Some(list) = &settings.headers_list {
        for (index, (name, value)) in head.headers.iter().enumerate() {
            feature.set(&format!("{list}{{{index}}}.name"), name.as_str())?;
            feature.set(&format!("{list}{{{index}}}.value"), String::from_utf8_lossy(value.as_bytes()).into_owned())?;
        }
    }
    match &settings.output_file {
        Some(_) if has_failed => {}
        Some(file) => {
            let path = context.locate(&feature.text(&file.0)?)?;
            save(body.as_reader(), &path, context).map_err(|error| error.in_file(&path))?;
            feature.set(&settings.response_attribute, path.to_string_lossy().into_owned())?;
        }
        None => {
            let content_type = head.headers.get("content-type").and_then(|value| value.to_str().ok());
            let named =
                content_type.and_then(|value| value.to_lowercase().split_once("charset=").map(|own| own.1.to_owned()));
            let label = settings.encoding.as_deref().or(named.as_deref().and_then(|rest| rest.split(';').next()));
            let (mut bytes, most) = (Vec::new(), context.memory.total().min(1 << 30));
            copy(body.as_reader().take(most as u64 + 1), &mut bytes, context)?;
            if bytes.len() > most {
                return Err(Error::data("the answer is too large for an attribute; save it with output_file"));
            }
            feature.set(&settings.response_attribute, decoded(&bytes, label))?;
        }
    }
    if has_failed { Err(Error::io(format!("the server answers with HTTP status {}", head.status))) } else { Ok(()) }
}

fn decoded<'a>(bytes: &'a [u8], label: Option<&str>) -> Value<'a> {
    let encoding = label.and_then(|label| Encoding::for_label(label.trim_matches('"').as_bytes()));
    match encoding.unwrap_or(UTF_8).decode(bytes) {
        (text, _, false) if label != Some(BINARY) => Value::Text(text),
        _ => Value::Bytes(bytes.into()),
    }
}

/// The file is whole or absent.
fn save(body: impl Read, path: &Path, context: &Context) -> Result<()> {
    let folder = path.parent().unwrap_or(path).join(".");
    std::fs::create_dir_all(path.parent().unwrap_or(path))?;
    let mut file = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
    copy(body, &mut file, context)?;
    file.persist(path).map(drop).map_err(Error::io)
}

fn copy(mut body: impl Read, to: &mut impl Write, context: &Context) -> Result<()> {
    const BYTES_BETWEEN_CHECKS: u64 = 1 << 16;
    let broke_off = |error| Error::io(format!("the answer broke off: {error}"));
    while std::io::copy(&mut body.by_ref().take(BYTES_BETWEEN_CHECKS), to).map_err(broke_off)? > 0 {
        context.session.check_cancelled()?;
    }
    Ok(())
}
