//! Waiting for a pipe or a server, which may say nothing for ever, in a job that may be cancelled.
//!
//! Another thread does the waiting. It is left behind on a cancel, and ends when its call returns.

use std::io::{self, Cursor, Read};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::thread;
use std::time::Duration;

use geoferry_data::{Error, Result};
use geoferry_formats::Session;

const LOOK_EVERY: Duration = Duration::from_millis(50);
const CHUNK_BYTES: u64 = 1 << 20;

pub(super) fn result_of<T: Send + 'static>(session: &Session, call: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let (sender, receiver) = sync_channel(1);
    thread::Builder::new().name("geoferry-wait".into()).spawn(move || drop(sender.send(call())))?;
    received(session, &receiver)
}

/// A stream whose reads fail once the job is cancelled.
pub(super) fn stream(session: &Session, mut from: impl Read + Send + 'static) -> Result<impl Read> {
    let (sender, chunks) = sync_channel(1);
    thread::Builder::new().name("geoferry-wait".into()).spawn(move || {
        loop {
            let mut chunk = Vec::with_capacity(CHUNK_BYTES as usize);
            let read = from.by_ref().take(CHUNK_BYTES).read_to_end(&mut chunk);
            let is_last = !matches!(read, Ok(length) if length as u64 == CHUNK_BYTES);
            if sender.send(read.map(|_| (chunk, is_last))).is_err() || is_last {
                return;
            }
        }
    })?;
    Ok(Chunks { session, chunks, current: Cursor::default(), is_last: false })
}

fn received<T>(session: &Session, receiver: &Receiver<T>) -> Result<T> {
    loop {
        session.check_cancelled()?;
        match receiver.recv_timeout(LOOK_EVERY) {
            Ok(value) => return Ok(value),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return Err(Error::bug("internal error: a source gave no answer")),
        }
    }
}

struct Chunks<'a> {
    session: &'a Session,
    chunks: Receiver<io::Result<(Vec<u8>, bool)>>,
    current: Cursor<Vec<u8>>,
    is_last: bool,
}

impl Read for Chunks<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if !self.is_last && self.current.position() == self.current.get_ref().len() as u64 {
            let chunk = received(self.session, &self.chunks).map_err(|error| io::Error::other(error.to_string()))?;
            (self.current, self.is_last) = chunk.map(|(bytes, is_last)| (Cursor::new(bytes), is_last))?;
        }
        self.current.read(buffer)
    }
}
