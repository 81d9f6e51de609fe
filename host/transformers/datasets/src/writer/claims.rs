//! Keeps the writers of one job out of each other's way.

use std::path::{Path, PathBuf};

use geoferry_data::{Error, Result};
use geoferry_formats::path_without_password;
use geoferry_graph::Context;

use crate::identity;

pub(super) struct Claims {
    target: PathBuf,
    /// Of the files in a folder or a database, in which each writer has its own layers.
    shared_extension: Option<String>,
}

impl Claims {
    pub fn new(context: &Context, path: &Path, shared_extension: Option<String>, has_interval: bool) -> Result<Self> {
        let claims = Self { target: identity(path), shared_extension };
        if claims.shared_extension.is_none() {
            claim(context, claims.target.clone(), path)?;
        }
        if context.delivery_folder.as_ref().is_some_and(|folder| !claims.target.starts_with(identity(folder))) {
            let earlier = context.datasets().applying.replace(context.name.clone());
            let obstacle = match earlier {
                Some(other) => format!("{other} writes outside OUTPUT_FOLDER too; give one writer all the layers"),
                None if has_interval => "this writer has a transaction_interval, or publishes early".into(),
                None => return Ok(claims),
            };
            return Err(Error::data(format!("an upload is applied in one transaction, but {obstacle}")));
        }
        Ok(claims)
    }

    pub fn claim_layer(&self, context: &Context, layer: &str) -> Result<()> {
        let Some(extension) = &self.shared_extension else { return Ok(()) };
        let file = self.target.join(format!("{}.{extension}", layer.replace(['/', '\\'], "_")));
        claim(context, file, &self.target).map_err(|error| error.in_layer(layer))
    }
}

fn claim(context: &Context, identity: PathBuf, shown: &Path) -> Result<()> {
    match context.datasets().written.insert(identity, context.name.clone()) {
        Some(other) if other != context.name => {
            let message = format!("{other} writes this too; one writer can take several inputs and layers");
            Err(Error::data(message).in_file(path_without_password(shown)))
        }
        _ => Ok(()),
    }
}
