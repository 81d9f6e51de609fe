//! The layers that a search covers, one after another.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use geoferry_plugin::{Context, Error, Purpose, Result, Search, SearchKind, Source};

use super::contents::{self, Entry};
use super::database::Database;
use super::rows::RowSet;
use super::schema::{self, LayerSource};
use super::{left_behind, selection, statement};
use crate::sqlite::Queries;

/// An open file.
pub struct Package {
    database: Arc<Database>,
    /// The tables that earlier searches have described, so that a series of joins looks at their rows only once.
    described: HashMap<String, Arc<LayerSource>>,
    context: Context,
}

/// A layer that has yet to be read.
pub enum Unread {
    Table(Entry),
    Statement { name: String, sql: String },
}

impl Package {
    pub fn open(source: &Source, context: &Context) -> Result<Self> {
        let database = Arc::new(Database::open(source.path(), context)?);
        if !crate::is_plain(context) {
            database.with(contents::check)?;
        }
        Ok(Self { database, described: HashMap::new(), context: context.clone() })
    }

    pub fn layers(&self, source: &Source, search: &Search) -> Result<VecDeque<Unread>> {
        if let SearchKind::ExecuteSql { statement } = &search.kind {
            let name = search.feature_types.iter().flatten().next().map_or("query", String::as_str);
            return Ok([Unread::Statement { name: name.into(), sql: statement.clone() }].into());
        }
        let mut scope = source.clone();
        scope.layers = search.feature_types.clone().or(scope.layers);
        self.database.with(|connection| {
            let mut entries = contents::layers(connection, &scope, &self.context)?;
            entries.retain(|entry| source.partition.is_none() || source.wants(&entry.name));
            let is_found =
                |name: &&String| entries.iter().any(|entry| entry.name.to_lowercase() == name.to_lowercase());
            for absent in search.feature_types.iter().flatten().filter(|name| !is_found(name)) {
                self.context.warn(&format!("the GeoPackage has no layer \"{absent}\" to search"));
            }
            if !entries.is_empty() {
                check_names(search, |name| {
                    entries
                        .iter()
                        .try_fold(false, |found, entry| Ok(found || connection.has_column(&entry.name, name)?))
                })?;
            }
            if source.purpose == Purpose::Data && search.kind.gives_features() && !crate::is_plain(&self.context) {
                left_behind::warn(connection, &entries, &self.context);
            }
            Ok(entries.into_iter().map(Unread::Table).collect())
        })
    }

    /// Whether the rows are the file's own, and no copy.
    pub fn holds(&self, rows: &RowSet) -> bool {
        Arc::ptr_eq(&rows.database, &self.database)
    }

    /// `count` is that of the table's rows, if it is known.
    pub fn describe(&mut self, layer: Unread, search: &Search, count: Option<u64>) -> Result<Arc<LayerSource>> {
        match layer {
            Unread::Table(entry) => {
                if let Some(known) = self.described.get(&entry.name) {
                    return Ok(known.clone());
                }
                let source =
                    schema::describe(&self.database, &entry, search.where_clause.as_deref(), count, &self.context);
                let source = Arc::new(source.map_err(|error| error.in_layer(&entry.name))?);
                // A copy holds a file open, and may be for this search alone.
                if self.holds(&source.rows) {
                    self.described.insert(entry.name, source.clone());
                }
                Ok(source)
            }
            Unread::Statement { name, sql } => {
                let source = statement::describe(&self.database, &name, &sql, &self.context)?;
                check_names(search, |name| source.rows.database.with(|copy| copy.has_column("copy", name)))?;
                Ok(Arc::new(source))
            }
        }
    }
}

/// Some layers may lack a column that is named, but one that all lack is a mistake.
fn check_names(search: &Search, is_column: impl Fn(&str) -> Result<bool>) -> Result<()> {
    for name in
        selection::tests(search).map(|test| test.attribute).chain(search.select_columns.iter().flatten().cloned())
    {
        if !is_column(&name)? {
            return Err(Error::data(format!("there is no column \"{name}\" in what is searched")));
        }
    }
    Ok(())
}
