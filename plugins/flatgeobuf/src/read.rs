//! Reads a FlatGeobuf file in batches of features on all cores.

pub mod batches;
pub mod geometry;
mod properties;
mod rows;
mod search;
mod survey;

use std::sync::Arc;

use geoferry_plugin::{
    Context, Error, Layer, OrderedTasks, Partition, Reader, ReaderSupport, Result, Search, SearchKind, Source, Table,
};

use self::batches::{Batches, Dataset};
use self::rows::Schema;

pub struct FlatGeobufReader {
    context: Context,
    dataset: Arc<Dataset>,
    search: Search,
    partition: Option<[u64; 4]>,
    /// Begun at the first read, when the search is known.
    scan: Option<Scan>,
    gave_schema: bool,
}

struct Scan {
    schema: Arc<Schema>,
    batches: Batches,
    /// Each table comes with the place in the file at which it ends.
    tasks: OrderedTasks<(Table, u64)>,
    gave_table: bool,
}

impl Reader for FlatGeobufReader {
    const SUPPORTS: &'static [ReaderSupport] =
        &[ReaderSupport::FinalSchema, ReaderSupport::SpatialConstraints, ReaderSupport::Partitions];

    const PROPERTIES: &'static [(&'static str, &'static str)] = &[
        ("fme_search_type", "fme_all_features"),
        ("fme_all_features", "fme_dynamic_attr_list"),
        ("fme_search_type", "fme_envelope_intersects"),
        ("fme_envelope_intersects", "fme_envelope_order_results"),
        ("fme_envelope_intersects", "fme_dynamic_attr_list"),
    ];

    fn open(source: &Source, context: &Context) -> Result<Self> {
        let dataset = Arc::new(Dataset::open(source.path())?);
        if dataset.header.has_times {
            context.warn("the times that the FlatGeobuf gives its vertices (T and TM) are not read");
        }
        let search = Search::new(SearchKind::AllFeatures);
        let partition = source.partition.as_ref().map(|bytes| Partition::numbers(bytes, &[])).transpose()?;
        Ok(Self { context: context.clone(), dataset, search, partition, scan: None, gave_schema: false })
    }

    fn set_constraints(&mut self, search: &Search) -> Result<()> {
        let search_type = search.kind.name();
        if !Self::PROPERTIES.contains(&("fme_search_type", search_type)) {
            return Err(Error::unsupported(format!("a FlatGeobuf has no search of type {search_type}")));
        }
        (self.search, self.scan) = (search.clone(), None);
        Ok(())
    }

    fn divide(&mut self, _: &str, most: u32) -> Result<Vec<Partition>> {
        self.dataset.divide(most)
    }

    fn read_schema(&mut self) -> Result<Option<Arc<Layer>>> {
        if std::mem::replace(&mut self.gave_schema, true) {
            return Ok(None);
        }
        Ok(Some(self.scan()?.schema.layer.clone()))
    }

    fn read(&mut self) -> Result<Option<Table>> {
        let (context, size) = (self.context.clone(), self.dataset.file.size());
        let scan = self.scan()?;
        loop {
            while !scan.tasks.is_full()
                && let Some(batch) = scan.batches.next(scan.schema.layer.attributes.len())?
            {
                let (schema, context) = (scan.schema.clone(), context.clone());
                scan.tasks.push(move || Ok((schema.decode(&batch, &context)?, batch.end())));
            }
            let Some((table, done)) = scan.tasks.pop()? else {
                let is_first = !std::mem::replace(&mut scan.gave_table, true);
                return Ok(is_first.then(|| Table::empty(scan.schema.layer.clone())));
            };
            context.progress(done, size);
            if table.rows() > 0 {
                scan.gave_table = true;
                return Ok(Some(table));
            }
        }
    }
}

impl FlatGeobufReader {
    fn scan(&mut self) -> Result<&mut Scan> {
        let scan = self.scan.take().map_or_else(|| self.begin_scan(), Ok)?;
        Ok(self.scan.insert(scan))
    }

    fn begin_scan(&self) -> Result<Scan> {
        let area = match self.search.kind {
            SearchKind::EnvelopeIntersects { envelope, .. } => Some(envelope),
            _ => None,
        };
        let needed = self.search.needed_attributes.as_deref();
        Ok(Scan {
            schema: Arc::new(survey::schema(&self.dataset, area, needed, &self.context)?),
            batches: self.partition.into_iter().fold(Batches::new(&self.dataset, area), Batches::within),
            tasks: OrderedTasks::new(&self.context),
            gave_table: false,
        })
    }
}
