//! The reader protocol: open, read to the end, close; or abort, then close.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use arrow_array::RecordBatch;
use geoferry_abi::{GF_SUPPORT_FEATURE_TABLE_SHIM, GF_SUPPORT_FINAL_SCHEMA, GF_SUPPORT_STORED_SCHEMA};
use geoferry_data::{Error, Feature, Layer, Result, Search, Table};
use geoferry_geometry::Envelope;
use serde::{Deserialize, Serialize};

use crate::admit::table_of;
use crate::feature_path::{Shim, layer_of};
use crate::ffi::reader::PluginReader;
use crate::mapping_file::MappingFile;
use crate::services::Services;
use crate::{Dataset, Partition, Session, fme_habits};

/// What a format's reader promises.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ReaderSupport {
    /// All tables of a layer have the same columns.
    pub final_schema: bool,
    /// [`read_schema`](crate::read_schema) needs no pass over the data.
    pub stored_schema: bool,
    /// Its searches include spatial ones.
    pub spatial: bool,
    /// It may be able to [`divide`](crate::divide) a layer.
    pub partitions: bool,
    /// Each search type that it serves, with the parts of it that it understands or the facts that it gives.
    pub searches: Vec<(String, Vec<String>)>,
}

impl ReaderSupport {
    pub(crate) fn of_loaded(session: &Arc<Session>, dataset: &Dataset) -> Result<Self> {
        let mut plugin = PluginReader::create(Services::new(session, dataset, MappingFile::default()))?;
        Ok(Self {
            final_schema: plugin.reads_tables() && plugin.has_support_for(GF_SUPPORT_FINAL_SCHEMA),
            stored_schema: plugin.reads_schema() && plugin.has_support_for(GF_SUPPORT_STORED_SCHEMA),
            spatial: plugin.spatial_enabled(),
            partitions: plugin.has_partitions(),
            searches: Vec::from_iter(property_values(&mut plugin, "fme_search_type").into_iter().map(|search_type| {
                let parts = property_values(&mut plugin, &search_type);
                (search_type, parts)
            })),
        })
    }

    /// The parts of a search type that the reader understands; `None` if it does not serve that type.
    pub fn parts_of(&self, search_type: &str) -> Option<&[String]> {
        let is_served = self.spatial || search_type != "fme_envelope_intersects";
        self.searches.iter().find(|(name, _)| is_served && name == search_type).map(|(_, parts)| &parts[..])
    }
}

fn property_values(plugin: &mut PluginReader, category: &str) -> Vec<String> {
    let pairs = plugin.get_properties(category).unwrap_or_default();
    pairs.chunks_exact(2).filter(|pair| pair[0] == category).map(|pair| pair[1].clone()).collect()
}

/// A plugin's reader from `open` on. Unless it is closed, dropping it aborts and closes.
struct Opened {
    plugin: PluginReader,
    is_closed: bool,
}

impl Opened {
    fn open(mut plugin: PluginReader, dataset: &Dataset, parameters: &[String]) -> Result<Self> {
        dataset.partition().map_or(Ok(()), |partition| plugin.set_partition(partition))?;
        let mut opened = Self { plugin, is_closed: false };
        opened.plugin.open(parameters)?;
        Ok(opened)
    }

    fn close(&mut self) -> Result<()> {
        self.plugin.close()?;
        self.is_closed = true;
        Ok(())
    }
}

impl Drop for Opened {
    fn drop(&mut self) {
        if !self.is_closed {
            for error in [self.plugin.abort(), self.plugin.close()].into_iter().filter_map(Result::err) {
                tracing::debug!("while aborting a reader: {error}");
            }
        }
    }
}

pub(crate) fn read_schema(session: &Arc<Session>, dataset: &Dataset, wanted: &[String]) -> Result<Option<Vec<Layer>>> {
    let plugin = PluginReader::create(Services::new(session, dataset, MappingFile::default()).quiet())?;
    if !plugin.reads_schema() {
        return Ok(None);
    }
    let mut parameters = vec![dataset.location_text()?.to_owned()];
    let pairs = dataset.format.metafile.source_reader_pairs_with(&dataset.settings);
    parameters.extend(pairs.into_iter().flat_map(<[String; 2]>::from));
    parameters.extend(dataset.narrowed(wanted).iter().flat_map(|name| ["ID".to_owned(), name.clone()]));

    let mut reader = Opened::open(plugin, dataset, &parameters)?;
    let (mut layers, mut names) = (Vec::new(), HashSet::new());
    loop {
        session.check_cancelled()?;
        let layer = if reader.plugin.reads_layers() {
            let batch = reader.plugin.read_layer()?.map(|schema| RecordBatch::new_empty(Arc::new(schema)));
            batch.map(|batch| table_of(&batch).map(|table| Layer::clone(table.layer())))
        } else {
            reader.plugin.read_schema()?.map(|feature| layer_of(&feature, &dataset.format))
        };
        let Some(layer) = layer.transpose().map_err(|error| dataset.locate(error))? else { break };
        // This also ends the loop of a reader that never says that it is done.
        if !names.insert(layer.name.clone()) {
            return Err(dataset.locate(Error::bug("the schema was given twice").in_layer(&layer.name)));
        }
        layers.push(layer);
    }
    reader.close()?;
    layers.retain(|layer| dataset.slice.as_ref().is_none_or(|slice| slice.layer == layer.name));
    Ok(Some(layers))
}

pub(crate) fn divide(session: &Arc<Session>, dataset: &Dataset, layer: &str, most: u32) -> Result<Vec<Partition>> {
    let mapping_file = MappingFile::for_reader(dataset, &[layer.to_owned()], None);
    let plugin = PluginReader::create(Services::new(session, dataset, mapping_file).quiet())?;
    let mut reader = Opened::open(plugin, dataset, &[])?;
    let partitions = reader.plugin.divide(layer, most)?;
    reader.close().map(|()| partitions)
}

/// What is wanted of a dataset. A reader may give more.
#[derive(Clone, Debug, Default)]
pub struct ReadScope {
    /// Nothing depends on the order in which the features of different layers come.
    pub may_regroup: bool,
    /// Empty for all.
    pub layers: Vec<String>,
    pub envelope: Option<Envelope>,
    /// The part of the job's progress that this dataset stands for.
    pub progress: Range<f64>,
}

/// What a reader needs to know of a search.
pub(crate) struct Restart {
    pub constraints: Feature,
    /// The layers whose declared schema holds for what is found; `None` for all.
    pub declared_layers: Option<Vec<String>>,
}

impl Restart {
    pub fn for_search(search: &Search) -> Self {
        let keeps_schema = search.kind.gives_features() && search.select_columns.is_none();
        let declared_layers = if keeps_schema { search.feature_types.clone() } else { Some(Vec::new()) };
        Self { constraints: search.to_feature(), declared_layers }
    }
}

/// A [`Reader`](crate::Reader) whose plugin is in this process.
pub(crate) struct LoadedReader {
    opened: Opened,
    dataset: Dataset,
    /// For a reader on the feature path, with the layers that it declared.
    shim: Option<(Shim, Vec<Layer>)>,
    may_regroup: bool,
    is_at_end: bool,
}

impl LoadedReader {
    pub fn open(session: &Arc<Session>, dataset: &Dataset, scope: &ReadScope) -> Result<Self> {
        let mapping_file = MappingFile::for_reader(dataset, dataset.narrowed(&scope.layers), scope.envelope);
        let services = Services::new(session, dataset, mapping_file);
        let mut plugin = PluginReader::create(services.with_progress_range(scope.progress.clone()))?;
        let may_regroup = plugin.has_support_for(GF_SUPPORT_FEATURE_TABLE_SHIM) || scope.may_regroup;
        let shim = if plugin.reads_tables() {
            None
        } else {
            let declared = read_schema(session, dataset, &scope.layers)?.unwrap_or_default();
            Some((Shim::new(declared.clone(), may_regroup, &dataset.location), declared))
        };
        let opened = Opened::open(plugin, dataset, &[])?;
        Ok(Self { opened, dataset: dataset.clone(), shim, may_regroup, is_at_end: false })
    }

    pub fn restart(&mut self, Restart { constraints, declared_layers }: Restart) -> Result<()> {
        self.opened.plugin.set_constraints(constraints)?;
        if let Some((shim, declared)) = &mut self.shim {
            let is_wanted = |layer: &&Layer| declared_layers.as_ref().is_none_or(|names| names.contains(&layer.name));
            let declared = declared.iter().filter(is_wanted).cloned().collect();
            *shim = Shim::new(declared, self.may_regroup, &self.dataset.location);
        }
        self.is_at_end = false;
        Ok(())
    }

    pub fn read(&mut self) -> Result<Option<Table>> {
        if self.shim.is_some() { self.read_features() } else { self.read_table() }
    }

    pub fn close(mut self) -> Result<()> {
        self.opened.close()
    }

    fn read_table(&mut self) -> Result<Option<Table>> {
        let batch = if self.is_at_end { None } else { self.opened.plugin.read_table()? };
        self.is_at_end = batch.is_none();
        batch.map(|batch| table_of(&batch).map_err(|error| self.dataset.locate(error))).transpose()
    }

    fn read_features(&mut self) -> Result<Option<Table>> {
        let Self { opened, dataset, shim: Some((shim, declared)), is_at_end, .. } = self else {
            return Ok(None);
        };
        loop {
            match shim.pop() {
                None if !*is_at_end => {}
                table => {
                    return table
                        .map(|table| fme_habits::as_declared(table, declared, opened.plugin.services()))
                        .transpose();
                }
            }
            let feature = opened.plugin.read_lent()?;
            *is_at_end = feature.is_none();
            let packed = match feature {
                Some(feature) => shim.push(feature),
                None => shim.finish(),
            };
            packed.map_err(|error| dataset.locate(error))?;
        }
    }
}
