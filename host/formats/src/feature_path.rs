//! Turns the features of a feature-at-a-time reader into layers and tables.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::path::Path;
use std::sync::Arc;

use geoferry_catalogue::Format;
use geoferry_data::{Error, Feature, GeometryField, Layer, Packer, Result, Table, Value};

use crate::fme_geometry::{declared_types, plainest};
use crate::fme_habits;
use crate::fme_types::declared_attribute;

const MOST_ROWS: usize = 8192;
/// For all feature types together.
const MOST_BYTES: usize = 8 << 20;
/// More for each feature type that waits, so that thousands of them in turn do not make tables of a few rows.
const BYTES_FOR_EACH: usize = 4 << 10;

/// The layer that a schema feature describes.
pub fn layer_of(schema: &Feature, format: &Format) -> Result<Layer> {
    let mut layer = Layer::new(&schema.feature_type, Vec::new(), None);
    let mut geometries = Vec::new();
    for (name, value) in schema.attributes() {
        if name == "fme_geometry" || name.starts_with("fme_geometry{") {
            let names = if let Value::List(names) = value { names.as_slice() } else { std::slice::from_ref(value) };
            geometries.extend(names.iter().map(Value::to_string));
        } else if !fme_habits::is_geometry_mark(name, format) {
            let unknown = || {
                let mut sized = ["(20)", "(20,2)"].iter().map(|sizes| format!("{value}{sizes}"));
                let cause = match sized.find(|sized| declared_attribute(name, sized, format).is_some()) {
                    Some(sized) => format!("needs its size, as in {sized}"),
                    None => "is not a type in the metafile's ATTR_TYPE_MAP".to_owned(),
                };
                Error::bug(format!("\"{value}\" {cause}")).in_column(name)
            };
            layer.attributes.push(declared_attribute(name, &value.to_string(), format).ok_or_else(unknown)?);
        }
    }
    let types = declared_types(&geometries, format);
    layer.geometry = types.map(|types| GeometryField::new(schema.crs.clone()).with_types(types));
    Ok(layer)
}

/// The feature-table shim.
pub(crate) struct Shim {
    /// Each feature type so far, with its features that wait.
    layers: Vec<(String, Packer)>,
    indexes: HashMap<String, usize>,
    /// The declared layers that have had no feature yet, each with its place among those declared.
    unseen: HashMap<String, (usize, Layer)>,
    /// For features that have no feature type.
    default_name: String,
    may_regroup: bool,
    last: usize,
    waiting: BTreeSet<usize>,
    waiting_bytes: usize,
    ready: VecDeque<Table>,
}

impl Shim {
    /// Unless `may_regroup`, features keep their order across feature types too. Those without a feature type belong to
    /// a layer that is named after `file`.
    pub fn new(declared: Vec<Layer>, may_regroup: bool, file: &Path) -> Self {
        Self {
            layers: Vec::new(),
            indexes: HashMap::new(),
            unseen: declared.into_iter().enumerate().map(|entry| (entry.1.name.clone(), entry)).collect(),
            default_name: file.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
            may_regroup,
            last: 0,
            waiting: BTreeSet::new(),
            waiting_bytes: 0,
            ready: VecDeque::new(),
        }
    }

    pub fn push(&mut self, feature: &Feature) -> Result<()> {
        let index = self.index_of(&feature.feature_type);
        if index != self.last && !self.may_regroup {
            self.flush(self.last)?;
        }
        self.last = index;
        let packer = &self.layers[index].1;
        let changes_crs = feature.wkb.is_some() && packer.has_geometry() && packer.crs() != feature.crs.as_deref();
        if packer.rows() >= MOST_ROWS || changes_crs {
            self.flush(index)?;
        }
        let packer = &mut self.layers[index].1;
        if packer.rows() == 0 {
            self.waiting.insert(index);
        }
        self.waiting_bytes -= packer.bytes();
        packer.push(feature);
        self.waiting_bytes += packer.bytes();
        let room = MOST_BYTES + (self.waiting.len() * BYTES_FOR_EACH).min(4 * MOST_BYTES);
        if self.waiting_bytes >= room { self.flush_all() } else { Ok(()) }
    }

    /// Makes tables of all that waits, and an empty one for each declared layer that had no features.
    pub fn finish(&mut self) -> Result<()> {
        self.flush_all()?;
        let mut unseen = Vec::from_iter(self.unseen.drain().map(|(_, entry)| entry));
        unseen.sort_by_key(|(place, _)| *place);
        for (_, mut layer) in unseen {
            layer.geometry.iter_mut().for_each(|field| field.types = plainest(field.types));
            self.ready.push_back(Table::empty(Arc::new(layer)));
        }
        Ok(())
    }

    pub fn pop(&mut self) -> Option<Table> {
        self.ready.pop_front()
    }

    fn index_of(&mut self, feature_type: &str) -> usize {
        let name = if feature_type.is_empty() { &self.default_name } else { feature_type };
        if self.layers.get(self.last).is_some_and(|layer| layer.0 == name) {
            return self.last;
        }
        self.indexes.get(name).copied().unwrap_or_else(|| {
            let layer = self.unseen.remove(name).map_or_else(|| Layer::new(name, Vec::new(), None), |entry| entry.1);
            self.indexes.insert(name.to_owned(), self.layers.len());
            self.layers.push((name.to_owned(), Packer::new(layer)));
            self.layers.len() - 1
        })
    }

    fn flush_all(&mut self) -> Result<()> {
        while let Some(&index) = self.waiting.first() {
            self.flush(index)?;
        }
        Ok(())
    }

    fn flush(&mut self, index: usize) -> Result<()> {
        if self.waiting.remove(&index) {
            let (name, packer) = &mut self.layers[index];
            self.waiting_bytes -= packer.bytes();
            self.ready.push_back(packer.take_table().map_err(|error| error.in_layer(name))?);
        }
        Ok(())
    }
}
