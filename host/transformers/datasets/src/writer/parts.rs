//! A writer in one of several runs. Its dataset is then a folder, in which each run has a dataset of its own.

use geoferry_data::{Error, Result};
use geoferry_formats::Mode;
use geoferry_graph::{Context, OnParts};

use super::{ModeName, Writer};
use crate::identity;

impl Writer {
    pub(crate) fn role_in_parts(&self, context: &Context) -> Result<OnParts> {
        let obstacles = [
            (!self.key.is_empty(), "it matches rows by their keys"),
            (self.publish_early, "it publishes early"),
            (self.dataset_of_first.is_some(), "the first of all features names its dataset"),
            (self.dataset.0.contains("://"), "parts are written as files in a folder"),
        ];
        if let Some((_, reason)) = obstacles.into_iter().find(|(holds, _)| *holds) {
            return Ok(OnParts::Refuses(reason));
        }
        self.suffix_of_parts(context)?;
        let mode = match self.mode {
            None => context.mode,
            Some(ModeName::Create | ModeName::Add) => Mode::Create,
            Some(ModeName::Replace | ModeName::Overwrite) => Mode::Replace,
            Some(ModeName::Append) => Mode::Append,
            Some(ModeName::Upsert) => Mode::Upsert,
        };
        Ok(OnParts::Writes(identity(&context.locate(&self.dataset.0)?), mode))
    }

    /// The dataset that this run writes.
    pub(super) fn own_dataset(&self, context: &Context) -> Result<String> {
        let Some(part) = &context.part else { return Ok(self.dataset.0.clone()) };
        let changed = || Error::data("the workspace has changed since its data was divided into parts");
        let target = part.targets.get(&context.name).ok_or_else(changed)?;
        Ok(format!("{target}{}", self.suffix_of_parts(context)?))
    }

    fn suffix_of_parts(&self, context: &Context) -> Result<String> {
        if self.fan_out.is_some() {
            return Ok("/".into());
        }
        let destination = self.destination(&context.formats, &context.locate(&self.dataset.0)?, context.mode)?;
        destination.suffix_of_parts().map(|suffix| if destination.is_named_as_file() { suffix } else { "/".into() })
    }
}
