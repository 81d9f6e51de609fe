//! Neighbouring rows of a sort, of whatever layers.

use std::sync::Arc;

use geoferry_data::{Result, Table};
use geoferry_formats::RowOrigin;

use super::Stretch;
use crate::layers::{Layers, widened};
use crate::{Keys, gather};

pub(super) const MOST_ROWS: usize = 1 << 15;
/// The bytes that a chunk takes for each row beyond its values and key.
pub(super) const ROW_OVERHEAD: usize = 3 * size_of::<usize>();

pub(super) struct Part {
    /// Its number in [`Layers`].
    pub layer: usize,
    pub table: Table,
}

pub(super) struct Chunk {
    /// One for each layer.
    pub parts: Vec<Arc<Part>>,
    /// For each row, its part and its row in that.
    pub rows: Vec<(usize, usize)>,
    pub keys: Keys,
    /// The bytes of each row and its key.
    pub sizes: Vec<u32>,
}

impl Chunk {
    /// Copies the rows, each of which is an index in `sources` and a row of that.
    pub fn gather(sources: &[Arc<Part>], rows: &[(usize, usize)], keys: Keys, sizes: Vec<u32>) -> Result<Self> {
        struct Planned {
            layer: usize,
            tables: Vec<Table>,
            rows: Vec<(usize, usize)>,
        }
        let (mut plans, mut places) = (Vec::<Planned>::new(), vec![None; sources.len()]);
        let place_of_row = |&(source, row): &(usize, usize)| {
            let (part, table) = *places[source].get_or_insert_with(|| {
                let Part { layer, table } = &*sources[source];
                let part = plans.iter().position(|plan| plan.layer == *layer).unwrap_or_else(|| {
                    plans.push(Planned { layer: *layer, tables: Vec::new(), rows: Vec::new() });
                    plans.len() - 1
                });
                plans[part].tables.push(table.clone());
                (part, plans[part].tables.len() - 1)
            });
            plans[part].rows.push((table, row));
            (part, plans[part].rows.len() - 1)
        };
        let rows = rows.iter().map(place_of_row).collect();
        let part = |plan: Planned| Ok(Arc::new(Part { layer: plan.layer, table: gather(&plan.tables, &plan.rows)? }));
        Ok(Self { parts: plans.into_iter().map(part).collect::<Result<_>>()?, rows, keys, sizes })
    }

    /// The rows in their order, as tables of the common layers.
    pub fn into_stretches(self, layers: &Layers) -> Result<Vec<Stretch>> {
        let in_common_layer = |part: &Arc<Part>| {
            let layer = layers.common_of(part.layer);
            Ok(Arc::new(Part { layer, table: widened(&part.table, &layers.common()[layer].layer)? }))
        };
        let parts = self.parts.iter().map(in_common_layer).collect::<Result<Vec<_>>>()?;
        let input_of = |part: &Part| layers.common()[part.layer].input;
        if let [part] = &parts[..] {
            return Ok(vec![Stretch { input: input_of(part), table: part.table.clone(), keys: self.keys }]);
        }
        let Self { parts, rows, keys, .. } = Self::gather(&parts, &self.rows, self.keys, self.sizes)?;
        let mut end = 0;
        let stretch = |rows: &[(usize, usize)]| {
            let (part, first) = (&parts[rows[0].0], rows[0].1);
            let table = RowOrigin::slice(&part.table, first..first + rows.len());
            end += rows.len();
            Stretch { input: input_of(part), table, keys: keys.slice(end - rows.len()..end) }
        };
        Ok(rows.chunk_by(|one, next| one.0 == next.0).map(stretch).collect())
    }
}
