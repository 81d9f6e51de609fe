//! A reader whose datasets are divided between several runs.

use std::num::NonZeroU32;
use std::sync::Arc;

use geoferry_data::Result;
use geoferry_engine::Slicing;
use geoferry_formats::Part;
use geoferry_graph::{Context, OnParts, Transformer};

use super::{Reader, SCHEMAS};
use crate::source::prepared;

impl Reader {
    pub(super) fn role_in_parts(self: Arc<Self>, context: &Context) -> OnParts {
        let gives_features = (0..self.outputs().len()).any(|port| port != SCHEMAS && context.is_linked(port));
        if !gives_features && context.is_linked(SCHEMAS) {
            return OnParts::Describes;
        }
        if self.is_limited() {
            return OnParts::Refuses("it counts the features that it skips or reads");
        }
        let context = context.clone();
        OnParts::Reads(Box::new(move |parts| self.divide(&context, parts)))
    }

    fn divide(&self, context: &Context, parts: Option<NonZeroU32>) -> Result<Vec<Part>> {
        let sources = self.source().resolve(context)?;
        if !self.is_routing() && !self.layers.is_empty() {
            // Any one part may lack a layer, so this is the only time to find that all do.
            prepared(context, sources.clone(), self.query()?, Vec::new())?.declared_layers()?;
        }
        let types = || self.feature_types.0.iter().map(|(_, own)| own);
        let shapings = types().map(|own| &own.attributes).chain([&self.attributes]);
        let needs_whole_files = self.sql.is_some()
            || shapings.flatten().any(|shaping| shaping.numbers_rows())
            || types().any(|own| !own.settings.0.is_empty());
        let slicing = match (needs_whole_files, sources.is_pattern()) {
            (true, _) => Slicing::Never,
            // A file of a pattern that has several layers may be a mistake, which its slices would not show.
            (false, true) => Slicing::OfOneLayer,
            (false, false) => Slicing::Always,
        };
        let is_renamed = self.merge.is_some() || self.feature_types_from_file_names;
        let layers = if is_renamed && self.is_routing() { &[][..] } else { &self.layers[..] };
        sources.divide(&context.session, layers, slicing, parts)
    }
}
