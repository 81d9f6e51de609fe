//! Puts a count in front of the program's handler for SIGINT.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::sync::atomic::Ordering;
use std::sync::{Mutex, OnceLock};
use std::{mem, ptr};

use super::INTERRUPTS;

type Handler = extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);

/// Each of ours always leads to the same one of the program's. With only one, another library that chains to it, and is
/// then chained to, would close a circle.
const OURS: [Handler; 4] =
    [count_and_pass_on::<0>, count_and_pass_on::<1>, count_and_pass_on::<2>, count_and_pass_on::<3>];
static THEIRS: [OnceLock<libc::sigaction>; OURS.len()] = [const { OnceLock::new() }; OURS.len()];
/// The address that was installed for each, as a function may have several.
static INSTALLED: Mutex<[libc::sighandler_t; OURS.len()]> = Mutex::new([libc::SIG_DFL; OURS.len()]);

extern "C" fn count_and_pass_on<const N: usize>(signal: c_int, details: *mut libc::siginfo_t, context: *mut c_void) {
    INTERRUPTS.fetch_add(1, Ordering::Relaxed);
    let Some(theirs) = THEIRS[N].get() else { return };
    // SAFETY: it was installed as a handler, is neither SIG_DFL nor SIG_IGN, and its flags tell its signature.
    unsafe {
        match theirs.sa_flags & libc::SA_SIGINFO {
            0 => mem::transmute::<libc::sighandler_t, extern "C" fn(c_int)>(theirs.sa_sigaction)(signal),
            _ => mem::transmute::<libc::sighandler_t, Handler>(theirs.sa_sigaction)(signal, details, context),
        }
    }
}

/// It lasts until the program sets a handler again, as a notebook does for each cell.
pub fn count_interrupts() {
    let Ok(mut installed) = INSTALLED.lock() else { return };
    // SAFETY: zeros are a valid `sigaction`, and without a new action the call only fills in the present one.
    let present = unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(libc::SIGINT, ptr::null(), &mut action);
        action
    };
    if [libc::SIG_DFL, libc::SIG_IGN].iter().chain(&*installed).any(|known| *known == present.sa_sigaction) {
        return;
    }
    let leads_there = |theirs: &OnceLock<_>| {
        let theirs: &libc::sigaction = theirs.get_or_init(|| present);
        theirs.sa_sigaction == present.sa_sigaction
    };
    let Some(index) = THEIRS.iter().position(leads_there) else { return };
    installed[index] = OURS[index] as libc::sighandler_t;
    let mut ours = present;
    (ours.sa_sigaction, ours.sa_flags) = (installed[index], present.sa_flags | libc::SA_SIGINFO);
    // SAFETY: the handler has the signature that its flags say, and adds only atomic operations to the program's.
    unsafe { libc::sigaction(libc::SIGINT, &ours, ptr::null_mut()) };
}
