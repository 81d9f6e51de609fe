//! The conversation with `geoferry_worker`: one request at a time, and what Python logs and asks before it replies.

use std::io;
use std::time::Instant;

use geoferry_data::{Error, ErrorKind, Result, Value};

use crate::process::{GRACE, Process};
use crate::wire::{Kind, Message, Reply, Request};
use crate::{Python, fields, text};

const OLDEST_VERSION: [u8; 2] = [3, 10];

/// How much a log message matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Debug,
    Information,
    Warning,
    Error,
}

/// What a [`Worker`] turns to while it waits.
pub trait Host {
    /// Once this is true, the code that runs gets `KeyboardInterrupt`. Any call then has two seconds before Python is killed.
    fn is_cancelled(&self) -> bool;

    fn log(&self, severity: Severity, message: &str) {
        match severity {
            Severity::Debug => tracing::debug!("{message}"),
            Severity::Information => tracing::info!("{message}"),
            Severity::Warning => tracing::warn!("{message}"),
            Severity::Error => tracing::error!("{message}"),
        }
    }

    /// Answers `geoferry_worker.host.ask(question, *arguments)`. An error is raised there as `FMEException`.
    ///
    /// `fmeobjects` asks `crs_text` and `reproject`, with the arguments of those methods in `fmeobjects/_host.py`.
    fn answer(&self, question: &str, _arguments: Vec<Value<'_>>) -> Result<Value<'static>> {
        Err(Error::unsupported(format!("geoferry does not offer Python {question} here")))
    }
}

/// A Python process. It outlives neither this value nor geoferry.
pub struct Worker {
    process: Process,
    awaits_reply: bool,
}

impl Worker {
    pub fn start(python: &Python, host: &dyn Host) -> Result<Self> {
        let mut process = Process::spawn(python).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => python.unfit("was not found"),
            _ => python.unfit(format!("cannot be started: {error}")),
        })?;
        let mut version = [0; 2];
        process.read(&mut version, host).map_err(|error| match error.kind() {
            ErrorKind::Cancelled => error,
            _ => python
                .unfit(format!("does not start as Python does: it{}", error.message().trim_start_matches("Python"))),
        })?;
        if version < OLDEST_VERSION {
            return Err(python.unfit(format!("is Python {}.{}, which is too old", version[0], version[1])));
        }
        process.write(b"!", host)?;
        Ok(Self { process, awaits_reply: false })
    }

    pub fn call(&mut self, request: Request, host: &dyn Host) -> Result<Reply> {
        self.send(request, host)?;
        self.receive(host)
    }

    /// Sets Python to work without waiting for it. [`Worker::receive`] must come before the next request.
    pub fn send(&mut self, request: Request, host: &dyn Host) -> Result<()> {
        if self.awaits_reply {
            return Err(Error::bug("Python was sent a request before it had replied to the last"));
        }
        self.process.begin_call(host);
        self.process.write(&request.into_frame(), host)?;
        self.awaits_reply = true;
        Ok(())
    }

    /// Whether a request has been sent whose reply has not been received.
    pub fn awaits_reply(&self) -> bool {
        self.awaits_reply
    }

    /// Whether Python has died or been killed. Every call then fails with the reason.
    pub fn is_gone(&self) -> bool {
        self.process.is_gone()
    }

    pub fn receive(&mut self, host: &dyn Host) -> Result<Reply> {
        if !std::mem::take(&mut self.awaits_reply) {
            return Err(Error::bug("a reply was expected of Python without a request"));
        }
        self.listen(host).unwrap_or_else(|fault| Err(self.process.kill(fault)))
    }

    /// The outer error is a fault of the conversation, and the inner one an exception.
    fn listen(&mut self, host: &dyn Host) -> Result<Result<Reply>> {
        loop {
            let message = Message::read(|room| self.process.read(room, host))?;
            match message.kind {
                Kind::Return => return Ok(Ok(message.body)),
                Kind::Raise => {
                    let [kind, description] = fields(message.body.value()?)?;
                    return Ok(Err(Error::new(error_kind(&text(kind)?), text(description)?)));
                }
                Kind::Log => {
                    let [level, line] = fields(message.body.value()?)?;
                    host.log(severity(&text(level)?), &text(line)?);
                }
                Kind::Call => {
                    let answer = message.body.call().and_then(|(question, parts)| host.answer(&question, parts));
                    self.process.write(&Message::answer(answer), host)?;
                }
            }
        }
    }

    /// Lets Python end as a program does, with its threads joined and its `atexit` functions run, however long that takes.
    pub fn finish(mut self, host: &dyn Host) -> Result<()> {
        self.end(host)
    }

    fn end(&mut self, host: &dyn Host) -> Result<()> {
        if self.awaits_reply {
            self.receive(host)?;
        }
        self.call(Request::new("serving.finish"), host)?;
        self.process.reap();
        Ok(())
    }
}

/// The host of a worker that is dropped, which interrupts what still runs and waits only briefly for the rest.
struct Impatient(Instant);

impl Host for Impatient {
    fn is_cancelled(&self) -> bool {
        self.0 <= Instant::now()
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        if self.awaits_reply {
            // Nobody is left to hear how it went.
            let _ = self.receive(&Impatient(Instant::now()));
        }
        if !self.is_gone() {
            let _ = self.end(&Impatient(Instant::now() + GRACE));
        }
    }
}

fn error_kind(name: &str) -> ErrorKind {
    match name {
        "io" => ErrorKind::Io,
        "usage" => ErrorKind::Usage,
        "unsupported" => ErrorKind::Unsupported,
        "cancelled" => ErrorKind::Cancelled,
        _ => ErrorKind::Data,
    }
}

fn severity(name: &str) -> Severity {
    match name {
        "debug" => Severity::Debug,
        "warning" => Severity::Warning,
        "error" => Severity::Error,
        _ => Severity::Information,
    }
}
