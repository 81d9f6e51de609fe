//! Reads the JSON document of each feature.

use std::borrow::Cow;

use geoferry_data::{Result, Table, Value};
use geoferry_engine::read_text;
use geoferry_expr::{Expression, Values, expanded};
use geoferry_graph::{Context, mistake_in};
use serde::de::IgnoredAny;

use crate::rejections::Rejections;
use crate::texts::{Texts, list_named};

pub fn check_source(document: Option<&Expression>, file: Option<&Expression>) -> Result<()> {
    match (document, file) {
        (Some(_), None) | (None, Some(_)) => Ok(()),
        _ => Err(mistake_in("file", "give either document or file")),
    }
}

pub struct Documents<'a> {
    texts: Texts,
    /// Set where the texts are the names of files, or URLs.
    files: Option<&'a Context>,
    faults: Vec<Option<Fault>>,
}

#[derive(Clone)]
struct Fault {
    message: String,
    line: usize,
    column: usize,
}

impl<'a> Documents<'a> {
    pub fn new(
        document: Option<&Expression>,
        file: Option<&Expression>,
        table: &Table,
        context: &'a Context,
    ) -> Result<Self> {
        let texts = Texts::of_optional(file.or(document), table, context)?;
        Ok(Self { files: file.map(|_| context), ..Self::of_texts(texts, table) })
    }

    pub fn of_texts(texts: Texts, table: &Table) -> Self {
        Self { texts, files: None, faults: vec![None; table.rows()] }
    }

    /// The row's array or object. If it has none, the reason is noted.
    pub fn get(&mut self, row: usize) -> Option<Value<'static>> {
        self.parse(row).map_err(|fault| self.faults[row] = Some(fault)).ok()
    }

    /// For the rows that had none.
    pub fn rejections(&self, table: &Table) -> Rejections {
        let mut rejections = Rejections::new(super::INVALID_JSON, table);
        for (row, fault) in self.faults.iter().enumerate() {
            fault.iter().for_each(|fault| rejections.add(row, fault.message.clone()));
        }
        rejections
    }

    /// The table with a list of one error for each of those rows.
    pub fn with_errors(&self, table: &Table, list: Option<&str>) -> Result<Table> {
        let Some(list) = list.filter(|_| self.faults.iter().any(Option::is_some)) else { return Ok(table.clone()) };
        let errors = |fault: &Fault| {
            Value::List(vec![Value::Record(vec![
                ("severity".into(), "ERROR".into()),
                ("line".into(), Value::Integer(fault.line as i64)),
                ("column".into(), Value::Integer(fault.column as i64)),
                ("message".into(), fault.message.clone().into()),
            ])])
        };
        let lists = Vec::from_iter(self.faults.iter().map(|fault| fault.as_ref().map_or(Value::Missing, errors)));
        list_named(list).set(table, Values::collect(&lists)?)
    }

    fn parse(&self, row: usize) -> Result<Value<'static>, Fault> {
        let at_start = |message| Fault { message, line: 1, column: 1 };
        let mut text = Cow::Borrowed(self.texts.get(row));
        if let Some(context) = self.files {
            let content = context.locate(&text).and_then(|located| read_text(&context.session, &located));
            // A URL may hold a password.
            let name = if text.contains("://") { "the URL" } else { &*text };
            text = content.map_err(|error| at_start(format!("cannot read {name}: {}", error.message())))?.into();
        }
        let text = text.trim_start_matches('\u{feff}');
        serde_json::from_str::<IgnoredAny>(text).map_err(|error| Fault {
            message: format!("the text is not JSON: {error}"),
            line: error.line(),
            column: error.column(),
        })?;
        match expanded(Value::Json(text.into())).into_owned() {
            whole @ (Value::List(_) | Value::Record(_)) => Ok(whole),
            _ => Err(at_start("the JSON is neither an object nor an array".into())),
        }
    }
}
