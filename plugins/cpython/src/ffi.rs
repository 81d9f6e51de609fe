//! The signals and socket options that the standard library lacks.
#![allow(unsafe_code)]

use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::process::Child;

use libc::{c_int, pid_t};

/// Room for a batch, so that the sender seldom waits. The system may grant less.
const SOCKET_BYTES: c_int = 4 << 20;

pub fn prepare(socket: &UnixStream) {
    let set = |option, value: c_int| {
        let size = size_of::<c_int>() as libc::socklen_t;
        // SAFETY: the socket is open, and the pointer leads to `size` bytes.
        unsafe { libc::setsockopt(socket.as_raw_fd(), libc::SOL_SOCKET, option, (&raw const value).cast(), size) };
    };
    set(libc::SO_SNDBUF, SOCKET_BYTES);
    // Writing to a dead child must not end a program that uses the library. Elsewhere, std sees to that.
    #[cfg(target_vendor = "apple")]
    set(libc::SO_NOSIGPIPE, 1);
}

/// Does to the group that `leader` leads what Ctrl-C would.
pub fn interrupt_group(leader: &Child) {
    signal_group(leader, libc::SIGINT);
}

pub fn kill_group(leader: &Child) {
    signal_group(leader, libc::SIGKILL);
}

fn signal_group(leader: &Child, signal: c_int) {
    // SAFETY: it takes no memory. A group keeps its number for as long as it has a member.
    unsafe { libc::killpg(leader.id() as pid_t, signal) };
}
