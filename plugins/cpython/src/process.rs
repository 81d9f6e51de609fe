//! The child process and the socket to it. Every wait here ends if the child dies or the job is cancelled.

use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus};
use std::thread;
use std::time::{Duration, Instant};

use geoferry_data::{Error, Result};

use crate::{Host, Python, ffi};

/// How often a wait looks at the child and at the job.
const TICK: Duration = Duration::from_millis(50);
/// How long Python may take to clear up once the job is cancelled.
pub(crate) const GRACE: Duration = Duration::from_secs(2);

pub(crate) struct Process {
    child: Child,
    socket: BufReader<UnixStream>,
    /// When the current call was first seen to belong to a cancelled job.
    cancelled_at: Option<Instant>,
    /// Why the child is gone.
    ending: Option<Error>,
}

impl Process {
    /// The socket stands in for standard input and standard error for standard output, so nothing that is printed can
    /// reach the socket or the job's data. In its own group the child is spared Ctrl-C, and is stopped in good order.
    pub fn spawn(python: &Python) -> io::Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        ffi::prepare(&ours);
        ffi::prepare(&theirs);
        ours.set_read_timeout(Some(TICK))?;
        ours.set_write_timeout(Some(TICK))?;
        let mut command = Command::new(&python.program);
        command.arg(&python.start_script).stdin(OwnedFd::from(theirs)).stdout(io::stderr()).process_group(0);
        Ok(Self { child: command.spawn()?, socket: BufReader::new(ours), cancelled_at: None, ending: None })
    }

    pub fn is_gone(&self) -> bool {
        self.ending.is_some()
    }

    /// A call that begins after the job was cancelled is there to clear up, so it is not interrupted.
    pub fn begin_call(&mut self, host: &dyn Host) {
        self.cancelled_at = host.is_cancelled().then(Instant::now);
    }

    pub fn write(&mut self, mut bytes: &[u8], host: &dyn Host) -> Result<()> {
        while !bytes.is_empty() {
            let written = self.transfer(host, |socket| socket.get_mut().write(bytes))?;
            bytes = &bytes[written..];
        }
        Ok(())
    }

    pub fn read(&mut self, mut room: &mut [u8], host: &dyn Host) -> Result<()> {
        while !room.is_empty() {
            let filled = self.transfer(host, |socket| socket.read(room))?;
            room = &mut room[filled..];
        }
        Ok(())
    }

    /// Moves at least one byte.
    fn transfer(
        &mut self,
        host: &dyn Host,
        mut attempt: impl FnMut(&mut BufReader<UnixStream>) -> io::Result<usize>,
    ) -> Result<usize> {
        loop {
            self.ending.clone().map_or(Ok(()), Err)?;
            self.heed_cancellation(host)?;
            match attempt(&mut self.socket).map_err(|error| error.kind()) {
                Ok(moved @ 1..) => return Ok(moved),
                // A process that the child forked would keep the socket open after its death.
                Err(ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted)
                    if matches!(self.child.try_wait(), Ok(None)) => {}
                _ => return Err(self.lost()),
            }
        }
    }

    fn heed_cancellation(&mut self, host: &dyn Host) -> Result<()> {
        match self.cancelled_at {
            Some(since) if since.elapsed() > GRACE => return Err(self.kill(Error::cancelled())),
            None if host.is_cancelled() => {
                self.cancelled_at = Some(Instant::now());
                ffi::interrupt_group(&self.child);
            }
            _ => {}
        }
        Ok(())
    }

    /// Says what became of a child whose socket has failed.
    fn lost(&mut self) -> Error {
        let fate = match self.status_within(GRACE) {
            _ if self.cancelled_at.is_some() => return self.kill(Error::cancelled()),
            Some(status) => format!("ended with {}", status.to_string().replacen(": ", " ", 1)),
            None => "closed its connection to geoferry".into(),
        };
        self.kill(Error::bug(format!("Python {fate}")))
    }

    /// Waits for a child that has been told to end. What it has started and let go may run on.
    pub fn reap(&mut self) {
        let ended = Error::bug("Python has ended");
        if self.status_within(GRACE).is_some() {
            self.ending.get_or_insert(ended);
        } else {
            self.kill(ended);
        }
    }

    fn status_within(&mut self, patience: Duration) -> Option<ExitStatus> {
        let started = Instant::now();
        while matches!(self.child.try_wait(), Ok(None)) && started.elapsed() < patience {
            thread::sleep(Duration::from_micros(250));
        }
        // There is no status if the program that uses the library has its children reaped for it.
        self.child.try_wait().ok().flatten()
    }

    /// Ends the child and the processes that it has started. Returns the reason that came first.
    pub fn kill(&mut self, reason: Error) -> Error {
        if self.ending.is_none() {
            ffi::kill_group(&self.child);
            // The child may have left its group. These fail only if it is gone.
            let _ = self.child.kill().and_then(|()| self.child.wait());
        }
        self.ending.get_or_insert(reason).clone()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill(Error::cancelled());
    }
}
