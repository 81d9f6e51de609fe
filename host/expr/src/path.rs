//! Names an attribute, or a part of a list.

mod nested;
mod overlay;

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use arrow_schema::DataType;
use geoferry_data::{Attribute, ColumnBuilder, Encoding, Error, Layer, Result, Table, Value};
use geoferry_formats::RowOrigin;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer};

use self::nested::Step;
use crate::fme;
use crate::values::{Values, expanded};

/// An attribute as FME names it: `name`, `a{0}`, `a{0}.b`, `a{0}.b{1}`, `a{}` or `a{}.b`.
///
/// A column of exactly that name always wins over a list. In FME `a` and `a{0}` are two attributes, so where `a` is
/// something else, the list's column is named `a{}`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AttributePath {
    text: String,
    root_length: usize,
    steps: Vec<Step>,
    /// SQL names it, in any letter case.
    is_column: bool,
}

impl AttributePath {
    /// What is no list syntax is a plain name.
    pub fn parse(text: &str) -> Self {
        let list = text.find('{').filter(|brace| *brace > 0);
        let list = list.and_then(|brace| Some((brace, nested::parse_steps(&text[brace..])?)));
        let (root_length, steps) = list.unwrap_or((text.len(), Vec::new()));
        Self { text: text.to_owned(), root_length, steps, is_column: false }
    }

    pub(crate) fn of_column(name: &str) -> Self {
        Self { is_column: true, ..Self::parse(name) }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// `a` of `a{0}.b`.
    pub fn root(&self) -> &str {
        &self.text[..self.root_length]
    }

    /// Whether a feature of the layer can have it.
    pub fn exists_in(&self, layer: &Layer) -> bool {
        layer.index_of(&self.text).is_some()
            || self.is_column && !matches!(crate::lookup::find(layer, &self.text, crate::tree::Place::START), Ok(None))
            || matches!(self.as_str(), "fme_feature_type" | "fme_type" | "fme_geometry")
            || self.list_in(layer).is_some_and(|list| nested::type_at(&layer.attributes[list], &self.steps).is_some())
    }

    /// Its values, which are all missing if the table lacks it.
    pub fn get(&self, table: &Table) -> Result<Values> {
        let layer = table.layer();
        if let Some(index) = layer.index_of(&self.text) {
            return Ok(values_at(table, index));
        }
        let list = self.list_in(layer).map(|list| values_at(table, list));
        let part = list.and_then(|list| Some((nested::type_at(&list.attribute, &self.steps)?, list)));
        let mut values = match (part, self.as_str()) {
            (Some((_, list)), _) if self.steps == [Step::Every] && list.attribute.encoding != Encoding::Json => list,
            (Some((attribute, list)), _) => {
                let cells = list.cells()?;
                self.build(table, attribute, |row| Ok(nested::take(expanded(cells.get(row)), &self.steps)))?
            }
            (None, "fme_feature_type") => Values::constant(&layer.name.as_str().into(), table.rows())?,
            (None, "fme_type") => fme::geometry_names(table, fme::fme_type)?,
            (None, "fme_geometry") => fme::geometry_names(table, fme::fme_geometry)?,
            (None, _) => Values::constant(&Value::Missing, table.rows())?,
        };
        values.attribute.name.clone_from(&self.text);
        Ok(values)
    }

    /// The table with these values for it, in its old place or else at the end. Lists are created and extended.
    pub fn set(&self, table: &Table, values: Values) -> Result<Table> {
        let layer = table.layer();
        let list = self.list_in(layer);
        if self.steps.is_empty() || layer.index_of(&self.text).is_some() {
            return with_column(table, &self.text, values);
        }
        let name = match list {
            Some(list) => layer.attributes[list].name.clone(),
            None if layer.index_of(self.root()).is_some() => self.name_beside(),
            None => self.root().to_owned(),
        };
        if self.steps == [Step::Every] && is_list(&values.attribute) {
            return with_column(table, &name, values);
        }
        let old = list.map(|list| values_at(table, list));
        let attribute = nested::type_with(old.as_ref().map(|old| &old.attribute), &self.steps, &values.attribute);
        let (old, new) = (old.as_ref().map(Values::cells).transpose()?, values.cells()?);
        let list = self.build(table, attribute, |row| {
            let mut list = old.as_ref().map_or(Value::Missing, |old| expanded(old.get(row)));
            nested::put(&mut list, &self.steps, new.get(row))?;
            Ok(list)
        })?;
        with_column(table, &name, list)
    }

    /// The table without it. An element in the middle of a list becomes null, so that the others keep their numbers.
    pub fn remove(&self, table: &Table) -> Result<Table> {
        let table = &without_columns(table, |name| self.covers(name))?;
        let Some(list) = self.list_in(table.layer()).map(|list| values_at(table, list)) else {
            return Ok(table.clone());
        };
        if nested::type_at(&list.attribute, &self.steps).is_none() {
            return Ok(table.clone());
        }
        let Some(attribute) = nested::type_without(&list.attribute, &self.steps) else {
            return without_columns(table, |name| name == list.attribute.name);
        };
        let cells = list.cells()?;
        let rest = self.build(table, attribute, |row| {
            let mut list = expanded(cells.get(row));
            nested::remove(&mut list, &self.steps);
            Ok(list)
        })?;
        with_column(table, &list.attribute.name, rest)
    }

    /// Whether a column of this name is the attribute or a part of it, as `a{3}.b` is of `a{}`.
    pub fn covers(&self, name: &str) -> bool {
        if self.steps.is_empty() || name == self.text {
            return name == self.text;
        }
        let other = Self::parse(name);
        let fits = |(own, other): (&Step, &Step)| own == other || matches!((own, other), (Step::Every, Step::Index(_)));
        other.root() == self.root()
            && other.steps.len() >= self.steps.len()
            && self.steps.iter().zip(&other.steps).all(fits)
    }

    /// The column that holds the list of which this is a part.
    pub fn list_in(&self, layer: &Layer) -> Option<usize> {
        self.steps.first()?;
        let list_named = |name: &str| layer.index_of(name).filter(|index| is_list(&layer.attributes[*index]));
        list_named(&self.name_beside()).or_else(|| list_named(self.root()))
    }

    /// For the column of a list whose own name is taken.
    fn name_beside(&self) -> String {
        format!("{}{{}}", self.root())
    }

    fn build<'a>(
        &self,
        table: &Table,
        attribute: Attribute,
        value: impl Fn(usize) -> Result<Value<'a>>,
    ) -> Result<Values> {
        let mut builder = ColumnBuilder::new(&attribute, table.rows())?;
        for row in 0..table.rows() {
            let pushed = value(row).and_then(|value| builder.push(&value).map_err(Error::from));
            pushed.map_err(|error| RowOrigin::place_in(table, error.in_column(&self.text), Some(row)))?;
        }
        Ok(Values { attribute, column: builder.finish()? })
    }
}

fn is_list(attribute: &Attribute) -> bool {
    attribute.encoding == Encoding::Json || matches!(attribute.data_type, DataType::List(_))
}

fn values_at(table: &Table, index: usize) -> Values {
    Values { attribute: table.layer().attributes[index].clone(), column: table.columns()[index].clone() }
}

fn with_column(table: &Table, name: &str, Values { mut attribute, column }: Values) -> Result<Table> {
    let (mut layer, mut columns) = (Layer::clone(table.layer()), table.columns().to_vec());
    if attribute.name != name {
        // A copy of the key is not the key.
        attribute.key = None;
        name.clone_into(&mut attribute.name);
    }
    match layer.index_of(name) {
        Some(index) => (layer.attributes[index], columns[index]) = (attribute, column),
        None => {
            layer.attributes.push(attribute);
            columns.push(column);
        }
    }
    table.reshaped(Arc::new(layer), columns, table.geometry().cloned())
}

fn without_columns(table: &Table, is_unwanted: impl Fn(&str) -> bool) -> Result<Table> {
    let mut layer = Layer::clone(table.layer());
    let pairs = layer.attributes.into_iter().zip(table.columns().iter().cloned());
    let columns;
    (layer.attributes, columns) = pairs.filter(|(attribute, _)| !is_unwanted(&attribute.name)).unzip();
    table.reshaped(Arc::new(layer), columns, table.geometry().cloned())
}

impl fmt::Display for AttributePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl<'de> Deserialize<'de> for AttributePath {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(|text| Self::parse(&text))
    }
}

impl JsonSchema for AttributePath {
    fn schema_name() -> Cow<'static, str> {
        "AttributePath".into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string", "format": "attribute" })
    }
}
