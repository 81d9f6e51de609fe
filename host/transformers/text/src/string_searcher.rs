use std::sync::Arc;

use arrow_array::builder::{Int64Builder, StringBuilder};
use arrow_array::{ArrayRef, ListArray, StructArray};
use arrow_buffer::{BooleanBuffer, OffsetBuffer};
use arrow_schema::Field;
use fancy_regex::Match;
use geoferry_catalogue::Catalogue;
use geoferry_data::{Result, Table};
use geoferry_expr::{AttributePath, Expression, Values};
use geoferry_graph::{Context, Outlet, Stateless, Transformer};
use geoferry_tables::keep_rows;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::patterns::Patterns;
use crate::texts::{Texts, list_named, text_column, values_of};

/// Searches a text with a regular expression like Perl's.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct StringSearcher {
    /// The text.
    text: Expression,
    /// The regular expression.
    regex: Expression,
    /// Whether letter case counts.
    #[serde(default)]
    case_sensitive: bool,
    /// Whether CR and CR LF in the text are read as LF.
    #[serde(default)]
    unify_line_ends: bool,
    /// An attribute for the first match.
    result: Option<AttributePath>,
    /// A list for the texts of its groups.
    groups_list: Option<String>,
    /// A list for all matches, each with `match` and `startIndex`.
    matches_list: Option<String>,
    /// A list for the groups of all matches, each with `part` and `startIndex`. One that took no part is empty, at -1.
    parts_list: Option<String>,
}

impl Transformer for StringSearcher {
    const NAME: &str = "StringSearcher";
    const OUTPUTS: &[&str] = &["Matched", "NotMatched"];

    fn check(&self, _: &Catalogue) -> Result<()> {
        Patterns::check("regex", &self.regex)
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        [self.text.attributes(), self.regex.attributes()].concat()
    }

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateless for StringSearcher {
    fn apply(&self, table: Table, out: &mut Outlet<'_>, context: &Context) -> Result<()> {
        let (texts, regexes) = (Texts::of(&self.text, &table, context)?, Texts::of(&self.regex, &table, context)?);
        let mut patterns = Patterns::new(self.case_sensitive);
        let [mut groups, mut matches, mut parts] = std::array::from_fn(|_| Finds::default());
        let wanted = if self.matches_list.is_some() || self.parts_list.is_some() { usize::MAX } else { 1 };
        let firsts = text_column(&table, |row, first| {
            let text = texts.get(row);
            let unified =
                (self.unify_line_ends && text.contains('\r')).then(|| text.replace("\r\n", "\n").replace('\r', "\n"));
            let text = unified.as_deref().unwrap_or(text);
            [&mut groups, &mut matches, &mut parts].into_iter().for_each(|finds| finds.lengths.push(0));
            for (index, found) in patterns.matches(regexes.get(row), text)?.take(wanted).enumerate() {
                let found = found?;
                if index == 0 {
                    first.push_str(&found[0]);
                    found.iter().skip(1).for_each(|group| groups.add(text, group));
                }
                matches.add(text, found.get(0));
                found.iter().skip(1).for_each(|group| parts.add(text, group));
            }
            Ok(None)
        })?;
        let is_matched = BooleanBuffer::from_iter(matches.lengths.iter().map(|length| *length > 0));
        let mut matched = match &self.result {
            Some(result) => result.set(&table, firsts)?,
            None => table.clone(),
        };
        let lists = [
            (&self.groups_list, groups, None),
            (&self.matches_list, matches, Some("match")),
            (&self.parts_list, parts, Some("part")),
        ];
        for (name, finds, member) in lists {
            if let Some(name) = name {
                matched = list_named(name).set(&matched, finds.into_lists(member)?)?;
            }
        }
        out.send(0, keep_rows(matched, is_matched.clone())?)?;
        out.send(1, keep_rows(table, !&is_matched)?)
    }
}

/// A list for each row.
#[derive(Default)]
struct Finds {
    texts: StringBuilder,
    starts: Int64Builder,
    lengths: Vec<usize>,
}

impl Finds {
    fn add(&mut self, text: &str, found: Option<Match<'_>>) {
        self.texts.append_value(found.map_or("", |found| found.as_str()));
        self.starts.append_value(found.map_or(-1, |found| text[..found.start()].chars().count() as i64));
        self.lengths.last_mut().into_iter().for_each(|length| *length += 1);
    }

    /// With a name for the text, the elements also have where it starts.
    fn into_lists(mut self, member: Option<&str>) -> Result<Values> {
        let mut items: ArrayRef = Arc::new(self.texts.finish());
        if let Some(member) = member {
            let members = [(member, items), ("startIndex", Arc::new(self.starts.finish()) as ArrayRef)];
            let field = |name, values: &ArrayRef| Arc::new(Field::new(name, values.data_type().clone(), true));
            items =
                Arc::new(StructArray::from(Vec::from(members.map(|(name, values)| (field(name, &values), values)))));
        }
        let field = Arc::new(Field::new_list_field(items.data_type().clone(), true));
        Ok(values_of(ListArray::try_new(field, OffsetBuffer::from_lengths(self.lengths), items, None)?))
    }
}
