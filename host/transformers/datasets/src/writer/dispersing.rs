//! Takes a writer's features to its one dataset, or to that which each of them names.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use arrow_array::StringArray;
use arrow_buffer::BooleanBuffer;
use geoferry_data::{Error, Result, Table};
use geoferry_engine::Written;
use geoferry_expr::{AttributePath, as_text};
use geoferry_formats::{RowOrigin, path_without_password};
use geoferry_graph::Context;
use geoferry_tables::{Grouping, Spool, keep_columns, keep_rows, with_array};

use super::schemas::schema_rows;
use super::writing::Writing;
use super::{SCHEMAS, Writer};
use crate::identity;

/// The column that rows have while they are sorted into their datasets. No attribute can have this name.
const DATASET: &str = "\0dataset";

pub(crate) struct Dispersing {
    pub context: Context,
    settings: Arc<Writer>,
    /// Empty until the first feature has named it.
    dataset: String,
    way: Way,
}

enum Way {
    One(Box<Writing>),
    /// Each table with its input, for a dataset that is not opened yet.
    Later {
        inputs: Vec<usize>,
        tables: Spool,
    },
    /// Every dataset gets all the schema features, each by its input.
    Several {
        features: Box<Grouping>,
        schemas: Vec<(usize, Table)>,
    },
}

impl Dispersing {
    pub fn start(settings: Arc<Writer>, context: &Context) -> Result<Self> {
        let dataset = settings.own_dataset(context)?;
        let way = if settings.fan_out.is_some() {
            let (by, inputs) = ([AttributePath::parse(DATASET)], settings.layer_settings().len());
            let features = Box::new(Grouping::new(&context.session, &context.memory, &by, inputs));
            Way::Several { features, schemas: Vec::new() }
        } else if settings.publish_early || settings.dataset_of_first.is_some() {
            context.locate(&dataset)?;
            Way::Later { inputs: Vec::new(), tables: Spool::within(&context.memory) }
        } else {
            Way::One(Box::new(Writing::start(&settings, context, &dataset)?))
        };
        Ok(Self { context: context.clone(), dataset, settings, way })
    }

    /// The dataset, or the folder of the datasets.
    pub fn path(&self) -> Result<PathBuf> {
        self.context.locate(&self.dataset)
    }

    pub fn write(&mut self, input: usize, mut table: Table) -> Result<()> {
        let (features, schemas, name) = match (&mut self.way, &self.settings.fan_out) {
            (Way::Several { features, schemas }, Some(name)) => (features, schemas, name),
            (Way::One(writing), _) => return writing.write(input, table),
            (Way::Later { inputs, tables }, _) => {
                let is_first = self.dataset.is_empty() && input != SCHEMAS && table.rows() > 0;
                if let Some(name) = self.settings.dataset_of_first.as_ref().filter(|_| is_first) {
                    let names = name.evaluate(&RowOrigin::slice(&table, 0..1), &self.context.session)?;
                    self.dataset = as_text(&names.cells()?.get(0)).into_owned();
                    if self.dataset.is_empty() {
                        return Err(RowOrigin::place_in(
                            &table,
                            Error::data("the name of the dataset is empty"),
                            Some(0),
                        ));
                    }
                }
                tables.push(table)?;
                inputs.resize(tables.entries().len(), input);
                return Ok(());
            }
            (Way::Several { .. }, None) => return Err(Error::bug("internal error: there is nothing to fan out by")),
        };
        let own = input.checked_sub(SCHEMAS + 1).and_then(|index| self.settings.layers.0[index].1.dynamic);
        let describes = match own.or(self.settings.dynamic) {
            Some(false) if input != SCHEMAS => BooleanBuffer::new_unset(table.rows()),
            _ => schema_rows(input, &table)?,
        };
        if describes.count_set_bits() > 0 {
            schemas.push((input, keep_rows(table.clone(), describes.clone())?));
            table = keep_rows(table, !&describes)?;
        }
        let names = name.evaluate(&table, &self.context.session)?;
        let names = names.cells()?;
        let names = Vec::from_iter((0..table.rows()).map(|row| as_text(&names.get(row)).replace('\\', "/")));
        let leaves = |name: &String| Path::new(name).components().any(|part| part == Component::ParentDir);
        if let Some(row) = names.iter().position(|name| name.trim().is_empty() || leaves(name)) {
            let message = format!("fan_out gives \"{}\", which names no dataset within the folder", names[row]);
            return Err(RowOrigin::place_in(&table, Error::data(message), Some(row)));
        }
        if names.is_empty() {
            return Ok(());
        }
        features.push(input, with_array(&table, DATASET, StringArray::from(names))?)
    }

    /// Finishes the datasets, and has them published. Gives each layer with the number of its rows.
    pub fn complete(self) -> Result<Vec<(String, u64)>> {
        let Self { context, settings, dataset, way } = self;
        let mut layers = Vec::new();
        let mut complete = |writing: Writing| {
            let path = writing.path.clone();
            let written = writing.complete()?;
            layers.extend(written.iter().flat_map(Written::layers).cloned());
            publish(written, &path, settings.publish_early, &context)
        };
        match way {
            Way::One(writing) => complete(*writing)?,
            Way::Later { .. } if dataset.is_empty() && settings.dataset_of_first.is_some() => {
                context.warn("no feature came, so nothing is written", 0);
            }
            Way::Later { inputs, tables } => {
                let mut writing = Writing::start(&settings, &context, &dataset)?;
                inputs.into_iter().zip(tables.tables()).try_for_each(|(input, table)| writing.write(input, table?))?;
                complete(writing)?;
            }
            Way::Several { features, schemas } => {
                let folder = if dataset.is_empty() { "." } else { &dataset };
                if folder.to_lowercase().ends_with(".zip") {
                    return Err(
                        Error::unsupported("datasets cannot fan out into an archive; name a folder").in_file(folder)
                    );
                }
                features.for_each(|group| {
                    let mut writing = Writing::start(&settings, &context, &format!("{folder}/{}", group.key()[0].1))?;
                    schemas.iter().try_for_each(|(input, table)| writing.write(*input, table.clone()))?;
                    for input in 0..settings.layers.0.len() + SCHEMAS + 1 {
                        for table in group.tables(input) {
                            writing.write(input, keep_columns(&table?, |attribute| attribute.name != DATASET)?)?;
                        }
                    }
                    complete(writing)
                })?;
            }
        }
        Ok(layers)
    }
}

fn publish(written: Option<Written>, path: &Path, is_early: bool, context: &Context) -> Result<()> {
    if is_early {
        context.datasets().written.retain(|_, writer| *writer != context.name);
    }
    let Some(written) = written else { return Ok(()) };
    if !is_early {
        context.datasets().unpublished.push(identity(path));
        context.publish_at_the_end(Box::new(|published| written.publish(published)));
        return Ok(());
    }
    let mut files = Vec::new();
    written.publish(&mut files)?;
    let shown = path_without_password(path);
    context.session.note(&format!("{}: {} is written, and stays even if the job fails", context.name, shown.display()));
    context.publish_at_the_end(Box::new(|published| {
        published.extend(files);
        Ok(())
    }));
    Ok(())
}
