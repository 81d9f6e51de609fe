//! Fits columns to what the recipient can hold.

use std::sync::Arc;

use arrow_schema::DataType;
use geoferry_data::{Attribute, Column, Encoding, Layer, Result, Table};
use geoferry_formats::{Loss, Session};
use geoferry_tables::retyped;

use super::{Losses, Recipient, Step};

pub(super) struct Adapt {
    pub session: Arc<Session>,
    pub recipient: Recipient,
}

impl Step for Adapt {
    fn apply(&self, table: Table) -> Result<Table> {
        let mut layer = Layer::clone(table.layer());
        let mut losses = Losses::new(&self.session, &table);
        let adapted = table.layer().attributes.iter().zip(table.columns());
        let adapted = adapted.filter_map(|(attribute, column)| self.adapt(&mut losses, attribute, column).transpose());
        let columns;
        (layer.attributes, columns) = adapted.collect::<Result<(Vec<_>, Vec<_>)>>()?;
        losses.applied_to(table.reshaped(Arc::new(layer), columns, table.geometry().cloned())?)
    }
}

impl Adapt {
    /// `None` leaves the column out.
    fn adapt(
        &self,
        losses: &mut Losses<'_>,
        attribute: &Attribute,
        column: &Column,
    ) -> Result<Option<(Attribute, Column)>> {
        let (format, support) = (self.recipient.format_name(), &self.recipient.support);
        if attribute.key.as_ref().is_some_and(|key| key.implicit && key.format != format) {
            return Ok(None);
        }
        if matches!(attribute.encoding, Encoding::Geometry { .. }) && !support.several_geometries {
            return self.judge_dropping_geometry(losses, attribute, column).map(|()| None);
        }
        let (mut attribute, mut column) = (attribute.clone(), column.clone());
        if attribute.encoding == Encoding::UtcOffsets && !support.utc_offsets {
            let text = Attribute::new(&attribute.name, DataType::Utf8);
            let warning = format!("column \"{}\": times with UTC offsets are written as ISO 8601 text", text.name);
            self.warn(&warning, column.values.len() - column.values.null_count());
            (column, attribute) = (retyped(&attribute, &column, &text)?, text);
        }
        if let Some(missing) = column.missing.take_if(|_| !support.missing) {
            self.warn("attributes that a feature lacks are written as null", missing.count_set_bits());
        }
        Ok(Some((attribute, column)))
    }

    fn warn(&self, text: &str, count: usize) {
        if count > 0 {
            self.session.warn(text, count as u64);
        }
    }

    fn judge_dropping_geometry(&self, losses: &mut Losses<'_>, attribute: &Attribute, column: &Column) -> Result<()> {
        let what =
            format!("{} holds one geometry for each feature, so this one would go", self.recipient.format_name());
        let remedy = Some("leave the column out with --select");
        let loss = Loss { column: Some(&attribute.name), what: &what, remedy, whole_row: false };
        let mut filled = (0..column.values.len()).filter(|row| column.values.is_valid(*row));
        filled.try_for_each(|row| losses.report(row, &loss))
    }
}
