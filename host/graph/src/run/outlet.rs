//! The output ports of a transformer.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use arrow_array::StringArray;
use arrow_buffer::BooleanBuffer;
use arrow_schema::DataType;
use geoferry_data::{Attribute, Cells, Column, Error, Result, Table};
use geoferry_formats::RowOrigin;
use geoferry_tables::{keep_rows, take_rows, with_column};

use super::order::Order;
use super::wave::{Parcel, Wave};
use super::wiring::Station;
use crate::{OnRejected, REJECTED, REJECTION_CODE, REJECTION_MESSAGE};

pub(super) type Launch<'a> = dyn FnMut(Wave) -> Result<()> + 'a;

/// Takes what a transformer sends. An error from here must be returned as it is.
pub struct Outlet<'a> {
    station: &'a Station,
    serial: u64,
    way: Way<'a>,
    time_behind: Duration,
    has_failed_behind: bool,
}

enum Way<'a> {
    /// The tables join a wave when the transformer has returned.
    Gathering(Vec<(usize, Table)>),
    /// Each table starts a wave at once.
    Launching(&'a mut Launch<'a>),
}

impl<'a> Outlet<'a> {
    /// Lets a node that is not streaming work, and measures that.
    pub(super) fn launching(
        station: &'a Station,
        launch: &'a mut Launch<'a>,
        work: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let (mut out, started) = (Self::new(station, 0, Way::Launching(launch)), Instant::now());
        let outcome = work(&mut out);
        station.node().add_time(started.elapsed().saturating_sub(out.time_behind));
        outcome.map_err(|error| if out.has_failed_behind { error } else { station.node().blame(error) })
    }

    /// Lets a streaming node work on a table, and puts what it sends into the wave.
    pub(super) fn gathering(
        station: &Station,
        wave: &mut Wave,
        (table, order): (Table, Option<Order>),
        work: impl FnOnce(Table, &mut Outlet<'_>) -> Result<()>,
    ) -> Result<()> {
        let marked = station.wiring.keeps_order.then(|| RowOrigin::marked(&table));
        let mut out = Outlet::new(station, wave.serial, Way::Gathering(Vec::new()));
        work(marked.clone().unwrap_or_else(|| table.clone()), &mut out)?;
        let Way::Gathering(sent) = out.way else { return Ok(()) };
        let parcels = match marked {
            Some(marked) => with_keys(sent, &table, &marked, &order.unwrap_or_else(|| Order::of_rows(table.rows()))),
            None => sent.into_iter().map(|(port, table)| Parcel { port, table, order: None }).collect(),
        };
        parcels.into_iter().for_each(|parcel| wave.deliver(station, parcel));
        Ok(())
    }

    fn new(station: &'a Station, serial: u64, way: Way<'a>) -> Self {
        Self { station, serial, way, time_behind: Duration::ZERO, has_failed_behind: false }
    }

    pub fn send(&mut self, output: usize, table: Table) -> Result<()> {
        let Way::Gathering(sent) = &mut self.way else {
            return self.in_order_of(table, |table, out| out.send(output, table));
        };
        let Station { context, .. } = self.station;
        self.station.node().count_out(output, table.rows());
        context.observer.iter().for_each(|to| to.left(self.station.node(), output, self.serial, &table));
        if context.is_linked(output) {
            sent.push((output, table));
        } else if self.station.node().plan.outputs[output] == REJECTED {
            self.end_rejected(&table)?;
        } else {
            context.totals.filtered.fetch_add(table.rows() as u64, Ordering::Relaxed);
        }
        Ok(())
    }

    /// Whether anything looks at the features of this output. If not, [`Outlet::count`] does as well as sending them.
    pub fn is_wanted(&self, output: usize) -> bool {
        let Station { context, .. } = self.station;
        context.is_linked(output) || context.observer.is_some() || self.station.node().plan.outputs[output] == REJECTED
    }

    /// Accounts for features that would leave by an output which is not wanted.
    pub fn count(&mut self, output: usize, rows: usize) {
        self.station.node().count_out(output, rows);
        self.station.context.totals.filtered.fetch_add(rows as u64, Ordering::Relaxed);
    }

    /// Sends the rows that are set in `passes` to the first output, and the others to the second.
    pub fn split(&mut self, table: Table, passes: &BooleanBuffer, outputs: [usize; 2]) -> Result<()> {
        self.in_order_of(table, |table, out| {
            outputs.into_iter().zip([passes.clone(), !passes]).try_for_each(|(output, rows)| {
                if out.is_wanted(output) {
                    return out.send(output, keep_rows(table.clone(), rows)?);
                }
                out.count(output, rows.count_set_bits());
                Ok(())
            })
        })
    }

    /// Sends each row to the output that `output_of_row` has for it. Every output but `<Rejected>` gets a table.
    pub fn deal(&mut self, table: Table, output_of_row: &[usize]) -> Result<()> {
        let ports = &self.station.node().plan.outputs;
        let mut rows_of = vec![Vec::new(); ports.len()];
        output_of_row.iter().enumerate().for_each(|(row, output)| rows_of[*output].push(row));
        self.in_order_of(table, |table, out| {
            for (output, rows) in rows_of.into_iter().enumerate() {
                match rows.len() {
                    0 if ports[output] == REJECTED => {}
                    count if !out.is_wanted(output) => out.count(output, count),
                    count if count == table.rows() => out.send(output, table.clone())?,
                    _ => out.send(output, take_rows(&table, rows)?)?,
                }
            }
            Ok(())
        })
    }

    /// Sends all rows to `<Rejected>`, with a code such as `INVALID_GEOMETRY` and a sentence for the user.
    pub fn reject(&mut self, mut table: Table, code: &str, message: &str) -> Result<()> {
        let output = self.station.node().plan.outputs.iter().position(|port| port == REJECTED);
        let output = output.ok_or_else(|| Error::bug("internal error: there is no port for rejected features"))?;
        for (name, text) in [(REJECTION_CODE, code), (REJECTION_MESSAGE, message)] {
            let texts = StringArray::from_iter_values(std::iter::repeat_n(text, table.rows()));
            table = with_column(&table, Attribute::new(name, DataType::Utf8), Column::new(Arc::new(texts)))?;
        }
        self.send(output, table)
    }

    /// For a transformer that is not streaming: what `send_parts` makes of the table that it is given goes on together, so
    /// that where its outputs rejoin, the rows are in that table's order.
    pub fn in_order_of(
        &mut self,
        table: Table,
        send_parts: impl FnOnce(Table, &mut Outlet<'_>) -> Result<()>,
    ) -> Result<()> {
        let Way::Launching(launch) = &mut self.way else { return send_parts(table, self) };
        let mut wave = Wave::new();
        Self::gathering(self.station, &mut wave, (table, None), send_parts)?;
        let started = Instant::now();
        let outcome = self.station.context.session.check_cancelled().and_then(|()| match &self.station.wiring {
            wiring if wiring.sends_one_by_one => wave.one_by_one(self.station, launch),
            wiring if wiring.sends_single_features => wave.for_each_feature(launch),
            _ => launch(wave),
        });
        self.time_behind += started.elapsed();
        self.has_failed_behind |= outcome.is_err();
        outcome
    }

    fn end_rejected(&self, table: &Table) -> Result<()> {
        let context = &self.station.context;
        if table.rows() == 0 {
            return Ok(());
        }
        let text_of = |name| {
            let index = table.layer().index_of(name)?;
            Some(Cells::new(&table.layer().attributes[index], &table.columns()[index]).ok()?.get(0).to_string())
        };
        let code = text_of(REJECTION_CODE).unwrap_or_else(|| "no reason given".into());
        if context.on_rejected == OnRejected::Stop {
            let reason = text_of(REJECTION_MESSAGE).map_or(code.clone(), |message| format!("{message} ({code})"));
            let remedy = format!("link the port {REJECTED}, or set on_rejected = \"continue\" in the workspace");
            let error = Error::data(format!("a feature was rejected: {reason}; {remedy}"));
            return Err(RowOrigin::place_in(table, error, Some(0)));
        }
        context.totals.rejected.fetch_add(table.rows() as u64, Ordering::Relaxed);
        context.warn(&format!("features were rejected: {code}"), table.rows() as u64);
        Ok(())
    }
}

/// Gives each row that was sent the key of the row that it was made of, and numbers them where they are several.
fn with_keys(sent: Vec<(usize, Table)>, table: &Table, marked: &Table, order: &Order) -> Vec<Parcel> {
    let mut copies_so_far = vec![0; table.rows()];
    let mut traced = Vec::new();
    for (port, made) in sent {
        let Some(parents) = RowOrigin::rows_in(marked, &made).into_iter().collect::<Option<Vec<u32>>>() else {
            traced.push((port, made, None));
            continue;
        };
        let copy = |parent: &u32| {
            copies_so_far[*parent as usize] += 1;
            copies_so_far[*parent as usize]
        };
        let copies = Vec::from_iter(parents.iter().map(copy));
        let origin = RowOrigin::keeping(table, parents.iter().map(|row| *row as usize));
        traced.push((port, made.with_origin(origin), Some((parents, copies))));
    }
    let has_copies = copies_so_far.iter().any(|count| *count > 1);
    let keyed = |(parents, copies): (Vec<u32>, Vec<u32>)| match order.of_parents(&parents) {
        order if has_copies => order.deepened(|row| copies[row]),
        order => order,
    };
    let parcel = |(port, table, rows): (usize, Table, Option<_>)| {
        // Features that were made of nothing come after all others.
        let last = || Order::of_keys(std::iter::repeat_n(&[u32::MAX][..], table.rows()));
        Parcel { port, order: Some(rows.map_or_else(last, keyed)), table }
    };
    traced.into_iter().map(parcel).collect()
}
