//! What has become of one table so far, waiting at the nodes that it goes to next.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};

use geoferry_data::{Result, Table};
use geoferry_formats::{RowOrigin, Session};
use geoferry_tables::{gather, take_rows, unified};

use super::order::Order;
use super::wiring::Station;
use crate::End;

static WAVES_SO_FAR: AtomicU64 = AtomicU64::new(0);

#[derive(Clone)]
pub(crate) struct Parcel {
    pub port: usize,
    pub table: Table,
    pub order: Option<Order>,
}

pub(crate) struct Wave {
    pub serial: u64,
    waiting: BTreeMap<usize, Vec<Parcel>>,
}

impl Wave {
    pub fn new() -> Self {
        Self { serial: WAVES_SO_FAR.fetch_add(1, Ordering::Relaxed), waiting: BTreeMap::new() }
    }

    pub fn arriving_at(end: End, table: Table) -> Self {
        Self { waiting: [(end.node, vec![Parcel { port: end.port, table, order: None }])].into(), ..Self::new() }
    }

    pub fn is_spent(&self) -> bool {
        self.waiting.is_empty()
    }

    pub fn waits_at(&self, station: &Station) -> bool {
        self.waiting.contains_key(&station.index)
    }

    /// Puts what a node has sent on each link of its port.
    pub fn deliver(&mut self, sender: &Station, Parcel { port, table, order }: Parcel) {
        let targets = &sender.wiring.targets[port];
        for (copy, target) in targets.iter().enumerate() {
            let own = |order: &Order| if targets.len() > 1 { order.deepened(|_| copy as u32) } else { order.clone() };
            let parcel = Parcel { port: target.port, table: table.clone(), order: order.as_ref().map(own) };
            self.waiting.entry(target.node).or_default().push(parcel);
        }
    }

    /// What waits at the node, input by input, with the rows of rejoining branches in order.
    pub fn take(&mut self, station: &Station) -> Result<Vec<Parcel>> {
        let mut waiting = self.waiting.remove(&station.index).unwrap_or_default();
        waiting.sort_by_key(|parcel| parcel.port);
        let mut parcels = Vec::new();
        for on_port in waiting.chunk_by(|one, other| one.port == other.port) {
            match on_port.iter().map(|parcel| parcel.order.as_ref()).collect::<Option<Vec<_>>>() {
                Some(orders) if orders.len() > 1 => parcels.extend(merged(&station.context.session, on_port, &orders)?),
                _ => parcels.extend_from_slice(on_port),
            }
        }
        for Parcel { port, table, .. } in &parcels {
            station.node().count_in(*port, table.rows(), table.layer());
            station.context.observer.iter().for_each(|to| to.arrived(station.node(), *port, self.serial, table));
        }
        Ok(parcels)
    }

    /// A wave for each row on each link, in FME's order. Its parcels must have keys.
    pub fn one_by_one(self, sender: &Station, mut launch: impl FnMut(Self) -> Result<()>) -> Result<()> {
        let mut rows = Vec::new();
        for (node, parcel) in self.waiting.iter().flat_map(|(node, all)| all.iter().map(move |one| (*node, one))) {
            let (end, table) = (End { node, port: parcel.port }, &parcel.table);
            if table.rows() == 0 && sender.tells_news(end, table.layer()) {
                launch(Self::arriving_at(end, table.clone()))?;
            }
            rows.extend(
                (0..table.rows()).map(|row| (parcel.order.as_ref().map(|order| order.key(row)), end, table, row)),
            );
        }
        rows.sort_by_key(|(key, ..)| *key);
        let alone = |(_, end, table, row)| launch(Self::arriving_at(end, RowOrigin::slice(table, row..row + 1)));
        rows.into_iter().try_for_each(alone)
    }

    /// A wave for each row of the table that started this one. Its parcels must have keys.
    pub fn for_each_feature(self, mut launch: impl FnMut(Self) -> Result<()>) -> Result<()> {
        let mut rows_by_feature = BTreeMap::<u32, Vec<(usize, &Parcel, usize)>>::new();
        for (node, parcel) in self.waiting.iter().flat_map(|(node, all)| all.iter().map(move |one| (*node, one))) {
            for (row, order) in (0..parcel.table.rows()).zip(parcel.order.iter().cycle()) {
                rows_by_feature.entry(order.key(row)[0]).or_default().push((node, parcel, row));
            }
        }
        if rows_by_feature.len() <= 1 {
            return launch(self);
        }
        for rows in rows_by_feature.into_values() {
            let mut wave = Self::new();
            for (node, parcel, row) in rows {
                let order = parcel.order.as_ref().map(|order| order.of_parents(&[row as u32]));
                let table = take_rows(&parcel.table, [row])?;
                wave.waiting.entry(node).or_default().push(Parcel { port: parcel.port, table, order });
            }
            launch(wave)?;
        }
        Ok(())
    }
}

/// One table where feature type and CRS allow that, and otherwise one for each run of rows that share them.
fn merged(session: &Session, parcels: &[Parcel], orders: &[&Order]) -> Result<Vec<Parcel>> {
    let tables = unified(session, parcels.iter().map(|parcel| parcel.table.clone()).collect())?;
    let mut rows =
        Vec::from_iter(tables.iter().enumerate().flat_map(|(at, own)| (0..own.rows()).map(move |row| (at, row))));
    rows.sort_by(|one, other| orders[one.0].key(one.1).cmp(orders[other.0].key(other.1)));
    let first_alike = |table: &Table| tables.iter().position(|other| other.layer() == table.layer()).unwrap_or(0);
    let kinds = Vec::from_iter(tables.iter().map(first_alike));
    let parcel = |table, order| Parcel { port: parcels[0].port, table, order: Some(order) };

    let mut merged = Vec::new();
    for run in rows.chunk_by(|one, other| kinds[one.0] == kinds[other.0]) {
        let mut used = Vec::from_iter(run.iter().map(|(table, _)| *table));
        used.sort_unstable();
        used.dedup();
        let picked = Vec::from_iter(run.iter().map(|(table, row)| (used.partition_point(|at| at < table), *row)));
        let table = gather(&Vec::from_iter(used.iter().map(|at| tables[*at].clone())), &picked)?;
        merged.push(parcel(table, Order::of_keys(run.iter().map(|(table, row)| orders[*table].key(*row)))));
    }
    let has_rows = |kind: usize| kinds.iter().zip(&tables).any(|(own, table)| *own == kind && table.rows() > 0);
    let without_rows = (0..tables.len()).filter(|at| kinds[*at] == *at && !has_rows(*at));
    merged.extend(without_rows.map(|at| parcel(tables[at].clone(), Order::of_rows(0))));
    Ok(merged)
}
