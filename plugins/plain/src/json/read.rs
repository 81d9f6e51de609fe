//! Finds each layer's columns in one pass over the rows, and fills tables in a second.

use std::collections::HashMap;
use std::fs;
use std::ops::Range;
use std::sync::Arc;

use geoferry_plugin::geometry::wkt;
use geoferry_plugin::{
    ColumnBuilder, Context, Error, GeometryBuilder, GeometryField, Layer, Mixed, Result, Source, Table, TypeGuess,
    Value,
};

use super::values::{Members, compact, documents, elements, flatten, members};
use super::{GEOMETRY, has_geometry, layer_key, query};
use crate::{Rows, TABLE_BYTES};

/// More mean that the names of members are data, and that each row would have a column for every other row.
const MOST_COLUMNS: usize = 20_000;
const TABLE_CELLS: usize = 1 << 20;

pub(crate) struct JsonReader {
    text: String,
    layout: Layout,
    /// Each with the index of each of its columns.
    layers: Vec<(Arc<Layer>, HashMap<String, usize>)>,
    /// Each row's layer, and its place in the text.
    rows: Vec<(usize, Range<usize>)>,
    given: usize,
    context: Context,
}

struct Layout {
    layer_key: String,
    has_geometry: bool,
    flattens: bool,
}

#[derive(Default)]
struct Row<'a> {
    layer: Option<String>,
    wkb: Option<Vec<u8>>,
    values: Members<'a>,
}

#[derive(Default)]
struct Survey {
    name: String,
    indexes: HashMap<String, usize>,
    /// Each with the last row that had it.
    columns: Vec<(String, TypeGuess, usize)>,
    has_geometry: bool,
}

impl Layout {
    fn row<'a>(&self, json: &'a str) -> Result<Row<'a>> {
        let named = match json.as_bytes().first() {
            Some(b'{') => members(json)?,
            Some(b'[') => (0..).map(|index| format!("attribute{index}")).zip(elements(json)?).collect(),
            _ => {
                return Err(Error::data(
                    "a row must be an object or an array; -r QUERY=... says which values are rows",
                ));
            }
        };
        let mut row = Row::default();
        for (name, json) in named {
            match Value::from_json(json)? {
                Value::Text(layer) if name == self.layer_key && !layer.is_empty() => row.layer = Some(layer.into()),
                Value::Text(text) if name == GEOMETRY && self.has_geometry => {
                    row.wkb = Some(wkt::to_wkb(&text).map_err(|error| Error::data(error).in_column(GEOMETRY))?);
                }
                Value::Json(_) if self.flattens => flatten(name, json, 0, &mut row.values)?,
                Value::Json(_) => row.values.push((name.into(), Value::Json(compact(json)))),
                value => row.values.push((name.into(), value)),
            }
        }
        Ok(row)
    }
}

impl Survey {
    fn observe(&mut self, row: &Row<'_>, number: usize) -> Result<()> {
        self.has_geometry |= row.wkb.is_some();
        for (name, value) in &row.values {
            let index = self.indexes.get(&**name).copied().unwrap_or_else(|| {
                self.indexes.insert(name.to_string(), self.columns.len());
                self.columns.push((name.to_string(), TypeGuess::default(), usize::MAX));
                self.columns.len() - 1
            });
            let (_, guess, last_row) = &mut self.columns[index];
            if std::mem::replace(last_row, number) == number {
                return Err(Error::data("the row has two values of this name").in_column(name));
            }
            guess.observe(value);
        }
        let message =
            || format!("there are more than {MOST_COLUMNS} columns; -r QUERY=json[*] makes a row of each member");
        (self.columns.len() <= MOST_COLUMNS).then_some(()).ok_or_else(|| Error::data(message()))
    }

    fn into_layer(self) -> (Arc<Layer>, HashMap<String, usize>) {
        let attributes = self.columns.into_iter().map(|(name, guess, _)| guess.attribute(name, Mixed::Json));
        let geometry = self.has_geometry.then(|| GeometryField::new(None));
        (Arc::new(Layer::new(self.name, attributes.collect(), geometry)), self.indexes)
    }
}

fn utf8(bytes: Vec<u8>) -> Result<String> {
    String::from_utf8(bytes).map_err(|error| {
        let lines = error.as_bytes()[..error.utf8_error().valid_up_to()].split(|byte| *byte == b'\n').count();
        Error::data("the text is not UTF-8, which JSON requires; save the file as UTF-8").at_line(lines as u64)
    })
}

impl JsonReader {
    pub fn open(source: &Source, context: &Context) -> Result<Self> {
        let setting = |name| context.setting(name).filter(|value| !value.is_empty());
        let query = setting("QUERY");
        let steps = query.as_deref().map(query::parse).transpose()?;
        let text = utf8(fs::read(source.path())?)?;
        let found = query::rows(documents(text.trim_start_matches('\u{feff}'))?, steps.as_deref())?;
        if let (Some(query), []) = (query, &found[..]) {
            context.warn(&format!("QUERY {query} finds no rows"));
        }
        let flattens = context.flag("FLATTEN", false);
        let layout = Layout { layer_key: layer_key(context), has_geometry: has_geometry(context), flattens };
        let usual_layer = setting("LAYER").unwrap_or_else(|| source.stem().to_owned());

        let (mut surveys, mut by_name, mut rows) = (Vec::<Survey>::new(), HashMap::new(), Vec::new());
        for json in found {
            context.check_cancelled()?;
            let start = json.as_ptr().addr() - text.as_ptr().addr();
            let placed = |error: Error| error.at_line(text[..start].matches('\n').count() as u64 + 1);
            let mut row = layout.row(json).map_err(placed)?;
            let layer =
                *by_name.entry(row.layer.take().unwrap_or_else(|| usual_layer.clone())).or_insert_with_key(|name| {
                    surveys.push(Survey { name: String::clone(name), ..Survey::default() });
                    surveys.len() - 1
                });
            surveys[layer].observe(&row, rows.len()).map_err(placed)?;
            rows.push((layer, start..start + json.len()));
        }
        surveys.extend(rows.is_empty().then(|| Survey { name: usual_layer, ..Survey::default() }));
        let layers = surveys.into_iter().map(Survey::into_layer).collect();
        Ok(Self { text, layout, layers, rows, given: 0, context: context.clone() })
    }
}

impl Rows for JsonReader {
    fn layers(&self) -> Vec<Arc<Layer>> {
        self.layers.iter().map(|(layer, _)| layer.clone()).collect()
    }

    fn next_table(&mut self) -> Result<Option<Table>> {
        let Some(&(own, _)) = self.rows.get(self.given) else { return Ok(None) };
        let (layer, indexes) = &self.layers[own];
        let (mut columns, mut geometry) = (ColumnBuilder::for_all(&layer.attributes, 0)?, GeometryBuilder::new(0, 0));
        let mut bytes = 0;
        for (_, place) in self.rows[self.given..].iter().take_while(|(layer, _)| *layer == own) {
            let row = self.layout.row(&self.text[place.clone()])?;
            row.values.iter().try_for_each(|(name, value)| columns[indexes[&**name]].push(value))?;
            geometry.push(row.wkb.as_deref());
            columns.iter_mut().filter(|column| column.rows() < geometry.rows()).for_each(ColumnBuilder::push_missing);
            bytes += place.len();
            if bytes >= TABLE_BYTES || geometry.rows() * columns.len() >= TABLE_CELLS {
                break;
            }
        }
        let rows = geometry.rows();
        self.given += rows;
        self.context.progress(self.given as u64, self.rows.len() as u64);
        let geometry = layer.geometry.as_ref().map(|_| geometry.finish()).transpose()?;
        Table::new(layer.clone(), rows, ColumnBuilder::finish_all(columns)?, geometry).map(Some)
    }
}
