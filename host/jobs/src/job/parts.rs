//! A layer in parts, for a program that shares the reading out.

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use geoferry_data::{Error, Result};
use geoferry_engine::{Destination, LayerStream};
use geoferry_formats::{Mode, Part, error_without_passwords, part_as_text, part_of_text};

use super::Job;
use crate::ReadArguments;

impl Job {
    /// About `parts` of them, as text for [`Job::stream_part`].
    pub fn divide(&self, sources: &[PathBuf], read: &ReadArguments, parts: Option<NonZeroU32>) -> Result<Vec<String>> {
        let query = read.query()?;
        let (parts, layer) = LayerStream::divide(&self.session, self.sources(sources, read, None)?, &query, parts)?;
        parts.iter().map(|part| part_as_text(part, Some(layer.clone()))).collect()
    }

    /// `sources` and `read` are those that were divided.
    pub fn stream_part(&self, sources: &[PathBuf], read: &ReadArguments, part: &str) -> Result<LayerStream> {
        let (query, (part, layer)) = (read.query()?, part_of_text::<Part>(part)?);
        let layer = layer.ok_or_else(|| Error::usage("the part is not one of a layer"))?;
        LayerStream::open_part(&self.session, self.part_of_sources(sources, read, None, Some(&part))?, &query, layer)
    }

    /// How the names end of the files in a target that is written in parts.
    pub fn suffix_of_parts(&self, target: &Path, format: Option<&str>) -> Result<String> {
        Destination::resolve(&self.catalogue, target, format, &[], Mode::Create)
            .and_then(|destination| destination.suffix_of_parts())
            .map_err(|error| error_without_passwords(error, &[target]))
    }
}
