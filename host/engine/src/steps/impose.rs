//! Gives layers the schemas that a workspace declares.

use std::sync::Arc;

use arrow_array::BinaryArray;
use geoferry_data::{Attribute, GeometryField, Result, Table};
use geoferry_formats::{Loss, Session, fme_geometry_of, plainest};
use geoferry_geometry::GeometryType;
use geoferry_tables::with_geometry;

use super::declare::{Declare, Side, Source};
use super::{Losses, Step};
use crate::columns::find_column;
use crate::{Definition, Fit, Geometries, Schema};

/// The attribute that says what to do with a row, which no schema needs to name.
const OPERATION: &str = "fme_db_operation";

/// Gives the columns of these names these types, in every layer.
pub(super) struct ReadAs {
    pub session: Arc<Session>,
    pub types: Vec<Attribute>,
    pub fit: Fit,
}

impl Step for ReadAs {
    fn apply(&self, table: Table) -> Result<Table> {
        let name = table.layer().name.clone();
        let definition = Definition { name, attributes: self.types.clone(), has_geometry: None };
        declare(&self.session, definition, Side::Reader, self.fit).apply(table)
    }
}

pub(super) struct Impose {
    pub session: Arc<Session>,
    pub schema: Arc<Schema>,
}

impl Step for Impose {
    fn apply(&self, table: Table) -> Result<Table> {
        let (layer, mut attributes) = (table.layer(), self.schema.attributes.clone());
        if !attributes.is_empty() && !attributes.iter().any(|own| own.name.eq_ignore_ascii_case(OPERATION)) {
            attributes.extend(find_column(layer, OPERATION).map(|index| layer.attributes[index].clone()));
        }
        let has_geometry = matches!(self.schema.geometries, Geometries::None).then_some(false);
        let definition = Definition { name: layer.template().to_owned(), attributes, has_geometry };
        let table = declare(&self.session, definition, Side::Writer, self.schema.fit).apply(table)?;
        if let Geometries::Of(field) = &self.schema.geometries { self.with_only(table, field) } else { Ok(table) }
    }
}

impl Impose {
    fn with_only(&self, table: Table, declared: &GeometryField) -> Result<Table> {
        let (Some(own), Some(geometry)) = (&table.layer().geometry, table.geometry()) else {
            let field = declared.clone().with_types(plainest(declared.types));
            return with_geometry(&table, Some((field, BinaryArray::new_null(table.rows()))));
        };
        let is_allowed = |found: &GeometryType| declared.types.is_empty() || declared.types.contains(*found);
        if declared.types.is_empty() || (!own.types.is_empty() && own.types.iter().all(|found| is_allowed(&found))) {
            return Ok(table);
        }
        let mut losses = Losses::new(&self.session, &table);
        for (row, wkb) in geometry.iter().enumerate() {
            if let Some(found) = wkb.map(GeometryType::of).transpose()?.filter(|found| !is_allowed(found)) {
                let what = format!("the schema of \"{}\" has no {}", table.layer().name, fme_geometry_of(found.kind));
                losses
                    .report(row, &Loss { column: None, what: &what, remedy: Some("add it there"), whole_row: true })?;
            }
        }
        let field = own.clone().with_types(own.types.iter().filter(is_allowed).collect());
        losses.applied_to(with_geometry(&table, Some((field, geometry.clone())))?)
    }
}

fn declare(session: &Arc<Session>, definition: Definition, side: Side, fit: Fit) -> Declare {
    Declare { session: session.clone(), definitions: vec![definition], side, source: Source::Workspace, fit }
}
