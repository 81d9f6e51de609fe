//! The values of one attribute, on their way into a table.

use std::mem::{Discriminant, discriminant};

use arrow_schema::DataType;
use geoferry_data::{Attribute, Cells, Column, ColumnBuilder, Error, Layer, Mixed, Result, TypeGuess, Value};

/// What a value asks of its column.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// Nothing, as it is null.
    Any,
    /// The type that the attribute had before the script.
    Declared,
    /// A type for values of this kind.
    Own(Discriminant<Value<'static>>),
}

impl Form {
    pub fn of(value: &Value<'static>, declared: Option<&Attribute>, is_changed: bool) -> Self {
        match declared {
            _ if !value.is_present() => Self::Any,
            Some(declared) if fits(value, declared, is_changed) => Self::Declared,
            _ => Self::Own(discriminant(value)),
        }
    }
}

/// A value that the script has set must also stay what it is: 5 fits a column of text, but would become "5".
fn fits(value: &Value<'_>, declared: &Attribute, is_changed: bool) -> bool {
    let by_trial = || -> Result<bool> {
        let mut builder = ColumnBuilder::new(declared, 1)?;
        builder.push(value)?;
        Ok(!is_changed || Cells::new(declared, &builder.finish()?)?.get(0) == *value)
    };
    match (&declared.data_type, value) {
        (DataType::Utf8, Value::Text(_))
        | (DataType::Float64, Value::Real(_))
        | (DataType::Int64, Value::Integer(_))
        | (DataType::Boolean, Value::Boolean(_)) => true,
        (DataType::Int32, Value::Integer(integer)) => i32::try_from(*integer).is_ok(),
        _ => by_trial().unwrap_or(false),
    }
}

pub(super) struct Gathered {
    pub name: String,
    pub declared: Option<Attribute>,
    form: Form,
    is_changed: bool,
    /// Up to the last row that has the attribute.
    values: Vec<Value<'static>>,
}

impl Gathered {
    pub fn new(name: &str, source: Option<&Layer>) -> Self {
        let declared = source.and_then(|layer| layer.attributes.get(layer.index_of(name)?)).cloned();
        Self { name: name.to_owned(), declared, form: Form::Any, is_changed: false, values: Vec::new() }
    }

    pub fn admits(&self, form: Form) -> bool {
        form == Form::Any || self.form == Form::Any || self.form == form
    }

    pub fn push(&mut self, row: usize, value: Value<'static>, form: Form, is_changed: bool) {
        self.values.resize(row, Value::Missing);
        self.values.push(value);
        self.is_changed |= is_changed;
        if form != Form::Any {
            self.form = form;
        }
    }

    pub fn finish(mut self, rows: usize) -> Result<(Attribute, Column)> {
        self.values.resize(rows, Value::Missing);
        let attribute = match (self.declared, self.form) {
            // The size, and being the key, held for the values that were read.
            (Some(declared), Form::Any | Form::Declared) if self.is_changed => {
                Attribute::new(&self.name, declared.data_type).with_encoding(declared.encoding)
            }
            (Some(declared), Form::Any | Form::Declared) => declared,
            _ => {
                let mut guess = TypeGuess::default();
                self.values.iter().for_each(|value| guess.observe(value));
                guess.attribute(&self.name, Mixed::Text)
            }
        };
        let mut builder = ColumnBuilder::new(&attribute, rows)?;
        let pushed = self.values.iter().try_for_each(|value| builder.push(value));
        pushed.map_err(|mismatch| Error::from(mismatch).in_column(&self.name))?;
        Ok((attribute, builder.finish()?))
    }
}
