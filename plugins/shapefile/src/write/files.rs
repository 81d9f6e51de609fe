//! The names of a shapefile's files, in the staging folder and where they are published.

use std::fs;
use std::path::PathBuf;

use geoferry_plugin::{Context, CrsForm, Error, Mode, Result, Target};

use super::wkb::Family;
use crate::sidecars::Sidecars;

/// The table, and the indexes and memos that describe it.
const TABLE_FILES: [&str; 9] = ["dbf", "cpg", "dbt", "fpt", "cdx", "mdx", "idm", "ind", "dbf.xml"];
const SHAPE_FILES: [&str; 14] =
    ["shp", "shx", "prj", "qpj", "qix", "sbn", "sbx", "fbn", "fbx", "ain", "aih", "ixs", "mxs", "shp.xml"];

#[derive(Clone)]
pub struct Files {
    staging: PathBuf,
    published: PathBuf,
    stem: String,
    /// The extension of the main file, as the user spelled it.
    extension: String,
    /// False for a dBase table on its own.
    pub has_shapes: bool,
}

impl Files {
    pub fn of_target(target: &Target) -> Result<Self> {
        let files = Self {
            staging: target.path().to_owned(),
            published: target.published_path.clone(),
            stem: target.feature_type().ok_or_else(|| Error::bug("the writer was given no file name"))?.to_owned(),
            extension: target.extension.clone(),
            has_shapes: !target.extension.eq_ignore_ascii_case("dbf"),
        };
        if let Some(shp) = files.beside().find("shp").filter(|_| !files.has_shapes) {
            let message = format!("{} holds this shapefile's attributes; write to another name", files.name("dbf"));
            return Err(Error::unsupported(message).in_file(shp));
        }
        Ok(files)
    }

    /// The files for one kind of geometry out of several.
    pub fn of_family(&self, family: Family, mode: Mode) -> Result<Self> {
        let files = Self { stem: format!("{}_{}", self.stem, family.name()), ..self.clone() };
        match files.existing() {
            Some(path) if mode != Mode::Replace => {
                let remedy = match mode {
                    Mode::Append => "append each kind to its own file, by that file's name",
                    _ => "use --mode replace",
                };
                let message =
                    format!("the layer needs a file for each kind of geometry, and this one exists; {remedy}");
                Err(Error::io(message).in_file(path))
            }
            _ => Ok(files),
        }
    }

    pub fn beside(&self) -> Sidecars {
        Sidecars::new(&self.published, &self.stem)
    }

    /// The main file, if it is there already.
    pub fn existing(&self) -> Option<PathBuf> {
        self.beside().find(if self.has_shapes { "shp" } else { "dbf" })
    }

    pub fn name(&self, extension: &str) -> String {
        let extension = match self.extension.as_str() {
            spelled if spelled.eq_ignore_ascii_case(extension) => spelled.to_owned(),
            "SHP" | "DBF" => extension.to_ascii_uppercase(),
            _ => extension.to_owned(),
        };
        format!("{}.{extension}", self.stem)
    }

    pub fn staged(&self, extension: &str) -> PathBuf {
        self.staging.join(self.name(extension))
    }

    /// A file that is renamed or removed before the end. Other layers may share the folder.
    pub fn working(&self, slot: usize, purpose: &str) -> PathBuf {
        self.staging.join(format!("{}.{purpose}{slot}", self.stem))
    }

    pub fn write(&self, extension: &str, content: &[u8]) -> Result<()> {
        fs::write(self.staged(extension), content).map_err(|error| Error::io(error).in_file(self.name(extension)))
    }

    /// Has the old files removed that would describe other data than the new ones.
    pub fn supersede_stale(&self, context: &Context) {
        let is_stale = |extension: &str| {
            // ArcGIS names an attribute index STEM.FIELD.atx.
            let is_attribute_index = extension.strip_suffix(".atx").is_some_and(|field| !field.contains('.'));
            TABLE_FILES.contains(&extension)
                || is_attribute_index
                || (self.has_shapes && SHAPE_FILES.contains(&extension))
        };
        // Without a main file there is no old shapefile, and a table of this name is somebody's data.
        let has_old = self.existing().is_some();
        let is_new = self.staged("dbf").exists();
        let goes = |extension: &str| is_stale(extension) && (has_old || (is_new && extension != "dbf"));
        self.beside().names(goes).filter(|name| !self.staging.join(name).exists()).for_each(|n| context.supersede(&n));
    }
}

pub fn prj_text(crs: &str, context: &Context) -> Result<String> {
    context.crs_text(crs, CrsForm::Wkt1Esri).or_else(|_| context.crs_text(crs, CrsForm::Wkt1Gdal)).or_else(|error| {
        // A system that cannot be read at all cannot be reprojected either.
        context.crs_text(crs, CrsForm::Wkt2)?;
        Err(error.reworded(|why| format!("a .prj cannot hold the coordinate system ({why}); reproject with --to-crs")))
    })
}
