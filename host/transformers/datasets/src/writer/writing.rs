//! A writer at work. It writes tables as they come if their schemas are sure to stay, and otherwise holds them.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use arrow_array::StringArray;
use geoferry_catalogue::{Direction, Format};
use geoferry_data::{Error, Layer, Result, Table};
use geoferry_engine::{Outflow, Schema, Written};
use geoferry_expr::{AttributePath, Expression, as_text};
use geoferry_formats::{Dataset, RowOrigin, path_without_password, read_schema};
use geoferry_graph::Context;
use geoferry_tables::{
    Batcher, Grouping, Spool, is_row_counter, keep_columns, with_array, with_feature_type, without_keys,
};

use super::claims::Claims;
use super::input::Input;
use super::schemas::{Provenance, Schemas, may_describe, schema_for_format};
use super::{INPUT, ModeName, SCHEMAS, Writer};

const FEW_ROWS: usize = 16;
/// As an attribute, it overrides a feature's type.
const FEATURE_TYPE: &str = "fme_feature_type";
/// Columns that rows have while they are sorted into their layers. No attribute can have these names.
const LAYER_NAME: &str = "\0layer";
const SCHEMA_NAME: &str = "\0schema";

pub(super) struct Writing {
    context: Context,
    pub path: PathBuf,
    format: Arc<Format>,
    outflow: Outflow,
    claims: Claims,
    inputs: Vec<Input>,
    keys: Vec<String>,
    dynamic: Option<bool>,
    crs: Option<String>,
    skips_empty_layers: bool,
    /// The layers of the dataset that must stay as they are, in lower case.
    untouchable: Vec<String>,
    streams: bool,
    layers: HashMap<String, Provenance>,
    schemas: Schemas,
    fanned_out: Grouping,
    held: Spool,
    /// Tables of a few rows, on their way to `held`.
    few: Batcher,
}

impl Writing {
    pub fn start(settings: &Writer, context: &Context, dataset: &str) -> Result<Self> {
        if dataset.is_empty() {
            return Err(Error::data("the name of the dataset is empty"));
        }
        let mut path = context.locate(dataset)?;
        if settings.folder && !dataset.to_lowercase().ends_with(".zip") {
            path.push("");
        }
        let destination = settings.destination(&context.formats, &path, context.mode).map_err(|mut error| {
            error.position_mut().column = None;
            error
        })?;
        let (format, extension) = (destination.format().clone(), destination.extension().to_owned());
        let mut untouchable = Vec::new();
        if settings.mode == Some(ModeName::Add) && path.exists() {
            let mut existing = Dataset::new(format.clone(), path.clone());
            existing.settings = format.resolve_settings(Direction::Read, &[]).map_err(Error::usage)?;
            let layers = read_schema(&context.session, &existing, &[])?;
            let layers =
                layers.ok_or_else(|| Error::unsupported(format!("{} does not tell its layers", format.name)))?;
            untouchable.extend(layers.iter().map(|layer| layer.name.to_lowercase()));
        }
        let outflow = Outflow::new(&context.session, destination, settings.target_crs()?)?;
        let has_interval = settings.transaction_interval.is_some() || settings.publish_early;
        let claims = Claims::new(context, &path, outflow.is_shareable().then_some(extension), has_interval)?;
        let inputs = settings.layer_settings().into_iter().enumerate();
        let input = |(port, own)| Input::new(own, context.regularity(port), &format, settings.fit.into());
        let inputs = Vec::from_iter(inputs.map(input));

        let linked = Vec::from_iter((0..inputs.len()).filter(|port| context.regularity(*port).is_some()));
        let names = Vec::from_iter(linked.iter().map(|port| inputs[*port].fixed_name()));
        let are_apart = names.iter().enumerate().all(|(index, name)| name.is_some() && !names[..index].contains(name));
        let dynamic =
            settings.dynamic.or((linked.contains(&SCHEMAS) || settings.schema_name.is_some()).then_some(true));
        let datasets = context.datasets();
        let may_meet_a_reader =
            outflow.changes_in_place(&datasets.read)? || datasets.may_read_any && outflow.may_work_in(&path);
        let streams = !may_meet_a_reader
            && dynamic != Some(true)
            && inputs.iter().all(|own| own.settings.dynamic != Some(true) && own.settings.schema_name.is_none())
            && linked.iter().all(|port| inputs[*port].is_regular)
            && (are_apart || linked == [INPUT] && inputs[INPUT].settings.layer.is_none());
        let by_names = [LAYER_NAME, SCHEMA_NAME].map(AttributePath::parse);
        let writing = Self {
            fanned_out: Grouping::new(&context.session, &context.memory, &by_names, inputs.len()),
            held: Spool::within(&context.memory),
            few: Batcher::new(&context.session),
            context: context.clone(),
            keys: settings.key.clone(),
            crs: settings.crs.clone(),
            skips_empty_layers: settings.skip_empty_layers || context.part.as_ref().is_some_and(|part| !part.is_first),
            untouchable,
            layers: HashMap::new(),
            schemas: Schemas::default(),
            path,
            format,
            outflow,
            claims,
            inputs,
            dynamic,
            streams,
        };
        names.iter().flatten().try_for_each(|name| writing.check_untouched(name)).map(|()| writing)
    }

    fn check_untouched(&self, layer: &str) -> Result<()> {
        if !self.untouchable.contains(&layer.to_lowercase()) {
            return Ok(());
        }
        let message = "it exists already, and rows cannot be added to it; remove it, or have the writer replace it";
        Err(Error::unsupported(message).in_layer(layer).in_file(&self.path))
    }

    fn dynamic_for(&self, input: usize) -> Option<bool> {
        self.inputs[input].settings.dynamic.or(self.dynamic)
    }

    pub fn write(&mut self, input: usize, mut table: Table) -> Result<()> {
        if input == SCHEMAS || self.dynamic_for(input) != Some(false) && may_describe(table.layer()) {
            self.streams = false;
            let Some(data) = self.schemas.take_from(input, table)? else { return Ok(()) };
            table = data;
        }
        if self.skips_empty_layers && table.rows() == 0 {
            return Ok(());
        }
        let table = self.inputs[input].prepared(table, self.crs.as_ref(), &self.context)?;
        let table = self.with_usable_keys(input, table)?;
        let own = &self.inputs[input].settings;
        let has_own_type = own.layer.is_none() && table.layer().index_of(FEATURE_TYPE).is_some();
        let name = if own.layer.is_some() { self.inputs[input].fixed_name() } else { Some(table.layer().name.clone()) };
        if let Some(name) = name.filter(|_| !has_own_type && (own.schema_name.is_none() || table.rows() == 0)) {
            return self.keep(input, &name, None, table);
        }
        let layer = own.layer.clone().map_or_else(|| Expression::parse(&format!("@Value({FEATURE_TYPE})")), Ok)?;
        let names = self.texts(Some(&layer), &table)?;
        // A feature that lacks the attribute keeps its type.
        let names = names
            .into_iter()
            .map(|name| if has_own_type && name.is_empty() { table.layer().name.clone() } else { name });
        let names = StringArray::from_iter_values(names);
        if let Some(row) = names.iter().position(|name| name.is_some_and(|name| name.trim().is_empty())) {
            let names = Vec::from_iter(layer.attributes().into_iter().map(AttributePath::as_str)).join(" or ");
            let error =
                Error::data(format!("the name of this feature's layer would be empty; give {names} a value first"));
            return Err(RowOrigin::place_in(&table, error, Some(row)));
        }
        let schema_names = StringArray::from_iter_values(self.texts(own.schema_name.as_ref(), &table)?);
        let table = keep_columns(&table, |attribute| !has_own_type || attribute.name != FEATURE_TYPE)?;
        self.fanned_out.push(input, with_array(&with_array(&table, LAYER_NAME, names)?, SCHEMA_NAME, schema_names)?)
    }

    fn texts(&self, expression: Option<&Expression>, table: &Table) -> Result<Vec<String>> {
        let Some(expression) = expression else { return Ok(vec![String::new(); table.rows()]) };
        let values = expression.evaluate(table, &self.context.session)?;
        let cells = values.cells()?;
        Ok((0..table.rows()).map(|row| as_text(&cells.get(row)).into_owned()).collect())
    }

    /// A key that merely counts the rows would undo a Sorter, so it stays only if the user has named it.
    fn with_usable_keys(&self, input: usize, table: Table) -> Result<Table> {
        let mut layer = Layer::clone(table.layer());
        let declared = self.inputs[input].declared.iter().flat_map(|schema| &schema.attributes);
        let named = Vec::from_iter(self.keys.iter().chain(declared.map(|attribute| &attribute.name)));
        for attribute in
            layer.attributes.iter_mut().filter(|own| named.iter().any(|name| name.eq_ignore_ascii_case(&own.name)))
        {
            attribute.key.iter_mut().for_each(|key| key.implicit = false);
        }
        let table = keep_columns(&table.described_as(Arc::new(layer))?, |attribute| !is_row_counter(attribute))?;
        let table = if self.inputs[input].is_regular { table } else { without_keys(table)? };
        if self.dynamic_for(input) == Some(true) {
            Ok(table)
        } else {
            self.inputs[input].with_own_key(table, &self.format)
        }
    }

    fn keep(&mut self, input: usize, layer: &str, schema_name: Option<String>, table: Table) -> Result<()> {
        if !self.layers.contains_key(layer) {
            self.check_untouched(layer)?;
            self.claims.claim_layer(&self.context, layer)?;
        }
        if !self.schemas.has_rows(layer) {
            let feature_type = table.layer().name.clone();
            self.layers.insert(layer.to_owned(), Provenance { input, feature_type, schema_name });
        }
        let mut table = with_feature_type(&table, layer)?;
        if self.inputs[input].settings.no_attributes {
            table = keep_columns(&table, |_| false)?;
        }
        let dynamic = self.dynamic_for(input);
        if dynamic != Some(false) {
            if dynamic.is_none() && table.rows() > 0 && may_describe(table.layer()) {
                let text = "the schema in attribute{} is left out; dynamic = true would use it, and false write it";
                self.context.session.note(&format!("{}: {text}", self.context.name));
            }
            table = self.schemas.without_descriptions(table, dynamic.is_some())?;
        }
        if self.streams { self.outflow.write(table, self.inputs[input].declared.clone()) } else { self.hold(table) }
    }

    /// Where features come one at a time, a table for each would take many times their memory.
    fn hold(&mut self, table: Table) -> Result<()> {
        if (1..=FEW_ROWS).contains(&table.rows()) {
            return self.few.push(table)?.into_iter().try_for_each(|joined| self.held.push(joined));
        }
        self.hold_the_few()?;
        self.held.push(table)
    }

    fn hold_the_few(&mut self) -> Result<()> {
        self.few.take()?.map_or(Ok(()), |joined| self.held.push(joined))
    }

    /// The first phase. `None` if there was nothing to write.
    pub fn complete(mut self) -> Result<Option<Written>> {
        self.streams = false;
        let (context, inputs) = (self.context.clone(), self.inputs.len());
        std::mem::replace(&mut self.fanned_out, Grouping::new(&context.session, &context.memory, &[], 0)).for_each(
            |group| {
                let [layer, schema_name] = [0, 1].map(|index| group.key()[index].1.to_string());
                for (input, table) in (0..inputs).flat_map(|input| group.tables(input).map(move |table| (input, table)))
                {
                    let table = keep_columns(&table?, |own| ![LAYER_NAME, SCHEMA_NAME].contains(&own.name.as_str()))?;
                    let schema_name = self.inputs[input].settings.schema_name.as_ref().map(|_| schema_name.clone());
                    self.keep(input, &layer, schema_name, table)?;
                }
                Ok(())
            },
        )?;
        self.hold_the_few()?;
        if !self.skips_empty_layers {
            self.add_layers_without_features()?;
        }
        let schemas = self.schema_of_each_layer()?;
        self.outflow.write_spooled(&self.held, |layer| schemas.get(layer).cloned())?;
        let written = self.outflow.finish()?;
        match &written {
            Some(written) => written.layers().iter().for_each(|(layer, rows)| context.totals.add_written(layer, *rows)),
            None if context.part.is_some() => {}
            None => context.warn(
                &format!("no feature came, so {} is not written", path_without_password(&self.path).display()),
                0,
            ),
        }
        Ok(written)
    }

    /// A declared layer is written even if no table came for it.
    fn add_layers_without_features(&mut self) -> Result<()> {
        let used = Vec::from_iter(self.layers.iter().filter_map(|(layer, from)| self.schemas.describing(layer, from)));
        let unused = self.schemas.among_data().filter(|(_, schema)| !used.contains(&schema));
        let described = unused.filter_map(|(input, schema)| match &self.inputs[*input] {
            own if own.settings.layer.is_none() => Some((*input, schema.name.clone())),
            own => Some((*input, own.fixed_name()?)),
        });
        let inputs = self.inputs.iter().enumerate();
        let declared =
            inputs.filter_map(|(input, own)| own.declared.as_ref().and(own.fixed_name()).map(|name| (input, name)));
        for (input, name) in Vec::from_iter(described.chain(declared)) {
            if !self.layers.contains_key(&name) {
                self.keep(input, &name, None, Table::empty(Arc::new(Layer::new(&name, Vec::new(), None))))?;
            }
        }
        Ok(())
    }

    fn schema_of_each_layer(&self) -> Result<HashMap<String, Arc<Schema>>> {
        let mut schemas = HashMap::new();
        for layer in self.held.entries().iter().map(|entry| &entry.layer.name) {
            if schemas.contains_key(layer) {
                continue;
            }
            let from = &self.layers[layer];
            let (own, is_dynamic) = (&self.inputs[from.input], self.dynamic_for(from.input) == Some(true));
            // Where a layer asks for a schema itself, what it declares is only a part.
            let needs_one = own.settings.dynamic.unwrap_or(is_dynamic && own.declared.is_none());
            let schema = match self.schemas.describing(layer, from).filter(|_| own.settings.dynamic != Some(false)) {
                Some(described) => {
                    let schema = schema_for_format(described, &self.format, &self.context.formats)?;
                    Some(Arc::new(own.extended(schema, &self.format)))
                }
                None if needs_one && self.schemas.has_rows(layer) => {
                    return Err(self.schemas.none_for(layer, from));
                }
                None => own.declared.clone(),
            };
            schemas.insert(layer.clone(), schema);
        }
        Ok(schemas.into_iter().filter_map(|(layer, schema)| Some((layer, schema?))).collect())
    }
}
