//! One row of a SchemaMapper's table.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_buffer::BooleanBuffer;
use geoferry_data::{Attribute, Column, Error, Layer, Result, Table};
use geoferry_dataset_transformers::LookupTable;
use geoferry_engine::find_column;
use geoferry_expr::{AttributePath, Values};
use geoferry_formats::RowOrigin;
use geoferry_tables::{Comparison, Conflict, KeyColumn, Keys, Merging, is_row_counter, with_feature_type};

use super::SchemaMapper;

type Pair = (String, String);

pub(super) struct Rule {
    /// Each attribute with the key of the value that it must have.
    filters: Vec<(AttributePath, Vec<u8>)>,
    old_type: String,
    new_type: String,
    renames: Vec<Pair>,
    new_attributes: Vec<Pair>,
}

fn keys_of(values: &Values) -> Result<Keys> {
    let column = KeyColumn { cells: &values.cells()?, comparison: Comparison::Spelling, is_descending: false };
    Ok(Keys::of(&[column], values.column.values.len()))
}

impl Rule {
    pub fn all(settings: &SchemaMapper, table: &LookupTable) -> Result<Vec<Self>> {
        let read = |columns: Vec<(&String, &String)>| -> Result<Vec<Vec<Pair>>> {
            let pairs = |(one, other): (&String, &String)| {
                Ok(table.column(one)?.into_iter().zip(table.column(other)?).collect())
            };
            columns.into_iter().map(pairs).collect()
        };
        let filters = read(settings.filters.iter().map(|own| (&own.name, &own.value)).collect())?;
        let types = read(settings.feature_types.iter().map(|own| (&own.from, &own.to)).collect())?;
        let renames = read(settings.attributes.iter().map(|own| (&own.from, &own.to)).collect())?;
        let new_attributes = read(settings.new_attributes.iter().map(|own| (&own.name, &own.value)).collect())?;
        let rule = |row: usize| {
            let filled = |columns: &[Vec<Pair>]| {
                let cells = columns.iter().map(|pairs| pairs[row].clone());
                Vec::from_iter(cells.filter(|(one, other)| !one.is_empty() && !other.is_empty()))
            };
            let filter = |(name, value): Pair| {
                Ok((AttributePath::parse(&name), keys_of(&Values::constant(&value.into(), 1)?)?.get(0).to_vec()))
            };
            let (old_type, new_type) = types.first().map(|pairs| pairs[row].clone()).unwrap_or_default();
            let filters = filled(&filters).into_iter().map(filter).collect::<Result<_>>()?;
            Ok(Self { filters, old_type, new_type, renames: filled(&renames), new_attributes: filled(&new_attributes) })
        };
        (0..table.rows()).map(rule).collect()
    }

    fn would_change(&self, layer: &Layer) -> bool {
        let is_for_type = self.old_type.is_empty() || self.old_type.to_lowercase() == layer.name.to_lowercase();
        let renames = || self.renames.iter().any(|(old, _)| find_column(layer, old).is_some());
        is_for_type && (!self.new_type.is_empty() || !self.new_attributes.is_empty() || renames())
    }

    pub fn applies_to_all_of(&self, layer: &Layer) -> bool {
        self.filters.is_empty() && self.would_change(layer)
    }

    /// `keys` holds those of the table's attributes that earlier rules have tested.
    pub fn rows_in(&self, table: &Table, keys: &mut HashMap<String, Keys>) -> Result<BooleanBuffer> {
        if !self.would_change(table.layer()) {
            return Ok(BooleanBuffer::new_unset(table.rows()));
        }
        let mut rows = BooleanBuffer::new_set(table.rows());
        for (path, wanted) in &self.filters {
            if !keys.contains_key(path.as_str()) {
                let spelled = find_column(table.layer(), path.as_str())
                    .map(|index| AttributePath::parse(&table.layer().attributes[index].name));
                keys.insert(path.to_string(), keys_of(&spelled.as_ref().unwrap_or(path).get(table)?)?);
            }
            rows = &rows & &keys[path.as_str()].iter().map(|key| key == wanted).collect();
        }
        Ok(rows)
    }
}

/// Of rules that disagree about a feature type or a new attribute, the later wins.
pub(super) fn mapped(table: &Table, rules: &[&Rule]) -> Result<Table> {
    let layer = table.layer();
    let renames =
        rules.iter().flat_map(|rule| &rule.renames).filter_map(|(old, new)| Some((find_column(layer, old)?, new)));
    let renames = Vec::from_iter(renames);
    let is_overwritten = |index: usize| renames.iter().any(|(_, new)| **new == layer.attributes[index].name);
    let mut pairs = Vec::<(Attribute, Column)>::new();
    for (index, (attribute, column)) in layer.attributes.iter().zip(table.columns()).enumerate() {
        let mut names = Vec::from_iter(renames.iter().filter(|(old, _)| *old == index).map(|(_, new)| *new));
        names.dedup();
        pairs.extend((names.is_empty() && !is_overwritten(index)).then(|| (attribute.clone(), column.clone())));
        for name in names {
            let mut renamed = attribute.clone().with_key(attribute.key.clone().filter(|_| !is_row_counter(attribute)));
            renamed.name.clone_from(name);
            match pairs.iter().position(|(known, _)| known.name == *name) {
                Some(known) => pairs[known] = either(&pairs[known], &(renamed, column.clone()), table)?,
                None => pairs.push((renamed, column.clone())),
            }
        }
    }
    let mut renamed = Layer::clone(layer);
    let columns;
    (renamed.attributes, columns) = pairs.into_iter().unzip();
    let mut table = table.reshaped(Arc::new(renamed), columns, table.geometry().cloned())?;
    for (name, value) in rules.iter().flat_map(|rule| &rule.new_attributes) {
        table = AttributePath::parse(name).set(&table, Values::constant(&value.as_str().into(), table.rows())?)?;
    }
    rules
        .iter()
        .rfind(|rule| !rule.new_type.is_empty())
        .iter()
        .try_fold(table, |table, rule| with_feature_type(&table, &rule.new_type))
}

/// Two attributes may get one name, as long as no feature has different values for them.
fn either(one: &(Attribute, Column), other: &(Attribute, Column), table: &Table) -> Result<(Attribute, Column)> {
    let alone = |(attribute, column): &(Attribute, Column)| {
        table.reshaped(
            Arc::new(Layer::new("", vec![attribute.clone().with_key(None)], None)),
            vec![column.clone()],
            None,
        )
    };
    let (one, other) = (alone(one)?, alone(other)?);
    let (ones, others) = (one.cells()?, other.cells()?);
    let differs = |row: &usize| {
        let (one, other) = (ones[0].get(*row), others[0].get(*row));
        one.is_present() && other.is_present() && one != other
    };
    if let Some(row) = (0..table.rows()).find(differs) {
        let error =
            Error::data("two attributes are mapped to this name, and the feature has different values for them");
        return Err(RowOrigin::place_in(table, error.in_column(&one.layer().attributes[0].name), Some(row)));
    }
    let both =
        Merging { conflict: Conflict::Original, ignore_nulls: true, ..Merging::default() }.apply(&one, &other)?;
    Ok((both.layer().attributes[0].clone(), both.columns()[0].clone()))
}
