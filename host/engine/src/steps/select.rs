//! `--select`.

use std::sync::{Arc, Mutex, PoisonError};

use geoferry_catalogue::did_you_mean;
use geoferry_data::{Error, Layer, Result, Table};
use geoferry_formats::Session;

use super::Step;
use crate::layers::listed;

/// Keeps the named columns in that order, and the geometry. Each name must occur in at least one layer.
pub(super) struct Select {
    session: Arc<Session>,
    names: Vec<String>,
    seen: Mutex<Vec<Arc<Layer>>>,
}

enum Found {
    Attribute(usize),
    Geometry,
    Nothing,
}

impl Select {
    pub fn new(session: &Arc<Session>, names: Vec<String>) -> Self {
        Self { session: session.clone(), names, seen: Mutex::default() }
    }

    /// Those so far, by name.
    fn layers(&self) -> Vec<Arc<Layer>> {
        let mut layers = self.seen.lock().unwrap_or_else(PoisonError::into_inner).clone();
        layers.sort_by(|one, other| one.name.cmp(&other.name));
        layers
    }
}

fn lacks(layer: &Layer, name: &str) -> bool {
    matches!(find(layer, name), Ok(Found::Nothing))
}

fn find(layer: &Layer, name: &str) -> Result<Found> {
    if let Some(index) = layer.index_of(name) {
        return Ok(Found::Attribute(index));
    }
    let fits = |known: &str| known.to_lowercase() == name.to_lowercase();
    let fitting: Vec<usize> =
        (0..layer.attributes.len()).filter(|index| fits(&layer.attributes[*index].name)).collect();
    match fitting[..] {
        [index] => Ok(Found::Attribute(index)),
        [] if layer.geometry.as_ref().is_some_and(|field| fits(&field.name) || fits("geometry")) => Ok(Found::Geometry),
        [] => Ok(Found::Nothing),
        _ => {
            let names = listed(&Vec::from_iter(fitting.iter().map(|index| &layer.attributes[*index].name)));
            let message = format!("--select {name} could mean {names}; use the letter case of the one you mean");
            Err(Error::data(message).in_layer(&layer.name))
        }
    }
}

impl Step for Select {
    fn apply(&self, table: Table) -> Result<Table> {
        let old = table.layer();
        let mut seen = self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        if !seen.iter().any(|layer| layer.template() == old.template()) {
            seen.push(old.clone());
        }
        drop(seen);

        let mut chosen = Vec::new();
        for name in &self.names {
            if let Found::Attribute(index) = find(old, name)?
                && !chosen.contains(&index)
            {
                chosen.push(index);
            }
        }
        // A key that was not asked for still identifies its row in its own format, and is hidden from the others.
        let keys = (0..old.attributes.len()).filter(|index| old.attributes[*index].key.is_some());
        let order: Vec<usize> = keys.filter(|index| !chosen.contains(index)).chain(chosen.iter().copied()).collect();
        let attribute = |index: &usize| {
            let mut attribute = old.attributes[*index].clone();
            attribute.key.iter_mut().for_each(|key| key.implicit = !chosen.contains(index));
            attribute
        };
        let mut layer = Layer::clone(old);
        layer.attributes = order.iter().map(attribute).collect();
        let columns = order.iter().map(|index| table.columns()[*index].clone()).collect();
        table.reshaped(Arc::new(layer), columns, table.geometry().cloned())
    }

    fn check_layers(&self) -> Result<()> {
        let layers = self.layers();
        let Some(name) = self.names.iter().find(|name| layers.iter().all(|layer| lacks(layer, name))) else {
            return Ok(());
        };
        let known: Vec<&str> = layers.iter().flat_map(|layer| &layer.attributes).map(|a| &*a.name).collect();
        let hint = did_you_mean(name, known.iter().copied());
        Err(Error::data(format!("--select: there is no column \"{name}\"{hint}; the columns are: {}", listed(&known))))
    }

    fn finish(&self) -> Result<()> {
        self.check_layers()?;
        let layers = self.layers();
        for name in &self.names {
            let lacking = layers.iter().filter(|layer| lacks(layer, name));
            let lacking: Vec<&str> = lacking.map(|layer| layer.template()).collect();
            if !lacking.is_empty() {
                self.session.warn(&format!("--select: there is no column \"{name}\" in {}", listed(&lacking)), 0);
            }
        }
        Ok(())
    }
}
