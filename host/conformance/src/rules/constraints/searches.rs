//! Searches that suit a dataset, with the rows that the host's own filters keep.

use geoferry_data::{Condition, Feature, Layer, Operator, Packer, Result, Search, SearchKind, Value};
use geoferry_expr::Filter;
use geoferry_geometry::{Envelope, envelope};

const ENVELOPE_FIX: &str =
    "Give at least every feature whose envelope touches the box, edges included, and each only once.";
const FILTER_FIX: &str = "Give exactly the rows that meet every part of the search; null meets no comparison. Or stop \
                          listing that part in get_properties, and the host applies it.";

pub(crate) struct Trial {
    pub search: Search,
    pub wording: String,
    pub fix: &'static str,
    /// The indexes of the rows that must be found.
    pub expected: Vec<usize>,
    /// Those that may be: a spatial search may give too many.
    pub allowed: Vec<usize>,
}

impl Trial {
    fn everything(kind: SearchKind, rows: &[Feature]) -> Self {
        let (wording, all) = (kind.name().to_owned(), Vec::from_iter(0..rows.len()));
        Self { search: Search::new(kind), wording, fix: FILTER_FIX, expected: all.clone(), allowed: all }
    }

    /// This search with one more part, which keeps the rows that `keeps` says.
    fn with(&self, part: &str, change: impl FnOnce(&mut Search), keeps: impl Fn(usize) -> bool) -> Self {
        let mut search = self.search.clone();
        change(&mut search);
        let [expected, allowed] =
            [&self.expected, &self.allowed].map(|rows| rows.iter().copied().filter(|row| keeps(*row)).collect());
        Self { search, wording: format!("{} with {part}", self.wording), fix: FILTER_FIX, expected, allowed }
    }

    fn in_layer(&self, layer: &str, rows: &[Feature]) -> Self {
        let name = |search: &mut Search| search.feature_types = Some(vec![layer.to_owned()]);
        self.with(&format!("fme_feature_type {layer}"), name, |row| rows[row].feature_type == layer)
    }
}

/// The widest comes first. Empty for a search type whose rows the host cannot work out.
pub(crate) fn trials(search_type: &str, parts: &[String], rows: &[Feature]) -> Result<Vec<Trial>> {
    let offers = |part: &str| parts.iter().any(|offered| offered == part);
    let mut trials = match search_type {
        "fme_all_features" => vec![Trial::everything(SearchKind::AllFeatures, rows)],
        "fme_envelope_intersects" => envelope_trials(rows, offers("fme_envelope_order_results"))?,
        "fme_db_join" => return join_trials(rows),
        _ => Vec::new(),
    };
    let (Some(base), Some(first), Some(last)) = (trials.first(), rows.first(), rows.last()) else { return Ok(trials) };
    let mut narrower = Vec::new();
    // Layers differ in their columns, so conditions go to one where that can be asked for.
    let one_layer = offers("fme_feature_type").then(|| base.in_layer(&first.feature_type, rows));
    if one_layer.is_some() && last.feature_type != first.feature_type {
        narrower.push(base.in_layer(&last.feature_type, rows));
    }
    let base = one_layer.as_ref().unwrap_or(base);
    let conditions = conditions(rows, &base.allowed);
    if let Some(condition) = conditions.first().filter(|_| offers("fme_dynamic_attr_list")) {
        let need = |search: &mut Search| search.needed_attributes = Some(vec![condition.attribute.clone()]);
        narrower.push(base.with(&format!("fme_dynamic_attr_list {}", condition.attribute), need, |_| true));
    }
    for condition in &conditions {
        let (sql, kept) = (condition.to_sql(), kept_by(condition, rows)?);
        if offers("fme_where") {
            let set = |search: &mut Search| search.where_clause = Some(sql.clone());
            narrower.push(base.with(&format!("fme_where {sql}"), set, |row| kept[row]));
        }
        if offers("fme_test") {
            let set = |search: &mut Search| search.tests = vec![condition.clone()];
            narrower.push(base.with(&format!("fme_test {sql}"), set, |row| kept[row]));
        }
    }
    trials.extend(one_layer.into_iter().chain(narrower));
    Ok(trials)
}

fn envelope_trials(rows: &[Feature], can_order: bool) -> Result<Vec<Trial>> {
    let extent_of = |row: &Feature| Ok(row.wkb.as_deref().map(envelope).transpose()?.flatten());
    let extents = rows.iter().map(extent_of).collect::<Result<Vec<_>>>()?;
    let known = Vec::from_iter(extents.iter().flatten().copied());
    let Some(all) = known.iter().copied().reduce(|all, one| all.union(&one)) else { return Ok(Vec::new()) };
    let (width, height, one) = (all.max_x - all.min_x, all.max_y - all.min_y, known[known.len() / 2]);
    let most = Envelope::new(all.min_x, all.min_y + height / 8.0, all.max_x - width / 8.0, all.max_y);
    let at_a_corner = Envelope::new(one.max_x, one.max_y, one.max_x + width / 4.0, one.max_y + height / 4.0);
    let outside = Envelope::new(all.max_x + 1.0, all.max_y + 1.0, all.max_x + 2.0, all.max_y + 2.0);

    let boxes = [(most, false), (at_a_corner, false), (outside, false)].into_iter();
    let trial = |(envelope, ordered): (Envelope, bool)| {
        let mut trial = Trial::everything(SearchKind::EnvelopeIntersects { envelope, ordered }, rows);
        let Envelope { min_x, min_y, max_x, max_y } = envelope;
        trial.wording += &format!(" {min_x},{min_y},{max_x},{max_y}{}", if ordered { " in order" } else { "" });
        trial.expected.retain(|row| extents[*row].is_some_and(|extent| extent.intersects(&envelope)));
        Trial { fix: ENVELOPE_FIX, ..trial }
    };
    Ok(boxes.chain(can_order.then_some((most, true))).map(trial).collect())
}

fn join_trials(rows: &[Feature]) -> Result<Vec<Trial>> {
    let Some(first) = rows.first() else { return Ok(Vec::new()) };
    let base = Trial::everything(SearchKind::DbJoin { keys: Vec::new() }, rows).in_layer(&first.feature_type, rows);
    let mut trials = Vec::new();
    for condition in conditions(rows, &base.allowed).iter().filter(|condition| condition.operator == Operator::Equal) {
        let (keys, kept) = (vec![(condition.attribute.clone(), condition.value.clone())], kept_by(condition, rows)?);
        let set = |search: &mut Search| search.kind = SearchKind::DbJoin { keys };
        trials.push(base.with(&format!("the key {}", condition.to_sql()), set, |row| kept[row]));
    }
    Ok(trials)
}

/// Comparisons with values from a middle row, on a text and a number that all the rows in `scope` have.
fn conditions(rows: &[Feature], scope: &[usize]) -> Vec<Condition> {
    use Operator::*;
    let from_the_middle = scope[scope.len() / 2..].iter().flat_map(|row| rows[*row].attributes().iter().rev());
    let pick = |is_kind: fn(&Value) -> bool, operators: &[Operator]| {
        let suits = |value: &Value| is_kind(value) || *value == Value::Null;
        let mut candidates = from_the_middle.clone().filter(|(_, value)| is_kind(value));
        let found = candidates.find(|(name, _)| scope.iter().all(|row| suits(rows[*row].get(name))));
        let compare = |operator: &Operator| {
            found.map(|(name, value)| Condition {
                attribute: name.to_string(),
                operator: *operator,
                value: value.clone(),
            })
        };
        Vec::from_iter(operators.iter().filter_map(compare))
    };
    // Datasets differ in how they sort text, so it is only compared for equality.
    let on_text = pick(|value| matches!(value, Value::Text(_)), &[Equal, NotEqual]);
    let on_numbers = pick(
        |value| matches!(value, Value::Integer(_)),
        &[Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual],
    );
    [on_text, on_numbers].concat()
}

/// For each row, whether `--where` would keep it.
fn kept_by(condition: &Condition, rows: &[Feature]) -> Result<Vec<bool>> {
    let mut packer = Packer::new(Layer::new("rows", Vec::new(), None));
    for row in rows {
        let (mut only, value) = (Feature::default(), row.get(&condition.attribute));
        // Another layer may use the name for another type, which must not change the column's.
        if std::mem::discriminant(value) == std::mem::discriminant(&condition.value) {
            only.set(&condition.attribute, value.clone());
        }
        packer.push(&only);
    }
    Ok(Vec::from_iter(&Filter::parse_sql(&condition.to_sql())?.evaluate(&packer.take_table()?)?))
}
