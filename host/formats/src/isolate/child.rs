//! A child process, as its parent sees it.

use std::collections::HashMap;
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::process::{Command, ExitStatus};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use geoferry_catalogue::{Direction, Format};
use geoferry_data::{Error, Result, Table};
use tempfile::TempDir;
use tracing::level_filters::LevelFilter;

use super::channel::{Receiver, Sender};
use super::message::{Answer, Call, ObjectId, Order, Report, Setup};
use super::watchdog::{Ending, Watchdog};
use super::{CHILD_COMMAND, GRACE, ffi};
use crate::Session;
use crate::services::locked;

pub(super) type Reply = (Answer, Vec<Table>);

/// A format, by its `.db` file and name, and a direction.
type Role = (PathBuf, String, Direction);

/// A session's children. One that has died stays, so that its plugin fails the same way from then on.
#[derive(Default)]
pub(crate) struct Children(Mutex<HashMap<Role, Arc<Child>>>);

impl Children {
    pub(super) fn get(&self, session: &Session, format: &Format, direction: Direction) -> Result<Arc<Child>> {
        let (mut children, role) = (locked(&self.0), (format.db_file.clone(), format.name.clone(), direction));
        if let Some(child) = children.get(&role) {
            return Ok(child.clone());
        }
        let child = Arc::new(Child::start(session, format, direction)?);
        children.insert(role, child.clone());
        Ok(child)
    }

    /// Ends each child, at once or when its last reader or writer goes.
    pub fn release(&self) {
        let children = std::mem::take(&mut *locked(&self.0));
        // They then wind down side by side.
        children.values().filter(|child| Arc::strong_count(child) == 1).for_each(|child| child.ask_to_quit());
    }
}

pub(super) struct Child {
    format: String,
    direction: Direction,
    objects: AtomicU64,
    sender: Arc<Mutex<Sender>>,
    line: Mutex<Line>,
    watchdog: Watchdog,
    /// It is dropped after the watchdog, and so after the child is gone.
    _scratch_root: Option<TempDir>,
}

/// Whoever holds this may make a call.
struct Line {
    receiver: Receiver,
    /// The reader whose next table the child is working on, though nobody waits for it yet.
    reading_ahead: Option<ObjectId>,
    read_ahead: HashMap<ObjectId, Result<Reply>>,
    failure: Option<Error>,
}

impl Child {
    pub fn start(session: &Session, format: &Format, direction: Direction) -> Result<Self> {
        let options = session.options();
        let (Some(timeout), Some(program)) = (options.plugin_timeout, &options.program) else {
            return Err(Error::unsupported("plugins cannot be isolated, because the geoferry program was not found"));
        };
        let cannot_start =
            |error| Error::io(format!("cannot be started to isolate a plugin: {error}")).in_file(program);
        // Without a root, a plugin that asks for a scratch folder meets the same fault and reports it.
        let scratch_root = TempDir::with_prefix("geoferry-").ok();
        let mut command = Command::new(program);
        command.args([CHILD_COMMAND, env!("CARGO_PKG_VERSION"), &LevelFilter::current().to_string()]);
        let (process, streams) = ffi::spawn(command).map_err(cannot_start)?;
        let (mut sender, receiver) = streams.into_channel();
        let setup = Setup {
            format: format.name.clone(),
            db_file: format.db_file.clone().into(),
            program: program.into(),
            python: session.python().map(Into::into),
            threads: session.thread_count(),
            loss_policy: options.loss_policy,
            scratch_root: scratch_root.as_ref().map(|root| root.path().into()),
        };
        // If the child is gone already, the first call finds out why.
        let _ = sender.send(&setup, &[]);

        let sender = Arc::new(Mutex::new(sender));
        let shared = sender.clone();
        let on_cancel = move || drop(locked(&shared).send(&Order::Cancel, &[]));
        Ok(Self {
            format: format.name.clone(),
            direction,
            objects: 0.into(),
            sender,
            line: Mutex::new(Line { receiver, reading_ahead: None, read_ahead: HashMap::new(), failure: None }),
            watchdog: Watchdog::start(process, timeout, session.cancellation(), on_cancel).map_err(cannot_start)?,
            _scratch_root: scratch_root,
        })
    }

    pub fn new_object(&self) -> ObjectId {
        self.objects.fetch_add(1, Ordering::Relaxed)
    }

    pub fn spare_for_changes_in_place(&self) {
        self.watchdog.spare_for_changes_in_place();
    }

    pub fn is_dead(&self) -> bool {
        locked(&self.line).failure.is_some()
    }

    pub fn call(&self, session: &Session, call: Call, tables: &[Table]) -> Result<Reply> {
        self.exchange(session, &mut locked(&self.line), call, tables)
    }

    /// A reader's next table. The child goes on to the one after it meanwhile.
    pub fn read(&self, session: &Session, reader: ObjectId) -> Result<Option<Table>> {
        let line = &mut *locked(&self.line);
        self.catch_up(session, line);
        let reply = line.read_ahead.remove(&reader);
        let table = reply.unwrap_or_else(|| self.exchange(session, line, Call::Read(reader), &[]))?.1.pop();
        // If this fails, so does the next call.
        if table.is_some() && self.send(line, Call::Read(reader), &[]).is_ok() {
            line.reading_ahead = Some(reader);
        }
        Ok(table)
    }

    /// Drops what was read ahead for a reader that starts again or ends.
    pub fn forget_read_ahead(&self, session: &Session, reader: ObjectId) {
        let line = &mut *locked(&self.line);
        self.catch_up(session, line);
        line.read_ahead.remove(&reader);
    }

    fn catch_up(&self, session: &Session, line: &mut Line) {
        if let Some(reader) = line.reading_ahead.take() {
            let reply = self.receive(session, line);
            line.read_ahead.insert(reader, reply);
        }
    }

    fn exchange(&self, session: &Session, line: &mut Line, call: Call, tables: &[Table]) -> Result<Reply> {
        self.catch_up(session, line);
        self.send(line, call, tables)?;
        self.receive(session, line)
    }

    fn send(&self, line: &mut Line, call: Call, tables: &[Table]) -> Result<()> {
        line.failure.clone().map_or(Ok(()), Err)?;
        let sent = self.watchdog.awaiting(|| locked(&self.sender).send(&Order::Call(Box::new(call)), tables));
        sent.map_err(|error| line.failure.insert(self.failure(&error)).clone())
    }

    fn receive(&self, session: &Session, line: &mut Line) -> Result<Reply> {
        let received = self.watchdog.awaiting(|| {
            loop {
                let (Report { news, answer }, tables) = line.receiver.receive()?;
                if news.made_progress {
                    self.watchdog.heard_progress();
                }
                news.tell(session);
                if let Some(answer) = answer {
                    return Ok((answer, tables));
                }
            }
        });
        let (answer, tables) = received.map_err(|error| line.failure.insert(self.failure(&error)).clone())?;
        Ok((answer.map_err(|error| error.restore())?, tables))
    }

    /// Ends the child, whose connection has failed, and says what became of it.
    fn failure(&self, error: &io::Error) -> Error {
        let is_garbled = error.kind() == ErrorKind::InvalidData;
        let (deed, cause) = match self.watchdog.dismiss(if is_garbled { Duration::ZERO } else { GRACE }) {
            Ending::Cancelled => return Error::cancelled(),
            Ending::Hung(timeout) => {
                let seconds = timeout.as_secs();
                ("hung", format!("no progress for {seconds} s; if it needs longer, raise --plugin-timeout"))
            }
            Ending::Exited(Some(status)) => (deed_of(status), status.to_string().replacen(": ", " ", 1)),
            Ending::Exited(None) => ("ended its process", "the system does not say how".into()),
            Ending::Dismissed => ("broke its connection to geoferry", error.to_string()),
        };
        let work = if self.direction == Direction::Read { "reading" } else { "writing" };
        Error::bug(format!("the {} plugin {deed} while {work}: {cause}", self.format))
    }

    fn ask_to_quit(&self) {
        // A child that does not listen is killed.
        let _ = self.watchdog.awaiting(|| locked(&self.sender).send(&Order::Quit, &[]));
    }
}

fn deed_of(status: ExitStatus) -> &'static str {
    match status.code() {
        // Windows gives an exception's code, which is negative, as the status.
        Some(0..) => "ended its process",
        _ if ffi::was_killed(status) => "was killed",
        _ => "crashed",
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.ask_to_quit();
        self.watchdog.dismiss(GRACE);
    }
}
