//! Reads the layers that a search covers. A plain read is the search for all features.

mod cell;
mod comparison;
mod contents;
mod database;
mod index;
mod layers;
mod left_behind;
mod metadata;
mod pages;
mod part;
mod partition;
mod properties;
mod rows;
mod scan;
mod schema;
mod selection;
mod statement;
mod survey;
mod user_sql;

use std::collections::VecDeque;
use std::sync::Arc;

use geoferry_plugin::{
    Context, Error, Layer, Partition, Reader, ReaderSupport, Result, Search, SearchKind, Source, Table,
};

use self::layers::{Package, Unread};
use self::partition::RowRange;
use self::scan::Scan;
use self::schema::LayerSource;
use self::selection::Selection;

pub struct GeoPackageReader {
    context: Context,
    source: Source,
    /// Closed at the end of a plain read, which frees the file for a job that also writes it. More may follow a search.
    package: Option<Package>,
    is_plain_read: bool,
    /// All that is read of the one layer that is wanted.
    partition: Option<RowRange>,
    search: Search,
    /// `None` until the first layer is asked for.
    unread: Option<VecDeque<Unread>>,
    layers_begun: usize,
    current: Option<Scan>,
}

impl GeoPackageReader {
    fn next_source(&mut self) -> Result<Option<Arc<LayerSource>>> {
        let Some(package) = &mut self.package else { return Ok(None) };
        let unread = self.unread.take().map_or_else(|| package.layers(&self.source, &self.search), Ok)?;
        let Some(layer) = self.unread.insert(unread).pop_front() else {
            self.package.take_if(|_| self.is_plain_read);
            return Ok(None);
        };
        self.layers_begun += 1;
        package.describe(layer, &self.search, self.partition.as_ref().map(|range| range.table_count)).map(Some)
    }

    fn next_selection(&mut self) -> Result<Option<Selection>> {
        let Some(source) = self.next_source()? else { return Ok(None) };
        let selection =
            Selection::new(source.clone(), &self.search).map_err(|error| error.in_layer(&source.layer.name))?;
        Ok(Some(self.partition.iter().cloned().fold(selection, Selection::within)))
    }

    fn is_at_metadata(&self) -> bool {
        self.search.kind == SearchKind::Metadata && self.unread.is_none()
    }
}

impl Reader for GeoPackageReader {
    const SUPPORTS: &'static [ReaderSupport] = &[
        ReaderSupport::FinalSchema,
        ReaderSupport::StoredSchema,
        ReaderSupport::SpatialConstraints,
        ReaderSupport::Partitions,
    ];
    const PROPERTIES: &'static [(&'static str, &'static str)] = properties::PROPERTIES;

    fn open(source: &Source, context: &Context) -> Result<Self> {
        Ok(Self {
            context: context.clone(),
            source: source.clone(),
            package: Some(Package::open(source, context)?),
            is_plain_read: true,
            partition: source
                .partition
                .as_ref()
                .map(|bytes| RowRange::of_partition(bytes, source.path()))
                .transpose()?,
            search: Search::new(SearchKind::AllFeatures),
            unread: None,
            layers_begun: 0,
            current: None,
        })
    }

    fn set_constraints(&mut self, search: &Search) -> Result<()> {
        let search_type = search.kind.name();
        if !Self::PROPERTIES.contains(&("fme_search_type", search_type)) {
            return Err(Error::unsupported(format!("a GeoPackage has no search of type {search_type}")));
        }
        if self.partition.is_some() && !search.kind.gives_features() {
            return Err(Error::unsupported(format!("a partition has no search of type {search_type}")));
        }
        if self.package.is_none() {
            self.package = Some(Package::open(&self.source, &self.context)?);
        }
        (self.current, self.unread, self.layers_begun) = (None, None, 0);
        (self.search, self.is_plain_read) = (search.clone(), false);
        Ok(())
    }

    fn divide(&mut self, layer: &str, most: u32) -> Result<Vec<Partition>> {
        (self.source.layers, self.unread) = (Some(vec![layer.to_owned()]), None);
        let source = self.next_source()?.filter(|source| source.layer.name == layer);
        // Rows without rowids are read from a copy, which every reader would have to make.
        match source.filter(|source| self.package.as_ref().is_some_and(|package| package.holds(&source.rows))) {
            Some(source) => partition::divide(&source.rows, most, self.source.path()),
            None => Ok(Vec::new()),
        }
    }

    fn read_schema(&mut self) -> Result<Option<Arc<Layer>>> {
        if self.is_at_metadata() {
            self.unread = Some(VecDeque::new());
            return Ok(Some(metadata::layer(&self.search)));
        }
        Ok(self.next_selection()?.map(|selection| selection.layer))
    }

    fn read(&mut self) -> Result<Option<Table>> {
        if self.is_at_metadata() {
            let (search, context) = (self.search.clone(), self.context.clone());
            let sources = std::iter::from_fn(|| self.next_source().transpose());
            return metadata::table(sources, &search, &context).map(Some);
        }
        loop {
            if let Some(scan) = &mut self.current
                && let Some(table) = scan.next()?
            {
                let layers = self.layers_begun + self.unread.as_ref().map_or(0, VecDeque::len);
                let total = scan.selection.most_rows().max(1);
                self.context
                    .progress((self.layers_begun as u64 - 1) * total + scan.rows_fetched, layers as u64 * total);
                return Ok(Some(table));
            }
            self.current = None;
            let Some(selection) = self.next_selection()? else { return Ok(None) };
            self.current = Some(Scan::new(selection, &self.context));
        }
    }
}
