//! The companion files whose absence GDAL passes over in silence.

use std::path::Path;

use geoferry_plugin::{Context, Error, Result, Source};

use crate::ffi::{Dataset, FieldType, OgrLayer, Scope};
use crate::profile::Profile;

pub fn check(driver: &str, path: &Path, layers: &[(String, OgrLayer)], context: &Context) -> Result<()> {
    let has =
        |extension: &str| [extension, &extension.to_uppercase()].iter().any(|it| path.with_extension(it).exists());
    let is_alone = |format: &str| !Profile::of(format).sidecars().any(has);
    let is_a = |extension: &str| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension));
    let mut fields = layers.iter().flat_map(|(_, layer)| layer.fields());
    if is_a("mif") && is_alone("MIF") && fields.next().is_some() {
        return Err(Error::data("its .mid, which holds the attributes, is not beside it"));
    }
    // A table without geometry has neither of the two.
    if is_a("tab") && has("id") && !has("map") {
        return Err(Error::data("its .map, which holds the geometry, is not beside it"));
    }
    let is_number = |field_type| matches!(field_type, FieldType::Int32 | FieldType::Int64 | FieldType::Real);
    if driver == "GML" && is_alone("GML") && fields.any(|field| is_number(field.field_type)) {
        context.warn("with no .xsd or .gfs beside the GML, GDAL guesses types, so a code such as 08001 becomes 8001");
    }
    Ok(())
}

/// Fails if a wanted table of a File Geodatabase lacks a file. GDAL would leave it out, or guess where its rows are.
pub fn check_tables(scope: &Scope, folder: &Path, source: &Source) -> Result<()> {
    let failed = |cause| Error::data(format!("GDAL cannot read its list of tables: {cause}"));
    let catalogue = Dataset::open(scope, &folder.join("a00000001.gdbtable"), &["OpenFileGDB".into()], &[], false);
    for list in catalogue.map_err(failed)?.layers() {
        while let Some(mut table) = list.next(scope).map_err(failed)? {
            let name = String::from_utf8_lossy(table.text(0)).into_owned();
            // Some of the geodatabase's own tables are listed and have no files.
            if name.starts_with("GDB_") || !source.wants(&name) {
                continue;
            }
            let files = ["gdbtable", "gdbtablx"].map(|extension| format!("a{:08x}.{extension}", table.id()));
            if let Some(absent) = files.iter().find(|file| !folder.join(file).exists()) {
                let message = format!("its file {absent} is not in the folder; --layer reads the other layers");
                return Err(Error::data(message).in_layer(&name));
            }
        }
    }
    Ok(())
}
