//! Gives all the spooled tables of a layer one schema, which holds every value unchanged.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::BinaryArray;
use arrow_schema::DataType;
use geoferry_data::{
    Attribute, Cells, Column, ColumnBuilder, Encoding, GeometryField, Layer, Mixed, Result, Table, TypeGuess,
};
use geoferry_formats::Session;
use geoferry_geometry::TypeSet;

use crate::{Entry, Memory, Spool};

pub struct Unified<'a> {
    spool: &'a Spool,
    layers: HashMap<&'a str, Arc<Layer>>,
    keeps_crs: bool,
}

impl<'a> Unified<'a> {
    pub fn of(session: &Session, spool: &'a Spool) -> Result<Self> {
        let mut layers = HashMap::new();
        for entries in grouped(spool.entries().iter().map(|entry| (entry.layer.name.as_str(), entry))) {
            layers.insert(entries[0].layer.name.as_str(), Arc::new(common_layer(session, spool, &entries)?));
        }
        Ok(Self { spool, layers, keeps_crs: true })
    }

    /// As [`Unified::of`], but all tables get the layer of the first. The caller has seen to it that they have one CRS.
    pub fn as_one(session: &Session, spool: &'a Spool) -> Result<Self> {
        let entries = Vec::from_iter(spool.entries());
        let mut layers = HashMap::new();
        if !entries.is_empty() {
            let layer = Arc::new(common_layer(session, spool, &entries)?);
            layers.extend(entries.iter().map(|entry| (entry.layer.name.as_str(), layer.clone())));
        }
        Ok(Self { spool, layers, keeps_crs: false })
    }

    /// Each feature type, in the order of its first table.
    pub fn layers(&self) -> Vec<&Arc<Layer>> {
        let names = self.spool.entries().iter().map(|entry| (entry.layer.name.as_str(), entry.layer.name.as_str()));
        grouped(names).iter().map(|names| &self.layers[names[0]]).collect()
    }

    /// That of the first table, with the CRS of the first geometry.
    pub fn first_layer(&self) -> Option<&Arc<Layer>> {
        self.layers.get(&*self.spool.entries().first()?.layer.name)
    }

    /// In the order in which they were spooled.
    pub fn tables(&self) -> impl Iterator<Item = Result<Table>> {
        let table = |entry: &Entry| {
            conform(&self.spool.load(entry)?, entry.has_geometries && self.keeps_crs, &self.layers[&*entry.layer.name])
        };
        self.spool.entries().iter().map(table)
    }
}

/// Tables in memory, with one schema for each feature type.
pub fn unified(session: &Session, tables: Vec<Table>) -> Result<Vec<Table>> {
    if tables.iter().all(|table| table.layer() == tables[0].layer()) {
        return Ok(tables);
    }
    let mut spool = Spool::within(&Memory::new(usize::MAX));
    tables.into_iter().try_for_each(|table| spool.push(table))?;
    Unified::of(session, &spool)?.tables().collect()
}

/// Tables in memory, with one feature type, schema and CRS.
pub fn as_one(session: &Session, tables: Vec<Table>) -> Result<Vec<Table>> {
    let mut spool = Spool::within(&Memory::new(usize::MAX));
    tables.into_iter().try_for_each(|table| spool.push(table))?;
    Unified::as_one(session, &spool)?.tables().collect()
}

/// The items of each name, in the order in which the names first occur.
fn grouped<'a, T>(items: impl Iterator<Item = (&'a str, T)>) -> Vec<Vec<T>> {
    let (mut groups, mut indexes) = (Vec::new(), HashMap::new());
    for (name, item) in items {
        let index = *indexes.entry(name).or_insert(groups.len());
        groups.resize_with(groups.len().max(index + 1), Vec::new);
        groups[index].push(item);
    }
    groups
}

fn same_type(one: &Attribute, other: &Attribute) -> bool {
    one.data_type == other.data_type && one.encoding == other.encoding
}

fn common_layer(session: &Session, spool: &Spool, entries: &[&Entry]) -> Result<Layer> {
    let layers = Vec::from_iter(entries.iter().map(|entry| (&*entry.layer, entry.has_geometries)));
    common_layer_of(session, &layers, |_, observe| entries.iter().try_for_each(|entry| observe(&spool.load(entry)?)))
}

/// The layer that holds the values of all these. There is at least one, and each comes with whether it has geometries.
///
/// Only the values can tell whether, say, integers and reals fit one type exactly. So if the types of some columns differ,
/// `show_tables` is given their names and a function to call with every table.
pub fn common_layer_of(
    session: &Session,
    layers: &[(&Layer, bool)],
    show_tables: impl FnOnce(Vec<String>, &mut dyn FnMut(&Table) -> Result<()>) -> Result<()>,
) -> Result<Layer> {
    let attributes = layers.iter().flat_map(|(layer, _)| &layer.attributes);
    let forms_of_each = grouped(attributes.map(|attribute| (attribute.name.as_str(), attribute)));
    let is_disputed = |forms: &&Vec<&Attribute>| forms.iter().any(|form| !same_type(form, forms[0]));
    let disputed = forms_of_each.iter().filter(is_disputed).map(|forms| (forms[0].name.as_str(), TypeGuess::default()));
    let mut guesses: HashMap<&str, TypeGuess> = disputed.collect();
    if !guesses.is_empty() {
        let names = Vec::from_iter(guesses.keys().map(|name| name.to_string()));
        show_tables(names, &mut |table| observe(table, &mut guesses))?;
    }

    let mut layer = layers[0].0.clone();
    let common = |forms: &Vec<&Attribute>| match guesses.get(forms[0].name.as_str()) {
        Some(guess) if forms.iter().any(|form| form.encoding == Encoding::Json) => {
            guess.attribute(&forms[0].name, Mixed::Json)
        }
        Some(guess) => guess.attribute(&forms[0].name, Mixed::Text),
        // A key or a size holds only if all the tables agree on it.
        None if forms.iter().any(|form| *form != forms[0]) => {
            let most = |size: fn(&Attribute) -> Option<u32>| {
                forms.iter().try_fold(0, |most, form| Some(size(form)?.max(most)))
            };
            forms[0].clone().with_key(None).with_size(most(|form| form.width), most(|form| form.precision))
        }
        None => forms[0].clone(),
    };
    layer.attributes = forms_of_each.iter().map(common).collect();
    for (attribute, forms) in layer.attributes.iter().zip(&forms_of_each) {
        let is_text = attribute.data_type == DataType::Utf8 && attribute.encoding == Encoding::Plain;
        if is_text && forms.iter().any(|form| form.data_type != DataType::Utf8) {
            session.warn(&format!("column \"{}\" has values of several types, so all are text", attribute.name), 0);
        }
    }
    layer.geometry = common_geometry(layers);
    Ok(layer)
}

fn observe(table: &Table, guesses: &mut HashMap<&str, TypeGuess>) -> Result<()> {
    for (attribute, cells) in table.layer().attributes.iter().zip(table.cells()?) {
        if let Some(guess) = guesses.get_mut(attribute.name.as_str()) {
            (0..table.rows()).for_each(|row| guess.observe(&cells.get(row)));
        }
    }
    Ok(())
}

fn common_geometry(layers: &[(&Layer, bool)]) -> Option<GeometryField> {
    let filled = || layers.iter().filter(|(_, is_filled)| *is_filled).filter_map(|(layer, _)| layer.geometry.as_ref());
    let mut field = filled().chain(layers.iter().filter_map(|(layer, _)| layer.geometry.as_ref())).next()?.clone();
    field.types = if filled().any(|field| field.types.is_empty()) {
        TypeSet::EMPTY
    } else {
        filled().map(|field| field.types).fold(field.types, TypeSet::union)
    };
    Some(field)
}

/// The table as one of a layer that [`common_layer_of`] has made.
pub fn conform(table: &Table, keeps_crs: bool, common: &Layer) -> Result<Table> {
    let mut layer = common.clone();
    // Coordinates keep their own CRS, so that a reprojection can still bring them together.
    if let Some(field) = layer.geometry.as_mut().filter(|_| keeps_crs) {
        field.crs = table.layer().crs().map(str::to_owned);
    }
    let column = |attribute: &Attribute| {
        let Some(index) = table.layer().index_of(&attribute.name) else {
            return Ok(Column::all_missing(attribute, table.rows()));
        };
        let (own, column) = (&table.layer().attributes[index], &table.columns()[index]);
        if same_type(own, attribute) { Ok(column.clone()) } else { retyped(own, column, attribute) }
    };
    let columns = layer.attributes.iter().map(column).collect::<Result<_>>()?;
    let none = || BinaryArray::new_null(table.rows());
    let geometry = layer.geometry.as_ref().map(|_| table.geometry().cloned().unwrap_or_else(none));
    table.reshaped(Arc::new(layer), columns, geometry)
}

/// The column's values as those of another attribute, which must be able to hold them.
pub fn retyped(from: &Attribute, column: &Column, to: &Attribute) -> Result<Column> {
    let (cells, rows) = (Cells::new(from, column)?, column.values.len());
    let mut builder = ColumnBuilder::new(to, rows)?;
    (0..rows).try_for_each(|row| builder.push(&cells.get(row)))?;
    builder.finish()
}
