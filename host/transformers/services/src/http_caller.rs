mod request;
mod response;

use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::{Duration, Instant};

use geoferry_catalogue::Catalogue;
use geoferry_data::{ErrorKind, Result, Table};
use geoferry_expr::{AttributePath, Expression};
use geoferry_graph::{Context, Located, OnParts, Outlet, Pace, REJECTED, State, Stateful, Transformer, mistake_in};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ureq::Agent;

use crate::initiator::Initiator;

/// Sends an HTTP request for each feature, one after another, and gives the feature the answer.
///
/// If there is none, or its status is 400 or more, the feature is rejected. No message holds the URL, a header or a
/// password.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct HttpCaller {
    /// The address, with `http` or `https`.
    url: Expression,
    /// The method.
    #[serde(default)]
    method: Method,
    /// What to add to the address, encoded as need be: `[{ name = "q", value = "@Value(town)" }]`.
    #[serde(default)]
    query: Vec<Field>,
    /// Headers, each with `name` and `value`.
    #[serde(default)]
    headers: Vec<Field>,
    /// The name for basic authentication.
    user: Option<Expression>,
    /// The password for it.
    password: Option<Expression>,
    /// What to send.
    body: Option<Expression>,
    /// A file to send instead.
    body_file: Option<Located<Expression>>,
    /// The media type of either.
    content_type: Option<Expression>,
    /// A form to send instead, as `multipart/form-data`.
    #[serde(default)]
    parts: Vec<Part>,
    /// The attribute for the answer's body. That is text if it is valid in its encoding, and otherwise bytes.
    #[serde(default = "response_attribute")]
    response_attribute: String,
    /// The encoding of the body, or `binary`. Otherwise it is the one that the answer names, or UTF-8.
    encoding: Option<String>,
    /// A file for the body instead, which is written at once. `response_attribute` then gets its path.
    output_file: Option<Located<Expression>>,
    /// The attribute for the status. With empty text there is none.
    #[serde(default = "status_attribute")]
    status_attribute: String,
    /// The attribute that says why a feature was rejected.
    #[serde(default = "error_attribute")]
    error_attribute: String,
    /// A list for the answer's headers, each with `name` and `value`.
    headers_list: Option<String>,
    /// The seconds to wait for a connection. 0 is no limit.
    #[serde(default = "connect_timeout")]
    connect_timeout: u32,
    /// The seconds to wait for the answer to begin, and for a transfer that stalls. 0 is no limit.
    #[serde(default = "response_timeout")]
    response_timeout: u32,
    /// Follows redirects. Credentials go only to the same host.
    #[serde(default = "yes")]
    follow_redirects: bool,
    /// Refuses a server whose certificate the system does not trust.
    #[serde(default = "yes")]
    verify_certificates: bool,
    /// Waits so as to send no more than this.
    rate_limit: Option<RateLimit>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Method {
    #[default]
    Get,
    Head,
    Post,
    Put,
    Patch,
    Delete,
    Options,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Field {
    /// The name.
    name: Expression,
    /// The value.
    value: Expression,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Part {
    /// The name of the form's field.
    name: Expression,
    /// Its value.
    value: Option<Expression>,
    /// A file to send as its value.
    file: Option<Located<Expression>>,
    /// Its media type.
    content_type: Option<Expression>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RateLimit {
    /// The number of requests.
    requests: NonZeroUsize,
    /// The time in which they may be sent.
    seconds: u32,
}

fn response_attribute() -> String {
    "_response_body".into()
}

fn status_attribute() -> String {
    "_http_status_code".into()
}

fn error_attribute() -> String {
    "_error".into()
}

fn connect_timeout() -> u32 {
    60
}

fn response_timeout() -> u32 {
    90
}

fn yes() -> bool {
    true
}

impl Transformer for HttpCaller {
    const NAME: &str = "HTTPCaller";
    const OUTPUTS: &[&str] = &["Output", REJECTED];

    fn check(&self, _: &Catalogue) -> Result<()> {
        if [self.body.is_some(), self.body_file.is_some(), !self.parts.is_empty()].iter().filter(|own| **own).count()
            > 1
        {
            return Err(mistake_in("body", "give only one of body, body_file and parts"));
        }
        if self.parts.iter().any(|part| part.value.is_some() == part.file.is_some()) {
            return Err(mistake_in("parts", "each part has either a value or a file"));
        }
        response::check_encoding(self.encoding.as_deref())
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        let fields = self.query.iter().chain(&self.headers).map(|field| &field.value);
        fields.chain([&self.url]).chain(&self.body).flat_map(Expression::attributes).collect()
    }
}

impl Stateful for HttpCaller {
    fn pace(&self) -> Pace {
        Pace::Expanding
    }

    fn on_parts(self: Arc<Self>, _: &Context) -> Result<OnParts> {
        Ok(OnParts::HAS_EFFECTS)
    }

    fn start(self: Arc<Self>, context: &Context) -> Result<Box<dyn State>> {
        let agent = request::agent(&self);
        Ok(Box::new(Calling { settings: self, context: context.clone(), agent, sent: VecDeque::new() }))
    }
}

struct Calling {
    settings: Arc<HttpCaller>,
    context: Context,
    agent: Agent,
    /// When the last requests were sent, as many as the rate limit counts.
    sent: VecDeque<Instant>,
}

impl Calling {
    fn wait_for_turn(&mut self) -> Result<()> {
        const NAP: Duration = Duration::from_millis(20);
        let Some(RateLimit { requests, seconds }) = &self.settings.rate_limit else { return Ok(()) };
        if self.sent.len() == requests.get()
            && let Some(oldest) = self.sent.pop_front()
        {
            while oldest.elapsed() < Duration::from_secs((*seconds).into()) {
                self.context.session.check_cancelled()?;
                std::thread::sleep(NAP);
            }
        }
        self.sent.push_back(Instant::now());
        Ok(())
    }

    fn call(&mut self, mut feature: Initiator<'_>, out: &mut Outlet<'_>) -> Result<()> {
        self.wait_for_turn()?;
        let answer = request::send(&self.settings, &self.agent, &feature);
        match answer.and_then(|answer| response::take(&self.settings, answer, &mut feature)) {
            Ok(()) => out.send(0, feature.table),
            Err(error) if error.kind() != ErrorKind::Io => Err(error),
            Err(error) => {
                feature.set(&self.settings.error_attribute, error.to_string())?;
                out.reject(feature.table, "ERROR_DURING_PROCESSING", &error.to_string())
            }
        }
    }
}

impl State for Calling {
    fn accept(&mut self, _: usize, table: Table, out: &mut Outlet<'_>) -> Result<()> {
        if table.rows() == 0 {
            return out.send(0, table);
        }
        let context = self.context.clone();
        Initiator::each(&table, &context).try_for_each(|feature| self.call(feature?, out))
    }
}
