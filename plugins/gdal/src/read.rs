//! Reads the layers of a dataset, one after another.

mod open;
mod rows;
mod scan;
mod schema;
mod sidecars;
mod styles;
mod text;

use std::path::PathBuf;
use std::sync::Arc;

use geoferry_plugin::geometry::Envelope;
use geoferry_plugin::{Context, Error, Layer, Reader, ReaderSupport, Result, Search, SearchKind, Source, Table};

pub use self::open::{open_options, own_path, user_layers};
pub use self::scan::Scan;
pub use self::schema::{Schema, Style};
use self::text::Decoder;
use crate::ffi::{Dataset, Gdal, OgrLayer, Scope};
use crate::messages::Messages;
use crate::options::Options;
use crate::profile::{Family, Profile};

pub struct GdalReader {
    gdal: &'static Gdal,
    context: Context,
    messages: Messages,
    style: Style,
    /// Those that the reader was opened for, with their distinct names.
    layers: Vec<(String, OgrLayer)>,
    next_layer: usize,
    scan: Option<Scan>,
    wanted: Option<Vec<String>>,
    within: Option<Envelope>,
    is_ordered: bool,
    path: PathBuf,
    options: Options,
}

impl Reader for GdalReader {
    const SUPPORTS: &'static [ReaderSupport] = &[ReaderSupport::FinalSchema, ReaderSupport::SpatialConstraints];

    const PROPERTIES: &'static [(&'static str, &'static str)] = &[
        ("fme_search_type", "fme_all_features"),
        ("fme_search_type", "fme_envelope_intersects"),
        ("fme_all_features", "fme_feature_type"),
        ("fme_envelope_intersects", "fme_feature_type"),
        ("fme_envelope_intersects", "fme_envelope_order_results"),
    ];

    fn open(source: &Source, context: &Context) -> Result<Self> {
        let (format, profile) = (context.format_name(), Profile::of(context.format_name()));
        let gdal = Gdal::get(format)?;
        let scope = Scope::enter(gdal);
        let path = open::source_path(source.path(), profile, context)?;
        let drivers = open::drivers(gdal, profile.driver(gdal, context.setting("DRIVER"))?);
        let options = open_options(Options::from_setting(context, "OPEN_OPTIONS")?);
        let decoder = Decoder::new(context.setting("ENCODING"))?;
        let mut messages = Messages::new(context, source.path(), &path);
        let dataset = Dataset::open(&scope, &path, &drivers, &options.0, false)
            .map_err(|cause| Error::data(format!("GDAL cannot open it: {}", messages.tidied(&cause))))?;
        let mut layers = open::named_layers(&dataset);
        scope.checked(Some(())).map_err(|cause| Error::data(format!("GDAL: {}", messages.tidied(&cause))))?;
        layers.retain(|(name, _)| source.wants(name));
        sidecars::check(&dataset.driver_name(), &path, &layers, context)?;
        if profile.family == Family::Geodatabase {
            sidecars::check_tables(&scope, &path, source)?;
        }
        messages.pass_on_warnings(&scope);

        let style = Style {
            key_format: Some(format.to_owned()),
            driver: dataset.driver_name(),
            may_stream: context.flag("ARROW_STREAM", true),
            decoder,
        };
        let (context, scan, wanted, within) = (context.clone(), None, None, None);
        Ok(Self {
            gdal,
            context,
            messages,
            style,
            layers,
            next_layer: 0,
            scan,
            wanted,
            within,
            is_ordered: true,
            path,
            options,
        })
    }

    fn read_schema(&mut self) -> Result<Option<Arc<Layer>>> {
        self.with_gdal(|reader, scope| Ok(reader.next_schema(scope)?.map(|schema| schema.layer)))
    }

    fn read(&mut self) -> Result<Option<Table>> {
        self.with_gdal(|reader, scope| {
            loop {
                if let Some(table) =
                    reader.scan.as_mut().map(|scan| scan.next(scope, &reader.context)).transpose()?.flatten()
                {
                    return Ok(Some(table));
                }
                reader.scan = None;
                let Some(schema) = reader.next_schema(scope)? else { return Ok(None) };
                reader.scan = Some(Scan::start(scope, schema, &reader.style, reader.within, reader.is_ordered));
            }
        })
    }

    fn set_constraints(&mut self, search: &Search) -> Result<()> {
        (self.within, self.is_ordered) = match search.kind {
            SearchKind::AllFeatures => (None, true),
            SearchKind::EnvelopeIntersects { envelope, ordered } => (Some(envelope), ordered),
            ref other => return Err(Error::unsupported(format!("this reader has no search of type {}", other.name()))),
        };
        (self.wanted, self.next_layer, self.scan) = (search.feature_types.clone(), 0, None);
        Ok(())
    }
}

impl GdalReader {
    fn with_gdal<T>(&mut self, work: impl FnOnce(&mut Self, &Scope) -> Result<T>) -> Result<T> {
        let scope = Scope::enter(self.gdal);
        let outcome = work(self, &scope);
        self.messages.pass_on_warnings(&scope);
        outcome.map_err(|error| error.reworded(|message| self.messages.tidied(message)))
    }

    fn next_schema(&mut self, scope: &Scope) -> Result<Option<Schema>> {
        while let Some((name, layer)) = self.layers.get(self.next_layer) {
            self.context.progress(self.next_layer as u64, self.layers.len() as u64);
            self.next_layer += 1;
            let is_named = |wanted: &String| wanted.to_lowercase() == name.to_lowercase();
            if self.wanted.as_ref().is_none_or(|wanted| wanted.iter().any(is_named)) {
                let layer = &match &*self.style.driver {
                    "OSM" => open::osm_layer(scope, &self.path, &self.options, name)?,
                    _ => layer.clone(),
                };
                let schema = Schema::of(scope, &self.context, name, layer, &self.style);
                return schema.map(Some).map_err(|error| error.in_layer(name));
            }
        }
        Ok(None)
    }
}
