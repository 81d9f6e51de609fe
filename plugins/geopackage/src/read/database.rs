//! A database that several threads read, each through a connection of its own.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use geoferry_plugin::{Context, ErrorKind, Result, SourceFile};
use rusqlite::types::{ToSqlOutput, ValueRef};
use rusqlite::{Connection, Statement};

use crate::liveness::{keep_alive, watch};
use crate::sqlite::{Explained, Queries, check_header, connect, is_locked, log_sizes, logs};

pub struct Database {
    path: PathBuf,
    parameters: &'static str,
    idle: Mutex<Vec<Connection>>,
    /// It closes after the connections, because closing any handle would drop their locks.
    file: Option<Arc<SourceFile>>,
    context: Context,
    /// Names in lower case. They are read once, as `sqlite_master` has no index.
    virtual_tables: HashSet<String>,
    triggers: HashSet<String>,
}

impl Database {
    /// Opens a file without changing it.
    pub fn open(path: &Path, context: &Context) -> Result<Self> {
        let uses_wal = check_header(path)?;
        // Even an empty log shows that another program may have the file open, and change it.
        let has_log = log_sizes(path).next().is_some();
        // Otherwise SQLite would make a log, which fails in a read-only folder and is left behind in any other.
        let parameters = if uses_wal && !has_log { "mode=ro&immutable=1" } else { "mode=ro" };
        let file = Arc::new(SourceFile::open(path)?);
        match Self::at(path.to_owned(), parameters, context) {
            Err(error) if has_log && error.kind() == ErrorKind::Io && !is_locked(&error) => {
                Self::recovered_copy(&path.canonicalize()?, context)
            }
            Ok(database) if !has_log => Ok(Self { file: Some(file), ..database }),
            opened => opened,
        }
    }

    fn at(path: PathBuf, parameters: &'static str, context: &Context) -> Result<Self> {
        let (idle, virtual_tables, triggers) = Default::default();
        let database = Self { path, parameters, idle, file: None, context: context.clone(), virtual_tables, triggers };
        let names = |kind: &str| {
            let sql = "SELECT lower(name) FROM sqlite_master WHERE type = ? AND NOT coalesce(rootpage, 0)";
            database.with(|connection| connection.all(sql, [kind], |row| row.get(0))).map(HashSet::from_iter)
        };
        Ok(Self { virtual_tables: names("table")?, triggers: names("trigger")?, ..database })
    }

    /// The bytes of the file and its logs.
    pub fn size(&self) -> Result<u64> {
        Ok(self.path.metadata()?.len() + log_sizes(&self.path).sum::<u64>())
    }

    /// The file, if no log holds a part of the database. A connection's open transaction keeps it from changing.
    pub fn whole_file(&self) -> Option<Arc<SourceFile>> {
        self.file.clone()
    }

    pub fn context(&self) -> &Context {
        &self.context
    }

    pub fn is_virtual(&self, table: &str) -> bool {
        self.virtual_tables.contains(&table.to_ascii_lowercase())
    }

    pub fn has_trigger(&self, name: &str) -> bool {
        self.triggers.contains(&name.to_ascii_lowercase())
    }

    /// Applying a log may take write access, which only a copy can be given.
    fn recovered_copy(path: &Path, context: &Context) -> Result<Self> {
        let copy = scratch_path(context)?;
        let files = [(path.to_owned(), copy.clone())].into_iter().chain(logs(path).into_iter().zip(logs(&copy)));
        for (from, to) in files.filter(|(from, _)| from.exists()) {
            std::io::copy(&mut fs::File::open(from)?, &mut fs::File::create(to)?)?;
        }
        Self::at(copy, "mode=rw", context)
    }

    /// Lends a connection.
    pub fn with<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let spare = idle().pop();
        let connection = spare.map_or_else(|| self.connect(), Ok)?;
        let outcome = work(&connection);
        idle().push(connection);
        outcome
    }

    fn connect(&self) -> Result<Connection> {
        let connection = connect(&self.path, self.parameters)?;
        watch(&connection, &self.context);
        // A scan reads each page once, so a small cache is quicker. The open transaction keeps writers from changing
        // the rows between two ranges.
        let start = "PRAGMA cache_size = -256; PRAGMA cell_size_check = ON; PRAGMA query_only = ON;
                     BEGIN; SELECT count(*) FROM sqlite_master";
        connection.execute_batch(start).explained()?;
        Ok(connection)
    }
}

/// Stores the result of a query as the table `copy` of a scratch database, with these names for its rowid and its
/// columns. `note` is shown each value, with the number of its column, and may refuse it.
pub fn copy_of(
    query: &mut Statement<'_>,
    rowid: Option<&str>,
    columns: &[String],
    mut note: impl FnMut(usize, ValueRef<'_>) -> Result<()>,
    context: &Context,
) -> Result<Database> {
    let path = scratch_path(context)?;
    let copy = connect(&path, "mode=rwc")?;
    let (names, marks) = (columns.join(","), vec!["?"; columns.len()].join(","));
    let key = rowid.map(|name| format!(", {name} INTEGER PRIMARY KEY")).unwrap_or_default();
    let create =
        format!("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN; CREATE TABLE copy ({names}{key})");
    copy.execute_batch(&create).explained()?;
    let mut insert = copy.prepare(&format!("INSERT INTO copy ({names}) VALUES ({marks})")).explained()?;
    let mut rows = query.raw_query();
    while let Some(row) = rows.next().explained()? {
        keep_alive(context)?;
        (0..columns.len()).try_for_each(|index| note(index, row.get_ref_unwrap(index)))?;
        let values = (0..columns.len()).map(|index| ToSqlOutput::Borrowed(row.get_ref_unwrap(index)));
        insert.execute(rusqlite::params_from_iter(values)).explained()?;
    }
    copy.execute_batch("COMMIT").explained()?;
    Database::at(path, "mode=ro", context)
}

fn scratch_path(context: &Context) -> Result<PathBuf> {
    static MADE: AtomicUsize = AtomicUsize::new(0);
    Ok(context.scratch_folder()?.join(format!("geopackage-{}.sqlite", MADE.fetch_add(1, Ordering::Relaxed))))
}
