//! What a writer knows of one of its inputs, and does to the features that come by it.

use std::sync::Arc;

use arrow_schema::DataType;
use geoferry_catalogue::{DatasetType, Format};
use geoferry_data::{Attribute, Cells, ColumnBuilder, Error, GeometryBuilder, Key, Layer, Result, Table};
use geoferry_engine::{Fit, Geometries, Schema};
use geoferry_expr::{AttributePath, as_text};
use geoferry_formats::RowOrigin;
use geoferry_geometry::{Dimensions, GeometryType, promote_to_multi, with_dimensions};
use geoferry_graph::{Context, Regularity};
use geoferry_tables::{with_column, with_columns_for, with_geometry, without_keys};

use super::schemas::geometries_named;
use super::{AsText, LayerSettings};

pub(super) struct Input {
    pub settings: LayerSettings,
    pub declared: Option<Arc<Schema>>,
    /// No row has been repeated or joined by those of another layer, so keys are still keys.
    pub is_regular: bool,
    fit: Fit,
}

impl Input {
    pub fn new(settings: LayerSettings, regularity: Option<Regularity>, format: &Format, fit: Fit) -> Self {
        let names = Vec::from_iter(settings.geometry.iter().map(|name| name.0.clone()));
        let attributes = Vec::from_iter(settings.attributes.0.iter().map(|(name, kind)| kind.attribute(name)));
        let is_declared = !attributes.is_empty() || !names.is_empty();
        let needed =
            if settings.layer.is_some() { Regularity::OneTypeAndSchema } else { Regularity::SchemaForEachType };
        let is_regular = regularity >= Some(needed) && settings.values.0.iter().all(|(_, value)| value.is_steady());
        let mut input = Self { settings, declared: None, is_regular, fit };
        let schema = Schema { attributes, geometries: geometries_named(&names, None, format), fit };
        input.declared = is_declared.then(|| Arc::new(input.keyed(schema, format)));
        input
    }

    pub fn fixed_name(&self) -> Option<String> {
        Some(as_text(self.settings.layer.as_ref()?.constant()?).into_owned())
    }

    /// What the writer itself declares adds to a dynamic schema, and wins over it.
    pub fn extended(&self, mut schema: Schema, format: &Format) -> Schema {
        schema.fit = self.fit;
        schema.attributes.retain(|attribute| !self.settings.without.contains(&attribute.name));
        let becomes_text = |own: &&mut Attribute| match self.settings.as_text {
            Some(AsText::AllButDates) => !own.data_type.is_temporal(),
            choice => choice.is_some(),
        };
        for attribute in schema.attributes.iter_mut().filter(becomes_text) {
            *attribute = Attribute::new(&attribute.name, DataType::Utf8);
        }
        for attribute in self.declared.iter().flat_map(|declared| &declared.attributes) {
            match schema.attributes.iter_mut().find(|own| own.name == attribute.name) {
                Some(own) => own.clone_from(attribute),
                None => schema.attributes.push(attribute.clone()),
            }
        }
        match self.declared.as_ref().map(|declared| &declared.geometries) {
            None | Some(Geometries::AsTheyCome) => {}
            Some(declared) => schema.geometries = declared.clone(),
        }
        self.keyed(schema, format)
    }

    fn keyed(&self, mut schema: Schema, format: &Format) -> Schema {
        let is_key = |name: &String| self.settings.primary_key.as_ref() == Some(name);
        schema.attributes.iter_mut().filter(|own| is_key(&own.name)).for_each(|own| make_key(own, format));
        schema
    }

    /// Where no schema lists the attributes, the table itself must say which is the key.
    pub fn with_own_key(&self, table: Table, format: &Format) -> Result<Table> {
        let has_list = self.declared.as_ref().is_some_and(|declared| !declared.attributes.is_empty());
        let name = self.settings.primary_key.as_ref().filter(|_| !has_list);
        let Some(index) = name.and_then(|name| table.layer().index_of(name)) else { return Ok(table) };
        let mut attribute = table.layer().attributes[index].clone();
        let cells = Cells::new(&table.layer().attributes[index], &table.columns()[index])?;
        make_key(&mut attribute, format);
        let mut builder = ColumnBuilder::new(&attribute, table.rows())?;
        for row in 0..table.rows() {
            let placed =
                |mismatch| RowOrigin::place_in(&table, Error::from(mismatch).in_column(&attribute.name), Some(row));
            builder.push(&cells.get(row)).map_err(placed)?;
        }
        with_column(&without_keys(table.clone())?, attribute, builder.finish()?)
    }

    /// `crs` is for geometries that have none.
    pub fn prepared(&self, mut table: Table, crs: Option<&String>, context: &Context) -> Result<Table> {
        for (name, value) in &self.settings.values.0 {
            table = AttributePath::parse(name).set(&table, value.evaluate(&table, &context.session)?)?;
        }
        // Parts of lists and the feature type are no columns yet.
        let names = self.settings.attributes.0.iter().map(|(name, _)| name);
        let names = names.filter(|name| name.contains('{') || name.starts_with("fme_"));
        let names = names.filter(|name| table.layer().index_of(name).is_none());
        let paths = Vec::from_iter(names.map(|name| AttributePath::parse(name)));
        table = with_columns_for(&table, &paths)?;
        if crs.is_some() && table.layer().crs().is_none() {
            let mut layer = Layer::clone(table.layer());
            layer.geometry.iter_mut().for_each(|field| field.crs = crs.cloned());
            table = table.described_as(Arc::new(layer))?;
        }
        self.with_own_kinds(table)
    }

    fn with_own_kinds(&self, table: Table) -> Result<Table> {
        let LayerSettings { multi, z, m, .. } = self.settings;
        let (Some(field), Some(geometry)) = (&table.layer().geometry, table.geometry()) else { return Ok(table) };
        let wanted = |GeometryType { kind, dimensions }| GeometryType {
            kind: if multi { kind.multi() } else { kind },
            dimensions: Dimensions { z: z.unwrap_or(dimensions.z), m: m.unwrap_or(dimensions.m) },
        };
        let are_as_wanted = !field.types.is_empty() && field.types.iter().all(|own| wanted(own) == own);
        if are_as_wanted || !(multi || z.or(m).is_some()) {
            return Ok(table);
        }
        let (mut changed, mut promoted) = (GeometryBuilder::new(table.rows(), geometry.values().len()), Vec::new());
        for wkb in geometry {
            let Some(mut wkb) = wkb else {
                changed.push(None);
                continue;
            };
            let (own, dimensions) = GeometryType::of(wkb).map(|own| (own.dimensions, wanted(own).dimensions))?;
            if multi {
                promoted.clear();
                promote_to_multi(wkb, &mut promoted)?;
                wkb = &promoted;
            }
            match own == dimensions {
                true => changed.push(Some(wkb)),
                false => changed.push_with(|out| with_dimensions(wkb, dimensions, 0.0, out))?,
            }
        }
        let field = field.clone().with_types(field.types.iter().map(wanted).collect());
        with_geometry(&table, Some((field, changed.finish()?)))
    }
}

fn make_key(attribute: &mut Attribute, format: &Format) {
    // Only then is it SQLite's own number of the row.
    if attribute.data_type.is_integer() && format.dataset_type != DatasetType::Database {
        attribute.data_type = DataType::Int64;
    }
    attribute.key = Some(Key { format: format.name.clone(), implicit: false });
}
