//! Gives a feature type the attributes of its DEF line.

use std::sync::Arc;

use arrow_schema::DataType;
use geoferry_data::{Attribute, Cells, Column, ColumnBuilder, Encoding, Layer, Result, Table, Value};
use geoferry_expr::as_text;
use geoferry_formats::fit::{self, exactly_as};
use geoferry_formats::{Loss, Session};

use super::{Losses, Step};
use crate::columns::{find_column, unused_columns};
use crate::layers::listed;
use crate::{Definition, Fit};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    /// Declared columns get their types, and the others stay.
    Reader,
    /// Only the declared columns remain, in their order.
    Writer,
}

/// Where the user has declared it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Source {
    DefLine,
    Workspace,
}

pub(super) struct Declare {
    pub session: Arc<Session>,
    pub definitions: Vec<Definition>,
    pub side: Side,
    pub source: Source,
    pub fit: Fit,
}

impl Step for Declare {
    fn apply(&self, table: Table) -> Result<Table> {
        let old = table.layer();
        let fits = |name: &str| match self.side {
            Side::Reader => name.to_lowercase() == old.name.to_lowercase(),
            Side::Writer => name == old.template(),
        };
        let Some(definition) = self.definitions.iter().find(|definition| fits(&definition.name)) else {
            return Ok(table);
        };
        let mut layer = Layer::clone(old);
        let mut losses = Losses::new(&self.session, &table);
        let mut columns = table.columns().to_vec();
        if self.side == Side::Writer && !definition.attributes.is_empty() {
            (layer.attributes, columns) = (Vec::new(), Vec::new());
            self.warn_of_undeclared(old, definition);
        }
        for declared in &definition.attributes {
            let source = if self.is_exact() { find_column(old, &declared.name) } else { old.index_of(&declared.name) };
            let (attribute, column) = match source {
                Some(index) => self.converted(&table, index, declared, &mut losses)?,
                None if self.side == Side::Reader && !self.is_exact() => continue,
                None => self.absent(&table, declared),
            };
            match source.filter(|_| self.side == Side::Reader) {
                Some(index) => (layer.attributes[index], columns[index]) = (attribute, column),
                None => {
                    layer.attributes.push(attribute);
                    columns.push(column);
                }
            }
        }
        let keeps_geometry = self.side == Side::Reader || definition.has_geometry != Some(false);
        if layer.geometry.take_if(|_| !keeps_geometry).is_some() && self.is_exact() {
            let (term, name) = (self.term(), &definition.name);
            self.session.warn(&format!("the {term} of \"{name}\" has no geometry, so that is left out"), 0);
        }
        losses.applied_to(table.reshaped(
            Arc::new(layer),
            columns,
            table.geometry().cloned().filter(|_| keeps_geometry),
        )?)
    }
}

impl Declare {
    fn is_exact(&self) -> bool {
        self.fit == Fit::Exact
    }

    fn term(&self) -> &'static str {
        if self.source == Source::DefLine { "DEF line" } else { "schema" }
    }

    fn warn_of_undeclared(&self, layer: &Layer, definition: &Definition) {
        let used = definition.attributes.iter().filter_map(|declared| find_column(layer, &declared.name));
        let unused = unused_columns(layer, &Vec::from_iter(used));
        if !unused.is_empty() && self.is_exact() {
            let (term, name) = (self.term(), &definition.name);
            self.session.warn(&format!("the {term} of \"{name}\" leaves out: {}", listed(&unused)), 0);
        }
    }

    fn absent(&self, table: &Table, declared: &Attribute) -> (Attribute, Column) {
        let (layer, name) = (table.layer().template(), &declared.name);
        let place = if self.source == Source::DefLine { "on the DEF line" } else { "in the schema" };
        if declared.key.is_none() {
            self.session.warn(&format!("\"{name}\" is {place} of \"{layer}\", but no feature has it"), 0);
        }
        let attribute =
            if declared.data_type == DataType::Null { Attribute::new(name, DataType::Utf8) } else { declared.clone() };
        let mut column = Column::all_missing(&attribute, table.rows());
        column.missing.take_if(|_| self.is_exact() || declared.key.is_some());
        (attribute, column)
    }

    fn converted(
        &self,
        table: &Table,
        index: usize,
        declared: &Attribute,
        losses: &mut Losses<'_>,
    ) -> Result<(Attribute, Column)> {
        let (own, column) = (&table.layer().attributes[index], &table.columns()[index]);
        if declared.data_type == DataType::Null {
            return Ok((own.clone().with_key(None), column.clone()));
        }
        let own_key = own.key.clone().filter(|key| !key.implicit && own.data_type == declared.data_type);
        let mut attribute = declared.clone().with_key(declared.key.clone().or(own_key));
        // FME's one type for timestamps covers those with and without offsets, to the nanosecond.
        if fit::is_timestamp(declared) {
            (attribute.data_type, attribute.encoding) = fit::timestamp_type_for(own);
        }
        // A schema has no other type for a further geometry.
        if self.source == Source::Workspace && own.data_type == declared.data_type && is_geometry(own) {
            attribute.encoding = own.encoding.clone();
        }
        let is_text = attribute.data_type == DataType::Utf8 && attribute.encoding == Encoding::Plain;
        let is_sized = self.side == Side::Writer && attribute.width.is_some() && !(is_text && self.fit == Fit::Uncut);
        let is_unchanged = own.data_type == attribute.data_type && own.encoding == attribute.encoding;
        if (is_unchanged && !is_sized) || (own.encoding == Encoding::UtcOffsets && fit::is_timestamp(declared)) {
            return Ok((attribute, column.clone()));
        }
        let limits = if is_sized { attribute.clone() } else { attribute.clone().with_size(None, None) };
        let (cells, mut builder) = (Cells::new(own, column)?, ColumnBuilder::new(&attribute, table.rows())?);
        let what = format!("the value does not fit the declared type, {}", fit::described(&limits));
        let remedy = format!("change the {}", self.term());
        let loss = Loss { column: Some(&own.name), what: &what, remedy: Some(&remedy), whole_row: false };
        // Rounding is what a declared number of decimals, or a real32, asks for.
        let rounds = attribute.data_type == DataType::Float32 || attribute.precision.is_some_and(|places| places > 0);
        let mut changed = 0;
        for row in 0..table.rows() {
            let value = match cells.get(row) {
                value @ (Value::Missing | Value::Null | Value::Text(_)) => value,
                value if is_text && !self.is_exact() => as_text(&value).into_owned().into(),
                value => value,
            };
            if exactly_as(&value, &limits).is_none_or(|exact| builder.push(&exact).is_err()) {
                if self.is_exact() {
                    losses.report(row, &loss)?;
                }
                let nearest = fit::nearest(&value, &limits).filter(|nearest| builder.push(nearest).is_ok());
                if nearest.is_none() {
                    builder.push_null();
                }
                let number = |own: &Value<'_>| own.to_string().trim().parse::<f64>().ok().filter(|_| !is_text);
                let is_as_asked =
                    |nearest: Value<'_>| rounds || number(&value).is_some_and(|own| Some(own) == number(&nearest));
                changed += u64::from(!nearest.is_some_and(is_as_asked));
            }
        }
        if changed > 0 && !self.is_exact() {
            let (layer, name, kind) = (&table.layer().name, &own.name, fit::described(&limits));
            let text = format!(
                "layer \"{layer}\", \"{name}\": values that do not fit ({kind}) were cut, rounded or made null"
            );
            self.session.warn(&text, changed);
        }
        Ok((attribute, builder.finish()?))
    }
}

fn is_geometry(attribute: &Attribute) -> bool {
    matches!(attribute.encoding, Encoding::Geometry { .. })
}
