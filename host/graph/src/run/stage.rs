//! The stretches of a graph that a wave passes one after another.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, sync_channel};
use std::time::Instant;

use geoferry_data::{Error, Result, Table};

use super::wave::{Parcel, Wave};
use super::wiring::Station;
use super::{Outlet, Threads};
use crate::plan::Apply;
use crate::{Context, Pace, State};

/// Takes the tables that leave the body of a loop, with the index of their exit.
pub(crate) type Exit<'a> = dyn FnMut(usize, Table) -> Result<()> + 'a;

type Stretch = Vec<(Arc<Station>, Apply)>;

pub(super) enum Stage {
    Stateless {
        stretch: Arc<Stretch>,
        threads: Threads,
        /// In the order in which the waves came. Its bound is what bounds memory.
        under_way: VecDeque<Receiver<Result<Wave>>>,
    },
    Stateful {
        station: Arc<Station>,
        /// Until it has finished.
        state: Option<Box<dyn State>>,
    },
    Exit {
        station: Arc<Station>,
        exit: usize,
    },
}

/// A stateless node that must launch what it sends.
struct Applying(Apply, Context);

impl State for Applying {
    fn accept(&mut self, _: usize, table: Table, out: &mut Outlet<'_>) -> Result<()> {
        self.0(table, out, &self.1)
    }
}

impl Stage {
    pub fn add_stateless(stages: &mut Vec<Self>, station: Arc<Station>, apply: Apply, threads: Threads) {
        match stages.last_mut() {
            _ if station.wiring.sends_one_by_one => {
                let state = Box::new(Applying(apply, station.context.clone()));
                stages.push(Self::Stateful { station, state: Some(state) });
            }
            Some(Self::Stateless { stretch, .. }) => Arc::make_mut(stretch).push((station, apply)),
            _ => {
                let stretch = Arc::new(vec![(station, apply)]);
                stages.push(Self::Stateless { stretch, threads, under_way: VecDeque::new() });
            }
        }
    }
}

/// Takes the wave as far as it can go without waiting for later ones.
pub(super) fn push(mut stages: &mut [Stage], mut wave: Wave, exit: &mut Exit<'_>) -> Result<()> {
    while let Some((stage, behind)) = stages.split_first_mut().filter(|_| !wave.is_spent()) {
        match stage {
            Stage::Stateless { stretch, threads, under_way } => {
                let has_work = stretch.iter().any(|(station, _)| wave.waits_at(station));
                if *threads == Threads::Callers || (!has_work && under_way.is_empty()) {
                    wave = pass(stretch, wave)?;
                } else {
                    under_way.push_back(start(stretch, wave));
                    let is_full = under_way.len() > stretch[0].0.context.session.thread_count();
                    let Some(oldest) = under_way.pop_front_if(|_| is_full) else { return Ok(()) };
                    wave = wait_for(&oldest)?;
                }
            }
            Stage::Stateful { station, state: Some(state) }
                if station.node().plan.pace == Pace::Streaming && !station.wiring.sends_one_by_one =>
            {
                stream(station, &mut wave, |input, table, out| state.accept(input, table, out))?;
            }
            Stage::Stateful { station, state: Some(state) } => {
                for Parcel { port, table, .. } in wave.take(station)? {
                    let launch = &mut |wave| push(behind, wave, exit);
                    Outlet::launching(station, launch, |out| state.accept(port, table, out))?;
                }
            }
            Stage::Stateful { state: None, .. } => {}
            Stage::Exit { station, exit: index } => {
                wave.take(station)?.into_iter().try_for_each(|parcel| exit(*index, parcel.table))?;
            }
        }
        stages = behind;
    }
    Ok(())
}

/// Lets the first stage send all that it still has.
pub(super) fn finish_first(stages: &mut [Stage], exit: &mut Exit<'_>) -> Result<()> {
    match stages.split_first_mut() {
        Some((Stage::Stateless { under_way, .. }, behind)) => {
            under_way.drain(..).try_for_each(|result| push(behind, wait_for(&result)?, exit))
        }
        Some((Stage::Stateful { station, state }, behind)) => {
            let Some(state) = state.take() else { return Ok(()) };
            Outlet::launching(station, &mut |wave| push(behind, wave, exit), |out| state.finish(out))
        }
        Some((Stage::Exit { .. }, _)) | None => Ok(()),
    }
}

fn start(stretch: &Arc<Stretch>, wave: Wave) -> Receiver<Result<Wave>> {
    let ((sender, receiver), shared) = (sync_channel(1), stretch.clone());
    stretch[0].0.context.session.spawn(move || {
        let result = catch_unwind(AssertUnwindSafe(|| pass(&shared, wave)));
        // The job may end as soon as it has the result, and should then be the last to hold its writers.
        drop(shared);
        // Nobody listens if the job has failed meanwhile.
        let _ = sender.send(result.unwrap_or_else(|panic| Err(Error::from_panic(&*panic))));
    });
    receiver
}

fn wait_for(result: &Receiver<Result<Wave>>) -> Result<Wave> {
    result.recv().map_err(|_| Error::bug("internal error: a transformer gave no result"))?
}

fn pass(stretch: &Stretch, mut wave: Wave) -> Result<Wave> {
    for (station, apply) in stretch {
        stream(station, &mut wave, |_, table, out| apply(table, out, &station.context))?;
    }
    Ok(wave)
}

fn stream(
    station: &Station,
    wave: &mut Wave,
    mut work: impl FnMut(usize, Table, &mut Outlet<'_>) -> Result<()>,
) -> Result<()> {
    if !wave.waits_at(station) {
        return Ok(());
    }
    let started = Instant::now();
    let outcome = wave.take(station)?.into_iter().try_for_each(|Parcel { port, table, order }| {
        Outlet::gathering(station, wave, (table, order), |table, out| work(port, table, out))
    });
    station.node().add_time(started.elapsed());
    outcome.map_err(|error| station.node().blame(error))
}
