//! Neighbouring features of one port that make a table.

use std::collections::HashMap;
use std::sync::Arc;

use geoferry_crs::Crs;
use geoferry_data::{Error, GeometryBuilder, GeometryField, Layer, Origin, Result, Table, Value};
use geoferry_formats::admit;
use geoferry_geometry::{GeometryType, TypeSet};
use geoferry_tables::without_keys;

use super::Sent;
use super::column::{Form, Gathered};

const MOST_ROWS: usize = 8192;
const MOST_BYTES: usize = 4 << 20;

pub(super) struct Stretch {
    feature_type: String,
    crs: Option<String>,
    source: Option<Arc<Layer>>,
    /// In the order in which features first had them. One that the script has removed from all is not among them.
    columns: Vec<Gathered>,
    indexes: HashMap<String, usize>,
    geometry: GeometryBuilder,
    has_geometry: bool,
    causes: Vec<usize>,
    bytes: usize,
    /// The column and the form of each attribute of the feature that is being added.
    placed: Vec<(Option<usize>, Form)>,
}

impl Stretch {
    pub fn starting_with(sent: &Sent) -> Result<Self> {
        let Sent { feature, source, .. } = sent;
        let source_crs = source.as_ref().and_then(|layer| layer.crs());
        if let Some(crs) = feature.crs.as_deref().filter(|crs| Some(*crs) != source_crs) {
            Crs::parse(crs).map_err(|error| Error::data(format!("the script has set a coordinate system: {error}")))?;
        }
        let mut stretch = Self {
            feature_type: feature.feature_type.clone(),
            crs: feature.crs.clone(),
            source: source.clone(),
            columns: Vec::new(),
            indexes: HashMap::new(),
            geometry: GeometryBuilder::new(0, 0),
            has_geometry: false,
            causes: Vec::new(),
            bytes: 0,
            placed: Vec::new(),
        };
        stretch.place(sent);
        stretch.add(sent);
        Ok(stretch)
    }

    /// Whether the feature can join the others. Only then may [`Stretch::add`] follow.
    pub fn admits(&mut self, sent: &Sent) -> bool {
        let is_alike = sent.feature.feature_type == self.feature_type
            && sent.feature.crs == self.crs
            && sent.source.as_ref().map(Arc::as_ptr) == self.source.as_ref().map(Arc::as_ptr);
        if !is_alike || self.causes.len() >= MOST_ROWS || self.bytes >= MOST_BYTES {
            return false;
        }
        self.place(sent);
        self.placed.iter().all(|(index, form)| index.is_none_or(|index| self.columns[index].admits(*form)))
    }

    fn place(&mut self, sent: &Sent) {
        self.placed.clear();
        let mut next = 0;
        for (name, value) in sent.feature.attributes() {
            // Features mostly have their attributes in the same order.
            let is_next = self.columns.get(next).is_some_and(|column| column.name == *name);
            let index = if is_next { Some(next) } else { self.indexes.get(name).copied() };
            let declared = match index {
                Some(index) => self.columns[index].declared.as_ref(),
                None => self.source.as_ref().and_then(|layer| layer.attributes.get(layer.index_of(name)?)),
            };
            self.placed.push((index, Form::of(value, declared, sent.has_changed(name))));
            next = index.map_or(next, |index| index + 1);
        }
    }

    pub fn add(&mut self, sent: &Sent) {
        let row = self.causes.len();
        for ((name, value), (index, form)) in sent.feature.attributes().iter().zip(&self.placed) {
            let index = index.unwrap_or_else(|| {
                self.indexes.insert(name.clone(), self.columns.len());
                self.columns.push(Gathered::new(name, self.source.as_deref()));
                self.columns.len() - 1
            });
            self.columns[index].push(row, value.clone(), *form, sent.has_changed(name));
            self.bytes += size_of_value(value);
        }
        let wkb = sent.feature.wkb.as_deref();
        self.geometry.push(wkb);
        self.has_geometry |= wkb.is_some();
        self.bytes += wkb.map_or(0, <[u8]>::len);
        self.causes.push(sent.cause);
    }

    pub fn causes(&self) -> impl Iterator<Item = usize> {
        self.causes.iter().copied()
    }

    pub fn into_table(self, origin: Option<Origin>) -> Result<Table> {
        let rows = self.causes.len();
        let built = self.columns.into_iter().map(|column| column.finish(rows));
        let (attributes, columns) = built.collect::<Result<(Vec<_>, Vec<_>)>>()?;
        let wkb = self.geometry.finish()?;
        let declared = self.source.as_ref().and_then(|layer| layer.geometry.clone());
        let mut field = declared.or_else(|| (self.has_geometry || self.crs.is_some()).then(GeometryField::default));
        if let Some(field) = &mut field {
            let is_declared = |wkb: &[u8]| GeometryType::of(wkb).is_ok_and(|own| field.types.contains(own));
            if !wkb.iter().flatten().all(is_declared) {
                field.types = TypeSet::EMPTY;
            }
            field.crs = self.crs;
        }
        let wkb = field.is_some().then_some(wkb);
        let mut layer = Layer::new(self.feature_type, attributes, field);
        layer.metadata = self.source.map(|source| source.metadata.clone()).unwrap_or_default();
        without_keys(admit(Table::new(Arc::new(layer), rows, columns, wkb)?.with_origin(origin))?)
    }
}

impl Sent {
    /// Whether the script has set the attribute, or an element or a member of it.
    fn has_changed(&self, name: &str) -> bool {
        let name = name.strip_suffix("{}").unwrap_or(name);
        let mut endings = self.changed.iter().filter_map(|flat| flat.strip_prefix(name));
        endings.any(|ending| ending.is_empty() || ending.starts_with(['{', '.']))
    }
}

fn size_of_value(value: &Value<'_>) -> usize {
    size_of::<Value<'_>>()
        + match value {
            Value::Text(text) | Value::Json(text) => text.len(),
            Value::Bytes(bytes) => bytes.len(),
            Value::List(items) => items.iter().map(size_of_value).sum(),
            Value::Record(members) => members.iter().map(|(_, member)| size_of_value(member)).sum(),
            _ => 0,
        }
}
