//! What a format implements to be read.

use std::path::Path;
use std::sync::Arc;

use crate::{Context, Error, Layer, Partition, Result, Search, Table};

/// Why a reader is opened. It is never asked for both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Data,
    Schema,
}

/// What a reader is to open.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Source {
    /// A file, a folder or a database's URL. The host has unpacked archives and spooled standard input.
    pub dataset: String,
    pub purpose: Purpose,
    /// The layers that are wanted, or `None` for all. The host drops any others, so this only saves work.
    pub layers: Option<Vec<String>>,
    /// The parameters of the Pluginbuilder protocol. [`Context::setting`] is the easier way to settings.
    pub parameters: Vec<String>,
    /// The bytes of a [`Partition`] of the one layer that is wanted. The reader then gives only its rows, also in a search,
    /// and gives them the schema of the whole layer.
    pub partition: Option<Vec<u8>>,
}

impl Source {
    pub fn path(&self) -> &Path {
        Path::new(&self.dataset)
    }

    /// The file's name without its extension, which is the layer's name where the file is the layer.
    pub fn stem(&self) -> &str {
        self.path().file_stem().and_then(|stem| stem.to_str()).unwrap_or(&self.dataset)
    }

    /// Whether the layer is wanted. Letter case is for the host to judge, so it is ignored here.
    pub fn wants(&self, layer: &str) -> bool {
        self.layers.as_ref().is_none_or(|wanted| wanted.iter().any(|name| name.to_lowercase() == layer.to_lowercase()))
    }
}

/// What a reader promises.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ReaderSupport {
    /// All tables of a layer have the same columns. Otherwise the host spools and unifies them where a writer needs that.
    FinalSchema,
    /// The schema can be read without a pass over the data.
    StoredSchema,
    /// [`Reader::set_constraints`] serves spatial searches.
    SpatialConstraints,
    /// It has [`Reader::divide`], and heeds [`Source::partition`].
    Partitions,
}

/// A format's reader. An error that names no file is shown with the dataset's name.
pub trait Reader: Sized + Send + 'static {
    const SUPPORTS: &'static [ReaderSupport] = &[ReaderSupport::FinalSchema];

    /// The category and value pairs of `getProperties`, such as `("fme_search_type", "fme_all_features")`.
    const PROPERTIES: &'static [(&'static str, &'static str)] = &[];

    /// Clone the context to keep it.
    fn open(source: &Source, context: &Context) -> Result<Self>;

    /// The next layer, or `None` after the last.
    fn read_schema(&mut self) -> Result<Option<Arc<Layer>>>;

    /// The next table, or `None` after the last. A few megabytes each is a good size. Give a layer without features as
    /// [`Table::empty`].
    fn read(&mut self) -> Result<Option<Table>>;

    /// Restarts reading, even after the last table, with a search of a type that [`Reader::PROPERTIES`] offers.
    fn set_constraints(&mut self, search: &Search) -> Result<()> {
        Err(Error::unsupported(format!("this reader has no search of type {}", search.kind.name())))
    }

    /// Divides a layer into at most `most` partitions of about one size, and into none if it cannot be divided. One after
    /// another they hold exactly the rows of a plain read. The reader is not read afterwards.
    fn divide(&mut self, _layer: &str, _most: u32) -> Result<Vec<Partition>> {
        Ok(Vec::new())
    }

    /// Reading has failed or is stopped early. [`Reader::close`] follows.
    fn abort(&mut self) {}

    /// Called once, last.
    fn close(self) -> Result<()> {
        Ok(())
    }
}
