//! Reprojecting points.

use std::fmt;
use std::sync::Mutex;

use crate::crs::lock;
use crate::equivalence::has_own_shift;
use crate::ffi::{Object, Portable, with_context};
use crate::report::{self, Report};
use crate::sample::Sample;
use crate::transverse_mercator::{LANES, TransverseMercator};
use crate::{Crs, CrsError, PointError};

/// Takes x, y (longitude first) from one coordinate system to another. Any number of threads may use it at once.
pub struct Transformation {
    from: Crs,
    to: Crs,
    swaps: Swaps,
    shortcut: Option<TransverseMercator>,
    /// Only ever copied or asked about, so that a thread which needs a worker never waits for a batch.
    prototype: Mutex<Portable>,
    idle_workers: Mutex<Vec<Worker>>,
}

struct Worker {
    operation: Portable,
    sample: Sample,
}

/// Which sides of an operation still have north first.
#[derive(Clone, Copy, Default)]
pub(crate) struct Swaps {
    input: bool,
    output: bool,
}

impl Swaps {
    #[inline]
    pub(crate) fn apply(self, operation: &Object, point: [f64; 3]) -> [f64; 3] {
        swap(self.output, operation.apply(swap(self.input, point)))
    }
}

#[inline]
fn swap(wanted: bool, [x, y, z]: [f64; 3]) -> [f64; 3] {
    if wanted { [y, x, z] } else { [x, y, z] }
}

/// The operation between two systems, and what it takes to use it in x, y order.
pub(crate) fn connect<'c>(from: &Object<'c>, to: &Object<'c>) -> Result<(Object<'c>, Swaps), String> {
    if let Some(adrift) = [from, to].into_iter().find(|crs| crs.geodetic().is_none()) {
        return Err(format!("\"{}\" does not tie x and y to the Earth", adrift.name()));
    }
    let operation = from.transformation_to(to)?;
    let is_single = !operation.name().is_empty();
    if is_single && !operation.is_usable() {
        return Err(match &operation.files_to_install()[..] {
            [] => format!("PROJ cannot compute \"{}\"", operation.name()),
            files => format!("put the grid {} in the folder that PROJ_DATA names", files.join(" and ")),
        });
    }
    // PROJ does not look inside a bound system when it puts x first.
    if has_own_shift(from) || has_own_shift(to) {
        return Ok((operation, Swaps { input: has_north_first(from), output: has_north_first(to) }));
    }
    Ok((operation.with_x_first().ok_or("PROJ cannot put the axes in x, y order")?, Swaps::default()))
}

fn has_north_first(crs: &Object) -> bool {
    crs.horizontal().is_some_and(|crs| crs.with_x_first().is_some_and(|turned| turned.axes() != crs.axes()))
}

impl Transformation {
    /// Finds the operations between two systems. Each point gets the most accurate one that covers it.
    pub fn new(from: &Crs, to: &Crs) -> Result<Self, CrsError> {
        let (prototype, swaps, shortcut) = with_context(|context| {
            let (operation, swaps) = connect(&from.object(context)?, &to.object(context)?)?;
            let exact = |[x, y]: [f64; 2]| {
                let [x, y, _] = swaps.apply(&operation, [x, y, 0.0]);
                [x, y]
            };
            let prototype = Portable::copy_of(&operation)?;
            let pipeline = (!operation.name().is_empty()).then(|| operation.pipeline()).flatten();
            Ok((prototype, swaps, pipeline.and_then(|pipeline| TransverseMercator::of(&pipeline, exact))))
        })
        .map_err(|reason| CrsError::NoTransformation {
            from: from.to_string(),
            to: to.to_string(),
            reason,
        })?;
        Ok(Self {
            from: from.clone(),
            to: to.clone(),
            swaps,
            shortcut,
            prototype: Mutex::new(prototype),
            idle_workers: Mutex::default(),
        })
    }

    /// Transforms `[x, y, z]` points in place. A NaN z means 2D and stays NaN; a point with NaN x or y is left as it is.
    ///
    /// On an error the points before `index` are transformed and the rest are untouched.
    pub fn transform(&self, points: &mut [[f64; 3]]) -> Result<(), PointError> {
        if points.is_empty() {
            return Ok(());
        }
        let mut worker = self.worker().map_err(|reason| PointError { index: 0, reason })?;
        let result = worker.operation.with(|operation| {
            for (chunk, points) in points.chunks_mut(LANES).enumerate() {
                let reaches =
                    |[x, y, z]: [f64; 3]| self.shortcut.as_ref().is_some_and(|it| it.reaches(x, y) & !z.is_infinite());
                let (mut xs, mut ys, mut reaches_all) = ([0.0; LANES], [0.0; LANES], true);
                for (lane, point) in points.iter().enumerate() {
                    [xs[lane], ys[lane], _] = *point;
                    reaches_all &= reaches(*point);
                }
                self.shortcut.iter().for_each(|shortcut| shortcut.project(&mut xs, &mut ys));
                if reaches_all {
                    worker.sample.offer_all(points.iter().map(|[x, y, _]| [*x, *y]));
                    (0..LANES).zip(points).for_each(|(lane, point)| (point[0], point[1]) = (xs[lane], ys[lane]));
                    continue;
                }
                for (lane, point) in points.iter_mut().enumerate().filter(|(_, [x, y, _])| !x.is_nan() && !y.is_nan()) {
                    let [x, y, z] = *point;
                    *point = match reaches(*point) {
                        true => [xs[lane], ys[lane], z],
                        false => self
                            .exactly(operation, *point)
                            .map_err(|reason| PointError { index: chunk * LANES + lane, reason })?,
                    };
                    worker.sample.offer([x, y]);
                }
            }
            Ok(())
        });
        lock(&self.idle_workers).push(worker);
        result
    }

    #[inline]
    fn exactly(&self, operation: &Object, [x, y, z]: [f64; 3]) -> Result<[f64; 3], String> {
        let input = [x, y, if z.is_nan() { 0.0 } else { z }];
        let output = self.swaps.apply(operation, input);
        if !input.iter().chain(&output).all(|value| value.is_finite()) {
            return Err(self.explain(operation, input));
        }
        Ok([output[0], output[1], if z.is_nan() { z } else { output[2] }])
    }

    /// The operations that were used, and better ones that lack their grids. Call it once all batches have returned.
    pub fn report(&self) -> Report {
        let mut sample = Sample::default();
        for worker in lock(&self.idle_workers).iter() {
            worker.sample.points().into_iter().for_each(|point| sample.offer(point));
        }
        // This thread's context has probably read the operations from the database already.
        let points = sample.points();
        let describe = |operation: &Object| {
            with_context(|context| Ok(report::build(context, operation, self.swaps, [&self.from, &self.to], &points)))
        };
        lock(&self.prototype).with(describe).unwrap_or_default()
    }

    fn worker(&self) -> Result<Worker, String> {
        if let Some(idle) = lock(&self.idle_workers).pop() {
            return Ok(idle);
        }
        Ok(Worker { operation: lock(&self.prototype).with(Portable::copy_of)?, sample: Sample::default() })
    }

    #[cold]
    fn explain(&self, operation: &Object, point: [f64; 3]) -> String {
        let [x, y, _] = point;
        let from = &self.from;
        let cause = if !point.iter().all(|value| value.is_finite()) {
            "a coordinate is infinite".to_owned()
        } else if from.is_geographic() && y.abs() > 90.0 && y.abs() <= 180.0 && x.abs() <= 90.0 {
            "the latitude is out of range (-90 to 90); x and y may be swapped".to_owned()
        } else if from.is_geographic() && (y.abs() > 90.0 || x.abs() > 360.0) {
            let which = if y.abs() > 90.0 { "latitude" } else { "longitude" };
            format!("the {which} is out of range; the data may be projected rather than in {from}")
        } else {
            let failure = operation.failure(swap(self.swaps.input, point));
            failure.map_or("the result is not finite".to_owned(), |failure| failure.to_lowercase())
        };
        format!("cannot reproject ({x:?}, {y:?}) to {}: {cause}", self.to)
    }
}

impl fmt::Debug for Transformation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Transformation").field("from", &self.from).field("to", &self.to).finish_non_exhaustive()
    }
}
