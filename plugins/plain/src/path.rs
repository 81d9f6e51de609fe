//! PATH: a row for each file or folder in a folder.

mod properties;
mod walk;

use std::path::{MAIN_SEPARATOR, Path};
use std::sync::Arc;

use geoferry_plugin::{Attribute, ColumnBuilder, Context, DataType, Error, Layer, Result, Source, Table, Value};

use self::properties::Properties;
use self::walk::Walk;
use crate::{Rows, TABLE_ROWS};

const NAMES: [&str; 8] = [
    "path_unix",
    "path_windows",
    "path_rootname",
    "path_filename",
    "path_extension",
    "path_directory_unix",
    "path_directory_windows",
    "path_type",
];

pub(crate) struct Listing {
    layer: Arc<Layer>,
    walk: Walk,
    properties: Option<Properties>,
}

impl Listing {
    pub fn open(source: &Source, context: &Context) -> Result<Self> {
        let properties = context.flag("PROPERTIES", false).then(|| Properties::new(context.flag("UTC_OFFSETS", true)));
        let mut attributes = Vec::from(NAMES.map(|name| Attribute::new(name, DataType::Utf8)));
        attributes.extend(properties.iter().flat_map(Properties::attributes));
        // A relative path would mean something else to a node, whose paths start at the workspace.
        let walk = Walk::new(&std::path::absolute(source.path())?, context)?;
        Ok(Self { layer: Arc::new(Layer::new("PATH", attributes, None)), walk, properties })
    }
}

impl Rows for Listing {
    fn layers(&self) -> Vec<Arc<Layer>> {
        vec![self.layer.clone()]
    }

    fn next_table(&mut self) -> Result<Option<Table>> {
        let mut columns = ColumnBuilder::for_all(&self.layer.attributes, 0)?;
        while columns[0].rows() < TABLE_ROWS / 8 {
            let Some(path) = self.walk.next_path()? else { break };
            let names = names_of(&path)?.map(Value::from);
            let properties = self.properties.as_mut().map(|properties| properties.of(&path)).transpose()?;
            let values = names.iter().chain(properties.iter().flatten());
            columns.iter_mut().zip(values).try_for_each(|(column, value)| column.push(value))?;
        }
        let rows = columns[0].rows();
        (rows > 0).then(|| Table::new(self.layer.clone(), rows, ColumnBuilder::finish_all(columns)?, None)).transpose()
    }
}

fn names_of(path: &Path) -> Result<[String; 8]> {
    let whole = path.to_str().ok_or_else(|| Error::data("this name is not valid UTF-8; rename it").in_file(path))?;
    let (folder, name) = whole.split_at(whole.rfind(MAIN_SEPARATOR).map_or(0, |separator| separator + 1));
    let (root, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let [unix, windows] = ["/", "\\"].map(|separator| move |text: &str| text.replace(MAIN_SEPARATOR, separator));
    let kind = if path.is_dir() { "directory" } else { "file" };
    Ok([
        unix(whole),
        windows(whole),
        root.into(),
        name.into(),
        extension.into(),
        unix(folder),
        windows(folder),
        kind.into(),
    ])
}
