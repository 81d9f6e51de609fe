//! A FeatureReader at work.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use arrow_array::Int64Array;
use geoferry_catalogue::Format;
use geoferry_data::{Error, ErrorKind, Result, Search, SearchKind, Table};
use geoferry_engine::{Intake, Query, Reprojection, RequestedCrs};
use geoferry_expr::{AttributePath, Expression, Filter, as_text};
use geoferry_formats::{RowOrigin, parse_crs, path_without_password};
use geoferry_graph::{Context, Outlet, State};
use geoferry_tables::{Merging, Spool, Unified, keep_columns, schema_feature_of, take_rows, with_array, with_geometry};

use super::condition::Condition;
use super::search_area::SearchArea;
use super::{FILE, FeatureReader};
use crate::identity;
use crate::reader::Sql;
use crate::source::format_of;

const GENERIC: usize = 0;
const SCHEMAS: usize = 1;
const INITIATORS: usize = 2;
const FIRST_NAMED: usize = 4;

pub(super) struct Querying {
    settings: Arc<FeatureReader>,
    context: Context,
    /// The last one, which the next initiator is likely to want too.
    open: Option<Open>,
    /// The datasets and feature types whose schema features have been sent.
    described: HashSet<(String, String)>,
}

struct Open {
    dataset: String,
    layers: Vec<String>,
    source_where: Option<String>,
    intake: Intake,
    /// By the initiators' CRS, the way to the dataset's.
    reprojections: HashMap<String, Option<Reprojection>>,
}

impl Querying {
    pub fn new(settings: Arc<FeatureReader>, context: &Context) -> Self {
        Self { settings, context: context.clone(), open: None, described: HashSet::new() }
    }

    /// Holds what it reads, so that a failure lets none of it leave.
    fn read(&mut self, initiator: &Table) -> Result<Spool> {
        let Self { settings, context, open, .. } = self;
        let text = |expression: &Expression| -> Result<String> {
            Ok(as_text(&expression.evaluate(initiator, &context.session)?.cells()?.get(0)).trim().to_owned())
        };
        let (dataset, mut layers) =
            (text(&settings.dataset.0)?, settings.layers.iter().map(text).collect::<Result<Vec<_>>>()?);
        layers.retain(|layer| !layer.is_empty() || !settings.may_lack_layers);
        let source_where = settings.source_where.as_ref().map(|Sql(own)| own.for_feature(initiator)).transpose()?;
        let own = identity(&context.locate(&dataset)?);
        if context.datasets().unpublished.iter().any(|written| own.starts_with(written)) {
            let message = "a FeatureWriter of this job writes it, and that is visible only once the job has succeeded; \
                           take the features from its port Output, or give it publish_early = true";
            return Err(Error::unsupported(message).in_file(path_without_password(dataset.as_ref())));
        }
        let is_same =
            |open: &Open| open.dataset == dataset && open.layers == layers && open.source_where == source_where;
        let open = match open.take().filter(is_same) {
            Some(same) => open.insert(same),
            None => {
                let mut search = source_where.as_ref().map(|_| Search::new(SearchKind::AllFeatures));
                search.iter_mut().for_each(|search| search.where_clause.clone_from(&source_where));
                let query = Query { search, ..settings.query(layers.clone())? };
                let intake = settings.source(&dataset).open(context, query, Vec::new())?;
                open.insert(Open { dataset, layers, source_where, intake, reprojections: HashMap::new() })
            }
        };
        let area = settings.spatial_filter.map(|filter| SearchArea::new(filter, &open.in_own_crs(initiator, context)?));
        let area = area.transpose()?;
        let filter =
            settings.condition.as_ref().map(|Sql(Condition(own))| Filter::parse_sql(&own.for_feature(initiator)?));
        let filter = filter.transpose()?;
        open.intake.narrow(filter, area.as_ref().and_then(SearchArea::envelope));

        let (mut spool, mut room) = (Spool::within(&context.memory), settings.max_features.map_or(u64::MAX, u64::from));
        let mut rows_so_far = HashMap::<(String, String), u64>::new();
        let outcome = open.intake.read_here(|mut table| {
            if let Some(shaping) = &settings.attributes {
                let files = AttributePath::parse(FILE).get(&table)?;
                let file = if table.rows() > 0 { files.cells()?.get(0).to_string() } else { String::new() };
                let before = rows_so_far.entry((file.clone(), table.layer().name.clone())).or_default();
                let own = shaping.respelled(&keep_columns(&table, |attribute| attribute.name != FILE)?)?;
                let before = std::mem::replace(before, *before + table.rows() as u64);
                table = shaping.with_additions(own, file.as_ref(), before)?;
            }
            let table = area.iter().try_fold(table, |table, area| area.matching(table))?;
            let rows = room.min(table.rows() as u64);
            room -= rows;
            spool.push(RowOrigin::slice(&table, 0..rows as usize))?;
            if room == 0 { Err(Error::cancelled()) } else { Ok(()) }
        });
        if room == 0 { Ok(spool) } else { outcome.map(|()| spool) }
    }

    fn send(&mut self, initiator: &Table, found: &Spool, out: &mut Outlet<'_>) -> Result<()> {
        let Self { settings, context, open: Some(open), described } = self else { return Ok(()) };
        let (unified, format): (_, Option<&Format>) = (Unified::of(&context.session, found)?, format_of(&open.intake));
        for layer in unified.layers().into_iter().filter(|_| context.is_linked(SCHEMAS)) {
            if described.insert((open.dataset.clone(), layer.name.clone())) {
                out.send(SCHEMAS, schema_feature_of(layer, format)?)?;
            }
        }
        let mut matched = 0;
        for table in unified.tables() {
            let table = combined(settings, table?, initiator)?;
            matched += table.rows() as u64;
            context.totals.add_read(&table.layer().name, table.rows() as u64);
            let name = table.layer().name.to_lowercase();
            let port = settings.ports.iter().position(|port| port.to_lowercase() == name);
            out.send(port.map_or(GENERIC, |port| FIRST_NAMED + port), table)?;
        }
        if context.is_linked(INITIATORS) {
            out.send(INITIATORS, with_array(initiator, "_matched_records", Int64Array::from(vec![matched as i64]))?)?;
        }
        Ok(())
    }
}

fn combined(settings: &FeatureReader, mut table: Table, initiator: &Table) -> Result<Table> {
    if settings.initiator_attributes.is_none() && !settings.initiator_geometry {
        return Ok(table);
    }
    let copies = take_rows(initiator, std::iter::repeat_n(0, table.rows()))?;
    if let Some(mode) = settings.initiator_attributes {
        table = Merging { mode, prefix: &settings.prefix, conflict: settings.conflict, ignore_nulls: false }
            .apply(&table, &copies)?;
    }
    if settings.initiator_geometry {
        table = with_geometry(&table, copies.layer().geometry.clone().zip(copies.geometry().cloned()))?;
    }
    Ok(table)
}

impl Open {
    fn in_own_crs(&mut self, initiator: &Table, context: &Context) -> Result<Table> {
        let Some(from) = initiator.layer().crs() else { return Ok(initiator.clone()) };
        if !self.reprojections.contains_key(from) {
            let to = self.crs()?.map(|to| Reprojection::new(&context.session, None, RequestedCrs::parse(&to)?));
            self.reprojections.insert(from.to_owned(), to.transpose()?);
        }
        self.reprojections[from].iter().try_fold(initiator.clone(), |table, way| way.apply(table))
    }

    fn crs(&mut self) -> Result<Option<String>> {
        self.intake.narrow(None, None);
        let mut definitions = Vec::new();
        match self.intake.declared_layers()? {
            Some(layers) => definitions.extend(layers.iter().filter_map(|layer| layer.crs().map(str::to_owned))),
            None => self.intake.read_here(|table| {
                definitions.extend(table.layer().crs().map(str::to_owned));
                Ok(())
            })?,
        }
        definitions.dedup();
        let systems = definitions.iter().map(|definition| parse_crs(definition)).collect::<Result<Vec<_>>>()?;
        if systems.iter().any(|crs| !crs.is_equivalent(&systems[0])) {
            return Err(Error::data("the layers are in different coordinate systems; name those of one in layers"));
        }
        Ok(definitions.into_iter().next())
    }
}

impl State for Querying {
    fn accept(&mut self, _: usize, initiators: Table, out: &mut Outlet<'_>) -> Result<()> {
        for row in 0..initiators.rows() {
            let initiator = RowOrigin::slice(&initiators, row..row + 1);
            match self.read(&initiator) {
                Ok(found) => self.send(&initiator, &found, out)?,
                Err(error) if matches!(error.kind(), ErrorKind::Cancelled | ErrorKind::Bug) => return Err(error),
                Err(error) => out.reject(initiator, "READER_ERROR", &error.to_string())?,
            }
        }
        Ok(())
    }
}
