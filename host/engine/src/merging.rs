//! Decides which layers of several sources are one.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use arrow_array::StringArray;
use arrow_schema::DataType;
use geoferry_data::{Attribute, Column, Error, Layer, Result, Table};
use geoferry_formats::{Dataset, Session, path_without_password};
use geoferry_tables::is_row_counter;

/// How the layers of several sources come together. Those of the same name always do.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Merge {
    /// Also the one layer of each source, if the sources are a pattern or the target holds only one.
    #[default]
    Auto,
    /// Nothing else.
    ByName,
    /// The layers of each file, under the name of that file without its extension.
    ByFile,
    /// All layers, under this name.
    All(String),
}

pub(crate) struct Merger {
    /// The name that all layers get, and whether a dataset may have several.
    common: Option<(String, bool)>,
    source_column: Option<String>,
    may_merge: bool,
    names_by_file: bool,
    /// By a layer's own name, in the current dataset.
    names: HashMap<String, String>,
    /// The names that the current source has used. Two datasets in one folder stay apart.
    taken: HashSet<String>,
    with_rows: Option<String>,
    /// For each layer, the first spelling of each column's name, by its lower case.
    spellings: HashMap<String, HashMap<String, String>>,
}

impl Merger {
    pub fn new(common: Option<(String, bool)>, source_column: Option<String>, may_merge: bool) -> Self {
        let (names, taken, spellings) = Default::default();
        Self { common, source_column, may_merge, names_by_file: false, names, taken, with_rows: None, spellings }
    }

    pub fn naming_by_file(self) -> Self {
        Self { names_by_file: true, ..self }
    }

    pub fn next_dataset(&mut self, is_new_source: bool) {
        self.names.clear();
        self.with_rows = None;
        if is_new_source {
            self.taken.clear();
        }
    }

    /// `None` for an empty layer that has no part in the merge.
    pub fn apply(&mut self, table: Table, dataset: &Dataset, session: &Session) -> Result<Option<Table>> {
        let own = &table.layer().name;
        if let Some((_, false)) = self.common {
            if table.rows() == 0 && self.with_rows.as_ref().is_some_and(|filled| filled != own) {
                return Ok(None);
            }
            if table.rows() > 0 && self.with_rows.get_or_insert_with(|| own.clone()) != own {
                let remedy = "choose one with --layer, or merge them all with --merge NAME";
                let first = self.with_rows.take().unwrap_or_default();
                return Err(Error::data(format!("it has several layers, among them {first} and {own}; {remedy}"))
                    .in_file(&dataset.shown));
            }
        }
        let name = self.name_for(own, dataset, session);
        if name == *own && !self.may_merge && self.source_column.is_none() {
            return Ok(Some(table));
        }
        let (mut layer, mut columns) = (Layer::clone(table.layer()), table.columns().to_vec());
        layer.name = name;
        if self.may_merge {
            // Keys of different datasets would collide, so they are plain data from here on.
            let kept = layer.attributes.drain(..).zip(columns).filter(|(attribute, _)| !is_row_counter(attribute));
            (layer.attributes, columns) =
                kept.map(|(attribute, column)| (attribute.with_key(None), column)).unzip::<_, _, Vec<_>, Vec<_>>();
            self.respell(&mut layer);
        }
        if let Some(name) = &self.source_column {
            if layer.attributes.iter().any(|attribute| attribute.name.to_lowercase() == name.to_lowercase()) {
                let message = format!("it has a column \"{name}\" already; give --source-column another name");
                return Err(Error::data(message).in_file(&dataset.shown));
            }
            let file = dataset.shown.to_string_lossy();
            layer.attributes.push(Attribute::new(name, DataType::Utf8));
            columns
                .push(Column::new(Arc::new(StringArray::from_iter_values(std::iter::repeat_n(&file, table.rows())))));
        }
        table.reshaped(Arc::new(layer), columns, table.geometry().cloned()).map(Some)
    }

    fn name_for(&mut self, own: &str, dataset: &Dataset, session: &Session) -> String {
        if let Some((name, _)) = &self.common {
            return name.clone();
        }
        if self.names_by_file {
            return path_without_password(&dataset.location).file_stem().unwrap_or_default().to_string_lossy().into();
        }
        let name = self.names.entry(own.to_owned()).or_insert_with(|| {
            let mut candidates =
                std::iter::once(own.to_owned()).chain((2u64..).map(|number| format!("{own}_{number}")));
            let name = candidates.find(|name| self.taken.insert(name.clone())).unwrap_or_default();
            if name != own {
                let file = dataset.shown.display();
                session.warn(
                    &format!("{file}: layer \"{own}\" is renamed \"{name}\", as another file there has that name"),
                    0,
                );
            }
            name
        });
        name.clone()
    }

    /// `NAME` in one file is `Name` in another, unless a file has both.
    fn respell(&mut self, layer: &mut Layer) {
        let spellings = self.spellings.entry(layer.name.clone()).or_default();
        let folded = Vec::from_iter(layer.attributes.iter().map(|attribute| attribute.name.to_lowercase()));
        let mut counts = HashMap::<&str, usize>::new();
        folded.iter().for_each(|name| *counts.entry(name).or_default() += 1);
        for (attribute, lower) in
            layer.attributes.iter_mut().zip(&folded).filter(|(_, lower)| counts[lower.as_str()] == 1)
        {
            attribute.name = spellings.entry(lower.clone()).or_insert_with(|| attribute.name.clone()).clone();
        }
    }
}
