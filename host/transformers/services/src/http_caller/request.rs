//! Makes a feature's request, and sends it. An error of input or output rejects the feature.

use std::fs::File;
use std::io::{Seek, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use geoferry_data::{Error, Result, Value};
use geoferry_expr::{Expression, as_text};
use geoferry_graph::Located;
use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, utf8_percent_encode};
use ureq::config::RedirectAuthHeaders;
use ureq::http::{Request, Response, request};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, AsSendBody, Body};

use super::{HttpCaller, Method, Part};
use crate::initiator::{Initiator, check_published};

const NOT_IN_A_URL: &AsciiSet =
    &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'`').add(b'{').add(b'}').add(b'|').add(b'\\').add(b'^');
const NOT_IN_A_FIELD: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub(super) fn agent(settings: &HttpCaller) -> Agent {
    const MOST_REDIRECTS: u32 = 20;
    #[allow(deprecated, reason = "the other provider adds post-quantum key exchange, and minutes of compiling")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).unversioned_rustls_crypto_provider(provider);
    let limit = |seconds: u32| (seconds > 0).then(|| Duration::from_secs(seconds.into()));
    let config = Agent::config_builder()
        .tls_config(tls.disable_verification(!settings.verify_certificates).build())
        .timeout_connect(limit(settings.connect_timeout))
        .timeout_recv_response(limit(settings.response_timeout))
        .timeout_per_read(limit(settings.response_timeout))
        .timeout_per_write(limit(settings.response_timeout))
        .max_redirects(if settings.follow_redirects { MOST_REDIRECTS } else { 0 })
        .redirect_auth_headers(RedirectAuthHeaders::SameHost)
        .http_status_as_error(false);
    config.user_agent("geoferry").build().into()
}

pub(super) fn send(settings: &HttpCaller, agent: &Agent, feature: &Initiator<'_>) -> Result<Response<Body>> {
    let text = |value: &Option<Expression>| value.as_ref().map(|value| feature.text(value)).transpose();
    let method = format!("{:?}", settings.method).to_uppercase();
    let mut head = Request::builder().method(method.as_str()).uri(url(settings, feature)?);
    for field in &settings.headers {
        let value = feature.text(&field.value)?;
        if !value.is_empty() {
            head = head.header(feature.text(&field.name)?.trim(), value.trim());
        }
    }
    if let Some(user) = text(&settings.user)? {
        let credentials = STANDARD.encode(format!("{user}:{}", text(&settings.password)?.unwrap_or_default()));
        head = with_default(head, "authorization", format!("Basic {credentials}"));
    }
    if !settings.parts.is_empty() {
        let boundary = uuid::Uuid::new_v4().simple().to_string();
        let form = form(&settings.parts, &boundary, feature)?;
        return run(
            agent,
            with_default(head, "content-type", format!("multipart/form-data; boundary={boundary}")),
            form,
        );
    }
    if let Some(media_type) = text(&settings.content_type)? {
        head = with_default(head, "content-type", media_type);
    }
    match (&settings.body, &settings.body_file) {
        (Some(body), _) => run(agent, head, bytes(body, feature)?),
        (_, Some(file)) => run(agent, head, open(file, feature)?.0),
        _ if matches!(settings.method, Method::Post | Method::Put | Method::Patch) => run(agent, head, ""),
        _ => run(agent, head, ()),
    }
}

fn with_default(head: request::Builder, name: &str, value: String) -> request::Builder {
    if head.headers_ref().is_some_and(|all| all.contains_key(name)) { head } else { head.header(name, value) }
}

fn run(agent: &Agent, head: request::Builder, body: impl AsSendBody) -> Result<Response<Body>> {
    let request = head.body(body).map_err(|error| Error::io(format!("the request cannot be made: {error}")))?;
    agent.run(request).map_err(|error| match error {
        // These would show an address, which may hold a key.
        ureq::Error::BadUri(_) => Error::io("this is no valid URL"),
        ureq::Error::Protocol(_) => Error::io("the exchange broke the rules of HTTP"),
        error => Error::io(format!("there was no answer: {error}")),
    })
}

fn url(settings: &HttpCaller, feature: &Initiator<'_>) -> Result<String> {
    let typed = feature.text(&settings.url)?;
    let mut url = utf8_percent_encode(typed.trim().split('#').next().unwrap_or_default(), NOT_IN_A_URL).to_string();
    for field in &settings.query {
        let encoded = |part| feature.text(part).map(|text| utf8_percent_encode(&text, NOT_IN_A_FIELD).to_string());
        if !url.ends_with(['?', '&']) {
            url.push(if url.contains('?') { '&' } else { '?' });
        }
        url += &format!("{}={}", encoded(&field.name)?, encoded(&field.value)?);
    }
    Ok(url)
}

fn bytes(value: &Expression, feature: &Initiator<'_>) -> Result<Vec<u8>> {
    Ok(match feature.value(value)? {
        Value::Bytes(bytes) => bytes.into_owned(),
        other => as_text(&other).into_owned().into_bytes(),
    })
}

fn open(file: &Located<Expression>, feature: &Initiator<'_>) -> Result<(File, PathBuf)> {
    let name = feature.text(&file.0)?;
    check_published(feature.context, &name)?;
    let path = feature.context.locate(&name)?;
    Ok((File::open(&path).map_err(|error| Error::io(error).in_file(&path))?, path))
}

/// In a temporary file, as its parts may be large.
fn form(parts: &[Part], boundary: &str, feature: &Initiator<'_>) -> Result<File> {
    let quotable = |name: &str| name.replace('"', "%22").replace('\r', "%0D").replace('\n', "%0A");
    let mut form = tempfile::tempfile()?;
    for part in parts {
        let file = part.file.as_ref().map(|file| open(file, feature)).transpose()?;
        let name = quotable(&feature.text(&part.name)?);
        write!(form, "--{boundary}\r\nContent-Disposition: form-data; name=\"{name}\"")?;
        if let Some(name) = file.as_ref().and_then(|(_, path)| path.file_name()) {
            write!(form, "; filename=\"{}\"", quotable(&name.to_string_lossy()))?;
        }
        if let Some(media_type) = &part.content_type {
            write!(form, "\r\nContent-Type: {}", feature.text(media_type)?.replace(['\r', '\n'], " "))?;
        }
        form.write_all(b"\r\n\r\n")?;
        if let Some(value) = &part.value {
            form.write_all(&bytes(value, feature)?)?;
        }
        if let Some((mut file, _)) = file {
            std::io::copy(&mut file, &mut form)?;
        }
        form.write_all(b"\r\n")?;
    }
    write!(form, "--{boundary}--\r\n")?;
    form.rewind()?;
    Ok(form)
}
