//! Fetches a dataset over HTTP, because readers seek.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use geoferry_catalogue::Format;
use geoferry_data::{Error, Result};
use geoferry_formats::Session;
use percent_encoding::percent_decode_str;
use ureq::Agent;
use ureq::tls::{RootCerts, TlsConfig};

use super::{copy, waiting};

const CONNECTING: Duration = Duration::from_secs(30);
/// A service may work on a query for minutes before it answers, or between two parts of its answer.
const WAITING: Duration = Duration::from_secs(600);

pub(super) struct Address<'a> {
    /// Up to the end of the path.
    path: &'a str,
    query: &'a str,
}

impl<'a> Address<'a> {
    pub fn of(name: &'a Path) -> Option<Self> {
        let url = name.to_str()?.split('#').next()?;
        let (path, query) = url.split_at(url.find('?').unwrap_or(url.len()));
        let scheme = path.split_once("://")?.0;
        ["http", "https"].iter().any(|known| scheme.eq_ignore_ascii_case(known)).then_some(Self { path, query })
    }

    /// The last part of the path, which cannot lead out of a folder.
    pub fn file_name(&self) -> PathBuf {
        let last = self.path.splitn(4, '/').nth(3).and_then(|path| path.rsplit('/').next()).unwrap_or_default();
        let name = percent_decode_str(last).decode_utf8_lossy().replace(['/', '\\', ':', '\0'], "_");
        Some(name.trim_start_matches('.')).filter(|name| !name.is_empty()).unwrap_or("download").into()
    }

    /// Fetches it as `file`, and beside that those of the format's companion files that the server has.
    pub fn fetch(&self, session: &Session, format: Option<&Format>, file: &Path) -> Result<()> {
        #[allow(deprecated, reason = "the other provider adds post-quantum key exchange, and minutes of compiling")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let tls =
            TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).unversioned_rustls_crypto_provider(provider);
        let config = Agent::config_builder().tls_config(tls.build()).timeout_connect(Some(CONNECTING));
        let config = config.timeout_recv_response(Some(WAITING)).timeout_per_read(Some(WAITING));
        let agent: Agent = config.user_agent("geoferry").build().into();

        if !self.fetch_one(session, &agent, self.path, file)? {
            return Err(Error::io("the server has no such file (HTTP status 404)"));
        }
        let Some((stem, extension)) = self.path.rsplit_once('.') else { return Ok(()) };
        for sidecar in
            format.and_then(|format| format.metafile.parameter("SIDECARS")).unwrap_or_default().split_whitespace()
        {
            let sidecar =
                if extension.contains(char::is_lowercase) { sidecar.to_owned() } else { sidecar.to_uppercase() };
            if !sidecar.eq_ignore_ascii_case(extension) {
                let fetched =
                    self.fetch_one(session, &agent, &format!("{stem}.{sidecar}"), &file.with_extension(&sidecar));
                fetched.map_err(|error| error.reworded(|message| format!("its .{sidecar}: {message}")))?;
            }
        }
        Ok(())
    }

    /// False if the server has no such file.
    fn fetch_one(&self, session: &Session, agent: &Agent, path: &str, file: &Path) -> Result<bool> {
        let request = agent.get(format!("{path}{}", self.query).replace(' ', "%20"));
        match waiting::result_of(session, || request.call())? {
            Ok(response) => {
                let body = waiting::stream(session, response.into_body().into_reader())?;
                copy(session, body, File::create_new(file)?)
                    .map(|()| true)
                    .map_err(|error| error.reworded(|message| format!("the download broke off: {message}")))
            }
            Err(ureq::Error::StatusCode(404)) => Ok(false),
            Err(ureq::Error::StatusCode(status)) => {
                Err(Error::io(format!("the server answers with HTTP status {status}")))
            }
            Err(ureq::Error::BadUri(_)) => Err(Error::io("this is no valid URL")),
            Err(error) => Err(Error::io(format!("it cannot be fetched: {error}"))),
        }
    }
}
