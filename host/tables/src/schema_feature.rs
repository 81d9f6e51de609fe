//! Schema features: a feature type described in the attributes of one feature.

use std::sync::Arc;

use arrow_schema::{DataType, Field};
use geoferry_catalogue::Format;
use geoferry_data::{Attribute, ColumnBuilder, Error, Feature, Layer, Result, Table, Value};
use geoferry_formats::{fme_geometry_of, fme_type_of};
use geoferry_geometry::TypeSet;

const MEMBERS: [&str; 3] = ["name", "fme_data_type", "native_data_type"];

/// What a schema feature says.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SchemaFeature {
    /// `fme_feature_type_name`; empty if the feature has none.
    pub name: String,
    pub attributes: Vec<SchemaAttribute>,
    /// `fme_geometry{}`; empty leaves the geometry open.
    pub geometries: Vec<String>,
    pub crs: Option<String>,
    /// The format that the native types are of.
    pub format_short_name: Option<String>,
    pub format_long_name: Option<String>,
    /// Otherwise the feature is a record too.
    pub is_schema_only: bool,
}

/// An element of the list `attribute{}`.
#[derive(Clone, Debug, PartialEq)]
pub struct SchemaAttribute {
    pub name: String,
    pub fme_type: Option<String>,
    pub native_type: Option<String>,
}

/// A table of one feature, of the layer's own feature type and marked `schema_only`, that describes the layer.
pub fn schema_feature_of(layer: &Layer, format: Option<&Format>) -> Result<Table> {
    SchemaFeature::of_layer(layer, format).to_table()
}

impl SchemaFeature {
    pub const ATTRIBUTES: &str = "attribute";
    pub const GEOMETRIES: &str = "fme_geometry";
    pub const NAME: &str = "fme_feature_type_name";
    pub const HANDLING: &str = "fme_schema_handling";
    pub const SCHEMA_ONLY: &str = "schema_only";
    pub const CRS: &str = "fme_coordinate_system";
    pub const FORMAT_SHORT_NAME: &str = "fme_format_short_name";
    pub const FORMAT_LONG_NAME: &str = "fme_format_long_name";

    /// A key that merely counts the rows is no part of it.
    pub fn of_layer(layer: &Layer, format: Option<&Format>) -> Self {
        let described = |attribute: &Attribute| {
            let fme = fme_type_of(attribute);
            let native_type = format.and_then(|format| format.metafile.type_map.from_fme(fme));
            SchemaAttribute { name: attribute.name.clone(), fme_type: Some(fme.to_string()), native_type }
        };
        let own = layer.attributes.iter().filter(|attribute| !attribute.key.as_ref().is_some_and(|key| key.implicit));
        Self {
            name: layer.name.clone(),
            attributes: own.map(described).collect(),
            geometries: layer.geometry.as_ref().map_or(vec!["fme_no_geom".into()], |field| fme_types(field.types)),
            crs: layer.crs().map(str::to_owned),
            format_short_name: format.map(|format| format.name.clone()),
            format_long_name: format.map(|format| format.long_name.clone()),
            is_schema_only: true,
        }
    }

    /// `None` if the feature has no list `attribute{}`. A list may also be attributes named like `attribute{0}.name`.
    pub fn of_feature(feature: &Feature) -> Result<Option<Self>> {
        let is_schema_only = Self::means_schema_only(feature.get(Self::HANDLING));
        let attributes = listed_attributes(feature)?;
        let has_list = matches!(feature.get(Self::ATTRIBUTES), Value::List(_));
        if attributes.is_empty() && !(is_schema_only && has_list) {
            return Ok(None);
        }
        let geometries = feature.attributes().iter().filter(|(name, _)| is_of_list(name, Self::GEOMETRIES));
        Ok(Some(Self {
            name: text(feature.get(Self::NAME)).unwrap_or_default(),
            attributes,
            geometries: geometries.flat_map(|(_, value)| items(value)).filter_map(text).collect(),
            crs: text(feature.get(Self::CRS)),
            format_short_name: text(feature.get(Self::FORMAT_SHORT_NAME)),
            format_long_name: text(feature.get(Self::FORMAT_LONG_NAME)),
            is_schema_only,
        }))
    }

    /// Whether this value of `fme_schema_handling` says that the feature holds no data.
    pub fn means_schema_only(handling: &Value<'_>) -> bool {
        matches!(handling, Value::Text(text) if text.trim().eq_ignore_ascii_case(Self::SCHEMA_ONLY))
    }

    /// Whether a column of this name holds the list `attribute{}` or `fme_geometry{}`, or an element of one.
    pub fn is_list_column(name: &str) -> bool {
        is_of_list(name, Self::ATTRIBUTES) || is_of_list(name, Self::GEOMETRIES)
    }

    /// One row, of the feature type that it describes. The columns are always the same.
    pub fn to_table(&self) -> Result<Table> {
        let list = |item| DataType::List(Arc::new(Field::new_list_field(item, true)));
        let record = DataType::Struct(MEMBERS.map(|name| Field::new(name, DataType::Utf8, true)).into_iter().collect());
        let element = |own: &SchemaAttribute| {
            let values = [Some(own.name.clone()), own.fme_type.clone(), own.native_type.clone()];
            let values = values.map(|value| value.map_or(Value::Null, Value::from));
            Value::Record(MEMBERS.map(Into::into).into_iter().zip(values).collect())
        };
        let geometries = self.geometries.iter().map(|name| name.as_str().into()).collect();
        let mut cells = vec![
            (
                Attribute::new(Self::ATTRIBUTES, list(record)),
                Value::List(self.attributes.iter().map(element).collect()),
            ),
            (Attribute::new(Self::GEOMETRIES, list(DataType::Utf8)), Value::List(geometries)),
        ];
        let texts = [
            (Self::NAME, Some(self.name.as_str())),
            (Self::HANDLING, self.is_schema_only.then_some(Self::SCHEMA_ONLY)),
            (Self::CRS, self.crs.as_deref()),
            (Self::FORMAT_SHORT_NAME, self.format_short_name.as_deref()),
            (Self::FORMAT_LONG_NAME, self.format_long_name.as_deref()),
        ];
        cells.extend(
            texts.map(|(name, text)| (Attribute::new(name, DataType::Utf8), text.map_or(Value::Null, Value::from))),
        );
        let column = |(attribute, value): &(Attribute, Value<'_>)| {
            let mut builder = ColumnBuilder::new(attribute, 1)?;
            builder.push(value)?;
            builder.finish()
        };
        let columns = cells.iter().map(column).collect::<Result<_>>()?;
        let attributes = cells.into_iter().map(|(attribute, _)| attribute).collect();
        Table::new(Arc::new(Layer::new(&self.name, attributes, None)), 1, columns, None)
    }
}

/// The values that `fme_type` takes for these types.
fn fme_types(types: TypeSet) -> Vec<String> {
    let mut names = Vec::new();
    for found in types.iter() {
        let name = fme_geometry_of(found.kind).replace("fme_polygon", "fme_area");
        if !names.contains(&name) {
            names.push(name);
        }
    }
    if names.is_empty() { vec!["fme_any".into()] } else { names }
}

fn text(value: &Value<'_>) -> Option<String> {
    Some(value.to_string()).filter(|text| !text.is_empty())
}

fn items<'a>(value: &'a Value<'static>) -> &'a [Value<'static>] {
    if let Value::List(items) = value { items } else { std::slice::from_ref(value) }
}

fn is_of_list(name: &str, list: &str) -> bool {
    name.strip_prefix(list).is_some_and(|rest| rest.is_empty() || rest.starts_with('{'))
}

fn listed_attributes(feature: &Feature) -> Result<Vec<SchemaAttribute>> {
    let of_record = |element: &Value<'_>| match element {
        Value::Record(members) => MEMBERS.map(|name| text(&members.iter().find(|member| member.0 == name)?.1)),
        _ => [None, None, None],
    };
    let of_flat = |index: usize| MEMBERS.map(|member| text(feature.get(&format!("attribute{{{index}}}.{member}"))));
    let is_filled = |members: &[Option<String>; 3]| members.iter().any(Option::is_some);
    let elements: Vec<_> = match feature.get(SchemaFeature::ATTRIBUTES) {
        Value::List(elements) => elements.iter().map(of_record).collect(),
        _ => (0..).map(of_flat).take_while(is_filled).collect(),
    };
    let attribute = |(index, [name, fme_type, native_type]): (usize, [Option<String>; 3])| {
        let lacks = |member| Error::data(format!("the schema feature has no attribute{{{index}}}.{member}"));
        let name = name.ok_or_else(|| lacks("name"))?;
        fme_type.as_ref().or(native_type.as_ref()).ok_or_else(|| lacks("fme_data_type"))?;
        Ok(SchemaAttribute { name, fme_type, native_type })
    };
    elements.into_iter().enumerate().filter(|(_, members)| is_filled(members)).map(attribute).collect()
}
