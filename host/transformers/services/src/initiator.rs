//! One feature, for which something outside the job is called.

use std::sync::Arc;

use geoferry_data::{Error, Layer, Result, Table, Value};
use geoferry_dataset_transformers::identity;
use geoferry_expr::{AttributePath, Expression, Values, as_text};
use geoferry_formats::{RowOrigin, path_without_password};
use geoferry_graph::Context;

#[derive(Clone)]
pub(crate) struct Initiator<'a> {
    /// Of one row.
    pub table: Table,
    pub context: &'a Context,
}

impl<'a> Initiator<'a> {
    pub fn each(table: &Table, context: &'a Context) -> impl Iterator<Item = Result<Self>> {
        (0..table.rows()).map(move |row| {
            context.session.check_cancelled().map(|()| Self { table: RowOrigin::slice(table, row..row + 1), context })
        })
    }

    /// A feature without attributes.
    pub fn blank(context: &'a Context) -> Result<Self> {
        let layer = Arc::new(Layer::new(&context.name, Vec::new(), None));
        Ok(Self { table: Table::new(layer, 1, Vec::new(), None)?, context })
    }

    pub fn value(&self, expression: &Expression) -> Result<Value<'static>> {
        Ok(expression.evaluate(&self.table, &self.context.session)?.cells()?.get(0).into_owned())
    }

    pub fn text(&self, expression: &Expression) -> Result<String> {
        Ok(as_text(&self.value(expression)?).into_owned())
    }

    /// An empty name sets nothing.
    pub fn set<'v>(&mut self, name: &str, value: impl Into<Value<'v>>) -> Result<()> {
        if !name.is_empty() {
            self.table = AttributePath::parse(name).set(&self.table, Values::constant(&value.into(), 1)?)?;
        }
        Ok(())
    }
}

/// Fails if the name is that of something which this job has written and not yet published.
pub(crate) fn check_published(context: &Context, name: &str) -> Result<()> {
    // What cannot be located was not written either.
    let Ok(own) = context.locate(name).map(|path| identity(&path)) else { return Ok(()) };
    if context.datasets().unpublished.iter().any(|written| own.starts_with(written)) {
        let message = "a FeatureWriter of this job writes it, and that is visible only once the job has succeeded";
        return Err(Error::unsupported(message).in_file(path_without_password(name.as_ref())));
    }
    Ok(())
}

/// For a job or a program that is given these values, and may open any file besides.
pub(crate) fn check_visible<'a>(context: &Context, values: impl IntoIterator<Item = &'a String>) -> Result<()> {
    if context.datasets().unpublished.is_empty() {
        return Ok(());
    }
    context.warn("what it runs does not see what a FeatureWriter of this job has written", 0);
    values.into_iter().filter(|value| !value.is_empty()).try_for_each(|value| check_published(context, value))
}
