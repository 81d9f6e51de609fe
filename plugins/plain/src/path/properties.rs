//! What the file system knows of a file beside its name.

use std::fs::Metadata;
use std::io;
use std::path::Path;
use std::time::SystemTime;

use chrono::Local;
use geoferry_plugin::{Attribute, DataType, DateTime, Error, Result, TimeUnit, Value};

pub(super) struct Properties {
    has_offsets: bool,
    /// The last that was looked up, as most files of a folder have the same.
    #[cfg(unix)]
    owner: Option<(u32, String)>,
}

impl Properties {
    pub fn new(has_offsets: bool) -> Self {
        Self {
            has_offsets,
            #[cfg(unix)]
            owner: None,
        }
    }

    pub fn attributes(&self) -> [Attribute; 6] {
        let time = |name| match self.has_offsets {
            true => Attribute::timestamps_with_offsets(name, TimeUnit::Microsecond),
            false => Attribute::new(name, DataType::Timestamp(TimeUnit::Microsecond, None)),
        };
        [
            Attribute::new("path_filesize", DataType::Int64),
            time("path_modified_date"),
            time("path_accessed_date"),
            time("path_created_date"),
            Attribute::new("path_ownername", DataType::Utf8),
            Attribute::new("path_readonly", DataType::Boolean),
        ]
    }

    pub fn of(&mut self, path: &Path) -> Result<[Value<'static>; 6]> {
        // A link that leads nowhere has only its own.
        let file =
            path.metadata().or_else(|_| path.symlink_metadata()).map_err(|error| Error::io(error).in_file(path))?;
        Ok([
            Value::Integer(if file.is_dir() { 0 } else { file.len() as i64 }),
            self.local(file.modified()),
            self.local(file.accessed()),
            self.local(file.created()),
            self.owner_of(&file),
            file.permissions().readonly().into(),
        ])
    }

    /// To the second, and null if the file system does not keep it.
    fn local(&self, time: io::Result<SystemTime>) -> Value<'static> {
        let format = if self.has_offsets { "%Y-%m-%dT%H:%M:%S%:z" } else { "%Y-%m-%dT%H:%M:%S" };
        let text = time.map(|time| chrono::DateTime::<Local>::from(time).format(format).to_string());
        text.ok().and_then(|text| DateTime::parse(text.as_bytes())).map_or(Value::Null, Value::DateTime)
    }

    #[cfg(unix)]
    fn owner_of(&mut self, file: &Metadata) -> Value<'static> {
        let id = std::os::unix::fs::MetadataExt::uid(file);
        let look_up = || uzers::get_user_by_uid(id).map_or(id.to_string(), |user| user.name().display().to_string());
        let owner = self.owner.take().filter(|(known, _)| *known == id).unwrap_or_else(|| (id, look_up()));
        self.owner.insert(owner).1.clone().into()
    }

    #[cfg(not(unix))]
    fn owner_of(&mut self, _: &Metadata) -> Value<'static> {
        Value::Null
    }
}
