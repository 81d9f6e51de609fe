//! Finds what a `.shp` header does not say: whether shapes have several members, and whether a Z type has measures.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use geoferry_plugin::geometry::{GeometryType, Kind, TypeSet};
use geoferry_plugin::{Context, OrderedTasks, Result, SourceFile};

use super::index::{Index, Span};
use super::rings::Rings;
use super::shp::Shp;
use crate::shape_type::{Layout, ShapeType};

/// Small enough to stay in a core's cache.
const LARGEST_CHUNK: usize = 512 << 10;

/// A smaller file is quickly looked at again, and could be rewritten within one tick of the clock.
const REMEMBERED_FROM: u64 = 16 << 20;

/// The path, time and size of each file that the survey reads.
type Version = Vec<(PathBuf, SystemTime, u64)>;

/// The host opens a file once for its schema and again for its rows.
static LATEST: Mutex<Option<(Version, Seen)>> = Mutex::new(None);

#[derive(Clone, Copy, Default)]
pub struct Seen {
    pub single: bool,
    pub multi: bool,
    pub measures: bool,
}

pub fn survey(shp: &Arc<Shp>, declared: ShapeType, chunk: usize, context: &Context) -> Result<Seen> {
    let may_be_multi = matches!(declared.layout, Layout::Line | Layout::Polygon);
    let is_settled =
        |seen: Seen| (!may_be_multi || (seen.single && seen.multi)) && (!declared.dimensions.z || seen.measures);

    let (version, latest) = (version_of(shp), || LATEST.lock().unwrap_or_else(PoisonError::into_inner));
    let remembered = latest().take_if(|(known, _)| Some(&*known) == version.as_ref());
    match remembered {
        Some((_, seen)) => Ok(seen),
        None => look_until(is_settled, shp, chunk, context).inspect(|seen| *latest() = version.zip(Some(*seen))),
    }
}

/// The file's type with its true dimensions, and the geometry types that its records become.
pub fn types(declared: ShapeType, seen: Seen) -> (ShapeType, TypeSet) {
    let kind = match declared.layout {
        Layout::Point => Kind::Point,
        Layout::MultiPoint => Kind::MultiPoint,
        Layout::MultiPatch => Kind::MultiPolygon,
        Layout::Line => Kind::LineString,
        Layout::Polygon => Kind::Polygon,
    };
    let mut found = declared;
    found.dimensions.m |= seen.measures;
    let kinds = [(seen.single || !seen.multi).then_some(kind), seen.multi.then_some(kind.multi())];
    (found, kinds.into_iter().flatten().map(|kind| GeometryType::new(kind, found.dimensions)).collect())
}

fn version_of(shp: &Shp) -> Option<Version> {
    let stamp =
        |file: &SourceFile| Some((file.path().to_owned(), file.path().metadata().ok()?.modified().ok()?, file.size()));
    (shp.file.size() >= REMEMBERED_FROM).then(|| std::iter::once(&shp.file).chain(&shp.shx).map(stamp).collect())?
}

fn look_until(is_settled: impl Fn(Seen) -> bool, shp: &Arc<Shp>, chunk: usize, context: &Context) -> Result<Seen> {
    let (mut index, mut tasks) = (Index::new(shp.clone()), OrderedTasks::new(context));
    let (mut seen, mut row) = (Seen::default(), 0);
    while !is_settled(seen) {
        while !tasks.is_full() {
            let spans = index.next(chunk.min(LARGEST_CHUNK), 0)?;
            if spans.is_empty() {
                break;
            }
            let (shp, first_row) = (shp.clone(), row);
            row += spans.len() as u64;
            tasks.push(move || look(&shp, first_row, &spans));
        }
        let Some(more) = tasks.pop()? else { break };
        seen.single |= more.single;
        seen.multi |= more.multi;
        seen.measures |= more.measures;
    }
    Ok(seen)
}

fn look(shp: &Shp, first_row: u64, spans: &[Span]) -> Result<Seen> {
    let (mut seen, mut rings) = (Seen::default(), Rings::default());
    shp.for_each_record(
        first_row,
        spans,
        |_| true,
        |record| {
            let Some(record) = record else { return Ok(()) };
            let is_multi = match record.shape_type.layout {
                Layout::Line => record.parts().nth(1).is_some(),
                Layout::Polygon => record.parts().nth(1).is_some() && rings.arrange(record).nth(1).is_some(),
                _ => false,
            };
            *(if is_multi { &mut seen.multi } else { &mut seen.single }) = true;
            seen.measures = seen.measures || record.has_measures();
            Ok(())
        },
    )?;
    Ok(seen)
}
