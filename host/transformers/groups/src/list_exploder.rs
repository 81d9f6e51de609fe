use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, Int64Array, ListArray};
use arrow_buffer::BooleanBuffer;
use geoferry_data::{Attribute, Column, Feature, Layer, Packer, Result, Table, Value};
use geoferry_expr::{AttributePath, expanded};
use geoferry_graph::{Context, Outlet, REJECTED, Stateless, Transformer};
use geoferry_tables::{Conflict, Merge, Merging, keep_rows, take_rows, with_array};
use schemars::JsonSchema;
use serde::Deserialize;

/// Makes a copy of a feature for each element of its list, with the element's members as attributes.
///
/// The list itself is removed, and an element without members takes its name. A feature with no element is rejected.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ListExploder {
    /// The list, with or without `{}`. A JSON array is one too.
    #[schemars(with = "String")]
    list: ListName,
    /// The attribute for the element's number, from 0. With empty text there is none.
    #[serde(default = "index_attribute")]
    index_attribute: String,
    /// How the members come together with the feature's attributes.
    #[serde(default)]
    merge: Merge,
    /// What they get before their names with `prefix`.
    #[serde(default)]
    prefix: String,
    /// Whose value wins where both have one: the feature's `original`, or the member's.
    #[serde(default = "incoming")]
    conflict: Conflict,
    /// Sends features with no element to a port `NotFound` instead of rejecting them.
    #[serde(default)]
    not_found_port: bool,
}

#[derive(Deserialize)]
#[serde(from = "String")]
struct ListName {
    bare: String,
    path: AttributePath,
}

impl From<String> for ListName {
    fn from(typed: String) -> Self {
        let bare = typed.trim_end_matches("{}").to_owned();
        Self { path: AttributePath::parse(&format!("{bare}{{}}")), bare }
    }
}

fn index_attribute() -> String {
    "_element_index".into()
}

fn incoming() -> Conflict {
    Conflict::Incoming
}

impl Transformer for ListExploder {
    const NAME: &str = "ListExploder";
    const OUTPUTS: &[&str] = &["Elements", REJECTED];

    fn outputs(&self) -> Vec<String> {
        Self::OUTPUTS.iter().copied().chain(self.not_found_port.then_some("NotFound")).map(str::to_owned).collect()
    }
}

impl Stateless for ListExploder {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, _: &Context) -> Result<()> {
        let lists = self.list.path.get(&table)?;
        let (lengths, elements) = match lists.column.values.as_list_opt() {
            Some(lists) => self.of_columns(lists)?,
            None => self.of_values(&table)?,
        };
        let rows = lengths.iter().enumerate().flat_map(|(row, length)| std::iter::repeat_n(row, *length));
        let copies = take_rows(&self.list.path.remove(&table)?, rows)?;
        let merging = Merging { mode: self.merge, prefix: &self.prefix, conflict: self.conflict, ignore_nulls: false };
        let mut exploded = merging.apply(&copies, &elements)?;
        if !self.index_attribute.is_empty() {
            let indexes = Int64Array::from_iter_values(lengths.iter().flat_map(|length| 0..*length as i64));
            exploded = with_array(&exploded, &self.index_attribute, indexes)?;
        }
        out.send(0, exploded)?;
        if !lengths.contains(&0) {
            return Ok(());
        }
        let without = keep_rows(table, BooleanBuffer::collect_bool(lengths.len(), |row| lengths[row] == 0))?;
        if self.not_found_port {
            return out.send(Self::OUTPUTS.len(), without);
        }
        out.reject(without, "MISSING_PARAMETER_LIST", &format!("the list {} has no element", self.list.path))
    }
}

impl ListExploder {
    /// The length of each list, and a row for each element.
    fn of_columns(&self, lists: &ListArray) -> Result<(Vec<usize>, Table)> {
        let items = lists.values();
        let members = match items.as_struct_opt().map(|records| records.flatten()) {
            Some((fields, members)) => Vec::from_iter(fields.iter().map(|field| field.name().clone()).zip(members)),
            None => vec![(self.list.bare.clone(), items.clone())],
        };
        let attributes =
            members.iter().map(|(name, values)| Attribute::new(name, values.data_type().clone())).collect();
        let columns = members.into_iter().map(|(_, values)| Column::new(values)).collect();
        let all = Table::new(Arc::new(Layer::new("", attributes, None)), items.len(), columns, None)?;
        let length = |row| if lists.is_valid(row) { lists.value_length(row) as usize } else { 0 };
        let lengths = Vec::from_iter((0..lists.len()).map(length));
        let rows = lists
            .value_offsets()
            .iter()
            .zip(&lengths)
            .flat_map(|(first, length)| *first as usize..*first as usize + length);
        take_rows(&all, rows).map(|elements| (lengths, elements))
    }

    /// For JSON, and for columns that are named like `list{0}.a`.
    fn of_values(&self, table: &Table) -> Result<(Vec<usize>, Table)> {
        let (lists, cells) = (self.list.path.get(table)?, table.cells()?);
        let lists = lists.cells()?;
        let element_of = |(attribute, cells): (&'_ Attribute, _)| {
            let (index, member) = attribute.name.strip_prefix(&self.list.bare)?.strip_prefix('{')?.split_once('}')?;
            let member = if member.is_empty() { &self.list.bare } else { member.strip_prefix('.')? };
            Some((index.parse::<usize>().ok()?, member.to_owned(), cells))
        };
        let mut flat = Vec::from_iter(table.layer().attributes.iter().zip(&cells).filter_map(element_of));
        flat.sort_by_key(|(index, ..)| *index);
        let (mut packer, mut lengths) = (Packer::new(Layer::new("", Vec::new(), None)), Vec::new());
        for row in 0..table.rows() {
            let of_columns = |members: &[(usize, String, &geoferry_data::Cells<'_>)]| {
                let members = Vec::from_iter(
                    members.iter().map(|(_, name, cells)| (name.clone().into(), cells.get(row).into_owned())),
                );
                members.iter().any(|(_, value)| value.is_present()).then_some(Value::Record(members))
            };
            let elements = match expanded(lists.get(row)) {
                Value::List(elements) => elements,
                _ => flat.chunk_by(|one, next| one.0 == next.0).filter_map(of_columns).collect(),
            };
            lengths.push(elements.len());
            for element in elements {
                let mut feature = Feature::new("");
                match element {
                    Value::Record(members) => members.into_iter().for_each(|(name, value)| feature.set(&name, value)),
                    value => feature.set(&self.list.bare, value),
                }
                packer.push(feature);
            }
        }
        Ok((lengths, packer.take_table()?))
    }
}
