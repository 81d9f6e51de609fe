//! Runs tasks on the job's pool and gives their results in order.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, sync_channel};

use geoferry_data::{Error, Result};
use geoferry_formats::Session;

/// Starts only a few tasks more than have been asked for, which bounds memory. It waits, so it is not for use on the pool.
pub fn on_pool<T, F, I>(session: &Arc<Session>, tasks: I) -> impl Iterator<Item = Result<T>> + use<T, F, I>
where
    T: Send + 'static,
    F: FnOnce() -> Result<T> + Send + 'static,
    I: Iterator<Item = Result<F>>,
{
    let (session, mut tasks) = (session.clone(), tasks.fuse());
    let mut under_way = VecDeque::new();
    std::iter::from_fn(move || {
        let room = session.thread_count() + 1 - under_way.len();
        under_way.extend(tasks.by_ref().take(room).map(|task| task.map(|task| start(&session, task))));
        let result = under_way.pop_front()?;
        Some(session.check_cancelled().and(result).and_then(wait_for))
    })
}

fn start<T: Send + 'static>(
    session: &Session,
    task: impl FnOnce() -> Result<T> + Send + 'static,
) -> Receiver<Result<T>> {
    let (sender, receiver) = sync_channel(1);
    session.spawn(move || {
        let result = catch_unwind(AssertUnwindSafe(task));
        // Nobody listens if the job has failed meanwhile.
        let _ = sender.send(result.unwrap_or_else(|panic| Err(Error::from_panic(&*panic))));
    });
    receiver
}

fn wait_for<T>(result: Receiver<Result<T>>) -> Result<T> {
    result.recv().map_err(|_| Error::bug("internal error: a task gave no result"))?
}
