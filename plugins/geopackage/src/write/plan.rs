//! Which attribute goes into which column.

use std::sync::Arc;

use geoferry_plugin::geometry::{Kind, TypeSet};
use geoferry_plugin::{Attribute, Context, DataType, Error, Layer, NameRules, Result, distinct_names};

use super::rules::Rules;
use super::systems::Systems;
use crate::FORMAT;
use crate::column_type::ColumnType;
use crate::geometry_class::GeometryClass;
use crate::sqlite::rtree_name;

/// SQLite's limit, with the key and the geometry.
const MOST_COLUMNS: usize = 2000;

/// How a layer is written. Its records hold the key, then the geometry if there is one, then `columns`.
pub struct Plan {
    pub layer: Arc<Layer>,
    pub table: String,
    /// Whether the table is to be created, rather than added to.
    pub is_new: bool,
    pub wants_index: bool,
    pub key: KeyPlan,
    pub geometry: Option<GeometryPlan>,
    pub columns: Vec<ColumnPlan>,
    /// The name of the table's geometry column, which it may have although the source has none.
    pub stored_geometry: Option<String>,
    /// The attributes that `--key` names.
    pub matched_by: Vec<usize>,
    pub rules: Rules,
}

pub struct KeyPlan {
    pub name: String,
    /// The attribute that gives the keys. Without one, rows are numbered.
    pub attribute: Option<usize>,
    pub on_clash: OnClash,
}

/// What becomes of a row whose key is taken.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OnClash {
    /// The keys only counted the source's rows.
    Renumber,
    RenumberAndWarn,
    /// The keys are a column of the user's, or rows are matched by them, so the row is a loss.
    Fail,
}

pub struct GeometryPlan {
    pub name: String,
    pub srs_id: i32,
    /// What the column may hold. For a new table it is narrowed once the data is known.
    pub class: GeometryClass,
    /// Single geometries that this kind holds are wrapped in it.
    pub promoted_to: Option<Kind>,
}

pub struct ColumnPlan {
    pub name: String,
    pub attribute: usize,
    pub column_type: ColumnType,
    pub width: Option<u32>,
    /// `TIMESTAMPS=utc`.
    pub assumes_utc: bool,
}

impl Plan {
    pub fn for_new_table(
        table: String,
        layer: &Arc<Layer>,
        matched_by: Vec<usize>,
        systems: &mut Systems,
        context: &Context,
    ) -> Result<Self> {
        let key = own_key(layer);
        let columns = columns(layer, key, context);
        let mut taken: Vec<&str> = columns.iter().map(|column| column.name.as_str()).collect();
        let source_name = key.map(|index| layer.attributes[index].name.as_str());
        let key_name = free_name(context.setting("KEY_NAME").as_deref().or(source_name), "fid", &taken);
        taken.push(&key_name);
        let geometry = layer.geometry.as_ref().map(|field| {
            Ok::<_, Error>(GeometryPlan {
                name: free_name(context.setting("GEOMETRY_NAME").as_deref().or(Some(&field.name)), "geom", &taken),
                srs_id: systems.id_of(field.crs.as_deref(), context)?,
                class: GeometryClass::Geometry,
                promoted_to: shared_multi(field.types).filter(|_| context.flag("PROMOTE_TO_MULTI", true)),
            })
        });
        let geometry = geometry.transpose()?;
        let plan = Self {
            layer: layer.clone(),
            table,
            is_new: true,
            wants_index: geometry.is_some() && context.flag("SPATIAL_INDEX", true),
            key: KeyPlan {
                name: key_name,
                attribute: key,
                on_clash: match key {
                    Some(key) if matched_by.contains(&key) => OnClash::Fail,
                    _ if has_counting_key(layer) => OnClash::Renumber,
                    _ => OnClash::RenumberAndWarn,
                },
            },
            stored_geometry: geometry.as_ref().map(|geometry| geometry.name.clone()),
            geometry,
            columns,
            matched_by,
            rules: Rules::default(),
        };
        if plan.column_names().count() > MOST_COLUMNS {
            let message = format!("a GeoPackage table holds at most {MOST_COLUMNS} columns; choose some with --select");
            return Err(Error::unsupported(message));
        }
        Ok(plan)
    }

    pub fn column_names(&self) -> impl Iterator<Item = &str> {
        let geometry = self.geometry.as_ref().map(|geometry| &geometry.name);
        let others = self.columns.iter().map(|column| &column.name);
        [&self.key.name].into_iter().chain(geometry).chain(others).map(String::as_str)
    }

    /// Where `columns` begin among the [`Self::column_names`].
    pub fn first_column_place(&self) -> usize {
        1 + usize::from(self.geometry.is_some())
    }

    /// Where the columns that rows are matched by are among the [`Self::column_names`].
    pub fn key_places(&self) -> impl Iterator<Item = usize> {
        self.matched_by.iter().map(|attribute| {
            let index = self.columns.iter().position(|column| column.attribute == *attribute);
            index.map_or(0, |index| self.first_column_place() + index)
        })
    }

    /// Whether each row must take effect as it comes, rather than with all others at the end.
    pub fn is_row_by_row(&self) -> bool {
        !self.matched_by.is_empty() || self.rules.may_refuse() || self.key.on_clash == OnClash::Fail
    }

    /// Whether a row whose key is taken can wait for a new one, with nothing left that could refuse or look for it.
    pub fn may_postpone(&self) -> bool {
        self.matched_by.is_empty() && !self.rules.on_rows && self.key.on_clash != OnClash::Fail
    }

    /// The name that the table's R-tree has, if it has one.
    pub fn rtree_name(&self) -> Option<String> {
        self.stored_geometry.as_ref().map(|geometry| rtree_name(&self.table, geometry))
    }
}

/// The attribute that was the key in the source GeoPackage.
pub fn own_key(layer: &Layer) -> Option<usize> {
    layer.attributes.iter().position(|attribute| attribute.is_key_of(FORMAT) && attribute.data_type == DataType::Int64)
}

pub fn has_counting_key(layer: &Layer) -> bool {
    own_key(layer).is_some_and(|index| layer.attributes[index].key.as_ref().is_some_and(|key| key.implicit))
}

/// A column for each attribute but the key. SQLite ignores letter case in names, and cannot hold a NUL in one.
pub fn columns(layer: &Layer, key: Option<usize>, context: &Context) -> Vec<ColumnPlan> {
    let attributes = || layer.attributes.iter().enumerate().filter(|(index, _)| Some(*index) != key);
    let legal: Vec<String> = attributes().map(|(_, attribute)| legal_name(&attribute.name, "field")).collect();
    let names = distinct_names(&legal, NameRules { ignore_case: true, ..NameRules::default() });
    let plans = attributes().zip(names).map(|((index, attribute), name)| {
        if name != attribute.name {
            context.warn(&format!("the column \"{}\" is written as \"{name}\"", attribute.name));
        }
        let column_type = column_type(attribute);
        let is_sized = matches!(attribute.data_type, DataType::Utf8 | DataType::Binary);
        ColumnPlan {
            name,
            attribute: index,
            column_type,
            width: attribute.width.filter(|width| is_sized && *width > 0),
            assumes_utc: context.setting("TIMESTAMPS").is_some_and(|own| own.eq_ignore_ascii_case("utc")),
        }
    });
    plans.collect()
}

fn legal_name(name: &str, if_empty: &str) -> String {
    if name.is_empty() { if_empty.into() } else { name.replace('\0', "_") }
}

/// The name of a layer's table, which must keep clear of those of SQLite and the standard.
pub fn table_name(layer: &str) -> String {
    let is_reserved = ["gpkg", "sqlite_", "rtree_"].iter().any(|prefix| layer.to_lowercase().starts_with(prefix));
    format!("{}{}", if is_reserved { "layer_" } else { "" }, legal_name(layer, "layer"))
}

fn free_name(wanted: Option<&str>, usual: &str, taken: &[&str]) -> String {
    let rules = NameRules { ignore_case: true, max_bytes: None, reserved: taken };
    distinct_names(&[legal_name(wanted.unwrap_or_default(), usual)], rules).remove(0)
}

fn column_type(attribute: &Attribute) -> ColumnType {
    match attribute.data_type {
        DataType::Boolean => ColumnType::Boolean,
        DataType::Int8 => ColumnType::Int8,
        DataType::Int16 | DataType::UInt8 => ColumnType::Int16,
        DataType::Int32 | DataType::UInt16 => ColumnType::Int32,
        DataType::Int64 | DataType::UInt32 | DataType::Decimal128(..=18, 0) => ColumnType::Int64,
        DataType::Float32 => ColumnType::Real32,
        DataType::Float64 | DataType::Decimal128(..=15, _) => ColumnType::Real64,
        DataType::Binary => ColumnType::Blob,
        DataType::Date32 => ColumnType::Date,
        DataType::Timestamp(..) => ColumnType::DateTime,
        _ => ColumnType::Text,
    }
}

/// The multi kind, if the types are that and its single kinds. Such a layer would otherwise have to be declared as of any
/// geometry, which desktop programs cannot edit or style as one layer.
fn shared_multi(types: TypeSet) -> Option<Kind> {
    let kinds = types.iter().map(|geometry_type| geometry_type.kind.without_surfaces());
    let GeometryClass::Of(multi) = GeometryClass::covering(kinds.clone().map(Kind::multi)) else { return None };
    (multi != Kind::GeometryCollection && kinds.clone().any(|kind| kind == kind.multi())).then_some(multi)
}
