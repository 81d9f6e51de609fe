//! What the standard library cannot do with signals and the allocator.
#![allow(unsafe_code)]

/// Calls `install`, which handles SIGINT, SIGTERM and SIGHUP, and then ignores again those that were ignored, as SIGHUP
/// is under `nohup` and SIGINT in a script's background job.
#[cfg(unix)]
pub fn keeping_ignored_signals(install: impl FnOnce()) {
    let is_ignored = |signal: &libc::c_int| {
        // SAFETY: zeros are a valid `sigaction`, and without a new action the call only fills in the present one.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(*signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
        }
    };
    let ignored = Vec::from_iter([libc::SIGINT, libc::SIGTERM, libc::SIGHUP].into_iter().filter(is_ignored));
    install();
    for signal in ignored {
        // SAFETY: ignoring a signal runs no code.
        unsafe { libc::signal(signal, libc::SIG_IGN) };
    }
}

#[cfg(not(unix))]
pub fn keeping_ignored_signals(install: impl FnOnce()) {
    install();
}

/// Has glibc keep freed memory for the next table, as fresh pages cost more than filling them does.
pub fn keep_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: these only set thresholds, and no other thread has been started.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 8 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 24 << 20);
    }
}
