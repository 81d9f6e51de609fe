//! A reader at work that deals its layers out to feature types. It takes one dataset at a time.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use geoferry_data::{Error, Layer, Result, Search, SearchKind, Table};
use geoferry_engine::{Intake, Merge, Query, Sources};
use geoferry_formats::RowOrigin;
use geoferry_graph::{Context, Outlet, Regularity, State};
use geoferry_tables::keep_rows;

use super::feature_type::{FeatureType, route};
use super::{Condition, OUTPUT, Reader, SCHEMAS, Sql};
use crate::source::{identity, prepared, schema_features_as};
use crate::types::attributes_of;

pub(super) struct Routing {
    settings: Arc<Reader>,
    context: Context,
    described: Vec<Intake>,
    passes: Vec<Pass>,
    is_regular: bool,
}

/// One reading of one dataset.
struct Pass {
    intake: Intake,
    file: PathBuf,
    /// The one feature type that it is for. `None` is all that need no pass of their own.
    only: Option<usize>,
}

#[derive(Default)]
struct Progress {
    /// The features that have come, skipped ones included.
    passed: u64,
    of_type: HashMap<String, u64>,
    met: HashSet<usize>,
}

impl Routing {
    pub fn start(settings: Arc<Reader>, context: &Context) -> Result<Self> {
        let sources = settings.source().resolve(context)?;
        context.datasets().read.extend(sources.datasets().iter().map(|dataset| dataset.location.clone()));
        let types = &settings.feature_types.0;
        let mut readings = Vec::from_iter((0..types.len()).filter(|own| types[*own].1.needs_own_pass()).map(Some));
        if readings.len() < types.len() || context.is_linked(OUTPUT) {
            readings.insert(0, None);
        }
        let (mut described, mut passes) = (Vec::new(), Vec::new());
        for source in sources.each() {
            if context.is_linked(SCHEMAS) {
                let query = Query { layers: Vec::new(), may_lack_layers: true, ..settings.query()? };
                described.push(prepared(context, source.clone(), query, Vec::new())?);
            }
            for only in &readings {
                passes.extend(Pass::prepare(&settings, context, source.clone(), *only)?);
            }
        }
        let shapings = types.iter().map(|(_, own)| &own.attributes).chain([&settings.attributes]);
        let flattens = shapings.flatten().any(|shaping| shaping.flatten);
        let is_regular =
            sources.datasets().len() == 1 && !flattens && passes.iter().all(|pass| pass.intake.has_final_schemas());
        Ok(Self { settings, context: context.clone(), described, passes, is_regular })
    }
}

impl Pass {
    /// `None` if the dataset can have nothing for it.
    fn prepare(reader: &Reader, context: &Context, mut source: Sources, only: Option<usize>) -> Result<Option<Self>> {
        let types = &reader.feature_types.0;
        let (file, mut query) = (source.datasets()[0].shown.clone(), reader.query()?);
        let is_own = |index: usize| only.map_or(!types[index].1.needs_own_pass(), |only| only == index);
        let own = Vec::from_iter(types.iter().enumerate().filter(|(index, _)| is_own(*index)).map(|(_, own)| own));
        let takes_others = only.is_none() && context.is_linked(OUTPUT);
        let common_name = match &query.merge {
            Merge::All(name) => Some(name.clone()),
            Merge::ByFile => Some(file.file_stem().unwrap_or_default().to_string_lossy().into_owned()),
            Merge::Auto | Merge::ByName => None,
        };
        if let Some(name) = common_name {
            if !(reader.wants(&name) && route(types, &name).map_or(takes_others, is_own)) {
                return Ok(None);
            }
            query.layers.clear();
        } else if !takes_others && own.iter().all(|(_, own)| !own.is_merging()) {
            let names = own.iter().map(|(port, own)| own.layer.as_ref().unwrap_or(port));
            query.layers = names.filter(|name| reader.wants(name)).cloned().collect();
            if query.layers.is_empty() {
                return Ok(None);
            }
        }
        let mut declared = attributes_of(&reader.types);
        if let Some(own @ FeatureType { settings, condition, source_where, types, .. }) =
            only.map(|only| &types[only].1)
        {
            let inherited = reader.settings.0.iter().filter(|(key, _)| settings.0.iter().all(|(own, _)| own != key));
            source.apply_settings(&Vec::from_iter(inherited.chain(&settings.0).cloned()))?;
            declared.extend(attributes_of(types));
            // The layers that a pattern does not take need not suit its condition.
            let condition = condition.as_ref().filter(|_| !own.is_merging() && query.filter.is_none());
            query.filter = condition.map(|Sql(Condition(filter))| filter.clone()).or(query.filter);
            if let Some(Sql(text)) = source_where {
                query.search.get_or_insert(Search::new(SearchKind::AllFeatures)).where_clause = Some(text.clone());
            }
        }
        query.may_lack_layers = true;
        Ok(Some(Self { intake: prepared(context, source, query, declared)?, file, only }))
    }

    fn read(self, reader: &Reader, context: &Context, progress: &mut Progress, out: &mut Outlet<'_>) -> Result<()> {
        let Self { intake, file, only } = self;
        let (types, first) = (&reader.feature_types.0, reader.skip_features);
        let end = reader.max_features.map_or(u64::MAX, |most| most.saturating_add(first));
        let mut rows_of_layer = HashMap::<String, u64>::new();
        let mut send = |mut table: Table, progress: &mut Progress| {
            let name = table.layer().name.clone();
            let index = route(types, &name);
            if index.filter(|index| types[*index].1.needs_own_pass()) != only {
                return Ok(());
            }
            progress.met.extend(index);
            let untested =
                index.map(|index| &types[index].1).filter(|own| own.is_merging() || reader.condition.is_some());
            if let Some(Sql(Condition(filter))) = untested.and_then(|own| own.condition.as_ref()) {
                let passes = filter.evaluate(&table)?;
                table = keep_rows(table, passes)?;
            }
            let rows = table.rows() as u64;
            let (own, in_file) = (index.map(|index| &types[index].1), rows_of_layer.entry(name.clone()).or_default());
            let of_type = progress.of_type.entry(name.clone()).or_default();
            let start = first.saturating_sub(progress.passed).min(rows);
            let room = reader.max_features_of_each_type.map_or(u64::MAX, |most| most.saturating_sub(*of_type));
            let stop = rows.min(start.saturating_add(room)).min(end - progress.passed).max(start);
            let rows_before = *in_file + start;
            (*in_file, *of_type, progress.passed) = (*in_file + rows, *of_type + stop - start, progress.passed + stop);
            context.totals.add_read(&name, stop - start);

            let shaping = own.and_then(|own| own.attributes.as_ref()).or(reader.attributes.as_ref());
            table = RowOrigin::slice(&table, start as usize..stop as usize);
            table = shaping.iter().try_fold(table, |table, shaping| shaping.respelled(&table))?;
            table = own.iter().try_fold(table, |table, own| own.selected(table, context))?;
            table =
                shaping.iter().try_fold(table, |table, shaping| shaping.with_additions(table, &file, rows_before))?;
            out.send(index.map_or(OUTPUT, |index| SCHEMAS + 1 + index), table)
        };
        let filtered = if reader.max_features.is_none() {
            intake.read(|table| send(table, progress))?
        } else {
            let mut is_full = progress.passed >= end;
            if is_full {
                return Ok(());
            }
            let outcome = intake.read_here(|table| {
                send(table, progress)?;
                is_full = progress.passed >= end;
                if is_full { Err(Error::cancelled()) } else { Ok(()) }
            });
            outcome.or_else(|error| if is_full { Ok(()) } else { Err(error) }).map(|()| intake.filtered())?
        };
        for total in [&context.totals.read, &context.totals.filtered] {
            total.fetch_add(filtered, Ordering::Relaxed);
        }
        Ok(())
    }
}

impl State for Routing {
    fn finish(self: Box<Self>, out: &mut Outlet<'_>) -> Result<()> {
        let Self { settings, context, described, passes, .. } = *self;
        let written = context.datasets().written.clone();
        let shaped = |layer: &Layer| {
            let mut layer = layer.clone();
            if let Some(shaping) = &settings.attributes {
                layer.attributes = layer.attributes.iter().filter_map(|own| shaping.described(own)).collect();
            }
            layer
        };
        for mut intake in described {
            intake.leave_out(|path| written.contains_key(&identity(path)));
            let (schemas, _) = schema_features_as(&intake, &context, shaped)?;
            schemas.into_iter().try_for_each(|schema| out.send(SCHEMAS, schema))?;
        }
        let mut progress = Progress::default();
        for mut pass in passes {
            pass.intake.leave_out(|path| written.contains_key(&identity(path)));
            pass.read(&settings, &context, &mut progress, out)?;
        }
        for (index, (port, own)) in settings.feature_types.0.iter().enumerate() {
            let name = own.layer.as_ref().unwrap_or(port);
            if !progress.met.contains(&index) && settings.wants(name) && settings.max_features.is_none() {
                let advice = "layers of other names are not read, and `geoferry info` lists them";
                let dataset = if context.part.is_some() { "a part of the dataset" } else { "the dataset" };
                context.warn(&format!("{dataset} has no layer for the feature type \"{name}\"; {advice}"), 0);
            }
        }
        Ok(())
    }

    fn regularity(&self, output: usize) -> Regularity {
        match output.checked_sub(SCHEMAS + 1).map(|index| &self.settings.feature_types.0[index].1) {
            _ if !self.is_regular || output == SCHEMAS => Regularity::Irregular,
            Some(own) if !own.is_merging() => Regularity::OneTypeAndSchema,
            _ => Regularity::SchemaForEachType,
        }
    }
}
