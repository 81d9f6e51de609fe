//! The life of a child: one thread listens to the parent, one calls the plugin, and one reports on it.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Instant;
use std::{fs, io, thread};

use geoferry_data::{Error, Result, Table};

use super::channel::Sender;
use super::message::{Call, Order, Report, Setup};
use super::outbox::Outbox;
use super::portable::PortableError;
use super::worker::Worker;
use super::{GRACE, TICK, ffi};
use crate::services::locked;
use crate::{Session, SessionOptions};

/// Plugins in C expect the stack that a main thread has.
const STACK_BYTES: usize = 8 << 20;

/// Serves the parent that started this process, until that has no more use for it.
pub fn serve_as_child(parent_version: &str) -> Result<()> {
    let version = env!("CARGO_PKG_VERSION");
    if parent_version != version {
        return Err(Error::usage(format!("geoferry {version} cannot run a plugin for geoferry {parent_version}")));
    }
    let streams = ffi::connect_to_parent().map_err(|_| Error::usage("only --isolate can start this command"))?;
    ffi::keep_freed_memory();
    let (sender, mut receiver) = streams.into_channel();
    let (Setup { format, db_file, program, python, threads, loss_policy, scratch_root }, _) = receiver.receive()?;
    let scratch_root = scratch_root.map(PathBuf::from);
    let outbox = Arc::new(Outbox::default());
    let (program, python) = (Some(program.into()), python.map(PathBuf::from));
    let options = SessionOptions { threads: Some(threads), loss_policy, program, python, ..SessionOptions::default() };
    let session = Session::in_child(options, outbox.clone(), scratch_root.clone())?;

    let reporter = Arc::new(Reporter { sender: Mutex::new(sender), outbox });
    let shared = reporter.clone();
    thread::Builder::new().name("geoferry-reporter".into()).spawn(move || shared.report_now_and_then())?;
    let (calls, queue) = mpsc::channel();
    let worker = Worker::new(session.clone(), Path::new(&db_file), &format);
    let working = thread::Builder::new().name("geoferry-plugin".into()).stack_size(STACK_BYTES);
    let working = working.spawn(move || reporter.answer_each(queue, worker))?;

    let mut staged_in = BTreeSet::new();
    loop {
        match receiver.receive() {
            Ok((Order::Call(call), mut tables)) => {
                if let Call::OpenWriter(_, dataset, _) = &*call {
                    staged_in.extend(geoferry_publish::staging_folder_of(dataset.location()).map(Path::to_owned));
                }
                // The worker is gone only if the parent is, which the next message shows.
                let _ = calls.send((*call, tables.pop()));
            }
            Ok((Order::Cancel, _)) => session.stop(),
            Ok((Order::Quit, _)) => return Ok(()),
            Err(error) if error.kind() == io::ErrorKind::InvalidData => return Err(Error::bug(error)),
            Err(_) => break,
        }
    }

    // The parent has been killed, so clearing up falls to this process.
    session.stop();
    drop(calls);
    keep_trying(|| working.is_finished());
    // The parent's lock on a staging folder may outlast its connection by a moment.
    let is_cleared = |staging: &PathBuf| {
        staging.parent().is_some_and(|folder| geoferry_publish::recover(folder).is_err()) || !staging.exists()
    };
    keep_trying(|| staged_in.iter().all(is_cleared));
    // There is nobody left to tell of a failure.
    let _ = scratch_root.map(fs::remove_dir_all);
    ffi::kill_self()
}

fn keep_trying(mut is_done: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_done() && started.elapsed() < GRACE {
        thread::sleep(TICK / 10);
    }
}

struct Reporter {
    /// News is taken under this lock, so that it arrives in order and before the answer that it belongs to.
    sender: Mutex<Sender>,
    outbox: Arc<Outbox>,
}

impl Reporter {
    fn report_now_and_then(&self) {
        loop {
            thread::sleep(TICK);
            let mut sender = locked(&self.sender);
            let news = self.outbox.take();
            if !news.is_empty() && sender.send(&Report { news, answer: None }, &[]).is_err() {
                return;
            }
        }
    }

    fn answer_each(&self, calls: mpsc::Receiver<(Call, Option<Table>)>, mut worker: Worker) {
        for (call, table) in calls {
            let outcome = catch_unwind(AssertUnwindSafe(|| worker.perform(call, table)));
            let (answer, tables) = match outcome.unwrap_or_else(|panic| Err(Error::from_panic(&*panic))) {
                Ok((answer, tables)) => (Ok(answer), tables),
                Err(error) => (Err(PortableError::of(error)), Vec::new()),
            };
            let mut sender = locked(&self.sender);
            let sent = match sender.send(&Report { news: self.outbox.take(), answer: Some(answer) }, &tables) {
                // Nothing has been written, because a table could not be encoded.
                Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                    let answer = Some(Err(PortableError::of(Error::bug(error))));
                    sender.send(&Report { news: self.outbox.take(), answer }, &[])
                }
                sent => sent,
            };
            if sent.is_err() {
                return;
            }
        }
    }
}
