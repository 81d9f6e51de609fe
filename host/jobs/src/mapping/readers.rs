//! What a mapping file asks of a reader.

use std::path::PathBuf;
use std::sync::Arc;

use geoferry_catalogue::Catalogue;
use geoferry_data::{Result, Search};
use geoferry_engine::{Definition, Input, Merge, Query, RequestedCrs, SourceRequest, Sources};
use geoferry_expr::Filter;
use geoferry_formats::{Session, is_yes};
use geoferry_geometry::Envelope;

use super::definitions;
use super::parties::{Party, named_crs};
use crate::search::SearchArguments;
use crate::values;

pub(super) fn input(reader: &Party<'_>, catalogue: &Catalogue, session: &Arc<Session>) -> Result<Input> {
    let names = Vec::from_iter(reader.datasets()?.into_iter().map(PathBuf::from));
    let request =
        SourceRequest { catalogue, names: &names, format: reader.format.clone(), settings: &[], target: None };
    let mut sources = Sources::resolve(session, &request)?;
    let definitions = match sources.datasets().first() {
        Some(first) => definitions::of(reader, &first.format, session)?.definitions,
        None => Vec::new(),
    };
    let filter =
        reader.line("WHERE_CLAUSE").map(|line| Filter::parse_sql(&line.text()).map_err(|error| line.failed(error)));
    let (bbox, bbox_crs) = envelope(reader)?.unzip();
    let query = Query {
        layers: feature_types(reader, &definitions)?,
        select: reader.list("SELECT_COLUMNS"),
        filter: filter.transpose()?,
        bbox,
        bbox_crs: bbox_crs.flatten(),
        search: search(reader)?,
        merge: match reader.lines("MERGED_FEATURE_TYPE").pop().map(|line| line.text()) {
            Some(name) if name.is_empty() => Merge::ByName,
            name => name.map_or(Merge::Auto, Merge::All),
        },
        source_column: reader.line("SOURCE_COLUMN").map(|line| line.text()),
        from_crs: reader.crs()?,
        ..Query::default()
    };
    // A guess could change text that the user declares to be text, as from 1.50 to 1.5.
    let declares_types = definitions.iter().any(|definition| !definition.attributes.is_empty());
    let preset: &[_] = if declares_types { &[("INFER_TYPES", "no")] } else { &[] };
    sources.configure(|dataset| {
        dataset.settings = reader.settings(&dataset.format, preset)?;
        (dataset.keyword, dataset.directives) = (reader.keyword.clone(), reader.directives.shared.clone());
        Ok(())
    })?;
    Ok(Input { sources, query, definitions })
}

/// Those that both the IDs and the DEF lines name, where there are both.
fn feature_types(reader: &Party<'_>, definitions: &[Definition]) -> Result<Vec<String>> {
    let defined = Vec::from_iter(definitions.iter().map(|definition| definition.name.clone()));
    let mut ids = reader.list("IDs").unwrap_or_default();
    let indexed = format!("{}_IDS{{", reader.keyword.to_ascii_uppercase());
    ids.extend(
        reader.directives.matching(|own| own.starts_with(&indexed)).iter().flat_map(|line| line.values()).cloned(),
    );
    if ids.is_empty() || defined.is_empty() {
        return Ok([ids, defined].concat());
    }
    ids.retain(|id| defined.iter().any(|name| name.to_lowercase() == id.to_lowercase()));
    match reader.lines("IDs").first() {
        Some(line) if ids.is_empty() => Err(line.failed("none of these has a DEF line, so nothing would be read")),
        _ => Ok(ids),
    }
}

fn envelope(reader: &Party<'_>) -> Result<Option<(Envelope, Option<RequestedCrs>)>> {
    let whole = reader.lines("SEARCH_ENVELOPE");
    let sides = Vec::from_iter(["MINX", "MINY", "MAXX", "MAXY"].into_iter().filter_map(|side| reader.line(side)));
    let crs = reader.line("SEARCH_ENVELOPE_COORDINATE_SYSTEM");
    let clip = reader.line("CLIP_TO_ENVELOPE").filter(|line| is_yes(Some(line.values().to_vec()), false));
    let lines = if whole.iter().all(|line| line.text().trim().is_empty()) { sides } else { whole };
    let Some(first) = lines.first() else { return Ok(None) };

    let text = Vec::from_iter(lines.iter().map(|line| line.text())).join(" ");
    let words = Vec::from_iter(text.split_whitespace());
    let envelope = values::bbox(&words[..words.len().min(4)].join(" ")).map_err(|cause| first.failed(cause))?;
    // Four zeros are how a mapping file switches the envelope off.
    if envelope == Envelope::new(0.0, 0.0, 0.0, 0.0) {
        return Ok(None);
    }
    clip.map_or(Ok(()), |line| Err(line.failed("clipping is not supported")))?;
    let crs = crs.map(|line| (line, line.text())).or((words.len() > 4).then(|| (*first, words[4..].join(" "))));
    Ok(Some((envelope, crs.map(|(line, name)| named_crs(line, &name)).transpose()?)))
}

fn search(reader: &Party<'_>) -> Result<Option<Search>> {
    let (sql, search_type) = (reader.line("SQL_STATEMENT"), reader.line("SEARCH_TYPE"));
    let part = |line: &super::text::Line| match line.values() {
        [name, values @ ..] if !values.is_empty() => {
            Ok(Vec::from_iter(values.iter().map(|value| (name.clone(), value.clone()))))
        }
        _ => Err(line.failed("it takes a name and a value")),
    };
    let parts = reader.lines("SEARCH_WITH").into_iter().map(part).collect::<Result<Vec<_>>>()?.concat();
    let line = match (sql, search_type) {
        (Some(_), Some(line)) => return Err(line.failed("the reader has an SQL_STATEMENT too")),
        (Some(line), None) | (None, Some(line)) => line,
        (None, None) => return Ok(None),
    };
    let arguments =
        SearchArguments { sql: sql.map(|line| line.text()), search_type: search_type.map(|line| line.text()), parts };
    arguments.search().map_err(|error| line.failed(error))
}
