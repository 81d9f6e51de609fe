//! Finds the schema features among what a writer is given, and the one that describes each layer.

use std::collections::HashMap;

use arrow_buffer::BooleanBuffer;
use arrow_schema::DataType;
use geoferry_catalogue::{Catalogue, Format, did_you_mean};
use geoferry_data::{Attribute, Error, Feature, GeometryField, Layer, Result, Table};
use geoferry_engine::{Fit, Geometries, Schema, listed};
use geoferry_expr::AttributePath;
use geoferry_formats::{RowOrigin, attribute_of, declared_attribute, declared_types};
use geoferry_tables::{SchemaAttribute, SchemaFeature, keep_columns, keep_rows};

use super::SCHEMAS;
use crate::types::TypeName;

const GEOMETRIES: &str =
    "point line arc area polygon donut ellipse text surface collection aggregate any no_geom undefined";

/// FME's name for a geometry type, which may be typed without `fme_` and in any letter case.
pub(crate) fn geometry_name(typed: &str) -> Result<String> {
    let lower = typed.trim().to_lowercase();
    let bare = lower.strip_prefix("fme_").unwrap_or(&lower);
    if GEOMETRIES.split(' ').any(|known| known == bare) {
        return Ok(format!("fme_{bare}"));
    }
    let (typed, hint) = (typed.trim(), did_you_mean(bare, GEOMETRIES.split(' ')));
    Err(Error::data(format!(
        "\"{typed}\" is no geometry type{hint}; the usual ones are fme_point, fme_line, fme_area and fme_no_geom"
    )))
}

/// Where the first feature of a layer came from.
#[derive(Clone)]
pub(super) struct Provenance {
    pub input: usize,
    pub feature_type: String,
    pub schema_name: Option<String>,
}

#[derive(Default)]
pub(super) struct Schemas {
    /// The schema features that are no records, each with its input.
    named: Vec<(usize, SchemaFeature)>,
    /// By layer, what its first feature said, if anything.
    of_first_features: HashMap<String, Option<SchemaFeature>>,
}

/// Whether features of the layer may have the list `attribute{}` with data types in it.
pub(super) fn may_describe(layer: &Layer) -> bool {
    let lists =
        |name: &str| layer.attributes.iter().any(|own| own.name == name && matches!(own.data_type, DataType::List(_)));
    ["fme_data_type", "native_data_type"].iter().any(|member| {
        let name = format!("attribute{{0}}.{member}");
        layer.index_of(&name).is_some()
            || lists(SchemaFeature::ATTRIBUTES) && AttributePath::parse(&name).exists_in(layer)
    })
}

fn schema_in(table: &Table, row: usize) -> Result<Option<SchemaFeature>> {
    let schema = SchemaFeature::of_feature(&Feature::from_row(table, &table.cells()?, row));
    let mut schema = schema.map_err(|error| RowOrigin::place_in(table, error, Some(row)))?;
    schema.iter_mut().filter(|schema| schema.name.is_empty()).for_each(|own| own.name.clone_from(&table.layer().name));
    Ok(schema)
}

/// The rows that only describe.
pub(super) fn schema_rows(input: usize, table: &Table) -> Result<BooleanBuffer> {
    let handling = AttributePath::parse(SchemaFeature::HANDLING).get(table)?;
    let handling = handling.cells()?;
    let is_schema = |row| input == SCHEMAS || SchemaFeature::means_schema_only(&handling.get(row));
    Ok(BooleanBuffer::collect_bool(table.rows(), is_schema))
}

impl Schemas {
    /// Keeps the features that only describe, and gives the others. `None` if all did.
    pub fn take_from(&mut self, input: usize, table: Table) -> Result<Option<Table>> {
        let schemas = schema_rows(input, &table)?;
        for row in schemas.set_indices() {
            let lacking = || Error::data("a schema feature needs the list attribute{}, with name and fme_data_type");
            let schema = schema_in(&table, row)?.ok_or_else(|| RowOrigin::place_in(&table, lacking(), Some(row)))?;
            self.add(input, schema);
        }
        if schemas.count_set_bits() == table.rows() { Ok(None) } else { keep_rows(table, !&schemas).map(Some) }
    }

    /// Files of one name may each have further attributes.
    fn add(&mut self, input: usize, schema: SchemaFeature) {
        let Some((_, known)) = self.named.iter_mut().find(|(port, known)| *port == input && known.name == schema.name)
        else {
            return self.named.push((input, schema));
        };
        for attribute in schema.attributes {
            let is_new = known.attributes.iter().all(|own| own.name != attribute.name);
            known.attributes.extend(is_new.then_some(attribute));
        }
    }

    /// If `is_dynamic`, looks at the layer's first feature. It gives the table without the attributes that describe.
    pub fn without_descriptions(&mut self, table: Table, is_dynamic: bool) -> Result<Table> {
        let (layer, may_describe) = (table.layer(), may_describe(table.layer()));
        if table.rows() > 0 && !self.of_first_features.contains_key(&layer.name) {
            let schema = if may_describe && is_dynamic { schema_in(&table, 0)? } else { None };
            self.of_first_features.insert(layer.name.clone(), schema);
        }
        let describes = |attribute: &Attribute| {
            use SchemaFeature as S;
            let others = [S::NAME, S::HANDLING, S::CRS, S::FORMAT_SHORT_NAME, S::FORMAT_LONG_NAME];
            S::is_list_column(&attribute.name) || others.contains(&attribute.name.as_str())
        };
        if may_describe { keep_columns(&table, |attribute| !describes(attribute)) } else { Ok(table) }
    }

    pub fn has_rows(&self, layer: &str) -> bool {
        self.of_first_features.contains_key(layer)
    }

    pub fn describing(&self, layer: &str, from: &Provenance) -> Option<&SchemaFeature> {
        if let Some(Some(own)) = self.of_first_features.get(layer) {
            return Some(own);
        }
        let reachable = self.named.iter().filter(|(input, _)| [SCHEMAS, from.input].contains(input));
        let reachable = Vec::from_iter(reachable.map(|(_, schema)| schema));
        let named = |name: &str| {
            let exact = reachable.iter().find(|schema| schema.name == name);
            exact.or_else(|| reachable.iter().find(|schema| schema.name.to_lowercase() == name.to_lowercase())).copied()
        };
        match (&from.schema_name, &reachable[..]) {
            (Some(name), _) => named(name),
            (None, [only]) => Some(only),
            (None, _) => named(layer).or_else(|| named(&from.feature_type)),
        }
    }

    /// Those that came with the data, and so ask for a layer even if no feature follows.
    pub fn among_data(&self) -> impl Iterator<Item = &(usize, SchemaFeature)> {
        self.named.iter().filter(|(input, _)| *input != SCHEMAS)
    }

    pub fn none_for(&self, layer: &str, from: &Provenance) -> Error {
        let names = Vec::from_iter(self.named.iter().map(|(_, schema)| schema.name.as_str()));
        let name = from.schema_name.as_deref().unwrap_or(layer);
        let (hint, known) = (did_you_mean(name, names.iter().copied()), listed(&names));
        Error::data(format!("no schema feature describes \"{name}\"{hint}; there are schemas for: {known}"))
    }
}

pub(super) fn schema_for_format(described: &SchemaFeature, format: &Format, formats: &Catalogue) -> Result<Schema> {
    let is_native =
        described.format_short_name.iter().flat_map(|name| formats.by_name(name)).any(|own| own.name == format.name);
    let attribute = |SchemaAttribute { name, fme_type, native_type }: &SchemaAttribute| {
        let failed =
            |cause: String| Error::data(format!("the schema of \"{}\", attribute \"{name}\": {cause}", described.name));
        let fme = fme_type.clone().map(TypeName::try_from).transpose().map_err(|error| failed(error.to_string()))?;
        // A native type that merely stands for the FME type would come back as a coarser one.
        let usual = fme.and_then(|fme| format.metafile.type_map.from_fme(fme.0));
        match (native_type.as_ref().filter(|native| is_native && Some(*native) != usual.as_ref()), fme) {
            (Some(native), _) => declared_attribute(name, native, format)
                .ok_or_else(|| failed(format!("{} has no type {native}", format.name))),
            (None, Some(fme)) => Ok(attribute_of(name, fme.0)),
            (None, None) => {
                Err(failed(format!("it has no fme_data_type, and fme_format_short_name is not {}", format.name)))
            }
        }
    };
    let attributes: Vec<Attribute> = described.attributes.iter().map(attribute).collect::<Result<_>>()?;
    let repeated = attributes
        .iter()
        .enumerate()
        .find(|(index, own)| attributes[..*index].iter().any(|other| other.name == own.name));
    if let Some((_, repeated)) = repeated {
        return Err(Error::data(format!("the schema of \"{}\" has \"{}\" twice", described.name, repeated.name)));
    }
    Ok(Schema {
        attributes,
        geometries: geometries_named(&described.geometries, described.crs.clone(), format),
        fit: Fit::Exact,
    })
}

pub(super) fn geometries_named(names: &[String], crs: Option<String>, format: &Format) -> Geometries {
    match declared_types(names, format) {
        _ if names.is_empty() => Geometries::AsTheyCome,
        Some(types) => Geometries::Of(GeometryField::new(crs).with_types(types)),
        None => Geometries::None,
    }
}
