//! One layer in parts, which are read apart and all have the schema of the whole.

use std::num::NonZeroU32;
use std::sync::Arc;

use geoferry_data::{Error, Layer, Result, Table};
use geoferry_formats::{Part, RowOrigin, Session};
use geoferry_tables::{common_layer_of, conform};

use super::{LayerStream, one_layer_of, prepare, steps_for};
use crate::flow::{Event, Flow};
use crate::reading::Reading;
use crate::sink::SchemaGuard;
use crate::{Merge, Query, Slicing, Sources, find_column, steps};

impl LayerStream {
    /// The parts, and the layer that holds what all of them read. The files of a folder are merged.
    pub fn divide(
        session: &Arc<Session>,
        sources: Sources,
        query: &Query,
        parts: Option<NonZeroU32>,
    ) -> Result<(Vec<Part>, Layer)> {
        let sources = sources.merging_all();
        let slicing = if query.search.is_some() { Slicing::Never } else { Slicing::OfOneLayer };
        let parts = sources.divide(session, &query.layers, slicing, parts)?;
        let layer = whole_layer(session, &sources, query)?;
        // A column that is misspelled fails here, and not in every task.
        let steps = steps_for(session, query)?;
        steps::apply_all(&steps, Table::empty(Arc::new(layer.clone())))?;
        steps.iter().try_for_each(|step| step.finish())?;
        Ok((parts, layer))
    }

    /// `sources` are those of one part, and `layer` is from [`LayerStream::divide`].
    pub fn open_part(session: &Arc<Session>, sources: Sources, query: &Query, layer: Arc<Layer>) -> Result<Self> {
        let reading = prepare(session, sources.merging_all(), query)?;
        let produce = move |deliver: &mut dyn FnMut(Event) -> Result<()>| {
            // The guard holds every table to this one, and so finds a file that is in another CRS than the rest.
            deliver(Event::Table(Table::empty(layer.clone())))?;
            each_table(&reading, |table| match table.rows() {
                0 => Ok(()),
                _ => deliver(Event::Table(as_one_of(&layer, &table)?)),
            })
        };
        let flow = Flow::start(session, produce, steps_for(session, query)?)?;
        Ok(Self { session: session.clone(), flow, one_layer: None, guard: SchemaGuard::default() })
    }
}

fn each_table(reading: &Reading, mut visit: impl FnMut(Table) -> Result<()>) -> Result<()> {
    reading.produce(false, &mut |event| if let Event::Table(table) = event { visit(table) } else { Ok(()) })
}

fn has_geometries(table: &Table) -> bool {
    (0..table.rows()).any(|row| table.wkb(row).is_some())
}

/// The layer that reading everything at once would give.
fn whole_layer(session: &Arc<Session>, sources: &Sources, query: &Query) -> Result<Layer> {
    let reading = prepare(session, sources.clone(), query)?;
    let layers = own_layers(session, &reading, query)?;
    let layers = Vec::from_iter(layers.iter().map(|(layer, has_geometries)| (&**layer, *has_geometries)));
    if layers.is_empty() {
        return Err(sources.place(Error::data("there are no layers to read")));
    }
    let mut whole = common_layer_of(session, &layers, |columns, observe| {
        let narrowed = Query { needed: Some(columns), needs_no_geometry: true, ..query.clone() };
        each_table(&prepare(session, sources.clone(), &narrowed)?, |table| observe(&table))
    })?;
    // A file without rows often has no CRS either.
    if let Some(field) = whole.geometry.as_mut().filter(|field| field.crs.is_none()) {
        field.crs = layers.iter().find_map(|(layer, _)| layer.crs()).map(str::to_owned);
    }
    Ok(whole)
}

/// The schemas that tables will have, each with whether it may have geometries. It reads the rows only if it must.
fn own_layers(session: &Session, reading: &Reading, query: &Query) -> Result<Vec<(Arc<Layer>, bool)>> {
    let mut one_layer = one_layer_of(reading)?;
    // Of several layers in one dataset, only the rows tell whether just one has any.
    let are_all_read =
        |tables: &Vec<Table>| tables.len() <= reading.datasets().len() || matches!(query.merge, Merge::All(_));
    if reading.readers_keep_schemas()
        && let Some(tables) = reading.declared_tables()?.filter(are_all_read)
    {
        return Ok(tables.iter().map(|table| (table.layer().clone(), true)).collect());
    }
    let mut layers = Vec::new();
    let mut note = |table: Table| {
        let own = (table.layer().clone(), has_geometries(&table));
        if layers.last() != Some(&own) {
            layers.push(own);
        }
    };
    each_table(reading, |table| one_layer.pass(table).map(|passed| passed.into_iter().for_each(&mut note)))?;
    one_layer.finish(session).into_iter().for_each(note);
    Ok(layers)
}

fn as_one_of(whole: &Layer, table: &Table) -> Result<Table> {
    let changed = |error: Error| RowOrigin::place_in(table, error, None);
    let unknown = || Error::data("its columns have changed since it was divided into parts");
    let mut own = Layer::clone(table.layer());
    if own.geometry.is_some() && whole.geometry.is_none() {
        return Err(changed(unknown()));
    }
    // Each name is spelled as in the first file that has it, which may be in another part.
    for attribute in &mut own.attributes {
        let index = find_column(whole, &attribute.name).ok_or_else(|| changed(unknown().in_column(&attribute.name)))?;
        attribute.name.clone_from(&whole.attributes[index].name);
    }
    conform(&table.described_as(Arc::new(own))?, has_geometries(table), whole).map_err(changed)
}
