//! A file's columns, and what each one is to the user.

use std::ops::Range;
use std::sync::Arc;

use geoferry_geoarrow::Native;
use geoferry_plugin::arrow_array::cast::AsArray;
use geoferry_plugin::arrow_array::{Array, ArrayRef, make_array, new_empty_array};
use geoferry_plugin::arrow_schema::Field;
use geoferry_plugin::geometry::{Kind, TypeSet, validate};
use geoferry_plugin::{Attribute, Context, DataType, Encoding, Error, NameRules, Result, TimeUnit, distinct_names};
use parquet::arrow::parquet_to_arrow_schema;
use parquet::basic::ConvertedType;

use super::Options;
use super::damage::decoding;
use super::footer::ParquetFile;
use super::geo::{self, GeoMetadata, Geometry};
use super::group::first_values;
use super::values::{Standardiser, holds_variant, is_converted};
use crate::notes::{SIZES_KEY, with_sizes};

/// Where nothing is marked as geometry, a binary column of such a name is taken for it if it holds WKB.
const USUAL_NAMES: [&str; 6] = ["geometry", "geom", "wkb_geometry", "the_geom", "wkb", "shape"];

/// A column at the top of the file's schema.
pub struct Column {
    pub attribute: Attribute,
    pub leaves: Range<usize>,
    pub geometry: Option<Geometry>,
    /// The type of bare integers that only the writer's Arrow schema shows to be timestamps.
    timestamps: Option<DataType>,
}

pub struct Contents {
    pub file: Arc<ParquetFile>,
    /// Without those that only hold the boxes of geometries.
    pub columns: Vec<Column>,
    /// The index of the features' geometry.
    pub primary: Option<usize>,
    pub warnings: Vec<String>,
    options: Options,
}

impl Contents {
    pub fn of(file: Arc<ParquetFile>, options: &Options, context: &Context) -> Result<Self> {
        let fields = decoding(|| parquet_to_arrow_schema(&file.decodable, None))?.fields;
        // The writer's Arrow schema only adds detail, so a file whose copy does not fit is read without it.
        let noted = file.metadata.file_metadata().key_value_metadata();
        let hints = decoding(|| parquet_to_arrow_schema(file.schema(), noted)).map_or(fields.clone(), |own| own.fields);
        let named = options.geometry_column.as_deref();
        let is_plain = named == Some("none");
        let geo = if is_plain { GeoMetadata::absent() } else { GeoMetadata::of(&file)? };
        let sizes = file.noted(SIZES_KEY).and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default();
        let names = distinct_names(&Vec::from_iter(fields.iter().map(|field| field.name())), NameRules::default());
        let renamed = names.iter().zip(&fields).filter(|(name, field)| *name != field.name()).count();
        context.adapted("columns with the name of an earlier one were numbered", renamed as u64);

        let leaves = Vec::from_iter(0..file.schema().num_columns());
        let root_of = |leaf: &usize| file.schema().get_column_root_idx(*leaf);
        let roots = leaves.chunk_by(|a, b| root_of(a) == root_of(b)).map(|own| own[0]..own[0] + own.len());
        let (columns, warnings) = (Vec::new(), Vec::new());
        let mut contents = Self { file: file.clone(), columns, primary: None, warnings, options: options.clone() };
        for ((name, leaves), (field, hint)) in names.iter().zip(roots).zip(fields.iter().zip(&hints)) {
            let attribute = with_sizes(Attribute::new(name, field.data_type().clone()), &sizes);
            let column = Column { attribute, leaves, geometry: None, timestamps: None };
            contents.add(column, hint, (!is_plain).then_some(&geo)).map_err(|error| error.in_column(name))?;
        }
        contents.hide_coverings();
        if !is_plain {
            contents.choose_primary(named, geo.primary_column())?;
        }
        Ok(contents)
    }

    fn add(&mut self, mut column: Column, hint: &Field, geo: Option<&GeoMetadata>) -> Result<()> {
        let (name, stored) = (column.attribute.name.clone(), new_empty_array(&column.attribute.data_type));
        let leaf = self.file.schema().column(column.leaves.start);
        let is_flat = !stored.data_type().is_nested();
        if let Some(geo) = geo {
            let by_type = || geo::of_logical_type(leaf.logical_type_ref().filter(|_| is_flat), &self.file);
            let declared = geo.column(&name, &self.file)?.map_or_else(by_type, |geometry| Ok(Some(geometry)))?;
            column.geometry = declared.or_else(|| geo::of_extension(hint));
        }
        match (stored.data_type(), hint.data_type()) {
            (DataType::Int64, DataType::Date64) => {
                column.timestamps = Some(DataType::Timestamp(TimeUnit::Millisecond, None));
            }
            (DataType::Int64, DataType::Timestamp(unit, zone)) => {
                column.timestamps = Some(DataType::Timestamp(*unit, zone.as_ref().map(|_| "UTC".into())));
            }
            (_, DataType::Duration(unit)) => {
                self.warnings.push(format!("the durations in \"{name}\" are read as whole numbers of {unit:?}s"));
            }
            (DataType::Utf8, _)
                if leaf.converted_type() == ConvertedType::JSON || geo::extension_of(hint) == Some("arrow.json") =>
            {
                column.attribute.encoding = Encoding::Json;
            }
            _ => {}
        }
        if let Some(geometry) = &mut column.geometry {
            self.settle(geometry, &stored, column.leaves.clone())?;
            column.attribute.encoding = Encoding::Geometry { crs: geometry.crs.clone() };
            self.warnings.extend(geometry.edges.as_ref().map(|edges| {
                format!(
                    "the edges of \"{name}\" are {edges}; only Parquet keeps that, and other formats draw them straight"
                )
            }));
        }
        column.attribute.data_type = self.delivered(&column, &stored, 0)?.data_type().clone();
        self.columns.push(column);
        Ok(())
    }

    /// Checks a geometry column's layout, and takes from it what that shows.
    fn settle(&self, geometry: &mut Geometry, stored: &ArrayRef, leaves: Range<usize>) -> Result<()> {
        if let Some(kind) = geometry.native {
            geometry.types = native(stored, kind)?.geometry_type.into();
            let leaf = |name| leaves.clone().find(|leaf| self.file.schema().column(*leaf).name() == name);
            geometry.bounds = geometry.bounds.or(leaf("x").zip(leaf("y")).map(|(x, y)| [x, y, x, y]));
        } else if *stored.data_type() != DataType::Binary {
            return Err(Error::data(format!("a column of WKB must be binary, and not {}", stored.data_type())));
        } else if self.options.doubts_geometry_types {
            geometry.types = TypeSet::EMPTY;
        }
        Ok(())
    }

    fn hide_coverings(&mut self) {
        let bounds = Vec::from_iter(self.columns.iter().filter_map(|column| column.geometry.as_ref()?.bounds));
        let is_covering = |column: &Column| {
            let holds = |bounds: &[usize; 4]| bounds.iter().all(|leaf| column.leaves.contains(leaf));
            column.geometry.is_none() && column.leaves.len() >= 4 && bounds.iter().any(holds)
        };
        self.columns.retain(|column| !is_covering(column));
    }

    fn choose_primary(&mut self, named: Option<&str>, declared: Option<&str>) -> Result<()> {
        let find = |name: &str| self.columns.iter().position(|column| column.attribute.name == name);
        let is_marked = |index: &usize| self.columns[*index].geometry.is_some();
        let is_binary = |index: &usize| self.columns[*index].attribute.data_type == DataType::Binary;
        self.primary = if let Some(name) = named {
            let absent = || Error::usage(format!("GEOMETRY_COLUMN is \"{name}\", but no column of geometry or WKB is"));
            Some(find(name).filter(is_binary).ok_or_else(absent)?)
        } else {
            let mut all = 0..self.columns.len();
            let marked = declared.and_then(find).filter(is_marked).or_else(|| all.clone().find(is_marked));
            marked.or_else(|| all.find(|index| is_binary(index) && self.looks_like_wkb(&self.columns[*index])))
        };
        if let Some(primary) = self.primary {
            self.columns[primary].geometry.get_or_insert_default();
        }
        Ok(())
    }

    fn looks_like_wkb(&self, column: &Column) -> bool {
        let is_wkb = |values: ArrayRef| {
            let wkbs = values.as_binary_opt::<i32>();
            wkbs.is_some_and(|wkbs| wkbs.iter().flatten().all(|wkb| validate(wkb).is_ok()))
        };
        // Any damage is reported when the rows are read.
        USUAL_NAMES.iter().any(|usual| column.attribute.name.eq_ignore_ascii_case(usual))
            && first_values(&self.file, column.leaves.clone()).is_ok_and(|values| values.is_none_or(is_wkb))
    }

    /// A column's decoded values as the user gets them. Rows in errors count from `first_row`.
    pub fn delivered(&self, column: &Column, stored: &ArrayRef, first_row: u64) -> Result<ArrayRef> {
        if let Some(kind) = column.geometry.as_ref().and_then(|geometry| geometry.native) {
            return Ok(Arc::new(native(stored, kind)?.to_wkb(first_row)?));
        }
        let stored = match column.timestamps.clone() {
            Some(data_type) => make_array(stored.to_data().into_builder().data_type(data_type).build()?),
            None => stored.clone(),
        };
        let leaves = self.file.schema().columns()[column.leaves.clone()].iter();
        Standardiser { leaves, int96_as_nanoseconds: self.options.int96_as_nanoseconds }.standard(&stored)
    }

    pub fn converted_columns(&self) -> impl Iterator<Item = &str> {
        let is_affected = |column: &&Column| {
            column.geometry.as_ref().is_some_and(|geometry| geometry.native.is_some())
                || holds_variant(self.file.schema().get_column_root(column.leaves.start))
                || self.file.schema().columns()[column.leaves.clone()].iter().any(|leaf| is_converted(leaf))
        };
        self.columns.iter().filter(is_affected).map(|column| column.attribute.name.as_str())
    }
}

fn native(stored: &ArrayRef, kind: Kind) -> Result<Native<'_>> {
    Native::new(stored, kind).ok_or_else(|| {
        let (name, remedy) = (kind.name().to_lowercase(), "-r GEOMETRY_COLUMN=none reads it as it is stored");
        Error::unsupported(format!("the column is not laid out as GeoParquet's \"{name}\" encoding; {remedy}"))
    })
}
