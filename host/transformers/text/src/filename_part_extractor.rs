use geoferry_data::{Result, Table};
use geoferry_expr::{AttributePath, Expression};
use geoferry_graph::{Context, Outlet, Stateless, Transformer};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::texts::{Texts, text_column};

const SEPARATORS: [char; 2] = ['/', '\\'];

/// Takes a path apart, at `/` and `\` alike. The file need not exist.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct FilenamePartExtractor {
    /// The path, such as `/data/city/roads.shp`.
    path: Expression,
    /// An attribute for `/data/city/`.
    folder_path: Option<AttributePath>,
    /// An attribute for `city`.
    folder_name: Option<AttributePath>,
    /// An attribute for `roads.shp`.
    file_name: Option<AttributePath>,
    /// An attribute for `roads`.
    root_name: Option<AttributePath>,
    /// An attribute for `shp`.
    extension: Option<AttributePath>,
}

impl Transformer for FilenamePartExtractor {
    const NAME: &str = "FilenamePartExtractor";
    const OUTPUTS: &[&str] = &["Output"];

    fn attributes(&self) -> Vec<&AttributePath> {
        self.path.attributes()
    }

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for FilenamePartExtractor {
    fn apply(&self, mut table: Table, out: &mut Outlet<'_>, context: &Context) -> Result<()> {
        let paths = Texts::of(&self.path, &table, context)?;
        let results = [&self.folder_path, &self.folder_name, &self.file_name, &self.root_name, &self.extension];
        for (index, result) in results.into_iter().enumerate() {
            if let Some(result) = result {
                let parts = text_column(&table, |row, _| Ok(Some(parts_of(paths.get(row))[index].into())))?;
                table = result.set(&table, parts)?;
            }
        }
        out.send(0, table)
    }
}

fn parts_of(path: &str) -> [&str; 5] {
    let (folder, file) = path.split_at(path.rfind(SEPARATORS).map_or(0, |separator| separator + 1));
    let folder_name = folder.trim_end_matches(SEPARATORS).rsplit(SEPARATORS).next().unwrap_or("");
    let (root, extension) = file.rsplit_once('.').unwrap_or((file, ""));
    [folder, folder_name, file, root, extension]
}
