//! Turns a query into the search that a reader can do itself.
//!
//! The search finds at least the rows that are wanted, and the steps check each again. So the result is the same whatever a
//! reader offers.

use std::sync::Arc;

use geoferry_data::{Condition, Error, Layer, Result, Search, SearchKind};
use geoferry_formats::{Dataset, ReaderSupport, Session, read_schema};

use crate::Query;
use crate::columns::find_column;
use crate::layers::{LayerChoice, listed};

const NO_GEOMETRY: &str = "geoferry_no_geometry";

/// `None` if a plain read does as well.
pub(crate) fn search_for(
    session: &Arc<Session>,
    dataset: &Dataset,
    support: &ReaderSupport,
    query: &Query,
    choice: &LayerChoice,
) -> Result<Option<Search>> {
    let spatial = query.bbox.zip(support.parts_of("fme_envelope_intersects")).map(|(envelope, parts)| {
        let ordered = parts.iter().any(|part| part == "fme_envelope_order_results");
        (SearchKind::EnvelopeIntersects { envelope, ordered }, parts)
    });
    let plain = || Some((SearchKind::AllFeatures, support.parts_of("fme_all_features")?));
    let Some((kind, parts)) = spatial.or_else(plain) else { return Ok(None) };
    let offers = |part: &str| parts.iter().any(|offered| offered == part);
    let mut search = Search::new(kind);

    let can_narrow = ["fme_test", "fme_where", "fme_dynamic_attr_list"].into_iter().any(offers);
    let schema = if can_narrow && (query.names_columns() || query.needed.is_some()) {
        read_schema(session, dataset, choice.wanted())?
    } else {
        None
    };
    let layers = Vec::from_iter(schema.into_iter().flatten().filter(|layer| choice.includes(&layer.name)));
    let conditions = common_conditions(query, &layers);
    if offers("fme_test") {
        search.tests = conditions;
    } else if offers("fme_where") && !conditions.is_empty() {
        search.where_clause = Some(Vec::from_iter(conditions.iter().map(Condition::to_sql)).join(" AND "));
    }
    if offers("fme_dynamic_attr_list") {
        search.needed_attributes = needed_attributes(query, &layers);
    }
    if offers(NO_GEOMETRY) && query.needs_no_geometry && query.bbox.is_none() && search.needed_attributes.is_some() {
        search.others.push((NO_GEOMETRY.into(), "yes".into()));
    }
    if search == Search::new(SearchKind::AllFeatures) {
        return Ok(None);
    }
    if offers("fme_feature_type") && !choice.wanted().is_empty() && !layers.is_empty() {
        search.feature_types = Some(layers.into_iter().map(|layer| layer.name).collect());
    }
    Ok(Some(search))
}

fn common_conditions(query: &Query, layers: &[Layer]) -> Vec<Condition> {
    let Some(filter) = &query.filter else { return Vec::new() };
    let of_each = layers.iter().map(|layer| filter.implied_conditions(layer));
    of_each
        .reduce(|common, own| common.into_iter().filter(|condition| own.contains(condition)).collect())
        .unwrap_or_default()
}

/// `None` where a name is not a column, so that the message about it can list them all.
fn needed_attributes(query: &Query, layers: &[Layer]) -> Option<Vec<String>> {
    let names = [
        query.select.clone().or(query.needed.clone())?,
        query.filter.iter().flat_map(|filter| filter.columns()).collect(),
    ]
    .concat();
    let mut needed = Vec::new();
    for layer in layers {
        let named = names.iter().map(|name| find_column(layer, name)).collect::<Option<Vec<_>>>()?;
        // A writer may be told by such an attribute what to do.
        let is_for_writers = |name: &str| query.select.is_none() && name.to_lowercase().starts_with("fme_");
        let kept = layer
            .attributes
            .iter()
            .enumerate()
            .filter(|(index, own)| named.contains(index) || own.key.is_some() || is_for_writers(&own.name));
        needed.extend(kept.map(|(_, attribute)| attribute.name.clone()));
    }
    needed.sort();
    needed.dedup();
    (!layers.is_empty()).then_some(needed)
}

/// The search that the user has spelled out. The host cannot check its result, so the reader must serve all of it.
pub(crate) fn users_search(
    dataset: &Dataset,
    support: &ReaderSupport,
    query: &Query,
    search: &Search,
) -> Result<Search> {
    let (format, search_type) = (&dataset.format.name, search.kind.name());
    let refused = |message: String| Err(Error::unsupported(message).in_file(&dataset.shown));
    let Some(parts) = support.parts_of(search_type) else {
        let served = listed(&Vec::from_iter(support.searches.iter().map(|(name, _)| name)));
        return refused(match search.kind {
            SearchKind::ExecuteSql { .. } => {
                format!("{format} does not run SQL; --where and --select work for every format")
            }
            _ => format!("{format} has no search of type {search_type}; it has: {served}"),
        });
    };
    let mut search = search.clone();
    if !query.layers.is_empty() && parts.iter().any(|part| part == "fme_feature_type") {
        search.feature_types.get_or_insert_with(|| query.layers.clone());
    }
    let feature = search.to_feature();
    let mut names = feature.attributes().iter().map(|(name, _)| name).filter(|name| *name != "fme_search_type");
    match names.find(|name| !parts.contains(name)) {
        Some(name) => {
            refused(format!("{format}'s search {search_type} does not take {name}; it has: {}", listed(parts)))
        }
        None => Ok(search),
    }
}
