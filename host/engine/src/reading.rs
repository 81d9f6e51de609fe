//! Reads the sources one after another.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use geoferry_data::{Error, Result, Table};
use geoferry_expr::Filter;
use geoferry_formats::{Dataset, ReadScope, Reader, ReaderSupport, Session, WriterSupport, read_schema};
use geoferry_geometry::Envelope;
use geoferry_tables::Spool;

use crate::counts::Tally;
use crate::flow::{Event, replay};
use crate::layers::LayerChoice;
use crate::merging::Merger;
use crate::{Merge, Query, Sources, pushdown};

pub(crate) struct Reading {
    pub session: Arc<Session>,
    tally: Arc<Tally>,
    sources: Sources,
    /// For each dataset.
    supports: Vec<ReaderSupport>,
    query: Query,
    choice: LayerChoice,
    known_layers: Option<Vec<String>>,
    names_columns: bool,
    may_regroup: bool,
    /// The name that all layers get, and whether a dataset may have several.
    merged: Option<(String, bool)>,
    /// The indexes of the datasets that are not read after all.
    left_out: Vec<usize>,
}

/// What reading needs to know of where the rows go.
#[derive(Clone, Default)]
pub(crate) struct Outlook {
    /// What to call a layer that is merged of several.
    pub name: Option<String>,
    pub holds_one_layer: bool,
    /// The order in which the rows of different layers come makes no difference.
    pub keeps_layers_apart: bool,
}

impl Reading {
    /// Finds out what can be known of the sources before they are read.
    pub fn prepare(
        session: &Arc<Session>,
        tally: &Arc<Tally>,
        sources: Sources,
        query: &Query,
        outlook: Outlook,
    ) -> Result<Self> {
        // The layers were looked for when the sources were divided.
        let query = &Query { may_lack_layers: query.may_lack_layers || sources.is_part(), ..query.clone() };
        let supports = sources.datasets().iter().map(|dataset| ReaderSupport::of(session, dataset));
        let supports = supports.collect::<Result<Vec<_>>>()?;
        let gives_own_layers = query.search.as_ref().is_none_or(|search| search.kind.gives_features());
        let mut choice = LayerChoice::new(if gives_own_layers { &query.layers } else { &[] }, query.may_lack_layers);

        let is_merge_implied = sources.is_pattern() || (outlook.holds_one_layer && sources.count() > 1);
        let only_layer = if let [layer] = &query.layers[..] { Some(layer.clone()) } else { None };
        let merged = match &query.merge {
            Merge::All(name) => Some((name.clone(), true)),
            Merge::Auto if is_merge_implied => Some((only_layer.or(outlook.name).unwrap_or("merged".into()), false)),
            Merge::Auto | Merge::ByName | Merge::ByFile => None,
        };
        // A pass over several sources for their layers' names costs less than spooling them in case two are the same.
        let is_worth_a_pass = sources.count() > 1 && merged.is_none();
        let tells_layers = |own: &ReaderSupport| own.final_schema && (own.stored_schema || is_worth_a_pass);
        let tell_layers = query.search.is_none() && supports.iter().all(tells_layers);
        let known_layers = tell_layers.then(|| choice.resolve(session, &sources)).transpose()?;
        Ok(Self {
            session: session.clone(),
            tally: tally.clone(),
            sources,
            supports,
            query: query.clone(),
            choice,
            known_layers,
            names_columns: query.names_columns(),
            may_regroup: outlook.keeps_layers_apart && merged.is_none(),
            merged,
            left_out: Vec::new(),
        })
    }

    /// Whether layers of different datasets may turn out to be one.
    pub fn may_merge(&self) -> bool {
        let are_distinct = |names: &Vec<String>| HashSet::<&String>::from_iter(names).len() == names.len();
        self.merged.is_some()
            || self.query.merge == Merge::ByFile
            || (self.sources.count() > 1 && !self.known_layers.as_ref().is_some_and(are_distinct))
    }

    /// The steps will change the types of columns, so a reader would compare them differently.
    pub fn with_declared_types(mut self) -> Self {
        (self.query.filter, self.query.select, self.query.needed) = (None, None, None);
        self
    }

    pub fn datasets(&self) -> &[Dataset] {
        self.sources.datasets()
    }

    pub fn locations(&self) -> impl Iterator<Item = &Path> {
        self.datasets().iter().map(|dataset| dataset.location.as_path())
    }

    /// Leaves out those of the unwanted datasets that the user has not named.
    pub fn leave_out(&mut self, is_unwanted: impl Fn(&Path) -> bool) {
        let goes = |(_, location): &(usize, &Path)| !self.sources.names(location) && is_unwanted(location);
        self.left_out = self.locations().enumerate().filter(goes).map(|(index, _)| index).collect();
    }

    pub fn narrow(&mut self, filter: Option<Filter>, bbox: Option<Envelope>) {
        (self.query.filter, self.query.bbox) = (filter, bbox);
    }

    /// A format that can write only one layer to a file has only one there.
    pub fn is_one_file_of_one_layer(&self) -> bool {
        let [only] = self.datasets() else { return false };
        let holds_one = || WriterSupport::of(&self.session, only).is_ok_and(|support| support.only_one_layer);
        only.format.writes && only.location.is_file() && holds_one()
    }

    pub fn has_final_schemas(&self) -> bool {
        !self.may_merge() && self.readers_keep_schemas()
    }

    pub fn readers_keep_schemas(&self) -> bool {
        self.supports.iter().all(|support| support.final_schema)
    }

    pub fn names_columns(&self) -> bool {
        self.names_columns
    }

    /// The chosen layers, if the sources tell them cheaply.
    pub fn known_layers(&self) -> Option<&[String]> {
        self.known_layers.as_deref().filter(|_| !self.may_merge())
    }

    /// A table without rows for each chosen layer of each dataset, unless a format or a search cannot tell them.
    pub fn declared_tables(&self) -> Result<Option<Vec<Table>>> {
        if self.query.search.is_some() {
            return Ok(None);
        }
        let (mut merger, mut given, mut tables) = (self.merger(), Vec::new(), Vec::new());
        for (index, dataset) in self.datasets_to_read() {
            merger.next_dataset(self.sources.starts_a_source(index));
            let layers = read_schema(&self.session, dataset, self.choice.wanted());
            let Some(layers) = layers.map_err(|error| self.sources.explain(error))? else { return Ok(None) };
            given.extend(layers.iter().map(|layer| layer.name.clone()));
            for layer in layers.into_iter().filter(|layer| self.choice.includes(&layer.name)) {
                tables.extend(merger.apply(Table::empty(Arc::new(layer)), dataset, &self.session)?);
            }
        }
        self.choice.check_all_found(&self.session, &self.sources, &given)?;
        Ok(Some(tables).filter(|tables| !tables.is_empty()))
    }

    /// With `spooled`, everything is read before the first table is given, and each layer gets one schema.
    pub fn produce(&self, spooled: bool, deliver: &mut dyn FnMut(Event) -> Result<()>) -> Result<()> {
        if !spooled {
            return self.run(deliver);
        }
        let mut spool = Spool::new(&self.session);
        self.run(&mut |event| if let Event::Table(table) = event { spool.push(table) } else { Ok(()) })?;
        replay(&self.session, &spool, deliver)
    }

    fn merger(&self) -> Merger {
        let merger = Merger::new(self.merged.clone(), self.query.source_column.clone(), self.may_merge());
        if self.query.merge == Merge::ByFile { merger.naming_by_file() } else { merger }
    }

    fn datasets_to_read(&self) -> impl Iterator<Item = (usize, &Dataset)> {
        let is_chosen = |own: &Dataset| own.slice.as_ref().is_none_or(|slice| self.choice.includes(&slice.layer));
        self.datasets().iter().enumerate().filter(move |(index, own)| !self.left_out.contains(index) && is_chosen(own))
    }

    /// Hands each table of the chosen layers to `deliver`.
    fn run(&self, deliver: &mut dyn FnMut(Event) -> Result<()>) -> Result<()> {
        let mut merger = self.merger();
        let (mut given, mut seen) = (Vec::new(), HashSet::new());
        let share = 1.0 / self.datasets().len() as f64;
        for (index, dataset) in self.datasets_to_read() {
            merger.next_dataset(self.sources.starts_a_source(index));
            let explain = |error| self.sources.explain(error);
            let mut reader = self.open(index, index as f64 * share..(index + 1) as f64 * share).map_err(explain)?;
            while let Some(table) = reader.read().map_err(explain)? {
                if seen.insert(table.layer().name.clone()) {
                    given.push(table.layer().name.clone());
                }
                if self.choice.includes(&table.layer().name) {
                    self.tally.read.add(table.rows());
                    merger
                        .apply(table, dataset, &self.session)?
                        .map_or(Ok(()), |table| deliver(Event::Table(table)))?;
                }
            }
            reader.close().map_err(explain)?;
            deliver(Event::LayersEnded)?;
        }
        self.choice.check_all_found(&self.session, &self.sources, &given)?;
        if given.is_empty() && !self.query.may_lack_layers {
            return Err(self.sources.place(Error::data("there are no layers to read")));
        }
        Ok(())
    }

    fn open(&self, index: usize, progress: Range<f64>) -> Result<Reader> {
        let (dataset, support) = (&self.datasets()[index], &self.supports[index]);
        let search = match &self.query.search {
            Some(search) => Some(pushdown::users_search(dataset, support, &self.query, search)?),
            None => pushdown::search_for(&self.session, dataset, support, &self.query, &self.choice)?,
        };
        let scope = ReadScope {
            layers: self.choice.wanted().to_vec(),
            envelope: self.query.bbox,
            progress,
            may_regroup: self.may_regroup,
        };
        let mut reader = Reader::open(&self.session, dataset, &scope)?;
        search.iter().try_for_each(|search| reader.search(search))?;
        Ok(reader)
    }
}
