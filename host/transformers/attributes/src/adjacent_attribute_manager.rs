use std::collections::VecDeque;
use std::sync::Arc;

use geoferry_catalogue::Catalogue;
use geoferry_data::{Result, Table, Value};
use geoferry_expr::{AttributePath, Values};
use geoferry_formats::RowOrigin;
use geoferry_graph::{Context, Outlet, Pace, State, Stateful, Transformer, mistake_in};
use geoferry_tables::{concatenated, keep_columns, unified, with_column};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::attribute_manager::{Action, perform, reads_of};

const FURTHEST: i64 = 100;

/// An AttributeManager whose values can use the features before and after each.
///
/// `@Value(feature[-1].a)` is `a` of the previous feature, with the changes that were made to it here, and
/// `@Value(feature[+2].a)` that of the next but one, as it came. Beyond the first and the last feature they are
/// missing. Where a value builds on an earlier result, as a running total does, features are worked out one at a time.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct AdjacentAttributeManager {
    /// What to do, as in AttributeManager. A value may reach up to 100 features either way.
    actions: Vec<Action>,
}

/// An attribute of an adjacent feature.
struct Neighbour {
    /// As a value names it.
    name: String,
    offset: i64,
    attribute: AttributePath,
    /// Its values in the latest features that have left, or else in all that wait.
    values: VecDeque<Value<'static>>,
}

impl Neighbour {
    fn of(path: &AttributePath) -> Option<Self> {
        let (offset, attribute) = path.as_str().strip_prefix("feature[")?.split_once("].")?;
        let (offset, attribute) = (offset.parse().ok()?, AttributePath::parse(attribute));
        Some(Self { name: path.to_string(), offset, attribute, values: VecDeque::new() })
    }

    fn add(&mut self, table: &Table) -> Result<()> {
        let values = self.attribute.get(table)?;
        let cells = values.cells()?;
        self.values.extend((0..table.rows()).map(|row| cells.get(row).into_owned()));
        Ok(())
    }

    /// Its values for the rows of the table, which is the next to leave.
    fn values_for(&mut self, table: &Table) -> Result<Vec<Value<'static>>> {
        let earlier = if self.offset < 0 { self.values.len() } else { 0 };
        if self.offset < 0 {
            self.add(table)?;
        }
        let at = |row: usize| self.values.get(usize::try_from((earlier + row) as i64 + self.offset).ok()?).cloned();
        let values = (0..table.rows()).map(|row| at(row).unwrap_or(Value::Missing)).collect();
        if self.offset < 0 {
            self.values.truncate(earlier);
        } else {
            self.values.drain(..table.rows());
        }
        Ok(values)
    }
}

impl AdjacentAttributeManager {
    fn neighbours(&self) -> Vec<Neighbour> {
        let mut all = Vec::from_iter(reads_of(&self.actions).from_input.into_iter().filter_map(Neighbour::of));
        all.sort_by(|one, other| one.name.cmp(&other.name));
        all.dedup_by(|one, other| one.name == other.name);
        all
    }

    fn changes(&self, attribute: &AttributePath) -> bool {
        let is_same = |other: &AttributePath| other.root() == attribute.root();
        self.actions.iter().any(|action| match action {
            Action::Set { target, .. }
            | Action::Default { target, .. }
            | Action::Convert { target, .. }
            | Action::Copy { new: target, .. }
            | Action::Remove(target) => is_same(target),
            Action::Rename { old, new, .. } => is_same(old) || is_same(new),
            Action::SetNamed { .. } => true,
        })
    }
}

impl Transformer for AdjacentAttributeManager {
    const NAME: &str = "AdjacentAttributeManager";
    const OUTPUTS: &[&str] = &["Output"];

    fn check(&self, _: &Catalogue) -> Result<()> {
        let too_far = self.neighbours().into_iter().find(|own| !(-FURTHEST..=FURTHEST).contains(&own.offset));
        too_far
            .map_or(Ok(()), |own| Err(mistake_in("actions", format!("{} is over {FURTHEST} features away", own.name))))
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        reads_of(&self.actions).from_input.into_iter().filter(|path| Neighbour::of(path).is_none()).collect()
    }
}

impl Stateful for AdjacentAttributeManager {
    fn pace(&self) -> Pace {
        if self.neighbours().iter().any(|own| own.offset > 0) { Pace::Expanding } else { Pace::Streaming }
    }

    fn start(self: Arc<Self>, context: &Context) -> Result<Box<dyn State>> {
        let neighbours = self.neighbours();
        Ok(Box::new(Managing {
            builds_on_results: neighbours.iter().any(|own| own.offset < 0 && self.changes(&own.attribute)),
            rows_ahead: neighbours.iter().map(|own| own.offset.max(0) as usize).max().unwrap_or(0),
            neighbours,
            settings: self,
            context: context.clone(),
            waiting: VecDeque::new(),
        }))
    }
}

struct Managing {
    settings: Arc<AdjacentAttributeManager>,
    context: Context,
    neighbours: Vec<Neighbour>,
    builds_on_results: bool,
    /// So many must have come after a table before it can leave.
    rows_ahead: usize,
    waiting: VecDeque<Table>,
}

impl Managing {
    fn manage(&mut self, table: &Table) -> Result<Table> {
        if !self.builds_on_results || table.rows() <= 1 {
            return self.manage_at_once(table);
        }
        let rows = (0..table.rows()).map(|row| self.manage_at_once(&RowOrigin::slice(table, row..row + 1)));
        let rows = rows.collect::<Result<_>>()?;
        Ok(concatenated(&unified(&self.context.session, rows)?)?.with_origin(table.origin().cloned()))
    }

    fn manage_at_once(&mut self, table: &Table) -> Result<Table> {
        let mut wide = table.clone();
        for neighbour in &mut self.neighbours {
            let values = neighbour.values_for(table)?;
            // Without a column it goes with any type.
            if values.iter().any(|value| *value != Value::Missing) {
                let Values { mut attribute, column } = Values::collect(&values)?;
                attribute.name.clone_from(&neighbour.name);
                wide = with_column(&wide, attribute, column)?;
            }
        }
        let wide =
            self.settings.actions.iter().try_fold(wide, |table, action| perform(action, &table, &self.context))?;
        let result = keep_columns(&wide, |attribute| self.neighbours.iter().all(|own| own.name != attribute.name))?;
        for neighbour in self.neighbours.iter_mut().filter(|own| own.offset < 0) {
            neighbour.add(&result)?;
            neighbour.values.drain(..neighbour.values.len().saturating_sub(neighbour.offset.unsigned_abs() as usize));
        }
        Ok(result)
    }
}

impl State for Managing {
    fn accept(&mut self, _: usize, table: Table, out: &mut Outlet<'_>) -> Result<()> {
        self.neighbours.iter_mut().filter(|own| own.offset >= 0).try_for_each(|own| own.add(&table))?;
        self.waiting.push_back(table);
        while self.waiting.iter().skip(1).map(Table::rows).sum::<usize>() >= self.rows_ahead
            && let Some(table) = self.waiting.pop_front()
        {
            out.send(0, self.manage(&table)?)?;
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>, out: &mut Outlet<'_>) -> Result<()> {
        std::mem::take(&mut self.waiting).iter().try_for_each(|table| out.send(0, self.manage(table)?))
    }
}
