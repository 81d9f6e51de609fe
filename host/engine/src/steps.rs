//! What is done to each table between reading and writing.

mod adapt;
mod assign_crs;
mod curves;
mod declare;
mod filters;
mod geometry_kinds;
mod impose;
mod losses;
mod names;
mod reproject;
mod select;

use std::sync::Arc;

use geoferry_catalogue::Format;
use geoferry_data::{Attribute, Result, Table};
use geoferry_formats::{Session, WriterSupport, admit};

use self::declare::{Declare, Side, Source};
pub(crate) use self::losses::Losses;
pub(crate) use self::names::LayerNames;
use crate::counts::Tally;
use crate::{Definition, Fit, Query, RequestedCrs, Schema};

/// Works on one table at a time, on any thread and on several tables at once.
pub(crate) trait Step: Send + Sync {
    fn apply(&self, table: Table) -> Result<Table>;

    /// Makes those checks of `finish` that can fail, once it is known that no other layer will come.
    fn check_layers(&self) -> Result<()> {
        Ok(())
    }

    /// Called once all tables have passed.
    fn finish(&self) -> Result<()> {
        Ok(())
    }
}

/// Whoever gets the tables in the end.
#[derive(Clone)]
pub(crate) struct Recipient {
    /// `None` for a program that takes the tables themselves.
    pub format: Option<Arc<Format>>,
    pub support: WriterSupport,
}

impl Recipient {
    fn format_name(&self) -> &str {
        self.format.as_ref().map_or("", |format| &format.name)
    }
}

/// Checks what a plugin has read.
struct Admit;

impl Step for Admit {
    fn apply(&self, table: Table) -> Result<Table> {
        admit(table)
    }
}

pub(crate) fn apply_all(steps: &[Box<dyn Step>], table: Table) -> Result<Table> {
    steps.iter().try_fold(table, |table, step| step.apply(table))
}

/// The step that gives what is read the types of its DEF lines.
pub(crate) fn for_definitions(session: &Arc<Session>, definitions: &[Definition]) -> Option<Box<dyn Step>> {
    declare(session, definitions, Side::Reader)
}

/// The step that gives the columns of these names these types.
pub(crate) fn for_types(session: &Arc<Session>, types: &[Attribute], fit: Fit) -> Option<Box<dyn Step>> {
    (!types.is_empty()).then(|| Box::new(impose::ReadAs { session: session.clone(), types: types.to_vec(), fit }) as _)
}

pub(crate) fn for_schema_of_layer(session: &Arc<Session>, schema: Arc<Schema>) -> Box<dyn Step> {
    Box::new(impose::Impose { session: session.clone(), schema })
}

pub(crate) fn for_crs(session: &Arc<Session>, crs: RequestedCrs) -> Box<dyn Step> {
    Box::new(assign_crs::AssignCrs { session: session.clone(), crs })
}

/// The steps that follow a reader. They carry out all of the query but its `to_crs`.
pub(crate) fn for_query(
    session: &Arc<Session>,
    tally: &Arc<Tally>,
    query: &Query,
    declaring: Option<Box<dyn Step>>,
) -> Vec<Box<dyn Step>> {
    let Query { select, filter, bbox, bbox_crs, from_crs, .. } = query.clone();
    let mut steps: Vec<Box<dyn Step>> = vec![Box::new(Admit)];
    steps.extend(declaring);
    steps.extend(from_crs.map(|crs| for_crs(session, crs)));
    if let Some(bbox) = bbox {
        steps.push(Box::new(filters::Bbox { session: session.clone(), tally: tally.clone(), bbox, crs: bbox_crs }));
    }
    if let Some(filter) = filter {
        steps.push(Box::new(filters::Where { tally: tally.clone(), filter }));
    }
    steps.extend(for_schema(session, select, &[]));
    steps
}

/// The steps that give layers the columns that the user wants written.
pub(crate) fn for_schema(
    session: &Arc<Session>,
    select: Option<Vec<String>>,
    definitions: &[Definition],
) -> Vec<Box<dyn Step>> {
    let select = select.map(|names| Box::new(select::Select::new(session, names)) as Box<dyn Step>);
    select.into_iter().chain(declare(session, definitions, Side::Writer)).collect()
}

fn declare(session: &Arc<Session>, definitions: &[Definition], side: Side) -> Option<Box<dyn Step>> {
    let step = Declare {
        session: session.clone(),
        definitions: definitions.to_vec(),
        side,
        source: Source::DefLine,
        fit: Fit::Exact,
    };
    (!definitions.is_empty()).then(|| Box::new(step) as Box<dyn Step>)
}

/// The steps that fit tables to the recipient, and reproject them.
pub(crate) fn for_recipient(
    session: &Arc<Session>,
    recipient: Option<Recipient>,
    to_crs: Option<RequestedCrs>,
) -> Result<Vec<Box<dyn Step>>> {
    let mut steps: Vec<Box<dyn Step>> = Vec::new();
    let needs_lon_lat = recipient.as_ref().is_some_and(|recipient| recipient.support.only_lon_lat);
    if let Some(recipient) = recipient {
        // Arcs are straightened in the CRS in which they are arcs.
        if !recipient.support.curves {
            steps.push(Box::new(curves::Straighten {
                session: session.clone(),
                format: recipient.format_name().into(),
            }));
        }
        let format = recipient.format.clone();
        steps.push(Box::new(adapt::Adapt { session: session.clone(), recipient }));
        if let Some(kinds) = format.as_ref().and_then(|format| geometry_kinds::GeometryKinds::new(session, format)) {
            steps.push(Box::new(kinds));
        }
        if let Some(format) = format.filter(|format| format.metafile.name_rules.limits_attributes()) {
            steps.push(Box::new(names::AttributeNames::new(session, &format)));
        }
    }
    if let Some(crs) = to_crs {
        steps.push(Box::new(reproject::Reproject::new(session, crs, reproject::Reason::Asked)));
    } else if needs_lon_lat {
        let crs = RequestedCrs::parse("EPSG:4326")?;
        steps.push(Box::new(reproject::Reproject::new(session, crs, reproject::Reason::FormatNeedsLonLat)));
    }
    Ok(steps)
}
