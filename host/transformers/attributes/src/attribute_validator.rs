use std::sync::Arc;

use arrow_array::StringArray;
use arrow_array::builder::{ListBuilder, StringBuilder};
use arrow_buffer::BooleanBuffer;
use geoferry_catalogue::Catalogue;
use geoferry_data::{Error, Result, Table};
use geoferry_expr::{AttributePath, Test, as_text};
use geoferry_formats::Session;
use geoferry_graph::{Context, OnParts, Outlet, Pace, State, Stateful, Transformer, mistake_in};
use geoferry_tables::{KeyIndex, keep_rows, with_array};
use schemars::JsonSchema;
use serde::Deserialize;

/// Holds attributes against rules, and tells what is wrong with the features that fail.
///
/// `_fme_validation_message` has the first failure, and the list `_fme_validation_message_list` all. A value that is
/// null, empty or missing is tested as a Tester would test it. The values of a `unique` rule are held in memory.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct AttributeValidator {
    /// A feature must pass all of them.
    rules: Vec<Rule>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Rule {
    /// Those that it is for, each by itself.
    attributes: Vec<AttributePath>,
    /// With `unique`, the first feature that has a value passes and the later ones fail.
    check: Check,
    /// The type, range, list or regular expression, as in a test, or the length.
    value: Option<String>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Check {
    HasAValue,
    NotNull,
    Unique,
    Type,
    InRange,
    In,
    ContainsRegex,
    MinimumLength,
    MaximumLength,
}

/// One rule for one attribute.
struct Examination {
    attribute: AttributePath,
    /// As FME's messages name it.
    wording: String,
    way: Way,
}

enum Way {
    Test(Test),
    Unique(KeyIndex),
    Lengths(usize, usize),
}

impl Rule {
    fn examination(&self, attribute: &AttributePath) -> Result<Examination> {
        let value = match (self.check, &self.value) {
            (Check::HasAValue | Check::NotNull | Check::Unique, None) => "",
            (Check::HasAValue | Check::NotNull | Check::Unique, Some(_)) => {
                return Err(Error::usage("this check takes no value"));
            }
            (_, value) => value.as_deref().ok_or_else(|| Error::usage("this check needs a value"))?,
        };
        let test = |operator| Test::of_attribute(attribute, operator, value).map(Way::Test);
        let length = || value.trim().parse().map_err(|_| Error::usage(format!("{value} is not a length")));
        let (name, way) = match self.check {
            Check::HasAValue => ("Has a Value", test("has a value")?),
            Check::NotNull => ("Not Null", test("is not null")?),
            Check::Unique => ("uniqueness", Way::Unique(KeyIndex::default())),
            Check::Type => ("Type", test("type is")?),
            Check::InRange => ("in Range", test("in range")?),
            Check::In => ("In", test("in")?),
            Check::ContainsRegex => ("Matches Regular Expression", test("contains regex")?),
            Check::MinimumLength => ("Minimum Length", Way::Lengths(length()?, usize::MAX)),
            Check::MaximumLength => ("Maximum Length", Way::Lengths(0, length()?)),
        };
        let wording = if self.value.is_some() { format!("{name} '{value}'") } else { name.to_owned() };
        Ok(Examination { attribute: attribute.clone(), wording, way })
    }
}

impl Examination {
    fn passes(&mut self, table: &Table, session: &Session) -> Result<BooleanBuffer> {
        let values = self.attribute.get(table)?;
        let cells = values.cells()?;
        let each =
            |test: &mut dyn FnMut(&str) -> bool| (0..table.rows()).map(|row| test(&as_text(&cells.get(row)))).collect();
        match &mut self.way {
            Way::Test(test) => test.evaluate(table, session),
            Way::Unique(seen) => Ok(each(&mut |text| seen.insert(text.as_bytes()).1)),
            Way::Lengths(least, most) => Ok(each(&mut |text| (*least..=*most).contains(&text.chars().count()))),
        }
    }
}

impl AttributeValidator {
    fn examinations(&self) -> Result<Vec<Examination>> {
        self.rules.iter().flat_map(|rule| rule.attributes.iter().map(|attribute| rule.examination(attribute))).collect()
    }
}

impl Transformer for AttributeValidator {
    const NAME: &str = "AttributeValidator";
    const OUTPUTS: &[&str] = &["Passed", "Failed"];

    fn check(&self, _: &Catalogue) -> Result<()> {
        self.examinations().map(drop).map_err(|error| mistake_in("rules", error.message()))
    }

    fn attributes(&self) -> Vec<&AttributePath> {
        self.rules.iter().flat_map(|rule| &rule.attributes).collect()
    }

    fn is_steady(&self) -> bool {
        true
    }
}

impl Stateful for AttributeValidator {
    fn pace(&self) -> Pace {
        Pace::Streaming
    }

    fn on_parts(self: Arc<Self>, _: &Context) -> Result<OnParts> {
        let compares_features = self.rules.iter().any(|rule| matches!(rule.check, Check::Unique));
        Ok(if compares_features { OnParts::NEEDS_ALL } else { OnParts::Works })
    }

    fn start(self: Arc<Self>, context: &Context) -> Result<Box<dyn State>> {
        Ok(Box::new(Validating { examinations: self.examinations()?, session: context.session.clone() }))
    }
}

struct Validating {
    examinations: Vec<Examination>,
    session: Arc<Session>,
}

impl State for Validating {
    fn accept(&mut self, _: usize, table: Table, out: &mut Outlet<'_>) -> Result<()> {
        let (mut messages, mut passes) = (vec![Vec::new(); table.rows()], BooleanBuffer::new_set(table.rows()));
        for examination in &mut self.examinations {
            let own = examination.passes(&table, &self.session)?;
            let Examination { attribute, wording, .. } = &*examination;
            let values = attribute.get(&table)?;
            let cells = values.cells()?;
            for row in (!&own).set_indices() {
                let value = cells.get(row);
                messages[row].push(format!(
                    "Attribute '{attribute}' with value '{}' fails check for {wording}",
                    as_text(&value)
                ));
            }
            passes = &passes & &own;
        }
        messages.retain(|own| !own.is_empty());
        let mut lists = ListBuilder::new(StringBuilder::new());
        messages.iter().for_each(|own| lists.append_value(own.iter().map(Some)));
        let firsts = StringArray::from_iter_values(messages.iter().map(|own| &own[0]));
        let failed = with_array(&keep_rows(table.clone(), !&passes)?, "_fme_validation_message", firsts)?;
        out.send(0, keep_rows(table, passes)?)?;
        out.send(1, with_array(&failed, "_fme_validation_message_list", lists.finish())?)
    }
}
