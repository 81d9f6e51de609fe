//! Cancels jobs on Ctrl-C, for a program whose own handler cannot, such as an interpreter that is waiting for us.

mod ffi;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

const LOOK_EVERY: Duration = Duration::from_millis(25);

/// Counting is all that a signal handler can safely do.
static INTERRUPTS: AtomicUsize = AtomicUsize::new(0);

/// The interrupts from a moment on.
#[derive(Clone, Copy)]
pub struct Watch(usize);

impl Watch {
    /// Sets `cancel` at the next interrupt.
    pub fn start(cancel: &Arc<AtomicBool>) -> Self {
        ffi::count_interrupts();
        let (watch, cancel) = (Self(INTERRUPTS.load(Ordering::Relaxed)), Arc::downgrade(cancel));
        let look = move || {
            while cancel.strong_count() > 0 && !watch.has_seen_one() {
                thread::sleep(LOOK_EVERY);
            }
            cancel.upgrade().inspect(|cancel| cancel.store(true, Ordering::Relaxed));
        };
        // Where no thread can be started, the job's own fail too, and it says so.
        drop(thread::Builder::new().name("geoferry-interrupt".into()).spawn(look));
        watch
    }

    pub fn has_seen_one(self) -> bool {
        INTERRUPTS.load(Ordering::Relaxed) != self.0
    }
}
