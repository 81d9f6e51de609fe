//! Makes attributes of the members of JSON objects.

use geoferry_data::{Encoding, Feature, Layer, Packer, Result, Table, Value};
use geoferry_expr::expanded;
use geoferry_tables::{keep_columns, with_column};

/// A member `b` of the object in `a` becomes `a.b`, at any depth. Other values stay under their own names.
pub(super) fn flattened(table: &Table) -> Result<Table> {
    let (attributes, cells) = (&table.layer().attributes, table.cells()?);
    let nested = Vec::from_iter((0..attributes.len()).filter(|index| attributes[*index].encoding == Encoding::Json));
    if nested.is_empty() || table.rows() == 0 {
        return Ok(table.clone());
    }
    let mut packer = Packer::new(Layer::new("", Vec::new(), None));
    for row in 0..table.rows() {
        let mut members = Feature::new("");
        nested.iter().for_each(|index| set(&mut members, &attributes[*index].name, expanded(cells[*index].get(row))));
        packer.push(members);
    }
    let (members, others) = (packer.take_table()?, keep_columns(table, |own| own.encoding != Encoding::Json)?);
    let mut columns = members.layer().attributes.iter().zip(members.columns());
    columns.try_fold(others, |table, (attribute, column)| with_column(&table, attribute.clone(), column.clone()))
}

fn set(feature: &mut Feature, name: &str, value: Value<'_>) {
    match value {
        Value::Record(members) => {
            members.into_iter().for_each(|(key, own)| set(feature, &format!("{name}.{key}"), own))
        }
        Value::Missing => {}
        other => feature.set(name, other.into_owned()),
    }
}
