//! Finds columns by the names that users type.

use geoferry_data::Layer;
use geoferry_tables::is_row_counter;

/// The attribute of exactly this name, or else the only one that has it in another letter case.
pub fn find_column(layer: &Layer, name: &str) -> Option<usize> {
    layer.index_of(name).or_else(|| {
        let folded = name.to_lowercase();
        let mut fitting =
            (0..layer.attributes.len()).filter(|index| layer.attributes[*index].name.to_lowercase() == folded);
        fitting.next().filter(|_| fitting.next().is_none())
    })
}

/// The names of the user's columns other than those at the indexes in `used`.
pub(crate) fn unused_columns<'a>(layer: &'a Layer, used: &[usize]) -> Vec<&'a str> {
    let unused =
        layer.attributes.iter().enumerate().filter(|(index, own)| !used.contains(index) && !is_row_counter(own));
    unused.map(|(_, attribute)| attribute.name.as_str()).collect()
}
